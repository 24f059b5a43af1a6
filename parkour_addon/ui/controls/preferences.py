"""The user's keys, buttons and stick settings, and where they are kept."""

import math
from typing import Any

import bpy

from ...scene.data import fields
from ..common import props
from ..common.access import window_manager
from .bindings import (
    DEFAULT_BINDINGS,
    DIRECTIONS,
    LAYOUTS,
    PAD_BUTTONS,
    Bindings,
    Control,
    by_device,
    event_types,
)
from .feel import Feel

# The extension that holds the package, or else the package itself.
ADDON = __name__.removesuffix(".ui.controls.preferences").removesuffix(".parkour_addon")
UNBOUND = "NONE"
SLOTS = ("key", "other_key", "button")

# Events that have no press, so they would leave a control dead or held.
_NOT_KEYS = (
    *("MOUSE", "INBETWEEN", "TRACKPAD", "NDOF_MOTION", "TEXTINPUT"),
    *("TIMER", "WINDOW", "ACTIONZONE", "XR_"),
)


def slot_name(control: Control, slot: str) -> str:
    return f"{control.name.lower()}_{slot}"


def key_slots() -> list[str]:
    return [slot_name(control, slot) for control in Control for slot in SLOTS if slot != "button"]


def _default_slots(control: Control) -> dict[str, str]:
    keys, buttons = by_device(DEFAULT_BINDINGS[control])
    first, second = [*keys, UNBOUND][:2]
    return dict(zip(SLOTS, (first, second, [*buttons, UNBOUND][0]), strict=True))


def _binding_properties() -> dict[str, Any]:
    # With Blender's own numbers, a key's button can wait for a press as the keymap editor's do.
    keys = [(item.identifier, item.name, "", item.value) for item in event_types()]

    def buttons(control: Control) -> list[tuple[str, str, str, int]]:
        names = {UNBOUND: "Left Stick Only" if control in DIRECTIONS else "None", **PAD_BUTTONS}
        return [(key, name, "", number) for number, (key, name) in enumerate(names.items())]

    return {
        slot_name(control, slot): props.choice(
            control.value,
            f"The {'gamepad button' if slot == 'button' else 'key'} for this in Play",
            items=buttons(control) if slot == "button" else keys,
            default=default,
            update=fields.stamp,
        )
        for control in Control
        for slot, default in _default_slots(control).items()
    }


def _feel_properties() -> dict[str, Any]:
    feel, number = Feel(), fields.maker(bpy.props.FloatProperty, update=fields.stamp)

    def dead_zone(stick: str, default: float) -> Any:
        description = f"A push of the {stick} stick by less than this is ignored"
        limits = {"min": 0.0, "max": 0.5, "subtype": "FACTOR", "precision": 2}
        return number(f"{stick.title()} Dead Zone", description, default=default, **limits)

    def invert(axis: str, ways: str) -> Any:
        description = f"Swap looking {ways} with the right stick, whatever the mouse does"
        return props.switch(f"Invert {axis}", description, update=fields.stamp)

    return {
        "mouse_speed": number(
            "Mouse Speed",
            "Multiplies looking with the mouse",
            default=feel.mouse_speed,
            min=0.05,
            max=10.0,
        ),
        "pad_look_speed": number(
            "Look Speed",
            "How far the camera turns in a second with the right stick fully pushed",
            default=math.radians(feel.pad_look_speed),
            min=math.radians(10.0),
            max=math.radians(1080.0),
            subtype="ANGLE",
            step=1000,
        ),
        "move_dead_zone": dead_zone("left", feel.move_dead_zone),
        "look_dead_zone": dead_zone("right", feel.look_dead_zone),
        "pad_invert_x": invert("X", "left and right"),
        "pad_invert_y": invert("Y", "up and down"),
    }


def control_properties() -> dict[str, Any]:
    """Flat, because only the preferences' own properties mark them as needing a save."""
    return {
        "format_version": fields.format_version(),
        **_binding_properties(),
        **_feel_properties(),
    }


def has_preferences() -> bool:
    preferences = bpy.context.preferences
    return preferences is not None and ADDON in preferences.addons


def stored_controls() -> Any:
    """A package that a script registered has no preferences, and uses the window manager."""
    if has_preferences():
        return bpy.context.preferences.addons[ADDON].preferences  # type: ignore[union-attr]
    return window_manager().parkour_controls  # type: ignore[attr-defined]


def wanted_bindings() -> Bindings:
    """As the user set them, conflicts and all."""
    stored = stored_controls()

    def keys_of(control: Control) -> tuple[str, ...]:
        keys = (getattr(stored, slot_name(control, slot)) for slot in SLOTS)
        return tuple(key for key in keys if key and not key.startswith((UNBOUND, *_NOT_KEYS)))

    return {control: keys_of(control) for control in Control}


def wanted_feel() -> Feel:
    feel = Feel(*(getattr(stored_controls(), name) for name in Feel._fields))
    return feel._replace(pad_look_speed=math.degrees(feel.pad_look_speed))


def use_layout(name: str) -> None:
    """Resets the keyboard, and leaves the pad's buttons alone."""
    stored = stored_controls()
    for slot in key_slots():
        stored.property_unset(slot)
    for control, key in LAYOUTS[name].items():
        setattr(stored, slot_name(control, "key"), key)


def reset_pad() -> None:
    buttons = (slot_name(control, "button") for control in Control)
    for name in (*buttons, *(name for name in Feel._fields if name != "mouse_speed")):
        stored_controls().property_unset(name)
