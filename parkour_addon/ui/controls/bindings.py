"""Which key or pad button does what. Input, the hints and the preferences all read one table."""

from collections.abc import Mapping, Sequence
from enum import Enum
from types import MappingProxyType
from typing import Any

import bpy


class Control(Enum):
    """A key that is given to several controls goes to the first, so Leave is never lost."""

    LEAVE = "Leave"
    FORWARD = "Forward"
    LEFT = "Left"
    BACK = "Back"
    RIGHT = "Right"
    JUMP = "Jump"
    DROP = "Drop"
    DODGE = "Dodge"
    SHIFT = "Walk or Run"
    GO_TO = "Click to Move"
    RESPAWN = "Respawn"
    CAMERA = "Switch Camera"
    PAUSE = "Pause"
    STEP = "Single Step"
    SLOW = "Slow Motion"
    OVERLAY = "Overlay"
    BAKE = "Bake"
    # These are last, so that a key which a user had given to another control stays there.
    CROUCH = "Crouch"
    FIRST_CLIP = "First Clip"
    SECOND_CLIP = "Second Clip"


DIRECTIONS = (Control.FORWARD, Control.LEFT, Control.BACK, Control.RIGHT)
CLIP_BUTTONS = (Control.FIRST_CLIP, Control.SECOND_CLIP)

# A key is one of Blender's event types, or one of PAD_BUTTONS. Hints name a device's first.
Bindings = Mapping[Control, tuple[str, ...]]

# Stored preferences hold a button's place in this table, so new ones go at the end.
PAD_BUTTONS = {
    "PAD_A": "A",
    "PAD_B": "B",
    "PAD_X": "X",
    "PAD_Y": "Y",
    "PAD_LEFTSHOULDER": "LB",
    "PAD_RIGHTSHOULDER": "RB",
    "PAD_LEFTTRIGGER": "LT",
    "PAD_RIGHTTRIGGER": "RT",
    "PAD_LEFTSTICK": "L3",
    "PAD_RIGHTSTICK": "R3",
    "PAD_BACK": "Back",
    "PAD_START": "Start",
    "PAD_DPUP": "D-pad Up",
    "PAD_DPDOWN": "D-pad Down",
    "PAD_DPLEFT": "D-pad Left",
    "PAD_DPRIGHT": "D-pad Right",
}

DEFAULT_BINDINGS: Bindings = MappingProxyType(
    {
        Control.LEAVE: ("ESC", "PAD_BACK"),
        Control.FORWARD: ("W", "UP_ARROW"),
        Control.LEFT: ("A", "LEFT_ARROW"),
        Control.BACK: ("S", "DOWN_ARROW"),
        Control.RIGHT: ("D", "RIGHT_ARROW"),
        Control.JUMP: ("SPACE", "PAD_A"),
        Control.DROP: ("F", "PAD_B"),
        Control.DODGE: ("C", "PAD_X"),
        Control.CROUCH: ("LEFT_CTRL", "PAD_RIGHTSHOULDER"),
        Control.SHIFT: ("LEFT_SHIFT", "RIGHT_SHIFT", "PAD_LEFTSHOULDER"),
        Control.GO_TO: ("LEFTMOUSE",),
        Control.RESPAWN: ("R", "PAD_Y"),
        Control.CAMERA: ("V", "PAD_RIGHTSTICK"),
        Control.PAUSE: ("P", "PAD_START"),
        Control.STEP: ("N", "PAD_DPRIGHT"),
        Control.SLOW: ("T", "PAD_DPDOWN"),
        Control.OVERLAY: ("O", "PAD_DPUP"),
        Control.BAKE: ("RET", "NUMPAD_ENTER"),
        Control.FIRST_CLIP: ("ONE", "PAD_RIGHTTRIGGER"),
        Control.SECOND_CLIP: ("TWO", "PAD_LEFTTRIGGER"),
    }
)

# The operators that Ctrl+Shift+P starts in a 3D Viewport, and whether each needs Alt as well.
# Neither of Blender's keymaps uses these in Object Mode or Pose Mode.
SHORTCUTS = {"parkour.play_from_here": False, "parkour.resume": True}

# How each layout's first keys differ from the defaults.
LAYOUTS: dict[str, dict[Control, str]] = {
    "WASD": {},
    "ESDF": {
        Control.FORWARD: "E",
        Control.LEFT: "S",
        Control.BACK: "D",
        Control.RIGHT: "F",
        Control.DROP: "G",
    },
    "ZQSD": {Control.FORWARD: "Z", Control.LEFT: "Q"},
}

_KEYCAPS = {
    "SPACE": "Space",
    "RET": "Enter",
    "LEFT_SHIFT": "Shift",
    "LEFT_CTRL": "Ctrl",
    "LEFT_ALT": "Alt",
    "UP_ARROW": "↑",
    "LEFT_ARROW": "←",
    "DOWN_ARROW": "↓",
    "RIGHT_ARROW": "→",
    "LEFTMOUSE": "Click",
    "RIGHTMOUSE": "Right Click",
    **PAD_BUTTONS,
}


def event_types() -> Any:
    event_type: Any = bpy.types.Event.bl_rna.properties["type"]
    return event_type.enum_items


def keycap(key: str) -> str:
    return _KEYCAPS.get(key) or event_types()[key].name


def by_device(keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """Those of the keyboard or the mouse, and the pad's buttons."""
    return [e for e in keys if e not in PAD_BUTTONS], [e for e in keys if e in PAD_BUTTONS]


def control_for(key: str, bindings: Bindings) -> Control | None:
    return next((control for control, keys in bindings.items() if key in keys), None)


def settled(wanted: Bindings) -> Bindings:
    """The bindings that Play uses: each key has one job, and the keyboard can always leave."""
    takers = _takers(wanted)
    return {
        control: tuple(key for key, controls in takers.items() if controls[0] is control)
        for control in Control
    }


def conflicts(wanted: Bindings) -> dict[str, str]:
    """For each key that is given to several controls, what happens, in words."""
    return {key: _conflict(key, each) for key, each in _takers(wanted).items() if len(each) > 1}


def _takers(wanted: Bindings) -> dict[str, list[Control]]:
    """The controls that each key is given to. Leave gets Esc if it has nothing on the keyboard."""
    takers: dict[str, list[Control]] = {}
    for control in Control:
        keys = wanted[control]
        if control is Control.LEAVE and all(key in PAD_BUTTONS for key in keys):
            keys += ("ESC",)
        for key in dict.fromkeys(keys):
            takers.setdefault(key, []).append(control)
    return takers


def _conflict(key: str, controls: list[Control]) -> str:
    name = f"The pad's {PAD_BUTTONS[key]}" if key in PAD_BUTTONS else event_types()[key].name
    names = [control.value for control in controls]
    return f"{name} is set for {' and '.join(names)}. Only {names[0]} gets it"
