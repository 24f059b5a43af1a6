"""Reads and writes presets that users keep and edit: TOML data, checked key by key."""

import codecs
import difflib
import json
import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...core.errors import ParkourError
from ...core.preset_files import FORMAT_VERSION, PRESETS, preset_names
from .drafts import draft_of

MOST_BYTES = 1_000_000
MOST_NAME_BYTES = 63  # what a data-block's name holds in Blender 4
MOST_DEPTH = 8  # of brackets, and of the parts of a dotted key; the formats need 4

# A string that is never closed runs to the end, or else the search would start again within it.
_STRING_COMMENT_OR_WORD = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)'
    r"|'{3}.*?(?:'{3,5}|\Z)"
    r'|"(?:\\.|[^"\\\n])*"?'
    r"|'[^'\n]*'?|#[^\n]*|\b(?P<word>true|false|inf)\b",
    re.IGNORECASE | re.DOTALL,
)
_LONG_KEY = re.compile(rf"(?:\.[^.,=\n]*+){{{MOST_DEPTH}}}")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f]")
_BAD_FILE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)$', re.I)


class Table:
    """One table of a file. Keys and choices are matched in any letter case.

    Call `allow` with every known key, then read those that are `in` it. A missing key, or a value
    of the wrong kind, raises a ParkourError that names the file, the key and the cause.
    """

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
        return ParkourError(f'{self.place}: "{self._spellings.get(key, key)}" {cause}.')

    def allow(self, keys: Iterable[str]) -> None:
        known = list(keys)
        for key in self._values:
            if key not in known:
                close = difflib.get_close_matches(key, known, 1)
                remedy = f'Write "{close[0]}"' if close else f"Use {', '.join(known)}"
                raise self.error(key, f"is not a known key. {remedy}, or remove it")

    def text(self, key: str, most_bytes: int = MOST_NAME_BYTES) -> str:
        value: str = self._typed(key, str, "text in quotes")
        if _CONTROL_CHARACTER.search(value):
            raise self.error(key, "holds a line break or another control character. Remove it")
        if (size := len(value.encode())) > most_bytes:
            raise self.error(key, f"is {size} bytes long. Shorten it to {most_bytes}")
        return value

    def switch(self, key: str) -> bool:
        return bool(self._typed(key, bool, "true or false, without quotes"))

    def whole_number(self, key: str) -> int:
        return int(self._typed(key, int, "a whole number, without quotes"))

    def choice(self, key: str, options: Iterable[str]) -> str:
        """The option as the add-on spells it."""
        spellings = {option.casefold(): option for option in options}
        wanted = f"one of {', '.join(map(toml_value, spellings.values()))}"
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
        items = self._typed(key, list, wanted)
        if not all(isinstance(item, dict) for item in items):
            raise self._wrong(key, wanted)
        if len(items) > most:
            raise self.error(key, f"has {len(items)} entries. Keep at most {most}")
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
        return self.number(key, field.hard_min, field.hard_max)

    def _given(self, key: str, wanted: str) -> Any:
        if key not in self._values:
            raise self.error(key, f"is missing. Add it, as {wanted}")
        return self._values[key]

    def _typed(self, key: str, kind: type, wanted: str) -> Any:
        if type(value := self._given(key, wanted)) is not kind:
            raise self._wrong(key, wanted)
        return value

    def _wrong(self, key: str, wanted: str) -> ParkourError:
        shown = json.dumps(self._values[key], ensure_ascii=False, default=str)
        return self.error(key, f"is {shown[:60]}{'...' * (len(shown) > 60)}. Give it as {wanted}")


def _is_within(value: Any, low: float, high: float) -> bool:
    # A property's limits are single precision: a minimum of 0.05 is a hair above 0.05.
    is_number = type(value) is float or (type(value) is int and value.bit_length() < 64)
    return is_number and low - abs(low) * 1e-6 <= value <= high + abs(high) * 1e-6


def read_table(path: Path) -> Table:
    """The file's top table. Its "version" has been checked, and is still one of its keys."""
    table = Table(_parsed(path, _decoded(path)), str(path))
    version = table.whole_number("version") if "version" in table else None
    if version is None or version < 1:
        cause = "is missing" if version is None else f"is {version}"
        raise table.error("version", f"{cause}. Begin the file with: version = {FORMAT_VERSION}")
    if version > FORMAT_VERSION:
        raise table.error(
            "version",
            f"is {version}, so a newer Parkour saved it; this release reads version "
            f"{FORMAT_VERSION}. Update the add-on",
        )
    return table


def first_bytes(path: Path, count: int, wanted: str) -> bytes:
    """Of a user's file, however large. `wanted` says what to choose in place of a folder."""
    try:
        if not path.is_file():
            raise ParkourError(f"{path} is not a file. Choose {wanted}.")
        with path.open("rb") as file:
            return file.read(count)
    except OSError as error:
        raise ParkourError(f"Cannot read {path}: {error.strerror}. Choose another.") from error


