"""However a run ends, the old model stays whole."""

import resource
import signal
import subprocess

import pytest

import ngramd
from tests.processes import NGRAMD, heed_ctrl_c
from tests.servers import wait_until


@pytest.fixture
def old_model(tmp_path):
    path = tmp_path / "model.ngram"
    ngramd.train(["owls hunt"], output=path)
    before = path.read_bytes()
    yield path
    assert path.read_bytes() == before


def retrain(corpus, output, **options):
    command = [*NGRAMD, "train", corpus, "--output", output, "--force"]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


# Temporary files lie two folders down, and the model in the making one.
@pytest.mark.parametrize("files", [".ngramd-*/.ngramd-*/*", ".ngramd-*/[0-9a-f]*"])
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal(corpus, old_model, stop, files):
    process = retrain(corpus, old_model, preexec_fn=heed_ctrl_c)
    wait_until(lambda: list(old_model.parent.glob(files)), timeout=300)
    process.send_signal(stop)
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    if stop == signal.SIGKILL:
        assert list(old_model.parent.rglob("*.ngram")) == [old_model]
    else:
        assert list(old_model.parent.iterdir()) == [old_model]


# The first size stops the records' file, and the second only the model's.
@pytest.mark.parametrize("megabytes", [20, 180])
def test_no_room_to_write(corpus, old_model, megabytes):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (megabytes << 20, megabytes << 20))

    message = retrain(corpus, old_model, preexec_fn=limit_files).communicate()[1]
    assert "No room is left" in message
    assert "Traceback" not in message
    assert list(old_model.parent.iterdir()) == [old_model]
