"""From a request's `model`, `smoothing` and `order` to the model that answers it."""

from typing import Any, NamedTuple

from ngramd.model import LanguageModel, Model, mix
from ngramd.web.models.registry import Catalogue


class Selection(NamedTuple):
    model: LanguageModel
    label: str  # for metrics
    echo: dict[str, Any]  # what was used, in the form that a request takes


def select(catalogue: Catalogue, name: Any, smoothing: Any, order: int | None) -> Selection:
    if isinstance(name, list):
        return _select_mixture(catalogue, name, smoothing, order)
    if name is None:
        name = catalogue.default_name()
    model = catalogue.find(name).using(smoothing, order)
    return Selection(model, name, {"model": name, **_settings(model)})


def _select_mixture(
    catalogue: Catalogue, parts: list[dict[str, Any]], smoothing: Any, order: int | None
) -> Selection:
    """The request's smoothing and order apply to the parts that have none of their own."""
    weighted, echoes = [], []
    for part in parts:
        own_smoothing = smoothing if part.get("smoothing") is None else part["smoothing"]
        model = catalogue.find(part["name"]).using(own_smoothing, part.get("order") or order)
        weighted.append((model, part["weight"]))
        echoes.append({"name": part["name"], "weight": part["weight"], **_settings(model)})
    mixture = mix(weighted)
    return Selection(
        mixture, "mixture", {"model": echoes, "smoothing": None, "order": mixture.order}
    )


def _settings(model: Model) -> dict[str, Any]:
    return {"smoothing": model.smoothing, "order": model.order}
