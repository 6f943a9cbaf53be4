"""A request for each POST route, which /docs offers to send."""

from typing import Any

from ngramd.web.models.registry import Catalogue

EXAMPLES: dict[str, dict[str, Any]] = {
    "score": {"sentences": ["We will meet again."], "detail": True},
    "probability": {"queries": [{"context": "the united", "word": "states"}]},
    "next": {"context": "We must", "k": 5},
    "perplexity": {"documents": ["Prices rose. Wages did too."], "prose": True},
    "rank": {"queries": [{"left": "they lost", "candidates": ["there", "their"], "right": "jobs"}]},
    "correct": {"texts": ["The goverment shuold act."]},
    "segment": {"texts": ["peaceandprosperity"]},
    "generate": {"context": "We must", "count": 2, "seed": 1},
}


def example_model(catalogue: Catalogue) -> str | None:
    """A model that can answer every example, as one of words can. The default is preferred."""
    models = catalogue.models
    return max(
        models,
        key=lambda name: (models[name].tokenizer.has_words, name == catalogue.default),
        default=None,
    )
