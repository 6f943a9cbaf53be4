// Numbers and tokens as people read them. The API's null stands for a probability of zero.

const LOCALE = "en";
const DEEPEST_SHADE_BITS = 20;
const TOKEN_NAMES = new Map([["<s>", "‹start›"], ["</s>", "‹end›"], [" ", "␣"]]);

export const tokenName = (token) => TOKEN_NAMES.get(token) ?? token;

export const bits = (log10) => (log10 === null ? Infinity : 0 - log10 * Math.log2(10));

export function decimal(value, digits = 1) {
  const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
  return value.toLocaleString(LOCALE, options).replace("-", "−");
}

export const compact = (value) => value.toLocaleString(LOCALE, { notation: "compact" });

export function percent(share) {
  if (share > 0 && share < 0.00001) return "<0.001%";
  if (share >= 0.995 && share < 1) return ">99%";
  return share.toLocaleString(LOCALE, { style: "percent", maximumSignificantDigits: 2 });
}

export function perplexity({ log10, terms, normalized }) {
  if (!normalized) return "n/a";
  const value = 10 ** (-log10 / terms.length);
  return value >= 1e9 && value < Infinity ? value.toExponential(1) : decimal(value, value < 100 ? 1 : 0);
}

/** Colour a node by a term's surprisal. An unknown token is a surprise, however likely <unk> is. */
export function shade(node, term) {
  const share = term.oov ? 1 : bits(term.log10_probability) / DEEPEST_SHADE_BITS;
  const depth = Math.min(Math.max(share, 0), 1);
  node.classList.add("shaded");
  node.style.setProperty("--depth", depth);
  return node;
}
