import "./ask.js";
import "./cypher.js";
import "./paths.js";
import { get } from "./api.js";
import { count } from "./dom.js";
import { explore } from "./explore.js";
import { suggestFor } from "./suggestions.js";

function follow() {
  const [name, ...rest] = location.hash.slice(1).split("/");
  const sections = [...document.querySelectorAll("section")];
  const current = sections.find(({ id }) => id === name) ?? sections[0];
  for (const section of sections) {
    section.hidden = section !== current;
    document.querySelector(`nav a[href="#${section.id}"]`).ariaCurrent = section.hidden ? null : "page";
  }
  if (rest.length) explore(decodeURIComponent(rest.join("/")));
}

addEventListener("hashchange", follow);
follow();
document.querySelectorAll("[data-suggests]").forEach(suggestFor);
get("info").then(({ nodes, edges }) => {
  document.getElementById("size").textContent = `${count(nodes, "concept")}, ${count(edges, "edge")}`;
});
