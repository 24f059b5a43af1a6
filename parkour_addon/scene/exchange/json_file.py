"""Reads a JSON file into tables that are checked key by key, and writes one that diffs well."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import ParkourError
from ..data.preset_io import Table, first_bytes

MOST_BYTES = 64_000_000
MOST_TEXT_BYTES = 1024
MOST_DEPTH = 8  # of brackets; the format needs 6
MOST_BRACKETS = 2_000_000  # each takes far more memory than its bytes
_LONGEST_SHOWN_KEY = 60
# Their numbers are in the file's unit, and are read in metres.
LENGTH_KEYS = ("position", "height", "depth", "offset", "start_position", "end_position")
_BANDS = ("height", "depth")


class _Object(dict[str, Any]):
    """Remembers a key that was given twice, of which `json` would silently keep the last."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__()
        self.repeated: str | None = None
        for key, value in pairs:
            if key in self:
                self.repeated = key
            self[key] = value


class JsonTable(Table):
    """One object of a file. A key whose value is null counts as left out."""

    def __init__(self, values: Mapping[str, Any], place: str, units_per_metre: float = 1.0) -> None:
        super().__init__({key: each for key, each in values.items() if each is not None}, place)
        self.units_per_metre = units_per_metre
        if isinstance(values, _Object) and values.repeated is not None:
            raise self.error(values.repeated, "is given twice. Keep one of them")

    def text(self, key: str, most_bytes: int = MOST_TEXT_BYTES) -> str:
        try:
            return super().text(key, most_bytes)
        except UnicodeEncodeError:
            raise self.error(key, "holds half of a \\u pair. Complete it or remove it") from None

    def name(self, key: str) -> str:
        if not (value := self.text(key)).strip():
            raise self.error(key, "is empty. Fill it in")
        return value

    def whole_number(self, key: str) -> int:
        given = self._values.get(key)  # JSON does not tell 1.0 from 1
        return (
            int(given) if type(given) is float and given.is_integer() else super().whole_number(key)
        )

    def number(self, key: str, low: float, high: float) -> float:
        scale = self._scale_of(key)
        return super().number(key, low * scale, high * scale) / scale

    def numbers(self, key: str, count: int, low: float, high: float) -> tuple[float, ...]:
        given = self._values.get(key)
        if key in _BANDS and isinstance(given, list) and given[1:] == [None]:
            self._values[key] = [given[0], math.inf]  # JSON has no infinity
        scale = self._scale_of(key)
        try:
            return tuple(n / scale for n in super().numbers(key, count, low * scale, high * scale))
        except OverflowError:
            raise self.error(key, "holds too large a number. Correct it") from None

    def table(self, key: str) -> "JsonTable":
        values = self._typed(key, _Object, "an object, as { ... }")
        return JsonTable(values, f"{self.place}, {key}", self.units_per_metre)

    def tables(self, key: str, noun: str, most: int) -> list[Any]:
        """Messages give the path to each, such as points[0]. A missing list is empty."""
        wanted = "a list of objects, as [{ ... }]"
        items = self._typed(key, list, wanted) if key in self else []
        if len(items) > most:
            raise self.error(key, f"has {len(items):,} entries. Keep at most {most:,}")
        if not all(isinstance(item, dict) for item in items):
            raise self._wrong(key, wanted)
        return [
            JsonTable(item, f"{self.place}, {key}[{index}]", self.units_per_metre)
            for index, item in enumerate(items)
        ]

    def texts(self, key: str) -> list[str]:
        wanted = "a list of names in quotes"
        items: list[str] = self._typed(key, list, wanted)
        if not all(isinstance(item, str) for item in items):
            raise self._wrong(key, wanted)
        return items

    def error(self, key: str, cause: str) -> ParkourError:
        shown = key if len(key) <= _LONGEST_SHOWN_KEY else f"{key[:_LONGEST_SHOWN_KEY]}..."
        message = str(super().error(shown, cause))
        return ParkourError(message.encode(errors="backslashreplace").decode())

    def _scale_of(self, key: str) -> float:
        return self.units_per_metre if key in LENGTH_KEYS else 1.0


def full_path(path: object) -> Path:
    """Understands Blender's // for the folder of the .blend."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise ParkourError(f"path is {path!r}. Give the path of a .json file.")
    return Path(bpy.path.abspath(text)).expanduser().absolute()


def read_json(path: Path) -> JsonTable:
    return parsed_json(_bytes_of(path), str(path))


def parsed_json(data: bytes, place: str) -> JsonTable:
    if len(data) > MOST_BYTES:
        raise ParkourError(f"{place} is over {MOST_BYTES:,} bytes. Split the level into parts.")
    if data.count(b"{") + data.count(b"[") > MOST_BRACKETS:
        raise ParkourError(
            f"{place} has over {MOST_BRACKETS:,} lists and objects. Split the level into parts."
        )
    too_deep = ParkourError(f"{place} nests its brackets over {MOST_DEPTH} deep. Export it again.")
    try:
        values = json.loads(data, object_pairs_hook=_Object)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ParkourError(f"{place}: line {line} is not UTF-8 text. Save it as UTF-8.") from error
    except json.JSONDecodeError as error:
        near = error.doc[max(error.pos - 30, 0) : error.pos + 30]
        raise ParkourError(
            f"{place} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            f"Correct it near {near!a}, or export it again."
        ) from error
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise ParkourError(f"{place} has too long a number. Export it again.") from error
    if not isinstance(values, dict):
        raise ParkourError(f"{place} does not hold one {{ ... }}. Choose a file from Export.")
    if _is_too_deep(values):
        raise too_deep
    return JsonTable(values, place)


def _is_too_deep(values: Any) -> bool:
    level = [values]
    for _ in range(MOST_DEPTH):
        contents = (each.values() if isinstance(each, dict) else each for each in level)
        level = [item for items in contents for item in items if isinstance(item, dict | list)]
    return bool(level)


def _bytes_of(path: Path) -> bytes:
    data = first_bytes(path, MOST_BYTES + 1, "a .json file from Export")
    if not data.strip():
        raise ParkourError(f"{path} is empty. Export it again.")
    return data


def json_text(document: Mapping[str, Any]) -> str:
    """A line for each key, and for each entry of a list."""
    lines = []
    for key, value in document.items():
        text = _one_line(value)
        if isinstance(value, list) and value:
            text = "[\n" + ",\n".join(f"    {_one_line(item)}" for item in value) + "\n  ]"
        lines.append(f'  "{key}": {text}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _one_line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
