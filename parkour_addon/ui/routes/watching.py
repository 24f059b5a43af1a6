"""Marks solved routes as out of date, a moment after the last edit."""

from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app import handlers, timers
from bpy.types import Depsgraph, Scene

from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.app_handlers import attach, detach
from ...scene.rig.characters import find_character
from ...scene.routes.fingerprint import fingerprint
from ...scene.routes.results import parsed
from ...scene.routes.saved import StoredRoute, read_route, scene_routes
from ..check.result import census_of
from ..check.watching import REST, is_an_edit, is_borrowed
from ..common.access import in_window_of, redraw_viewports


@dataclass
class _Seen:
    level: str = ""  # its fingerprint, which is read again only after an edit
    census: object = None
    edited: int = 0  # the session_uid of the scene to compare next
    stale: set[tuple[str, int]] = field(default_factory=set)


_seen = _Seen()


def is_out_of_date(stored: StoredRoute) -> bool:
    return _key(stored) in _seen.stale


def _key(stored: StoredRoute) -> tuple[str, int]:
    """With the result in it, a route that has been solved again is current at once."""
    return stored.uid, hash(stored.result)


def compare() -> float | None:
    if is_borrowed():
        return REST
    with in_window_of(lambda scene: scene.session_uid == _seen.edited):
        _compare_routes()
    return None


def _compare_routes() -> None:
    scene, rig = current_scene(), find_character(bpy.context)
    solved = [
        (each, found) for each in scene_routes(scene).routes if (found := parsed(each.result))
    ]
    stale = set()
    if rig and solved:
        census = (rig.session_uid, census_of(scene, current_view_layer())[:-1])
        if census != _seen.census:
            _seen.level, _seen.census = fingerprint(rig), census
        for stored, result in solved:
            if not result.holds(_seen.level, rig, read_route(scene, stored)):
                stale.add(_key(stored))
    if stale != _seen.stale:
        _seen.stale = stale
        redraw_viewports()


def _after_update(scene: Scene | None, depsgraph: Depsgraph | None = None) -> None:
    if scene is None or not scene_routes(scene).routes:
        _seen.census = None
        return
    if depsgraph is None or any(map(is_an_edit, depsgraph.updates)):
        _seen.census = None
    _seen.edited = scene.session_uid
    _cancel()
    timers.register(compare, first_interval=REST)


def _after_replacing(*_: object) -> None:
    _after_update(bpy.context.scene)


def _cancel() -> None:
    if timers.is_registered(compare):
        timers.unregister(compare)


def _forget(*_: object) -> None:
    _cancel()
    _seen.census, _seen.stale = None, set()


_HANDLERS: list[tuple[Any, Any]] = [
    (handlers.depsgraph_update_post, _after_update),
    (handlers.undo_post, _after_replacing),
    (handlers.redo_post, _after_replacing),
    (handlers.load_post, _after_replacing),
    (handlers.load_pre, _forget),
]


def register() -> None:
    attach(_HANDLERS)


def unregister() -> None:
    _forget()
    detach(_HANDLERS)
