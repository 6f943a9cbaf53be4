"""What each POST route accepts. The defaults and ranges are the library's."""

from typing import Any

import marshmallow
from marshmallow import ValidationError, validate
from marshmallow.exceptions import SCHEMA
from marshmallow.fields import Nested, Raw, String

from ngramd import arguments
from ngramd.arguments import Argument, WholeNumber
from ngramd.smoothing.methods import METHODS
from ngramd.store.trie import MAX_ORDER
from ngramd.web.api.fields import Batch, Either, Field, choice, flag, number, optional, whole_number

SCORE_FIELDS = ("log10_probability", "probability", "perplexity", "tokens", "oov")

_MOST_FIELDS = 50
_MODEL = Argument("model", None, "A model's name, or a mixture whose weights sum to 1.")
_SMOOTHING = Argument("smoothing", None, "A method's name, or its name and parameters.")
_ORDER = WholeNumber("order", None, "By default the model's, which is the most.", 1, MAX_ORDER)
_CONTEXT = Argument("context", "", "The words so far.")
_FIELDS = Argument("fields", None, "Return only these.")
_DOCUMENTS = Argument("documents", None, "In place of `sentences`: texts that are cut at lines.")


class Strict(marshmallow.Schema):
    """Answers an unknown field with the names of the known ones."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        names = ", ".join(field.data_key or name for name, field in self.fields.items())
        self.error_messages["unknown"] = f"Unknown field. The fields are {names}."
        self.error_messages["type"] = "Must be a JSON object."

    def load(self, data: Any, **options: Any) -> Any:
        # Marshmallow's time to report unknown fields grows with the square of their number.
        if isinstance(data, dict) and len(data) > _MOST_FIELDS:
            raise ValidationError({SCHEMA: [self.error_messages["unknown"]]})
        return super().load(data, **options)


def _method_name(**options: Any) -> Field:
    return String(metadata={"enum": list(METHODS)}, **options)


# The library checks these values, as what is right depends on the model and the order.
SmoothingSettings = Strict.from_dict(
    {"name": _method_name(required=True)}
    | {
        each.name: Raw(allow_none=True, metadata=each.schema | {"description": each.summary})
        for method in METHODS.values()
        for each in method.parameters
    },
    name="SmoothingSettings",
)


def _smoothing() -> Field:
    choices: dict[type, Field] = {str: _method_name(), dict: Nested(SmoothingSettings)}
    return Either("Smoothing", choices, **optional(_SMOOTHING))


def _sentence(**options: Any) -> Field:
    """A string, or a list of tokens that is used as given."""
    return Either("Sentence", {str: String(), list: Batch(String(), "max_tokens")}, **options)


class MixturePart(Strict):
    name = String(required=True)
    weight = number(arguments.WEIGHT, required=True)
    smoothing = _smoothing()
    order = whole_number(_ORDER)


def model_choice(**options: Any) -> Field:
    mixture = Batch(Nested(MixturePart), "max_mixture_size")
    return Either("ModelChoice", {str: String(), list: mixture}, **options)


class Request(Strict):
    model = model_choice(**optional(_MODEL))
    smoothing = _smoothing()
    order = whole_number(_ORDER)


class _ScoringRequest(Request):
    bos = flag(arguments.BOS)
    eos = flag(arguments.EOS)
    oov_penalty = number(arguments.OOV_PENALTY)


class ScoringOptions(_ScoringRequest):
    """On its own, this is the query string that goes with a text/plain body."""

    adapt = flag(arguments.ADAPT)
    history = String(**optional(arguments.HISTORY))


class ScoreRequest(ScoringOptions):
    sentences = Batch(_sentence(), "max_sentences", required=True)
    detail = flag(arguments.DETAIL)
    # A Schema has an attribute `fields` of its own.
    wanted = Batch(
        String(validate=validate.OneOf([*SCORE_FIELDS, "terms"])),
        "max_tokens",
        data_key="fields",
        **optional(_FIELDS),
    )
    prose = flag(Argument("prose", False, "Take running text, and score each sentence in it."))


class PerplexityRequest(ScoringOptions):
    sentences = Batch(_sentence(), "max_sentences", load_default=None)
    documents = Batch(String(), "max_sentences", **optional(_DOCUMENTS))
    prose = flag(Argument("prose", False, "Cut documents into sentences, and not at lines."))

    @marshmallow.validates_schema
    def _one_kind_of_text(self, request: dict[str, Any], **_: Any) -> None:
        if (request["sentences"] is None) == (request["documents"] is None):
            raise ValidationError("Give either sentences or documents.", "sentences")
        if request["prose"] and request["documents"] is None:
            raise ValidationError("This applies to documents only.", "prose")


class ProbabilityQuery(Strict):
    context = _sentence(metadata={"description": "Taken literally: no <s> is added."})
    word = String(required=True, metadata={"description": "One token, or </s>."})


class ProbabilityRequest(Request):
    queries = Batch(Nested(ProbabilityQuery), "max_sentences", required=True)


class NextRequest(Request):
    context = _sentence(**optional(_CONTEXT))
    k = whole_number(arguments.K, "max_k", allow_none=True)
    prefix = String(**optional(arguments.PREFIX))
    bos = flag(arguments.BOS)
    words_only = flag(arguments.WORDS_ONLY)
    prose = flag(Argument("prose", False, "Use only the context's last sentence."))
    fuzzy = flag(arguments.FUZZY)
    history = String(**optional(arguments.HISTORY))


class CandidateWithPrior(Strict):
    text = String(required=True)
    log10_prior = number(arguments.LOG10_PRIOR)


class RankQuery(Strict):
    left = _sentence()
    right = _sentence()
    candidates = Batch(
        Either("Candidate", {str: String(), dict: Nested(CandidateWithPrior)}),
        "max_candidates",
        required=True,
    )


class RankRequest(_ScoringRequest):
    queries = Batch(Nested(RankQuery), "max_sentences", required=True)
    lm_weight = number(arguments.LM_WEIGHT)
    word_bonus = number(arguments.WORD_BONUS)
    oov_penalty = number(arguments.RANK_OOV_PENALTY)
    history = String(**optional(arguments.HISTORY))


class SegmentRequest(Request):
    texts = Batch(String(), "max_sentences", required=True)


class CorrectRequest(Request):
    texts = Batch(String(), "max_sentences", required=True)
    suggestions = whole_number(arguments.SUGGESTIONS, "max_k")
    min_confidence = number(arguments.MIN_CONFIDENCE)
    ignore = Batch(String(), "max_tokens", **optional(arguments.IGNORE))
    offsets = choice(arguments.OFFSETS)
    glossary = Batch(String(), "max_tokens", **optional(arguments.GLOSSARY))
    typing = flag(arguments.TYPING)
    region = choice(arguments.REGION)
    history = String(**optional(arguments.HISTORY))


class GenerateRequest(Request):
    context = _sentence(**optional(_CONTEXT))
    count = whole_number(arguments.COUNT, "max_generated_tokens")
    max_tokens = whole_number(arguments.MAX_TOKENS, "max_generated_tokens")
    temperature = number(arguments.TEMPERATURE)
    seed = whole_number(arguments.SEED)
