"""Converting an ARPA file once, into the cache folder."""

from importlib.metadata import version
from pathlib import Path

import xxhash
from filelock import FileLock

from ngramd.arpa.importing import import_arpa
from ngramd.errors import UnreadableFile
from ngramd.resources import cache_folder
from ngramd.store.contents import Contents
from ngramd.store.opening import open_contents


def open_converted(source: Path, verify: bool = True) -> Contents:
    """Open the file's conversion. One is kept for each path, until the file or ngramd changes."""
    try:
        status = source.stat()
    except OSError as error:
        raise UnreadableFile(f"Cannot read {source}: {error.strerror}. Check the path.") from None
    place = xxhash.xxh3_64_hexdigest(bytes(source.resolve()))
    state = f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}-{version('ngramd')}"
    folder = cache_folder("arpa")
    folder.mkdir(parents=True, exist_ok=True)
    converted = folder / f"{place}-{state}.ngram"
    with FileLock(folder / f"{place}.lock"):
        try:
            return open_contents(converted, verify)
        except UnreadableFile:  # not made yet, or damaged since
            for stale in folder.glob(f"{place}-*.ngram"):
                stale.unlink()
        import_arpa(source, converted)
        return open_contents(converted, verify=False)
