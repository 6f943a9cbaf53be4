import math

import pytest

from ngramd import InvalidInput
from ngramd.smoothing.methods import METHODS
from tests.corpora import COUNT_METHODS, ZIPF, train


@pytest.fixture(scope="module")
def model():
    return train(["a b", "a c", "b c"], order=2)


def test_a_text_model_offers_every_count_method(model):
    assert model.info()["smoothings"] == COUNT_METHODS
    assert list(METHODS) == [*COUNT_METHODS, "stored"]
    assert model.smoothing["name"] == "modified_kneser_ney"


@pytest.mark.parametrize("method", COUNT_METHODS)
def test_the_echoed_parameters_give_the_same_scores(method):
    named, text = ZIPF.model.using(method), ZIPF.sentences[:20]
    echoed = ZIPF.model.score(text, smoothing=named.smoothing)
    assert echoed.log10_probability.tolist() == named.score(text).log10_probability.tolist()


def test_a_choice_leaves_the_model_as_it_was(model):
    chosen = model.using({"name": "lidstone", "k": 2}).using(order=1)
    assert (chosen.smoothing, chosen.order) == ({"name": "lidstone", "k": 2}, 1)
    assert (model.smoothing["name"], model.order) == ("modified_kneser_ney", 2)
    assert model.using("lidstone").smoothing["k"] == 0.1


@pytest.mark.parametrize(
    ("smoothing", "message"),
    [
        ("kneser-ney", "offers .*kneser_ney"),
        ("stored", "ARPA"),
        (7, "must be a name"),
        (["mle"], "must be a name"),
        ({"k": 1}, "must be a name"),
        ({"name": "mle", "k": 1}, "no parameter 'k'"),
        ({"name": "kneser_ney", "discounts": [1, 1, 1]}, "it takes discount"),
        *[({"name": "lidstone", "k": k}, "^k must") for k in (0, -1, math.nan, math.inf, 10**400)],
        *[({"name": "lidstone", "k": k}, "must be a number") for k in ("1", True, [1])],
        *[({"name": "laplace", "vocabulary_size": v}, "whole") for v in (0, 2.5, True, 10**400)],
        *[({"name": "stupid_backoff", "factor": f}, "factor") for f in (0, 1.01, math.nan)],
        *[({"name": "kneser_ney", "discount": d}, "discount") for d in (0, 1.5, [], [[1], [1]])],
        ({"name": "kneser_ney", "discount": [0.5] * 3}, "give one, or 2"),
        ({"name": "modified_kneser_ney", "discounts": 0.5}, "three numbers"),
        ({"name": "modified_kneser_ney", "discounts": [[1, 1, 1], 1]}, "three numbers"),
        ({"name": "modified_kneser_ney", "discounts": [1, 2.1, 3]}, "count of 2"),
        ({"name": "interpolation", "weights": [0.5, 0.5]}, "3 numbers"),
        ({"name": "interpolation", "weights": [0.5, 0.5, 0]}, "last of weights"),
        ({"name": "interpolation", "weights": [0.6, -0.1, 0.5]}, "at least 0"),
        ({"name": "interpolation", "weights": [0.5, 0.4, 0.2]}, "sum to 1"),
    ],
)
def test_a_bad_smoothing_is_refused_with_its_cause(model, smoothing, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        model.score(["a"], smoothing=smoothing)
    assert refusal.value.field == "smoothing"


@pytest.mark.parametrize("order", [0, 3, -1, 1.0, True, "2", [1]])
def test_a_bad_order_is_refused_with_the_range(model, order):
    with pytest.raises(InvalidInput, match="from 1 to 2") as refusal:
        model.score(["a"], order=order)
    assert refusal.value.field == "order"
