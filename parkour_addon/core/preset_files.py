"""Finds and reads the TOML files under presets/."""

import tomllib
from pathlib import Path
from typing import Any

from .errors import ParkourError

FORMAT_VERSION = 1

_PACKAGE = Path(__file__).resolve().parents[1]
# The wheel holds presets/ inside the package; the checkout and the extension hold it alongside.
PRESETS = _PACKAGE / "presets" if (_PACKAGE / "presets").is_dir() else _PACKAGE.parent / "presets"


def preset_names(kind: str) -> list[str]:
    """The names of the presets in one folder, such as "moves"."""
    return sorted(path.stem for path in (PRESETS / kind).glob("*.toml"))


def read_preset(kind: str, name: str) -> dict[str, Any]:
    path = PRESETS / kind / f"{name}.toml"
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise ParkourError(
            f"Cannot read the preset {kind}/{path.name}: {error}. Install Parkour again."
        ) from error
    if table.get("version") != FORMAT_VERSION:
        raise ParkourError(
            f"The preset {kind}/{path.name} has format version {table.get('version')}, and this "
            f"release reads {FORMAT_VERSION}. Install Parkour again."
        )
    return table
