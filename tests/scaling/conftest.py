import numpy as np
import pytest

import ngramd


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Six million tokens, of which one word is a fifth."""
    random = np.random.default_rng(6)
    ids = random.integers(50_000, size=(300_000, 20)) ** 2 // 50_000 + 1
    ids[random.random(ids.shape) < 0.22] = 0
    words = np.array([f"w{number}" for number in range(50_001)], object)
    path = tmp_path_factory.mktemp("corpus") / "corpus.txt"
    path.write_text("".join(" ".join(line) + "\n" for line in words[ids].tolist()))
    return path


@pytest.fixture(scope="session")
def uncapped(corpus):
    path = corpus.with_name("uncapped.ngram")
    ngramd.train(files=corpus, output=path)
    return path
