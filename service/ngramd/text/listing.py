"""Listing the files that names, patterns, folders and URLs stand for."""

import glob
import os
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePath

from ngramd.errors import UnreadableFile
from ngramd.text.locations import STDIN, display_name, is_url, is_web, locate, reporting_unreadable


def expand(inputs: Iterable[str | os.PathLike[str]]) -> list[str]:
    """The files, in order. "-" is standard input. An archive is one file until it is opened."""
    paths = []
    for given in inputs:
        name = os.fspath(given)
        with reporting_unreadable(name):
            found = _remote_files(name) if is_url(name) else _local_files(name)
        if not found:
            raise UnreadableFile(f"There are no files in {display_name(name)}.")
        paths += found
    return paths


def is_hidden(relative_path: PurePath) -> bool:
    return any(step.startswith(".") and step != ".." for step in relative_path.parts)


def _local_files(name: str) -> list[str]:
    if name == STDIN:
        return [name]
    path = Path(name).absolute()
    if path.is_dir():
        return sorted(map(str, _walk([path], set())))
    if path.exists() or not glob.has_magic(name):
        path.stat()
        return [str(path)]
    matches = glob.glob(name, recursive=True)  # noqa: PTH207
    files = [Path(match).absolute() for match in matches if not Path(match).is_dir()]
    return sorted(map(str, _walk(files, set())))


def _walk(paths: Iterable[Path], seen: set[Path]) -> Iterator[Path]:
    """The files under some paths. Links are followed, but nothing is visited twice."""
    for path in sorted(paths, key=lambda path: (path.is_symlink(), path)):
        if (target := path.resolve()) in seen:
            continue
        seen.add(target)
        if path.is_dir():
            children = [child for child in path.iterdir() if not child.name.startswith(".")]
            yield from _walk(children, seen)
        elif path.is_file() or not path.exists():  # A broken link fails when it is opened.
            yield path


def _remote_files(url: str) -> list[str]:
    if is_web(url):
        return [url]
    file_system, path = locate(url)
    if glob.has_magic(path) and not file_system.exists(path):
        matches = file_system.glob(path, detail=True)
        found = [file for file, info in matches.items() if info["type"] == "file"]
    elif (info := file_system.info(path))["type"] == "directory":
        found = [
            file
            for file in file_system.find(path)
            if not is_hidden(PurePath(file).relative_to(info["name"])) and not file.endswith("/")
        ]
    else:
        return [url]
    return sorted(map(file_system.unstrip_protocol, found))
