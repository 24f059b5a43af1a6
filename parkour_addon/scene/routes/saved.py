"""The routes that a scene saves, and what was found when each was last solved."""

import json
import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.progress import Steps
from ..data import fields
from ..data.access import current_scene, free_name, new_empty
from ..data.route_properties import StoredRoute, markers_of, scene_routes
from ..features.placement import WorldMatrices
from ..level.collision_rules import can_move
from ..rig.characters import is_playable
from ..rig.compiling import compile_rig
from ..run.own_animation import own_animation
from ..run.simulation import StartPlace
from ..run.take import Take
from .finder import Marker
from .finding import NoRoute, route_steps
from .fingerprint import fingerprint

_COLLECTION = "Parkour Routes"
_MADE_HERE = "parkour_route_marker"  # a custom property of the empties that go with their route
_SHAPES = {"Start": "CONE", "Waypoint": "PLAIN_AXES", "Goal": "SPHERE"}
_MARKER_SIZE = 0.25  # metres
Point = list[float]  # in Blender units
_EVERY = 4  # steps between the points of a path
_PLACES = 3  # decimals


class SavedRoute(NamedTuple):
    """`find_route(rig, route.goal, route.waypoints, route.start)` solves a sound one."""

    id: str  # survives renaming and saving
    name: str
    start: bpy.types.Object | None  # None begins at the character
    waypoints: tuple[bpy.types.Object, ...]  # without those that were deleted
    goal: bpy.types.Object | None
    problem: str  # why it cannot be solved as it is stored; empty if it can
    character: bpy.types.Object | None = None  # None is for whichever is asked to run it
    start_frame: int | None = None  # None is the scene's Start


def saved_routes(scene: bpy.types.Scene) -> list[SavedRoute]:
    return [read_route(scene, stored) for stored in scene_routes(scene).routes]


def read_route(scene: bpy.types.Scene, stored: StoredRoute) -> SavedRoute:
    def present(marker: bpy.types.Object | None) -> bpy.types.Object | None:
        # A pointer keeps a deleted object alive, outside the scene.
        return marker if marker and scene.objects.get(marker.name) == marker else None

    start, goal = present(stored.start), present(stored.goal)
    waypoints = tuple(filter(None, (present(each.marker) for each in stored.waypoints)))
    problems = fields.version_notices(stored.name, stored)
    if goal is None:
        problems.append(f"{stored.name} has no goal. Choose an object as its goal.")
    if stored.start and start is None:
        problems.append(f"The start of {stored.name} was deleted. Choose another, or clear it.")
    character = stored.character if is_playable(stored.character, scene) else None
    if stored.character and character is None:
        problems.append(f"The character of {stored.name} is gone. Choose another, or clear it.")
    frame = stored.start_frame if stored.use_start_frame else None
    problem = " ".join(problems)
    return SavedRoute(stored.uid, stored.name, start, waypoints, goal, problem, character, frame)


def add_route(
    scene: bpy.types.Scene,
    goal: Marker,
    waypoints: Sequence[Marker] = (),
    start: Marker | None = None,
    name: str = "Route",
    character: bpy.types.Object | None = None,
) -> StoredRoute:
    """Saves a route and makes it the active one. An empty is made for each position."""
    routes = scene_routes(scene)
    free = free_name(name, routes.routes)
    stored: StoredRoute = routes.routes.add()
    stored.name, stored.uid = free, uuid.uuid4().hex
    stored.character, stored.start_frame = character, scene.frame_current
    fields.stamp(stored)
    if start is not None:
        stored.start = _marker_object(scene, stored, "Start", start)
    for waypoint in waypoints:
        add_waypoint(scene, stored, waypoint)
    stored.goal = _marker_object(scene, stored, "Goal", goal)
    routes.active_index = len(routes.routes) - 1
    return stored


def add_waypoint(scene: bpy.types.Scene, stored: StoredRoute, where: Marker) -> bpy.types.Object:
    require_writable(stored)
    marker = _marker_object(scene, stored, "Waypoint", where)
    stored.waypoints.add().marker = marker
    return marker


def remove_waypoint(stored: StoredRoute, index: int) -> None:
    require_writable(stored)
    marker = stored.waypoints[index].marker
    stored.waypoints.remove(index)
    _remove_unused([marker])


def remove_route(scene: bpy.types.Scene, index: int) -> None:
    """The empties that were made for it go too. The user's own objects and the takes stay."""
    routes = scene_routes(scene)
    markers = markers_of(routes.routes[index])
    routes.routes.remove(index)
    routes.active_index = max(0, min(index, len(routes.routes) - 1))
    _remove_unused(markers)


def active_route(scene: bpy.types.Scene) -> StoredRoute | None:
    routes = scene_routes(scene)
    is_listed = routes.active_index < len(routes.routes)
    return routes.routes[routes.active_index] if is_listed else None


