import dataclasses

import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput, UnreadableFile
from ngramd.query.adapting.settings import DEFAULTS
from ngramd.store.contents import save_with_header
from tests.corpora import ZIPF, zipf_corpus


def chant(seed):
    """A kind of document that the defaults do not expect: each sentence is said three times."""
    return "\n".join(" ".join(words) for words in zipf_corpus(seed, 6, 3000) for _ in range(3))


def adapted(model, documents):
    return model.document_perplexities(documents, adapt=True)[0].perplexity


def test_fitted_settings_help_on_new_documents_and_are_stored(tmp_path):
    held_out, unseen = list(map(chant, range(8))), list(map(chant, range(8, 16)))
    fit = ZIPF.model.tune_adapting(held_out, output=tmp_path / "tuned.ngram")
    tuned = ngramd.load(tmp_path / "tuned.ngram")
    assert fit.perplexity_static == approx(ZIPF.model.document_perplexities(held_out)[0].perplexity)
    assert fit.perplexity_before == approx(adapted(ZIPF.model, held_out))
    assert fit.perplexity_after == approx(adapted(tuned, held_out))
    assert adapted(tuned, unseen) < 0.95 * adapted(ZIPF.model, unseen)
    assert tuned.document_perplexities(unseen) == ZIPF.model.document_perplexities(unseen)


def test_text_with_no_words_is_refused():
    with pytest.raises(InvalidInput, match="no words"):
        ZIPF.model.tune_adapting(["", [" "]])


def stored(settings, path):
    contents = ZIPF.model.contents
    save_with_header(
        contents, dataclasses.replace(contents.header, adaptation=settings), path, True
    )
    return ngramd.load(path)


@pytest.mark.parametrize("gate", ["high", [1], [None] * 6, [1e9] * 6])
def test_damaged_settings_are_named(gate, tmp_path):
    with pytest.raises(UnreadableFile, match="settings for adapting"):
        adapted(stored({"gate": gate}, tmp_path / "damaged.ngram"), ["the"])


@pytest.mark.parametrize("extreme", [-1000, 1000])
def test_any_settings_give_a_distribution(extreme, tmp_path):
    settings = {name: [extreme] * 6 for name in DEFAULTS} | {"log2_half_life": [0] * 6}
    model = stored(settings, tmp_path / "extreme.ngram")
    words = model.next("the", None, history="the w5 zzq w7 " * 4090).words
    assert sum(word.probability for word in words) == approx(1)
