import itertools
import math

import numpy as np
import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput
from tests.corpora import PROBABILITY_METHODS, PRUNED_ZIPF, TINY_CASES, ZIPF, train, zipf_corpus

HELD_OUT = zipf_corpus(7, 300, 3000)


@pytest.fixture(scope="module", params=[ZIPF, PRUNED_ZIPF], ids=str)
def tuned(request):
    model = request.param.model
    return model, {fit.name: fit for fit in model.tune(iter(HELD_OUT))}


@pytest.fixture
def path(tmp_path):
    train(ZIPF.sentences, order=3, output=tmp_path / "zipf.ngram")
    return tmp_path / "zipf.ngram"


def perplexity(model, smoothing):
    return model.perplexity(HELD_OUT, smoothing=smoothing).perplexity


def test_methods_come_best_first_with_their_true_perplexities(tuned):
    model, fits = tuned
    assert set(fits) == {"mle", *PROBABILITY_METHODS}
    after = [fit.perplexity_after for fit in fits.values()]
    assert after == sorted(after)
    for name, fit in fits.items():
        assert fit.perplexity_before == approx(perplexity(model, name))
        assert fit.perplexity_after == approx(perplexity(model, fit.smoothing))
        assert (fit.perplexity_after < fit.perplexity_before) == bool(fit.parameters)
    assert fits["laplace"].parameters == {}


@pytest.mark.parametrize("name", ["lidstone", "absolute_discounting", "kneser_ney"])
def test_no_nearby_parameter_is_better(tuned, name):
    model, fits = tuned
    ((parameter, value),) = fits[name].parameters.items()
    for index, factor in itertools.product(np.ndindex(np.shape(value)), (0.9, 1.1)):
        nearby = np.array(value)
        nearby[index] = min(nearby[index] * factor, 1)
        found = perplexity(model, {"name": name, parameter: nearby.tolist()})
        assert found > fits[name].perplexity_after * (1 - 1e-5)


def test_no_shift_of_interpolation_weight_is_better(tuned):
    model, fits = tuned
    best = fits["interpolation"]
    for giver, taker in itertools.permutations(range(model.order + 1), 2):
        weights = list(best.parameters["weights"])
        weights[taker] += weights[giver] / 10
        weights[giver] *= 0.9
        found = perplexity(model, {"name": "interpolation", "weights": weights})
        assert found > best.perplexity_after * (1 - 1e-5)


@pytest.mark.parametrize("case", TINY_CASES[:12:2] + TINY_CASES[11:12], ids=str)
def test_tuning_on_the_training_text_still_leaves_room_for_new_text(case):
    for fit in case.model.tune(case.sentences[:2]):
        assert fit.perplexity_after <= fit.perplexity_before
        new = case.model.perplexity([["zzq"] * 3, ["a"] * 20], smoothing=fit.smoothing)
        assert math.isfinite(new.perplexity) or fit.name == "mle"


def test_the_result_can_be_stored_as_the_model_s_defaults(path):
    model = ngramd.load(path)
    best, second = model.tune(HELD_OUT, methods=["lidstone", "kneser_ney"], output=path, force=True)
    stored = ngramd.load(path)
    assert stored.smoothing == stored.info()["default_smoothing"] == best.smoothing
    assert stored.using("lidstone").smoothing == second.smoothing
    assert stored.perplexity(HELD_OUT).perplexity == approx(best.perplexity_after)
    assert stored.fingerprint == model.fingerprint
    assert stored.using({"name": "lidstone", "k": 3}).smoothing["k"] == 3
    assert stored.using(order=2).smoothing == model.using("kneser_ney", 2).smoothing
    assert list(path.parent.iterdir()) == [path]


def test_mle_never_becomes_the_default(path):
    model = ngramd.load(path)
    fits = model.tune(ZIPF.sentences[:50], methods=["katz", "mle"], output=path, force=True)
    assert fits[0].name == "mle"
    assert ngramd.load(path).smoothing == {"name": "katz"}


def test_katz_does_not_win_by_making_unknown_words_likely(path):
    model, text = ngramd.load(path), [[*sentence, "zzq", "zzr"] for sentence in HELD_OUT]
    best, katz = model.tune(text, methods=["kneser_ney", "katz"], output=path, force=True)
    assert katz.name == "katz"
    known = model.perplexity(text, smoothing=best.smoothing).perplexity_excluding_oov
    assert katz.perplexity_excluding_oov > best.perplexity_excluding_oov == approx(known)
    assert ngramd.load(path).smoothing == best.smoothing


def test_a_lower_order_can_be_tuned():
    (fit,) = ZIPF.model.tune(HELD_OUT, methods=["interpolation"], order=2)
    assert fit.perplexity_after == approx(perplexity(ZIPF.model.using(order=2), fit.smoothing))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"force": False}, "--force"),
        ({"order": 2}, "own order, 3"),
        ({"methods": ["stupid_backoff"]}, "no perplexity"),
        ({"methods": ["nope"]}, "Unknown smoothing"),
        ({"methods": "katz"}, "must be a list"),
        ({"sentences": []}, "no words"),
        ({"sentences": ["", " "]}, "no words"),
        ({"sentences": "held-out.txt"}, "must be a list"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(path, options, message):
    before = path.read_bytes()
    with pytest.raises(InvalidInput, match=message):
        ngramd.load(path).tune(**{"sentences": HELD_OUT, "output": path, "force": True, **options})
    assert path.read_bytes() == before


def test_a_tuned_copy_can_go_to_a_new_folder(path):
    copy = path.parent / "tuned" / "copy.ngram"
    ngramd.load(path).tune(HELD_OUT, methods=["katz"], output=copy)
    defaults = [ngramd.load(each).smoothing["name"] for each in (path, copy)]
    assert defaults == ["modified_kneser_ney", "katz"]


def test_mixture_weights_follow_the_share_of_text_that_each_part_explains():
    owls, cats = (train([word], order=1).using("mle") for word in ("owl", "cat"))
    fit = ngramd.mix([(owls, 0), (cats, 1)]).tune(["owl owl owl", "cat"])
    # Either part gives its word, and </s>, a half.
    assert fit.weights == approx([0.75, 0.25], abs=1e-3)
    assert fit.perplexity_before == math.inf
    assert fit.perplexity_after == approx((0.375**3 * 0.125 * 0.5**2) ** (-1 / 6), rel=1e-6)


def test_no_other_mixture_weights_are_better():
    parts = [ZIPF.model.using("witten_bell"), train(zipf_corpus(5, 400, 5000), order=2)]

    def mixture(first):
        return ngramd.mix([(parts[0], first), (parts[1], 1 - first)])

    fit = mixture(0.9).tune(HELD_OUT)
    assert fit.perplexity_before == approx(perplexity(mixture(0.9), None))
    assert fit.perplexity_after == approx(perplexity(mixture(fit.weights[0]), None))
    assert all(fit.perplexity_after <= perplexity(mixture(n / 20), None) for n in range(21))
