"""Feed mutated count files and models of every format to their readers, with bounds checks on.

    python -m benchmarks.fuzzing.readers SECONDS [--readers NAME...] [--seed N]

SECONDS is for each reader. A file must be refused with an NgramdError, or give a model that
answers. Any other is a finding, and is kept in the --findings folder. `model` changes any bytes
of a model file; `description` changes its JSON or its levels, and then mends the checksum.
`kenlm` needs `build_binary` on the PATH.
"""

import argparse
import copy
import gzip
import itertools
import json
import logging
import os
import random
import re
import struct
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import xxhash

import ngramd
from tests.formats.binaries import LAYOUTS, WORDS, build_binary, build_sphinx, random_arpa

SENTENCES = ["owls hunt mice", "owls hunt voles at night", "möss nap", "owls nap <unk>"]
COUNT_FILES = [
    b"owls\t9\nhunt\t5\n<S> owls\t4\nowls hunt\t3\nowls hunt mice\t2\nmice </S>\t1\n",
    b'Title\nngram,freq\nowls hunt,30\n"yes , owls",2\nowls nap,"1,000"\n',
    b"owls hunt\t1990\t4\t2\nowls hunt\t1991\t1\t1\n_START_ owls\t1991\t3\t1\n",
    b"owls\t1990,4,2\t1991,1,1\nowls hunt\t1990,2,1\n",
    b"owls 3\nowls hunt 2\nowls hunt mice 1\n",
]
FRAGMENTS = [
    *(b"", b" ", b"\t", b"\n", b"\r", b"\0", b"\x0b", b"\xff", b"\xef\xbb\xbf", b"\\", b'"', b","),
    *(b"0", b"1", b"-0", b"-99", b"99", b"-1e308", b"1e999", b"-inf", b"nan", b"9" * 15, b"9" * 19),
    *(b"<s>", b"</s>", b"<unk>", b"<UNK>", b"owls", b"\\end\\", b"\\2-grams:", b"a " * 13, b";"),
]
VALUES = [
    *(
        None,
        True,
        False,
        0,
        1,
        -1,
        13,
        64,
        1.5,
        2**31,
        2**63,
        1e300,
        [],
        {},
        [1],
        [[0, 0]],
        {"k": 0},
    ),
    *("", "text", "counts", "arpa", "characters", "upper", "stored", "katz", {"katz": None}),
]
BINARIES = ["kenlm", "sphinx"]
PRELUDE = struct.Struct("<8sQQQ16s")


def mutate(content, choose):
    """Change a few bytes, fields or lines."""
    for _ in range(choose.choice([1, 1, 1, 2, 4])):
        unit = choose.choice([rb"(?s).", rb"\S+|\s", rb"\S+|\s", rb".*\n|.+"])
        parts = re.findall(unit, content) or [b""]
        here, there = choose.randrange(len(parts)), choose.randrange(len(parts))
        match choose.randrange(10):
            case 0:
                del parts[here:]
            case 1:
                parts[here] = choose.randbytes(1)
            case 2 | 3:
                parts[here], parts[there] = parts[there], parts[here]
            case 4 | 5:
                parts[here] = parts[there]
            case 6:
                parts.insert(here, choose.choice(FRAGMENTS))
            case _:
                parts[here] = choose.choice(FRAGMENTS)
        content = b"".join(parts)
    return content


def mutate_binary(content, choose):
    """Change a few bits or numbers. Most of a Sphinx file is a table of values, and is spared."""
    content = bytearray(content)
    for _ in range(choose.choice([1, 1, 1, 2, 4])):
        places = range(len(content))
        here, there = (
            choose.choice(choose.choice([places[:160], *[places[-8000:]] * 4])) for _ in "ab"
        )
        size = choose.choice([1, 4, 8, 12, 16, 200])
        match choose.randrange(6):
            case 0:
                content[here] ^= 1 << choose.randrange(8)
            case 1:
                content[here] = (content[here] + choose.choice([-1, 1])) % 256
            case 2:
                content[here : here + size] = choose.choice([b"\0", b"\xff", b"\x7f"]) * size
            case 3:
                content[here : here + size] = choose.randbytes(size)
            case 4:
                content[here : here + size] = content[there : there + size]
            case _:
                del content[here + 1 : here + 1 + size]
    return bytes(content)


def binary_samples(name, folder):
    models = [random_arpa(order, pruned=order == 4, sentences=20) for order in (2, 3, 4)]
    if name == "sphinx":
        return [build_sphinx(folder, arpa).read_bytes() for arpa in models]
    options = itertools.product(models, LAYOUTS, [[], ["-v"]])
    return [build_binary(folder, arpa, kind, *flags).read_bytes() for arpa, kind, flags in options]


