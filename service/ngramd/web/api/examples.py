"""A request for each POST route, which /docs offers to send."""

from typing import Any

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
