// The two panels that show /v1/score: one method in detail, and all methods side by side.

import { button, element, note } from "./dom.js";
import { bits, decimal, perplexity, shade, tokenName } from "./format.js";
import { showParameters } from "./parameters.js";
import { chooseSmoothing } from "./settings.js";
import { endsSentence } from "./tokenizers.js";

const TOKENS_DRAWN = 400;
const TOKENS_COMPARED = 40;

/** The figures of the whole text. An unfinished last sentence is not charged for ending. */
async function scoreText(ask, text, settings, adapt) {
  const request = { sentences: [text], prose: true, ...settings, detail: true };
  const answer = await ask("score", adapt ? { ...request, adapt } : request);
  const terms = answer.results.flatMap((sentence) => sentence.terms);
  if (!endsSentence(text) && terms.at(-1)?.token === "</s>") terms.pop();
  const log10 = terms.reduce((sum, term) => sum + (term.log10_probability ?? -Infinity), 0);
  return { ...answer, terms, log10, unknown: terms.filter((term) => term.oov).length };
}

function tokenTile(term) {
  const title = term.oov ? "Not in the vocabulary" : `Longest match: ${term.ngram_length}-gram`;
  const tile = element(
    "li",
    { title, className: term.oov ? "unknown" : "" },
    element("bdi", {}, tokenName(term.token)),
    element("small", {}, decimal(bits(term.log10_probability))),
  );
  return shade(tile, term);
}

const figure = (name, value, meaning) =>
  element("div", {}, element("dt", {}, name), element("dd", {}, value), element("dd", {}, meaning));

function perplexityMeaning({ normalized, unknown }) {
  if (!normalized) return "this method gives only scores";
  return unknown > 0 ? "unreliable, as unknown tokens count as one word" : "lower is more natural";
}

export async function surprisal({ text, settings, adapt }, ask) {
  const [unadapted, score = unadapted] = await Promise.all(
    (adapt ? [false, true] : [false]).map((adapted) => scoreText(ask, text, settings, adapted)),
  );
  showParameters(score.smoothing);
  const { terms, normalized } = score;
  if (terms.length === 0) return [note("Each token that you type appears here.")];
  const figures = [
    figure("Perplexity", perplexity(score), perplexityMeaning(score)),
    adapt
      ? figure("Without adapting", perplexity(unadapted), "from the model alone")
      : figure(normalized ? "log₁₀ P" : "log₁₀ score", decimal(score.log10, 2), "of the whole text"),
    figure("Unknown", `${score.unknown} of ${terms.length}`, "tokens, with a dashed border"),
  ];
  return [
    element("ol", { className: "tokens" }, ...terms.slice(0, TOKENS_DRAWN).map(tokenTile)),
    ...(terms.length > TOKENS_DRAWN ? [note(`The first ${TOKENS_DRAWN} tokens are shown.`)] : []),
    element("p", { className: "legend note" }, "expected", element("span"), "surprising"),
    element("dl", {}, ...figures),
  ];
}

function methodRow(method, score) {
  const picker = button(method.name, () => chooseSmoothing(method.name), method.name);
  Object.assign(picker, { title: method.summary, ariaPressed: String(method.chosen) });
  const cells = score.terms.slice(0, TOKENS_COMPARED).map((term) => {
    const title = `${tokenName(term.token)}: ${decimal(bits(term.log10_probability))} bits`;
    return shade(element("span", { title }), term);
  });
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, picker),
    element("td", {}, element("div", { className: "strip" }, ...cells)),
    element("td", {}, decimal(score.log10, 2)),
    element("td", {}, perplexity(score)),
  );
}

export async function comparison({ text, settings, adapt, methods, model }, ask) {
  if (!text.trim()) return [note("Type something to compare the methods on.")];
  const scores = await Promise.all(
    methods.map(({ name, chosen, normalized }) => {
      const smoothing = chosen ? settings.smoothing : name;
      return scoreText(ask, text, { ...settings, smoothing }, adapt && normalized);
    }),
  );
  const rows = methods.map((method, index) => methodRow(method, scores[index]));
  const headings = ["Method", "Surprise", "log₁₀", "Perplexity"].map((name) =>
    element("th", { scope: "col" }, name),
  );
  const head = element("thead", {}, element("tr", {}, ...headings));
  const table = element("table", {}, head, element("tbody", {}, ...rows));
  if (model.smoothings.includes("stored")) {
    return [table, note("This model was imported with its probabilities. Other methods need counts.")];
  }
  if (scores[0].unknown === 0) return [table];
  return [table, note("Methods price unknown words differently, so compare them on known ones.")];
}
