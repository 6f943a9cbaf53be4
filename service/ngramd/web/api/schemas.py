"""What each POST endpoint accepts."""

from typing import Any, cast

import marshmallow

from ngramd.arguments import MIN_CONFIDENCE, OFFSETS, RANK_OOV_PENALTY
from ngramd.query.sentences import MAX_OOV_PENALTY
from ngramd.smoothing.methods import METHODS
from ngramd.store.trie import MAX_ORDER
from ngramd.web.api.fields import (
    Choice,
    Either,
    Flag,
    JsonSchema,
    ListOf,
    Number,
    Record,
    Text,
    Value,
    Whole,
    object_schema,
    unknown_field,
)
from ngramd.web.settings import Limits

SCORE_FIELDS = ("log10_probability", "probability", "perplexity", "tokens", "oov")

_LARGEST_SEED = 2**63 - 1
_LARGEST_WEIGHT = 1_000_000


class Smoothing(Value):
    """The library checks names and parameters, as they depend on the model and the order."""

    kinds = (str, dict)

    def __init__(self) -> None:
        super().__init__("A method's name, or an object with its name and parameters.", None)

    def check(self, value: Any, limits: Limits) -> None:
        super().check(value, limits)
        if isinstance(value, dict) and not _is_small(list(value.values()), depth=3):
            raise marshmallow.ValidationError("A parameter is a number or a short list of them.")

    def shape(self, limits: Limits) -> JsonSchema:
        return {"$ref": "#/components/schemas/Smoothing"}


def _is_small(value: Any, depth: int) -> bool:
    if isinstance(value, list):
        fits = depth > 0 and len(value) <= 100
        return fits and all(_is_small(item, depth - 1) for item in value)
    return not isinstance(value, dict)


def smoothing_schema() -> JsonSchema:
    methods = [
        {
            "type": "object",
            "title": method.name,
            "description": method.summary,
            "properties": {
                "name": {"const": method.name},
                **{
                    each.name: {
                        "anyOf": [each.schema, {"type": "null"}],
                        "description": each.summary,
                    }
                    for each in method.parameters
                },
            },
            "required": ["name"],
            "additionalProperties": False,
        }
        for method in METHODS.values()
    ]
    return {"anyOf": [{"type": "string", "enum": list(METHODS)}, *methods]}


def _sentence(summary: str = "", **options: Any) -> Value:
    return Either([Text(), ListOf(Text(), "max_tokens")], summary, **options)


def _batch(item: Value, summary: str, **options: Any) -> Value:
    return ListOf(item, "max_sentences", summary, **options)


def _oov_penalty(default: float) -> Value:
    summary = "A log10 cost for each character of an unknown word."
    return Number(0, MAX_OOV_PENALTY, summary, default=default)


_ORDER = Whole(1, MAX_ORDER, "At most the model's order, which is the default.", default=None)
_BOS = Flag("Whether <s> starts each sentence. By default it does, if the model has it.", None)
_EOS = Flag("Whether </s> ends each sentence. By default it does, if the model has it.", None)
_SENTENCES = "Each is a string, or a list of tokens that is used as given."
_MIXTURE_PART = Record(name=Text(), weight=Number(0, 1), smoothing=Smoothing(), order=_ORDER)


class Request(marshmallow.Schema):
    model = Either(
        [Text(), ListOf(_MIXTURE_PART, "max_mixture_size")],
        "A model's name, or a mixture whose weights sum to 1.",
        default=None,
    )
    smoothing = Smoothing()
    order = _ORDER

    def __init__(self, limits: Limits) -> None:
        super().__init__()
        self.limits = limits
        self.members = {
            field.data_key or name: cast(Value, field) for name, field in self.fields.items()
        }
        self.error_messages["unknown"] = unknown_field(self.members)

    def json_schema(self) -> JsonSchema:
        return object_schema(self.members, self.limits)


