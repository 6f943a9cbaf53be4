import math
import random

import numpy as np
import pytest
from pytest import approx

from ngramd import InvalidInput
from ngramd.query.conditional import BLOCK
from ngramd.query.sentences import BATCH_SENTENCES
from tests.corpora import COUNT_METHODS, TINY_CASES, ZIPF, scored_tokens, train


@pytest.fixture(scope="module")
def model():
    return train(["The owls hunt mice at night", "cats hunt birds"], order=3, tokenizer="words")


def logs(model, sentences, **options):
    return model.score(sentences, **options).log10_probability.tolist()


@pytest.mark.parametrize("method", COUNT_METHODS)
def test_a_score_does_not_depend_on_its_batch_or_threads(method):
    model, rng = ZIPF.model.using(method), random.Random(0)
    distinct = [[], *ZIPF.sentences[:40], *(s[::-1] for s in ZIPF.sentences[:10])]
    alone = [logs(model, [sentence])[0] for sentence in distinct]
    picks = rng.choices(range(len(distinct)), k=2 * BATCH_SENTENCES + 5)
    for threads in (1, 2):
        found = logs(model, [distinct[pick] for pick in picks], threads=threads)
        assert found == [alone[pick] for pick in picks]


@pytest.mark.parametrize("case", [TINY_CASES[2], TINY_CASES[11]], ids=str)
@pytest.mark.parametrize("method", ["modified_kneser_ney", "katz", "stupid_backoff"])
def test_a_sentence_may_cross_a_block_at_any_token(case, method):
    model, sentence = case.model.using(method), max(case.sentences, key=len)
    expected = case.oracle(method).token_probabilities(sentence)
    for before in range(BLOCK - len(sentence) - 5, BLOCK + 1):
        found = scored_tokens(model, [["a"] * before, sentence])
        assert found[before + 1 :] == approx(expected)


def test_a_very_long_sentence_keeps_its_logarithm_when_its_probability_underflows():
    case = TINY_CASES[4]
    sentence = random.Random(0).choices(["a", "b", "c", "zz"], k=10_000)
    expected = case.oracle("witten_bell").token_probabilities(sentence)
    scores = case.model.score([sentence], smoothing="witten_bell")
    assert scores.log10_probability[0] == approx(math.fsum(map(math.log10, expected)))
    assert (scores.probability[0], scores.tokens[0]) == (0, 10_001)
    assert scores.perplexity[0] == approx(10 ** (-scores.log10_probability[0] / 10_001))


def test_terms_show_each_token_in_base_ten(model):
    scores = model.score(["zzq", "the owls hunt mice at night", "owls hunt Voles"], detail=True)
    nonsense, real, mixed = scores.terms
    assert [(t["token"], t["ngram_length"], t["oov"]) for t in mixed] == [
        ("owls", 1, False),
        ("hunt", 2, False),
        ("voles", 1, True),
        ("</s>", 1, False),
    ]
    assert [term["ngram_length"] for term in real] == [2, 3, 3, 3, 3, 3, 3]
    assert sum(t["log10_probability"] for t in nonsense) == approx(scores.log10_probability[0])
    assert scores.probability == approx(10**scores.log10_probability)
    assert scores.perplexity[1] < scores.perplexity[0]


def test_detail_covers_every_sentence_of_a_large_batch(model):
    terms = model.score(["owls"] * BATCH_SENTENCES + ["", "cats"], detail=True).terms
    assert [[t["token"] for t in each] for each in terms[-2:]] == [
        ["</s>"],
        ["cats", "</s>"],
    ]
    assert len(terms) == BATCH_SENTENCES + 2
    assert terms[-len(terms)] == terms[0] == next(iter(terms))
    assert terms.token[terms.ends[-2] :] == ["cats", "</s>"]
    with pytest.raises(IndexError):
        terms[len(terms)]


