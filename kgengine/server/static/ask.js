import { post } from "./api.js";
import { element, note, onSubmit, pathList, resultOf } from "./dom.js";
import { draw, edgesOf } from "./drawing.js";

const TASKS = {
  ask: {
    labels: ["Question", "Options, one a line (none lets the graph propose some)"],
    example: "What is a knife used for?",
    body: (question, options) => ({ question, options }),
  },
  check: {
    labels: ["Statement", "Other statements to compare it with, one a line"],
    example: "Penguins can fly.",
    body: (first, others) => ({ statements: [first, ...others] }),
  },
  explain: {
    labels: ["Statement", "Reasons, one a line (none has one written)"],
    example: "A broom is used for writing.",
    body: (statement, options) => ({ statement, options }),
  },
};

const section = document.getElementById("ask");
const form = section.querySelector("form");
const show = resultOf(section);
const percent = (share) => `${Math.round(100 * share)}%`;

form.task.onchange = () => {
  const { labels, example } = TASKS[form.task.value];
  form.querySelectorAll("label > span").forEach((span, at) => (span.textContent = labels[at]));
  form.text.placeholder = example;
};
form.task.onchange();

onSubmit(form, () =>
  show(async (signal) => {
    const task = form.task.value;
    const lines = form.lines.value.split("\n").map((line) => line.trim()).filter(Boolean);
    const body = { ...TASKS[task].body(form.text.value, lines), reader: form.reader.checked };
    const found = await post(task, body, signal);
    const parts = found.sentences.length ? found.sentences : [found];
    const evidence = parts.flatMap(({ options }) => options.flatMap((each) => each.evidence));
    draw(edgesOf(evidence), found.nodes);
    const lead = task === "check" && lines.length ? "Against common sense: " : "";
    return parts.flatMap(({ question, answer, options }) => [
      parts.length > 1 && note(question),
      answer === null ? note("There is nothing to go on.") : element("h2", {}, lead + answer),
      ...options.toSorted((a, b) => b.probability - a.probability).flatMap(option),
    ]);
  }),
);

function option({ text, probability, probability_without_graph: alone, evidence }) {
  const without = element("span", { className: "faint" }, `, ${percent(alone)} without the graph`);
  const meter = element("meter", { value: probability });
  return [element("p", {}, element("b", {}, text), meter, percent(probability), without), pathList(evidence)];
}
