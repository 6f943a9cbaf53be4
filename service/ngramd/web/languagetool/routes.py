"""The routes /v2/check and /v2/languages."""

import functools
from importlib.metadata import version

import flask

from ngramd.errors import InvalidInput
from ngramd.pacing import checkpoint
from ngramd.spelling.answer import Correction
from ngramd.web.api.responses import Json, answer, in_blocks
from ngramd.web.errors import enforce
from ngramd.web.languagetool.document import Document, read_document
from ngramd.web.languagetool.form import listed, read_form
from ngramd.web.languagetool.languages import (
    Language,
    choices,
    detect_language,
    find_language,
    served_languages,
)
from ngramd.web.languagetool.matches import Span, marks_to_show, write_match
from ngramd.web.languagetool.rules import active_rules
from ngramd.web.service import Service
from ngramd.web.settings import Limits

_SUGGESTIONS = 5
_SOFTWARE = {
    "name": "ngramd",
    "version": version("ngramd"),
    "buildDate": "",
    "apiVersion": 1,
    "premium": False,
    "status": "",
}


def register(app: flask.Flask, service: Service) -> None:
    app.add_url_rule(
        "/v2/check", "check", functools.partial(check, service), methods=["GET", "POST"]
    )
    app.add_url_rule("/v2/languages", "languages", functools.partial(languages, service))


def languages(service: Service) -> flask.Response:
    service.require_ready()
    served = served_languages(service.registry.catalogue).values()
    return answer(
        [{"name": each.name, "code": each.base, "longCode": each.code} for each in served]
    )


def check(service: Service) -> flask.Response:
    service.require_ready()
    limits = service.settings.limits
    form = read_form(flask.request, limits)
    document, rules = read_document(form, limits), active_rules(form)
    served = served_languages(service.registry.catalogue)
    if not form.get("language"):
        raise InvalidInput(f"The parameter `language` is missing. {choices(served)}")
    code = form["language"]
    named = None if code.lower() == "auto" else find_language(served, code)
    detected, confidence = detect_language(
        served, document.checked, listed(form, "preferredVariants")
    )
    language = named or detected
    if detected.base == language.base:
        detected = language  # Clients would otherwise warn of a difference.

    sentences = _find_sentences(document, language, limits)
    correction = Correction(document.checked, [], [])
    if rules:
        service.wait_for_spelling([language.model_name])
        (correction,) = language.model.correct(
            [document.checked], suggestions=_SUGGESTIONS, region=language.region
        )
    marks = marks_to_show(document, correction, rules)
    enforce(len(marks), "matches", "max_rows", limits, "text")

    def write_matches(part: slice) -> list[Json]:
        return [write_match(document, sentences, *each) for each in marks[part]]

    detection = {"name": detected.name, "code": detected.code, "confidence": confidence}
    return answer(
        {
            "software": _SOFTWARE,
            "warnings": {"incompleteResults": False},
            "language": {
                "name": language.name,
                "code": language.code,
                "spellCheckOnly": True,
                "detectedLanguage": detection | {"source": "ngram"},
            },
            "matches": in_blocks(write_matches, len(marks)),
            **_sentence_ranges(document, sentences, language),
        }
    )


def _find_sentences(document: Document, language: Language, limits: Limits) -> list[Span]:
    sentences = []
    for span in language.model.tokenizer.splitter.spans(document.checked):
        checkpoint()
        sentences.append(span)
        enforce(len(sentences), "sentences", "max_sentences", limits, "text")
    return sentences


def _sentence_ranges(document: Document, sentences: list[Span], language: Language) -> Json:
    found = [{"language": language.base, "rate": 1.0}]

    def ranges(part: slice) -> list[list[int]]:
        spans = (document.original_span(*span) for span in sentences[part])
        return [[document.utf16(start), document.utf16(end)] for start, end in spans]

    def extended(part: slice) -> list[Json]:
        return [
            {"from": start, "to": end, "detectedLanguages": found} for start, end in ranges(part)
        ]

    return {
        "sentenceRanges": in_blocks(ranges, len(sentences)),
        "extendedSentenceRanges": in_blocks(extended, len(sentences)),
    }
