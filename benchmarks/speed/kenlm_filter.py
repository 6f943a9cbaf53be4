"""The quickest filter that a user of `kenlm` would write: orjson, and a fork for each core.

    python kenlm_filter.py MODEL.binary RECORDS.jsonl raw|tokenised MAX_PERPLEXITY

Each worker reads its own ranges of the file. It imports nothing of ngramd's, so as to start fast.
"""

import multiprocessing
import os
import re
import sys
from pathlib import Path

import kenlm
import orjson

RANGE_BYTES = 1 << 20
TOKEN = re.compile(r"\w+(?:['’]\w+|(?<=\d)[.,]\d+)*|\S")  # as in workbench.py


def filter_range(start):
    with RECORDS.open("rb") as file:
        if start:
            file.seek(start - 1)
            file.readline()
        size = start + RANGE_BYTES - file.tell()
        lines = (file.read(size - 1) + file.readline()).splitlines() if size > 0 else []
    kept, score = [], MODEL.score
    for line in lines:
        record = orjson.loads(line)
        text = record["text"]
        if IS_RAW:
            text = "\n".join([" ".join(TOKEN.findall(each)) for each in text.lower().split("\n")])
        sentences = text.split("\n")
        tokens = text.count(" ") + 2 * len(sentences)
        record["perplexity"] = perplexity = 10 ** (-sum(map(score, sentences)) / tokens)
        if perplexity <= MOST:
            kept.append(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE))
    return b"".join(kept)


if __name__ == "__main__":
    MODEL, RECORDS = kenlm.Model(sys.argv[1]), Path(sys.argv[2])
    IS_RAW, MOST = sys.argv[3] == "raw", float(sys.argv[4])
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        starts = range(0, RECORDS.stat().st_size, RANGE_BYTES)
        sys.stdout.buffer.writelines(pool.imap(filter_range, starts))
