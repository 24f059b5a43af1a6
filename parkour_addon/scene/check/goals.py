"""Reads the goals of the level check from a scene, in metres."""

from collections.abc import Sequence

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.routes.check_goals import Goal
from ..arguments import finite_numbers, is_deleted
from ..climb.placement import WorldMatrices
from ..routes.saved import Marker
from ..units import metres_per_unit
from .properties import goal_properties


def goal_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [each for each in scene.objects if goal_properties(each).is_goal]


def read_goals(
    scene: bpy.types.Scene, wanted: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> list[Goal]:
    """The scene's own, and those given, which overrule the same object's setting."""
    given = [goal_at(scene, each) for each in _listed("goals", wanted)]
    given += [goal_at(scene, each, True) for each in _listed("forbidden", forbidden)]
    names = {goal.name for goal in given}
    marked = (each for each in goal_objects(scene) if each.name not in names)
    return [*(goal_at(scene, each, goal_properties(each).forbidden) for each in marked), *given]


def goal_at(scene: bpy.types.Scene, where: Marker, forbidden: bool = False) -> Goal:
    scale = metres_per_unit(scene)
    if not isinstance(where, bpy.types.Object):
        position = finite_numbers("A goal", where, 3)
        name = ",".join(f"{value:g}" for value in position)
        return Goal(name, Vector(position) * scale, forbidden)
    if is_deleted(where):
        raise ParkourError("A goal has been deleted. Pass another object, or a position.")
    solid = "" if where.type == "EMPTY" else where.name
    return Goal(where.name, WorldMatrices().of(where).translation * scale, forbidden, solid)


def _listed(name: str, markers: Sequence[Marker]) -> Sequence[Marker]:
    if not isinstance(markers, list | tuple):
        raise ParkourError(f"{name} is {markers!r}. Give a list of objects or positions.")
    return markers
