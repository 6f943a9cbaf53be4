"""Loading, importing and training a model."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ngramd.errors import InvalidInput
from ngramd.formats import importing
from ngramd.formats.opening import open_model
from ngramd.model.single import Model
from ngramd.spelling.dictionary.attachments import read_dictionaries
from ngramd.store.file import damaged
from ngramd.store.names import PathName
from ngramd.text.locations import is_url, plain_name
from ngramd.text.tokenizer import Sentence
from ngramd.training.attaching import save_with_attachments
from ngramd.training.destination import Destination
from ngramd.training.scratch import scratch_folder
from ngramd.training.trainer import Options, train_model

Dictionaries = PathName | Sequence[PathName]


def load(path: PathName, *, verify: bool = True) -> Model:
    """Map a model file, which must not be overwritten in place while it is in use.

    A local file in another format is converted once, into the cache folder. A compressed model,
    and a file at a URL, go through a temporary copy.
    """
    name = os.fspath(path)
    contents = open_model(name, verify)
    try:
        return Model(contents, name if is_url(name) else str(Path(name).absolute()))
    except InvalidInput as error:
        reason = f"its default smoothing cannot be used ({error})"
        raise damaged(Path(plain_name(name)), reason) from None


def import_model(
    source: PathName, output: PathName, *, dictionary: Dictionaries = (), **options: Any
) -> Model:
    """Convert a file in another format, with the options of `formats.importing.import_model`."""
    attachments = _attachments(dictionary, options.get("encoding", "utf-8"))
    importing.import_model(source, output, attachments=attachments, **options)
    return load(output, verify=False)


import_arpa = import_model


def train(
    sentences: Iterable[Sentence] | None = None,
    *,
    output: PathName | None = None,
    dictionary: Dictionaries = (),
    **options: Any,
) -> Model:
    """Train on sentences, `files` or both, with `Options`. Without `output`, no file is kept.

    With a `base` and no text, the result is that model with a dictionary or a language added.
    """
    if output is None:
        parent = options.get("temp_dir")
        scratch = scratch_folder(os.fspath(parent)) if parent else tempfile.TemporaryDirectory()
        with scratch as folder:
            output = f"{folder}/model.ngram"
            return train(sentences, output=output, dictionary=dictionary, **options)
    settings = Options(**options)
    attachments = _attachments(dictionary, settings.encoding)
    if sentences is None and settings.base and not settings.counts_anything:
        destination = Destination(output, settings.force)
        base = open_model(os.fspath(settings.base))
        save_with_attachments(base, attachments, settings.language, destination)
    else:
        train_model(sentences, output, settings, attachments)
    return load(output, verify=False)


def _attachments(dictionary: Dictionaries, encoding: str) -> dict[str, bytes]:
    paths = [dictionary] if isinstance(dictionary, str | os.PathLike) else dictionary
    return read_dictionaries(paths, encoding)
