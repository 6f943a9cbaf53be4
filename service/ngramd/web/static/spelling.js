// The panel for /v1/correct: underlines in the text box, and a button for each suggestion.

import { button, element, note } from "./dom.js";
import { replaceIn, underline } from "./editor.js";
import { percent } from "./format.js";

const LEAST_PROBABILITY_SHOWN = 0.01;

function editItem(text, { start, end, original, suggestions }) {
  const choices = suggestions
    .filter(({ probability }, rank) => rank === 0 || probability >= LEAST_PROBABILITY_SHOWN)
    .map((suggestion) =>
      button(
        `${start} ${suggestion.text}`,
        () => replaceIn(text, start, end, suggestion.text),
        element("bdi", {}, suggestion.text),
        " ",
        element("small", {}, percent(suggestion.probability)),
      ),
    );
  return element("li", {}, element("bdi", {}, original), " → ", ...choices);
}

export async function spelling({ text, settings, tokenizer }, ask) {
  if (tokenizer === "characters") {
    underline(text, []);
    return [note("Spelling needs a model of words, and this one counts characters.")];
  }
  const request = { texts: [text], ...settings, offsets: "utf16" };
  const { results: [{ edits }] } = await ask("correct", request);
  underline(text, edits);
  if (edits.length === 0) return [note("No spelling edits.")];
  const items = edits.map((edit) => editItem(text, edit));
  return [note("Spelling"), element("ul", { className: "edits" }, ...items)];
}
