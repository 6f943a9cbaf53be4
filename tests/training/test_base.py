import pytest

import ngramd
from ngramd import InvalidInput
from tests.corpora import ZIPF, tiny_corpus, train


@pytest.fixture
def base(tmp_path):
    return tmp_path / "base.ngram"


def check_equals_training_on_both(base, old, new, settings, **options):
    train(old, output=base, **settings)
    extended = ngramd.train(new, base=base, **options)
    assert extended.fingerprint == train(old + new, **settings, **options).fingerprint
    return extended


def test_a_few_words_can_be_added_to_a_finished_model(base):
    model = check_equals_training_on_both(base, ["owls hunt"], ["voles hide"], {})
    assert model.score(["owls hide"]).oov.tolist() == [0]


@pytest.mark.parametrize("order", [1, 2, 3, 5, 12])
def test_adding_text_equals_training_on_both(base, order):
    check_equals_training_on_both(base, tiny_corpus(order), tiny_corpus(99), {"order": order})


@pytest.mark.parametrize(
    "options", [{}, {"prune": [0, 1]}, {"min_count": 2}, {"vocabulary_size": 50}]
)
def test_the_sum_can_be_pruned_or_limited(base, options):
    old, new = ZIPF.sentences[:300], ZIPF.sentences[300:600]
    check_equals_training_on_both(base, old, new, {"order": 3}, **options)


@pytest.mark.parametrize("tokenizer", ["words", "characters"])
def test_spellings_add_up_too(base, tokenizer):
    old = ["An Owl met an OWL in Straße", "The Owl"]
    new = ["an OWL , an OWL and an owl , an owl"]
    check_equals_training_on_both(base, old, new, {"tokenizer": tokenizer})


def test_a_model_can_be_extended_in_place(base):
    train(["owls hunt"], output=base)
    ngramd.train(["voles hide"], base=base, output=base, force=True)
    assert ngramd.load(base).fingerprint == train(["owls hunt", "voles hide"]).fingerprint


@pytest.mark.parametrize(
    ("options", "reason"), [({"prune": [0, 1]}, "pruned"), ({"min_count": 2}, "vocabulary")]
)
def test_a_base_that_has_lost_counts_is_refused(base, options, reason):
    train(["owls hunt", "owls nap"], output=base, **options)
    with pytest.raises(InvalidInput, match=f"lost counts.*{reason}"):
        ngramd.train(["voles hide"], base=base)


@pytest.mark.parametrize(
    "options", [{"order": 2}, {"tokenizer": "whitespace"}, {"keep_case": True}]
)
def test_settings_that_differ_from_the_base_s_are_refused(base, options):
    ngramd.train(["owls hunt"], order=3, output=base)
    with pytest.raises(InvalidInput, match="order 3 and the words tokenizer"):
        ngramd.train(["voles hide"], base=base, **options)


@pytest.mark.parametrize("name", ["owls.arpa", "owls.arpa.bin"])
def test_another_program_s_file_is_refused_as_it_has_no_counts(tmp_path, name):
    train(["owls hunt"], order=2).export(tmp_path / name)
    with pytest.raises(InvalidInput, match="lost counts: it is an ARPA, KenLM or Sphinx file"):
        ngramd.train(["voles hide"], base=tmp_path / name)
