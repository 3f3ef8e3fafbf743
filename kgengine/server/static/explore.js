import { get } from "./api.js";
import { addressOf, badges, count, element, link, note, onSubmit, resultOf } from "./dom.js";
import { draw, edgesOf } from "./drawing.js";

const MOST_FACTS = 1000;
const [FIRST_SENSES, FIRST_FACTS, RELATIONS_DRAWN] = [3, 6, 10];
const VAGUE = /LocatedNear|RelatedTo/;

const section = document.getElementById("explore");
const form = section.querySelector("form");
const show = resultOf(section);

onSubmit(form, () => {
  const address = addressOf(form.phrase.value);
  if (location.hash === address) explore(form.phrase.value);
  location.hash = address;
});

export const explore = (phrase) =>
  show(async (signal) => {
    const { matches } = await get("match", { phrase, limit: MOST_FACTS }, signal);
    const [best] = matches;
    form.phrase.value = best?.rule === "id" ? best.label : phrase;
    if (!best) {
      draw([], {});
      return note(`Nothing in the graph matches “${phrase}”.`);
    }
    const [found, links] = await Promise.all([
      get("facts", { phrase, limit: MOST_FACTS }, signal),
      get("concept", { id: best.id, relation: "HasSense", limit: 100 }, signal),
    ]);
    const isGuess = ["spelling", "meaning"].includes(best.rule);
    return [
      element("h2", {}, best.label),
      note(best.id + (isGuess ? `, matched by ${best.rule}` : "")),
      best.gloss && element("p", {}, best.gloss),
      ...senses(best.id, links),
      factsOf(matches, found),
    ];
  });

function folded(tag, properties, items, first) {
  const more = items.slice(first);
  const summary = element("summary", {}, `${more.length} more`);
  return [
    element(tag, properties, items.slice(0, first)),
    more.length ? element("details", {}, summary, element(tag, { ...properties, start: first + 1 }, more)) : null,
  ];
}

function senses(id, { edges, nodes }) {
  const items = edges
    .filter(({ head, tail }) => head === id && nodes[tail].gloss)
    .map(({ tail, sources }) =>
      element("li", {}, link(tail, nodes[tail].label), `: ${nodes[tail].gloss}`, badges(sources)),
    );
  return items.length ? [element("h3", {}, "Senses"), ...folded("ol", {}, items, FIRST_SENSES)] : [];
}

function factsOf(matches, { facts, nodes, truncated }) {
  const named = new Set(matches.map(({ id }) => id));
  const rows = facts.map((path) => {
    // A fact is its path's last edge. Those before it are links from the word.
    const fact = path.edges.at(-1);
    const before = path.edges.at(-2);
    const runsOut = before ? [before.head, before.tail].includes(fact.head) : named.has(fact.head);
    const heading = runsOut ? `${fact.relation} →` : `← ${fact.relation}`;
    return { path, heading, other: runsOut ? fact.tail : fact.head, sources: fact.sources };
  });
  const names = [...new Set(rows.flatMap((row) => row.sources))].sort();
  const options = ["all", ...names].map((name) => element("option", {}, name));
  const source = element("select", { name: "source" }, options);
  const list = element("div");
  const item = ({ other, path, sources }) =>
    element("li", { title: path.text }, link(other, nodes[other].label), badges(sources));

  source.onchange = () => {
    const chosen = rows.filter((row) => !source.selectedIndex || row.sources.includes(source.value));
    const groups = [...Map.groupBy(chosen, (row) => row.heading)];
    groups.sort(([first], [second]) => VAGUE.test(first) - VAGUE.test(second));
    const block = ([heading, group]) =>
      element("div", {}, element("h3", {}, heading), folded("ul", { className: "facts" }, group.map(item), FIRST_FACTS));
    list.replaceChildren(...groups.map(block));
    const drawn = groups.slice(0, RELATIONS_DRAWN).flatMap(([, group]) => group.slice(0, 2));
    draw(edgesOf(drawn.map((row) => row.path)), nodes);
  };
  source.onchange();
  const total = `${truncated ? "The strongest " : ""}${count(facts.length, "fact")}, from `;
  return element("div", {}, element("h3", {}, total, source), list);
}
