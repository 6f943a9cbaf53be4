"""What is not plain text, or not in the encoding named, is called what it is."""

import gzip
import io

import pytest

from ngramd.errors import UnreadableFile
from tests.text.saving import as_parquet, saved, sentences, tarred, zipped

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1"


@pytest.fixture
def piped(monkeypatch):
    def pipe(content):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
        return "-"

    return pipe


@pytest.mark.parametrize("encoding", ["cp1252", "cp1251", "gb18030", "utf-16"])
def test_utf8_among_files_of_another_encoding_is_refused(tmp_path, encoding):
    saved(tmp_path, "«owls» — hunt\n".encode(encoding, "ignore"), "a.txt")
    saved(tmp_path, "café\n".encode("utf-8-sig"), "b.txt")
    assert sentences(tmp_path, encoding=encoding) == ["«owls» — hunt", "café"]
    saved(tmp_path, "owls\n" * 300_000 + "café\n", "c.txt")
    with pytest.raises(UnreadableFile, match=rf"c\.txt: this is UTF-8, not {encoding}"):
        sentences(tmp_path, encoding=encoding)


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be"])
@pytest.mark.parametrize("text", ["owls", "café au lait", "совы спят", "猫头鹰。"])
def test_utf16_without_a_mark_is_refused_until_named(tmp_path, text, encoding):
    path = saved(tmp_path, f"{text}\n".encode(encoding))
    for named in "utf-8", "cp1252":
        with pytest.raises(UnreadableFile, match=r"text\.txt: .*UTF-16 without a byte order mark"):
            sentences(path, encoding=named)
    assert sentences(path, encoding=encoding) == [text]


def test_a_stray_nul_is_text(tmp_path):
    assert sentences(saved(tmp_path, "BMW\0 cars\n")) == ["BMW\0 cars"]
    assert sentences(saved(tmp_path, "owls\n" * 1000 + "\0\0\0 nap"))[-1] == "\0\0\0 nap"


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    ("content", "called"),
    [
        (PNG, "a PNG file"),
        (gzip.compress(PNG), "a PNG file"),
        (as_parquet([{"text": "owls"}]), "PARQUET"),
        (zipped({"a": b"owls"}), r"named NAME\.zip"),
        (tarred({"a": b"owls"}, "gz"), r"named NAME\.tar"),
        ("owls".encode("utf-32"), "UTF-32"),
    ],
    ids=range(6),
)
def test_other_content_is_called_what_it_is(piped, content, called, encoding):
    with pytest.raises(UnreadableFile, match=f"standard input: this is .*{called}"):
        sentences(piped(content), encoding=encoding)


def test_compression_is_undone_on_standard_input(piped):
    assert sentences(piped(gzip.compress(b"owls hunt\n"))) == ["owls hunt"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"id,text\n1,owls\n", "CSV.*--field"),
        ("a.tsv.gz", gzip.compress(b"id\ttext\n"), "TSV.*--field"),
        ("a.jsonl", b'{"text": "owls"}', "JSONL.*--field"),
        ("a.parquet", as_parquet([{"text": "owls"}]), "PARQUET.*--field"),
        ("a.html", b"<p>Owls hunt.</p>", "markup would be read as words"),
    ],
    ids=range(5),
)
def test_records_and_markup_are_not_taken_for_sentences(tmp_path, name, content, message):
    with pytest.raises(UnreadableFile, match=message):
        sentences(saved(tmp_path, content, name))


@pytest.mark.parametrize(
    ("line", "warns"),
    [
        ('{"text": "owls"}', True),
        ("<html> is the first tag.", True),
        ('<?xml version="1.0"?>', True),
        ("%PDF-1.7 starts such a file.", True),
        ('{"Owls," she said}', False),
        ("<s> owls </s>", False),
        ("BZ is a gas", False),
        ("PAR1 is a protein", False),
    ],
)
def test_text_is_never_refused_for_how_it_starts(tmp_path, caplog, line, warns):
    assert sentences(saved(tmp_path, f"{line}\nOwls hunt.")) == [line, "Owls hunt."]
    assert ("--field" in caplog.text) == warns
