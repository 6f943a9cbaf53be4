// Building the page. Strings only ever become text nodes, so nothing is parsed as markup.

export const find = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const note = (...children) => element("p", { className: "note" }, ...children);

/** A button that gets the focus back when its panel is drawn again, if `key` is still there. */
export function button(key, onclick, ...children) {
  const node = element("button", { onclick }, ...children);
  node.dataset.key = key;
  return node;
}

/** Replace a panel's result and error. */
export function show(panel, nodes, error = "") {
  const result = panel.querySelector(".result");
  const focused = result.contains(document.activeElement) && document.activeElement.dataset.key;
  panel.ariaBusy = "false";
  panel.querySelector(".error").textContent = error;
  result.replaceChildren(...nodes);
  const buttons = [...result.querySelectorAll("button")];
  buttons.find((node) => node.dataset.key === focused)?.focus({ preventScroll: true });
}
