// The panel for /v1/correct: underlines in the text box, and a button for each suggestion.

import { button, element, note } from "./dom.js";
import { replaceIn, underline } from "./editor.js";
import { percent } from "./format.js";

const LEAST_PROBABILITY_SHOWN = 0.01;

function listItem(text, { start, end, original, suggestions }) {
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
  const remedy = choices.length > 0 ? [" → ", ...choices] : [" ", element("small", {}, "unknown")];
  return element("li", {}, element("bdi", {}, original), ...remedy);
}

export async function spelling({ text, settings, tokenizer }, ask) {
  if (!tokenizer.lastWord) {
    underline(text, []);
    return [note("Spelling needs a model of whole words.")];
  }
  const request = { texts: [text], ...settings, typing: true, offsets: "utf16" };
  const { results: [{ edits, unknown }] } = await ask("correct", request);
  const marks = [...edits, ...unknown].sort((one, other) => one.start - other.start);
  underline(text, marks);
  if (marks.length === 0) return [note("No misspellings found.")];
  const items = marks.map((mark) => listItem(text, mark));
  return [note("Spelling"), element("ul", { className: "edits" }, ...items)];
}