def stored_route(scene: bpy.types.Scene, route_id: str) -> StoredRoute | None:
    return next((each for each in scene_routes(scene).routes if each.uid == route_id), None)


def require_writable(stored: StoredRoute) -> None:
    if notices := fields.version_notices(stored.name, stored):
        raise ParkourError(notices[0])


def _marker_object(
    scene: bpy.types.Scene, stored: StoredRoute, role: str, where: Marker
) -> bpy.types.Object:
    if isinstance(where, bpy.types.Object):
        return where
    empty = new_empty(f"{stored.name} {role}", _SHAPES[role], _MARKER_SIZE, scene)
    empty.location, empty.show_in_front = Vector(where[:]), True
    empty[_MADE_HERE] = True
    _collection(scene).objects.link(empty)
    return empty


def _collection(scene: bpy.types.Scene) -> bpy.types.Collection:
    for child in scene.collection.children:
        if child.name.startswith(_COLLECTION) and child.library is None:
            return child
    made = bpy.data.collections.new(_COLLECTION)
    scene.collection.children.link(made)
    return made


def _remove_unused(markers: Sequence[Any]) -> None:
    routes = (stored for each in bpy.data.scenes for stored in scene_routes(each).routes)
    used = {marker for stored in routes for marker in markers_of(stored)}
    for marker in set(markers) - used:
        if marker and _MADE_HERE in marker and not marker.children:
            bpy.data.objects.remove(marker)


class RouteResult(NamedTuple):
    level: str  # its fingerprint
    markers: list[Point | None]
    path: list[Point]  # to the goal, or to the closest point
    seconds: float = 0.0
    moves: tuple[tuple[str, int, int], ...] = ()  # a name, and its first and last point of the path
    problem: str = ""  # why there is no route
    obstacle: Point | None = None
    start_frame: int | None = None

    def holds(self, level: str, rig: bpy.types.Object, route: SavedRoute) -> bool:
        """Whether the level and the markers are as they were. A baked character may be anywhere."""
        now = _marker_positions(rig, route)
        first = int(route.start is None and can_move(rig))
        is_same_run = (level, route.start_frame) == (self.level, self.start_frame)
        return is_same_run and now[first:] == self.markers[first:]


def solving(rig: bpy.types.Object, stored: StoredRoute) -> Steps[Take]:
    """NoRoute is noted too, before it is raised. A search that is cancelled notes nothing."""
    require_writable(stored)
    route = read_route(current_scene(), stored)
    if route.problem or route.goal is None:
        raise ParkourError(route.problem)
    try:
        start = route.start or _animated_start(rig, route.start_frame)
        take = yield from route_steps(
            rig, route.goal, route.waypoints, start, start_frame=route.start_frame
        )
    except NoRoute as error:
        spot = error.obstacle_position
        path, obstacle = list(map(_point, error.path)), _point(spot) if spot else None
        _note(stored, rig, route, path=path, problem=error.reason, obstacle=obstacle)
        raise
    path = [_point(frame.position) for frame in (*take.frames[:-1:_EVERY], take.frames[-1])]
    moves = tuple(_span(take, round(time / take.step), name) for time, name in take.moves())
    _note(stored, rig, route, path=path, seconds=take.duration, moves=moves)
    return take


def _animated_start(rig: bpy.types.Object, frame: int | None) -> StartPlace | None:
    """Where its own animation has the character on that frame, if it has any."""
    if frame is None or not can_move(rig):
        return None
    rest = compile_rig(rig, current_scene())
    with own_animation(rig) as animation:
        return animation.on(frame).place(rest)


def parsed(text: str) -> RouteResult | None:
    """Of a route's `result`. One that cannot be read counts as not yet solved."""
    try:
        result = RouteResult(**json.loads(text))
    except (ValueError, TypeError):
        return None
    return result if result.path else None


def _note(stored: StoredRoute, rig: bpy.types.Object, route: SavedRoute, **found: Any) -> None:
    if stored.id_data.library is None:
        result = RouteResult(fingerprint(rig), _marker_positions(rig, route), **found)
        result = result._replace(start_frame=route.start_frame)
        stored.result = json.dumps(result._asdict(), separators=(",", ":"))


def _span(take: Take, first: int, name: str) -> tuple[str, int, int]:
    """A move lasts until the ground, a hang or the next move."""
    frames, last = take.frames, first + 1
    while last < len(frames) - 1 and frames[last].state in ("ACTION", "AIR"):
        if f"enter:{frames[last].action}" in frames[last].events:
            break
        last += 1
    return name, first // _EVERY, max(first // _EVERY + 1, last // _EVERY)


def _marker_positions(rig: bpy.types.Object, route: SavedRoute) -> list[Point | None]:
    matrices, markers = WorldMatrices(), (route.start or rig, *route.waypoints, route.goal)
    return [_point(matrices.of(each).translation) if each else None for each in markers]


def _point(position: Any) -> Point:
    return [round(value, _PLACES) for value in position]
