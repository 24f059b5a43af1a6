"""A 3D Viewport, borrowed as the game's camera and given back as it was."""

from copy import copy
from typing import Any

import bpy
from bpy.types import Area, Context, Object, SpaceView3D

from ...core.sim.frame import View

# In the order of restoring: Blender works out which side view it is from the rotation.
_VIEW = (
    "view_location",
    "view_rotation",
    "view_distance",
    "view_perspective",
    "is_orthographic_side_view",
)
# A view that is locked to an object or to the 3D cursor ignores its own location.
_SPACE_IN_PLAY = {"lock_object": None, "lock_cursor": False, "show_gizmo": False}
_FIRST_PERSON_LENS = 36.0  # 90° across
_NEAREST = 0.01  # metres at size 1, in first person
# Editing aids that would be drawn over the character.
_OVERLAY_IN_PLAY = {
    "show_bones": False,
    "show_cursor": False,
    "show_object_origins": False,
    "show_outline_selected": False,
    "show_relationship_lines": False,
    "show_text": False,
}


def find_viewport(context: Context) -> SpaceView3D | None:
    """The 3D Viewport that the user is in, else the window's largest."""
    if isinstance(context.space_data, SpaceView3D):
        return context.space_data
    areas = context.window.screen.areas if context.window else ()
    largest_first = sorted(areas, key=lambda area: -area.width * area.height)
    spaces = (area.spaces.active for area in largest_first)
    return next((space for space in spaces if isinstance(space, SpaceView3D)), None)


class BorrowedViewport:
    """In quad view this takes the one free view, and the three side views look on."""

    def __init__(self, space: SpaceView3D, body_scale: float) -> None:
        """`body_scale` is the character's size, in Blender units for each metre of a mannequin."""
        self.space = space
        self._optics = {"lens": space.lens, "clip_start": space.clip_start}
        nearest = min(space.clip_start, _NEAREST * body_scale)
        self._first_person_optics = {"lens": _FIRST_PERSON_LENS, "clip_start": nearest}
        self._view = {name: copy(getattr(space.region_3d, name)) for name in _VIEW}
        self._space_settings = {name: getattr(space, name) for name in _SPACE_IN_PLAY}
        self._overlay_settings = {name: getattr(space.overlay, name) for name in _OVERLAY_IN_PLAY}

    def area(self) -> Area | None:
        """Looked up each time: touching a space whose area was closed would crash Blender."""
        areas = (area for screen in bpy.data.screens for area in screen.areas)
        return next((area for area in areas if self.space in area.spaces[:]), None)

    def can_see(self, rig: Object) -> bool:
        return any(part.visible_get(viewport=self.space) for part in (rig, *rig.children))

    def show(self, view: View) -> None:
        _assign(self.space, _SPACE_IN_PLAY)
        _assign(self.space.overlay, _OVERLAY_IN_PLAY)
        is_inside = view.mode == "FIRST_PERSON"
        _assign(self.space, self._first_person_optics if is_inside else self._optics)
        values = (view.focus, view.rotation, view.distance, "PERSP", False)
        _assign(self.space.region_3d, dict(zip(_VIEW, values, strict=True)))

    def give_back(self) -> None:
        """Puts the user's view back. A later `show` borrows it again."""
        area = self.area()
        if area is None:
            return
        _assign(self.space.region_3d, self._view)
        _assign(self.space.overlay, self._overlay_settings)
        if self._space_settings["lock_object"] not in bpy.data.objects[:]:
            self._space_settings["lock_object"] = None
        _assign(self.space, self._space_settings | self._optics)
        area.tag_redraw()


def _assign(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:  # Each assignment makes Blender redraw.
            setattr(owner, name, value)
