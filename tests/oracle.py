"""Every smoothing method, as plainly as it can be written, for the tests to compare against.

It shares no code with the package. N-grams are tuples of words, and a distribution is a dict.
"""

import functools
import math
import statistics
from collections import Counter, defaultdict

BOS, EOS, UNK = "<s>", "</s>", "<unk>"


def count_ngrams(sentences, order):
    """How often each n-gram of up to `order` words occurs in lists of tokens, markers included."""
    counts = Counter()
    for sentence in sentences:
        words = (BOS, *sentence, EOS)
        for n in range(1, order + 1):
            counts.update(words[start : start + n] for start in range(len(words) - n + 1))
    return counts


def single_discount(n):
    """n[r] is the number of n-grams with count r. None means that the order falls back."""
    return n[1] / (n[1] + 2 * n[2]) if n[1] and n[2] else None


def three_discounts(n):
    if not (n[1] and n[2] and n[3]):
        return None
    y = n[1] / (n[1] + 2 * n[2])
    discounts = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
    return discounts if all(0 < d <= r for r, d in enumerate(discounts, 1)) else None


def katz_counts(n):
    """The function from a count to Katz's discounted count."""
    if not all(n[r] for r in range(1, 7)) or 6 * n[6] >= n[1]:
        return None
    large = 6 * n[6] / n[1]
    ratios = {r: ((r + 1) * n[r + 1] / (r * n[r]) - large) / (1 - large) for r in range(1, 6)}
    if not all(0 < ratio <= 1 for ratio in ratios.values()):
        return None
    return lambda r: r * ratios.get(r, 1)


def good_turing_counts(n):
    """The function from r to r*, as in Gale and Sampson's Simple Good-Turing."""
    seen = sorted(n)
    if not n[1] or len(seen) < 2:
        return None
    padded = [0, *seen, 2 * seen[-1] - seen[-2]]
    spread = [2 * n[r] / (t - q) for q, r, t in zip(padded, seen, padded[2:], strict=False)]
    slope = statistics.linear_regression([*map(math.log, seen)], [*map(math.log, spread)]).slope

    def smoothed(r):
        return (r + 1) * ((r + 1) / r) ** slope

    turing, r = {}, 1
    while n[r + 1]:
        estimate = (r + 1) * n[r + 1] / n[r]
        variance = (r + 1) ** 2 * n[r + 1] / n[r] ** 2 * (1 + n[r + 1] / n[r])
        if abs(estimate - smoothed(r)) <= 1.96 * math.sqrt(variance):
            break
        turing[r] = estimate
        r += 1
    if slope > -1 - 1e-9 or any(estimate >= r for r, estimate in turing.items()):
        return None
    return lambda r: turing.get(r) or smoothed(r)


ESTIMATORS = {
    "good_turing": good_turing_counts,
    "katz": katz_counts,
    "absolute_discounting": single_discount,
    "kneser_ney": single_discount,
    "modified_kneser_ney": three_discounts,
}


