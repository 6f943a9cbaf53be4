"""What a model from an ARPA file can and cannot do beside a count model."""

import math

import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput
from ngramd.formats.arpa.exporting import export_arpa
from ngramd.formats.importing import import_model
from tests.corpora import WIDE, ZIPF, next_distribution, scored_tokens


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    export_arpa(WIDE.model.using("katz").scorer, folder / "wide.arpa")
    import_model(folder / "wide.arpa", folder / "wide.ngram")
    return folder / "wide.ngram"


@pytest.mark.parametrize("weight", [None, 0.3], ids=["alone", "mixed with counts"])
def test_next_words_sum_to_one_and_agree_with_scores(path, weight):
    model = ngramd.load(path)
    if weight:
        model = ngramd.mix([(model, weight), (ZIPF.model, 1 - weight)])
    for context in WIDE.contexts:
        everything = next_distribution(model, context)
        assert math.fsum(everything.values()) == approx(1, abs=1e-5)
        del everything["<unk>"]
        best = {word.word: word.probability for word in model.next(context, 50, bos=False).words}
        assert list(best.items()) == list(everything.items())[:50]
        assert model.probability([(context, w) for w in best]).probability == approx(
            [*best.values()]
        )


def test_a_lower_order_only_shortens_the_context(path):
    model = ngramd.load(path)
    shortened = model.probability([("<s>", "the"), ("the", ","), (",", "</s>")]).probability
    assert scored_tokens(model, ["the ,"], order=2) == approx(shortened)


def test_there_is_nothing_to_tune_or_to_store(path):
    (fit,) = ngramd.load(path).tune(ZIPF.sentences[:20])
    assert (fit.smoothing, fit.perplexity_after) == ({"name": "stored"}, fit.perplexity_before)
    with pytest.raises(InvalidInput, match="no parameters to store"):
        ngramd.load(path).tune(ZIPF.sentences[:20], output=path, force=True)


def test_text_cannot_be_added_without_counts(path):
    with pytest.raises(InvalidInput, match=r"ARPA.*mix the two"):
        ngramd.train(["voles hide"], base=path)
