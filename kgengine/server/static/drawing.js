import { get } from "./api.js";
import { addressOf } from "./dom.js";

const MORE_A_CLICK = 8;
const MOST_EDGES = 80;
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

const nodes = new vis.DataSet();
const edges = new vis.DataSet();
const fetched = new Map();
let generation = 0;

export const network = new vis.Network(
  document.getElementById("drawing"),
  { nodes, edges },
  {
    layout: { randomSeed: 1 },
    nodes: { shape: "box", margin: 7, widthConstraint: { maximum: 150 }, font: { size: 15 } },
    edges: {
      arrows: { to: { enabled: true, scaleFactor: 0.5 } },
      font: { size: 11, align: "middle", color: colour("faint"), strokeColor: colour("paper"), strokeWidth: 5 },
    },
    physics: { barnesHut: { gravitationalConstant: -5000, springLength: 130, damping: 0.3 } },
  },
);
network.on("stabilized", () => network.fit({ maxZoomLevel: 1.2 }));
network.on("click", ({ nodes: [id] }) => id && expand(id));
network.on("doubleClick", ({ nodes: [id] }) => id && (location.hash = addressOf(id)));

function add(facts, described, place = () => ({})) {
  const ends = new Set(facts.flatMap(({ head, tail }) => [head, tail]));
  for (const id of [...ends].filter((id) => !nodes.get(id))) {
    const { label = id, kind = "term", gloss } = described[id] ?? {};
    const color = { background: colour(kind), border: colour("faint") };
    nodes.add({ id, label, title: gloss ?? id, color, ...place() });
  }
  edges.update(
    facts.map(({ id, head, relation, tail, sources, against }) => ({
      id,
      from: head,
      to: tail,
      label: relation,
      title: sources.join(", "),
      dashes: ["HasSense", "SameAs"].includes(relation),
      color: against ? colour("against") : "#9aa8b6",
    })),
  );
}

// `described` has the label, kind and gloss of each id.
export function draw(facts, described) {
  generation += 1;
  for (const each of [edges, nodes, fetched]) each.clear();
  add([...new Map(facts.map((fact) => [fact.id, fact])).values()].slice(0, MOST_EDGES), described);
  network.stabilize();
}

export const edgesOf = (paths) =>
  paths.flatMap(({ edges, score }) => edges.map((edge) => ({ ...edge, against: score < 0 })));

async function expand(id) {
  const [offset, clickedIn] = [fetched.get(id) ?? 0, generation];
  const page = await get("concept", { id, offset, limit: MORE_A_CLICK + MOST_EDGES });
  if (clickedIn !== generation) return;
  const fresh = page.edges.filter((edge) => !edges.get(edge.id)).slice(0, MORE_A_CLICK);
  fetched.set(id, offset + (page.edges.indexOf(fresh.at(-1)) + 1 || page.edges.length));
  const { x, y } = network.getPosition(id);
  const near = (centre) => centre + 120 * (Math.random() - 0.5);
  add(fresh, page.nodes, () => ({ x: near(x), y: near(y) }));
}
