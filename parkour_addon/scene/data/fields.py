"""The kinds of property that Parkour stores, so that each has a tooltip, a unit and a range."""

import zlib
from collections.abc import Callable, Mapping
from enum import Enum
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...core.sim.settings import Unit
from .access import current_scene
from .units import metres_per_unit

FORMAT_VERSION = 1

# Settings are read once, at the start of a run, so keying them would only mislead.
EDITABLE: dict[str, Any] = {"options": set(), "override": {"LIBRARY_OVERRIDABLE"}}
NAMED_ROWS: Any = {"LIBRARY_OVERRIDABLE", "USE_INSERTION"}
# Blender tells an override's rows apart by name, and would lose those that have none.
UNNAMED_ROWS: Any = {*NAMED_ROWS, "NO_PROPERTY_NAME"}

_DISPLAY: dict[Unit, dict[str, Any]] = {
    Unit.NONE: {},
    Unit.LENGTH: {"subtype": "DISTANCE", "unit": "LENGTH"},
    Unit.SPEED: {"unit": "VELOCITY"},
    Unit.ACCELERATION: {"unit": "ACCELERATION"},
    Unit.TIME: {"subtype": "TIME_ABSOLUTE", "unit": "TIME_ABSOLUTE"},
    Unit.ANGLE: {"subtype": "ANGLE", "unit": "ROTATION", "step": 100, "precision": 1},
    Unit.TURN_RATE: {"subtype": "ANGLE", "unit": "ROTATION", "step": 1000, "precision": 1},
}
_LABEL_WORDS = {"Ik": "IK"}
METRIC_PREFIX = "metric_"
_SYMBOLS = {"LENGTH": "m", "VELOCITY": "m/s", "ACCELERATION": "m/s²"}


class Declared:
    """Lets a Blender class declare each property once, with its type: `tag: str = text(...)`.

    Blender itself looks for properties in the annotations, where a type checker needs the types.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, value in list(vars(cls).items()):
            if isinstance(value, bpy.props._PropertyDeferred):  # type: ignore[attr-defined]
                cls.__annotations__[name] = value
                delattr(cls, name)


def maker(kind: Any, **usual: Any) -> Callable[..., Any]:
    """Makes properties of one kind from a label, a tooltip and then any of Blender's keywords."""
    return lambda name, description, **more: kind(
        name=name, description=description, **usual, **more
    )


text = maker(StringProperty, **EDITABLE)
hidden_text = maker(StringProperty, options={"HIDDEN"})
count = maker(IntProperty, min=0, **EDITABLE)
vector = maker(bpy.props.FloatVectorProperty, **EDITABLE)


def label_for(identifier: str) -> str:
    """Turns `use_ik` into "Use IK", and `ON_TOP` into "On Top"."""
    words = identifier.title().split("_")
    return " ".join(_LABEL_WORDS.get(word, word) for word in words)


def number(
    name: str,
    description: str,
    default: float,
    low: float,
    high: float,
    unit: Unit = Unit.NONE,
    **more: Any,
) -> Any:
    display = {"step": 1, "precision": 2, **_DISPLAY[unit], **EDITABLE, **more}
    return FloatProperty(
        name=name, description=description, default=default, min=low, max=high, **display
    )


def whole_number(
    name: str, description: str, default: int, low: int, high: int, **more: Any
) -> Any:
    limits = {"min": low, "max": high, **EDITABLE, **more}
    return IntProperty(name=name, description=description, default=default, **limits)


def fraction(name: str, description: str, default: float) -> Any:
    display = {"subtype": "FACTOR", "min": 0.0, "max": 1.0, "precision": 3, **EDITABLE}
    return FloatProperty(name=name, description=description, default=default, **display)


def switch(name: str, description: str, default: bool, **more: Any) -> Any:
    return BoolProperty(name=name, description=description, default=default, **EDITABLE, **more)


def pointer(kind: Any, name: str, description: str, **more: Any) -> Any:
    return PointerProperty(type=kind, name=name, description=description, **more)


def rows(kind: Any, name: str, description: str, **more: Any) -> Any:
    return CollectionProperty(type=kind, name=name, description=description, **more)


def choice(
    name: str, description: str, default: str, options: Mapping[str, str], **more: Any
) -> Any:
    """A menu, from identifiers and their tooltips."""
    return choice_in_columns(name, description, default, {"": options}, **more)


def choice_in_columns(
    name: str, description: str, default: str, columns: Mapping[str, Mapping[str, str]], **more: Any
) -> Any:
    """A menu with a column of options under each heading."""
    items = []
    for heading, options in columns.items():
        if heading:  # Blender starts a column at an item that has no identifier.
            items.append(("", heading, "", 0))
        # Files hold an option's number. Taking it from the name lets options be added anywhere.
        items += [
            (option, label_for(option), tooltip, zlib.crc32(option.encode()) & 0xFFFFF)
            for option, tooltip in options.items()
        ]
    return EnumProperty(
        name=name, description=description, items=items, default=default, **EDITABLE, **more
    )


def enum_choice(name: str, description: str, default: Enum) -> Any:
    """A menu of the members of `default`'s enum, whose values are their tooltips."""
    options = {member.name: member.value for member in type(default)}
    return choice(name, description, default.name, options)


def list_index(name: str) -> Any:
    return count(name, "The selected row of the list")


def format_version() -> Any:
    return IntProperty(
        name="Format Version",
        description="The version of the format that this data is stored in; 0 if none is stored",
        min=0,
        options={"HIDDEN"},
        override={"LIBRARY_OVERRIDABLE"},
    )


def stamp(stored: Any, _context: bpy.types.Context | None = None) -> None:
    """Marks data as written in today's format. Data from a newer release keeps its mark."""
    if stored.format_version == 0:
        stored.format_version = FORMAT_VERSION


def is_newer(stored: Any) -> bool:
    return bool(stored.format_version > FORMAT_VERSION)


def version_notices(name: str, stored: Any) -> list[str]:
    if not is_newer(stored):
        return []
    return [
        f"{name} was saved by a newer Parkour (format {stored.format_version}; this release reads "
        f"{FORMAT_VERSION}), so some of its settings may be ignored. Update the add-on."
    ]


def add_metric_twins(registered: Any) -> None:
    """Lengths are stored in metres, but Blender shows them multiplied by the scene's unit scale.

    So each has a twin that Blender takes for a plain number, which panels draw in such a scene.
    """
    for name, declared in registered.__annotations__.items():
        if registered.bl_rna.properties[name].unit in _SYMBOLS:
            setattr(registered, METRIC_PREFIX + name, _twin(name, declared))


def _twin(name: str, declared: Any) -> Any:
    def read(owner: Any) -> Any:
        return getattr(owner, name)

    def write(owner: Any, value: Any) -> None:
        setattr(owner, name, value)

    plain = {"subtype": "NONE", "unit": "NONE", "get": read, "set": write}
    return declared.function(**(declared.keywords | plain))


def draw_field(layout: Any, owner: Any, name: str, text: str | None = None, **more: Any) -> None:
    """`layout.prop`, for any property that may be a length or a speed."""
    field = owner.bl_rna.properties[name]
    text = field.name if text is None else text
    if field.unit in _SYMBOLS and metres_per_unit(current_scene()) != 1.0:
        name, text = METRIC_PREFIX + name, f"{text}, {_SYMBOLS[field.unit]}".removeprefix(", ")
    layout.prop(owner, name, text=text, **more)
