"""The languages that the models serve, and which of them a text is in."""

from typing import NamedTuple

from ngramd.arguments import RANK_OOV_PENALTY, REGION
from ngramd.errors import InvalidInput
from ngramd.model import Model
from ngramd.web.models.registry import Catalogue

_SAMPLE_CHARACTERS = 1000
# Editors show these in a menu. Any other language goes by its code.
_NAMES = {
    "da": "Danish",
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "it": "Italian",
    "nl": "Dutch",
    "pl": "Polish",
    "pt": "Portuguese",
    "ru": "Russian",
    "sv": "Swedish",
    "tr": "Turkish",
}


class Language(NamedTuple):
    code: str  # such as en or en-GB
    model_name: str
    model: Model

    @property
    def base(self) -> str:
        return self.code.partition("-")[0]

    @property
    def name(self) -> str:
        name, variant = _NAMES.get(self.base, self.base), self.code.partition("-")[2]
        return f"{name} ({variant})" if variant else name

    @property
    def region(self) -> str | None:
        """The `region` of `correct`, which knows the spellings of two kinds of English."""
        variant = self.code.removeprefix("en-")
        return variant if variant in REGION.choices else None


def served_languages(catalogue: Catalogue) -> dict[str, Language]:
    """By code in lower case. Of several models, the default wins, and then the first by name."""
    models = catalogue.models
    stated: dict[str, str] = {}
    for name in sorted(models, key=lambda name: name != catalogue.default):
        if models[name].tokenizer.has_words and (code := models[name].language):
            stated.setdefault(code, name)
    names = dict(stated)
    for code, name in stated.items():
        names.setdefault(code.partition("-")[0], name)
    if "en" in names:
        for region in REGION.choices:
            names.setdefault(f"en-{region}", names["en"])
    return {
        code.lower(): Language(code, name, models[name]) for code, name in sorted(names.items())
    }


def find_language(served: dict[str, Language], code: str) -> Language:
    """A variant that has no model of its own, such as de-AT, gets its language's."""
    wanted = code.lower().replace("_", "-")
    if language := served.get(wanted) or served.get(wanted.partition("-")[0]):
        return language
    raise InvalidInput(f"The language {code[:40]!r} is not served. {choices(served)}")


def choices(served: dict[str, Language]) -> str:
    if not served:
        return "No model states a language: train or import one with --language."
    return f"Set `language` to auto or one of {', '.join(each.code for each in served.values())}."


def detect_language(
    served: dict[str, Language], text: str, preferred_variants: list[str]
) -> tuple[Language, float]:
    """The language whose model finds the text likeliest, and its posterior probability."""
    languages = [language for language in served.values() if language.code == language.base]
    if not languages:
        raise InvalidInput(choices(served))
    sample = text.lstrip()[:_SAMPLE_CHARACTERS]
    logs = (
        [_log10_probability(each.model, sample) for each in languages] if languages[1:] else [0.0]
    )
    best = languages[logs.index(max(logs))]
    confidence = 1 / sum(1 if log == max(logs) else 10 ** (log - max(logs)) for log in logs)
    for variant in preferred_variants:
        if variant.lower().startswith(f"{best.base}-"):
            return find_language(served, variant), confidence
    return best, confidence


def _log10_probability(model: Model, text: str) -> float:
    # Without the penalty, the model that knows the fewest words would win.
    scores = model.score([text], bos=False, eos=False, oov_penalty=RANK_OOV_PENALTY.default)
    return float(scores.log10_probability[0])
