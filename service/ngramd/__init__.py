"""N-gram language models with the smoothing chosen per query."""

import importlib
from typing import TYPE_CHECKING, Any

from ngramd.errors import InvalidInput, NgramdError, OutOfRoom, UnreadableFile

if TYPE_CHECKING:
    from ngramd.model import (
        LanguageModel,
        Mixture,
        Model,
        filter_records,
        import_arpa,
        import_model,
        load,
        mix,
        train,
    )

__all__ = [
    "InvalidInput",
    "LanguageModel",
    "Mixture",
    "Model",
    "NgramdError",
    "OutOfRoom",
    "UnreadableFile",
    "filter_records",
    "import_arpa",
    "import_model",
    "load",
    "mix",
    "train",
]


def __getattr__(name: str) -> Any:
    # Importing Numba takes a moment, which `ngramd --help` should not wait for.
    if name not in __all__:
        raise AttributeError(f"module 'ngramd' has no attribute {name!r}")
    return getattr(importlib.import_module("ngramd.model"), name)
