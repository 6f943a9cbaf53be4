"""What each route answers. These only describe: orjson writes the library's results directly."""

from typing import Any

from ngramd.model.single import ModelInfo
from ngramd.query.generation import Generated
from ngramd.query.next_words import NextWords
from ngramd.query.perplexity import Perplexity
from ngramd.query.ranking import RankedCandidate
from ngramd.spelling.answer import Correction
from ngramd.spelling.segmentation import Segmentation
from ngramd.web.api.requests import SmoothingSettings, model_choice
from ngramd.web.api.result_schemas import Record, field_of, schema_of


class Answer(Record):
    """Every answer to a query starts with what was used, in the form that a request takes."""

    model = model_choice(required=True)
    smoothing = field_of(SmoothingSettings, allow_none=True)
    order = field_of(int)
    normalized = field_of(bool, metadata={"description": "Whether the figures sum to 1."})


class Term(Record):
    token = field_of(str)
    log10_probability = field_of(float)
    ngram_length = field_of(int)
    oov = field_of(bool)


class Score(Record):
    text = field_of(str, required=False)
    log10_probability = field_of(float, required=False)
    probability = field_of(float, required=False)
    perplexity = field_of(float, required=False)
    tokens = field_of(int, required=False)
    oov = field_of(int, required=False)
    terms = field_of(list[Term], required=False)


class ScoreAnswer(Answer):
    results = field_of(list[Score])


class Probability(Record):
    probability = field_of(float)
    log10_probability = field_of(float)
    ngram_length = field_of(int)
    oov = field_of(bool)
    count = field_of(int | None)
    context_count = field_of(int | None)


class ProbabilityAnswer(Answer):
    results = field_of(list[Probability])


class NextAnswer(schema_of(NextWords), Answer):  # type: ignore[misc]
    pass


class PerplexityAnswer(schema_of(Perplexity), Answer):  # type: ignore[misc]
    results = field_of(list[Perplexity], required=False)


class Ranking(Record):
    candidates = field_of(list[RankedCandidate])


class RankAnswer(Answer):
    results = field_of(list[Ranking])


class CorrectAnswer(Answer):
    results = field_of(list[Correction])


class SegmentAnswer(Answer):
    results = field_of(list[Segmentation])


class GenerateAnswer(Answer):
    results = field_of(list[Generated])


class ServedModel(schema_of(ModelInfo)):  # type: ignore[misc]
    name = field_of(str)


class FailedModel(Record):
    name = field_of(str)
    file = field_of(str)
    error = field_of(str)


class ModelList(Record):
    models = field_of(list[ServedModel])
    default = field_of(str | None)
    loading = field_of(list[str])
    failed = field_of(list[FailedModel])


class MethodParameter(Record):
    name = field_of(str)
    summary = field_of(str)
    default = field_of(float)
    schema = field_of(dict[str, Any])


class Method(Record):
    name = field_of(str)
    summary = field_of(str)
    normalized = field_of(bool)
    parameters = field_of(list[MethodParameter])


class MethodList(Record):
    smoothings = field_of(list[Method])


class Status(Record):
    status = field_of(str)


class Error(Record):
    code = field_of(int)
    status = field_of(str)
    message = field_of(str)
    errors = field_of(dict[str, list[str]])