def _decoded(path: Path) -> str:
    data = first_bytes(path, MOST_BYTES + 1, "a .toml preset")
    if len(data) > MOST_BYTES:
        raise ParkourError(f"{path} is over {MOST_BYTES:,} bytes, the most for a preset. Split it.")
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ParkourError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from error
    if "\0" in text:
        raise ParkourError(f"{path} is not UTF-8 text. Save it as UTF-8.")
    return re.sub(r"\r+\n?", "\n", text) if "\r" in text else text


def _parsed(path: Path, text: str) -> dict[str, Any]:
    if _is_too_deep(text):
        raise ParkourError(
            f"{path} nests its brackets or keys too deeply to be a preset: over {MOST_DEPTH} "
            "levels. Choose another file, or close the brackets that are open."
        )
    # TOML itself knows its words in lower case only.
    text = _STRING_COMMENT_OR_WORD.sub(lambda m: m[0].lower() if m["word"] else m[0], text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip()[:80] if place else ""
        remedy = f"Correct the line: {line}" if line else "Correct it."
        raise ParkourError(f"{path} is not valid TOML: {error}. {remedy}") from error


def _is_too_deep(text: str) -> bool:
    """Asked before parsing, whose time grows with the square of a key's length."""
    bare = _STRING_COMMENT_OR_WORD.sub("", text)
    depths = accumulate(1 if each in "[{" else -1 for each in re.findall(r"[][{}]", bare))
    return any(depth > MOST_DEPTH for depth in depths) or bool(_LONG_KEY.search(bare))


def toml_value(value: Any) -> str:
    """Text, a switch, a number, a mapping or a sequence, on one line."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False).replace("\x7f", r"\u007f")
    if isinstance(value, int):
        return str(value).lower()
    if isinstance(value, float):  # the fewest digits that give the stored number back
        return np.format_float_positional(np.float32(value), trim="-")
    if isinstance(value, Mapping):
        pairs = ", ".join(f"{key} = {toml_value(item)}" for key, item in value.items())
        return f"{{ {pairs} }}"
    return f"[{', '.join(map(toml_value, value))}]"


def toml_lines(values: Mapping[str, Any]) -> list[str]:
    """A line for each key, and for each table of a list of tables."""
    lines = []
    for key, value in values.items():
        if isinstance(value, list) and value and isinstance(value[0], Mapping):
            lines += [f"{key} = [", *(f"  {toml_value(item)}," for item in value), "]"]
        else:
            lines.append(f"{key} = {toml_value(value)}")
    return lines


def write_preset(path: Path, comment: str, lines: Iterable[str]) -> None:
    """Adds the version. The file is replaced whole, or not at all."""
    text = "\n".join([f"# {comment}", f"version = {FORMAT_VERSION}", *lines, ""])
    with draft_of(path) as draft:
        draft.write_bytes(text.encode())


@dataclass(frozen=True)
class PresetFolder:
    """The presets of one kind, by name in any letter case: the shipped ones, then the user's."""

    kind: str  # the folder under presets/

    @property
    def user_folder(self) -> Path:
        """It is made by the first save."""
        package = (__package__ or "").split(".")
        if package[0] == "bl_ext":
            return Path(bpy.utils.extension_path_user(".".join(package[:3])), self.kind)
        return Path(bpy.utils.user_resource("CONFIG"), "parkour", self.kind)

    def shipped(self) -> dict[str, Path]:
        return {name: PRESETS / self.kind / f"{name}.toml" for name in preset_names(self.kind)}

    def users(self) -> dict[str, Path]:
        files = (path for path in self.user_folder.glob("*") if path.suffix.lower() == ".toml")
        return {path.stem: path for path in sorted(files, key=lambda path: path.name.casefold())}

    def is_users(self, name: str) -> bool:
        return _named(name, self.users()) is not None

    def path_of(self, name: str) -> Path:
        presets = {**self.shipped(), **self.users()}
        if path := _named(name, presets):
            return path
        raise ParkourError(f'There is no preset "{name}". Choose one of: {", ".join(presets)}.')

    def path_to_save(self, name: str) -> Path:
        name = name.strip()
        if not name or _BAD_FILE_NAME.search(name) or len(name.encode()) > MOST_NAME_BYTES:
            raise ParkourError(
                f'"{name}" cannot name a preset. Use up to {MOST_NAME_BYTES} letters, digits, '
                "spaces and dashes."
            )
        if _named(name, self.shipped()):
            raise ParkourError(f'"{name}" comes with Parkour. Choose another name.')
        return _named(name, self.users()) or self.user_folder / f"{name}.toml"

    def remove(self, name: str) -> None:
        if (path := _named(name, self.users())) is None:
            raise ParkourError(f'"{name}" is not one of your presets. Only those can be removed.')
        try:
            path.unlink()
        except OSError as error:
            raise ParkourError(f"Cannot remove {path}: {error.strerror}.") from error


def _named(name: str, presets: Mapping[str, Path]) -> Path | None:
    wanted = name.strip().casefold()
    matches = (path for own, path in presets.items() if own.casefold() == wanted)
    return presets.get(name) or next(matches, None)
