"""Files that come, change and go while the service runs."""

import gzip
import json
import threading
from types import SimpleNamespace

import psutil
import pytest
from pytest import approx

import ngramd
from ngramd.web.models.manifest import ServiceFolder
from ngramd.web.models.watcher import Watcher
from tests.servers import run_ngramd, wait_until
from tests.web.corpora import ARPA, ask


def model_bytes(folder, sentences):
    ngramd.train(sentences, output=folder / "draft.ngram", order=2, force=True)
    return (folder / "draft.ngram").read_bytes()


def best_word(server):
    return ask(server, "next", model="news", context="owls", k=1)["words"][0]["word"]


def listing(server):
    return server.get("/v1/models").json()


def names(server):
    return [model["name"] for model in listing(server)["models"]]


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
    old_fingerprint = live.get("/v1/models/news").json()["fingerprint"]
    (old_copy,) = (cache / "models").iterdir()
    assert list((cache / "spelling").glob(f"{old_fingerprint}*"))

    (folder / "news.ngram").write_bytes(new[: len(new) // 2])
    wait_until(lambda: "truncated" in str(listing(live)["failed"]))
    # Another service tidies the shared cache folder, and then no worker has the old model mapped.
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "empty.ngram").touch()
    with run_ngramd(models=tmp_path / "other", env=own_cache) as other:
        assert names(other) == []
        assert other.post("/v1/next", {}).status == 404
    kill_workers(live)
    assert best_word(live) == "hunt"

    heard, done = [], threading.Event()

    def keep_asking():
        while not done.wait(0.005):
            heard.append(live.post("/v1/next", {"model": "news", "context": "owls", "k": 1}))

    caller = threading.Thread(target=keep_asking)
    caller.start()
    try:
        with (folder / "news.ngram").open("ab") as file:
            file.write(new[len(new) // 2 :])
        wait_until(lambda: not old_copy.exists())
    finally:
        done.set()
        caller.join()
    assert {reply.status for reply in heard} == {200}
    assert {reply.json()["words"][0]["word"] for reply in heard} == {"hunt", "nap"}
    assert {best_word(live) for _ in range(20)} == {"nap"}
    assert listing(live)["failed"] == []
    wait_until(lambda: not list((cache / "spelling").glob(f"{old_fingerprint}*")))
    (copy,) = (cache / "models").glob("*/*.ngram")
    for worker in live.workers():
        mapped = {region.path for region in worker.memory_maps() if ".ngram" in region.path}
        assert mapped == {str(copy)}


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


def test_warnings_about_a_file_are_logged_as_json(live, folder):
    (folder / "closed.arpa").write_text(ARPA.replace("<unk>", "c"))
    wait_until(lambda: "closed" in names(live))
    (folder / "closed.arpa").unlink()
    records = map(json.loads, live.log().splitlines())
    assert any("closed.arpa: It has no <unk>" in record["event"] for record in records)


def test_the_folder_is_followed_while_a_model_cannot_be_mapped(tmp_path):
    def fail():
        raise OSError("Cannot allocate memory")

    looked = threading.Event()
    keeper = SimpleNamespace(step=looked.set, stop=looked.clear)
    watcher = Watcher(ServiceFolder(tmp_path), SimpleNamespace(refresh=fail), None, lambda: keeper)
    watcher.start()
    try:
        assert looked.wait(10)
    finally:
        watcher.stop()


def test_a_later_start_prepares_nothing_again(server, guarded):
    def seconds_preparing(service):
        return psutil.Process(service.process.pid).cpu_times().children_user

    earlier, later = sorted([server, guarded], key=seconds_preparing, reverse=True)
    assert seconds_preparing(earlier) > 0
    assert seconds_preparing(later) == 0


def test_the_starter_serves_until_a_model_arrives(tmp_path):
    with run_ngramd(cwd=tmp_path) as server:
        answer = ask(server, "next", context="the United", k=1)
        assert (answer["model"], answer["words"][0]["display"]) == ("starter", "States")
        (tmp_path / "models").mkdir()
        ngramd.train(["Owls hunt mice."], output=tmp_path / "models" / "mine.ngram")
        wait_until(lambda: ask(server, "next")["model"] == "mine")
