"""Which key does what. Input, the status bar and the display all read one table."""

from collections.abc import Mapping
from enum import Enum, auto
from types import MappingProxyType
from typing import Any, NamedTuple

import bpy


class Control(Enum):
    FORWARD = auto()
    LEFT = auto()
    BACK = auto()
    RIGHT = auto()
    JUMP = auto()
    DROP = auto()
    DODGE = auto()
    SHIFT = auto()
    RESPAWN = auto()
    OVERLAY = auto()
    LEAVE = auto()
    BAKE = auto()


# Keys are Blender's event types. Hints name the first key of each control.
Bindings = Mapping[Control, tuple[str, ...]]

DEFAULT_BINDINGS: Bindings = MappingProxyType(
    {
        Control.FORWARD: ("W", "UP_ARROW"),
        Control.LEFT: ("A", "LEFT_ARROW"),
        Control.BACK: ("S", "DOWN_ARROW"),
        Control.RIGHT: ("D", "RIGHT_ARROW"),
        Control.JUMP: ("SPACE",),
        Control.DROP: ("F",),
        Control.DODGE: ("C",),
        Control.SHIFT: ("LEFT_SHIFT", "RIGHT_SHIFT"),
        Control.RESPAWN: ("R",),
        Control.OVERLAY: ("O",),
        Control.LEAVE: ("ESC",),
        Control.BAKE: ("RET", "NUMPAD_ENTER"),
    }
)

_KEYCAPS = {"SPACE": "Space", "RET": "Enter", "LEFT_SHIFT": "Shift"}


class Hint(NamedTuple):
    keys: str
    label: str


def control_for(key: str, bindings: Bindings) -> Control | None:
    return next((control for control, keys in bindings.items() if key in keys), None)


def exit_hints(bindings: Bindings) -> list[Hint]:
    return [_hint("Leave", bindings, Control.LEAVE), _hint("Bake", bindings, Control.BAKE)]


def all_hints(bindings: Bindings) -> list[Hint]:
    """The way out comes first, so a narrow window cuts it off last. No move uses Dodge."""
    return [
        *exit_hints(bindings),
        _hint("Move", bindings, Control.FORWARD, Control.LEFT, Control.BACK, Control.RIGHT),
        Hint("Mouse", "Look"),
        _hint("Jump", bindings, Control.JUMP),
        _hint("Drop", bindings, Control.DROP),
        _hint("Walk", bindings, Control.SHIFT),
        _hint("Respawn", bindings, Control.RESPAWN),
        _hint("Overlay", bindings, Control.OVERLAY),
    ]


def wall_hints(bindings: Bindings) -> list[Hint]:
    directions = _hint("", bindings, Control.FORWARD, Control.LEFT, Control.BACK, Control.RIGHT)
    return [
        _hint("Shimmy", bindings, Control.LEFT, Control.RIGHT),
        Hint(f"{directions.keys} + {_hint('', bindings, Control.JUMP).keys}", "Hop"),
        _hint("Climb Up", bindings, Control.FORWARD),
        _hint("Drop", bindings, Control.DROP),
    ]


def _hint(label: str, bindings: Bindings, *controls: Control) -> Hint:
    names = [_key_name(bindings[control][0]) for control in controls]
    separator = "" if all(len(name) == 1 for name in names) else "/"
    return Hint(separator.join(names), label)


def _key_name(key: str) -> str:
    event_types: Any = bpy.types.Event.bl_rna.properties["type"]
    return _KEYCAPS.get(key) or event_types.enum_items[key].name
