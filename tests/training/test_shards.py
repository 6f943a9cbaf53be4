import numpy as np
import pytest

from ngramd.training import counting, levels, pipeline
from ngramd.training.job import Budget
from tests.corpora import COUNT_METHODS, TINY_CASES, WIDE, ZIPF, train
from tests.oracle import count_ngrams


@pytest.fixture
def shards(monkeypatch):
    """Grows by one for each shard that is counted."""
    counted, count_shard = [], pipeline.count_shard

    def recording(*arguments):
        counted.append(count_shard(*arguments))
        return counted[-1]

    monkeypatch.setattr(pipeline, "count_shard", recording)
    return counted


def assert_same_file(found, expected):
    assert found.fingerprint == expected.fingerprint
    for name, array in expected.contents.arrays.items():
        assert found.contents.arrays[name].tobytes() == array.tobytes(), name


@pytest.mark.parametrize("case", TINY_CASES[3:15:2], ids=str)
def test_a_shard_for_each_word_gives_the_same_file(case, shards, monkeypatch):
    expected = case.model
    monkeypatch.setattr(pipeline, "SHARD_RECORDS", 1)
    shards.clear()
    assert_same_file(train(case.sentences, order=case.order, prune=case.prune), expected)
    assert len(shards) >= 3


@pytest.mark.parametrize("prune", [(), (0, 1)])
def test_shards_too_large_to_sort_at_once_give_the_same_file(prune, shards, monkeypatch):
    sentences = [*ZIPF.sentences[:400], *[["the", "the", "the"]] * 700]
    expected = train(sentences, order=4, prune=prune)
    monkeypatch.setattr(Budget, "rows", lambda *_: 500)
    assert_same_file(train(sentences, order=4, prune=prune), expected)
    assert len(shards) > 10
    assert any(len(shard.parts[1]) > 3 for shard in shards)


def test_count_files_give_the_same_file_however_they_are_sharded(tmp_path, monkeypatch):
    counts = count_ngrams(ZIPF.sentences[:300], 3)
    rows = [f"{' '.join(ngram)}\t{count}\n" for ngram, count in counts.items() if len(ngram) != 2]
    (tmp_path / "counts.txt").write_text("".join(rows))
    expected = train(files=tmp_path, counts=True)
    monkeypatch.setattr(Budget, "rows", lambda *_: 500)
    assert_same_file(train(files=tmp_path, counts=True), expected)


@pytest.mark.parametrize("prune", [(), (0, 1)])
def test_parts_that_end_when_their_classes_are_many_give_the_same_file(prune, shards, monkeypatch):
    expected = train(ZIPF.sentences, order=3, prune=prune)
    monkeypatch.setattr(counting, "PART_CLASSES", 20)
    monkeypatch.setattr(counting, "_SLICE", 100)
    assert_same_file(train(ZIPF.sentences, order=3, prune=prune), expected)
    assert len(shards[-1].parts[1]) > len(shards[0].parts[1]) + 10


def test_classes_past_the_shared_ones_change_no_score(monkeypatch):
    expected, text = WIDE.model, WIDE.sentences[::10]
    monkeypatch.setattr(levels, "SHARED_CLASSES", 8)
    found = train(WIDE.sentences, order=WIDE.order)
    assert found.info()["bytes"] > expected.info()["bytes"]
    for method in COUNT_METHODS:
        np.testing.assert_array_equal(
            found.score(text, smoothing=method).log10_probability,
            expected.score(text, smoothing=method).log10_probability,
        )
    monkeypatch.setattr(pipeline, "SHARD_RECORDS", 2000)
    assert_same_file(train(WIDE.sentences[::-1], order=WIDE.order), found)
