// The text box. A copy of its text lies behind it, to carry the underlines and set its height.

import { element, find } from "./dom.js";

const box = find("#text");
const copy = find("#underlines");
let underlined = { text: "", edits: [] };

export const currentText = () => box.value;

export function watchText(onChange) {
  drawCopy();
  box.oninput = () => {
    drawCopy();
    onChange();
  };
}

export function focusAtEnd() {
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

export function setText(text, caret = text.length) {
  box.value = text;
  box.setSelectionRange(caret, caret);
  box.dispatchEvent(new Event("input"));
}

/** Apply a suggestion made for `text`, unless the writer has changed that since. */
export function replaceIn(text, start, end, replacement) {
  if (box.value === text) {
    setText(text.slice(0, start) + replacement + text.slice(end), start + replacement.length);
  }
  box.focus();
}

export function underline(text, edits) {
  underlined = { text, edits };
  drawCopy();
}

function drawCopy() {
  const text = box.value;
  // Underlines ahead of the place being edited stay, so they do not flicker with each key.
  const edits = underlined.edits.filter(({ end }) => text.startsWith(underlined.text.slice(0, end)));
  const pieces = [];
  let position = 0;
  for (const { start, end } of edits) {
    pieces.push(text.slice(position, start), element("mark", {}, text.slice(start, end)));
    position = end;
  }
  copy.replaceChildren(...pieces, `${text.slice(position)}\n`);
}
