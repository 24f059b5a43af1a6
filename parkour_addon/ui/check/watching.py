"""Marks the latest check as out of date, a moment after the last edit."""

from typing import Any

import bpy
from bpy.app import handlers, timers
from bpy.types import Depsgraph, Object, Scene

from ...scene.data.app_handlers import attach, detach
from ...scene.data.jobs import running_jobs
from ..common.access import in_window_of, redraw_viewports
from ..play.session import PlaySession
from .result import CheckResult, result_for

REST = 0.3  # seconds


def is_borrowed() -> bool:
    """Whether the character may be away from where it starts."""
    return bool(running_jobs.open)


def _compare() -> float | None:
    if is_borrowed():
        return REST
    with in_window_of(result_for):
        if result := result_for(bpy.context.scene):
            before = result.is_out_of_date
            result.compare()
            if result.is_out_of_date != before:
                redraw_viewports()
    return None


def _after_update(scene: Scene, depsgraph: Depsgraph | None = None) -> None:
    if (result := result_for(scene)) is None or running_jobs.find(PlaySession):
        return
    result.level_may_differ |= depsgraph is None or any(map(is_an_edit, depsgraph.updates))
    if timers.is_registered(_compare):
        timers.unregister(_compare)
    timers.register(_compare, first_interval=REST)


def is_an_edit(update: bpy.types.DepsgraphUpdate) -> bool:
    if isinstance(update.id, Object):
        return update.is_updated_transform or update.is_updated_geometry
    return isinstance(update.id, bpy.types.Collection | bpy.types.NodeTree)


def _after_undo(*_: object) -> None:
    if bpy.context.scene:
        _after_update(bpy.context.scene)


def _forget(*_: object) -> None:
    CheckResult.latest = None
    if timers.is_registered(_compare):
        timers.unregister(_compare)


_HANDLERS: list[tuple[Any, Any]] = [
    (handlers.depsgraph_update_post, _after_update),
    (handlers.undo_post, _after_undo),
    (handlers.redo_post, _after_undo),
    (handlers.load_pre, _forget),
]


def register() -> None:
    attach(_HANDLERS)


def unregister() -> None:
    _forget()
    detach(_HANDLERS)
