import math

import pytest
from pytest import approx

from tests.corpora import PROBABILITY_METHODS, next_distribution, train


@pytest.fixture(scope="module")
def model():
    return train(["a b", "a c", "b c"], order=2)


def test_sentence_scores(model):
    scores = model.score(["a b", "", "z", "a z"])
    expected = [-1.2379861, -0.9156791, -1.9156792, -2.2934158]
    assert scores.log10_probability == approx(expected, abs=2e-7)
    assert scores.tokens.tolist() == [3, 1, 2, 3]
    assert scores.oov.tolist() == [0, 0, 1, 1]
    bare = model.score(["a b"], bos=False, eos=False)
    assert bare.log10_probability == approx([-1.1960416], abs=2e-7)


def test_perplexity(model):
    result = model.perplexity(["a b", "z"])
    assert result.perplexity == approx(4.273002, abs=1e-6)
    assert result.perplexity_excluding_oov == approx(2.905085, abs=1e-6)


def test_next_words(model):
    words = model.next("a", k=None).words
    assert [word.word for word in words] == ["b", "c", "</s>", "a", "<unk>"]
    expected = [0.371429, 0.371429, 0.121429, 0.085714, 0.05]
    assert [word.probability for word in words] == approx(expected, abs=5e-7)


# V is 5. There are 9 tokens: a, b and c twice each, and </s> three times. After a: b and c, once.
@pytest.mark.parametrize(
    ("smoothing", "expected"),
    [
        ("mle", 1 / 2),
        ("laplace", (1 + 1) / (2 + 5)),
        ({"name": "laplace", "vocabulary_size": 100}, (1 + 1) / (2 + 100)),
        ("lidstone", (1 + 0.1) / (2 + 0.1 * 5)),
        ("witten_bell", (1 + 2 * (2 + 4 / 5) / (9 + 4)) / (2 + 2)),
        ("katz", (1 - 0.5) / 2),
        (
            {"name": "absolute_discounting", "discount": 0.75},
            (0.25 + 1.5 * (1.25 + 3 / 5) / 9) / 2,
        ),
        # Two of the 7 distinct bigrams end in b.
        ({"name": "kneser_ney", "discount": 0.75}, (0.25 + 1.5 * (1.25 + 3 / 5) / 7) / 2),
        ({"name": "interpolation", "weights": [0.6, 0.3, 0.1]}, 0.6 / 2 + 0.3 * 2 / 9 + 0.1 / 5),
        ("stupid_backoff", 1 / 2),
    ],
)
def test_probability_of_b_after_a(model, smoothing, expected):
    assert model.probability([("a", "b")], smoothing=smoothing).probability == approx([expected])


def test_stupid_backoff_pays_for_each_step_back(model):
    found = model.probability([("a", "a"), ("a", "z")], smoothing="stupid_backoff").probability
    assert found == approx([0.4 * 2 / 9, 0.4 * 0.4 / 9])


def test_interpolation_drops_the_weight_of_an_unseen_context(model):
    smoothing = {"name": "interpolation", "weights": [0.6, 0.3, 0.1]}
    found = model.probability([("z", "b")], smoothing=smoothing).probability
    assert found == approx([(0.3 * 2 / 9 + 0.1 / 5) / 0.4])


def test_pruned_counts_go_to_backoff_or_to_the_unlisted_words():
    # After a, b stays with 2 of 3, and c is pruned. V is 5, and b is 2 of 9 tokens.
    model = train(["a b", "a b", "a c"], order=2, prune=[0, 1])
    unigram_b = (2 - 0.5 + 4 * 0.5 / 5) / 9
    discounted = model.using({"name": "absolute_discounting", "discount": 0.5})
    assert next_distribution(discounted, "a")["b"] == approx((1.5 + (0.5 + 1) * unigram_b) / 3)
    assert next_distribution(model.using("laplace"), "a")["c"] == approx((1 / 4 + 1) / (3 + 5))


def test_a_few_lines_train_with_fallback_discounts_and_say_so():
    model = train(["owls hunt mice", "cats hunt birds"], order=3)
    assert model.info()["fallback_discounts"]["modified_kneser_ney"] == [1, 2, 3]
    assert model.smoothing == {"name": "modified_kneser_ney", "discounts": [[0.5, 1, 1.5]] * 3}


@pytest.mark.parametrize("tokenizer", ["whitespace", "characters"])
def test_text_without_singletons_trains_and_keeps_its_duplicates(tokenizer):
    model = train(["a b a", "b a b"] * 50, order=3, tokenizer=tokenizer)
    assert model.probability([("", "a")]).count.tolist() == [150]
    assert 3 in model.info()["fallback_discounts"]["kneser_ney"]
    for method in PROBABILITY_METHODS:
        for context in ("", "a", "a b", "b b"):
            found = next_distribution(model.using(method), context)
            assert math.fsum(found.values()) == approx(1)


def test_discounts_come_from_continuation_counts_throughout():
    # nap occurs twice but follows one word. So owls, hunt and nap count 1, and </s> counts 2.
    model = train(["owls hunt", "owls nap", "owls nap"], order=2).using("kneser_ney")
    assert model.smoothing["discount"][0] == approx(3 / (3 + 2 * 1))
