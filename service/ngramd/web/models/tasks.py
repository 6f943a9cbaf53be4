"""The program that `jobs.py` runs: `python -m ngramd.web.models.tasks [TASK FILE]...`."""

import contextlib
import json
import logging.config
import sys
from collections.abc import Callable
from pathlib import Path

from ngramd.errors import InvalidInput, NgramdError, UnreadableFile
from ngramd.model import load
from ngramd.starter import starter_location, starter_path
from ngramd.web.logs import LOGGING, log_fault
from ngramd.web.models.sources import make_copy, printable


def _copy(source: Path) -> None:
    if source == starter_location():  # It is built in the cache folder, and needs no copy.
        starter_path()
    else:
        make_copy(source)


def _index(model: Path) -> None:
    load(model, verify=False).prepare_spelling()


def _replace(source: Path) -> None:
    copy = make_copy(source)
    with contextlib.suppress(NgramdError):  # The model can still score.
        copy.prepare_spelling()


def _attempt(task: Callable[[Path], None], source: Path) -> tuple[str, bool]:
    """What went wrong, if anything, and whether the same file would fail again."""
    try:
        task(source)
    except (NgramdError, OSError) as error:
        return printable(str(error))[:2000], isinstance(error, UnreadableFile | InvalidInput)
    except Exception as error:
        log_fault("preparing a model failed", error)
        return "This is a bug in ngramd. The log has its place.", True
    return "", False


if __name__ == "__main__":
    logging.config.dictConfig(LOGGING)
    tasks = {"copy": _copy, "index": _index, "replace": _replace}
    with contextlib.suppress(KeyboardInterrupt, BrokenPipeError):  # The service has ended.
        for task, name in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
            print(json.dumps(_attempt(tasks[task], Path(name))), flush=True)
