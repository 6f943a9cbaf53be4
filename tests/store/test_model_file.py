import gzip
import random
import struct
import subprocess
import sys

import pytest

import ngramd
from ngramd import UnreadableFile
from tests.corpora import COUNT_METHODS, ZIPF, train


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "owls.ngram"
    train(["Owls hunt mice", "cats hunt birds"], order=3, tokenizer="words", output=path)
    return path


def load_bytes(folder, data):
    path = folder / "copy.ngram"
    path.write_bytes(data)
    return ngramd.load(path)


def test_a_saved_model_describes_itself(saved):
    expected = {
        "order": 3,
        "ngrams": [8, 8, 6],
        "vocabulary_size": 7,
        "training_tokens": 8,
        "tokenizer": "words",
        "smoothings": COUNT_METHODS,
    }
    info = ngramd.load(saved).info()
    assert {name: info[name] for name in expected} == expected


def test_a_copy_gives_the_same_answers(tmp_path):
    train(ZIPF.sentences, order=ZIPF.order, output=tmp_path / "zipf.ngram")
    copy = load_bytes(tmp_path, (tmp_path / "zipf.ngram").read_bytes())
    assert copy.perplexity(ZIPF.sentences) == ZIPF.model.perplexity(ZIPF.sentences)
    assert copy.next("the", k=None) == ZIPF.model.next("the", k=None)


def test_a_compressed_model_and_one_at_a_url_load(saved, tmp_path):
    packed = tmp_path / "owls.ngram.gz"
    packed.write_bytes(gzip.compress(saved.read_bytes()))
    for name in packed, packed.as_uri(), saved.as_uri():
        assert ngramd.load(name).fingerprint == ngramd.load(saved).fingerprint
    with pytest.raises(UnreadableFile, match="Cannot find"):
        ngramd.load((tmp_path / "missing.ngram").as_uri())


def test_a_truncated_file_is_refused(saved, tmp_path):
    data = saved.read_bytes()
    for size in [*range(80), *range(80, len(data), 97), len(data) - 1]:
        with pytest.raises(UnreadableFile, match=r"copy\.ngram is damaged: it is truncated"):
            load_bytes(tmp_path, data[:size])


def test_a_file_with_bytes_after_its_end_is_refused(saved, tmp_path):
    with pytest.raises(UnreadableFile, match="too long"):
        load_bytes(tmp_path, saved.read_bytes() + b"\n")


def test_any_flipped_bit_is_noticed(saved, tmp_path):
    data = saved.read_bytes()
    prelude_bits, other_bits = range(8 * 64), range(8 * 64, 8 * len(data))
    for bit in [*prelude_bits, *random.Random(0).sample(other_bits, 200)]:
        flipped = bytearray(data)
        flipped[bit // 8] ^= 1 << bit % 8
        with pytest.raises(UnreadableFile, match=r"copy\.ngram"):
            load_bytes(tmp_path, flipped)


def test_a_later_format_asks_for_an_upgrade(saved, tmp_path):
    data = bytearray(saved.read_bytes())
    struct.pack_into("<Q", data, 8, 99)
    with pytest.raises(UnreadableFile, match=r"version 99.*Upgrade"):
        load_bytes(tmp_path, data)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"owls hunt mice\n" * 10, "not an ngramd model.*ngramd train"),
        (
            b"mmap lm http://kheafield.com/code format version 5\n\0",
            "ngramd import",
        ),
    ],
)
def test_another_kind_of_file_is_refused_with_a_remedy(tmp_path, data, message):
    with pytest.raises(UnreadableFile, match=message):
        load_bytes(tmp_path, data)


@pytest.mark.parametrize("name", ["missing.ngram", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(UnreadableFile, match="Cannot read"):
        ngramd.load(tmp_path / name)


def test_the_library_imports_neither_flask_nor_redis(saved):
    script = (
        "import sys, ngramd; ngramd.load(sys.argv[1]).score(['owls']);"
        "print(sorted({'flask', 'redis', 'kenlm', 'numba'} & set(sys.modules)))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, saved], text=True) == "['numba']\n"
    )
