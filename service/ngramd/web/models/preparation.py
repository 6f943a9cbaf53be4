"""Copying or converting one model file, verifying it and indexing its spelling.

This runs as a process of its own, so that its time and memory never burden a worker.
"""

import logging.config
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from ngramd.errors import NgramdError, OutOfRoom
from ngramd.formats.importing import import_model
from ngramd.model import is_arpa, load, model_name
from ngramd.text.files import read_chunks
from ngramd.web.logs import LOGGING, log_fault
from ngramd.web.models import copies

STILL_CHANGING = "It is still being written. It will be served once it is whole."

_CHUNK_BYTES = 1 << 22
_BAD_FILE, _BAD_MOMENT = 3, 4  # exit statuses


class Failure(NamedTuple):
    reason: str
    lasting: bool  # whether the same file would fail again


class Preparation:
    def __init__(self, source: Path, key: str, drafts: Path) -> None:
        self._draft = Path(tempfile.mkdtemp(dir=drafts))
        command = [sys.executable, "-P", "-m", __name__, str(source), key, str(self._draft)]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE)

    @property
    def running(self) -> bool:
        return self._process.poll() is None

    def finish(self) -> Failure | None:
        """Stop the process if it still runs, clear up, and say what went wrong."""
        self._process.kill()
        reason = self._process.communicate()[0].decode(errors="replace")
        shutil.rmtree(self._draft, ignore_errors=True)
        if (status := self._process.returncode) == 0:
            return None
        unexplained = f"Preparing it ended with status {status}. Check the log and free memory."
        return Failure(reason or unexplained, lasting=status == _BAD_FILE)


def prepare(source: Path, key: str, draft: Path) -> None:
    copy = draft / f"{model_name(source)}.ngram"  # errors then name the operator's file
    if is_arpa(source):
        import_model(source, copy)
    else:
        with copy.open("wb") as file:
            file.writelines(read_chunks(str(source), _CHUNK_BYTES))
    if copies.key_of(source) != key:
        raise NgramdError(STILL_CHANGING)
    model = load(copy)
    model.prepare_spelling()
    copy.rename(draft / copies.MODEL_FILE)
    copies.keep(draft, key, source, model.fingerprint)


def _main(source: str, key: str, draft: str) -> int:
    logging.config.dictConfig(LOGGING)
    try:
        prepare(Path(source), key, Path(draft))
    except (NgramdError, OSError) as error:
        sys.stdout.buffer.write(str(error).encode(errors="replace")[:2000])
        return _BAD_MOMENT if isinstance(error, OutOfRoom | OSError) else _BAD_FILE
    except Exception as error:
        log_fault("preparing a model failed", error)
        return _BAD_FILE
    except KeyboardInterrupt:
        return _BAD_MOMENT
    return 0


if __name__ == "__main__":
    sys.exit(_main(*sys.argv[1:]))
