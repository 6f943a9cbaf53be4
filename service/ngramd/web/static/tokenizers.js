// How each tokenizer reads text, and how one of its tokens is written after a text.

const SENTENCE_END = /(^|\p{Sentence_Terminal}["'”’)]*|\n\s*\n)\s*$/u;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}，。！？、`;
const NO_SPACE_BEFORE = new RegExp(String.raw`^[\p{Term}\p{Pe}\p{Pf}%…/\-${UNSPACED}]`, "u");
const NO_SPACE_AFTER = new RegExp(String.raw`[\p{Ps}\p{Pi}\p{Sc}/\-${UNSPACED}]$`, "u");

export const endsSentence = (text) => SENTENCE_END.test(text);

function appendWord(text, word, model) {
  // To a model that keeps case, the word with a capital would be another word.
  const capitalised = model.case !== "keep" && endsSentence(text);
  const written = capitalised ? word.replace(/^./u, (first) => first.toUpperCase()) : word;
  const ending = NO_SPACE_AFTER.test(word) ? "" : " ";
  if (NO_SPACE_BEFORE.test(word)) return text.replace(/ $/, "") + written + ending;
  return (NO_SPACE_AFTER.test(text) ? text : spaced(text)) + written + ending;
}

const spaced = (text) => (/\S$/.test(text) ? `${text} ` : text);

// `lastWord` finds the word that a text ends in. Only tokenizers of words have it.
export const TOKENIZERS = {
  words: {
    reading: "reads words and punctuation",
    separator: " ",
    lastWord: new RegExp(String.raw`(?:(?![${UNSPACED}])[\p{L}\p{N}\p{M}]['’]?){1,50}$`, "u"),
    append: appendWord,
  },
  whitespace: {
    reading: "splits text at spaces only, so put a space around punctuation and between Chinese words",
    separator: " ",
    lastWord: /\S{1,50}$/,
    append: (text, word) => `${spaced(text)}${word} `,
  },
  characters: {
    reading: "reads one character at a time",
    separator: "",
    append: (text, character) => (endsSentence(text) ? spaced(text) : text) + character,
  },
  sentencepiece: {
    reading: "reads pieces of words, where ▁ stands for a space",
    separator: "",
    append: (text, piece) => (piece.startsWith("▁") ? spaced(text) + piece.slice(1) : text + piece),
  },
};
