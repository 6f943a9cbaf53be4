// A box for each parameter of the chosen smoothing method. An empty one shows the value in use.

import { element, find } from "./dom.js";

const place = find("#parameters");
const boxes = () => [...place.querySelectorAll("input")];

export function drawParameters(method, texts = {}) {
  const controls = method.parameters.map(({ name, summary, schema }) => {
    const id = `parameter-${name}`;
    const className = ["number", "integer"].includes(schema.type) ? "" : "list";
    const value = texts[name] ?? "";
    const box = element("input", { id, name, value, className, autocomplete: "off" });
    return element("div", { title: summary }, element("label", { htmlFor: id }, name), box);
  });
  place.replaceChildren(...controls);
}

export const parameterTexts = () => Object.fromEntries(boxes().map((box) => [box.name, box.value]));

/** A number, or lists of them whose outer brackets may be left out. The service judges the rest. */
function parse(text) {
  if (Number.isFinite(Number(text))) return Number(text);
  try {
    const values = JSON.parse(`[${text}]`);
    return values.length === 1 ? values[0] : values;
  } catch {
    return text;
  }
}

/** The `smoothing` of a request. */
export function withParameters(name) {
  const filled = boxes().filter((box) => box.value.trim());
  if (filled.length === 0) return name;
  return { name, ...Object.fromEntries(filled.map((box) => [box.name, parse(box.value)])) };
}

/** `smoothing` is what an answer says was used. */
export function showParameters(smoothing) {
  const rounded = (_, value) => (value % 1 ? Number(value.toPrecision(3)) : value);
  for (const box of boxes()) {
    box.placeholder = JSON.stringify(smoothing[box.name], rounded).replaceAll(",", ", ");
  }
}
