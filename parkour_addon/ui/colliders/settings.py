"""`WindowManager.parkour_colliders`: the view's switch, and the chosen row of its list."""

from typing import Any

import bpy
from bpy.types import Context

from ...scene.data.access import current_view_layer
from ...scene.data.lists import row_at
from ...scene.level.doubts import Doubt
from ..common import props
from ..common.access import redraw_viewports, window_manager
from ..common.active import select_only
from .view import switch, view_for


def _switch(_settings: "ParkourColliderSettings", is_on: bool) -> None:
    switch(is_on)
    redraw_viewports()


def _select_chosen(settings: "ParkourColliderSettings", context: Context) -> None:
    if (doubt := settings.chosen()) and context.mode == "OBJECT":
        select_only([each for each in current_view_layer().objects if each.name in doubt.colliders])


class ParkourDoubtRow(props.WindowGroup):
    """Its name is its object's, so that the list's search finds it."""


class ParkourColliderSettings(props.WindowGroup):
    show: bool = props.switch(
        "Show What Collides",
        "Tint everything that the character collides with, and list what is probably not meant to",
        get=lambda _: view_for(bpy.context.scene) is not None,
        set=_switch,
    )
    rows: Any = props.rows("Doubtful Colliders", "", type=ParkourDoubtRow)
    row_index: int = props.integer("Doubtful Collider", "Click to select it", update=_select_chosen)

    def chosen(self) -> Doubt | None:
        view = view_for(bpy.context.scene)
        return row_at(view.doubts, self.row_index) if view else None


def collider_settings() -> ParkourColliderSettings:
    return window_manager().parkour_colliders  # type: ignore[attr-defined, no-any-return]
