"""One formula for each smoothing method.

Each returns (own, inherited), where P(w | h) = own + inherited * P(w | h'), h' is h without its
first word, and the uniform distribution 1 / V lies below the empty context. Their arguments:

    count       c(h w)
    context     the statistics of h: total is c(h), types is T(h), lost is what pruning took
    parameters  the method's numbers for n-grams of this length
    size        V
    normaliser  a sum over h's children, for the methods that have one (see normalisers.py)
"""

from ngramd.jit import Floats, helper
from ngramd.machine import select, u
from ngramd.store.trie import Statistics

Shares = tuple[float, float]

KATZ_LIMIT = 5  # larger counts are reliable as they are
KATZ_SPREADS = KATZ_LIMIT + 2  # after the discounts comes a parameter that is 1 only for unigrams


@helper
def mle(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """c(h w) / c(h)"""
    return count / max(context.total, 1.0), 0.0


@helper
def additive(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """(c(h w) + k) / (c(h) + kV), after Lidstone (1920). Unlisted words share what was lost."""
    added, stated_size = parameters[0], parameters[1]
    unlisted = size - context.types
    if context.lost > 0 and (count == 0 or unlisted == 0):
        count += context.lost / (unlisted or size)
    # Dividing through by a large k keeps kV finite.
    scale = 1 / max(added, 1.0)
    return (count + added) * scale / (context.total * scale + added * scale * stated_size), 0.0


@helper
def good_turing_discount(count: float, parameters: Floats) -> float:
    """r - r*. Past the table, r* = r (1 + 1/r)^e for e = parameters[0], or the last entry holds."""
    if count == 0:
        return 0.0
    if count >= len(parameters) and parameters[0] != 0:
        return float(count - count * (1 + 1 / count) ** parameters[0])
    return float(parameters[u(int(min(count, len(parameters) - 1)))])


@helper
def good_turing(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """r* / c(h), after Gale and Sampson (1995). `normaliser` is the count that h frees."""
    unseen = size - context.types
    if context.total == 0:
        return 1 / size, 0.0
    if count == 0:
        return normaliser / (context.total * unseen), 0.0
    total = context.total if unseen else context.total - normaliser
    return (count - good_turing_discount(count, parameters)) / total, 0.0


@helper
def katz_discount(count: float, discounts: Floats) -> float:
    return float(discounts[u(int(min(count, KATZ_LIMIT + 1)))])


@helper
def katz_split(context: Statistics, discounts: Floats, size: int) -> tuple[float, float]:
    """The count that h frees for its unseen words, and the denominator that h divides by."""
    small = (context.n1, context.n2, float(context.n3), float(context.n4), float(context.n5))
    freed, large = context.lost, context.types
    for index in range(KATZ_LIMIT):
        freed += small[index] * discounts[index + 1]
        large -= small[index]
    freed += large * discounts[KATZ_LIMIT + 1]
    if context.types == size:
        return 0.0, context.total - freed
    frees_nothing = freed == 0
    return freed + frees_nothing, context.total + frees_nothing


@helper
def katz(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """Katz (1987). `normaliser` is the probability after h' of the words that share what h frees.

    Those are the words unseen after h, but every word shares what the unigrams free. Otherwise
    <unk>, often the only word with no count, would get it all.
    """
    freed, total = katz_split(context, parameters, size)
    inherits = (count == 0) | (parameters[KATZ_SPREADS] > 0)
    share = 1 / (total * select(count == 0, normaliser, 1.0))
    return (count - katz_discount(count, parameters)) * share, select(inherits, freed * share, 0.0)


@helper
def witten_bell(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """(c(h w) + T(h) P(w | h')) / (c(h) + T(h)), after Witten and Bell (1991)."""
    share = 1 / (context.total + context.types)
    return count * share, (context.types + context.lost) * share


@helper
def discounting(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """(c(h w) - D(c) + freed P(w | h')) / c(h), after Chen and Goodman (1998).

    parameters[c] is D(c) for counts of 0, 1, 2, and 3 or more. With one D it is absolute
    discounting, and on continuation counts it is Kneser-Ney.
    """
    n3_or_more = context.types - context.n1 - context.n2
    freed = parameters[1] * context.n1 + parameters[2] * context.n2 + parameters[3] * n3_or_more
    share = 1 / context.total
    return (count - parameters[u(int(min(count, 3.0)))]) * share, (freed + context.lost) * share


@helper
def interpolation(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """Jelinek and Mercer (1980). The parameters split the weight between this order and below."""
    share = parameters[0] / context.total
    return count * share, parameters[1] + context.lost * share


@helper
def stupid_backoff(
    count: float, context: Statistics, parameters: Floats, size: int, normaliser: float
) -> Shares:
    """c(h w) / c(h), or else factor * S(w | h'), after Brants et al. (2007).

    A unigram with no count cannot step back, so it is scored as if seen `factor` times.
    """
    factor, unseen_count = parameters[0], parameters[1]
    return max(count, unseen_count) / max(context.total, 1.0), select(count > 0, 0.0, factor)