class ScoreRequest(Request):
    sentences = _batch(_sentence(), _SENTENCES)
    bos = _BOS
    eos = _EOS
    oov_penalty = _oov_penalty(0)
    detail = Flag("Add `terms`, with a score for each token.", False)
    wanted = ListOf(
        Choice([*SCORE_FIELDS, "terms"]), "max_tokens", "Return only these.", default=None
    )
    wanted.data_key = "fields"  # Schema has an attribute of that name


class ProbabilityRequest(Request):
    queries = _batch(
        Record(context=_sentence("Taken literally.", default=""), word=Text("One token.")),
        "A leading <s> and the word </s> are the markers.",
    )


class NextRequest(Request):
    context = _sentence("The words so far.", default="")
    k = Whole(1, "max_k", "How many words, or null for all.", default=10, nullable=True)
    prefix = Text("List only words that start with this.", "")
    bos = _BOS
    words_only = Flag("Leave out punctuation and markers.", False)
    prose = Flag("Use only the context's last sentence.", False)


class StreamOptions(Request):
    """The query string that goes with a text/plain body."""

    bos = _BOS
    eos = _EOS
    oov_penalty = _oov_penalty(0)


class PerplexityRequest(StreamOptions):
    sentences = _batch(_sentence(), _SENTENCES, default=None)
    documents = _batch(
        Text(), "In place of `sentences`: texts that are cut at lines.", default=None
    )
    prose = Flag("Cut documents into sentences, and not at lines.", False)

    @marshmallow.validates_schema
    def _one_kind_of_text(self, asked: dict[str, Any], **_: Any) -> None:
        if (asked["sentences"] is None) == (asked["documents"] is None):
            raise marshmallow.ValidationError("Give either sentences or documents.", "sentences")
        if asked["prose"] and asked["documents"] is None:
            raise marshmallow.ValidationError("This applies to documents only.", "prose")

    def json_schema(self) -> JsonSchema:
        choices = [
            {"required": [name], "properties": {name: {"type": "array"}}}
            for name in ("sentences", "documents")
        ]
        return super().json_schema() | {"oneOf": choices}


_CANDIDATE = Either(
    [Text(), Record(text=Text(), log10_prior=Number(-_LARGEST_WEIGHT, _LARGEST_WEIGHT, default=0))]
)


class RankRequest(Request):
    queries = _batch(
        Record(
            left=_sentence("What comes before.", default=""),
            right=_sentence("What comes after.", default=""),
            candidates=ListOf(_CANDIDATE, "max_candidates", "Any number of words each, or none."),
        ),
        "Each part is tokenised alone.",
    )
    lm_weight = Number(0, _LARGEST_WEIGHT, "Multiplies the model's log10 probability.", default=1)
    word_bonus = Number(-_LARGEST_WEIGHT, _LARGEST_WEIGHT, "Added for each word.", default=0)
    oov_penalty = _oov_penalty(RANK_OOV_PENALTY.default)
    bos = _BOS
    eos = _EOS


class CorrectRequest(Request):
    texts = _batch(Text(), "Of any length, as they were written.")
    suggestions = Whole(1, "max_k", "The most suggestions for an edit.", default=3)
    min_confidence = Number(
        0, 1, "The least probability for which an edit is made.", default=MIN_CONFIDENCE.default
    )
    ignore = ListOf(Text(), "max_tokens", "Words to leave alone.", default=())
    offsets = Choice(OFFSETS.choices, "What `start` and `end` count.", default=OFFSETS.default)


class SegmentRequest(Request):
    texts = _batch(Text(), "Written without spaces.")


class GenerateRequest(Request):
    context = _sentence("The words to go on from.", default="")
    count = Whole(1, "max_generated_tokens", "How many continuations.", default=1)
    max_tokens = Whole(1, "max_generated_tokens", "The most tokens in each.", default=30)
    temperature = Number(0, 1000, "0 always takes the likeliest word.", default=1)
    seed = Whole(0, _LARGEST_SEED, "The same seed gives the same text.", default=None)
