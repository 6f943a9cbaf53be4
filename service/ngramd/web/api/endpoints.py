"""The table of POST endpoints, from which the routes and the OpenAPI document are made."""

from collections.abc import Callable
from typing import NamedTuple

from ngramd.web.api import answers, schemas
from ngramd.web.api.fields import JsonSchema
from ngramd.web.api.queries import Json, Queries
from ngramd.web.api.selection import Selection


class Endpoint(NamedTuple):
    summary: str
    request: type[schemas.Request]
    run: Callable[[Queries, Selection, Json], Json]
    answer: JsonSchema
    example: Json

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def path(self) -> str:
        return f"/v1/{self.name}"

    @property
    def streams(self) -> bool:
        """Whether it also takes a text/plain body."""
        return self.run is Queries.perplexity


ENDPOINTS = (
    Endpoint(
        "The probability of each sentence",
        schemas.ScoreRequest,
        Queries.score,
        answers.SCORE,
        {"sentences": ["We will meet again."], "detail": True},
    ),
    Endpoint(
        "The probability of a word after a context",
        schemas.ProbabilityRequest,
        Queries.probability,
        answers.PROBABILITY,
        {"queries": [{"context": "the united", "word": "states"}]},
    ),
    Endpoint(
        "The likeliest next words",
        schemas.NextRequest,
        Queries.next,
        answers.NEXT,
        {"context": "We must", "k": 5},
    ),
    Endpoint(
        "The perplexity of sentences, documents or streamed text",
        schemas.PerplexityRequest,
        Queries.perplexity,
        answers.PERPLEXITY,
        {"documents": ["Prices rose. Wages did too."], "prose": True},
    ),
    Endpoint(
        "Rank candidates between a left and a right context",
        schemas.RankRequest,
        Queries.rank,
        answers.RANK,
        {"queries": [{"left": "they lost", "candidates": ["there", "their"], "right": "jobs"}]},
    ),
    Endpoint(
        "Correct spelling in context",
        schemas.CorrectRequest,
        Queries.correct,
        answers.CORRECT,
        {"texts": ["The goverment shuold act."]},
    ),
    Endpoint(
        "Split unspaced text into words",
        schemas.SegmentRequest,
        Queries.segment,
        answers.SEGMENT,
        {"texts": ["peaceandprosperity"]},
    ),
    Endpoint(
        "Sample text from the model",
        schemas.GenerateRequest,
        Queries.generate,
        answers.GENERATE,
        {"context": "We must", "count": 2, "seed": 1},
    ),
)
