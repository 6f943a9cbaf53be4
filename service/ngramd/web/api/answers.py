"""What each endpoint answers, in JSON Schema, for the OpenAPI document."""

from ngramd.web.api.fields import JsonSchema


def _object(optional: tuple[str, ...] = (), **members: JsonSchema) -> JsonSchema:
    required = [name for name in members if name not in optional]
    return {"type": "object", "properties": members, "required": required}


def _list(items: JsonSchema) -> JsonSchema:
    return {"type": "array", "items": items}


def _or_null(schema: JsonSchema) -> JsonSchema:
    return {"anyOf": [schema, {"type": "null"}]}


_TEXT = {"type": "string"}
_FLAG = {"type": "boolean"}
_COUNT = {"type": "integer", "minimum": 0}
_NUMBER = {"type": "number"}
_FINITE = {"type": ["number", "null"], "description": "Null where it is infinite or undefined."}
_SMOOTHING = {"$ref": "#/components/schemas/Smoothing"}

_PART = _object(name=_TEXT, weight=_NUMBER, smoothing=_SMOOTHING, order=_COUNT)
_ECHO: dict[str, JsonSchema] = {
    "model": {"anyOf": [_TEXT, _list(_PART)]},
    "smoothing": _or_null(_SMOOTHING),
    "order": _COUNT,
    "normalized": _FLAG | {"description": "False if the figures are scores that do not sum to 1."},
}


def _answer(optional: tuple[str, ...] = (), **members: JsonSchema) -> JsonSchema:
    return _object(optional, **_ECHO, **members)


def _results(optional: tuple[str, ...] = (), **members: JsonSchema) -> JsonSchema:
    return _answer(results=_list(_object(optional, **members)))


_SCORE: dict[str, JsonSchema] = {
    "log10_probability": _FINITE,
    "probability": _FINITE,
    "perplexity": _FINITE,
    "tokens": _COUNT,
    "oov": _COUNT,
    "terms": _list(_object(token=_TEXT, log10_probability=_FINITE, ngram_length=_COUNT, oov=_FLAG)),
}
SCORE = _results(tuple(_SCORE), **_SCORE)
PROBABILITY = _results(
    probability=_FINITE,
    log10_probability=_FINITE,
    ngram_length=_COUNT,
    oov=_FLAG,
    count=_or_null(_COUNT),
    context_count=_or_null(_COUNT),
)
NEXT = _answer(
    words=_list(_object(word=_TEXT, display=_TEXT, probability=_FINITE, log10_probability=_FINITE)),
    remaining_probability=_FINITE,
    context=_list(_TEXT),
)
_FIGURES: dict[str, JsonSchema] = {
    "perplexity": _FINITE,
    "perplexity_excluding_oov": _FINITE,
    "cross_entropy_bits": _FINITE,
    "log10_probability": _FINITE,
    "sentences": _COUNT,
    "tokens": _COUNT,
    "oov": _COUNT,
    "zero_probability_tokens": _COUNT,
    "matches": _list(_COUNT),
    "overlap": _NUMBER,
}
PERPLEXITY = _answer(("results",), **_FIGURES, results=_list(_object((), **_FIGURES)))
RANK = _results(
    candidates=_list(
        _object(
            index=_COUNT, text=_TEXT, log10_probability=_FINITE, score=_FINITE, posterior=_FINITE
        )
    )
)
CORRECT = _results(
    text=_TEXT,
    edits=_list(
        _object(
            start=_COUNT,
            end=_COUNT,
            original=_TEXT,
            original_probability=_NUMBER,
            suggestions=_list(_object(text=_TEXT, probability=_NUMBER)),
        )
    ),
)
SEGMENT = _results(words=_list(_TEXT), log10_probability=_FINITE)
GENERATE = _results(tokens=_list(_TEXT), text=_TEXT, log10_probability=_FINITE)

MODEL = _object(
    name=_TEXT,
    order=_COUNT,
    ngrams=_list(_COUNT),
    vocabulary_size=_COUNT,
    training_tokens=_or_null(_COUNT),
    tokenizer=_TEXT,
    smoothings=_list(_TEXT),
    fingerprint=_TEXT,
)
MODELS = _object(
    models=_list(MODEL),
    default=_or_null(_TEXT),
    loading=_list(_TEXT),
    failed=_list(_object(name=_TEXT, file=_TEXT, error=_TEXT)),
)
SMOOTHINGS = _object(
    smoothings=_list(
        _object(
            name=_TEXT,
            summary=_TEXT,
            normalized=_FLAG,
            parameters=_list(
                _object(name=_TEXT, summary=_TEXT, default=_or_null(_NUMBER), schema=_object())
            ),
        )
    )
)
STATUS = _object(status=_TEXT)
ERROR = _object(
    code=_COUNT,
    status=_TEXT,
    message=_TEXT,
    errors={"type": "object", "additionalProperties": _list(_TEXT)},
)
