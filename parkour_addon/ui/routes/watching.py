"""Marks solved routes as out of date, a moment after the last edit."""

from collections import defaultdict

import bpy
from bpy.types import Depsgraph, Scene

from ...core.errors import ParkourError
from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.level.collision_rules import can_move
from ...scene.rig.characters import find_character
from ...scene.routes.finding import NoRoute
from ...scene.routes.results import marker_positions, parsed
from ...scene.routes.saved import read_route
from ...scene.takes.cast import notes_digest
from ...scene.takes.route_strips import is_current, is_edited
from ...scene.takes.shots import Solved
from ..common.watching import LevelFingerprint


class RouteWatch:
    def __init__(self) -> None:
        self.levels = defaultdict[int, LevelFingerprint](LevelFingerprint)  # by character
        self.stale: set[tuple[str, int]] = set()
        # These are by the route's id.
        self.edited: set[str] = set()  # the user has changed its strip
        self.due: set[str] = set()  # Auto Update has to solve it
        self.tried: dict[str, str] = {}  # the scene as Auto Update last met it
        self.errors: dict[str, str] = {}  # why the last solve failed


def note_outcomes(solved: Solved) -> None:
    """NoRoute is in the route's result already."""
    errors = caches.of(RouteWatch).errors
    for stored, outcome in solved:
        is_error = isinstance(outcome, ParkourError) and not isinstance(outcome, NoRoute)
        errors[stored.uid] = str(outcome) if is_error else ""


def is_out_of_date(stored: StoredRoute) -> bool:
    return _key(stored) in caches.of(RouteWatch).stale


def _key(stored: StoredRoute) -> tuple[str, int]:
    """It includes the result, so a route that is solved again is up to date at once."""
    return stored.uid, hash(stored.result)


def notice(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    has_routes = bool(scene_routes(scene).routes)
    # With no routes it is quicker to assume an edit than to look for one.
    for level in caches.of(RouteWatch).levels.values():
        level.notice(depsgraph if has_routes else None)
    return has_routes


def compare() -> bool:
    watch, scene = caches.of(RouteWatch), current_scene()
    before, waiting = (watch.stale, watch.edited), watch.due
    watch.stale, watch.edited, watch.due = set(), set(), set()
    selected = find_character(bpy.context)
    for stored in scene_routes(scene).routes:
        route, result = read_route(scene, stored), parsed(stored.result)
        if (rig := route.character or selected) is None or not (result or stored.auto_update):
            continue
        level, notes = watch.levels[rig.session_uid].read(rig), notes_digest(stored)
        holds = result is not None and result.holds(level, rig, route, notes)
        if not holds:
            watch.stale.add(_key(stored))
        if is_edited(rig, stored):
            watch.edited.add(stored.uid)
        is_kept = stored.auto_update and not route.problem and stored.uid not in watch.edited
        if is_kept and not (holds and is_current(rig, stored)):
            # What failed, or was cancelled, is not tried again until something has changed.
            places = marker_positions(rig, route)[route.start is None and can_move(rig) :]
            state = repr((level, places, notes, route.start_frame, stored.blend))
            if stored.uid in waiting or watch.tried.get(stored.uid) != state:
                watch.tried[stored.uid] = state
                watch.due.add(stored.uid)
        else:
            watch.tried.pop(stored.uid, None)
    return (watch.stale, watch.edited) != before
