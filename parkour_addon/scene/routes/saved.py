"""The routes that a scene saves: a start, waypoints and a goal, each an object."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ..data import fields
from ..data.access import new_empty
from .finder import Marker

_COLLECTION = "Parkour Routes"
_MADE_HERE = "parkour_route_marker"  # a custom property of the empties that go with their route
_SHAPES = {"Start": "CONE", "Waypoint": "PLAIN_AXES", "Goal": "SPHERE"}
_MARKER_SIZE = 0.25  # metres


class StoredWaypoint(fields.Declared, bpy.types.PropertyGroup):
    marker: bpy.types.Object | None = fields.pointer(
        bpy.types.Object, "Waypoint", "The route passes here: on the ground, or at a climb point"
    )


class StoredRoute(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    uid: str = fields.hidden_text("ID", "Identifies this route, whatever its name")
    start: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Start",
        "Where the route begins. Leave it empty to begin at the character",
    )
    goal: bpy.types.Object | None = fields.pointer(bpy.types.Object, "Goal", "Where the route ends")
    waypoints: Any = fields.rows(StoredWaypoint, "Waypoints", "What the route passes, in order")
    result: str = fields.hidden_text("Result", "What the last search found, for drawing")


class SceneRoutes(fields.Declared, bpy.types.PropertyGroup):
    routes: Any = fields.rows(StoredRoute, "Routes", "The saved routes")
    active_index: int = fields.list_index("Active Route")
    show: bool = fields.switch("Show Routes", "Draw the routes in the viewport", True)


def scene_routes(scene: bpy.types.Scene) -> SceneRoutes:
    return scene.parkour_routes  # type: ignore[attr-defined, no-any-return]


class SavedRoute(NamedTuple):
    """`find_route(rig, route.goal, route.waypoints, route.start)` solves a sound one."""

    id: str  # survives renaming and saving
    name: str
    start: bpy.types.Object | None  # None begins at the character
    waypoints: tuple[bpy.types.Object, ...]  # without those that were deleted
    goal: bpy.types.Object | None
    problem: str  # why it cannot be solved as it is stored; empty if it can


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
    return SavedRoute(stored.uid, stored.name, start, waypoints, goal, " ".join(problems))


def add_route(
    scene: bpy.types.Scene,
    goal: Marker,
    waypoints: Sequence[Marker] = (),
    start: Marker | None = None,
    name: str = "Route",
) -> StoredRoute:
    """Saves a route and makes it the active one. An empty is made for each position."""
    routes = scene_routes(scene)
    names = (f"{name} {count}" if count > 1 else name for count in range(1, len(routes.routes) + 2))
    free = next(each for each in names if each not in routes.routes)
    stored: StoredRoute = routes.routes.add()
    stored.name, stored.uid = free, uuid.uuid4().hex
    fields.stamp(stored)
    if start is not None:
        stored.start = _marker(scene, stored, "Start", start)
    for waypoint in waypoints:
        add_waypoint(scene, stored, waypoint)
    stored.goal = _marker(scene, stored, "Goal", goal)
    routes.active_index = len(routes.routes) - 1
    return stored


def add_waypoint(scene: bpy.types.Scene, stored: StoredRoute, where: Marker) -> bpy.types.Object:
    require_writable(stored)
    marker = _marker(scene, stored, "Waypoint", where)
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
    markers = _markers_of(routes.routes[index])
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


def _markers_of(stored: StoredRoute) -> list[bpy.types.Object | None]:
    return [stored.start, *(each.marker for each in stored.waypoints), stored.goal]


def _marker(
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
    used = {marker for stored in routes for marker in _markers_of(stored)}
    for marker in set(markers) - used:
        if marker and _MADE_HERE in marker and not marker.children:
            bpy.data.objects.remove(marker)
