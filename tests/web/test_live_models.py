"""Files that come, change and go while the service runs."""

import gzip
import json
import math
import shutil
import subprocess
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from pytest import approx

import ngramd
from ngramd.disk_cache import cache_folder
from ngramd.model import converted_path
from ngramd.web.app import build_app
from ngramd.web.models import jobs
from ngramd.web.models.indexer import Indexer
from ngramd.web.models.jobs import Failure, Job
from ngramd.web.models.manifest import Manifest, ServiceFolder
from ngramd.web.models.registry import Registry
from ngramd.web.models.watcher import Watcher
from ngramd.web.service import Service
from ngramd.web.settings import Settings
from tests.servers import run_ngramd, wait_until
from tests.web.corpora import ARPA, ask

KERNELS = cache_folder("kernels")


def model_bytes(folder, sentences):
    ngramd.train(sentences, output=folder / "draft.ngram", order=2, force=True)
    return (folder / "draft.ngram").read_bytes()


def best_word(server):
    return ask(server, "next", model="news", context="owls", k=1)["words"][0]["word"]


def listing(server):
    return server.get("/v1/models").json()


def names(server):
    return [model["name"] for model in listing(server)["models"]]


def mapped(process, suffix):
    return {Path(region.path) for region in process.memory_maps() if suffix in region.path}


def kill_workers(server):
    workers = server.workers()
    for worker in workers:
        worker.kill()
    psutil.wait_procs(workers)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("live")


@pytest.fixture(scope="module")
def own_cache(new_cache):
    return new_cache()


@pytest.fixture(scope="module")
def live(folder, own_cache, tmp_path_factory):
    old = model_bytes(tmp_path_factory.mktemp("old"), ["owls hunt"])
    (folder / "news.ngram").write_bytes(old)
    with run_ngramd(models=folder, workers=2, env=own_cache) as running:
        yield running


