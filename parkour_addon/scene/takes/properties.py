"""What a .blend stores about takes."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, PointerProperty

from ...core.sim.settings import Unit
from ..data import fields


class KeptTake(bpy.types.PropertyGroup):
    """A row of the list. The frames are in a data-block of their own, which is never changed.

    On the rig itself, Blender would copy them with every pose, and export them as extras.
    """

    if TYPE_CHECKING:
        format_version: int
        name: str
        route_id: str
        duration: float
        recording: bpy.types.Text | None
    else:
        format_version: fields.format_version()
        name: fields.text("Name", "The take's name, which its bakes are given too")
        route_id: fields.text("Route", "The id of the route that it runs; empty if it was played")
        duration: fields.number("Duration", "How long the take lasts", 0.0, 0.0, 1e6, Unit.TIME)
        recording: PointerProperty(
            type=bpy.types.Text,
            name="Recording",
            description="The data-block that holds the take's inputs and frames",
            override={"LIBRARY_OVERRIDABLE"},
        )


class CharacterTakes(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        takes: Any
        active_index: int
    else:
        takes: CollectionProperty(
            type=KeptTake,
            name="Takes",
            description="The runs that this character has played, or been routed along",
            override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"},
        )
        active_index: fields.list_index("Active Take")


CLASSES = (KeptTake, CharacterTakes)
GROUPS: tuple[tuple[Any, str, Any], ...] = ((bpy.types.Object, "parkour_takes", CharacterTakes),)


def character_takes(rig: bpy.types.Object) -> CharacterTakes:
    return rig.parkour_takes  # type: ignore[attr-defined, no-any-return]
