import sys
from pathlib import Path

import pytest

import ngramd


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_it_is_paged_in_without_reading_ahead(tmp_path, monkeypatch):
    path = tmp_path / "owls.ngram"
    expected = ngramd.train(["owls hunt mice"]).score(["owls hunt"]).log10_probability
    monkeypatch.setattr("ngramd.store.file.available_memory", lambda: 1000)
    model = ngramd.train(["owls hunt mice"], output=path)
    assert model.score(["owls hunt"]).log10_probability == expected
    mapping = Path("/proc/self/smaps").read_text().partition(str(path))[2]
    flags = mapping.partition("VmFlags:")[2].partition("\n")[0].split()
    assert "rr" in flags  # random reads
    assert "hg" not in flags  # huge pages
