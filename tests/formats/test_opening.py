"""A model opens by its content, from a path or a URL."""

import gzip
from pathlib import Path

import pytest

import ngramd
from ngramd.errors import InvalidInput, UnreadableFile
from ngramd.model import converted_path, model_name, needs_conversion
from tests.formats.test_arpa_import import ARPA, SCORES, SENTENCES, logs
from tests.text.storage import Handler, serving

QUERY = "?download=true&token=secret.ngram"


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(tmp_path / "cache"))


@pytest.fixture
def site(tmp_path):
    """The address of a server of tmp_path's files."""

    class Files(Handler):
        def do_GET(self):  # noqa: N802
            file = tmp_path / self.path[1:].partition("?")[0]
            self.answer(*((200, file.read_bytes()) if file.exists() else (404,)))

    with serving(Files) as address:
        yield address


@pytest.mark.parametrize("name", ["m.arpa", "m.arpa.gz", "m.ngram", "m.ngram.gz", "download"])
def test_a_query_string_decides_no_format_and_is_not_recorded(imported, tmp_path, site, name):
    content = Path(imported(ARPA).path).read_bytes() if "ngram" in name else ARPA.encode()
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
    model = ngramd.load(f"{site}/{name}{QUERY}")
    assert logs(model, SENTENCES) == SCORES
    assert "secret" not in str(model.info())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.arpa", ARPA[:-20], r"m\.arpa, line \d+: the file is truncated"),
        ("m.arpa", "<html>Log in</html>", r"m\.arpa is not an ngramd model, and not ARPA"),
        ("m.ngram", "<html>Log in</html>", r"m\.ngram is not an ngramd model"),
        ("other", "", r"m\.arpa"),
    ],
)
def test_no_query_string_reaches_a_message(tmp_path, site, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(UnreadableFile, match=message) as caught:
        ngramd.load(f"{site}/{name.replace('other', 'm.arpa')}{QUERY}")
    assert "secret" not in str(caught.value)


def test_a_count_file_is_named_without_its_query(tmp_path, site):
    (tmp_path / "counts.txt").write_text("owls " * 13 + "\t1\n")
    with pytest.raises(UnreadableFile, match=r"counts\.txt lists 'owls"):
        ngramd.train(files=f"{site}/counts.txt{QUERY}", counts=True)


def test_an_output_is_judged_by_its_path_alone(imported, tmp_path):
    model = imported(ARPA)
    with pytest.raises(InvalidInput, match=r"written as m\.ngram: "):
        model.export("memory://models/m.ngram?token=secret")
    with pytest.raises(InvalidInput, match=r"written as m\.arpa: "):
        ngramd.import_model(tmp_path / "model.arpa", "memory://models/m.arpa?token=secret")
    assert model_name(f"https://example.com/en.arpa.gz{QUERY}") == "en"


def test_content_tells_the_format_whatever_the_name(imported, tmp_path):
    Path(imported(ARPA).path).rename(tmp_path / "ours.bin")
    (tmp_path / "model.arpa").rename(tmp_path / "theirs.txt")
    for name, converts in ("ours.bin", False), ("theirs.txt", True):
        assert needs_conversion(tmp_path / name) == converts
        assert logs(ngramd.load(tmp_path / name), SENTENCES) == SCORES


def test_load_converts_once_until_the_file_or_the_release_changes(tmp_path, monkeypatch):
    source = tmp_path / "model.arpa"
    source.write_text(ARPA)
    assert logs(ngramd.load(source), SENTENCES) == SCORES
    made = converted_path(source).stat().st_mtime_ns
    ngramd.load(source)
    assert converted_path(source).stat().st_mtime_ns == made
    source.write_text(ARPA.replace("-0.4", "-1.40"))
    assert logs(ngramd.load(source), ["owls hunt"]) == [-1.95]
    monkeypatch.setattr("ngramd.formats.opening.version", lambda _: "99.0")
    assert not converted_path(source).exists()
    ngramd.load(source)
    assert converted_path(source).exists()
