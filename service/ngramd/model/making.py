"""Loading, importing and training a model."""

import os
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ngramd.errors import InvalidInput
from ngramd.formats import importing
from ngramd.formats.opening import open_model
from ngramd.model.single import Model
from ngramd.store.file import damaged
from ngramd.store.names import PathName
from ngramd.text.locations import is_url, plain_name
from ngramd.text.tokenizer import Sentence
from ngramd.training.scratch import scratch_folder
from ngramd.training.trainer import Options, train_model


def load(path: PathName, *, verify: bool = True) -> Model:
    """Map a model file, which must not be overwritten in place while it is in use.

    A local file in another format is converted once, into the cache folder. A compressed model,
    and a file at a URL, go through a temporary copy.
    """
    name = os.fspath(path)
    contents = open_model(name, verify)
    try:
        model = Model(contents)
    except InvalidInput as error:
        reason = f"its default smoothing cannot be used ({error})"
        raise damaged(Path(plain_name(name)), reason) from None
    model.path = name if is_url(name) else str(Path(name).absolute())
    return model


def import_model(source: PathName, output: PathName, **options: Any) -> Model:
    """Convert a file in another format, with the options of `formats.importing.import_model`."""
    importing.import_model(source, output, **options)
    return load(output, verify=False)


import_arpa = import_model


def train(
    sentences: Iterable[Sentence] | None = None, *, output: PathName | None = None, **options: Any
) -> Model:
    """Train on sentences, `files` or both, with `Options`. Without `output`, no file is kept."""
    if output is not None:
        train_model(sentences, output, Options(**options), {})
        return load(output, verify=False)
    parent = options.get("temp_dir")
    with scratch_folder(os.fspath(parent)) if parent else tempfile.TemporaryDirectory() as folder:
        return train(sentences, output=f"{folder}/model.ngram", **options)
