import { get } from "./api.js";
import { note, onSubmit, pathList, resultOf } from "./dom.js";
import { draw, edgesOf } from "./drawing.js";

const section = document.getElementById("paths");
const form = section.querySelector("form");
const show = resultOf(section);

onSubmit(form, () =>
  show(async (signal) => {
    const { paths, nodes } = await get("paths", new FormData(form), signal);
    draw(edgesOf(paths), nodes);
    if (paths.length) return pathList(paths);
    for (const { value: phrase } of [form.start, form.end]) {
      const { matches } = await get("match", { phrase }, signal);
      if (!matches.length) return note(`Nothing in the graph matches “${phrase}”.`);
    }
    return note("No path joins them within so many hops.");
  }),
);
