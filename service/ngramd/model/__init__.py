"""The library's face: loading, training and mixing models, and asking them questions."""

from ngramd.formats.opening import converted_path, needs_conversion
from ngramd.model.filtering import filter_records
from ngramd.model.language_model import LanguageModel
from ngramd.model.making import import_arpa, import_model, load, train
from ngramd.model.mixture import Mixture, mix
from ngramd.model.single import Model
from ngramd.store.names import model_name

__all__ = [
    "LanguageModel",
    "Mixture",
    "Model",
    "converted_path",
    "filter_records",
    "import_arpa",
    "import_model",
    "load",
    "mix",
    "model_name",
    "needs_conversion",
    "train",
]
