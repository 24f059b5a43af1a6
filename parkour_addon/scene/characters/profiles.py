"""Control profiles: named sets of a character's settings, shipped or saved by the user."""

import math
from pathlib import Path
from typing import Any

import bpy

from ...core.errors import ParkourError
from ...core.moves import ABOUT, MOVES
from ...core.sim.settings import Settings, Unit
from ..data.files import read_table, toml_lines, write_preset
from ..data.guards import edit_problem, require_changeable
from ..data.preset_folder import PresetFolder
from ..data.properties import ObjectProperties, object_properties
from ..data.tables import Table
from ..rig.characters import require_character
from .compiling import setting_problems

PROFILES = PresetFolder("profiles")
DEFAULT_PROFILE = "Parkour"

_IN_DEGREES = (Unit.ANGLE, Unit.TURN_RATE)
_HEADING = "A Parkour control profile, for a character of size 1, in metres, seconds and degrees."


def profile_names() -> list[str]:
    """The default, the other shipped profiles, then the user's."""
    return list(dict.fromkeys([DEFAULT_PROFILE, *PROFILES.shipped(), *PROFILES.users()]))


def profile_label(stored: ObjectProperties) -> str:
    """The profile that was last applied. A new character has the default's settings."""
    is_new = not any(map(stored.is_property_set, ABOUT))
    return stored.profile or (DEFAULT_PROFILE if is_new else "Custom")


def apply_profile(rig: bpy.types.Object, name: str) -> None:
    """Sets every setting: those that the profile leaves out go back to their defaults."""
    require_character(rig)
    require_changeable(object_properties(rig))
    if not isinstance(name, str):
        raise ParkourError(f'{name!r} is not the name of a profile. Give one such as "Souls".')
    path = PROFILES.path_of(name)
    settings = read_profile(path)
    stored = object_properties(rig)
    for setting in ABOUT:
        setattr(stored, setting, getattr(settings, setting))
    stored.profile = path.stem


def save_profile(rig: bpy.types.Object, name: str) -> None:
    """Saves every setting as one of the user's profiles, replacing any of that name."""
    require_character(rig)
    path = PROFILES.path_to_save(name)
    stored = object_properties(rig)
    values = {setting: _as_written(setting, getattr(stored, setting)) for setting in ABOUT}
    _settings(Table(values, f"Cannot save {path.name}"), rig.name)
    lines = ["", "[settings]"]
    for group in dict.fromkeys(about.group for about in ABOUT.values()):
        members = {key: value for key, value in values.items() if ABOUT[key].group == group}
        lines += ["", f"# {group}", *toml_lines(members)]
    write_preset(path, _HEADING, lines)
    if not edit_problem(stored):
        stored.profile = path.stem


def read_profile(path: Path) -> Settings:
    file = read_table(path)
    for setting in ABOUT:
        if setting in file:
            raise file.error(setting, "is outside [settings]. Move it below a line: [settings]")
    file.allow(("version", "settings"))
    return _settings(file.table("settings"), str(path))


def _settings(table: Table, owner: str) -> Settings:
    table.allow(ABOUT)
    settings = MOVES.settings(**{name: _as_held(table, name) for name in ABOUT if name in table})
    if problems := setting_problems(owner, settings):
        raise ParkourError("\n".join(problems))
    return settings


def _as_held(table: Table, name: str) -> Any:
    about = ABOUT[name]
    if about.unit in _IN_DEGREES:
        return math.radians(table.number(name, math.degrees(about.low), math.degrees(about.high)))
    return table.value_for(name, ObjectProperties.bl_rna.properties[name])


def _as_written(name: str, value: Any) -> Any:
    # A property is single precision, so further digits would turn 500 into 499.99997.
    return float(f"{math.degrees(value):.6g}") if ABOUT[name].unit in _IN_DEGREES else value
