"""The cache of derived files."""

import gc
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import ngramd
from ngramd import disk_cache
from ngramd.disk_cache import derived_path, evict, open_derived

HOUR, DAY = 3600, 24 * 3600


@pytest.fixture(autouse=True)
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(tmp_path))
    return tmp_path


def read(path):
    if not path.exists() or not (content := path.read_bytes()).startswith(b"whole"):
        raise ngramd.UnreadableFile(path)
    return content


def write(path):
    path.write_bytes(b"whole".ljust(100))


def age(entry, seconds):
    os.utime(entry, (time.time() - seconds,) * 2)


def entry(key, unused_for):
    path = derived_path("file", key)
    open_derived(path, write, read)
    age(path.parent, unused_for)
    return path


def test_one_caller_builds_while_the_others_wait():
    built = []

    def build(path):
        built.append(path.name)
        time.sleep(0.05)
        write(path)

    with ThreadPoolExecutor(4) as pool:
        found = pool.map(lambda _: open_derived(derived_path("file", 1), build, read), range(4))
        assert set(found) == {b"whole".ljust(100)}
    assert built == ["file"]


def test_a_damaged_file_is_built_again_and_a_failed_build_leaves_nothing():
    def fail(path):
        write(path)
        raise ZeroDivisionError

    path = entry(1, 0)
    path.write_bytes(b"damaged")
    with pytest.raises(ZeroDivisionError):
        open_derived(path, fail, read)
    assert [file.read_bytes() for file in path.parent.rglob("file")] == [b"damaged"]
    assert open_derived(path, write, read).startswith(b"whole")


def test_the_least_recently_used_entries_go_first(monkeypatch):
    paths = [entry(hours, hours * HOUR) for hours in (4, 3, 2, 1)]
    open_derived(paths[0], write, read)
    monkeypatch.setenv("NGRAMD_CACHE_DIR_BYTES", "250")
    entry("new", 0)
    assert [path.exists() for path in paths] == [True, False, True, True]


def test_what_is_mapped_or_being_built_stays(monkeypatch):
    mapped, building = derived_path("m.ngram"), entry("building", DAY)
    model = open_derived(mapped, lambda path: ngramd.train(["a b"], output=path), ngramd.load)
    age(mapped.parent, 365 * DAY)
    monkeypatch.setenv("NGRAMD_CACHE_DIR_BYTES", "0")
    with disk_cache.try_lock(building.parent / ".lock"):
        evict()
    assert mapped.exists() and building.exists()
    del model
    gc.collect()
    evict()
    assert not mapped.exists() and not building.exists()


def test_kernels_go_for_their_age_and_not_for_their_version(root):
    imported = disk_cache.kernel_folder("a" * 16)
    recent, old, foreign = (root / "kernels" / name for name in ("b" * 16, "c" * 16, "notes"))
    for folder, days in (imported, 99), (recent, 29), (old, 31), (foreign, 99):
        folder.mkdir(parents=True)
        age(folder, days * DAY)
    evict()
    assert set((root / "kernels").iterdir()) == {imported, recent, foreign}


def test_a_bad_folder_or_bound_is_explained(monkeypatch):
    entry(1, DAY)
    monkeypatch.setenv("NGRAMD_CACHE_DIR_BYTES", "lots")
    with pytest.raises(ngramd.InvalidInput, match="whole number of bytes"):
        entry(2, 0)
    monkeypatch.setenv("NGRAMD_CACHE_DIR", __file__)
    with pytest.raises(ngramd.NgramdError, match="Set NGRAMD_CACHE_DIR"):
        entry(3, 0)
