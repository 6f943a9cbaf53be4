"""The numerical side of tuning: expectation-maximisation, and searches that need no formula."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ngramd.jit import Flags, Floats

_LEAST_GAIN = 1e-7  # in log loss, so also the relative gain in perplexity
_MOST_ROUNDS = 500
_FIRST_STEP, _LAST_STEP, _LONGEST_STEP = 0.1, 0.004, 2.0  # in the logarithm of a parameter

_NEWTON_ROUNDS, _LEAST_NEWTON_GAIN = 8, 1e-4
_NUDGE = 1e-3
_STEP_SHARES = 0, 1 / 16, 1 / 4, 1, 2
# The prior is worth about this many tokens, and never so little that a number can run away.
_PRIOR_TOKENS, _LEAST_PRECISION = 2000, 10

# Text that never needs an order must not rule it out for all later text.
_LEAST_SHARE = 1e-4


class OrderEvidence(NamedTuple):
    """What one order knows of the held-out tokens."""

    seen: Flags  # for each token, whether its context of this length was seen
    frequency: Floats  # for each of those, c(h w) / c(h)
    lost: Floats  # and the share of c(h) that pruning left to the order below


def log_loss(probabilities: Floats) -> float:
    """The natural logarithm of the perplexity."""
    with np.errstate(divide="ignore"):
        return float(-np.log(probabilities).mean())


def minimise(
    loss: Callable[[Floats], float], start: Floats, least: float, most: ArrayLike
) -> Floats:
    """Scale one positive number at a time, further after a gain, back and less far after none."""
    best, best_loss = start, loss(start)
    steps = dict.fromkeys(np.ndindex(start.shape), _FIRST_STEP)
    for _ in range(_MOST_ROUNDS):
        for index, step in list(steps.items()):
            for trial_step in (step, -step):
                trial = best.copy()
                trial[index] *= np.exp(trial_step)
                trial.clip(least, most, out=trial)
                if (value := loss(trial)) < best_loss - _LEAST_GAIN:
                    best, best_loss = trial, value
                    steps[index] = np.clip(1.5 * trial_step, -_LONGEST_STEP, _LONGEST_STEP)
                    break
            else:
                steps[index] = step / 3
        steps = {index: step for index, step in steps.items() if abs(step) >= _LAST_STEP}
    return best


def maximise_likelihood(probabilities: Callable[[Floats], Floats], prior: Floats) -> Floats:
    """The numbers that make tokens likeliest, under a Gaussian prior with this mean.

    The curvature is estimated from each token's slopes (Berndt, Hall, Hall and Hausman, 1974), so
    a few rounds are enough for a hundred numbers.
    """

    def logs_at(numbers: Floats) -> Floats:
        logs: Floats = np.log(probabilities(numbers).clip(1e-300))  # mle gives zeros
        return logs

    def objective(numbers: Floats) -> float:
        return float(logs_at(numbers).sum() - precision @ (numbers - prior) ** 2 / 2)

    best = prior
    for round_ in range(_NEWTON_ROUNDS):
        logs = logs_at(best)
        slopes = np.empty((len(best), len(logs)), np.float32)
        for index, nudge in enumerate(np.eye(len(best)) * _NUDGE):
            slopes[index] = (logs_at(best + nudge) - logs) / _NUDGE
        curvature = (slopes @ slopes.T).astype(float)
        if round_ == 0:
            precision = _LEAST_PRECISION + curvature.diagonal() / len(logs) * _PRIOR_TOKENS
        gradient = slopes.sum(axis=1, dtype=float) - precision * (best - prior)
        step = np.linalg.solve(curvature + np.diag(precision), gradient)
        before = objective(best)
        best = max((best + share * step for share in _STEP_SHARES), key=objective)
        if objective(best) - before < _LEAST_NEWTON_GAIN * len(logs):
            break
    return best


def fit_mixture(parts: Floats) -> Floats:
    """The likeliest weights for parts that give these probabilities, a row each, to the tokens."""
    parts = parts[:, parts.any(axis=0)]  # no weights help a token that every part rules out

    def improve(weights: Floats) -> tuple[Floats, float]:
        mixed = weights @ parts
        credit = weights * (parts @ (1 / mixed))
        return credit / credit.sum(), log_loss(mixed)

    even = np.full(len(parts), 1 / len(parts))
    return _converge(improve, even) if parts.size else even


def fit_interpolation(orders: Sequence[OrderEvidence], size: int) -> Floats:
    """The likeliest Jelinek-Mercer weights, highest order first, given evidence from unigrams up.

    Weights that are renormalised over the seen contexts amount to a chain: each seen order keeps a
    share of what reaches it and hands the rest down. It is those shares that are fitted.
    """

    def improve(shares: Floats) -> tuple[Floats, float]:
        probabilities, stages = np.full(len(orders[0].seen), 1 / size), []
        for share, order in zip(shares, orders, strict=True):
            below = probabilities[order.seen]
            kept, handed_down = share * (order.frequency + order.lost * below), (1 - share) * below
            probabilities[order.seen] = kept + handed_down
            stages.append((kept, handed_down))
        reach, improved = 1 / probabilities, shares.copy()
        for n, order in reversed(list(enumerate(orders))):
            if order.seen.any():
                kept_credit, handed_credit = np.array(stages[n]) @ reach[order.seen]
                improved[n] = kept_credit / (kept_credit + handed_credit)
                reach[order.seen] *= 1 - shares[n] * (1 - order.lost)
        return improved.clip(_LEAST_SHARE, 1 - _LEAST_SHARE), log_loss(probabilities)

    shares = _converge(improve, np.full(len(orders), 0.5))[::-1]
    weights = np.append(shares, 1) * np.cumprod(np.append(1, 1 - shares))
    weights[-1] = max(weights[-1], _LEAST_SHARE**2)
    return weights / weights.sum()  # type: ignore[no-any-return]


def _converge(improve: Callable[[Floats], tuple[Floats, float]], values: Floats) -> Floats:
    """Repeat a step that returns better values, and the loss of those that it was given."""
    previous = np.inf
    for _ in range(_MOST_ROUNDS):
        values, loss = improve(values)
        if previous - loss < _LEAST_GAIN:
            break
        previous = loss
    return values
