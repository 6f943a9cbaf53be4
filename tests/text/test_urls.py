import gzip
import socket
import threading
from pathlib import Path

import fsspec
import pytest

import ngramd
from ngramd.errors import NgramdError, UnreadableFile
from ngramd.text.files import read_chunks
from tests.text.saving import as_parquet, sentences, zipped
from tests.text.storage import Handler, s3_handler, serving

TEXT = b"owls hunt\nvoles hide\n"
LINES = ["owls hunt", "voles hide"]
LARGE = TEXT * 600_000
QUERY = "?download=true&token=s3cret"
FILES = {
    "/a.txt": TEXT,
    "/large.txt": LARGE,
    "/a.txt.gz": gzip.compress(TEXT),
    "/a.zip": zipped({"a.txt": TEXT}),
    "/a.parquet": as_parquet([{"text": line} for line in LINES]),
}


class Web(Handler):
    """It serves no ranges, and under /gzip it compresses as nginx does."""

    def do_GET(self):  # noqa: N802
        path = self.path.partition("?")[0]
        if path.startswith("http://"):
            self.answer(200, b"by proxy")
        elif path.startswith("/gzip/"):
            self.answer(200, gzip.compress(FILES[path[5:]], 1), Content_Encoding="gzip")
        elif path in ("/cut.txt", "/stalled.txt"):
            self.answer(200, TEXT, Content_Length=1000)
            if path == "/stalled.txt":
                self.rfile.read(1)
        elif path == "/slow.txt":
            self.answer(200, Content_Length=len(TEXT))
            for byte in TEXT:
                threading.Event().wait(0.06)
                self.wfile.write(bytes([byte]))
        elif path == "/moved.txt":
            self.answer(302, Location="/a.txt")
        else:
            self.answer(200 if path in FILES else int(path[1:4]), FILES.get(path, b""))


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    for name in "http_proxy", "all_proxy", "no_proxy":
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture(scope="module")
def web():
    with serving(Web) as address:
        yield address


@pytest.fixture
def deaf():
    """An address that is ours, and at which nothing listens."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.mark.parametrize("path", ["/large.txt", "/gzip/large.txt"])
def test_a_large_file_streams(web, path):
    assert b"".join(read_chunks(web + path)) == LARGE


@pytest.mark.parametrize("path", ["/a.txt.gz", "/gzip/a.txt.gz", "/a.zip", "/moved.txt"])
def test_the_query_is_no_part_of_the_name(web, path):
    assert sentences(web + path + QUERY) == LINES


def test_parquet_is_read_without_ranges(web):
    assert sentences(f"{web}/a.parquet{QUERY}", field="text") == LINES


def test_only_a_stall_times_out(web, monkeypatch):
    monkeypatch.setattr("ngramd.text.locations.STALL_SECONDS", 1)
    assert sentences(f"{web}/slow.txt") == LINES
    with pytest.raises(UnreadableFile, match="timed out"):
        sentences(f"{web}/stalled.txt")


def test_the_proxy_is_used(web, deaf, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", web)
    assert sentences(f"{deaf}/a.txt") == ["by proxy"]
    monkeypatch.setenv("HTTP_PROXY", deaf)
    with pytest.raises(UnreadableFile, match=r"Connection refused \(ProxyError"):
        sentences(f"{web}/a.txt")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/404.txt", "404 Not Found"),
        ("/403.txt", "403 Forbidden"),
        ("/500.txt", "500 Internal Server Error"),
        ("/cut.txt", "cut short"),
        (None, "Connection refused"),
    ],
)
def test_a_failure_gives_its_cause_and_no_secret(web, deaf, path, cause):
    url = (web + path if path else f"{deaf}/a.txt").replace("//", "//me:s3cret@") + QUERY
    with pytest.raises(UnreadableFile, match=cause) as refusal:
        sentences(url)
    assert "s3cret" not in str(refusal.value)


def test_models_are_named_by_urls_with_queries(web, tmp_path, monkeypatch):
    model = ngramd.train(files=f"{web}/a.txt.gz{QUERY}", output=tmp_path / "m.ngram", order=2)
    assert model.info()["provenance"]["inputs"] == ["a.txt.gz"]
    model.export(tmp_path / "m.arpa.gz")
    for name in ["m.ngram", "m.arpa.gz"]:
        monkeypatch.setitem(FILES, f"/{name}", (tmp_path / name).read_bytes())
        info = ngramd.load(f"{web}/{name}{QUERY}").info()
        assert info["ngrams"] == model.info()["ngrams"] and "s3cret" not in str(info)
    more = ngramd.train(["cats nap"], base=f"{web}/m.ngram{QUERY}")
    assert more.fingerprint == ngramd.train([*LINES, "cats nap"], order=2).fingerprint


@pytest.fixture
def buckets(monkeypatch):
    buckets = {"data": {"corpus/a.txt": TEXT, "corpus/.hidden": b"no"}}
    with serving(s3_handler(buckets)) as address:
        storage = {"endpoint_url": address, "key": "test", "secret": "test"}
        monkeypatch.setitem(fsspec.config.conf, "s3", storage)
        monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield buckets


def test_s3_holds_text_models_and_bases_but_no_bucket_is_made(buckets):
    ngramd.train(files="s3://data/corpus", output="s3://data/m.ngram", order=2)
    assert set(buckets["data"]) == {"corpus/a.txt", "corpus/.hidden", "m.ngram"}
    more = ngramd.train(["cats nap"], base="s3://data/m.ngram")
    assert more.fingerprint == ngramd.train([*LINES, "cats nap"], order=2).fingerprint
    with pytest.raises(NgramdError, match="s3://typo: The specified bucket does not exist"):
        ngramd.train(LINES, output="s3://typo/m.ngram")
    assert list(buckets) == ["data"]


def test_an_unknown_scheme_and_an_upload_are_refused(deaf):
    with pytest.raises(UnreadableFile, match="Cannot open"):
        sentences("nothing://text.txt")
    with pytest.raises(NgramdError, match="upload a local file"):
        ngramd.train(LINES, output=f"{deaf}/m.ngram")
    assert not Path("http:").exists()
