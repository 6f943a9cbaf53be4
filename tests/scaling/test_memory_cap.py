import pytest

import ngramd
from ngramd.training.job import Budget
from tests.processes import NGRAMD, run_measured

CAP = "400M"
CAP_BYTES = 400 << 20


def test_a_capped_run_keeps_its_cap_and_makes_the_same_model(corpus, uncapped, tmp_path):
    output = tmp_path / "capped.ngram"
    assert (
        run_measured(*NGRAMD, "train", corpus, "-o", output, "--memory", CAP).peak_bytes < CAP_BYTES
    )
    assert ngramd.load(output).fingerprint == ngramd.load(uncapped).fingerprint
    assert list(tmp_path.iterdir()) == [output]


def test_the_cap_holds_for_a_base_and_pruning(uncapped, tmp_path):
    text = tmp_path / "more.txt"
    text.write_text("owls hunt mice\n")
    command = [*NGRAMD, "train", text, "--base", uncapped, "--prune", "0,0,1", "--memory", CAP]
    assert run_measured(*command, "-o", tmp_path / "more.ngram").peak_bytes < CAP_BYTES


def test_the_cap_holds_for_counts_that_all_differ(tmp_path):
    counts = tmp_path / "counts.tsv"
    with counts.open("w") as file:
        file.writelines(f"a{n % 1000} b{n // 1000}\t{n + 40}\n" for n in range(1_500_000))
    ngramd.train(["compile the kernels"])
    command = [*NGRAMD, "train", counts, "--counts", "--memory", CAP]
    assert run_measured(*command, "-o", tmp_path / "counts.ngram").peak_bytes < CAP_BYTES


def test_a_small_corpus_uses_little_whatever_the_cap(tmp_path):
    text = tmp_path / "short.txt"
    text.write_text("".join(f"owl {number} hunts\n" for number in range(1000)))
    ngramd.train(files=text)  # compiling takes more memory than training does
    command = [*NGRAMD, "train", text, "-o", tmp_path / "short.ngram", "--memory", "16G"]
    assert run_measured(*command).peak_bytes < 250 << 20


def test_a_vocabulary_that_cannot_fit_is_refused(tmp_path):
    sentences = (" ".join(f"w{line}x{word}" for word in range(100)) for line in range(100_000))
    with pytest.raises(ngramd.OutOfRoom, match=r"different words.*raise --memory"):
        ngramd.train(sentences, output=tmp_path / "wide.ngram", memory=CAP)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("size", "expected"), [("512M", 512 << 20), ("1.5g", 3 << 29), ("2GiB", 2 << 30)]
)
def test_sizes(size, expected):
    assert Budget.within(size).memory == expected


@pytest.mark.parametrize(("size", "message"), [("100M", "at least 400M"), ("lots", "512M or 4G")])
def test_bad_sizes(size, message):
    with pytest.raises(ngramd.InvalidInput, match=message):
        Budget.within(size)


def test_a_level_past_the_formats_limit_is_refused(monkeypatch):
    monkeypatch.setattr("ngramd.training.levels.MAX_NODES", 7)
    with pytest.raises(ngramd.OutOfRoom, match="use --prune"):
        ngramd.train(["a b", "a c", "b c"], order=2)  # seven bigrams
