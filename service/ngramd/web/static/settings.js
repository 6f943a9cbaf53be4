// The controls for model, smoothing, order and adapting.

import { call } from "./api.js";
import { element, find, note } from "./dom.js";
import { compact } from "./format.js";
import { recall, remember } from "./memory.js";
import { drawParameters, parameterTexts, withParameters } from "./parameters.js";
import { TOKENIZERS } from "./tokenizers.js";

const [modelPicker, smoothingPicker, orderPicker] = ["#model", "#smoothing", "#order"].map(find);
const adaptBox = find("#adapt");
let listing = null;
let methods = null;

const chosenModel = () => listing.models.find((model) => model.name === modelPicker.value);
const chosenMethod = () => methods.find((method) => method.name === smoothingPicker.value);

function offer(picker, values, wanted, fallback) {
  picker.replaceChildren(...values.map((value) => element("option", { value }, value)));
  picker.value = values.includes(wanted) ? wanted : fallback;
}

function offerModels(wanted) {
  const names = listing.models.map((model) => model.name);
  offer(modelPicker, names, wanted, names.includes(listing.default) ? listing.default : names[0]);
  // Another model's figures must not pass for those of a model that has gone.
  if (wanted && !names.includes(wanted)) {
    const gone = { value: wanted, disabled: true, selected: true };
    modelPicker.prepend(element("option", gone, `${wanted} (gone)`));
  }
  find("#model-news").replaceChildren(
    ...listing.loading.map((name) => note(`${name} is being loaded.`)),
    ...listing.failed.map(({ file, error }) => note(`${file} cannot be served: ${error}`)),
  );
}

function describe(model) {
  const ngrams = compact(model.ngrams.reduce((sum, count) => sum + count));
  const origin = model.training_tokens ? ` from ${compact(model.training_tokens)} tokens` : "";
  const capitals = model.case === "keep" ? "Capitals matter" : "Capitals make no difference";
  return `${ngrams} n-grams${origin}. It ${TOKENIZERS[model.tokenizer].reading}. ${capitals}.`;
}

function offerModelSettings({ smoothing, order, parameters }) {
  const model = chosenModel();
  find("#model-summary").textContent = model ? describe(model) : "";
  if (!model) return;
  const orders = Array.from({ length: model.order }, (_, index) => String(index + 1));
  offer(smoothingPicker, model.smoothings, smoothing, model.default_smoothing.name);
  offer(orderPicker, orders, order, String(model.order));
  drawParameters(chosenMethod(), parameters);
}

const controls = () => ({
  model: modelPicker.value,
  smoothing: smoothingPicker.value,
  order: orderPicker.value,
  parameters: parameterTexts(),
  adapt: adaptBox.checked,
});

/** Ask which models there are. Returns whether that has changed. */
export async function loadSettings() {
  methods ??= (await call("smoothings")).smoothings;
  const latest = await call("models");
  if (JSON.stringify(latest) === JSON.stringify(listing)) return false;
  const wanted = listing ? controls() : (recall("settings") ?? {});
  listing = latest;
  adaptBox.checked = wanted.adapt;
  offerModels(wanted.model);
  offerModelSettings(wanted);
  return true;
}

export function watchSettings(onChange) {
  const changed = () => {
    remember("settings", controls());
    onChange();
  };
  modelPicker.onchange = () => {
    offerModelSettings({});
    changed();
  };
  smoothingPicker.onchange = () => {
    drawParameters(chosenMethod());
    changed();
  };
  orderPicker.onchange = adaptBox.onchange = find("#parameters").oninput = changed;
}

export function chooseSmoothing(name) {
  smoothingPicker.value = name;
  smoothingPicker.dispatchEvent(new Event("change"));
}

/** Why nothing can be asked, if that is so. */
export function missingModel() {
  if (listing.models.length === 0) return "No model is being served.";
  return chosenModel() ? "" : `The model ${modelPicker.value} is no longer served. Choose another.`;
}

/** `settings` goes into every request. */
export function currentChoice() {
  const model = chosenModel();
  const smoothing = withParameters(smoothingPicker.value);
  // Only probabilities can be adapted, and not the scores of stupid backoff.
  adaptBox.disabled = !chosenMethod().normalized;
  return {
    settings: { model: model.name, smoothing, order: Number(orderPicker.value) },
    adapt: adaptBox.checked && !adaptBox.disabled,
    model,
    tokenizer: TOKENIZERS[model.tokenizer],
    methods: methods
      .filter((method) => model.smoothings.includes(method.name))
      .map((method) => ({ ...method, chosen: method === chosenMethod() })),
  };
}
