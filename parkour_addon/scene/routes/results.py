"""Solves a saved route, and keeps what was found with it, for drawing."""

import json
from typing import Any, NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.progress import Steps
from ..data.access import current_scene
from ..features.placement import WorldMatrices
from ..level.collision_rules import can_move
from ..run.take import Take
from .finding import NoRoute, route_steps
from .fingerprint import fingerprint
from .saved import SavedRoute, StoredRoute, read_route, require_writable

Point = list[float]  # in Blender units

_EVERY = 4  # steps between the points of a path
_PLACES = 3  # decimals


class RouteResult(NamedTuple):
    level: str  # its fingerprint
    markers: list[Point | None]
    path: list[Point]  # to the goal, or to the closest point
    seconds: float = 0.0
    moves: tuple[tuple[str, int, int], ...] = ()  # a name, and its first and last point of the path
    problem: str = ""  # why there is no route
    obstacle: Point | None = None

    def holds(self, level: str, rig: bpy.types.Object, route: SavedRoute) -> bool:
        """Whether the level and the markers are as they were. A baked character may be anywhere."""
        now = _markers(rig, route)
        first = int(route.start is None and can_move(rig))
        return level == self.level and now[first:] == self.markers[first:]


def solving(rig: bpy.types.Object, stored: StoredRoute) -> Steps[Take]:
    """NoRoute is noted too, before it is raised. A search that is cancelled notes nothing."""
    require_writable(stored)
    route = read_route(current_scene(), stored)
    if route.problem or route.goal is None:
        raise ParkourError(route.problem)
    try:
        take = yield from route_steps(rig, route.goal, route.waypoints, route.start)
    except NoRoute as error:
        spot = error.obstacle_position
        found = RouteResult(fingerprint(rig), _markers(rig, route), list(map(_point, error.path)))
        _note(stored, found._replace(problem=error.reason, obstacle=_point(spot) if spot else None))
        raise
    path = [_point(frame.position) for frame in (*take.frames[:-1:_EVERY], take.frames[-1])]
    moves = tuple(_span(take, round(time / take.step), name) for time, name in take.moves())
    _note(stored, RouteResult(fingerprint(rig), _markers(rig, route), path, take.duration, moves))
    return take


def parsed(text: str) -> RouteResult | None:
    """Of a route's `result`. One that cannot be read counts as not yet solved."""
    try:
        result = RouteResult(**json.loads(text))
    except (ValueError, TypeError):
        return None
    return result if result.path else None


def _note(stored: StoredRoute, result: RouteResult) -> None:
    if stored.id_data.library is None:
        stored.result = json.dumps(result._asdict(), separators=(",", ":"))


def _span(take: Take, first: int, name: str) -> tuple[str, int, int]:
    """A move lasts until the ground, a hang or the next move."""
    frames, last = take.frames, first + 1
    while last < len(frames) - 1 and frames[last].state in ("ACTION", "AIR"):
        if f"enter:{frames[last].action}" in frames[last].events:
            break
        last += 1
    return name, first // _EVERY, max(first // _EVERY + 1, last // _EVERY)


def _markers(rig: bpy.types.Object, route: SavedRoute) -> list[Point | None]:
    matrices, markers = WorldMatrices(), (route.start or rig, *route.waypoints, route.goal)
    return [_point(matrices.of(each).translation) if each else None for each in markers]


def _point(position: Any) -> Point:
    return [round(value, _PLACES) for value in position]
