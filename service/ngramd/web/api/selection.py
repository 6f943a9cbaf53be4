"""From a request's `model`, `smoothing` and `order` to the model that answers it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ngramd.model import LanguageModel, Model, mix
from ngramd.pacing import reserve
from ngramd.text.batches import batches
from ngramd.text.tokenizer import Sentence
from ngramd.web.errors import enforce
from ngramd.web.service import Service

_BYTES_TO_CUT_A_CHARACTER = 12


class Selection(NamedTuple):
    """The chosen model, with the limits and the metrics that depend on it."""

    service: Service
    model: LanguageModel
    names: list[str]  # of the model, or of a mixture's parts
    echo: dict[str, Any]  # what was used, in the form that a request takes

    def enforce(self, amount: int, unit: str, limit: str, field: str) -> None:
        enforce(amount, unit, limit, self.service.settings.limits, field)

    def count_tokens(self, sentences: Sequence[Sentence]) -> int:
        reserve(_BYTES_TO_CUT_A_CHARACTER * max(map(len, sentences), default=0))
        return sum(len(self.model.tokenizer.cut(each).starts) for each in batches(sentences, len))

    def check_lengths(self, sentences: Sequence[Sentence], field: str) -> None:
        # A token takes a character or more, so few sentences need to be cut and counted.
        most = self.service.settings.limits.max_tokens
        if max(map(len, sentences), default=0) > most:
            for sentence in (each for each in sentences if len(each) > most):
                tokens = self.count_tokens([sentence])
                self.enforce(tokens, "tokens in a sentence", "max_tokens", field)

    def record_tokens(self, tokens: int, unknown: int) -> None:
        label = self.names[0] if isinstance(self.model, Model) else "mixture"
        self.service.metrics.count_tokens(label, tokens, unknown)


def select(service: Service, name: Any, smoothing: Any, order: int | None) -> Selection:
    if isinstance(name, list):
        return _select_mixture(service, name, smoothing, order)
    catalogue = service.registry.catalogue
    if name is None:
        name = catalogue.default_name()
    model = catalogue.find(name).using(smoothing, order)
    return Selection(service, model, [name], {"model": name, **_settings(model)})


def _select_mixture(
    service: Service, parts: list[dict[str, Any]], smoothing: Any, order: int | None
) -> Selection:
    """The request's smoothing and order apply to the parts that have none of their own."""
    catalogue, weighted, echoes = service.registry.catalogue, [], []
    for part in parts:
        own_smoothing = smoothing if part.get("smoothing") is None else part["smoothing"]
        model = catalogue.find(part["name"]).using(own_smoothing, part.get("order") or order)
        weighted.append((model, part["weight"]))
        echoes.append({"name": part["name"], "weight": part["weight"], **_settings(model)})
    mixture = mix(weighted)
    echo = {"model": echoes, "smoothing": None, "order": mixture.order}
    return Selection(service, mixture, [part["name"] for part in parts], echo)


def _settings(model: Model) -> dict[str, Any]:
    return {"smoothing": model.smoothing, "order": model.order}
