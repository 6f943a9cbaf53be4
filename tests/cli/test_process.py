import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.processes import NGRAMD, heed_ctrl_c

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def start(*arguments):
    return subprocess.Popen([*NGRAMD, *arguments], preexec_fn=heed_ctrl_c, **PIPES)


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "ngramd", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numba", "numpy", "flask"}


def test_a_pipe_is_answered_line_by_line_and_may_close_early(ngramd):
    with start("score", "abc.ngram") as process:
        process.stdin.write(b"a b\n")
        process.stdin.flush()
        assert process.stdout.readline().endswith(b"\ta b\n")
        process.stdout.close()
        process.stdin.write(b"a c\n")
        process.stdin.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_old_model_and_no_litter(ngramd, number):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with start("train", "-", "-o", "abc.ngram", "--force") as process:
        while not list(Path().glob(".ngramd-*/*/*")):
            assert process.poll() is None
            time.sleep(0.02)
        process.send_signal(number)
        assert process.wait(30) == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
