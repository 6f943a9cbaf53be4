import json
from pathlib import Path

from pytest import approx

from ngramd import load


def objects(result):
    return list(map(json.loads, result.stdout.splitlines()))


def test_all_the_text_is_one_document(ngramd):
    Path("more.txt").write_text("z a z\n")
    expected = load("abc.ngram").score(["a b", "a c", "b c", "z a z"], history="c z")
    arguments = "abc.ngram", "abc.txt", "more.txt", "--history", "c z", "--json"
    logs = [row["log10_probability"] for row in objects(ngramd("score", *arguments))]
    assert logs == approx(expected.log10_probability)
    [total] = objects(ngramd("perplexity", *arguments))
    assert (total["log10_probability"], total["oov"]) == (approx(sum(logs)), 0)


def test_each_record_is_a_document(ngramd):
    Path("one.jsonl").write_text('{"t": "z z\\nz"}\n')
    arguments = "abc.ngram", "one.jsonl", "one.jsonl", "--field", "t", "--adapt", "--json"
    first, second = objects(ngramd("score", *arguments))
    assert first["oov"] == 1
    assert first == second | {"id": 1}


def test_next_takes_a_history_and_a_slip(ngramd):
    result = ngramd("next", "abc.ngram", "--history", "a zebra", "--prefix", "zbe", "--fuzzy")
    assert result.stdout.split()[0] == "zebra"


def test_tune_stores_the_settings(ngramd):
    [fit] = objects(ngramd("tune", "abc.ngram", "abc.txt", "--adapt", "--save", "--json"))
    [tuned] = objects(ngramd("perplexity", "abc.ngram", "abc.txt", "--adapt", "--json"))
    assert tuned["perplexity"] == approx(fit["perplexity_after"])
    assert fit["perplexity_after"] < fit["perplexity_before"]
    ngramd("tune", "abc.ngram", "abc.txt", "--adapt", "--method", "katz", status=2)
