"""Long queries go in slices, and their memory follows their input."""

import contextlib
import tracemalloc

import numpy as np
import pytest
from pytest import approx

import ngramd
from ngramd.pacing import current_pacer
from ngramd.query import unions
from ngramd.query.token_scores import PIECE_TOKENS
from tests.corpora import WIDE, ZIPF, train


class Stopped(Exception):
    pass


@contextlib.contextmanager
def paced(checkpoint):
    class Pacer:
        waiting = contextlib.nullcontext

        def checkpoint(self):
            checkpoint()

        def reserve(self, size):
            pass

    token = current_pacer.set(Pacer())
    try:
        yield
    finally:
        current_pacer.reset(token)


LONG_LINE = "the w5 " * 30_000
LONG_QUERIES = {
    "many sentences": lambda model: model.score(["the"] * 3000),
    "long sentences": lambda model: model.score([LONG_LINE] * 2),
    "one long line": lambda model: model.document_perplexities([LONG_LINE]),
    "empty documents": lambda model: model.document_perplexities([""] * 3000),
    "probabilities": lambda model: model.probability([("the", "w5")] * 3000),
    "generating": lambda model: model.generate(count=10, max_tokens=1),
    "every word": lambda model: model.next(k=None),
    "history": lambda model: model.next(history=LONG_LINE),
}


@pytest.mark.parametrize("name", LONG_QUERIES)
def test_a_long_query_can_be_stopped(name):
    def stop():
        raise Stopped

    model = WIDE.model
    with paced(stop), pytest.raises(Stopped):
        LONG_QUERIES[name](model)


def test_short_documents_after_a_history_that_nearly_fills_the_caches_go_in_slices():
    def slices(documents):
        seen = []
        with paced(lambda: seen.append(True)):
            ZIPF.model.document_perplexities(["the w5 the"] * documents, history="the " * 16_380)
        return len(seen)

    assert slices(30) >= slices(10) + 20


@pytest.mark.parametrize("adapt", [False, True])
def test_a_long_line_scores_in_pieces_as_it_does_whole(adapt):
    words = [word for sentence in ZIPF.sentences * 5 for word in [*sentence, "zzq"]]
    for edge in range(PIECE_TOKENS - 5, PIECE_TOKENS + 3):
        words[edge], words[PIECE_TOKENS + edge] = "</s>", "<s>"
    options = {"adapt": adapt, "oov_penalty": 0.5}
    whole = ZIPF.model.perplexity([["the"], words, ["the"]], **options)
    in_pieces = ZIPF.model.perplexity(["the", " ".join(words), "the"], **options)
    for name, figure in vars(whole).items():
        assert getattr(in_pieces, name) == approx(figure, rel=1e-10), name


@pytest.mark.parametrize("unit", [",", "ab\n"])
def test_a_document_takes_a_small_multiple_of_its_size(unit):
    model, text = ngramd.train(["a, b"], order=2), unit * (1_500_000 // len(unit) ** 2)
    model.document_perplexities([text[:150_000]])
    tracemalloc.start()
    model.document_perplexities([text])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    # Cutting allocates 14 bytes a character, of which it touches at most 10.
    assert peak < (17 if unit == "," else 10) * len(text)


def test_a_merged_vocabulary_has_every_word_and_the_first_spelling():
    texts = ["we saw Oslo é", "we SAW OSLO owls oslos", "zebras a é"]
    parts = [ngramd.train([text], order=1) for text in texts]
    merged = ngramd.mix([(part, 1 / 3) for part in parts]).scorer
    words = merged.vocabulary.words()
    assert words == sorted({word for part in parts for word in part.scorer.vocabulary.words()})
    assert merged.vocabulary.find(words).tolist() == list(range(len(words)))
    assert merged.vocabulary.display(words.index("oslo")) == "Oslo"
    for part in merged.parts:
        assert np.array(words)[part.to_union].tolist() == part.scorer.vocabulary.words()


def test_a_kept_mixture_answers_while_another_is_being_merged():
    kept, answers = [(ZIPF.model, 0.5), (WIDE.model, 0.5)], []
    expected, new = ngramd.mix(kept).next("the"), train(["only in this test"], order=1)

    def ask():
        assert not unions._lock.locked()
        with paced(lambda: None):
            answers.append(ngramd.mix(kept).next("the"))

    with paced(ask):
        ngramd.mix([(ZIPF.model, 0.5), (new, 0.5)])
    assert answers and all(answer == expected for answer in answers)


def test_merged_vocabularies_are_kept_up_to_a_size(monkeypatch):
    def vocabulary(first, second):
        return ngramd.mix([(first, 0.5), (second, 0.5)]).scorer.vocabulary

    small = [train([f"word{number}"], order=1) for number in range(3)]
    pairs = [(first, second) for first in small for second in small if first is not second]
    kept = [vocabulary(*pair) for pair in pairs]
    assert all(vocabulary(*pair) is first for pair, first in zip(pairs, kept, strict=True))
    monkeypatch.setattr(unions, "KEPT_BYTES", 10_000)
    vocabulary(WIDE.model, small[0])
    assert vocabulary(*pairs[-1]) is not kept[-1]