def rewritten(content, change):
    """A model file after `change(description, levels)`, with a checksum that is right again."""
    magic, version, start, _, _ = PRELUDE.unpack_from(content)
    arrays, description = bytearray(content[:start]), json.loads(content[start:])
    offset, size = description["arrays"]["levels"]
    levels = np.frombuffer(arrays, np.int64, size // 8, offset)
    change(description, levels.reshape(description["order"] + 1, -1))
    rest = bytes(arrays[PRELUDE.size :]) + json.dumps(description).encode()
    size = PRELUDE.size + len(rest)
    return PRELUDE.pack(magic, version, start, size, xxhash.xxh3_128_digest(rest)) + rest


def places(tree):
    """Every (container, key) in a JSON value."""
    keys = tree if isinstance(tree, dict) else range(len(tree)) if isinstance(tree, list) else ()
    return [place for key in keys for place in [(tree, key), *places(tree[key])]]


def mutate_description(content, choose):
    """Change a few values, as a faulty writer might."""

    def change(description, levels):
        for _ in range(choose.choice([1, 1, 1, 2, 4])):
            step = choose.choice([-64, -8, -2, -1, 1, 2, 8, 64, 2**40])
            (here, key), (there, other) = choose.choices(places(description), k=2)
            match choose.randrange(6):
                case 0:
                    levels.flat[choose.randrange(levels.size)] += step
                case 1:
                    del here[key]
                case 2:
                    here[key] = copy.deepcopy(there[other])
                case 3 | 4 if type(here[key]) is int:
                    here[key] += step
                case _:
                    here[key] = copy.deepcopy(choose.choice(VALUES))

    return rewritten(content, change)


def question(model, folder):
    for name in model.info()["smoothings"]:
        chosen = model.using(name)
        logs = chosen.score([*SENTENCES, "", "zz owls"], detail=True).log10_probability
        assert not np.isnan(logs).any() and (logs < np.inf).all(), f"{name} gives {logs}"
        chosen.next("owls", k=3)
        total = sum(word.probability for word in chosen.next("owls hunt", k=None).words)
        if name not in ("mle", "stupid_backoff", "stored"):
            assert abs(total - 1) < 1e-6, f"{name} sums to {total}"
    model.generate(seed=0, max_tokens=5)
    model.export(folder / "export.arpa", force=True)
    try:
        ngramd.import_arpa(folder / "export.arpa", folder / "export.ngram", force=True)
    except ngramd.NgramdError as error:
        raise AssertionError("its export cannot be imported") from error


def readers(names, folder):
    """For each reader, its sound files and how it is called."""
    model = ngramd.train(SENTENCES, output=folder / "sound.ngram", order=3)
    model.export(folder / "sound.arpa")
    model.tune(SENTENCES[:2], output=folder / "tuned.ngram")
    ngramd.import_arpa(folder / "sound.arpa", folder / "stored.ngram")
    models = [(folder / f"{name}.ngram").read_bytes() for name in ("sound", "tuned", "stored")]
    (folder / "words.txt").write_text("\n".join(WORDS), "utf-8")

    def import_(path):
        options = {"word_list": folder / "words.txt", "force": True}
        return ngramd.import_model(path, folder / "imported.ngram", **options)

    return {
        **{name: (binary_samples(name, folder), import_) for name in BINARIES if name in names},
        "arpa": ([(folder / "sound.arpa").read_bytes()], import_),
        "counts": (COUNT_FILES, lambda path: ngramd.train(files=path, counts=True)),
        "model": (models, ngramd.load),
        "description": (models, ngramd.load),
    }


def fuzz(name, samples, read, seconds, choose, folder, findings):
    for sample in samples:  # sound files must pass, and compile the kernels
        (folder / "input").write_bytes(sample)
        question(read(folder / "input"), folder)
    outcomes, deadline = Counter(), time.monotonic() + seconds
    while time.monotonic() < deadline:
        sample, packed = choose.choice(samples), name != "description" and choose.random() < 0.05
        change = mutate_description if name == "description" else mutate
        change = mutate_binary if name in BINARIES else change
        content = change(gzip.compress(sample, mtime=0) if packed else sample, choose)
        path = folder / ("input.gz" if packed else "input")
        path.unlink(missing_ok=True)  # an earlier model may still map it
        path.write_bytes(content)
        try:
            question(read(path), folder)
            outcomes["read"] += 1
        except ngramd.NgramdError:
            outcomes["refused"] += 1
        except Exception:
            outcomes["findings"] += 1
            findings.mkdir(parents=True, exist_ok=True)
            kept = findings / f"{name}-{outcomes['findings']}{path.suffix}"
            kept.write_bytes(content)
            print(kept, traceback.format_exc(-1), file=sys.stderr)
    print(name, dict(outcomes))
    return outcomes["findings"]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("seconds", type=float)
    names = ["arpa", *BINARIES, "counts", "model", "description"]
    parser.add_argument("--readers", nargs="+", choices=names, default=names)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--findings", type=Path, default=Path("fuzz-findings"))
    given = parser.parse_args()
    os.environ["NUMBA_BOUNDSCHECK"] = "1"  # ngramd imports Numba on first use
    logging.disable(logging.WARNING)
    warnings.simplefilter("error", RuntimeWarning)
    choose, found = random.Random(given.seed), 0
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = readers(given.readers, folder)
        for reader in given.readers:
            found += fuzz(reader, *cases[reader], given.seconds, choose, folder, given.findings)
    sys.exit(found > 0)


if __name__ == "__main__":
    main()
