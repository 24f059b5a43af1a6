"""The animation that a saved route depends on: its leader's, its runner's, and what it looks at."""

from dataclasses import replace

import bpy

from ...core.errors import ParkourError
from ..data.access import current_scene, frame_or_start
from ..data.route_properties import StoredRoute, scene_routes
from ..data.units import frames_per_second
from ..level.collision_rules import can_move
from ..routes.finder import position_of
from ..routes.fingerprint import digest, keys_digest, motion_digest
from ..routes.saved import SavedRoute, read_route
from ..routes.watched import Running
from ..routes.waypoints import Waypoint, is_path, path_points
from .route_strips import animation_before, is_edited
from .store import (
    KeptTake,
    active_take,
    character_takes,
    first_frame,
    read_take,
    route_of_take,
    take_of_route,
)

_PLACES = 3  # decimals


def leaders_take(stored: StoredRoute) -> KeptTake | None:
    if stored.leader is None:
        return None
    if not stored.leader_take:
        return active_take(stored.leader)
    kept: KeptTake | None = character_takes(stored.leader).takes.get(stored.leader_take)
    return kept


def require_leaders_take(stored: StoredRoute, leader: bpy.types.Object) -> KeptTake:
    if kept := leaders_take(stored):
        return kept
    which = f' called "{stored.leader_take}"' if stored.leader_take else ""
    raise ParkourError(
        f"{leader.name} has no take{which} for {stored.name} to follow. Solve its route, or play "
        "it and press Enter, and choose that take."
    )


def with_runs(route: SavedRoute) -> list[Waypoint]:
    """A character that has a solved route is looked at where that takes it, baked or not."""
    scene = current_scene()
    first = frame_or_start(scene, route.start_frame)

    def seen(waypoint: Waypoint) -> Waypoint:
        if (kept := _routed_take(waypoint.look_at, route)) is None:
            return waypoint
        head_start = (first - first_frame(kept)) / frames_per_second(scene)
        return replace(waypoint, look_at=Running(read_take(kept), head_start))

    return list(map(seen, route.directed))


def notes_digest(stored: StoredRoute) -> str:
    """Of all that a route depends on, besides the level and where its markers are."""
    route = read_route(current_scene(), stored)
    notes = [_described(each, route) for each in route.directed]
    if route.leader:
        kept = leaders_take(stored)
        notes = [
            (stored.delay, kept and (kept.path_key, first_frame(kept)), is_leader_edited(stored))
        ]
    if route.character and route.start is None and route.start_frame is not None:
        notes.append(animation_before(route.character, stored, route.start_frame))
    return digest(repr(notes)) if any(notes) else ""


def is_leader_edited(stored: StoredRoute) -> bool:
    kept = leaders_take(stored)
    leading = route_of_take(kept) if kept else None
    return bool(leading and stored.leader and is_edited(stored.leader, leading))


def _described(waypoint: Waypoint, route: SavedRoute) -> object:
    """None for a plain waypoint."""
    marker, seen, clip = waypoint.marker, waypoint.look_at, waypoint.clip
    if waypoint == Waypoint(marker) and not is_path(marker):
        return None
    parts: list[object] = [replace(waypoint, marker=(), look_at=None, clip=None)]
    if isinstance(marker, bpy.types.Object) and is_path(marker):
        parts.append([point.to_tuple(_PLACES) for point in path_points(marker)])
    if isinstance(clip, bpy.types.Action):
        parts.append((clip.name, keys_digest(clip)))
    if kept := _routed_take(seen, route):
        parts.append((kept.path_key, first_frame(kept)))
    elif isinstance(seen, bpy.types.Object):
        parts.append(motion_digest(seen) if can_move(seen) else position_of(seen).to_tuple(_PLACES))
    return parts


def _routed_take(seen: object, looker: SavedRoute) -> KeptTake | None:
    """Of several, the last that has begun when the looker's does."""
    if not isinstance(seen, bpy.types.Object) or seen == looker.character:
        return None
    scene = current_scene()
    routes = (each for each in scene_routes(scene).routes if each.character == seen)
    takes = sorted(
        filter(None, (take_of_route(seen, each.uid) for each in routes)), key=first_frame
    )
    now = frame_or_start(scene, looker.start_frame)
    begun = [each for each in takes if first_frame(each) <= now]
    return next(iter(begun[-1:] or takes), None)
