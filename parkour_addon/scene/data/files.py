"""Reads and writes the files that users keep and edit. It knows nothing of Blender."""

import json
import os
import re
import shutil
import tomllib
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ...core.errors import ParkourError
from ...core.preset_files import FORMAT_VERSION
from .tables import Table

MOST_BYTES = 1_000_000  # of a preset

# A string that is never closed runs to the end, or else the search would start again within it.
_STRING_COMMENT_OR_WORD = re.compile(
    r'"""(?:\\.|[^\\])*?(?:"{3,5}|\\?\Z)'
    r"|'{3}.*?(?:'{3,5}|\Z)"
    r'|"(?:\\.|[^"\\\n])*"?'
    r"|'[^'\n]*'?|#[^\n]*|\b(?P<word>true|false|inf)\b",
    re.IGNORECASE | re.DOTALL,
)
# The time and the memory that tomllib takes grow with the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"(?:\.[^.,\n]++){64}")


def read_text(path: Path, most_bytes: int, wanted: str) -> str:
    """UTF-8 or UTF-16, with or without a BOM. `wanted` says what to choose in place of a folder."""
    try:
        if not path.is_file():
            raise ParkourError(f"{path} is not a file. Choose {wanted}.")
        if path.stat().st_size > most_bytes:
            raise ParkourError(f"{path} is over {most_bytes:,} bytes. Split it into parts.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise ParkourError(f"Cannot read {path}: {error.strerror}. Choose another.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise ParkourError(f"{path}: line {line} is not UTF-8 text. Save it as UTF-8.") from error


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Yields a new file beside `path`, which takes its place if the block succeeds."""
    target = Path(os.path.realpath(path))  # a link stays a link
    draft = target.parent / f".{uuid.uuid4().hex}.part{path.suffix.lower()}"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(exist_ok=False)
        try:
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ParkourError(f"Cannot write {path}: {error.strerror}. Save it elsewhere.") from error


def read_table(path: Path) -> Table:
    """A preset's top table. Its "version" has been checked, and is still one of its keys."""
    table = Table(_parsed(path, read_text(path, MOST_BYTES, "a .toml preset")), str(path))
    if (version := table.whole_number("version") if "version" in table else 0) < 1:
        cause = f"is {version}" if "version" in table else "is missing"
        raise table.error("version", f"{cause}. Begin the file with: version = {FORMAT_VERSION}")
    if version > FORMAT_VERSION:
        raise table.error(
            "version",
            f"is {version}, so a newer Parkour saved it; this release reads version "
            f"{FORMAT_VERSION}. Update the add-on",
        )
    return table


def _parsed(path: Path, text: str) -> dict[str, Any]:
    # TOML itself knows true, false and inf in lower case only, and no line that ends in CR alone.
    text = re.sub(r"\r+\n?", "\n", text)
    text = _STRING_COMMENT_OR_WORD.sub(lambda m: m[0].lower() if m["word"] else m[0], text)
    try:
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
    except RecursionError:
        pass
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1].strip()[:80] if place else ""
        remedy = f"Correct the line: {line}" if line else "Correct it."
        raise ParkourError(f"{path} is not valid TOML: {error}. {remedy}") from error
    raise ParkourError(
        f"{path} nests its brackets or keys too deeply to be a preset. "
        "Choose another file, or close the brackets that are open."
    )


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
