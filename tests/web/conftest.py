import pytest

import ngramd
from ngramd.disk_cache import cache_folder
from tests.servers import run_ngramd
from tests.web.corpora import ARPA, CORPORA, KEY, ORIGIN


@pytest.fixture(scope="session")
def new_cache(tmp_path_factory):
    """Makes the environment for an empty cache folder that shares the compiled kernels."""

    def make():
        folder = tmp_path_factory.mktemp("cache")
        cache_folder("kernels").mkdir(parents=True, exist_ok=True)
        (folder / "kernels").symlink_to(cache_folder("kernels"))
        return {"NGRAMD_CACHE_DIR": folder}

    return make


@pytest.fixture(scope="session")
def cache(new_cache):
    return new_cache()


@pytest.fixture(scope="session")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    for name, (sentences, options) in CORPORA.items():
        ngramd.train(sentences, output=folder / f"{name}.ngram", **options)
    (folder / "stored.arpa").write_text(ARPA)
    (folder / "README.md").write_text("Not a model.")
    return folder


@pytest.fixture(scope="session")
def server(models, cache):
    with run_ngramd("--default-model", "abc", models=models, workers=2, env=cache) as running:
        yield running


@pytest.fixture(scope="session")
def guarded(models, cache):
    """A server with keys, an allowed origin and tiny limits, all set by variables."""
    settings = {
        "API_KEYS": f"another-key,{KEY}",
        "CORS_ORIGINS": ORIGIN,
        "CLIENT_TIMEOUT": 1,
        "KEEP_ALIVE": 1,
        "MAX_BODY_BYTES": 1000,
        "MAX_STREAM_BYTES": 2000,
        "MAX_NESTING": 6,
        "MAX_SENTENCES": 3,
        "MAX_TOKENS": 4,
        "MAX_ROWS": 5,
        "MAX_K": 3,
        "MAX_CANDIDATES": 2,
        "MAX_MIXTURE_SIZE": 2,
        "MAX_GENERATED_TOKENS": 60,
    }
    env = cache | {f"NGRAMD_{name}": value for name, value in settings.items()}
    with run_ngramd(models=models, env=env) as running:
        yield running
