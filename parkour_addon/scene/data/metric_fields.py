"""Lengths are stored in metres, but Blender shows them multiplied by the scene's unit scale.

So each has a twin that Blender takes for a plain number, which panels draw in such a scene.
"""

from typing import Any

from .access import current_scene
from .units import metres_per_unit

PREFIX = "metric_"
_SYMBOLS = {"LENGTH": "m", "VELOCITY": "m/s", "ACCELERATION": "m/s²"}


def add_metric_twins(registered: Any) -> None:
    for name, declared in registered.__annotations__.items():
        if registered.bl_rna.properties[name].unit in _SYMBOLS:
            setattr(registered, PREFIX + name, _twin(name, declared))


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
        name, text = PREFIX + name, f"{text}, {_SYMBOLS[field.unit]}".removeprefix(", ")
    layout.prop(owner, name, text=text, **more)
