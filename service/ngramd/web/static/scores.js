// The two panels that show /v1/score: one method in detail, and all methods side by side.

import { button, element, note } from "./dom.js";
import { bits, decimal, perplexity, shade, tokenName } from "./format.js";
import { chooseSmoothing } from "./settings.js";

const FINISHED = /\p{Sentence_Terminal}["'”’)]*\s*$/u;
const TOKENS_DRAWN = 400;
const TOKENS_COMPARED = 40;

/** An unfinished sentence is not charged for ending where it does. */
function scoreRequest({ text, settings }) {
  const ending = FINISHED.test(text) ? {} : { eos: false };
  return { sentences: [text], ...settings, ...ending, detail: true };
}

const logProbability = (score) => decimal(score.log10_probability ?? -Infinity, 2);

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

export async function surprisal(input, ask) {
  const { results: [score], normalized } = await ask("score", scoreRequest(input));
  if (score.tokens === 0) return [note("Each token that you type appears here.")];
  const tiles = score.terms.slice(0, TOKENS_DRAWN).map(tokenTile);
  const cut = tiles.length < score.tokens ? [note(`The first ${tiles.length} tokens are shown.`)] : [];
  return [
    element("ol", { className: "tokens" }, ...tiles),
    ...cut,
    element("p", { className: "legend note" }, "expected", element("span"), "surprising"),
    element(
      "dl",
      {},
      figure(
        "Perplexity",
        perplexity(score, normalized),
        normalized ? "lower is more natural" : "this method gives only scores",
      ),
      figure(normalized ? "log₁₀ P" : "log₁₀ score", logProbability(score), "of the whole text"),
      figure("Unknown", `${score.oov} of ${score.tokens}`, "tokens, with a dashed border"),
    ),
  ];
}

function methodRow(method, { results: [score], normalized }, chosen) {
  const picker = button(method.name, () => chooseSmoothing(method.name), method.name);
  Object.assign(picker, { title: method.summary, ariaPressed: String(chosen) });
  const cells = score.terms.slice(0, TOKENS_COMPARED).map((term) => {
    const title = `${tokenName(term.token)}: ${decimal(bits(term.log10_probability))} bits`;
    return shade(element("span", { title }), term);
  });
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, picker),
    element("td", {}, element("div", { className: "strip" }, ...cells)),
    element("td", {}, logProbability(score)),
    element("td", {}, perplexity(score, normalized)),
  );
}

export async function comparison(input, ask) {
  if (!input.text.trim()) return [note("Type something to compare the methods on.")];
  const answers = await Promise.all(
    input.methods.map(({ name }) => ask("score", { ...scoreRequest(input), smoothing: name })),
  );
  const rows = input.methods.map((method, index) =>
    methodRow(method, answers[index], method.name === input.settings.smoothing),
  );
  const headings = ["Method", "Surprise", "log₁₀", "Perplexity"].map((name) =>
    element("th", { scope: "col" }, name),
  );
  const head = element("thead", {}, element("tr", {}, ...headings));
  const table = element("table", {}, head, element("tbody", {}, ...rows));
  if (answers[0].results[0].oov === 0) return [table];
  return [table, note("Methods price unknown words differently, so compare them on known ones.")];
}
