// The panel for /v1/next: completions of a half-typed word, or else the words that may follow.

import { button, element, note } from "./dom.js";
import { replaceIn } from "./editor.js";
import { percent, tokenName } from "./format.js";

const WORDS_SHOWN = 6;
const LONGER_WORDS_SHOWN = 3;
const COMPLETIONS_ASKED = 50;
// What is typed counts as a whole word, unless a longer one is this many times as likely.
const ODDS_OF_UNFINISHED = 100;

function bar(word, best, normalized, onclick) {
  const fill = element("span", { className: "fill" });
  fill.style.width = `${best > 0 ? (100 * word.probability) / best : 0}%`;
  const amount = normalized ? percent(word.probability) : word.probability.toPrecision(2);
  const row = button(
    word.word,
    onclick,
    element("bdi", {}, tokenName(word.display)),
    element("span", { className: "track" }, fill),
    element("span", { className: "amount" }, amount),
  );
  row.disabled = word.word === "</s>";
  return element("li", {}, row);
}

function bars(caption, { words, normalized }, insert) {
  if (words.length === 0) return [note("No word can follow here.")];
  const rows = words
    .slice(0, WORDS_SHOWN)
    .map((word) => bar(word, words[0].probability, normalized, () => insert(word)));
  return [note(caption), element("ol", { className: "bars" }, ...rows)];
}

function describeContext(tokens, separator) {
  const words = tokens.filter((token) => token !== "<s>");
  if (words.length > 0) return `After “${words.join(separator)}”`;
  return tokens.length > 0 ? "To start a sentence" : "With no context";
}

/** A completion, with the capitals that the writer has typed. */
function completed(prefix, word) {
  if (/\p{Lu}{2}/u.test(prefix) && !/\p{Ll}/u.test(prefix)) return word.toUpperCase();
  return /\p{Lu}/u.test(prefix) ? prefix + word.slice(prefix.length) : word;
}

export async function nextWords({ text, settings, adapt, model, tokenizer }, ask) {
  const options = { ...settings, prose: true, ...(adapt && { history: "" }) };
  const prefix = tokenizer.lastWord?.exec(text)?.[0] ?? "";
  const start = text.length - prefix.length;
  const complete = (word) => replaceIn(text, start, text.length, `${completed(prefix, word.display)} `);

  function append(word) {
    const longer = tokenizer.append(text, word.display, model);
    const kept = longer.startsWith(text) ? text.length : text.length - 1;
    replaceIn(text, kept, text.length, longer.slice(kept));
  }

  let longerWords = [];
  if (prefix) {
    const request = { context: text.slice(0, start), prefix, k: COMPLETIONS_ASKED, ...options };
    const completions = await ask("next", request);
    const typed = completions.words.find(({ word }) => word.length <= prefix.length);
    longerWords = completions.words.filter((word) => word !== typed && word.probability > 0);
    if (longerWords[0]?.probability > ODDS_OF_UNFINISHED * (typed?.probability ?? 0)) {
      return bars(`Completing “${prefix}”. Pick one.`, completions, complete);
    }
  }
  const following = await ask("next", { context: text, k: WORDS_SHOWN, ...options });
  const caption = `${describeContext(following.context, tokenizer.separator)}. Pick one.`;
  const offers = longerWords
    .slice(0, LONGER_WORDS_SHOWN)
    .map((word) => button(`longer ${word.word}`, () => complete(word), completed(prefix, word.display)));
  const more = element("p", { className: "note chips" }, `Or complete “${prefix}”`, ...offers);
  return [...bars(caption, following, append), ...(offers.length > 0 ? [more] : [])];
}
