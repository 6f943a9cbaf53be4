"""Opening a model in any format, at a path or a URL."""

import contextlib
import functools
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from ngramd.disk_cache import derived_path, file_state, open_derived
from ngramd.errors import UnreadableFile
from ngramd.formats.importing import import_model
from ngramd.store.contents import Contents
from ngramd.store.file import MAGIC
from ngramd.store.names import MODEL_SUFFIX, PathName
from ngramd.store.opening import open_contents
from ngramd.text.files import local_copy, read_chunks
from ngramd.text.locations import is_url, plain_name

_CONVERTED = f"converted{MODEL_SUFFIX}"


def open_model(path: str, verify: bool = True) -> Contents:
    """A local file in another format is converted once, into the cache folder."""
    if not needs_conversion(path):
        with local_copy(path) as file:
            return open_contents(file, verify)
    convert = functools.partial(import_model, path, progress=sys.stderr.isatty())
    if not is_url(path):
        read = functools.partial(open_contents, verify=verify)
        return open_derived(converted_path(Path(path)), convert, read)
    with tempfile.TemporaryDirectory() as folder:
        convert(Path(folder, _CONVERTED))
        return open_contents(Path(folder, _CONVERTED), verify=False)


def needs_conversion(path: PathName) -> bool:
    """Whether a file is neither named as an ngramd model nor starts as one."""
    if plain_name(str(path)).suffix.lower() == MODEL_SUFFIX:
        return False
    with contextlib.suppress(UnreadableFile):  # Whoever opens it next will give the reason.
        return next(read_chunks(str(path), len(MAGIC)), b"") != MAGIC
    return True


def converted_path(source: Path) -> Path:
    return derived_path(_CONVERTED, file_state(source), version("ngramd"))
