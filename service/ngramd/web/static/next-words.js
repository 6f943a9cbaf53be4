// The panel for /v1/next: completions of a half-typed word, or else the words that may follow.

import { button, element, note } from "./dom.js";
import { replaceIn } from "./editor.js";
import { percent, tokenName } from "./format.js";

const WORDS_SHOWN = 6;
// The word that the text ends in, by tokenizer. For `words`, a Han character is no part of one.
const LAST_WORD = {
  words: /(?:(?!\p{sc=Han})[\p{L}\p{N}\p{M}]['’]?){1,50}$/u,
  whitespace: /\S{1,50}$/,
};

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
  const rows = words.map((word) => bar(word, words[0].probability, normalized, () => insert(word)));
  return [note(caption), element("ol", { className: "bars" }, ...rows)];
}

function describeContext(tokens, space) {
  const words = tokens.filter((token) => token !== "<s>");
  if (words.length > 0) return `After “${words.join(space)}”`;
  return tokens.length > 0 ? "To start a sentence" : "With no context";
}

export async function nextWords({ text, settings, tokenizer }, ask) {
  const space = tokenizer === "characters" ? "" : " ";
  const options = { ...settings, k: WORDS_SHOWN, prose: tokenizer === "words" };
  const writeFrom = (start, gap) => (word) =>
    replaceIn(text, start, text.length, gap + word.display + space);

  const prefix = LAST_WORD[tokenizer]?.exec(text)?.[0];
  if (prefix) {
    const context = text.slice(0, -prefix.length);
    const completions = await ask("next", { context, prefix, ...options });
    // A word that is its own best completion counts as finished.
    const best = completions.words[0]?.word ?? prefix;
    if (best.length > prefix.length) {
      return bars(`Completing “${prefix}”. Pick one.`, completions, writeFrom(context.length, ""));
    }
  }
  const following = await ask("next", { context: text, ...options });
  const caption = `${describeContext(following.context, space)}. Pick one.`;
  return bars(caption, following, writeFrom(text.length, /\S$/.test(text) ? space : ""));
}
