// The text box. A copy of its text lies behind it, to carry the underlines and set its height.

import { element, find } from "./dom.js";
import { recall, remember } from "./memory.js";

const LONG_TEXT = 200;

const box = find("#text");
const copy = find("#underlines");
let underlined = { text: "", spans: [] };

// On a touch screen, the focus raises a keyboard over half the page.
export const hasKeyboard = () => matchMedia("(hover: hover)").matches;

export const currentText = () => box.value;

export function watchText(onChange) {
  box.value = recall("text") ?? box.value;
  drawCopy();
  box.oninput = () => {
    remember("text", box.value);
    drawCopy();
    onChange();
  };
}

export function focusAtEnd() {
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

/** Apply a suggestion made for `text`, unless the writer has changed that since. */
export function replaceIn(text, start, end, replacement) {
  if (box.value !== text) return;
  const { scrollX, scrollY } = window;
  box.focus({ preventScroll: true });
  // Moving the selection first makes this an undo step of its own, apart from the typing before.
  box.select();
  box.setSelectionRange(start, end);
  // This is deprecated, but no other way of editing joins the browser's undo history.
  document.execCommand("insertText", false, replacement);
  if (!hasKeyboard()) box.blur();
  scrollTo(scrollX, scrollY);
}

export function setText(text) {
  replaceIn(box.value, 0, box.value.length, text);
}

/** The spans are in order, and each has `start` and `end`. */
export function underline(text, spans) {
  underlined = { text, spans };
  drawCopy();
}

function drawCopy() {
  const text = box.value;
  // Underlines ahead of the place being edited stay, so they do not flicker with each key.
  const spans = underlined.spans.filter(({ end }) => text.startsWith(underlined.text.slice(0, end)));
  const pieces = [];
  let position = 0;
  for (const { start, end } of spans) {
    pieces.push(text.slice(position, start), element("mark", {}, text.slice(start, end)));
    position = end;
  }
  copy.replaceChildren(...pieces, `${text.slice(position)}\n`);
  find(".editor").classList.toggle("long", text.length > LONG_TEXT);
}