class Oracle:
    """One model under one smoothing. `counts` may be cut off, and may go beyond `order`."""

    def __init__(self, counts, order, smoothing, prune=()):
        self.parameters = {"name": smoothing} if isinstance(smoothing, str) else dict(smoothing)
        self.name, self.order = self.parameters.pop("name"), order
        self.words = sorted({word for ngram in counts for word in ngram} - {BOS} | {EOS, UNK})
        self.size = len(self.words)
        self._known, self._distributions = set(self.words), {}

        @functools.cache
        def is_kept(ngram):
            threshold = prune[min(len(ngram), len(prune)) - 1] if prune else 0
            if ngram == (BOS,):  # never predicted, so it stays only as a context of what is kept
                return any(is_kept((BOS, word)) for word in self.words)
            return not ngram or counts.get(ngram, 0) > threshold

        self.totals, self.children = Counter(), defaultdict(dict)
        counts_of_counts = [Counter() for _ in range(order)]
        for ngram, count in self._adjusted(counts).items():
            counts_of_counts[len(ngram) - 1][count] += 1
            if is_kept(ngram[:-1]):
                self.totals[ngram[:-1]] += count
            if is_kept(ngram):
                self.children[ngram[:-1]][ngram[-1]] = count
        if "kneser_ney" not in self.name:
            for ngram, count in counts.items():
                if ngram[-1] != EOS and is_kept(ngram):
                    self.totals[ngram] = max(self.totals[ngram], count)
        estimator = ESTIMATORS.get(self.name)
        self.estimates = [estimator(n) for n in counts_of_counts] if estimator else []

    def _adjusted(self, counts):
        """Kneser-Ney counts the distinct words before an n-gram, where there can be any."""
        used = {g: count for g, count in counts.items() if len(g) <= self.order and g != (BOS,)}
        if "kneser_ney" not in self.name:
            return used
        preceded = Counter(ngram[1:] for ngram in used)
        return {
            ngram: count if len(ngram) == self.order or ngram[0] == BOS else preceded[ngram]
            for ngram, count in used.items()
        }

    @property
    def fallback_orders(self):
        return [n for n, estimate in enumerate(self.estimates, 1) if estimate is None]

    def known(self, word):
        return word if word in self._known else UNK

    def distribution(self, context):
        """P(w | context) for every word. Only a leading <s> is a marker."""
        used = range(max(len(context) - self.order + 1, 0), len(context))
        h = tuple(BOS if (at, context[at]) == (0, BOS) else self.known(context[at]) for at in used)
        if h not in self._distributions:
            self._distributions[h] = getattr(self, f"_{self.name}")(h)
        return self._distributions[h]

    def token_probabilities(self, sentence, bos=True, eos=True):
        words = [BOS] * bos + list(sentence) + [EOS] * eos
        return [self.distribution(words[:i])[self.known(words[i])] for i in range(bos, len(words))]

    def _lower(self, h):
        return self.distribution(h[1:]) if h else dict.fromkeys(self.words, 1 / self.size)

    def _lost(self, h):
        return self.totals[h] - sum(self.children[h].values())

    def _mle(self, h):
        return {w: self.children[h].get(w, 0) / (self.totals[h] or 1) for w in self.words}

    def _add(self, h, k, size):
        seen = self.children[h]
        heirs = {w for w in self.words if w not in seen} or self._known
        share = self._lost(h) / len(heirs)
        return {
            w: (seen.get(w, 0) + share * (w in heirs) + k) / (self.totals[h] + k * size)
            for w in self.words
        }

    def _laplace(self, h):
        return self._add(h, 1, self.parameters.get("vocabulary_size", self.size))

    def _lidstone(self, h):
        return self._add(h, self.parameters.get("k", 0.1), self.size)

    def _back_off(self, h, lower, spreads=False):
        """Seen words keep their discounted counts, and the others share the rest as in `lower`.

        With `spreads`, the seen words have their share of the rest too.
        """
        total = self.totals[h]
        if not total:
            return lower
        discounted = self.estimates[len(h)] or (lambda r: r - 0.5)
        kept = {w: discounted(count) for w, count in self.children[h].items()}
        kept_total = math.fsum(kept.values())
        if len(kept) == self.size:
            return {w: count / kept_total for w, count in kept.items()}
        if kept_total == total:
            total += 1
        if spreads:
            return {w: (kept.get(w, 0) + (total - kept_total) * lower[w]) / total for w in lower}
        alpha = (total - kept_total) / total / math.fsum(lower[w] for w in lower if w not in kept)
        return {w: kept[w] / total if w in kept else alpha * lower[w] for w in self.words}

    def _good_turing(self, h):
        return self._back_off(h, self._lower(()))

    def _katz(self, h):
        return self._back_off(h, self._lower(h), spreads=not h)

    def _interpolate(self, h, kept, total):
        """Each word has its kept count, and the order below shares out the rest of `total`."""
        lower = self._lower(h)
        if not self.totals[h]:
            return lower
        rest = total - math.fsum(kept.values())
        return {w: (kept.get(w, 0) + rest * lower[w]) / total for w in self.words}

    def _witten_bell(self, h):
        return self._interpolate(h, self.children[h], self.totals[h] + len(self.children[h]))

    def _absolute_discounting(self, h):
        discount = self.parameters.get("discount", self.estimates[len(h)] or 0.5)
        if isinstance(discount, list):
            discount = discount[len(h)]
        kept = {w: count - discount for w, count in self.children[h].items()}
        return self._interpolate(h, kept, self.totals[h])

    _kneser_ney = _absolute_discounting

    def _modified_kneser_ney(self, h):
        discounts = self.parameters.get("discounts", self.estimates[len(h)] or [0.5, 1, 1.5])
        if isinstance(discounts[0], list):
            discounts = discounts[len(h)]
        kept = {w: count - discounts[min(count, 3) - 1] for w, count in self.children[h].items()}
        return self._interpolate(h, kept, self.totals[h])

    def _interpolation(self, h):
        uniform, *by_length = reversed(self.parameters["weights"])
        mean, weight_so_far = self._lower(()), uniform
        for length, weight in enumerate(by_length[: len(h) + 1]):
            context = h[len(h) - length :]
            if self.totals[context]:
                lost, frequency = self._lost(context) / self.totals[context], self._mle(context)
                mean = {
                    w: (weight * (frequency[w] + lost * mean[w]) + weight_so_far * mean[w])
                    / (weight + weight_so_far)
                    for w in self.words
                }
                weight_so_far += weight
        return mean

    def _stupid_backoff(self, h):
        factor, lower = self.parameters.get("factor", 0.4), self._lower(h)
        if not h:
            lower = dict.fromkeys(self.words, 1 / (self.totals[h] or 1))
        return {w: frequency or factor * lower[w] for w, frequency in self._mle(h).items()}


def mixed_distribution(parts, context):
    """The mean of (oracle, weight) pairs. Each shares its <unk> with the words that it lacks."""
    mixed = dict.fromkeys((word for oracle, _ in parts for word in oracle.words), 0.0)
    for oracle, weight in parts:
        own, sharers = oracle.distribution(context), len(mixed) - oracle.size + 1
        for word in mixed:
            mixed[word] += weight * (own[UNK] / sharers if oracle.known(word) == UNK else own[word])
    return mixed