def test_copying_over_a_served_file(live, folder, own_cache, tmp_path):
    cache = own_cache["NGRAMD_CACHE_DIR"]
    new = model_bytes(tmp_path, ["owls nap"])
    (old_copy,) = cache.glob("derived/*/news.ngram")
    (old_index,) = wait_until(lambda: mapped(live.workers()[0], ".index"))

    (folder / "news.ngram").write_bytes(new[: len(new) // 2])
    wait_until(lambda: "truncated" in str(listing(live)["failed"]))
    kill_workers(live)
    assert best_word(live) == "hunt"

    heard, done, indexes = [], threading.Event(), set(cache.glob("derived/*/*.index"))

    def keep_asking():
        while not done.wait(0.005):
            heard.append(live.post("/v1/next", {"model": "news", "context": "owls", "k": 1}))

    caller = threading.Thread(target=keep_asking)
    caller.start()
    try:
        with (folder / "news.ngram").open("ab") as file:
            file.write(new[len(new) // 2 :])
        wait_until(lambda: best_word(live) == "nap")
        assert set(cache.glob("derived/*/*.index")) - indexes
        wait_until(lambda: not old_copy.exists())
    finally:
        done.set()
        caller.join()
    assert {reply.status for reply in heard} == {200}
    assert {reply.json()["words"][0]["word"] for reply in heard} == {"hunt", "nap"}
    assert {best_word(live) for _ in range(20)} == {"nap"}
    assert listing(live)["failed"] == []
    wait_until(lambda: not old_index.exists())
    (copy,) = cache.glob("derived/*/news.ngram")
    assert [mapped(worker, ".ngram") for worker in live.workers()] == [{copy}] * 2


def test_adding_and_removing(live, folder):
    damaged = bytearray((folder / "news.ngram").read_bytes())
    damaged[200] ^= 1
    files = {
        "<b>speech.arpa.gz": gzip.compress(ARPA.encode()),
        "damaged.ngram": damaged,
        "news.arpa": ARPA.encode(),
        ".unfinished.ngram": b"",
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)

    def settled():
        listed = listing(live)
        return len(listed["models"]) == len(listed["failed"]) == 2 and listed

    reasons = {failure["file"]: failure["error"] for failure in wait_until(settled)["failed"]}
    assert "checksum" in reasons["damaged.ngram"]
    assert "same model name" in reasons["news.arpa"]
    request = {"model": "<b>speech", "sentences": ["a b"]}
    answer = wait_until(lambda: live.post("/v1/score", request).json().get("results"))
    assert answer[0]["log10_probability"] == approx(-0.875)

    for name in files:
        (folder / name).unlink()
    wait_until(lambda: names(live) == ["news"] and not listing(live)["failed"])


@pytest.mark.skipif(not shutil.which("build_binary"), reason="needs KenLM's build_binary")
def test_a_kenlm_file_is_converted_once_while_the_others_serve(
    live, folder, own_cache, tmp_path, monkeypatch
):
    (tmp_path / "en.arpa").write_text(ARPA)
    subprocess.run(["build_binary", tmp_path / "en.arpa", tmp_path / "en.bin"], check=True)
    source = (tmp_path / "en.bin").rename(folder / "en.arpa.bin")
    wait_until(lambda: best_word(live) and "en" in listing(live)["loading"])
    wait_until(lambda: best_word(live) and "en" in names(live), timeout=300)
    request = {"model": "en", "sentences": ["a b"]}
    answer = wait_until(lambda: live.post("/v1/score", request).json().get("results"))
    assert answer[0]["log10_probability"] == approx(-0.25 - 0.125 - 0.5)

    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(own_cache["NGRAMD_CACHE_DIR"]))
    shared = {converted_path(source)}
    wait_until(lambda: all(shared < mapped(worker, ".ngram") for worker in live.workers()))
    source.unlink()


def test_warnings_about_a_file_are_logged_as_json(live, folder):
    (folder / "closed.arpa").write_text(ARPA.replace("<unk>", "c"))
    wait_until(lambda: "closed" in names(live))
    (folder / "closed.arpa").unlink()
    records = map(json.loads, live.log().splitlines())
    assert any("closed.arpa: It has no <unk>" in record["event"] for record in records)


@pytest.fixture
def service(tmp_path, monkeypatch):
    """A service in this process, which records the processes that it starts."""
    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "cache").mkdir()
    (tmp_path / "cache" / "kernels").symlink_to(KERNELS)
    monkeypatch.setattr("ngramd.web.service.compile_kernels", lambda: None)
    monkeypatch.setattr("subprocess.Popen", Mock(wraps=subprocess.Popen))
    return lambda: Service(Settings(models=tmp_path), ServiceFolder(uuid.uuid4()))


def test_small_models_share_a_process_and_a_later_start_needs_none(service, tmp_path):
    content = model_bytes(tmp_path, ["owls hunt"])
    for number in range(8):
        (tmp_path / f"copied{number}.ngram").write_bytes(content)
        (tmp_path / f"converted{number}.arpa").write_text(ARPA)
    for _ in range(2):
        started = service()
        started.prepare()
        assert subprocess.Popen.call_count == 1
    assert not list(tmp_path.glob("cache/**/*.index"))
    started.start_worker()
    try:
        assert len(started.registry.catalogue.models) == 17
        wait_until(lambda: not started.registry.missing_indexes)
    finally:
        started.stop_worker()
    assert subprocess.Popen.call_count == 2


def test_a_service_whose_only_file_is_empty_is_not_ready(tmp_path):
    (tmp_path / "empty.ngram").touch()
    folder = ServiceFolder(tmp_path)
    folder.write_manifest(Manifest(failed={"empty.ngram": "It is truncated."}))
    started = Service(Settings(models=tmp_path), folder)
    started.start_worker()
    started.stop_worker()
    client = build_app(started).test_client()
    assert [client.get(path).status_code for path in ("/v1/models", "/readyz")] == [200, 503]
    folder.remove()


def test_a_request_that_needs_an_index_has_it_built_out_of_turn(tmp_path, monkeypatch):
    def start_batch(jobs):
        return Mock(pending=jobs, new_failures=lambda: failures)

    monkeypatch.setattr("ngramd.web.models.jobs._Batch", Mock(side_effect=start_batch))
    registry, failures = Registry("first"), []
    registry.missing_indexes = {
        name: Job("index", Path(name), tmp_path / name, 10**8) for name in ("a", "b", "first")
    }
    indexer = Indexer(Mock(path=tmp_path), registry)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(indexer.wait, "b")
        wait_until(lambda: indexer.step(is_scanner=True) or jobs._Batch.call_count == 2)
        assert [call.args[0][0].source.name for call in jobs._Batch.mock_calls] == ["first", "b"]
        assert not waiting.done()
        failures.append((registry.missing_indexes["b"], Failure("The disk is full.", math.inf)))
        indexer.step(is_scanner=True)
        assert "The disk is full." in str(waiting.exception())


def test_the_folder_is_followed_while_a_model_cannot_be_mapped(tmp_path):
    registry = Registry(None)
    registry.refresh = Mock(side_effect=OSError("Cannot allocate memory"))
    folder, stopping = ServiceFolder(tmp_path), threading.Event()
    watching = threading.Thread(target=Watcher(tmp_path, folder, registry).run, args=[stopping])
    watching.start()
    try:
        wait_until(lambda: registry.refresh.call_count > 1 and folder.read_manifest())
    finally:
        stopping.set()
        watching.join()
        folder.remove()


def test_the_starter_serves_until_a_model_arrives(tmp_path):
    with run_ngramd(cwd=tmp_path) as server:
        answer = ask(server, "next", context="the United", k=1)
        assert (answer["model"], answer["words"][0]["display"]) == ("starter", "States")
        (tmp_path / "models").mkdir()
        ngramd.train(["Owls hunt mice."], output=tmp_path / "models" / "mine.ngram")
        wait_until(lambda: ask(server, "next")["model"] == "mine")
