import { get } from "./api.js";
import { element } from "./dom.js";

export function suggestFor(input) {
  const list = element("datalist", { id: `${input.name}-suggestions` });
  input.after(list);
  input.setAttribute("list", list.id);
  input.autocomplete = "off";
  input.addEventListener("input", async () => {
    const text = input.value;
    const { matches } = await get("suggest", { text }).catch(() => ({ matches: [] }));
    if (text !== input.value) return;
    // A browser hides an option that does not contain what was typed, as a correction does not.
    const option = ({ label: value }) =>
      element("option", value.includes(text.toLowerCase()) ? { value } : { value, label: `for ${text}` });
    list.replaceChildren(...matches.map(option));
  });
}
