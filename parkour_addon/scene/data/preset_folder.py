"""Finds presets by name: those that ship with Parkour, and those that the user has saved."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import bpy

from ...core.errors import ParkourError
from ...core.preset_files import PRESETS, preset_names
from .tables import MOST_NAME_BYTES

_BAD_FILE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|\.$|^(con|prn|aux|nul|com\d|lpt\d)$', re.I)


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
