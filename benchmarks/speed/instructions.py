"""Instructions a token in scoring a batch, beside `kenlm`. It is the same on any x86-64 machine.

    python -m benchmarks.speed.instructions MODEL.ngram KENLM.binary HELD_OUT.txt

It needs valgrind, and compiles the kernels as the image does. HELD_OUT is tokenised as the models'
text was. Each side runs twice, and the runs differ only by four passes over the sentences.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile

SENTENCES, PASSES = 10_000, 4

_RUN = """
import itertools, sys
sentences = list(itertools.islice(open(sys.argv[2], encoding="utf-8"), {sentences}))
{load}
score(sentences[:2])
for _ in range(int(sys.argv[3])):
    score(sentences)
print(sum(len(sentence.split()) + 1 for sentence in sentences))
"""
_LOAD = {
    "ngramd": "import ngramd; score = ngramd.load(sys.argv[1], verify=False).score",
    "kenlm": "import kenlm; one = kenlm.Model(sys.argv[1]).score\n"
    "score = lambda batch: list(map(one, batch))",
}
_AS_THE_IMAGE = {"NUMBA_CPU_NAME": "x86-64-v3", "NUMBA_CPU_FEATURES": "", "PYTHONHASHSEED": "0"}


def instructions_a_token(side, model, held_out):
    script = _RUN.format(sentences=SENTENCES, load=_LOAD[side])
    command = [sys.executable, "-c", script, model, held_out]

    def run(*words):
        environment = os.environ | _AS_THE_IMAGE
        return subprocess.run(words, env=environment, check=True, capture_output=True, text=True)

    def count(passes):
        with tempfile.NamedTemporaryFile() as output:
            options = "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={output.name}"
            report = run("valgrind", *options, *command, str(passes)).stderr
        return int(re.search(r"I\s+refs:\s+([\d,]+)", report)[1].replace(",", ""))

    tokens = int(run(*command, "0").stdout)  # This compiles the kernels, at full speed.
    return (count(PASSES) - count(0)) / (PASSES * tokens)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for name in "model", "binary", "held_out":
        parser.add_argument(name)
    given = parser.parse_args()
    for side, model in ("ngramd", given.model), ("kenlm", given.binary):
        print(f"{side}: {instructions_a_token(side, model, given.held_out):.0f}", flush=True)
