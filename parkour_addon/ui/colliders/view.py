"""What the view shows, and reading it again a moment after the last edit."""

from typing import Any

import bpy
from bpy.types import Depsgraph, Scene

from ...core.progress import finished
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.caches import caches
from ...scene.level.doubts import Doubt
from ...scene.level.reading import Level
from ..common.access import window_manager
from ..common.hooks import Hooks
from ..common.painter import Picture
from ..common.watching import holds_an_edit, level_census_steps, unwatched, watch_edits
from .shapes import collider_layers


class ColliderView:
    """It is a cache, so loading a file or disabling the add-on switches it off."""

    def __init__(self) -> None:
        self.scene_id = 0  # the session_uid of the scene that it is on for
        self.picture = Picture()
        self.doubts: list[Doubt] = []
        self.notices: list[str] = []
        self.colliders = self.hulls = 0
        self.has_movers = False
        self.is_edited = False
        self._census: object = None

    def read(self) -> None:
        scene = current_scene()
        with unwatched():
            level = Level(scene, current_view_layer())
            level.add_hidden_members()
        self.picture = Picture(collider_layers(level), level.metres_per_unit)
        self.doubts, self.notices = level.doubts, level.notices
        self.colliders, self.has_movers = len(level.parts), bool(level.movers)
        self.hulls = sum(part.source in level.hulls for part in level.parts)
        self.scene_id, self.is_edited, self._census = scene.session_uid, False, self._take_census()
        rows: Any = window_manager().parkour_colliders.rows  # type: ignore[attr-defined]
        rows.clear()
        for doubt in self.doubts:
            rows.add().name = doubt.name

    def is_current(self) -> bool:
        return not self.is_edited and self._take_census() == self._census

    def _take_census(self) -> object:
        frame = current_scene().frame_float if self.has_movers else None
        return finished(level_census_steps()), frame


def view_for(scene: Scene | None) -> ColliderView | None:
    view = caches.of(ColliderView)
    return view if scene and scene.session_uid == view.scene_id else None


def switch(is_on: bool) -> None:
    caches.pop(ColliderView, None)
    if is_on:
        caches.of(ColliderView).read()


def notice(scene: Scene, depsgraph: Depsgraph | None) -> bool:
    if depsgraph and depsgraph.mode == "RENDER":  # A render changes frames from its own thread.
        return False
    if view := view_for(scene):
        view.is_edited = view.is_edited or holds_an_edit(depsgraph)
    return view is not None


def refresh() -> bool:
    """Says whether there is something new to draw."""
    view = view_for(bpy.context.scene)
    if view is None or view.is_current():
        return False
    view.read()
    return True


def register(hooks: Hooks) -> None:
    watch_edits(hooks, notice, refresh, follows_frames=True)
