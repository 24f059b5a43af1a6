"""Marks solved routes as out of date, a moment after the last edit."""

from collections import defaultdict
from collections.abc import Iterator

import bpy
from bpy.types import Depsgraph, Scene

from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.rig.characters import find_character
from ...scene.routes.saved import parsed, read_route
from ..common.watching import LevelFingerprint


class RouteWatch:
    def __init__(self) -> None:
        self.levels = defaultdict[int, LevelFingerprint](LevelFingerprint)  # by character
        self.stale: set[tuple[str, int]] = set()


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
    watch = caches.of(RouteWatch)
    before, watch.stale = watch.stale, set(_stale_routes(watch))
    return watch.stale != before


def _stale_routes(watch: RouteWatch) -> Iterator[tuple[str, int]]:
    scene, selected = current_scene(), find_character(bpy.context)
    for stored in scene_routes(scene).routes:
        route, result = read_route(scene, stored), parsed(stored.result)
        if result and (rig := route.character or selected):
            fingerprint = watch.levels[rig.session_uid].read(rig)
            if not result.holds(fingerprint, rig, route):
                yield _key(stored)
