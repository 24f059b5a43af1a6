"""Tells the results that outlast their jobs of the user's edits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Collection, Depsgraph, DepsgraphUpdate, NodeTree, Object, Scene

from ...core.progress import Steps, finished
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.jobs import running_jobs
from ...scene.data.properties import object_properties, scene_properties
from ...scene.data.units import metres_per_unit
from ...scene.level.conventions import is_hull
from ...scene.routes.fingerprint import fingerprint
from .access import in_window_of, redraw_viewports
from .hooks import Hooks, start_timer, stop_timer

_QUIET_SECONDS = 0.3  # after the last edit, so that a drag is compared once and not at every move
_OBJECTS_A_STEP = 1000  # about 2 ms
_is_watching = True


@contextmanager
def unwatched() -> Iterator[None]:
    """For reading the level in the background, which must not pass for an edit.

    Reading shows hidden colliders for a moment, and Blender reports that like any other change.
    """
    global _is_watching
    _is_watching = False
    try:
        yield
    finally:
        try:
            current_view_layer().update()
        finally:
            _is_watching = True


def watch_edits(
    hooks: Hooks,
    notice: Callable[[Scene, Depsgraph | None], bool | None],
    compare: Callable[[], bool] = lambda: False,
    follows_frames: bool = False,
) -> None:
    """`notice` follows every change, so it must be quick. After an undo it gets no depsgraph.

    If it returns True, `compare` is called in that scene once the edits have stopped. It returns
    True if there is something new to draw. With `follows_frames`, a change of frame is noticed too.
    """
    edited_scene = 0  # its session_uid

    def compare_when_idle() -> float | None:
        if running_jobs.open:  # The character may be away from where it starts.
            return _QUIET_SECONDS
        with in_window_of(lambda scene: scene.session_uid == edited_scene):
            if compare():
                redraw_viewports()
        return None

    def _after_update(scene: Scene, depsgraph: Depsgraph | None = None) -> None:
        nonlocal edited_scene
        if _is_watching and notice(scene, depsgraph):
            edited_scene = scene.session_uid
            stop_timer(compare_when_idle)
            start_timer(compare_when_idle, _QUIET_SECONDS)

    def after_replacing(*_: object) -> None:
        if bpy.context.scene:
            _after_update(bpy.context.scene)

    hooks.handler(_after_update, "depsgraph_update_post")
    if follows_frames:
        hooks.handler(_after_update, "frame_change_post")
    hooks.handler(after_replacing, "undo_post", "redo_post", "load_post")
    hooks.undo.callback(stop_timer, compare_when_idle)


class LevelFingerprint:
    """Working it out reads every mesh, so that is done again only after an edit."""

    def __init__(self) -> None:
        self._fingerprint = ""
        self._census: object = None

    def notice(self, depsgraph: Depsgraph | None) -> None:
        if holds_an_edit(depsgraph):
            self._census = None

    def read(self, rig: Object, frame: int | None = None) -> str:
        """Give the frame if a change of frame should count as an edit."""
        if (census := finished(census_steps(rig, frame))) != self._census:
            self._fingerprint, self._census = fingerprint(rig), census
        return self._fingerprint


def census_steps(rig: Object, frame: int | None = None) -> Steps[object]:
    return rig.session_uid, (yield from level_census_steps()), frame


def level_census_steps() -> Steps[object]:
    """What can change in a level without an update that `holds_an_edit`. It reads no mesh."""
    scene, objects = current_scene(), current_view_layer().objects[:]
    # Blender reports hiding and selecting alike, so only a look at what is shown tells which.
    shown: set[int] = set()
    for first in range(0, len(objects), _OBJECTS_A_STEP):
        some = objects[first : first + _OBJECTS_A_STEP]
        shown.update(each.session_uid for each in some if each.visible_get())
        yield first / len(objects)
    only = scene_properties(scene).collision_collection
    # A name can make a hull, and Blender reports no edit to an object that is disabled.
    names = bpy.data.objects.keys()
    hulls = [_stored_in(each) for each in bpy.data.objects if is_hull(each)]
    return shown, names, hulls, only and only.session_uid, metres_per_unit(scene)


def _stored_in(hull: Object) -> object:
    stored, parent = object_properties(hull), hull.parent
    return hull.matrix_basis.copy(), parent and parent.session_uid, stored.collide, stored.tag


def holds_an_edit(depsgraph: Depsgraph | None) -> bool:
    return depsgraph is None or any(map(_is_an_edit, depsgraph.updates))


def _is_an_edit(update: DepsgraphUpdate) -> bool:
    if isinstance(update.id, Object):
        return update.is_updated_transform or update.is_updated_geometry
    return isinstance(update.id, Collection | NodeTree)
