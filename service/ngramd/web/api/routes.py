"""The routes of the API. A query goes: body, schema, model, library, JSON."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import flask
from marshmallow import Schema

from ngramd.web.api import answers, bodies, listings, queries, requests, streams
from ngramd.web.api.responses import Json, answer
from ngramd.web.api.selection import select
from ngramd.web.service import Service


class Query(NamedTuple):
    view: Callable[..., Json]
    request: type[Schema]
    answer: type[Schema]
    text_view: Callable[..., Json] | None = None  # for a text/plain body


class Listing(NamedTuple):
    view: Callable[..., flask.Response]
    answer: type[Schema] | None  # None for plain text


QUERIES = {
    "/v1/score": Query(queries.score, requests.ScoreRequest, answers.ScoreAnswer),
    "/v1/probability": Query(
        queries.probability, requests.ProbabilityRequest, answers.ProbabilityAnswer
    ),
    "/v1/next": Query(queries.next_words, requests.NextRequest, answers.NextAnswer),
    "/v1/perplexity": Query(
        queries.perplexity,
        requests.PerplexityRequest,
        answers.PerplexityAnswer,
        text_view=queries.streamed_perplexity,
    ),
    "/v1/rank": Query(queries.rank, requests.RankRequest, answers.RankAnswer),
    "/v1/correct": Query(queries.correct, requests.CorrectRequest, answers.CorrectAnswer),
    "/v1/segment": Query(queries.segment, requests.SegmentRequest, answers.SegmentAnswer),
    "/v1/generate": Query(queries.generate, requests.GenerateRequest, answers.GenerateAnswer),
}
LISTINGS = {
    "/v1/models": Listing(listings.models, answers.ModelList),
    "/v1/models/<name>": Listing(listings.model, answers.ServedModel),
    "/v1/smoothings": Listing(listings.smoothings, answers.MethodList),
    "/healthz": Listing(listings.health, answers.Status),
    "/readyz": Listing(listings.readiness, answers.Status),
    "/metrics": Listing(listings.metrics, None),
}


def register(app: flask.Flask, service: Service) -> None:
    for path, query in QUERIES.items():
        app.post(path, endpoint=path)(_query_view(query, service))
    for path, listing in LISTINGS.items():
        app.get(path, endpoint=path)(functools.partial(listing.view, service))


def _query_view(query: Query, service: Service) -> Callable[[], flask.Response]:
    limits = service.settings.limits
    schema, text_options = query.request(), requests.ScoringOptions()

    def respond(
        view: Callable[..., Json], model: Any, smoothing: Any, order: int | None, **fields: Any
    ) -> flask.Response:
        chosen = select(service, model, smoothing, order)
        result = view(chosen, **fields)
        return answer({**chosen.echo, "normalized": chosen.model.scorer.normalized, **result})

    def serve() -> flask.Response:
        service.require_ready()
        request = flask.request._get_current_object()  # type: ignore[attr-defined]
        if query.text_view and request.mimetype == "text/plain":
            options = streams.parse_query_string(request, text_options, limits)
            return respond(query.text_view, lines=streams.read_lines(request, limits), **options)
        body = bodies.read_json_body(request, limits)
        return respond(query.view, **bodies.parse_json(body, schema, limits))

    return serve
