"""A model is paged in from its file, which is what lets it be larger than memory."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import ngramd

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and limits memory")

# The limit covers all that a process allocates, but not the pages of a file that it only reads.
SCORE_WITHIN_A_LIMIT = """
import os, resource, sys, ngramd, psutil, pytest
small, large, sentence = sys.argv[1:]
ngramd.load(small).score([sentence])
limit = psutil.Process().memory_info().data + os.path.getsize(large) // 4
resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
with pytest.raises(MemoryError):
    open(large, "rb").read()
print(ngramd.load(large).score([sentence]).log10_probability.tolist())
"""


def test_a_model_four_times_what_may_be_allocated_is_verified_and_scored(uncapped, tmp_path):
    small, sentence = tmp_path / "small.ngram", "w0 w1 w7 w0 w49000"
    ngramd.train([sentence], output=small)
    expected = ngramd.load(uncapped).score([sentence]).log10_probability.tolist()
    command = [sys.executable, "-c", SCORE_WITHIN_A_LIMIT, small, uncapped, sentence]
    assert json.loads(subprocess.check_output(command)) == expected


def test_past_half_of_memory_it_is_paged_in_without_reading_ahead(tmp_path, monkeypatch):
    path = tmp_path / "owls.ngram"
    expected = ngramd.train(["owls hunt mice"]).score(["owls hunt"]).log10_probability
    monkeypatch.setattr("ngramd.store.file.available_memory", lambda: 1000)
    model = ngramd.train(["owls hunt mice"], output=path)
    assert model.score(["owls hunt"]).log10_probability == expected
    mapping = Path("/proc/self/smaps").read_text().partition(str(path))[2]
    flags = mapping.partition("VmFlags:")[2].partition("\n")[0].split()
    assert "rr" in flags  # random reads
    assert "hg" not in flags  # huge pages
