"""Reads the starts, waypoints and goals of routes: objects, or positions in Blender units."""

from collections.abc import Sequence

import bpy
from mathutils import Vector

from ...core.collision.spawn import nearest_room
from ...core.errors import ParkourError
from ...core.geometry import at_height
from ...core.navigation.targets import RouteTarget, target_at
from ..data.arguments import finite_numbers, is_deleted
from ..features.placement import WorldMatrices
from .finder import RouteFinder

Marker = bpy.types.Object | Sequence[float] | Vector


def position_of(marker: Marker, role: str = "the goal") -> Vector:
    if not isinstance(marker, bpy.types.Object):
        return Vector(finite_numbers(role.capitalize(), marker, 3))
    if is_deleted(marker):
        raise ParkourError(f"{role.capitalize()} was deleted. Give another object, or a position.")
    return WorldMatrices().of(marker).to_translation()


def targets_of(finder: RouteFinder, waypoints: Sequence[Marker], goal: Marker) -> list[RouteTarget]:
    if not isinstance(waypoints, list | tuple):
        raise ParkourError(f"waypoints is {waypoints!r}. Give a list of objects or positions.")
    passed = [target_of(finder, each, f"waypoint {n}") for n, each in enumerate(waypoints, 1)]
    return [*passed, target_of(finder, goal, "the goal")]


def target_of(finder: RouteFinder, marker: Marker, role: str) -> RouteTarget:
    """A mesh is reached on its top, or from beside it if there is no room on top."""
    explorer, scale = finder.explorer, finder.metres_per_unit
    position = position_of(marker, role) * scale
    if not isinstance(marker, bpy.types.Object):
        return target_at(explorer, position, role)
    name = f"'{marker.name}'"
    if marker.type != "MESH":
        return target_at(explorer, position, name)
    matrix = WorldMatrices().of(marker)
    corners = [matrix @ Vector(corner) * scale for corner in marker.bound_box]
    centre, heights = sum(corners, Vector()) / len(corners), [corner.z for corner in corners]
    on_top = target_at(explorer, at_height(centre, max(heights)), name)
    if on_top.place is not None:
        return on_top
    beside = nearest_room(explorer.body.capsule, at_height(centre, min(heights)))
    return on_top if beside is None else target_at(explorer, beside, name)
