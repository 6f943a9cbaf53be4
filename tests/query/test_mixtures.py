import math

import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput
from tests.corpora import (
    COUNT_METHODS,
    PROBABILITY_METHODS,
    TINY_CASES,
    assert_same_distribution,
    next_distribution,
    scored_tokens,
    train,
)
from tests.oracle import mixed_distribution


@pytest.fixture(scope="module")
def owls():
    return train(["owls hunt at night"], order=2)


@pytest.fixture(scope="module")
def cats():
    return train(["cats nap while owls hunt in the old barn"], order=3)


def test_a_mixture_is_the_weighted_mean(owls, cats):
    # owls is 1 of 5 tokens in the first model and 1 of 10 in the second.
    mixture = ngramd.mix([(owls, 0.7), (cats, 0.3)])
    found = mixture.probability([("", "owls")], smoothing="mle")
    assert found.probability == approx([0.7 * 0.2 + 0.3 * 0.1])
    assert found.count is None


def test_a_part_shares_its_unknown_word_with_the_words_it_lacks(owls, cats):
    mixture = ngramd.mix([(owls, 0.5), (cats, 0.5)]).using("laplace", 1)
    # The first has V = 6 and lacks 7 words. The second has V = 11 and lacks 2.
    first_share, second_share = 1 / (5 + 6) / 8, 1 / (10 + 11) / 3
    found = mixture.probability([("", "barn"), ("", "zzq")])
    assert found.probability == approx(
        [(first_share + 2 / 21) / 2, (first_share + second_share) / 2]
    )
    assert found.oov.tolist() == [False, True]


@pytest.mark.parametrize("seed", range(len(COUNT_METHODS)))
def test_parts_keep_their_own_smoothing_and_order(seed):
    cases, weights = TINY_CASES[seed::6][:3], [0.5, 0.3, 0.2]
    methods = (COUNT_METHODS * 2)[seed : seed + 3]
    chosen = list(zip(cases, methods, weights, strict=True))
    mixture = ngramd.mix([(case.model.using(method), weight) for case, method, weight in chosen])
    oracles = [(case.oracle(method), weight) for case, method, weight in chosen]
    words = ["<s>", *cases[0].sentences[0], "zzq", *cases[1].sentences[0], "</s>"]
    expected = []
    for at in range(1, len(words)):
        distribution = mixed_distribution(oracles, words[:at])
        assert_same_distribution(next_distribution(mixture, words[:at]), distribution)
        expected.append(distribution.get(words[at], distribution["<unk>"]))
    assert scored_tokens(mixture, [words]) == approx(expected)


@pytest.mark.parametrize("method", PROBABILITY_METHODS)
def test_a_mixture_sums_to_one(owls, cats, method):
    inner = ngramd.mix([(owls, 0.9), (cats, 0.1)])
    mixture = ngramd.mix([(inner, 0.5), (train(["bats fly"], order=1), 0.5)]).using(method)
    for context in ("", "<s>", "owls hunt", "the old", "zzq"):
        assert math.fsum(next_distribution(mixture, context).values()) == approx(1)


def test_a_mixture_of_one_model_is_that_model(cats):
    mixture, text = ngramd.mix([(cats, 1)]), ["cats nap", "owls zzq barn"]
    assert mixture.perplexity(text) == cats.perplexity(text)
    assert mixture.next("owls") == cats.next("owls")
    assert mixture.generate(temperature=2, seed=1) == cats.generate(temperature=2, seed=1)


@pytest.mark.parametrize(
    "weights", [(0.7, 0.7), (0, 0), (1.5, -0.5), (math.nan, 1), (math.inf, 0), ("0.5", 0.5), ()]
)
def test_bad_weights_are_refused(owls, cats, weights):
    with pytest.raises(InvalidInput, match=r"weight|at least one"):
        ngramd.mix(list(zip((owls, cats), weights, strict=False)))


def test_differing_tokenizers_are_refused_by_name(owls):
    with pytest.raises(InvalidInput, match=r"whitespace .* and words"):
        ngramd.mix([(owls, 0.5), (train(["owls"], tokenizer="words"), 0.5)])
    cased = [(train(["owls"], tokenizer="words", keep_case=keep), 0.5) for keep in (True, False)]
    with pytest.raises(InvalidInput, match=r"keep.* and .*lower"):
        ngramd.mix(cased)


def test_one_part_that_gives_scores_rules_out_perplexity(owls, cats):
    with pytest.raises(InvalidInput, match="stupid_backoff"):
        ngramd.mix([(owls, 0.5), (cats.using("stupid_backoff"), 0.5)]).perplexity(["owls"])


def test_parts_without_weights_are_refused():
    model = train(["a b"], order=2)
    for parts in [model, model], [("a.ngram", 1)]:
        with pytest.raises(InvalidInput, match="pairs"):
            ngramd.mix(parts)
