"""Parkour's public Python interface. Every other module is private, and may change."""

from collections.abc import Sequence

import bpy

from .core.errors import ParkourError
from .scene.actions.sets import add_missing_moves
from .scene.characters.clip_review import import_clips
from .scene.characters.profiles import apply_profile
from .scene.characters.setup import add_character, setup_character
from .scene.check.checking import check_level
from .scene.data.guards import is_deleted, require_changeable, require_registered
from .scene.data.properties import collection_properties, object_properties
from .scene.features import editing
from .scene.features.editing import add_climb_point, neighbours
from .scene.features.generation import generate_climb_points, generate_rails
from .scene.features.rails_editing import add_rail
from .scene.rig.characters import require_character
from .scene.routes.finding import NoRoute, find_route
from .scene.routes.following import follow
from .scene.routes.waypoints import Waypoint
from .scene.run.simulation import Simulation
from .scene.takes.bake import bake

__all__ = [
    "NoRoute",
    "ParkourError",
    "Simulation",
    "Waypoint",
    "add_character",
    "add_climb_point",
    "add_new_moves",
    "add_rail",
    "apply_profile",
    "bake",
    "bone_map",
    "check_level",
    "find_route",
    "follow",
    "generate_climb_points",
    "generate_rails",
    "import_clips",
    "link",
    "neighbours",
    "set_tag",
    "setup_character",
]


def add_new_moves(rig: bpy.types.Object) -> list[str]:
    """Gives a saved character the default actions that it lacks, and returns their names."""
    require_character(rig)
    return add_missing_moves(rig)


def bone_map(rig: bpy.types.Object) -> dict[str, str]:
    """The name of the character's bone for each humanoid role, such as "left_upper_arm"."""
    require_character(rig)
    return object_properties(rig).bone_map()


def link(
    a: bpy.types.Object,
    b: bpy.types.Object,
    kind: str = "JUMP",
    two_way: bool = True,
    direction: Sequence[int] | str | None = None,
) -> None:
    """Links one climb point to another, by a hop ("JUMP") or a shimmy ("MOVE")."""
    editing.link(a, b, kind, two_way, direction)


def set_tag(obj: bpy.types.Object | bpy.types.Collection, tag: str) -> None:
    """Tags an object, or everything in a collection. An empty tag clears it."""
    require_registered()
    if not isinstance(obj, bpy.types.Object | bpy.types.Collection) or is_deleted(obj):
        raise ParkourError(f"{obj!r} cannot be tagged. Pass an object or a collection.")
    if not isinstance(tag, str):
        raise ParkourError(
            f'The tag {tag!r} is not text. Pass one such as "Fence", or "" for none.'
        )
    stored = (
        object_properties(obj) if isinstance(obj, bpy.types.Object) else collection_properties(obj)
    )
    if obj.library is not None:
        raise ParkourError(
            f"{obj.name} is linked from another file, so its tag would not be saved. "
            "Tag it in that file, or tag a collection that holds it."
        )
    require_changeable(stored)
    stored.tag = tag.strip()
