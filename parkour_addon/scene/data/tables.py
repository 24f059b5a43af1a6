"""Checks the values of a TOML or JSON file key by key. It knows nothing of Blender."""

import difflib
import json
import math
import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from ...core.errors import ParkourError

MOST_NAME_BYTES = 63  # what a data-block's name holds in Blender 4

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")
_MOST_SHOWN = 60  # characters of a key or a value, in a message
_LIMIT_SLACK = 1e-6  # a share: in single precision, a minimum of 0.05 is a hair above 0.05


class Table:
    """One table of a file. Keys and choices are matched in any letter case.

    Call `allow` with every known key, then read those that are `in` it. A missing key, or a value
    of the wrong kind, raises a ParkourError that names the file, the key and the cause.
    """

    most_text_bytes = MOST_NAME_BYTES

    def __init__(self, values: Mapping[str, Any], place: str) -> None:
        self.place = place
        self._values: dict[str, Any] = {}
        self._spellings: dict[str, str] = {}
        for key, value in values.items():
            folded = key.casefold()
            if folded in self._values:
                raise self.error(folded, f'is given again as "{key}". Keep one of them')
            self._values[folded], self._spellings[folded] = value, key

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def error(self, key: str, cause: str) -> ParkourError:
        message = f'{self.place}: "{_shortened(self._spellings.get(key, key))}" {cause}.'
        return ParkourError(message.encode(errors="backslashreplace").decode())

    def allow(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self._values:
            if key not in known:
                close = difflib.get_close_matches(key, known, 1)
                remedy = f'Write "{close[0]}"' if close else f"Use {', '.join(known)}"
                raise self.error(key, f"is not a known key. {remedy}, or remove it")

    def text(self, key: str, most_bytes: int = 0) -> str:
        most_bytes = most_bytes or self.most_text_bytes
        value: str = self._typed(key, str, "text in quotes")
        if _CONTROL_CHARACTER.search(value):
            raise self.error(key, "holds a line break or another control character. Remove it")
        if (size := len(value.encode())) > most_bytes:
            raise self.error(key, f"is {size} bytes long. Shorten it to {most_bytes}")
        return value

    def name(self, key: str) -> str:
        if not (value := self.text(key)).strip():
            raise self.error(key, "is empty. Fill it in")
        return value

    def switch(self, key: str) -> bool:
        return bool(self._typed(key, bool, "true or false, without quotes"))

    def whole_number(self, key: str) -> int:
        return int(self._typed(key, int, "a whole number, without quotes"))

    def choice(self, key: str, options: Iterable[str]) -> str:
        """The option as the add-on spells it."""
        spellings = {option.casefold(): option for option in options}
        wanted = f"one of {', '.join(map(json.dumps, spellings.values()))}"
        value = self._typed(key, str, wanted).casefold()
        if value not in spellings:
            raise self._wrong(key, wanted)
        return spellings[value]

    def number(self, key: str, low: float, high: float) -> float:
        wanted = f"a number from {low:g} to {high:g}, without quotes"
        value = self._given(key, wanted)
        if not _is_within(value, low, high):
            raise self._wrong(key, wanted)
        return float(value)

    def numbers(self, key: str, count: int, low: float, high: float) -> tuple[float, ...]:
        wanted = f"{count} numbers from {low:g} to {high:g}, in square brackets"
        values = self._typed(key, list, wanted)
        if len(values) != count or not all(_is_within(value, low, high) for value in values):
            raise self._wrong(key, wanted)
        return tuple(map(float, values))

    def table(self, key: str) -> "Table":
        return Table(self._typed(key, dict, f"a table, under [{key}]"), f"{self.place}, [{key}]")

    def tables(self, key: str, noun: str, most: int) -> list["Table"]:
        """Messages call each of them `noun`, with its number."""
        wanted = "a list of tables, as [[name]] sections or as [{ ... }]"
        items = self._list(key, dict, wanted, most)
        return [Table(item, f"{self.place}, {noun} {n}") for n, item in enumerate(items, start=1)]

    def value_for(self, key: str, field: Any) -> Any:
        """A value that fits a registered property: `field` is one of `bl_rna.properties`."""
        if field.type == "BOOLEAN":
            return self.switch(key)
        if field.type == "ENUM":
            return self.choice(key, (item.identifier for item in field.enum_items))
        if field.type == "STRING":
            return self.text(key)
        if field.is_array:
            return self.numbers(key, field.array_length, field.hard_min, field.hard_max)
        number = self.number(key, field.hard_min, field.hard_max)
        if field.type == "INT" and number != round(number):
            raise self._wrong(key, "a whole number")
        return round(number) if field.type == "INT" else number

    def _given(self, key: str, wanted: str) -> Any:
        if key not in self._values:
            raise self.error(key, f"is missing. Add it, as {wanted}")
        return self._values[key]

    def _typed(self, key: str, kind: type, wanted: str) -> Any:
        if type(value := self._given(key, wanted)) is not kind:
            raise self._wrong(key, wanted)
        return value

    def _list(self, key: str, kind: type, wanted: str, most: float = math.inf) -> list[Any]:
        items: list[Any] = self._typed(key, list, wanted)
        if len(items) > most:
            raise self.error(key, f"has {len(items):,} entries. Keep at most {most:,}")
        if not all(isinstance(item, kind) for item in items):
            raise self._wrong(key, wanted)
        return items

    def _wrong(self, key: str, wanted: str) -> ParkourError:
        # Only its start is encoded, since the value may be huge or deeply nested.
        parts = json.JSONEncoder(ensure_ascii=False, default=str).iterencode(self._values[key])
        shown = _shortened("".join(islice(parts, _MOST_SHOWN + 1)))
        return self.error(key, f"is {shown}. Give it as {wanted}")


def _shortened(text: str) -> str:
    return text if len(text) <= _MOST_SHOWN else f"{text[:_MOST_SHOWN]}..."


def _is_within(value: Any, low: float, high: float) -> bool:
    is_number = type(value) is float or (type(value) is int and value.bit_length() < 64)
    return is_number and low - abs(low) * _LIMIT_SLACK <= value <= high + abs(high) * _LIMIT_SLACK
