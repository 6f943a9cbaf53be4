"""Compiling, or loading from the cache, every kernel that a request or a new model file needs."""

import tempfile
from pathlib import Path

from ngramd.model import Model, import_arpa, mix, train
from ngramd.spelling.index.model_index import Dictionaries, index_model
from ngramd.spelling.languages.profiles import ANY_LANGUAGE
from ngramd.text.json_rows import json_rows

_SENTENCES = ["Owls hunt mice.", "Cats hunt birds."]
_TINY_ARPA = r"""\data\
ngram 1=3
ngram 2=1
\1-grams:
-1 <unk>
-1 <s> -1
-1 </s>
\2-grams:
-1 <s> </s>
\end\
"""


def compile_kernels() -> None:
    """Ask a tiny model each kind of question. The kernels are the same for every model."""
    json_rows({}, 0)
    _ask_everything(train(_SENTENCES, order=3))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "tiny.arpa")
        source.write_text(_TINY_ARPA)
        import_arpa(source, source.with_suffix(".ngram"))


def _ask_everything(model: Model) -> None:
    model.score(_SENTENCES, oov_penalty=1.0, detail=True)
    model.perplexity(_SENTENCES, adapt=True)
    model.probability([("owls", "hunt")])
    model.next("owls")
    mix([(model, 1)]).generate()
    model.next("owls", prefix="hnu", fuzzy=True, history="Voles dig.")
    model.rank([{"left": "owls", "candidates": ["hunt", "hnut"]}])
    model.correct(["Owls hnut mi"], glossary=["voles"], typing=True)
    model.segment(["owlshunt"])
    # The calls above skip this once the index is in the cache folder.
    index_model(model.scorer, ANY_LANGUAGE, Dictionaries([], complete=False, own=None))
    mix([(model, 0.5), (model, 0.5)]).next("owls", k=None)


if __name__ == "__main__":
    compile_kernels()
