import pytest

from ngramd.errors import UnreadableFile
from ngramd.text.rewriting import rewrite_file
from ngramd.text.sources import Reading
from tests.text.saving import as_parquet, saved


def rewritten(folder, content, reading, seen=None, new="the"):
    def rewrite(texts):
        (seen if seen is not None else []).extend(texts)
        return [text.replace("teh", new) for text in texts]

    (folder / "text").write_bytes(content)
    return b"".join(rewrite_file(str(folder / "text"), reading, rewrite))


@pytest.mark.parametrize("prose", [False, True])
@pytest.mark.parametrize(
    ("mark", "codec", "named"),
    [
        ("", "utf-8", "utf-8"),
        ("\ufeff", "utf-8", "cp1252"),
        ("\ufeff", "utf-16-le", "utf-8"),
        ("\ufeff", "utf-16-be", "utf-8"),
        ("", "cp1252", "cp1252"),
    ],
)
def test_every_other_byte_is_kept(tmp_path, mark, codec, named, prose):
    text = mark + "teh  möss\r\n \r\n\n\tteh\rend teh"
    result = rewritten(tmp_path, text.encode(codec), Reading(named, prose))
    assert result == text.replace("teh", "the").encode(codec)


def test_prose_is_rewritten_by_paragraph(tmp_path):
    seen = []
    rewritten(tmp_path, b"one\r\ntwo\r\n\r\nthree\n", Reading(prose=True), seen)
    assert seen == ["one\r\ntwo", "three\n"]


def test_markdown_is_rewritten_as_one_text(tmp_path):
    seen, content = [], "teh first\r\n\r\n```\r\ncode\r\n```\r\nlast"
    assert rewritten(tmp_path, content.encode(), Reading(), seen).startswith(
        b"the first\r\n\r\n```"
    )
    assert seen == [content]


def test_only_the_named_field_of_a_record_changes(tmp_path):
    record = b'{"id": 123456789012345678901234, "a":"teh", "text" : "teh \\"\\u00f6\\""}\r\n'
    result = rewritten(tmp_path, record, Reading(jsonl="text"))
    assert result == record.replace(b': "teh', b': "the')
    with pytest.raises(UnreadableFile, match="line 3"):
        rewritten(tmp_path, record + b"\r\n{", Reading(jsonl="text"))


def test_a_change_that_the_encoding_cannot_spell_is_not_made(tmp_path):
    assert rewritten(tmp_path, b"teh\n", Reading("cp1252"), new="猫") == b"teh\n"


def test_a_nested_field_changes_alone(tmp_path):
    record = b'{"text": "teh", "page": {"text": "teh"}, "copy": {"text": "teh"}}'
    result = rewritten(tmp_path, record, Reading(field="page.text"))
    assert result == record.replace(b'"page": {"text": "teh', b'"page": {"text": "the')


def test_parquet_comes_out_as_json_lines(tmp_path):
    path = saved(tmp_path, as_parquet([{"id": 1, "t": "teh"}, {"id": 2, "t": None}]), "a.parquet")
    lines = rewrite_file(path, Reading(field="t"), lambda texts: [t.upper() for t in texts])
    assert b"".join(lines) == b'{"id":1,"t":"TEH"}\n{"id":2,"t":null}\n'
