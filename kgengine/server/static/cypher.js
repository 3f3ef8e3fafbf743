import { get, post, send } from "./api.js";
import { count, element, link, note, onSubmit, resultOf } from "./dom.js";
import { draw } from "./drawing.js";

const section = document.getElementById("cypher");
const form = section.querySelector("form");
const field = (name) => form.elements[name];
const show = resultOf(section);

get("examples").then(({ examples }) => {
  form.example.append(...examples.map(({ name }) => element("option", {}, name)));
  form.example.onchange = () => {
    const { cypher, parameters } = examples[form.example.selectedIndex];
    form.cypher.value = cypher;
    form.parameters.value = JSON.stringify(parameters);
  };
  form.example.value = "uses";
  if (!form.cypher.value) form.example.onchange();
});

form.cypher.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
});
onSubmit(form, (action) => show({ preview, download }[action] ?? run));

function query() {
  try {
    return { cypher: form.cypher.value, parameters: JSON.parse(form.parameters.value.trim() || "{}") };
  } catch (error) {
    throw new Error(`Write the parameters as in {"id": "/c/en/knife"}. ${error.message}`);
  }
}

const recipe = () => ({
  ...query(),
  n: field("n").valueAsNumber,
  seed: field("seed").valueAsNumber,
  style: field("style").value,
});

const isNode = (value) => value?.id && value.kind;
const isEdge = (value) => value?.head && value.tail && value.sources;
const within = (value) =>
  value && typeof value === "object" ? [value, ...Object.values(value).flatMap(within)] : [];

function cell(value) {
  if (isNode(value)) return link(value.id, value.label);
  if (isEdge(value)) return value.id;
  if (Array.isArray(value?.edges)) return cell(value.edges);
  if (!Array.isArray(value)) return typeof value === "string" ? value : JSON.stringify(value);
  return element("span", {}, value.flatMap((each, at) => [at ? ", " : "", cell(each)]));
}

function table(columns, rows) {
  const row = (tag, values) => element("tr", {}, values.map((each) => element(tag, {}, cell(each))));
  return element("table", {}, row("th", columns), rows.map((values) => row("td", values)));
}

async function run(signal) {
  const { columns, rows, total } = await post("query", query(), signal);
  const parts = within(rows);
  draw(parts.filter(isEdge), Object.fromEntries(parts.filter(isNode).map((node) => [node.id, node])));
  const cut = total > rows.length ? `. These are the first ${rows.length.toLocaleString("en")}.` : "";
  return [note(count(total, "row") + cut), table(columns, rows)];
}

async function preview(signal) {
  const { manifest, items } = await post("preview", recipe(), signal);
  draw([], {});
  const listed = (counts) => Object.entries(counts).map(([name, n]) => `${name} ${n}`).join(", ");
  const rows = items.map(({ question = "Which is against common sense?", rationale, ...item }) => {
    const options = item.options ?? item.statements;
    const right = item.label ?? item.answer_key.charCodeAt(0) - "A".charCodeAt(0);
    return [question, options[right], options.toSpliced(right, 1), rationale];
  });
  return [
    note(`Questions: ${listed(manifest.questions)}. Left out: ${listed(manifest.dropped) || "none"}.`),
    table(["question", "right", "wrong", "rationale"], rows),
  ];
}

async function download(signal) {
  const href = URL.createObjectURL(await (await send("synth", recipe(), signal)).blob());
  element("a", { href, download: "training-set.zip" }).click();
  URL.revokeObjectURL(href);
  return note("Downloaded training-set.zip. Unpack it into a folder for `kgengine train`.");
}
