from concurrent.futures import ThreadPoolExecutor

import pytest

import ngramd


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("NGRAMD_CACHE_DIR", str(tmp_path))
    return tmp_path / "derived"


@pytest.fixture
def path(corpus, tmp_path):
    ngramd.train(corpus, order=2, language="mul", output=tmp_path / "model.ngram")
    return tmp_path / "model.ngram"


def test_workers_share_one_index_whatever_their_smoothing(folder, path):
    def prepare(smoothing):
        ngramd.load(path).using(smoothing).prepare_spelling()
        [index] = folder.glob("*/spelling.index")
        return index, index.stat().st_mtime_ns

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(prepare, ["mle", "katz", "laplace", None]))) == 1


def test_a_mixture_has_no_index_of_its_own(folder, path):
    models = [
        ngramd.load(path),
        *(ngramd.train([text], order=2) for text in ("voles burrow", "bats")),
    ]
    for model in models:
        model.prepare_spelling()
    before = set(folder.glob("*/*.index"))
    for parts in [models[:2], models[1:], models[::-1]]:
        mixture = ngramd.mix([(part, 1 / len(parts)) for part in parts])
        assert mixture.correct(["voles burow"], glossary=["Zorblax"])[0].text == "voles burrow"
        assert mixture.segment(["volesburrow"])[0].words == ["voles", "burrow"]
    assert set(folder.glob("*/*.index")) == before


def test_a_damaged_index_is_replaced(folder, path):
    ngramd.load(path).prepare_spelling()
    [index] = folder.glob("*/spelling.index")
    whole = index.read_bytes()
    index.unlink()
    index.write_bytes(whole[:200] + bytes(1000) + whole[1200:])
    assert ngramd.load(path).correct(["owls hnut"])[0].text == "owls hunt"
    assert [file.read_bytes() for file in folder.glob("*/spelling.index")] == [whole]
