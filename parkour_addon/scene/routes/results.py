"""What was found when a saved route was last solved: for drawing it, and for solving it again."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from ..data.route_properties import StoredRoute
from ..features.placement import WorldMatrices
from ..level.collision_rules import can_move
from ..run.take import Take
from .finding import NoRoute, Stop
from .saved import SavedRoute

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
    start_frame: int | None = None
    notes: str = ""  # a digest of its direction, and of the runs that it follows or looks at
    stops: Sequence[Any] = ()  # each is a `Stop`, or the same as plain lists
    notices: Sequence[str] = ()

    def holds(self, level: str, rig: bpy.types.Object, route: SavedRoute, notes: str) -> bool:
        """Whether the level, the markers and the notes are as they were."""
        is_same = marker_positions(rig, route)[1:] == self.markers[1:] and notes == self.notes
        return is_same and self.starts_alike(level, rig, route)

    def starts_alike(self, level: str, rig: bpy.types.Object, route: SavedRoute) -> bool:
        """In the same level. A baked character may be anywhere."""
        is_there = marker_positions(rig, route)[0] == self.markers[0]
        is_same_run = (level, route.start_frame) == (self.level, self.start_frame)
        return is_same_run and (is_there or (route.start is None and can_move(rig)))

    def with_run(self, take: Take, stops: Sequence[Stop]) -> "RouteResult":
        return self._replace(
            path=[_point(frame.position) for frame in (*take.frames[:-1:_EVERY], take.frames[-1])],
            seconds=take.duration,
            moves=tuple(_span(take, round(time / take.step), name) for time, name in take.moves()),
            stops=stops,
            notices=take.notices,
        )

    def with_no_route(self, error: NoRoute) -> "RouteResult":
        spot = error.obstacle_position
        path, obstacle = list(map(_point, error.path)), _point(spot) if spot else None
        return self._replace(path=path, problem=error.reason, obstacle=obstacle)


def parsed(text: str) -> RouteResult | None:
    """Of a route's `result`. One that cannot be read counts as not yet solved."""
    try:
        result = RouteResult(**json.loads(text))
    except (ValueError, TypeError):
        return None
    return result if result.path else None


def note_result(stored: StoredRoute, result: RouteResult) -> None:
    if stored.id_data.library is None:
        stored.result = json.dumps(result._asdict(), separators=(",", ":"))


def marker_positions(rig: bpy.types.Object, route: SavedRoute) -> list[Point | None]:
    matrices, markers = WorldMatrices(), (route.start or rig, *route.waypoints, route.goal)
    return [_point(matrices.of(each).translation) if each else None for each in markers]


def _span(take: Take, first: int, name: str) -> tuple[str, int, int]:
    """A move lasts until the ground, a hang or the next move."""
    frames, last = take.frames, first + 1
    while last < len(frames) - 1 and frames[last].state in ("ACTION", "AIR"):
        if f"enter:{frames[last].action}" in frames[last].events:
            break
        last += 1
    return name, first // _EVERY, max(first // _EVERY + 1, last // _EVERY)


def _point(position: Any) -> Point:
    return [round(value, _PLACES) for value in position]
