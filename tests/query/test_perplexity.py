import dataclasses
import math

import pytest
from pytest import approx

from ngramd import InvalidInput
from tests.corpora import PROBABILITY_METHODS, ZIPF, train, zipf_corpus


@pytest.fixture(scope="module")
def model():
    return train(["owls hunt mice", "cats hunt birds"], order=2, tokenizer="words")


def test_perplexity_is_over_all_tokens_and_no_mean_of_sentences(model):
    sentences = ["hi", "owls hunt mice"]
    result, total = model.perplexity(sentences), model.score(sentences).log10_probability.sum()
    assert (result.sentences, result.tokens, result.oov) == (2, 6, 1)
    assert result.log10_probability == approx(total)
    assert result.perplexity == approx(10 ** (-total / 6))
    assert result.cross_entropy_bits == approx(math.log2(result.perplexity))
    assert (result.matches, result.overlap) == ([2, 4], 0.5)


@pytest.mark.parametrize("method", PROBABILITY_METHODS)
def test_an_unseen_word_leaves_perplexity_finite(model, method):
    result = model.perplexity(["owls hunt voles"], smoothing=method)
    assert result.perplexity < math.inf
    assert (result.oov, result.zero_probability_tokens) == (1, 0)


def test_the_start_marker_is_not_scored(model):
    # 1/2 for owls, 1 for hunt, 1/2 for mice and 1 for </s>.
    for sentence in ("owls hunt mice", "<s> owls hunt mice </s>"):
        result = model.perplexity([sentence], smoothing="mle")
        assert (result.tokens, result.perplexity) == (4, approx(4 ** (1 / 4)))


def test_zero_probabilities_are_counted(model):
    result = model.perplexity(["owls mice"], smoothing="mle")
    assert (result.perplexity, result.zero_probability_tokens) == (math.inf, 1)


def test_the_penalty_spares_the_figure_without_unknown_words(model):
    plain, penalised = (model.perplexity(["owls hunt voles"], oov_penalty=p) for p in (0, 2))
    assert penalised.log10_probability == approx(plain.log10_probability - 2 * len("voles"))
    assert penalised.perplexity_excluding_oov == plain.perplexity_excluding_oov


def test_a_stream_of_many_batches_adds_up():
    sentences = zipf_corpus(9, 2500, 3000)
    result, scores = ZIPF.model.perplexity(iter(sentences)), ZIPF.model.score(sentences)
    assert result.log10_probability == approx(scores.log10_probability.sum())
    assert (result.sentences, result.oov) == (2500, scores.oov.sum())
    assert sum(result.matches) == result.tokens == scores.tokens.sum()


def test_overlap_reveals_text_that_was_trained_on():
    assert ZIPF.model.perplexity(ZIPF.sentences).overlap == 1
    assert ZIPF.model.perplexity(zipf_corpus(9, 200, 3000)).overlap < 0.3


def test_no_tokens_have_no_perplexity(model):
    result = model.perplexity([])
    assert result.tokens == 0
    assert math.isnan(result.perplexity)


def assert_same_figures(found, expected):
    for name, value in dataclasses.asdict(expected).items():
        assert getattr(found, name) == approx(value, nan_ok=True), name


def test_each_document_has_the_figures_of_its_lines(model):
    documents = ["owls hunt\r\n\ncats nap\n", "", "mice\n" * 1500, "birds"]
    lines = [["owls hunt", "cats nap"], [], ["mice"] * 1500, ["birds"]]
    together, each = model.document_perplexities(documents)
    for found, sentences in zip(each, lines, strict=True):
        assert_same_figures(found, model.perplexity(sentences))
    assert_same_figures(together, model.perplexity(line for some in lines for line in some))


def test_prose_documents_are_cut_into_sentences(model):
    found, _ = model.document_perplexities(["Owls hunt\nmice. Cats nap."], prose=True)
    assert_same_figures(found, model.perplexity(["owls hunt mice .", "cats nap ."]))


def test_scores_that_are_no_probabilities_are_refused(model):
    with pytest.raises(InvalidInput, match="stupid_backoff"):
        model.perplexity([], smoothing="stupid_backoff")


@pytest.mark.parametrize("documents", ["owls hunt", None, [["owls"]], [None], ["\ud800"]])
def test_bad_documents_are_refused(model, documents):
    with pytest.raises(InvalidInput):
        model.document_perplexities(documents)
