"""A take as bytes: a named column for each field of its inputs and frames. See docs/formats.md."""

import dataclasses
import json
import math
import struct
import zlib
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from operator import attrgetter
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

import numpy as np
from mathutils import Quaternion, Vector
from numpy.typing import NDArray

from ...core.animation.humanoid import ROLES
from ...core.errors import ParkourError
from ...core.refusal import Refusal
from ...core.sim.frame import Frame
from ...core.sim.inputs import STEP, Inputs
from ..run.take import TAKE_VERSION, Take, require_known_version

MOST_STEPS = round(3600 / STEP)
MOST_BYTES = 256 * 2**20  # unpacked; an hour of play takes about half
MOST_INDEX_BYTES = 64 * 2**20

_SHORTEST_STEP, _LONGEST_STEP = 0.001, 0.1  # seconds
_OFF_UNIT = 0.1  # a quaternion whose length is further from 1 is damaged
_SIGNATURE = b"PKTK"
_PREFIX = struct.Struct("<4sII")  # the signature, the version and the length of the index
_JOINT_ROTATIONS = tuple[Quaternion, ...]
_SHAPES: dict[Any, tuple[int, ...]] = {
    Vector: (3,),
    Quaternion: (4,),
    _JOINT_ROTATIONS: (len(ROLES), 4),
}
_FLAT_VECTORS = ("frames.facing",)
_DAMAGE = (ValueError, TypeError, LookupError, RecursionError, struct.error, zlib.error)
LARGEST_NUMBER = 1e15
_REFUSAL_FIELDS = get_type_hints(Refusal)


def pack(take: Take) -> bytes:
    if len(take.inputs) > MOST_STEPS:
        raise ParkourError(
            f"The take lasts {take.duration / 60:.0f} minutes, and one of more than 60 cannot be "
            "kept. Record it in parts."
        )
    changes, arrays, body = {}, {}, bytearray()
    for table, record, rows in (("inputs", Inputs, take.inputs), ("frames", Frame, take.frames)):
        for path, kind in _columns(record):
            name, values = f"{table}.{path}", list(map(attrgetter(path), rows))
            if kind in _SHAPES:
                arrays[name] = {"start": len(body), "shape": _shape(name, kind)}
                body += _squeezed(_as_array(kind, values))
            else:
                changes[name] = _changes(values)
    facts = {"steps": len(take.inputs), "step": take.step, "leg_length": take.leg_length}
    index = json.dumps(
        facts | {"changes": changes, "arrays": arrays}, separators=(",", ":")
    ).encode()
    return _PREFIX.pack(_SIGNATURE, TAKE_VERSION, len(index)) + zlib.compress(index + body, 1)


def unpack(packed: bytes) -> Take:
    """Raises ParkourError, and nothing else, whatever the bytes are."""
    try:
        signature, version, index_size = _PREFIX.unpack_from(packed)
        if signature != _SIGNATURE:
            raise ValueError("it does not start as a take does")
        require_known_version(version)
        if index_size > MOST_INDEX_BYTES:
            raise ValueError(f"its index is larger than {MOST_INDEX_BYTES >> 20} MB")
        content = _inflated(packed[_PREFIX.size :])
        return _take_from(json.loads(content[:index_size]), memoryview(content)[index_size:])
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ParkourError(
            f"The take is damaged ({cause}). Delete it, or open an earlier save."
        ) from error


def _columns(record: Any) -> Iterator[tuple[str, Any]]:
    for name, kind in fields_of(record).items():
        if fields_of(kind):
            yield from ((f"{name}.{path}", inner) for path, inner in _columns(kind))
        else:
            yield name, kind


def _shape(name: str, kind: Any) -> tuple[int, ...]:
    return (2,) if name in _FLAT_VECTORS else _SHAPES[kind]


def _as_array(kind: Any, values: Sequence[Any]) -> NDArray[np.float32]:
    """Slicing reads a mathutils value several times faster than iterating over it does."""
    if kind == _JOINT_ROTATIONS:
        return np.array([[each[:] for each in row] for row in values], dtype="<f4")
    return np.array([each[:] for each in values], dtype="<f4")


def _squeezed(rows: NDArray[np.float32]) -> bytes:
    """Each row's bits less the last row's, byte by byte: lossless, and it compresses well."""
    bits = rows.reshape(len(rows), -1).view("<u4")
    steps = np.diff(bits, axis=0, prepend=np.zeros_like(bits[:1]))
    return steps.view(np.uint8).T.tobytes()


