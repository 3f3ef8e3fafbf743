// Every label reaches the page as a text node, never as markup.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flat().filter((child) => child || child === 0));
  return made;
}

export const note = (text) => element("p", { className: "faint" }, text);

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const addressOf = (phrase) => `#explore/${encodeURIComponent(phrase)}`;

export const link = (id, label) => element("a", { href: addressOf(id), title: id }, label);

export const badges = (sources) =>
  [...new Set(sources)].map((name) => element("span", { className: "source" }, name));

export function pathList(paths) {
  const item = ({ text, score, edges }) =>
    element(
      "li",
      { className: score < 0 ? "against" : "" },
      text,
      element("span", { className: "faint" }, ` ${score.toPrecision(2)}`),
      badges(edges.flatMap((edge) => edge.sources)),
    );
  return element("ul", {}, paths.map(item));
}

// Gives a function that shows what `work` returns, or its error. A later call cancels an earlier one.
export function resultOf(section) {
  const result = section.querySelector(".result");
  let latest;
  return async (work) => {
    latest?.abort();
    const { signal } = (latest = new AbortController());
    result.ariaBusy = "true";
    const shown = await work(signal).catch((error) => element("p", { role: "alert" }, error.message));
    if (signal.aborted) return;
    result.replaceChildren(element("div", {}, shown));
    result.ariaBusy = "false";
  };
}

export function onSubmit(form, act) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    act(event.submitter?.value);
  });
}
