"""A dictionary travels in the model's file, and changes no probability."""

import pytest

import ngramd
from ngramd.spelling.dictionary.attachments import open_dictionary

TEXT = ["owls hunt mice", "owls hunt voles", "cats hunt birds"]


@pytest.fixture
def lists(tmp_path):
    for word in "shrew", "stoat":
        (tmp_path / f"{word}.txt").write_text(f"{word}\n")
    return tmp_path / "shrew.txt", tmp_path / "stoat.txt"


def words(model):
    return set(open_dictionary(model.contents.attachments).words())


def test_training_adding_text_and_tuning_keep_it(lists, tmp_path):
    first, tuned = tmp_path / "first.ngram", tmp_path / "tuned.ngram"
    model, plain = ngramd.train(TEXT, dictionary=lists[0], output=first), ngramd.train(TEXT)
    assert model.fingerprint != plain.fingerprint
    assert model.perplexity(["owls hunt shrew"]) == plain.perplexity(["owls hunt shrew"])
    model.tune(TEXT, methods=["lidstone"], output=tuned)
    assert words(ngramd.train(["voles dig"], base=tuned, dictionary=lists[1:])) == {
        "shrew",
        "stoat",
    }


@pytest.mark.parametrize("name", ["pruned.ngram", "owls.arpa"])
def test_it_can_be_added_to_a_model_that_is_no_base_for_text(lists, tmp_path, name):
    ngramd.train(TEXT, order=2, prune=[0, 1], output=tmp_path / "pruned.ngram").export(
        tmp_path / "owls.arpa"
    )
    base = ngramd.load(tmp_path / name)
    model = ngramd.train(base=tmp_path / name, dictionary=lists, language="en")
    assert (words(model), model.info()["language"]) == ({"shrew", "stoat"}, "en")
    assert model.fingerprint != base.fingerprint
    assert model.perplexity(TEXT) == base.perplexity(TEXT)


def test_importing_takes_it(lists, tmp_path):
    ngramd.train(TEXT, order=2).export(tmp_path / "owls.arpa")
    model = ngramd.import_model(tmp_path / "owls.arpa", tmp_path / "m.ngram", dictionary=lists[0])
    assert words(model) == {"shrew"}
