// The pickers for model, smoothing and order.

import { call } from "./api.js";
import { element, find } from "./dom.js";
import { compact } from "./format.js";

const [modelPicker, smoothingPicker, orderPicker] = ["#model", "#smoothing", "#order"].map(find);
let models = [];
let methods = [];

const chosenModel = () => models.find((model) => model.name === modelPicker.value);

/** Fill a picker, keeping its choice if that is still on offer. */
function offer(picker, values, fallback) {
  const chosen = values.includes(picker.value) ? picker.value : fallback;
  picker.replaceChildren(...values.map((value) => element("option", { value }, value)));
  picker.value = chosen;
}

function offerModelSettings() {
  const model = chosenModel();
  const orders = Array.from({ length: model.order }, (_, index) => String(index + 1));
  offer(smoothingPicker, model.smoothings, model.default_smoothing.name);
  offer(orderPicker, orders, String(model.order));
  const ngrams = compact(model.ngrams.reduce((sum, count) => sum + count));
  const origin = model.training_tokens ? ` from ${compact(model.training_tokens)} tokens` : "";
  find("#model-summary").textContent =
    `${ngrams} n-grams${origin}. Order n looks back n − 1 tokens.`;
}

export async function loadSettings() {
  const [listing, { smoothings }] = await Promise.all([call("models"), call("smoothings")]);
  if (listing.models.length === 0) {
    const failures = listing.failed.map(({ file, error }) => ` ${file}: ${error}`);
    throw new Error(`No model is being served.${failures.join("")}`);
  }
  [models, methods] = [listing.models, smoothings];
  const names = models.map((model) => model.name);
  offer(modelPicker, names, names.includes(listing.default) ? listing.default : names[0]);
  offerModelSettings();
}

export function watchSettings(onChange) {
  modelPicker.onchange = () => {
    smoothingPicker.value = orderPicker.value = "";
    offerModelSettings();
    onChange();
  };
  smoothingPicker.onchange = orderPicker.onchange = onChange;
}

export function chooseSmoothing(name) {
  smoothingPicker.value = name;
  smoothingPicker.dispatchEvent(new Event("change"));
}

/** `settings` goes into every request. */
export function currentChoice() {
  const { name, tokenizer, smoothings } = chosenModel();
  return {
    settings: { model: name, smoothing: smoothingPicker.value, order: Number(orderPicker.value) },
    tokenizer,
    methods: methods.filter((method) => smoothings.includes(method.name)),
  };
}
