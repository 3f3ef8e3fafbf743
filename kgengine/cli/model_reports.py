"""What the commands that use or make a model print for people to read."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from kgengine.cli.reports import path_line
from kgengine.cli.rows import printable

if TYPE_CHECKING:
    from kgengine.ablation.study import Ablation
    from kgengine.answering.evaluation import Evaluation, WritingEvaluation
    from kgengine.answering.results import Answer
    from kgengine.grounding.written import WrittenAnswer
    from kgengine.scoring.card import Card

_NO_FACT = "The graph has no fact that decides this. Leave out --method graph to ask a model."


def answer(result: Answer) -> str:
    if not result.options:
        return "The graph has no fact that answers this. Give options with -o to use the reader."
    return _options(f"Answer: {result.answer}", result, "{:+.2f}".format)


def written(result: WrittenAnswer) -> str:
    lines = [result.answer or "No answer: the graph has no fact that supports one.", ""]
    lines += [f"[{at}] {path_line(path)}" for at, path in enumerate(result.evidence, 1)]
    if result.answer:
        lines.append(f"This rests on the {result.basis}{' alone' * (not result.evidence)}.")
    if result.removed_citations:
        lines.append(f"Removed, as they name no fact: {' '.join(result.removed_citations)}")
    return "\n".join(map(printable, lines)).rstrip()


def verdict(result: Answer) -> str:
    if result.sentences:
        return "\n\n".join(
            f"{printable(each.question)}\n{verdict(each)}" for each in result.sentences
        )
    if result.question:
        return _options(f"Verdict: {result.answer}", result, "{:+.2f}".format)
    return _options(
        f"Against common sense: {result.answer}",
        result,
        lambda score: f"{'contradicted' if score > 0 else 'supported'} ({abs(score):.2f}):",
    )


def _options(title: str, result: Answer, effect: Callable[[float], str]) -> str:
    if result.answer is None:
        return "No answer: the model named no option." if result.named_no_option else _NO_FACT
    lines = [title, ""]
    for option in sorted(result.options, key=lambda option: -option.probability):
        alone = f"{option.probability_without_graph:.1%} without the graph"
        lines.append(f"{option.probability:6.1%}  {option.text}  ({alone})")
        lines += [f"        {effect(path.score)}  {path_line(path)}" for path in option.evidence]
    if not any(option.evidence for option in result.options):
        lines += ["", "The graph has no evidence here, so this is the model's answer alone."]
    return "\n".join(map(printable, lines))


def reason(result: Answer) -> str:
    if result.answer is None:
        return _NO_FACT
    chosen, *others = result.options
    lines = [f"Reason: {result.answer}", ""]
    lines += [f"From the graph: {path_line(path)}" for path in chosen.evidence]
    lines += [f"The model alone: {option.text}" for option in others]
    if not chosen.evidence:
        lines.append("The graph has no fact against this, so this is the model's reason alone.")
    return "\n".join(map(printable, lines))


def evaluation(result: Evaluation | WritingEvaluation) -> str:
    from kgengine.answering.evaluation import WritingEvaluation

    if isinstance(result, WritingEvaluation):
        low, high = result.bleu_interval
        return (
            f"Statements         {result.examples:,}\n"
            f"With the graph     {result.bleu:.2f} BLEU (95% interval {low:.2f} to {high:.2f})\n"
            f"Without the graph  {result.bleu_without_graph:.2f} BLEU\n"
            f"From the graph     {result.from_graph:.1%}\n"
            f"Copies             {result.copies:.1%}"
        )
    least, most = result.accuracy_interval
    low, high = (100 * bound for bound in result.gain_interval)
    gain = 100 * (result.accuracy - result.accuracy_without_graph)
    return (
        f"Questions          {result.examples:,}\n"
        f"With the graph     {result.accuracy:.2%} (95% interval {least:.2%} to {most:.2%})\n"
        f"Without the graph  {result.accuracy_without_graph:.2%}\n"
        f"Difference         {gain:+.2f} points (95% interval {low:+.2f} to {high:+.2f}; "
        f"{result.fixed} fixed, {result.broken} broken, p = {result.p_value:.2g})\n"
        f"Calibration error  {100 * result.calibration_error:.1f} points"
    ) + (
        f"\nNamed no option    {result.named_no_option:,}, and "
        f"{result.named_no_option_without_graph:,} without the graph, counted as wrong\n"
        f"Usage              {result.usage}"
    ) * bool(result.usage)


def ablation(result: Ablation) -> str:
    def points(value: float, interval: tuple[float, float]) -> str:
        return "{:+5.1f} ({:+5.1f} to {:+5.1f})".format(*(100 * e for e in (value, *interval)))

    lines = [f"{'':24}{'Accuracy':10}{'Seeds':18}{'Above no graph':25}Below the full system"]
    for row in result.conditions:
        seeds = " ".join(f"{100 * each:5.1f}" for each in row.by_seed)
        lines.append(
            f"{row.name:24}{row.accuracy:6.1%}   {seeds}  "
            f"{points(row.gain, row.gain_interval)}   {points(row.loss, row.loss_interval)}"
        )
    lines += ["", f"{result.examples:,} questions. Differences are points, with 95% intervals."]
    if result.top_path_drop is not None and result.random_path_drop is not None:
        lines.append(
            f"The answer's probability falls by {100 * result.top_path_drop:.1f} points without "
            f"its top path, and by {100 * result.random_path_drop:.1f} without a random one."
        )
    return "\n".join(lines)


def card(made: Card, out: Path) -> str:
    found = made.held_out
    accuracy = "" if found.accuracy is None else f", accuracy {found.accuracy:.1%}"
    lines = [f"On {made.held_out_questions:,} held-out questions: loss {found.loss:.3f}{accuracy}."]
    if found.calibration and not made.base_model:
        weighed = zip(found.calibration.weights, made.members, strict=True)
        lines += [f"  {weight:.3f} x {each.model} ({each.method})" for weight, each in weighed]
    return "\n".join([*lines, f"Use it with --model {out}"])
