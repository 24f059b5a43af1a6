"""Turns values into JSON's and back, guided by their annotations, so a new field needs no code."""

import dataclasses
import math
from collections.abc import Mapping
from enum import Enum
from functools import cache
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from mathutils import Quaternion, Vector

from ...core.refusal import Refusal

LARGEST_NUMBER = 1e15


@cache
def fields_of(kind: Any) -> Mapping[str, Any]:
    """The annotations of a named tuple or a dataclass. Other types have no fields."""
    is_record = dataclasses.is_dataclass(kind) or hasattr(kind, "_fields")
    return get_type_hints(kind) if is_record else {}


def to_plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, Refusal):
        return {"text": str(value)} | {name: to_plain(each) for name, each in vars(value).items()}
    if value is None or isinstance(value, str | int | float):
        return value
    if fields := fields_of(value.__class__):
        return {name: to_plain(getattr(value, name)) for name in fields}
    return [to_plain(each) for each in value]


def from_plain(kind: Any, plain: Any) -> Any:
    """Raises ValueError, TypeError or KeyError if `plain` is not of that kind."""
    if isinstance(kind, UnionType):
        (present,) = (each for each in get_args(kind) if each is not NoneType)
        return None if plain is None else from_plain(present, plain)
    if get_origin(kind) is tuple:
        return _tuple_from(get_args(kind), _checked(plain, list))
    if kind is Vector:
        return Vector(_tuple_from((float,) * 3, _checked(plain, list)))
    if kind is Quaternion:
        return Quaternion(_tuple_from((float,) * 4, _checked(plain, list)))
    if kind is Refusal:
        return _refusal_from(_checked(plain, dict))
    if fields := fields_of(kind):
        return kind(**_known(fields, _checked(plain, dict)))
    if issubclass(kind, Enum):
        return kind[plain]
    if kind is float:
        return _number_from(plain)
    return _checked(plain, kind)


def _checked(plain: Any, kind: type) -> Any:
    if not isinstance(plain, kind):
        raise TypeError(f"a {type(plain).__name__} stands where a {kind.__name__} belongs")
    return plain


def _number_from(plain: Any) -> float:
    if not abs(plain) < LARGEST_NUMBER:
        raise ValueError("a number is out of range")
    return float(plain)


def _tuple_from(kinds: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    if kinds[-1] is Ellipsis:
        kinds = kinds[:1] * len(items)
    return tuple(from_plain(kind, item) for kind, item in zip(kinds, items, strict=True))


def _known(fields: Mapping[str, Any], plain: dict[str, Any]) -> dict[str, Any]:
    return {name: from_plain(kind, plain[name]) for name, kind in fields.items() if name in plain}


def _refusal_from(plain: dict[str, Any]) -> Refusal:
    """Only an explanation, so an endless measure or a rule from a later release does no harm."""
    details = {name: each for name, each in plain.items() if each not in (math.inf, -math.inf)}
    if details.get("rule") not in _REFUSAL_FIELDS["rule"].__members__:
        details.pop("rule", None)
    return Refusal(_checked(plain["text"], str), **_known(_REFUSAL_FIELDS, details))


_REFUSAL_FIELDS = get_type_hints(Refusal)
