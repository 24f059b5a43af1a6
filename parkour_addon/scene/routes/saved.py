"""The routes that a scene saves."""

import uuid
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.geometry import heading
from ..data import fields
from ..data.access import frame_or_start, free_name, new_empty
from ..data.lists import nearest_index, row_at
from ..data.route_properties import StoredDirection, StoredRoute, markers_of, scene_routes
from ..data.units import frames_per_second
from ..rig.characters import is_playable
from .finder import Marker
from .waypoints import Waypoint

_COLLECTION = "Parkour Routes"
_MADE_HERE = "parkour_route_marker"  # a custom property of the empties that go with their route
_SHAPES = {"Start": "CONE", "Waypoint": "PLAIN_AXES", "Goal": "SPHERE"}
_MARKER_SIZE = 0.25  # metres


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
    directed: tuple[Waypoint, ...] = ()  # the waypoints and the goal, with their notes
    leader: bpy.types.Object | None = None  # whom it follows, in place of those


def saved_routes(scene: bpy.types.Scene) -> list[SavedRoute]:
    return [read_route(scene, stored) for stored in scene_routes(scene).routes]


def read_route(scene: bpy.types.Scene, stored: StoredRoute) -> SavedRoute:
    def present(marker: bpy.types.Object | None) -> bpy.types.Object | None:
        # A pointer keeps a deleted object alive, outside the scene.
        return marker if marker and scene.objects.get(marker.name) == marker else None

    start, goal = present(stored.start), present(stored.goal)
    waypoints = tuple(filter(None, (present(each.marker) for each in stored.waypoints)))
    problems = fields.version_notices(stored.name, stored)
    leader = stored.leader if is_playable(stored.leader, scene) else None
    if stored.leader and leader in (None, stored.character):
        problems.append(f"{stored.name} has no other character to follow. Choose one, or clear it.")
    # Only a route that follows has been given a delay.
    if goal is None and not stored.leader and stored.is_property_set("delay"):
        problems.append(f"{stored.name} has nobody to follow. Choose a character under Follow.")
    elif goal is None and not stored.leader:
        problems.append(f"{stored.name} has no goal. Choose an object as its goal.")
    if stored.start and start is None:
        problems.append(f"The start of {stored.name} was deleted. Choose another, or clear it.")
    character = stored.character if is_playable(stored.character, scene) else None
    if stored.character and character is None:
        problems.append(f"The character of {stored.name} is gone. Choose another, or clear it.")
    frame = stored.start_frame if stored.use_start_frame else None
    first, directed = frame_or_start(scene, frame), []
    for number, (marker, notes) in enumerate(() if stored.leader else stops_of(stored), 1):
        waypoint = _waypoint(marker or (), notes, first, frames_per_second(scene))
        if present(marker):
            directed.append(waypoint)
        elif number <= len(stored.waypoints) and waypoint != Waypoint(waypoint.marker):
            problems.append(
                f"Waypoint {number} of {stored.name} has direction, but its object is gone. "
                "Choose another, or remove the waypoint."
            )
        if notes.look_at and not present(notes.look_at):
            problems.append(
                f"{notes.look_at.name}, which {stored.name} looks at, is no longer in the scene. "
                "Choose another object, or clear Look At."
            )
    problem = " ".join(problems)
    route = SavedRoute(stored.uid, stored.name, start, waypoints, goal, problem, character, frame)
    return route._replace(directed=tuple(directed), leader=leader)


def stops_of(stored: StoredRoute) -> list[tuple[bpy.types.Object | None, StoredDirection]]:
    """Each waypoint and then the goal, with its notes."""
    passed = [(each.marker, each.direction) for each in stored.waypoints]
    return [*passed, (stored.goal, stored.goal_direction)]


def _waypoint(marker: Marker, notes: StoredDirection, first: int, rate: float) -> Waypoint:
    speeds: dict[str, float | None] = {"ANY": None, "": None, "CUSTOM": notes.speed}
    use, avoid = (
        tuple(each.name for each in notes.moves if each.name and each.is_avoided == is_avoided)
        for is_avoided in (False, True)
    )
    return Waypoint(
        marker,
        speed=speeds.get(notes.pace, notes.pace.lower()),
        wait=notes.wait / rate,
        facing=heading(notes.facing)[:2] if notes.use_facing else None,
        look_at=notes.look_at,
        clip=notes.clip,
        arrive=(notes.arrival - first) / rate if notes.use_arrival else None,
        use=use,
        avoid=avoid,
    )


def add_route(
    scene: bpy.types.Scene,
    goal: Marker | None,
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
    if goal is not None:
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
    routes.active_index = nearest_index(routes.routes, index)
    _remove_unused(markers)


def active_route(scene: bpy.types.Scene) -> StoredRoute | None:
    routes = scene_routes(scene)
    return row_at(routes.routes, routes.active_index)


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
