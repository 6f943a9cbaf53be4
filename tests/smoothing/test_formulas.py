import math

import numpy as np
import pytest

from tests.corpora import (
    CASES,
    COUNT_METHODS,
    PROBABILITY_METHODS,
    PRUNED_ZIPF,
    TINY_CASES,
    WIDE,
    ZIPF,
    assert_same_distribution,
    next_distribution,
    scored_tokens,
    train,
)
from tests.oracle import ESTIMATORS


def chosen_parameters(order):
    """Settings far from the defaults, at the ends of their ranges too."""
    by_order = [(n + 1) / order for n in range(order)]
    return [
        {"name": "laplace", "vocabulary_size": 10_000},
        {"name": "lidstone", "k": 1e-6},
        {"name": "lidstone", "k": 250},
        {"name": "absolute_discounting", "discount": 1},
        {"name": "kneser_ney", "discount": by_order},
        {"name": "modified_kneser_ney", "discounts": [0.01, 2, 3]},
        {"name": "modified_kneser_ney", "discounts": [[d, 0.1, 3 * d] for d in by_order]},
        {"name": "interpolation", "weights": [0.9, *[0] * (order - 1), 0.1]},
        {"name": "interpolation", "weights": [0, *[1 / order] * order]},
        {"name": "stupid_backoff", "factor": 1},
    ]


def check_against_oracle(case, smoothing):
    model, oracle = case.model.using(smoothing), case.oracle(smoothing)
    for context in case.contexts:
        found, expected = next_distribution(model, context), oracle.distribution(context)
        assert_same_distribution(found, expected, f"{smoothing} after {context}")
    sentence = [*case.sentences[0][:5], "never-seen", *case.sentences[-1]]
    for markers in (True, False):
        np.testing.assert_allclose(
            scored_tokens(model, [sentence], bos=markers, eos=markers),
            oracle.token_probabilities(sentence, bos=markers, eos=markers),
            rtol=1e-8,
            err_msg=str(smoothing),
        )


@pytest.mark.parametrize("case", CASES, ids=str)
def test_every_method_follows_its_formula(case):
    for method in COUNT_METHODS:
        check_against_oracle(case, method)


@pytest.mark.parametrize("case", [*TINY_CASES, PRUNED_ZIPF], ids=str)
def test_every_parameter_follows_its_formula(case):
    for smoothing in chosen_parameters(case.order):
        check_against_oracle(case, smoothing)


@pytest.mark.parametrize("case", CASES, ids=str)
def test_scored_words_sum_to_one_and_none_is_zero(case):
    words = [word for word in case.model.scorer.vocabulary.words() if word != "<s>"]
    for context in case.contexts[-3:]:
        queries = [(context, word) for word in words]
        for method in PROBABILITY_METHODS:
            found = case.model.probability(queries, smoothing=method).probability
            assert math.fsum(found) == pytest.approx(1, abs=1e-9), (method, context)
            assert found.min() > 0, (method, context)


@pytest.mark.parametrize("case", [*TINY_CASES[1:12], ZIPF, PRUNED_ZIPF], ids=str)
def test_a_lower_order_equals_a_model_trained_at_that_order(case):
    text = [sentence[::step] for sentence in case.sentences[:200] for step in (1, -1)]
    for order in {1, case.order // 2, case.order - 1}:
        smaller = train(case.sentences, order=order, prune=case.prune[:order])
        for method in COUNT_METHODS:
            lowered = case.model.using(method, order)
            assert lowered.smoothing == smaller.using(method).smoothing
            np.testing.assert_allclose(
                lowered.score(text).log10_probability,
                smaller.score(text, smoothing=method).log10_probability,
                rtol=1e-10,
                err_msg=f"{method} at order {order}",
            )


@pytest.mark.parametrize("case", [*TINY_CASES, ZIPF, PRUNED_ZIPF], ids=str)
def test_the_description_names_the_orders_that_fall_back(case):
    expected = {method: case.oracle(method).fallback_orders for method in ESTIMATORS}
    assert case.model.info()["fallback_discounts"] == {m: n for m, n in expected.items() if n}


def test_the_corpora_reach_real_estimates_and_wide_contexts():
    assert ZIPF.model.info()["fallback_discounts"] == {}
    children = WIDE.oracle("mle").children
    assert [len(children[hub,]) for hub in ("over16", "over256", "over4096")] == [17, 257, 4200]


def test_katz_frees_mass_where_every_count_is_reliable():
    model = train([*ZIPF.sentences, *[["barn", "owl"]] * 9], order=2).using("katz")
    assert 2 not in model.info()["fallback_discounts"].get("katz", [])
    after_barn = next_distribution(model, ["barn"])
    assert after_barn["owl"] == pytest.approx(9 / (9 + 1))
    assert math.fsum(after_barn.values()) == pytest.approx(1)


def test_katz_spreads_what_the_unigrams_free_over_every_word():
    # Of 4 tokens, a has 2, and b and </s> 1. Each gives up 0.5, which they and <unk> share.
    model, share = train(["a a b"], order=1).using("katz"), 1.5 / 4
    expected = {"a": 1.5 + share, "b": 0.5 + share, "</s>": 0.5 + share, "<unk>": share}
    assert_same_distribution(next_distribution(model, []), {w: c / 4 for w, c in expected.items()})


@pytest.mark.parametrize("method", COUNT_METHODS)
@pytest.mark.parametrize("case", [ZIPF, PRUNED_ZIPF], ids=str)
def test_an_unknown_word_never_beats_a_counted_one_where_neither_was_seen(case, method):
    for context in ["never-seen"], ["the"], ["the", ","]:
        found = next_distribution(case.model.using(method), context)
        unseen = [p for word, p in found.items() if (context[-1], word) not in case.counts]
        assert len(unseen) > 100
        assert found["<unk>"] <= min(unseen)


@pytest.mark.parametrize("method", ["katz", "good_turing"])
def test_a_context_that_saw_every_word_is_renormalised(method):
    # After a: a 4 times, <unk> twice and </s> twice, each less the fallback discount of 0.5.
    model = train(["a a a <unk> a"] * 2, order=2).using(method)
    expected = {"a": 3.5 / 6.5, "<unk>": 1.5 / 6.5, "</s>": 1.5 / 6.5}
    assert_same_distribution(next_distribution(model, ["a"]), expected)


@pytest.mark.parametrize("k", [1e-12, 1e300])
def test_extreme_additions_still_give_a_distribution(k):
    model = ZIPF.model.using({"name": "lidstone", "k": k})
    found = next_distribution(model, ["the"]).values()
    assert math.fsum(found) == pytest.approx(1)
    assert min(found) > 0
