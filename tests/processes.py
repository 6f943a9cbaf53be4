"""Running a command to its end, and learning what it cost."""

import signal
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

NGRAMD = (sys.executable, "-m", "ngramd")

# A child inherits its parent's peak memory, so a small process stands between them.
_MEASURE = """
import resource, subprocess, sys
status = subprocess.call(sys.argv[2:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
open(sys.argv[1], "w").write(str(peak * (1 if sys.platform == "darwin" else 1024)))
sys.exit(status)
"""


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int  # resident


def heed_ctrl_c():
    """For `preexec_fn`. Tests that a shell runs in the background would pass on its deafness."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def run_measured(*command):
    with tempfile.NamedTemporaryFile("r") as peak:
        started = time.perf_counter()
        arguments = [sys.executable, "-S", "-c", _MEASURE, peak.name, *map(str, command)]
        result = subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        seconds = time.perf_counter() - started
        if result.returncode:
            raise RuntimeError(f"{command} failed:\n{result.stderr.decode()[-2000:]}")
        return Cost(seconds, int(peak.read()))
