"""Random questions for every endpoint, what the library answers, and a service to ask."""

import contextlib
import dataclasses
import tempfile
from pathlib import Path

import orjson

from ngramd.disk_cache import cache_folder
from ngramd.smoothing.methods import METHODS
from tests.servers import run_ngramd

ENDPOINTS = ("score", "probability", "next", "perplexity", "rank", "correct", "segment", "generate")

_PROBABILITY_METHODS = [
    name for name, method in METHODS.items() if method.formula and method.normalized
]


@contextlib.contextmanager
def serving_afresh(models, workers, *options):
    """A service with a cache folder of its own, which shares only the compiled kernels."""
    cache_folder("kernels").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as cache:
        Path(cache, "kernels").symlink_to(cache_folder("kernels"))
        env = {"NGRAMD_CACHE_DIR": cache}
        with run_ngramd(*options, models=models, workers=workers, env=env) as server:
            yield server


def random_smoothing(rng):
    """The default, a method's name, or a parameter that no earlier request had."""
    if rng.random() < 2 / 3:
        return rng.choice([None, rng.choice(_PROBABILITY_METHODS)])
    name, parameter = rng.choice([("lidstone", "k"), ("kneser_ney", "discount")])
    return {"name": name, parameter: rng.uniform(0.01, 1)}


def random_question(rng, endpoint, sentences, batch):
    """A request's body, less its model and smoothing, about `batch` of the sentences."""
    texts = rng.choices(sentences, k=batch)
    cuts = [_cut(rng, text) for text in texts]
    context = cuts[0][0]
    match endpoint:
        case "score":
            return {"sentences": texts, "detail": rng.random() < 0.3}
        case "probability":
            # A word with punctuation may be several tokens, which would be refused.
            words = [(left, word if word.isalpha() else word[0]) for left, word, _ in cuts]
            return {"queries": [{"context": left, "word": word} for left, word in words]}
        case "next":
            context = rng.choice([context, context.partition(" ")[0]])  # short ones hit the cache
            return {"context": context, "k": rng.choice([10, 10, 100, 500])}
        case "perplexity":
            return {"sentences": texts}
        case "rank":
            queries = [
                {"left": left, "candidates": [word, _mistype(rng, word), ""], "right": right}
                for left, word, right in cuts
            ]
            return {"queries": queries}
        case "correct":
            return {"texts": [f"{left} {_mistype(rng, word)} {rest}" for left, word, rest in cuts]}
        case "segment":
            return {"texts": [text.replace(" ", "") for text in texts]}
        case "generate":
            return {"context": context, "max_tokens": 5, "seed": rng.randrange(1000)}


def library_answer(model, endpoint, question):
    """The members that the service's answer must have, as they come out of JSON."""
    if endpoint == "probability":
        question = {"queries": [(query["context"], query["word"]) for query in question["queries"]]}
    found = getattr(model, endpoint)(**question)
    match endpoint:
        case "score":
            names = ["log10_probability", "probability", "perplexity", "tokens", "oov"]
            answer = {"results": _rows(found, names + ["terms"] * question["detail"])}
        case "probability":
            answer = {"results": _rows(found, list(vars(found)))}
        case "next":
            answer = vars(found) | {"words": [word._asdict() for word in found.words]}
        case "perplexity":
            answer = dataclasses.asdict(found)
        case "rank":
            answer = {"results": [{"candidates": candidates} for candidates in found]}
        case _:
            answer = {"results": found}
    return orjson.loads(orjson.dumps(answer, option=orjson.OPT_SERIALIZE_NUMPY))


def _rows(table, names):
    columns = {name: getattr(table, name) for name in names}
    return [
        {name: None if column is None else column[row] for name, column in columns.items()}
        for row in range(len(table.oov))
    ]


def _cut(rng, text):
    words = text.split()
    at = rng.randrange(len(words))
    return " ".join(words[:at]), words[at], " ".join(words[at + 1 :])


def _mistype(rng, word):
    at = rng.randrange(len(word))
    return word[:at] + rng.choice("aeiost") + word[at + 1 :]