def _unsqueezed(body: memoryview, start: int, count: int, width: int) -> NDArray[np.float32]:
    size = 4 * width * count
    if not 0 <= start <= len(body) - size:
        raise ValueError("a column is cut short")
    planes = np.frombuffer(body, np.uint8, size, start).reshape(4 * width, count)
    return np.cumsum(planes.T.copy().view("<u4"), axis=0, dtype="<u4").view("<f4")


def _changes(values: Sequence[Any]) -> list[tuple[int, Any]]:
    return [
        (row, to_plain(value))
        for row, value in enumerate(values)
        if row == 0 or value != values[row - 1]
    ]


def _inflated(compressed: bytes) -> bytes:
    stream = zlib.decompressobj()
    content = stream.decompress(compressed, MOST_BYTES + 1)
    if len(content) > MOST_BYTES:
        raise ValueError(f"it unpacks to more than {MOST_BYTES >> 20} MB")
    if not stream.eof:
        raise ValueError("it is cut short")
    return content


def _take_from(index: Mapping[str, Any], body: memoryview) -> Take:
    steps = from_plain(int, index["steps"])
    step, leg_length = from_plain(float, index["step"]), from_plain(float, index["leg_length"])
    if not 0 < steps <= MOST_STEPS:
        raise ValueError(f"a take has 1 to {MOST_STEPS:,} steps")
    if not (_SHORTEST_STEP <= step <= _LONGEST_STEP and leg_length > 0.0):
        raise ValueError("its step or its leg length is out of range")
    frames = _Table(index, body, steps + 1).rows("frames", Frame)
    inputs = _Table(index, body, steps).rows("inputs", Inputs)
    return Take(tuple(inputs), tuple(frames), leg_length, step)


class _Table:
    """Columns that this release does not know are skipped, and missing ones take their default."""

    def __init__(self, index: Mapping[str, Any], body: memoryview, count: int) -> None:
        self._changes = from_plain(dict, index["changes"])
        self._arrays = from_plain(dict, index["arrays"])
        self._body, self._count = body, count

    def rows(self, name: str, record: Any) -> list[Any]:
        found = {each: self._column(f"{name}.{each}", k) for each, k in fields_of(record).items()}
        columns = {each: values for each, values in found.items() if values is not None}
        if not columns:
            return [record()] * self._count
        rows = zip(*columns.values(), strict=True)
        return [record(**dict(zip(columns, row, strict=True))) for row in rows]

    def _column(self, name: str, kind: Any) -> list[Any] | None:
        if fields_of(kind):
            is_stored = any(each.startswith(f"{name}.") for each in self._changes | self._arrays)
            return self.rows(name, kind) if is_stored else None
        if kind in _SHAPES:
            return self._from_array(name, kind) if name in self._arrays else None
        return self._from_changes(self._changes[name], kind) if name in self._changes else None

    def _from_array(self, name: str, kind: Any) -> list[Any]:
        entry, shape = self._arrays[name], _shape(name, kind)
        if tuple(entry["shape"]) != shape:
            raise ValueError(f"{name} has the wrong shape")
        start = from_plain(int, entry["start"])
        numbers = _unsqueezed(self._body, start, self._count, math.prod(shape))
        if not (np.isfinite(numbers).all() and np.abs(numbers).max() < LARGEST_NUMBER):
            raise ValueError(f"a number in {name} is out of range")
        rows = numbers.reshape(self._count, *shape)
        if kind is not Vector and np.abs(np.linalg.norm(rows, axis=-1) - 1.0).max() > _OFF_UNIT:
            raise ValueError(f"{name} holds something that is not a rotation")
        if kind == _JOINT_ROTATIONS:
            return [tuple(map(Quaternion, row.tolist())) for row in rows]
        return list(map(kind, rows.tolist()))

    def _from_changes(self, changes: Any, kind: Any) -> list[Any]:
        starts = [from_plain(int, row) for row, _ in changes]
        spans = list(zip(starts, (*starts[1:], self._count), strict=True))
        if starts[0] != 0 or any(start >= end for start, end in spans):
            raise ValueError("the rows of a column are out of order")
        values = []
        for (start, end), (_, plain) in zip(spans, changes, strict=True):
            values += [from_plain(kind, plain)] * (end - start)
        return values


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
