"""How kernels are compiled and cached, and the array types that they take."""

import functools
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
import xxhash
from numpy.typing import NDArray

from ngramd.disk_cache import kernel_folder

Bytes = NDArray[np.uint8]
Ids = NDArray[np.int32]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(rb"^from (ngramd\.[\w.]+) import", re.MULTILINE)
# No kernel takes a function or a constant from these, so editing them makes none stale.
_NEVER_COMPILED = ("ngramd.disk_cache", "ngramd.errors", "ngramd.pacing", "ngramd.resources")


def kernel(function: Function) -> Function:
    """Compile a function for Python or kernels to call. It releases the GIL, and is cached."""
    return _cached(function)


def in_place_kernel(function: Function) -> Function:
    """A kernel that creates and returns no array, and so needs no reference counting."""
    return _cached(function, _nrt=False)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It may not create arrays.

    That spares it reference counting, which costs more than most helpers' own work.
    """
    compile_ = numba.njit(no_cpython_wrapper=True, _nrt=False, forceinline=True, **_OPTIONS)
    return cast(Function, compile_(function))


def _cached(function: Function, **options: bool) -> Function:
    # Numba's cache misses edits to callees in other files, so the folder's name covers them.
    usual_folder = numba.config.CACHE_DIR
    checked = "-checked" if numba.config.BOUNDSCHECK else ""
    numba.config.CACHE_DIR = str(kernel_folder(source_digest(function.__module__) + checked))
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **_OPTIONS, **options)(function))
    finally:
        numba.config.CACHE_DIR = usual_folder


@functools.cache
def source_digest(module: str) -> str:
    """A hash of a module's source and of all that it imports from this package."""
    path = Path(__file__).parents[1].joinpath(*module.split("."))
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    names = [name.decode() for name in _IMPORT.findall(source)]
    imported = "".join(source_digest(name) for name in names if name not in _NEVER_COMPILED)
    return xxhash.xxh3_64_hexdigest(source + imported.encode())
