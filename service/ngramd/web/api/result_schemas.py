"""Marshmallow schemas made from the annotations of the library's result types."""

import functools
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from marshmallow import EXCLUDE, Schema, fields, validate

from ngramd.web.api.fields import Field

_SCALARS: dict[Any, type[Field]] = {str: fields.String, int: fields.Integer, bool: fields.Boolean}


class Record(Schema):
    """An object in an answer. Clients must allow for fields that later versions add."""

    class Meta:
        unknown = EXCLUDE


@functools.cache
def schema_of(result: type) -> type[Schema]:
    """The schema of a dataclass, a named tuple or a typed dict."""
    members = {name: field_of(hint) for name, hint in get_type_hints(result).items()}
    return Record.from_dict(members, name=result.__name__)


def field_of(hint: Any, required: bool = True, **options: Any) -> Field:
    origin, parameters = get_origin(hint), get_args(hint)
    options["required"] = required
    if hint in _SCALARS:
        return _SCALARS[hint](**options)
    if hint is float:  # JSON has null in place of infinity and NaN.
        options["allow_none"] = True
        return fields.Float(**options)
    if origin in (Union, UnionType):
        # Where a result may have one of several types, the API only ever meets the first.
        return field_of(parameters[0], allow_none=NoneType in parameters, **options)
    if origin is Literal:
        return fields.String(validate=validate.OneOf(parameters), **options)
    if origin is list:
        return fields.List(field_of(parameters[0]), **options)
    if origin is dict:
        values = None if parameters[1] is Any else field_of(parameters[1])
        return fields.Dict(values=values, **options)
    return fields.Nested(hint if issubclass(hint, Schema) else schema_of(hint), **options)
