import csv
import decimal
import io
import json
import random
import sys

import pytest

from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.text.rewriting import rewrite_file
from ngramd.text.sources import Reading, read_blocks, read_records, split_parts
from tests.text.saving import as_parquet, saved, sentences

TEXTS = ['"Owls," she said; möss.', "Voles\nhide."]
CSV = 'id,text\n1,"""Owls,"" she said; möss."\n2,"Voles\nhide."\n'
JSON_LINES = "".join(json.dumps({"text": text}, ensure_ascii=False) + "\n" for text in TEXTS)


def records(path, field="text", **reading):
    batches = list(read_records([path], Reading(field=field, **reading)))
    return [pair for batch in batches for pair in zip(batch.objects, batch.texts, strict=True)]


def texts(path, field="text", **reading):
    return [text for _, text in records(path, field, **reading)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CSV),
        ("a.CSV", CSV[:-1]),
        ("a.csv", "Export of May,\n\n" + CSV.replace("text", " Text ") + ",\n\n"),
        ("a.csv", CSV.replace("\n2,", "\n\ufeffid,text\n2, ").replace("\ufeff", "")),
        ("a.csv", 'sep=;\nid;text;\n1;"""Owls,"" she said; möss.";\n2;"Voles\nhide.";\n'),
        ("a.csv", 'text\n"""Owls,"" she said; möss."\n"Voles\nhide."\n'),
        ("a.tsv", 'id\ttext\n1\t"""Owls,"" she said; möss."\n2\t"Voles\nhide."\n'),
        ("a.tsv", 'id\ttext\n1\t"Owls," she said; möss.\n2\t"Voles\nhide."\n'),
        ("a.jsonl", JSON_LINES),
        ("a.json", JSON_LINES.replace("\n", "\r\n\r\n")),
        ("wiki_00", JSON_LINES.replace("\n", "\r")),
    ],
)
def test_records_read_the_same_however_they_were_saved(tmp_path, name, content, encoding):
    named = "cp1252" if encoding == "cp1252" else "utf-8"
    assert texts(saved(tmp_path, content.encode(encoding), name), encoding=named) == TEXTS


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("column", range(3))
def test_what_the_csv_module_writes_is_read_and_rewritten(tmp_path, separator, column):
    choose = random.Random(column)
    pieces = ["teh", "a b", ",", ";", '"', "\n", "\r\n"]
    rows = [["".join(choose.choices(pieces, k=4)) + "." for _ in "abc"] for _ in range(200)]

    def written(rows):
        csv.writer(buffer := io.StringIO(), delimiter=separator).writerows([["0", "1", "2"], *rows])
        return buffer.getvalue().encode()

    path = saved(tmp_path, written(rows), "a.csv")
    assert [list(record.values()) for record, _ in records(path, str(column))] == rows
    for row in rows:
        row[column] = row[column].replace("teh", "the")
    fixed = rewrite_file(
        path, Reading(field=str(column)), lambda texts: [t.replace("teh", "the") for t in texts]
    )
    assert b"".join(fixed) == written(rows)


def test_unquoted_tsv_keeps_a_quotation_that_spans_rows(tmp_path):
    path = saved(tmp_path, 'id\ttext\n1\t"Owls hunt.\n2\tVoles hide."\n3\t"Go\n', "a.tsv")
    assert texts(path) == ['"Owls hunt.', 'Voles hide."', '"Go']


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n1,owls\n2,voles, mice\n", "line 3: .*it has 3 cells"),
        ("id,text,label\n1,owls\nhunt,good\n", "line 2: .*it has 2 cells"),
        ('id,text\n1,"owls\n2,voles\n', "line 2: the row is broken"),
        ("id,type,body\n1,text,owls\n", "no header names the column 'text'.*id,type,body"),
        ("text,text\nowls,mice\n", "2 columns"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, message):
    with pytest.raises(UnreadableFile, match=message):
        texts(saved(tmp_path, content, "a.csv"))


def test_an_empty_table_has_no_records(tmp_path):
    assert texts(saved(tmp_path, "", "a.csv")) == texts(saved(tmp_path, "text\n", "b.csv")) == []


def test_an_empty_cell_is_an_empty_text_as_pandas_saves_it(tmp_path):
    for name, content in (
        ("a.csv", 'text\n""\nowls\n'),
        ("a.jsonl", '{"text":null}\n{"text":"owls"}'),
    ):
        assert texts(saved(tmp_path, content, name)) == ["", "owls"]


def test_a_dot_goes_into_a_field_unless_it_is_in_a_name(tmp_path):
    path = saved(tmp_path, '{"a": {"b": "owls"}}\n{"a.b": "mice", "a": {"b": "no"}}\n')
    assert texts(path, "a.b") == ["owls", "mice"]
    with pytest.raises(UnreadableFile, match=r"line 1.*'text'.*Fields with text: a\.b"):
        texts(path)


def test_parquet_gives_whole_records(tmp_path):
    rows = [
        {"page": {"text": text}, "price": decimal.Decimal("1.5"), "raw": b"\xff"}
        for text in [*TEXTS, None]
    ]
    path = saved(tmp_path, as_parquet(rows, row_group_size=2), "a.parquet")
    assert texts(path, "page.text") == [*TEXTS, ""]
    assert records(path, "page.text")[0][0] == {
        **rows[0],
        "price": "1.5",
        "raw": {"base64": "/w=="},
    }
    assert sentences(path, field="page.text") == [TEXTS[0], "Voles", "hide."]
    with pytest.raises(UnreadableFile, match=r"'raw'.*Fields with text: page\.text"):
        texts(path, "raw")
    with pytest.raises(UnreadableFile, match="cut short or damaged"):
        texts(saved(tmp_path, as_parquet(rows)[:-9], "cut.parquet"))


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    with pytest.raises(UnreadableFile, match='"parquet" extra'):
        texts(saved(tmp_path, b"PAR1", "a.parquet"))


def test_jsonl_overrides_the_name(tmp_path):
    assert sentences(saved(tmp_path, '{"t": "owls"}', "a.csv"), jsonl="t") == ["owls"]
    with pytest.raises(InvalidInput, match="not both"):
        Reading(jsonl="t", field="t")


def test_a_table_is_never_split_inside_a_cell(tmp_path):
    assert len(split_parts([saved(tmp_path, CSV, "a.csv")], Reading(field="text"), 8)) == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"{", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b'{"text": 7}', "no text"),
        (b'{"text": "\\ud800"}', "not JSON"),
        (b'{"text": "m\xf6ss"}', "not UTF-8.*--encoding"),
        (b'{"text": "%b"}' % (b"a" * 3_000_000), "over 1 MB"),
    ],
    ids=range(6),
)
def test_a_bad_record_is_refused_with_its_line_or_skipped(tmp_path, monkeypatch, line, message):
    monkeypatch.setattr("ngramd.text.records.MAX_RECORD_BYTES", 1 << 20)
    path = saved(tmp_path, b'{"text": "owls"}\r\n\r\n%b\n{"text": "mice"}' % line)
    with pytest.raises(UnreadableFile, match=f"line 3: .*{message}"):
        texts(path)
    batches = [block.parse(skip_bad=True) for block in read_blocks([path], Reading(field="text"))]
    assert [text for batch in batches for text in batch.texts] == ["owls", "mice"]
    assert [problem.line for batch in batches for problem in batch.problems] == [3]
