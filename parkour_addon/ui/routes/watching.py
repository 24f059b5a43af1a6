"""Marks solved routes as out of date, a moment after the last edit."""

from collections.abc import Iterator

import bpy
from bpy.types import Depsgraph, Scene

from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.rig.characters import find_character
from ...scene.routes.saved import StoredRoute, parsed, read_route, scene_routes
from ..common.watching import LevelFingerprint


class RouteWatch:
    def __init__(self) -> None:
        self.level = LevelFingerprint()
        self.stale: set[tuple[str, int]] = set()


def is_out_of_date(stored: StoredRoute) -> bool:
    return _key(stored) in caches.of(RouteWatch).stale


def _key(stored: StoredRoute) -> tuple[str, int]:
    """It includes the result, so a route that is solved again is up to date at once."""
    return stored.uid, hash(stored.result)


def notice(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    has_routes = bool(scene_routes(scene).routes)
    # With no routes it is quicker to assume an edit than to look for one.
    caches.of(RouteWatch).level.notice(depsgraph if has_routes else None)
    return has_routes


def compare() -> bool:
    watch = caches.of(RouteWatch)
    before, watch.stale = watch.stale, set(_stale_routes(watch.level))
    return watch.stale != before


def _stale_routes(level: LevelFingerprint) -> Iterator[tuple[str, int]]:
    scene, rig = current_scene(), find_character(bpy.context)
    routes = scene_routes(scene).routes
    solved = [(each, result) for each in routes if (result := parsed(each.result))]
    if rig and solved:
        fingerprint = level.read(rig)
        for stored, result in solved:
            if not result.holds(fingerprint, rig, read_route(scene, stored)):
                yield _key(stored)
