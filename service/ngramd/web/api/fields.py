"""Marshmallow fields that convert nothing, obey the limits, and describe themselves.

Each checks its whole value in `check`, and stops at the first fault. Marshmallow's own List and
Nested would take longer over a sentence than the model does.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from marshmallow import ValidationError, fields, missing

from ngramd.web.errors import over_limit
from ngramd.web.settings import Limits

JsonSchema = dict[str, Any]

_KIND_NAMES = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "an object",
    type(None): "null",
}


class Value(fields.Field[Any]):
    """A value of certain JSON types. Without a `default` it is required."""

    kinds: tuple[type, ...]

    def __init__(self, summary: str = "", default: Any = missing, nullable: bool = False) -> None:
        nullable = nullable or default is None
        super().__init__(load_default=default, required=default is missing, allow_none=nullable)
        self.summary = summary

    def check(self, value: Any, limits: Limits) -> None:
        if type(value) not in self.kinds:
            wanted = " or ".join(_KIND_NAMES[kind] for kind in self.kinds)
            raise ValidationError(f"Must be {wanted}, not {_describe(value)}.")

    def shape(self, limits: Limits) -> JsonSchema:
        raise NotImplementedError

    def json_schema(self, limits: Limits) -> JsonSchema:
        schema = self.shape(limits)
        if self.allow_none:
            schema = {"anyOf": [schema, {"type": "null"}]}
        if self.summary:
            schema["description"] = self.summary
        if self.load_default not in (missing, None):
            schema["default"] = self.load_default
        return schema

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        self.check(value, self.parent.limits)  # type: ignore[union-attr]
        return value


class Text(Value):
    kinds = (str,)

    def shape(self, limits: Limits) -> JsonSchema:
        return {"type": "string"}


class Flag(Value):
    kinds = (bool,)

    def shape(self, limits: Limits) -> JsonSchema:
        return {"type": "boolean"}


class Choice(Text):
    def __init__(self, choices: Iterable[str], summary: str = "", **options: Any) -> None:
        super().__init__(summary, **options)
        self.choices = list(choices)

    def check(self, value: Any, limits: Limits) -> None:
        if value not in self.choices:
            raise ValidationError(f"Must be one of {', '.join(self.choices)}.")

    def shape(self, limits: Limits) -> JsonSchema:
        return {"type": "string", "enum": self.choices}


class Number(Value):
    """`most` is a number, or the name of a limit."""

    kinds: tuple[type, ...] = (float, int)

    def __init__(self, least: float, most: float | str, summary: str = "", **options: Any) -> None:
        super().__init__(summary, **options)
        self.least, self.most = least, most

    def check(self, value: Any, limits: Limits) -> None:
        super().check(value, limits)
        if not self.least <= value <= self._most(limits):
            if isinstance(self.most, str) and value > self.least:
                raise ValidationError(over_limit(f"{value:,}", self.most, limits))
            raise ValidationError(
                f"Must be from {self.least} to {self._most(limits)}, not {value}."
            )

    def shape(self, limits: Limits) -> JsonSchema:
        kind = "number" if float in self.kinds else "integer"
        return {"type": kind, "minimum": self.least, "maximum": self._most(limits)}

    def _most(self, limits: Limits) -> float:
        return getattr(limits, self.most) if isinstance(self.most, str) else self.most


class Whole(Number):
    kinds = (int,)


class ListOf(Value):
    """`limit` names the limit on its length."""

    kinds = (list,)

    def __init__(self, item: Value, limit: str, summary: str = "", **options: Any) -> None:
        super().__init__(summary, **options)
        self.item, self.limit = item, limit
        self._any_string_will_do = type(item) is Text or (
            isinstance(item, Either) and type(item.by_kind.get(str)) is Text
        )

    def check(self, value: Any, limits: Limits) -> None:
        super().check(value, limits)
        if len(value) > getattr(limits, self.limit):
            raise ValidationError(over_limit(f"A list of {len(value):,}", self.limit, limits))
        if self._any_string_will_do and set(map(type, value)) == {str}:
            return
        for index, item in enumerate(value):
            try:
                self.item.check(item, limits)
            except ValidationError as error:
                raise _within(f"Item {index}", error) from None

    def shape(self, limits: Limits) -> JsonSchema:
        most = getattr(limits, self.limit)
        return {"type": "array", "items": self.item.json_schema(limits), "maxItems": most}


class Record(Value):
    """An object inside a request. Members that are left out stay out."""

    kinds = (dict,)

    def __init__(self, **members: Value) -> None:
        super().__init__()
        self.members = members

    def check(self, value: Any, limits: Limits) -> None:
        super().check(value, limits)
        for name in value:
            if name not in self.members:
                raise ValidationError(f"{name[:100]}: {unknown_field(self.members)}")
        for name, member in self.members.items():
            if name not in value:
                if member.required:
                    raise ValidationError(f"{name}: Missing data for required field.")
            elif value[name] is not None or not member.allow_none:
                try:
                    member.check(value[name], limits)
                except ValidationError as error:
                    raise _within(name, error) from None

    def shape(self, limits: Limits) -> JsonSchema:
        return object_schema(self.members, limits)


class Either(Value):
    """One of several fields, told apart by their JSON types."""

    def __init__(self, choices: Iterable[Value], summary: str = "", **options: Any) -> None:
        super().__init__(summary, **options)
        self.by_kind = {kind: choice for choice in choices for kind in choice.kinds}
        self.kinds = tuple(self.by_kind)

    def check(self, value: Any, limits: Limits) -> None:
        super().check(value, limits)
        self.by_kind[type(value)].check(value, limits)

    def shape(self, limits: Limits) -> JsonSchema:
        return {"anyOf": [choice.json_schema(limits) for choice in self.by_kind.values()]}


def object_schema(members: Mapping[str, Value], limits: Limits) -> JsonSchema:
    return {
        "type": "object",
        "properties": {name: member.json_schema(limits) for name, member in members.items()},
        "required": [name for name, member in members.items() if member.required],
        "additionalProperties": False,
    }


def unknown_field(known: Iterable[str]) -> str:
    return f"Unknown field. The fields are {', '.join(known)}."


def _describe(value: Any) -> str:
    return str(value).lower() if type(value) in (bool, int, float) else _KIND_NAMES[type(value)]


def _within(place: str, error: ValidationError) -> ValidationError:
    return ValidationError(f"{place}: {error.args[0]}")
