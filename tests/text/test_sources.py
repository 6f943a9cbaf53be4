import bz2
import gzip
import io
import json
import lzma
import pickle
import random

import pytest

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.text.decoding import MAX_LINE_CHARACTERS
from ngramd.text.listing import expand
from ngramd.text.prose import sentence_splitter
from ngramd.text.sources import (
    Part,
    Reading,
    decode_lines,
    read_text,
    split_parts,
)
from tests.text.saving import saved, sentences

SENTENCES = ["ugglor jagar möss", "one\u2028line\x85still", "\u3000", "猫 头 鹰"]
TEXT = "\n".join(SENTENCES) + "\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("plain.txt", TEXT),
        ("unended.txt", TEXT[:-1]),
        ("crlf.txt", TEXT.replace("\n", "\r\n")),
        ("cr.txt", TEXT.replace("\n", "\r")),
        ("blank.txt", TEXT.replace("\n", "\n \t\n\n")),
        ("bom.txt", "\ufeff" + TEXT),
        ("joined.txt", TEXT.replace("\n", "\n\ufeff")),
        ("little.txt", ("\ufeff" + TEXT).encode("utf-16-le")),
        ("big.txt", ("\ufeff" + TEXT).encode("utf-16-be")),
        ("text.gz", gzip.compress(TEXT.encode(), mtime=0)),
        ("text.bz2", bz2.compress(TEXT.encode())),
        ("text.xz", lzma.compress(TEXT.encode())),
        ("odd [1]*::.txt", TEXT),
    ],
    ids=lambda value: value if isinstance(value, str) and "." in value else "",
)
def test_text_reads_the_same_however_it_was_saved(tmp_path, name, content):
    assert sentences(saved(tmp_path, content, name)) == SENTENCES


def test_another_encoding_is_refused_until_named(tmp_path):
    path = saved(tmp_path, "owls\r\n\r\nmöss\r\n".encode("cp1252"))
    with pytest.raises(UnreadableFile, match=r"text\.txt, line 3: byte 0xF6.*--encoding"):
        sentences(path)
    assert sentences(path, encoding="latin-1") == ["owls", "möss"]
    with pytest.raises(InvalidInput, match="Unknown encoding"):
        Reading("klingon")


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("part_bytes", [1, 7, 64, 10_000])
def test_each_line_is_in_exactly_one_part(tmp_path, ending, part_bytes):
    choose = random.Random(1)
    lines = ["".join(choose.choices("aö猫", k=choose.randint(1, 30))) for _ in range(30)]
    content = ("\ufeff" + ending.join(lines)).encode()
    parts = split_parts([saved(tmp_path, content)], Reading(), part_bytes)
    assert len(parts) == -(-len(content) // part_bytes)
    assert sum(part.size for part in parts) == len(content)
    parts = pickle.loads(pickle.dumps(parts))
    blocks = [block for part in parts for block in read_text(part, Reading(), 5)]
    assert all(block.endswith("\n") and "\r" not in block for block in blocks)
    assert "".join(blocks).split() == lines


def test_only_plain_utf8_lines_are_split(tmp_path):
    whole = [
        (saved(tmp_path, TEXT.encode("utf-16"), "wide.txt"), Reading()),
        (saved(tmp_path, gzip.compress(TEXT.encode()), "text.gz"), Reading()),
        (saved(tmp_path, TEXT), Reading(prose=True)),
        (saved(tmp_path, TEXT), Reading("gb18030")),
    ]
    for path, reading in whole:
        assert split_parts([path], reading, 8) == [Part(path)]


def test_an_error_in_a_later_part_has_the_line_number_in_the_file(tmp_path):
    last = split_parts([saved(tmp_path, b"owls hunt\n" * 50 + b"m\xf6ss\n")], Reading(), 100)[-1]
    with pytest.raises(UnreadableFile, match="line 51"):
        list(read_text(last, Reading()))


def test_folders_are_listed_in_order_without_hidden_files(tmp_path, monkeypatch):
    for name in ["b.txt", "a/z.txt", ".DS_Store", ".git/config"]:
        saved(tmp_path / ".books", "owls", name)
    monkeypatch.chdir(tmp_path)
    books = tmp_path / ".books"
    assert expand([".books", "-"]) == [f"{books}/a/z.txt", f"{books}/b.txt", "-"]
    assert expand([".books/*.txt"]) == [f"{books}/b.txt"]
    with pytest.raises(UnreadableFile, match=r"Cannot find missing\.txt"):
        expand(["missing.txt"])


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode("utf-16"))))
    assert sentences("-") == SENTENCES


@pytest.mark.parametrize(("name", "pack"), [("a.gz", gzip.compress), ("a.xz", lzma.compress)])
def test_a_cut_or_damaged_archive_is_refused(tmp_path, name, pack):
    packed = pack(TEXT.encode())
    for content in packed[:-9], packed[:10] + b"\xff" * 40, TEXT:
        with pytest.raises(UnreadableFile, match="cut short or damaged"):
            sentences(saved(tmp_path, content, name))


def test_records_are_cut_into_sentences(tmp_path):
    documents = ["Owls hunt. Voles\nhide.", "", "Mice nap."]
    path = saved(tmp_path, "\n\n".join(json.dumps({"id": 1, "body": text}) for text in documents))
    assert sentences(path, jsonl="body") == ["Owls hunt. Voles", "hide.", "Mice nap."]
    assert sentences(path, jsonl="body", prose=True) == ["Owls hunt.", "Voles hide.", "Mice nap."]
    with pytest.raises(UnreadableFile, match=r"line 1.*'text'.*Fields with text: body"):
        sentences(path, jsonl="text")


@pytest.mark.parametrize("block_bytes", [1, 3, 50])
def test_prose_does_not_depend_on_the_block_size(tmp_path, block_bytes):
    pieces = [
        "Dr.",
        "J.",
        "The",
        "Owl",
        "said",
        "“Go!”",
        "U.S.",
        "1.",
        "end.",
        "\n",
        "\n\n",
        "好。",
    ]
    text = " ".join(random.Random(2).choices(pieces, k=2000))
    blocks = read_text(Part(saved(tmp_path, text)), Reading(prose=True), block_bytes)
    assert "".join(blocks).splitlines() == sentence_splitter().split(text)


@pytest.mark.parametrize("prose", [False, True])
def test_an_endless_line_is_refused_with_a_remedy(tmp_path, prose):
    path = saved(tmp_path, "owl " * (MAX_LINE_CHARACTERS // 4 + 1))
    with pytest.raises(UnreadableFile, match="fold -s"):
        sentences(path, prose=prose)


def test_a_body_is_decoded_across_chunks():
    body = TEXT.replace("\n", "\r\n\r\n").encode()
    assert list(decode_lines(bytes([byte]) for byte in body)) == SENTENCES
    with pytest.raises(InvalidInput, match="Line 2"):
        list(decode_lines([b"owls\n\xff"]))
