"""What requests need beyond marshmallow's own fields: unions, long lists and the limits."""

from collections.abc import Callable
from contextvars import ContextVar
from itertools import chain
from typing import Any

from marshmallow import ValidationError, fields, validate

from ngramd import arguments
from ngramd.pacing import checkpoint
from ngramd.web.errors import over_limit
from ngramd.web.settings import Limits

Field = fields.Field[Any]

# The schemas are classes, but the limits belong to the service that is using them.
current_limits: ContextVar[Limits] = ContextVar("limits")

_SLICE = 5000
_TYPE_NAMES: dict[type, str] = {str: "a string", list: "a list", dict: "an object"}


class Limit:
    """Checks a number against one of the service's limits. apispec reads it as a Range."""

    min = None

    def __init__(self, name: str) -> None:
        self.name = name

    @property
    def max(self) -> int:
        return int(getattr(current_limits.get(), self.name))

    def __call__(self, amount: int, what: str = "") -> None:
        if amount > self.max:
            raise ValidationError(over_limit(f"{what}{amount:,}", self.name, current_limits.get()))


class Either(Field):
    """One of several fields, chosen by the value's JSON type. OpenAPI calls it `title`."""

    def __init__(self, title: str, choices: dict[type, Field], **options: Any) -> None:
        super().__init__(**options)
        self.title, self.choices = title, choices

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if type(value) not in self.choices:
            raise ValidationError(
                f"Must be {' or '.join(map(_TYPE_NAMES.__getitem__, self.choices))}."
            )
        return value if _all_valid(self, [value]) else self.choices[type(value)].deserialize(value)


class Batch(fields.List[Any]):
    """A list that is checked column by column, and then passed on as it came.

    Marshmallow's List takes longer over a sentence than the model does. It also reads every item
    before it checks the length, and reports every fault where one is enough.
    """

    def __init__(self, item: Field, limit: str, **options: Any) -> None:
        super().__init__(item, **options)
        self.limit = Limit(limit)

    def _deserialize(self, value: Any, *_: Any, **__: Any) -> Any:
        if type(value) is not list:
            raise self.make_error("invalid")
        self.limit(len(value), "A list of ")
        if not _all_valid(self.inner, value):
            index = next(at for at, item in enumerate(value) if not _all_valid(self.inner, [item]))
            try:
                self.inner.deserialize(value[index])
            except ValidationError as error:
                raise ValidationError({index: error.messages}) from None
        return value


def _all_valid(field: Field, values: list[Any]) -> bool:
    """Whether `field` would accept each of the values."""
    if len(values) > _SLICE:
        starts = range(0, len(values), _SLICE)
        return all(_all_valid(field, values[start : start + _SLICE]) for start in starts)
    checkpoint()
    types = set(map(type, values))
    if len(types) > 1:
        return all(_all_valid(field, [v for v in values if type(v) is kind]) for kind in types)
    if not types or values[0] is None:
        return not types or field.allow_none
    (kind,) = types
    if isinstance(field, Either):
        if kind not in field.choices:
            return False
        field = field.choices[kind]
    if type(field) is fields.String and not field.validators:
        return kind is str
    if isinstance(field, Batch):
        fits = kind is list and max(map(len, values)) <= field.limit.max
        return fits and _all_valid(field.inner, list(chain.from_iterable(values)))
    if isinstance(field, fields.Nested):
        return kind is dict and _all_records_valid(field.schema.fields, values)
    try:
        # A number's only check is its range.
        for value in (min(values), max(values)) if kind in (int, float) else values:
            field.deserialize(value)
    except ValidationError:
        return False
    return True


def _all_records_valid(members: dict[str, Field], records: list[dict[str, Any]]) -> bool:
    given = set(chain.from_iterable(records))
    for name, member in members.items():
        if member.required or name in given:
            column = [record[name] for record in records if name in record]
            if (member.required and len(column) < len(records)) or not _all_valid(member, column):
                return False
    return given <= members.keys()


def optional(argument: arguments.Argument[Any]) -> dict[str, Any]:
    """The options that give a field an argument's default and summary."""
    return {"load_default": argument.default, "metadata": {"description": argument.summary}}


def flag(argument: arguments.Argument[Any]) -> Field:
    return fields.Boolean(pre_load=_only("true or false", bool), **optional(argument))


def number(argument: arguments.Number, required: bool = False) -> Field:
    return fields.Float(
        pre_load=_only("a number", int, float),
        validate=validate.Range(argument.least, argument.most),
        **{"required": True} if required else optional(argument),
    )


def whole_number(argument: arguments.WholeNumber[Any], limit: str = "", **options: Any) -> Field:
    checks: list[Callable[[int], Any]] = [validate.Range(argument.least, argument.most)]
    checks += [Limit(limit)] if limit else []
    return fields.Integer(strict=True, validate=checks, **optional(argument), **options)


def choice(argument: arguments.Choice[Any]) -> Field:
    return fields.String(validate=validate.OneOf(argument.choices), **optional(argument))


def _only(wanted: str, *types: type) -> Callable[[Any], Any]:
    """Marshmallow would otherwise convert values such as "yes" and "1.5"."""

    def check(value: Any) -> Any:
        if value is not None and type(value) not in types:
            raise ValidationError(f"Must be {wanted}.")
        return value

    return check
