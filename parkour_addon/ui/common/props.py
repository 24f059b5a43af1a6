"""Properties of operators and of the settings that belong to no scene."""

from typing import Any

from bpy.props import (
    BoolProperty,
)

from .access import redraw_viewports


def overlay_switch(name: str, description: str, default: bool) -> Any:
    return BoolProperty(
        name=name,
        description=description,
        default=default,
        update=lambda _self, _context: redraw_viewports(),
    )
