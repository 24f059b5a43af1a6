"""The goals of the level check: what an object stores as `parkour_goal`, and reading them."""

from collections.abc import Iterator, Sequence

import bpy
from mathutils import Vector

from ...core.analysis.check.verdict import LevelGoal
from ..data import fields
from ..data.access import active_collection, current_scene, new_empty
from ..data.fields import version_notices
from ..features.placement import WorldMatrices
from ..routes.finder import Marker, RouteFinder, position_of, require_list, target_of
from ..routes.saved import saved_routes

_GOAL_SIZE = 0.3  # metres
_PLACES = 3  # decimals


class GoalProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    is_goal: bool = fields.switch(
        "Goal",
        "Check Level fails unless the character can get to this object",
        False,
        update=fields.stamp,
    )
    forbidden: bool = fields.switch(
        "Must Not Be Reachable",
        "Check Level fails if the character can get here, and shows the shortcut",
        False,
    )


def goal_properties(owner: bpy.types.Object) -> GoalProperties:
    return owner.parkour_goal  # type: ignore[attr-defined, no-any-return]


def goal_objects(scene: bpy.types.Scene) -> list[bpy.types.Object]:
    return [each for each in scene.objects if goal_properties(each).is_goal]


def goal_notices(scene: bpy.types.Scene) -> Iterator[str]:
    for each in goal_objects(scene):
        yield from version_notices(each.name, goal_properties(each))


def read_goals(
    finder: RouteFinder,
    scene: bpy.types.Scene,
    wanted: Sequence[Marker] = (),
    forbidden: Sequence[Marker] = (),
) -> list[LevelGoal]:
    """The scene's own, and those given, which overrule the same object's setting."""
    require_list("goals", wanted)
    require_list("forbidden", forbidden)
    given = [_goal(finder, each, False) for each in wanted]
    given += [_goal(finder, each, True) for each in forbidden]
    names = {goal.name for goal in given}
    marked = (each for each in goal_objects(scene) if each.name not in names)
    return [*(_goal(finder, each, goal_properties(each).forbidden) for each in marked), *given]


def _goal(finder: RouteFinder, marker: Marker, forbidden: bool) -> LevelGoal:
    name = ",".join(f"{value:g}" for value in position_of(marker, "a goal")[:])
    name = marker.name if isinstance(marker, bpy.types.Object) else name
    return LevelGoal(name, target_of(finder, marker, f"'{name}'"), forbidden)


def add_goal(position: Vector, forbidden: bool) -> bpy.types.Object:
    """An empty in the active collection."""
    name, shape = ("Forbidden", "CUBE") if forbidden else ("Goal", "SPHERE")
    empty = new_empty(name, shape, _GOAL_SIZE, current_scene())
    empty.location, empty.show_name = position, True
    stored = goal_properties(empty)
    stored.is_goal, stored.forbidden = True, forbidden
    active_collection().objects.link(empty)
    return empty


def markers_of(rig: bpy.types.Object, scene: bpy.types.Scene) -> tuple[object, ...]:
    """The start, the goals and the saved routes. It reads no mesh."""
    matrices = WorldMatrices()

    def where(marker: bpy.types.Object | None) -> tuple[float, ...] | None:
        return None if marker is None else matrices.of(marker).translation.to_tuple(_PLACES)

    goals = [(where(each), goal_properties(each).forbidden) for each in goal_objects(scene)]
    routes = [
        [where(each) for each in (route.start, *route.waypoints, route.goal)]
        for route in saved_routes(scene)
    ]
    return where(rig), sorted(goals), routes
