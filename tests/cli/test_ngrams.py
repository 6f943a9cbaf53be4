import json
import random
from collections import Counter

import pytest

import ngramd as library

CHOOSE = random.Random(3)
WORDS = ["n", "total", ",", '"', "7", "1990", "möss", "count", ";", "x\ty"]
SENTENCES = [" ".join(CHOOSE.choices(WORDS, range(10, 0, -1), k=5)) for _ in range(300)]


def test_ngrams_come_commonest_first(ngramd):
    assert ngramd("ngrams", "abc.ngram", "--order", "2", "--top", "3").stdout == (
        "<s> a\t2\nc </s>\t2\n<s> b\t1\n"
    )
    first = json.loads(ngramd("ngrams", "abc.ngram", "--top", "1", "--json").stdout)
    assert first == {"ngram": "</s>", "count": 3}


def test_counts_of_counts(ngramd):
    result = ngramd("ngrams", "abc.ngram", "--counts-of-counts")
    assert result.stdout == "1\t2\t3\n1\t3\t1\n2\t1\t5\n2\t2\t2\n"


@pytest.mark.parametrize("band", [7, 10_000])
def test_every_count_is_that_of_the_text(monkeypatch, band):
    monkeypatch.setattr("ngramd.query.commonest._BAND_NGRAMS", band)
    monkeypatch.setattr("ngramd.query.commonest._BLOCK", 100)
    counts = Counter()
    for sentence in SENTENCES:
        tokens = ["<s>", *sentence.split(), "</s>"]
        counts.update(
            tuple(tokens[i : i + n]) for n in (1, 2, 3) for i in range(len(tokens) - n + 1)
        )
    del counts["<s>",]
    ranked = sorted(counts, key=lambda ngram: (-counts[ngram], len(ngram), ngram))
    expected = [(" ".join(ngram), counts[ngram]) for ngram in ranked]
    model = library.train(SENTENCES, order=3, tokenizer="whitespace")
    assert list(model.ngrams()) == expected
    assert list(model.ngrams(top=40)) == expected[:40]


@pytest.mark.parametrize("tokenizer", ["words", "whitespace", "characters"])
def test_training_reads_the_list_back(ngramd, tokenizer):
    model = library.train(SENTENCES, order=3, tokenizer=tokenizer, output="m.ngram")
    listed = ngramd("ngrams", "m.ngram").stdout
    ngramd("train", "-", "--counts", "--tokenizer", tokenizer, "-o", "again.ngram", stdin=listed)
    assert ngramd("ngrams", "again.ngram").stdout == listed
    texts = [*SENTENCES[:9], "total zebra n"]
    scores = library.load("again.ngram").score(texts, smoothing=model.smoothing["name"])
    assert scores.log10_probability == pytest.approx(model.score(texts).log10_probability)


def test_mistakes_get_a_message(ngramd):
    ngramd("export", "abc.ngram", "-o", "abc.arpa")
    assert "no counts" in ngramd("ngrams", "abc.arpa", status=1).stderr
    assert "from 1 to 2" in ngramd("ngrams", "abc.ngram", "--order", "3", status=1).stderr
    assert "from 1 up" in ngramd("ngrams", "abc.ngram", "--top", "0", status=1).stderr
