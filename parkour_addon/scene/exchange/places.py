"""A level's goals and saved routes, to and from a file. Only their places are kept."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from ..check.goals import add_goal, goal_objects, goal_properties
from ..data.rollback import remember
from ..data.route_properties import scene_routes
from ..data.units import metres_per_unit
from ..features.placement import WorldMatrices
from ..routes.saved import add_route, remove_route, saved_routes, stored_route
from .axes import Axes
from .document import GoalEntry, RouteEntry
from .notices import Notices


def goal_rows(scene: bpy.types.Scene, axes: Axes) -> Iterator[dict[str, Any]]:
    for goal in sorted(goal_objects(scene), key=lambda each: each.name):
        position, forbidden = _position(goal, scene, axes), goal_properties(goal).forbidden
        yield {"name": goal.name, "position": position, "forbidden": forbidden}


def route_rows(scene: bpy.types.Scene, axes: Axes, notices: list[str]) -> Iterator[dict[str, Any]]:
    for route in saved_routes(scene):
        if route.goal is None or route.leader:
            notices.append(f"{route.name} has no goal of its own, so it is not in the file.")
            continue
        yield {
            "id": route.id,
            "name": route.name,
            "start_position": route.start and _position(route.start, scene, axes),
            "line": [_position(each, scene, axes) for each in (*route.waypoints, route.goal)],
        }


def _position(marker: bpy.types.Object, scene: bpy.types.Scene, axes: Axes) -> list[float]:
    return axes.written_position(WorldMatrices().of(marker).translation * metres_per_unit(scene))


def apply_goals(
    entries: Sequence[GoalEntry], scene: bpy.types.Scene, notices: Notices, undo: ExitStack
) -> int:
    """An object with a goal's name becomes that goal, where it is. Returns how many changed."""
    changed = 0
    for name, position, forbidden in entries:
        if (holder := scene.objects.get(name)) is None:
            goal = add_goal(position / metres_per_unit(scene), forbidden)
            undo.callback(bpy.data.objects.remove, goal)
            goal.name, changed = name, changed + 1
            continue
        stored = goal_properties(holder)
        is_new = (stored.is_goal, stored.forbidden) != (True, forbidden)
        if is_new and notices.may_change(stored, "not made a goal"):
            remember(stored, undo, "is_goal", "forbidden", "format_version")
            stored.is_goal, stored.forbidden, changed = True, forbidden, changed + 1
    return changed


def apply_routes(entries: Sequence[RouteEntry], scene: bpy.types.Scene, undo: ExitStack) -> int:
    """A route that is here keeps its own markers and direction. Returns how many were added."""
    listed, scale = scene_routes(scene), metres_per_unit(scene)
    missing = [entry for entry in entries if stored_route(scene, entry.id) is None]
    for route_id, name, start, line in missing:
        remember(listed, undo, "active_index")
        *waypoints, goal = (position / scale for position in line)
        add_route(scene, goal, waypoints, start and start / scale, name).uid = route_id
        undo.callback(remove_route, scene, len(listed.routes) - 1)
    return len(missing)
