from concurrent.futures import ThreadPoolExecutor

import fsspec
import pytest

import ngramd
from tests.cluster import run_dask
from tests.servers import HOST, free_port


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with run_dask(tmp_path_factory.mktemp("dask")) as running:
        yield running


def test_the_client_never_reads_the_corpus(cluster, corpus, uncapped, tmp_path, monkeypatch):
    monkeypatch.setattr("ngramd.training.sources.read_text", None)
    output = tmp_path / "dask.ngram"
    model = ngramd.train(files=corpus, output=output, scheduler=cluster.address)
    assert model.fingerprint == ngramd.load(uncapped).fingerprint
    assert list(tmp_path.iterdir()) == [output]


def test_a_workers_error_reaches_the_caller(cluster, tmp_path):
    text = tmp_path / "latin.txt"
    text.write_bytes("blåbär\n".encode("cp1252"))
    with pytest.raises(ngramd.UnreadableFile, match=r"latin\.txt, line 1.*--encoding"):
        ngramd.train(files=text, output=tmp_path / "m.ngram", scheduler=cluster.address)
    assert list(tmp_path.iterdir()) == [text]


def test_a_worker_killed_midway_changes_nothing(corpus, uncapped, tmp_path):
    output = tmp_path / "models" / "dask.ngram"
    with run_dask(tmp_path) as cluster, ThreadPoolExecutor() as pool:
        training = pool.submit(ngramd.train, files=corpus, output=output, scheduler=cluster.address)
        cluster.kill_a_worker_running("count_shard")
        assert training.result().fingerprint == ngramd.load(uncapped).fingerprint
        assert len(cluster.client.nthreads()) == 1
    assert list(output.parent.iterdir()) == [output]


def test_input_shards_and_output_behind_urls(corpus, tmp_path):
    text = "\n".join(corpus.read_text().split("\n")[:2000])
    storage = fsspec.filesystem("memory")
    storage.pipe("/bucket/text.txt", text.encode())
    model = ngramd.train(files="memory://bucket/text.txt", output="memory://bucket/m.ngram")
    assert model.fingerprint == ngramd.train(text.split("\n")).fingerprint
    assert storage.find("/bucket") == ["/bucket/m.ngram", "/bucket/text.txt"]


def test_no_scheduler(corpus, tmp_path, monkeypatch):
    monkeypatch.setattr("ngramd.training.workers._CONNECT_SECONDS", 0.2)
    with pytest.raises(ngramd.InvalidInput, match="Cannot reach a Dask scheduler"):
        ngramd.train(files=corpus, output=tmp_path / "m.ngram", scheduler=f"{HOST}:{free_port()}")
