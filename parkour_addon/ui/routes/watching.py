"""Marks solved routes as out of date, a moment after the last edit."""

from collections.abc import Iterator

import bpy
from bpy.types import Depsgraph, Scene

from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.rig.characters import find_character
from ...scene.routes.saved import StoredRoute, parsed, read_route, scene_routes
from ..common.access import in_window_of, redraw_viewports
from ..common.watching import LevelFingerprint


class RouteWatch:
    def __init__(self) -> None:
        self.level = LevelFingerprint()
        self.edited_scene = 0  # the session_uid of the scene to compare next
        self.stale: set[tuple[str, int]] = set()


def is_out_of_date(stored: StoredRoute) -> bool:
    return _key(stored) in caches.of(RouteWatch).stale


def _key(stored: StoredRoute) -> tuple[str, int]:
    """It includes the result, so a route that is solved again is up to date at once."""
    return stored.uid, hash(stored.result)


def notice(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    watch, has_routes = caches.of(RouteWatch), bool(scene_routes(scene).routes)
    # With no routes it is quicker to assume an edit than to look for one.
    watch.level.notice(depsgraph if has_routes else None)
    if has_routes:
        watch.edited_scene = scene.session_uid
    return has_routes


def compare() -> None:
    watch = caches.of(RouteWatch)
    with in_window_of(lambda scene: scene.session_uid == watch.edited_scene):
        stale = set(_stale_routes(watch.level))
    if stale != watch.stale:
        watch.stale = stale
        redraw_viewports()


def _stale_routes(level: LevelFingerprint) -> Iterator[tuple[str, int]]:
    scene, rig = current_scene(), find_character(bpy.context)
    routes = scene_routes(scene).routes
    solved = [(each, result) for each in routes if (result := parsed(each.result))]
    if rig and solved:
        fingerprint = level.read(rig)
        for stored, result in solved:
            if not result.holds(fingerprint, rig, read_route(scene, stored)):
                yield _key(stored)
