"""Reads a JSON file into tables that are checked key by key, and writes one that diffs well."""

import json
import math
import reprlib
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.errors import ParkourError
from ...core.sim.actions import BANDS
from ..data.files import read_text
from ..data.tables import Table

MOST_BYTES = 64_000_000
_RAIL_KEYS = ("line", "radius", "width")
# Their numbers are in the file's unit, and are read in metres.
LENGTH_KEYS = ("position", *BANDS, "offset", "start_position", "end_position", *_RAIL_KEYS)


class JsonTable(Table):
    """One object of a file. A key whose value is null counts as left out."""

    most_text_bytes = 1024

    def __init__(self, values: Mapping[str, Any], place: str, units_per_metre: float = 1.0) -> None:
        super().__init__({key: each for key, each in values.items() if each is not None}, place)
        self.units_per_metre = units_per_metre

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
        if key in BANDS and isinstance(given, list) and given[1:] == [None]:
            self._values[key] = [given[0], math.inf]  # JSON has no infinity
        scale = self._scale_of(key)
        return tuple(n / scale for n in super().numbers(key, count, low * scale, high * scale))

    def table(self, key: str) -> "JsonTable":
        values = self._typed(key, dict, "an object, as { ... }")
        return JsonTable(values, f"{self.place}, {key}", self.units_per_metre)

    def tables(self, key: str, noun: str, most: int) -> list[Any]:
        """Messages give the path to each, such as points[0]. A missing list is empty."""
        items = (
            self._list(key, dict, "a list of objects, as [{ ... }]", most) if key in self else []
        )
        return [
            JsonTable(item, f"{self.place}, {key}[{index}]", self.units_per_metre)
            for index, item in enumerate(items)
        ]

    def positions(self, key: str, most: int, furthest: float) -> list[tuple[float, ...]]:
        items = self._list(key, list, "a list of positions, as [[0, 0, 0], [0, 0, 3]]", most)
        tables = (JsonTable({key: each}, self.place, self.units_per_metre) for each in items)
        return [table.numbers(key, 3, -furthest, furthest) for table in tables]

    def texts(self, key: str) -> list[str]:
        return self._list(key, str, "a list of names in quotes")

    def _scale_of(self, key: str) -> float:
        return self.units_per_metre if key in LENGTH_KEYS else 1.0


def read_json(path: Path) -> JsonTable:
    return parsed_json(read_text(path, MOST_BYTES, "a .json file from Export"), str(path))


def parsed_json(text: str, place: str) -> JsonTable:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        """Of a key that is given twice, `json` would silently keep the last."""
        if len(values := dict(pairs)) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            table = Table({}, f"{place}, in {reprlib.repr(values)}")
            raise table.error(key, "is given twice. Keep one of them")
        return values

    if not text.strip():
        raise ParkourError(f"{place} is empty. Export it again.")
    try:
        values = json.loads(text, object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        near = text[max(error.pos - 30, 0) : error.pos + 30]
        raise ParkourError(
            f"{place} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}. "
            f"Correct it near {near!a}, or export it again."
        ) from error
    except RecursionError:
        raise ParkourError(f"{place} nests its brackets too deeply. Export it again.") from None
    except ValueError as error:
        raise ParkourError(f"{place} has too long a number. Export it again.") from error
    if not isinstance(values, dict):
        raise ParkourError(f"{place} does not hold one {{ ... }}. Choose a file from Export.")
    return JsonTable(values, place)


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
