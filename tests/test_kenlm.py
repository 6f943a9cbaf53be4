"""`ngramd.kenlm` beside the module that it stands in for."""

import copy
import itertools
import math
import pickle
import random

import numpy as np
import pytest

import ngramd
from ngramd import kenlm as ours
from tests.corpora import COUNT_METHODS

WORDS = ["owls", "hunt", "mice", "cats", "nap", "at", "night", "café", "and"]
# `hunt` is no context but has a backoff weight, and `owls hunt` is pruned though it is a context.
IRREGULAR_ARPA = r"""\data\
ngram 1=6
ngram 2=1
ngram 3=1
\1-grams:
-2 <unk>
-99 <s> -0.5
-1 </s>
-1 owls
-1 hunt -0.25
-1 mice
\2-grams:
-0.2 <s> owls
\3-grams:
-0.1 owls hunt mice
\end\
"""


def sentences(seed, count, words=WORDS):
    choose = random.Random(seed)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    return [" ".join(choose.choices(words, weights, k=choose.randrange(9))) for _ in range(count)]


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    path = tmp_path_factory.mktemp("kenlm") / "model.ngram"
    ngramd.train(sentences(0, 300), order=4, prune=[0, 0, 1], output=path)
    return path


@pytest.fixture(scope="module")
def arpa(counted):
    ngramd.load(counted).export(counted.with_suffix(".arpa"))
    return str(counted.with_suffix(".arpa"))


def walk(module, model, sentence, bos=True):
    """Each word's full score, and the state after the last."""
    state, scores = module.State(), []
    (model.BeginSentenceWrite if bos else model.NullContextWrite)(state)
    for word in sentence.split():
        following = module.State()
        full = model.BaseFullScore(state, word, following)
        assert model.BaseScore(state, word, module.State()) == full.log_prob
        scores.append((full.log_prob, full.ngram_length, full.oov))
        state = following
    return scores, state


def assert_same_scores(found, expected):
    np.testing.assert_allclose(np.array(list(found)), np.array(list(expected)), atol=1e-4)


@pytest.mark.kenlm
def test_sentences_score_as_in_kenlm(arpa):
    import kenlm

    mine, theirs = ours.Model(arpa, ours.Config()), kenlm.Model(arpa)
    odd = ["Owls hunt.", "owls\xa0hunt\x1cmice", " owls\thunt\r\nmice\x0b", b"caf\xc3\xa9 \xff"]
    for sentence in [*sentences(1, 60, [*WORDS, "voles", "<unk>", "</s>"]), *odd, "<s> owls </s>"]:
        assert mine.perplexity(sentence) == pytest.approx(theirs.perplexity(sentence), rel=1e-4)
        for ends in itertools.product([True, False], repeat=2):
            assert mine.score(sentence, *ends) == pytest.approx(
                theirs.score(sentence, *ends), abs=1e-4
            )
            assert_same_scores(
                mine.full_scores(sentence, *ends), theirs.full_scores(sentence, *ends)
            )
    for word in "owls", b"owls", "Owls", "owls hunt", "", "<s>", "</s>", "<unk>":
        assert (word in mine) == (word in theirs)
    assert (mine.order, mine.path, repr(mine)) == (theirs.order, theirs.path, repr(theirs))


@pytest.mark.kenlm
def test_states_score_and_merge_as_in_kenlm(arpa):
    import kenlm

    mine, theirs = ours.LanguageModel(arpa), kenlm.Model(arpa)
    pairs = set()
    for sentence, bos in itertools.product(sentences(2, 150, [*WORDS, "voles"]), [True, False]):
        found, my_state = walk(ours, mine, sentence, bos)
        expected, their_state = walk(kenlm, theirs, sentence, bos)
        assert_same_scores(found, expected)
        pairs.add((my_state, their_state))
    my_states, their_states = map(set, zip(*pairs, strict=True))
    assert 20 < len(pairs) == len(my_states) == len(their_states) < 200


@pytest.mark.kenlm
def test_pyctcdecode_gives_the_same_transcripts(arpa):
    pytest.importorskip("pyctcdecode")
    import kenlm

    from benchmarks.speed.ctc_decoding import decode, made_up_logits

    spoken = list(filter(None, sentences(3, 25, WORDS[:7])))
    utterances = [made_up_logits(each, np.random.default_rng(n)) for n, each in enumerate(spoken)]
    found, _ = decode(ours, ours.Model(arpa), WORDS, utterances)
    assert found == decode(kenlm, kenlm.Model(arpa), WORDS, utterances)[0]
    assert sum(map(str.__eq__, found, spoken)) > len(spoken) / 2


@pytest.mark.parametrize("smoothing", COUNT_METHODS)
def test_every_smoothing_scores_as_in_the_library(counted, smoothing):
    model, library = ours.Model(counted, smoothing=smoothing), ngramd.load(counted)
    texts = sentences(4, 40, [*WORDS, "voles"])
    expected = library.score(texts, smoothing=smoothing).log10_probability
    assert [model.score(text) for text in texts] == pytest.approx(expected)
    stepped = [walk(ours, model, text + " </s>")[0] for text in texts]
    assert [sum(log for log, _, _ in scores) for scores in stepped] == pytest.approx(expected)


def test_a_state_keeps_every_word_that_still_matters(tmp_path):
    (tmp_path / "irregular.arpa").write_text(IRREGULAR_ARPA)
    model = ours.Model(tmp_path / "irregular.arpa")
    # The trigram is listed. After `mice hunt`, `mice` is hunt's weight and its own unigram.
    assert walk(ours, model, "owls hunt mice")[0][-1][0] == pytest.approx(-0.1, abs=1e-5)
    assert walk(ours, model, "mice hunt mice")[0][-1][0] == pytest.approx(-0.25 - 1, abs=1e-5)
    assert walk(ours, model, "owls hunt mice")[1] == ours.State()


def test_states_are_values(counted):
    model = ours.Model(counted)
    state = walk(ours, model, "owls")[1]
    copies = [copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state))]
    assert {state} == set(copies)
    model.BaseScore(state, b"hunt", state)
    assert state == walk(ours, model, "owls hunt")[1] != copies[0]
    assert (state < copies[0]) != (copies[0] < state)


def test_a_model_is_pickled_by_its_path_and_smoothing(counted):
    model = pickle.loads(pickle.dumps(ours.Model(counted, smoothing="mle")))
    assert model.score("voles") == -math.inf


def test_a_model_without_markers_or_context_scores_without_them(tmp_path):
    (tmp_path / "counts.tsv").write_text("owls\t3\nmice\t1\n")
    ngramd.train(files=tmp_path / "counts.tsv", counts=True, output=tmp_path / "counts.ngram")
    model = ours.Model(tmp_path / "counts.ngram", smoothing="mle")
    assert model.score("owls mice") == pytest.approx(math.log10(3 / 4 * 1 / 4))
    assert (model.score(""), list(model.full_scores(""))) == (0, [])
    assert walk(ours, model, "owls")[1] == ours.State()


def test_failures_are_of_the_kinds_that_kenlm_raises(counted, tmp_path):
    with pytest.raises(OSError, match=r"missing\.arpa"):
        ours.Model(tmp_path / "missing.arpa")
    with pytest.raises(TypeError, match="not list"):
        ours.Model(counted).score(["owls"])
