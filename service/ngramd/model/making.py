"""Loading, importing and training a model."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ngramd.arpa.converted import open_converted
from ngramd.arpa.importing import import_arpa as convert_arpa
from ngramd.errors import InvalidInput
from ngramd.model.single import Model
from ngramd.store.file import damaged
from ngramd.store.names import PathName, is_arpa
from ngramd.store.opening import open_contents
from ngramd.text.files import is_compressed, is_url, read_chunks
from ngramd.text.sources import BLOCK_BYTES
from ngramd.text.tokenizer import Sentence
from ngramd.training.scratch import scratch_folder
from ngramd.training.trainer import Options, train_model


def load(path: PathName, *, verify: bool = True) -> Model:
    """Map a model file, which must not be overwritten in place while it is in use.

    A local ARPA file is converted once, into the cache folder. A compressed model, and a file at a
    URL, go through a temporary copy.
    """
    name = os.fspath(path)
    model = _load(name, verify)
    model.path = name if is_url(name) else str(Path(name).absolute())
    return model


def _load(name: str, verify: bool) -> Model:
    if is_arpa(name) and not is_url(name):
        return Model(open_converted(Path(name), verify))
    if not is_url(name) and not is_compressed(name):
        return _open(Path(name), verify)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"{Path(name).name.partition('.')[0] or 'model'}.ngram")
        if is_arpa(name):
            return import_arpa(name, copy)
        with copy.open("wb") as file:
            file.writelines(read_chunks(name, BLOCK_BYTES))
        return _open(copy, verify)


def _open(path: Path, verify: bool) -> Model:
    contents = open_contents(path, verify)
    try:
        return Model(contents)
    except InvalidInput as error:
        raise damaged(path, f"its default smoothing cannot be used ({error})") from None


def import_arpa(source: PathName, output: PathName, **options: Any) -> Model:
    """Convert an ARPA file, with the options of `ngramd.arpa.importing.import_arpa`."""
    convert_arpa(source, output, **options)
    return load(output, verify=False)


def train(
    sentences: Iterable[Sentence] | None = None, *, output: PathName | None = None, **options: Any
) -> Model:
    """Train on sentences, `files` or both, with `Options`. Without `output`, no file is kept."""
    if output is not None:
        train_model(sentences, output, Options(**options))
        return load(output, verify=False)
    parent = options.get("temp_dir")
    with scratch_folder(os.fspath(parent)) if parent else tempfile.TemporaryDirectory() as folder:
        return train(sentences, output=f"{folder}/model.ngram", **options)
