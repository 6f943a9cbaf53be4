"""A small model of each kind, and questions for it. This runs under the first release too.

    python tests/store/version_1.py FOLDER > tests/store/version_1.json

With that release's `service` folder on the path, it records what the release wrote and answered.
"""

import hashlib
import json
import struct
import sys
from pathlib import Path

import ngramd

KINDS = ["words", "characters", "whitespace", "pruned", "tuned", "counts", "arpa", "kana"]
PRELUDE = struct.Struct("<8sQQQ16s")

# One context is wide enough for the search tiers and the stored normalisers. Every count is even,
# so all discounts fall back and no stored number depends on the platform's logarithm.
TEXT = ["Owls saw Ångström's extraordinarily long list", *(f"owls saw {n}" for n in range(20))] * 2
KANA = ["owls でコーヒーを infor\u00admation", "น้ำดี col·legi donʼt owls\u200bsaw İzin"] * 2
QUESTIONS = ["Owls saw 7", "saw ÅNGSTRÖM’S voles", "owls", *KANA[:2], "information コ"]
PROSE = "Owls saw 3. Owls۔ Saw 7。owls"
COUNTS = "owls\t8\nsaw\t4\nowls saw\t4\nowls nap\t2\n"
ARPA = """\\data\\
ngram 1=4
ngram 2=2

\\1-grams:
-2\t<unk>
-99\t<s>\t-1
-1\t</s>
-1\towls\t-2

\\2-grams:
-1\t<s> owls
0\towls </s>

\\end\\
"""


def write(kind, path):
    source = path.with_suffix(".arpa" if kind == "arpa" else ".tsv")
    source.write_text(ARPA if kind == "arpa" else COUNTS)
    if kind == "arpa":
        ngramd.import_arpa(source, path, tokenizer="words")
    elif kind == "counts":
        ngramd.train(files=source, counts=True, output=path)
    else:
        options = {
            "characters": {"tokenizer": kind},
            "whitespace": {"tokenizer": kind},
            "pruned": {"prune": [0, 0, 2]},
        }
        text = TEXT + KANA * (kind in ("kana", "characters"))
        ngramd.train(text, order=3, output=path, **options.get(kind, {}))


def read(path):
    """A file's description and its arrays' bytes, read without the library."""
    data = path.read_bytes()
    description = json.loads(data[PRELUDE.unpack_from(data)[2] :])
    return description, {
        name: data[at:][:size] for name, (at, size) in description["arrays"].items()
    }


def digest(arrays):
    return hashlib.sha256(b"".join(arrays[name] for name in sorted(arrays))).hexdigest()[:32]


def answers(model):
    """Katz is left out, as its unigrams have changed since."""
    methods = [name for name in model.info()["smoothings"] if name not in ("katz", "mle")]
    scores = {m: model.score(QUESTIONS, smoothing=m).log10_probability.sum() for m in methods}
    return {
        "scores": {"default": model.score(QUESTIONS).log10_probability.sum()} | scores,
        "tokens": "|".join(model.score(QUESTIONS, detail=True).terms.token),
        "next": " ".join(word.display for word in model.next("owls saw", 4).words),
        "sentences": model.document_perplexities([PROSE], prose=True)[0].sentences,
    }


def record(kind, path):
    write(kind, path)
    if kind == "tuned":
        ngramd.load(path).tune(QUESTIONS[:3], methods=["kneser_ney"], output=path, force=True)
    description, arrays = read(path)
    return {"description": description, "digest": digest(arrays), **answers(ngramd.load(path))}


if __name__ == "__main__":
    records = (f'"{k}": {json.dumps(record(k, Path(sys.argv[1], f"{k}.ngram")))}' for k in KINDS)
    print("{", ",\n".join(records), "}", sep="\n")
