"""The library's face: loading, training and mixing models, and asking them questions."""

from ngramd.model.language_model import LanguageModel
from ngramd.model.making import import_arpa, load, train
from ngramd.model.mixture import Mixture, mix
from ngramd.model.single import Model
from ngramd.store.names import is_arpa, model_name

__all__ = [
    "LanguageModel",
    "Mixture",
    "Model",
    "import_arpa",
    "is_arpa",
    "load",
    "mix",
    "model_name",
    "train",
]
