import functools
import math
import random
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import ngramd
from ngramd import InvalidInput
from tests.corpora import PROBABILITY_METHODS, scored_tokens, train, zipf_corpus
from tests.query.plain_adapting import Document

TEXT = zipf_corpus(3, 200, 40)
NEW_WORDS = ["zorblax", "zorbit", "ünknown", "<unk>", "%"]


@functools.cache
def small_model():
    return train(TEXT, order=3)


def document(seed, sentences):
    """Sentences with new words and repeated phrases."""
    rng, text = random.Random(seed), zipf_corpus(seed, sentences, 50)
    for sentence in text:
        sentence.insert(rng.randrange(len(sentence) + 1), rng.choice(NEW_WORDS))
    return [" ".join(words) for words in [*text, text[0], text[-1][:5]]]


def prose(sentences):
    return "\n\n".join(sentences)


@pytest.fixture(scope="module", params=["mle", *PROBABILITY_METHODS, "stored", "mixture"])
def model(request, tmp_path_factory):
    if request.param == "stored":
        path = tmp_path_factory.mktemp("stored") / "model.arpa"
        small_model().export(path)
        return ngramd.import_arpa(path, path.with_suffix(".ngram"), tokenizer="whitespace")
    if request.param == "mixture":
        return ngramd.mix([(small_model(), 0.6), (train(zipf_corpus(4, 50, 45), order=2), 0.4)])
    return small_model().using(request.param)


def test_scores_and_next_words_equal_the_plain_formula_and_sum_to_one(model):
    sentences, plain, expected = document(1, 5), Document(model), []
    for number, sentence in enumerate(sentences):
        words = sentence.split()
        for place, word in enumerate([*words, "</s>"]):
            if place in (0, 3):
                history = prose(sentences[:number])
                found = model.next(words[:place], None, history=history).words
                assert {w.word: w.probability for w in found} == approx(plain.distribution(), 1e-5)
                if math.fsum(w.probability for w in model.next(words[:place], None).words) > 0:
                    assert math.fsum(w.probability for w in found) == approx(1, abs=1e-5)
            expected.append(plain.read(word))
    assert scored_tokens(model, sentences, adapt=True) == approx(expected, rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"prefix": "w1"}, {"prefix": "z"}, {"words_only": True}])
def test_the_best_words_head_the_whole_list_and_agree_with_score(options):
    model, history = small_model(), prose(document(2, 12))
    for context in "", "the", "zorblax w3", "zorbit zorbit":
        every = model.next(context, None, history=history, **options).words
        best = model.next(context, 6, history=history, **options).words
        assert best == [word for word in every if word.word != "<unk>"][:6]
        for word in best:
            sentence = f"{context} {word.word}"
            scored = scored_tokens(model, [sentence], history=history, eos=False)
            assert scored[-1] == approx(word.probability, rel=1e-12)


def test_no_probability_depends_on_what_follows_or_on_the_batch():
    model, sentences = small_model(), document(3, 2500)
    whole = scored_tokens(model, sentences, adapt=True, threads=2)
    for count in 1, 40, 1030:
        start = scored_tokens(model, sentences[:count], adapt=True)
        assert start == whole[: len(start)]
    streamed = model.perplexity(iter(sentences), adapt=True)
    assert streamed.log10_probability == approx(np.log10(whole).sum(), rel=1e-12)


@pytest.mark.parametrize("history_sentences", [0, 10, 1500, 1800])
def test_each_document_is_adapted_alone_after_the_history(history_sentences):
    model, earlier = small_model(), document(4, 1800)[:history_sentences]
    documents = [document(5, 8), [], document(6, 1800), document(5, 8), document(7, 200)]
    texts = ["\n".join(sentences) for sentences in documents]
    _, found = model.document_perplexities(texts, history=prose(earlier))
    for sentences, figures in zip(documents, found, strict=True):
        alone = model.score(earlier + sentences, adapt=True)
        assert figures.log10_probability == approx(alone.log10_probability[len(earlier) :].sum())
        assert figures.oov == alone.oov[len(earlier) :].sum()


def test_it_looks_back_at_least_4096_tokens_and_starts_again_after_16384():
    model = small_model()
    sentences = [(words * 7)[:7] for words in zipf_corpus(8, 2048 + 10, 50)]  # 8 tokens with </s>
    whole = model.score(sentences, adapt=True).log10_probability
    recent = model.score(sentences[2048 - 512 :], adapt=True).log10_probability
    assert whole[2048:].tolist() == recent[512:].tolist()
    assert whole[2047] != recent[511]


def test_memory_does_not_grow_with_a_stream():
    def peak(lines):
        stream = (f"the new{number} w3 " * 20 for number in range(lines))
        tracemalloc.start()
        small_model().perplexity(stream, adapt=True)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    peak(1)
    assert peak(4000) < 1.1 * peak(1000)


def test_rank_scores_each_candidate_as_a_sentence_after_the_history():
    model, history = small_model(), prose(document(9, 10))
    candidates = ["zorblax", "w5 w7", "", "nowhere", "nowhere"]
    queries = [{"left": "the", "right": "nowhere w2", "candidates": candidates}] * 2
    for ranked in model.rank(queries, history=history, oov_penalty=1):
        assert len(ranked) == len(candidates)
        for each in ranked:
            alone = model.score([f"the {each.text} nowhere w2"], history=history, oov_penalty=1)
            assert each.log10_probability == approx(alone.log10_probability[0], rel=1e-12)


@pytest.fixture(scope="module")
def words_model():
    return ngramd.train(["We met the zoo keeper.", "The owl met a zebra."], order=3)


def test_a_new_word_is_unknown_once_and_then_itself(words_model):
    scores = words_model.score(["We met Žorblax.", "ŽORBLAX met <s>"], adapt=True, detail=True)
    assert [(t["token"], t["oov"]) for terms in scores.terms for t in terms][2::3] == [
        ("žorblax", True),
        ("žorblax", False),
        ("</s>", False),
    ]
    assert scores.oov.tolist() == [1, 1]
    penalised = words_model.score(["Zorblax", "Zorblax"], adapt=True, oov_penalty=1)
    free = words_model.score(["Zorblax", "Zorblax"], adapt=True)
    assert free.log10_probability - penalised.log10_probability == approx([len("Zorblax"), 0])


def test_a_new_word_is_completed_as_its_writer_spells_it(words_model):
    history = "We met Zorblax and iZorb. Zorblax met the owl. IZORB left."
    assert words_model.next("We met", prefix="Zorb").words == []
    for prefix, expected in ("Zorb", ("zorblax", "Zorblax")), ("iz", ("izorb", "iZorb")):
        [word] = words_model.next("We met", prefix=prefix, history=history).words
        assert (word.word, word.display) == expected
    in_context = words_model.next(f"{history} We met", prose=True, history="")
    assert in_context == words_model.next("We met", history=history)


def test_nothing_of_a_history_is_kept_or_cached(words_model):
    class Untouchable:
        def fetch(self, key, compute):
            raise AssertionError(key)

    before = words_model.next("the", None, history="")
    words_model.next("the", history="The secret. The secret.", cache=Untouchable())
    assert words_model.next("the", None, history="") == before


def test_what_cannot_be_adapted_is_refused(words_model):
    with pytest.raises(InvalidInput, match="cannot be adapted"):
        words_model.score(["we"], adapt=True, smoothing="stupid_backoff")
    for history in ["We met."], "\ud800":
        with pytest.raises(InvalidInput) as refusal:
            words_model.next("we", history=history)
        assert refusal.value.field == "history"
