import pytest

import ngramd

EXTRA = {"voles": 3, ("owls", "nap"): 2}


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    path = tmp_path_factory.mktemp("extra") / "owls.ngram"
    ngramd.train(["owls hunt"], order=3, extra_words=EXTRA, output=path)
    return path


def test_they_are_counted_like_text_without_markers(path):
    found = ngramd.load(path).probability(
        [("", "voles"), ("", "owls"), ("", "nap"), ("owls", "nap")]
    )
    assert found.count.tolist() == [3, 1 + 2, 2, 2]
    assert found.context_count.tolist() == [3 + 3 + 2 * 2] * 3 + [1 + 2]


@pytest.mark.parametrize("smoothing", ["katz", "good_turing", "kneser_ney", "interpolation"])
@pytest.mark.parametrize("context", ["", "owls", "owls nap", "voles"])
def test_distributions_sum_to_one(path, smoothing, context):
    words = ngramd.load(path).next(context, k=None, smoothing=smoothing).words
    assert sum(word.probability for word in words) == pytest.approx(1)


def test_a_base_keeps_them(path):
    both = ngramd.train(["owls hunt", "voles hide"], order=3, extra_words=EXTRA)
    assert ngramd.train(["voles hide"], base=path).fingerprint == both.fingerprint


@pytest.mark.parametrize("extra", [{"voles": 0}, {("a", "b", "c"): 1}])
def test_bad_entries(extra):
    with pytest.raises(ngramd.InvalidInput, match="extra_words"):
        ngramd.train(["owls hunt"], extra_words=extra)