def test_a_list_of_tokens_is_used_as_given(model):
    scores = model.score([["owls", "hunt"], "OWLS hunt", ["OWLS", "hunt"], ["owls hunt"], [""]])
    assert scores.log10_probability[0] == scores.log10_probability[1]
    assert scores.oov.tolist() == [0, 0, 1, 1, 1]
    assert scores.tokens.tolist() == [3, 3, 3, 2, 2]


def test_markers_that_wrap_a_sentence_are_not_doubled(model):
    wrapped = ["<s> owls hunt </s>", "<s> owls hunt", ["owls", "hunt", "</s>"]]
    assert logs(model, wrapped) == logs(model, ["owls hunt"]) * 3
    assert logs(model, ["<s>", "</s>", "<s> </s>"]) == logs(model, [""]) * 3


def test_markers_inside_a_sentence_are_unknown_words(model):
    scores = model.score([f"owls {word} hunt" for word in ("zzq", "<s>", "</s>", "<unk>")])
    assert len(set(scores.log10_probability)) == 1
    assert scores.oov.tolist() == [1] * 4


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
def test_odd_characters_never_disturb_another_sentence(tokenizer):
    model = train(["owls hunt mice", "cats nap"], order=3, tokenizer=tokenizer)
    odd = [
        "owls\nhunt",
        "\n",
        "\r\n",
        "a\0b",
        "\0",
        "</s> <s>",
        "ÿþ",
        "\u0301",
        "<",
        "'",
        "x" * 999,
    ]
    odd += [["a\nb", "\0", ""], [], ["ÿ"]]
    batch = [sentence for each in odd for sentence in (each, "owls hunt")]
    assert logs(model, batch) == [logs(model, [sentence])[0] for sentence in batch]


def test_the_unknown_word_penalty_is_paid_for_each_character(model):
    sentences = ["owls hunt", "owls zzq", "", "åäö zzzzz"]
    penalised = model.score(sentences, oov_penalty=0.5, detail=True)
    assert logs(model, sentences) - penalised.log10_probability == approx([0, 1.5, 0, 4])
    sums = [sum(term["log10_probability"] for term in terms) for terms in penalised.terms]
    assert sums == approx(penalised.log10_probability)


def test_zero_probability_and_no_tokens_have_no_finite_perplexity(model):
    unseen = model.score(["cats hunt mice"], smoothing="mle")
    assert (unseen.log10_probability[0], unseen.probability[0]) == (-math.inf, 0)
    assert unseen.perplexity[0] == math.inf
    empty = model.score([""], eos=False)
    assert (empty.log10_probability[0], empty.tokens[0]) == (0, 0)
    assert np.isnan(empty.perplexity[0])
    assert len(model.score([])) == 0


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ("owls hunt", "must be a list"),
        (None, "must be a list"),
        (7, "must be a list"),
        ([None], "string or a list of strings"),
        ([b"owls"], "string or a list of strings"),
        ([["owls", 7]], "string or a list of strings"),
        ([[["owls"]]], "string or a list of strings"),
        (["owls \ud83e"], "surrogate U.D83E"),
        ([["\udc00"]], "surrogate U.DC00"),
    ],
)
def test_bad_sentences_are_refused(model, sentences, message):
    with pytest.raises(InvalidInput, match=message) as refusal:
        model.score(sentences)
    assert refusal.value.field == "sentences"


@pytest.mark.parametrize("penalty", [-1, math.nan, math.inf])
def test_a_bad_penalty_is_refused(model, penalty):
    with pytest.raises(InvalidInput, match="oov_penalty"):
        model.score(["owls"], oov_penalty=penalty)


def test_any_iterable_of_sentences_is_scored():
    assert ZIPF.model.score(line for line in ["the", "the the"]).tokens.tolist() == [2, 3]


def test_numpy_integers_serve_as_order_and_k():
    assert ZIPF.model.next("the", np.int64(3), order=np.int64(2)) == ZIPF.model.next(
        "the", 3, order=2
    )
