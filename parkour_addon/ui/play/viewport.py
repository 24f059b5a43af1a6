"""A 3D Viewport as the game's camera, which is given back as it was. Replays use it too."""

import math
from copy import copy
from typing import Any

import bpy
from bpy.types import Area, Context, Object, SpaceView3D, Window
from mathutils import Quaternion, Vector

from ...core.geometry import RIGHT, clamp, yaw_rotation
from ...core.sim.frame import View
from ...scene.data.access import current_scene, pose_bones
from ...scene.data.properties import object_properties
from ...scene.data.units import metres_per_unit
from ..common.viewport import find_viewport
from ..controls.feel import Pair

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
_SHRUNK = (0.001, 0.001, 0.001)  # too small to see, and still a scale that can be inverted
_STEEPEST = 80.0  # degrees from the run's own camera
# Editing aids that would be drawn over the character.
_OVERLAY_IN_PLAY = {
    "show_bones": False,
    "show_cursor": False,
    "show_object_origins": False,
    "show_outline_selected": False,
    "show_relationship_lines": False,
    "show_text": False,
}


def paused_viewport(context: Context) -> tuple[Window, SpaceView3D]:
    """The viewport to borrow. Playback is stopped, since it would pose the rig as well."""
    window, space = context.window, find_viewport(context)
    assert window and space
    if window.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)
    return window, space


class BorrowedViewport:
    """In quad view this takes the one free view, and the three side views stay as they are."""

    def __init__(self, space: SpaceView3D, rig: Object) -> None:
        self.space, self._rig = space, rig
        self._head_scale: Vector | None = None  # the head's own, while it is hidden
        # Blender units for each metre of a character of size 1.
        self.body_scale = object_properties(rig).size / metres_per_unit(current_scene())
        self._optics = {"lens": space.lens, "clip_start": space.clip_start}
        nearest = min(space.clip_start, _NEAREST * self.body_scale)
        self._first_person_optics = {"lens": _FIRST_PERSON_LENS, "clip_start": nearest}
        self._view = {name: copy(getattr(space.region_3d, name)) for name in _VIEW}
        self._space_settings = {name: getattr(space, name) for name in _SPACE_IN_PLAY}
        self._overlay_settings = {name: getattr(space.overlay, name) for name in _OVERLAY_IN_PLAY}

    def area(self) -> Area | None:
        """Looked up each time: touching a space whose area was closed would crash Blender."""
        areas = (area for screen in bpy.data.screens for area in screen.areas)
        return next((area for area in areas if self.space in area.spaces[:]), None)

    def can_see_rig(self) -> bool:
        rig = self._rig
        return any(part.visible_get(viewport=self.space) for part in (rig, *rig.children))

    def show(self, view: View) -> None:
        """Call it after each pose is written."""
        _assign(self.space, _SPACE_IN_PLAY)
        _assign(self.space.overlay, _OVERLAY_IN_PLAY)
        is_inside = view.mode == "FIRST_PERSON"
        self._hide_head(is_inside)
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

    def _hide_head(self, is_hidden: bool) -> None:
        """Shrinking the bone hides hair and hats too. A bake reads frames, and never sees this."""
        if is_hidden or self._head_scale is not None:
            head = pose_bones(self._rig)[object_properties(self._rig).bones["head"].bone]
            own = head.scale.copy() if self._head_scale is None else self._head_scale
            head.scale, self._head_scale = (_SHRUNK, own) if is_hidden else (own, None)


def _assign(owner: Any, values: dict[str, Any]) -> None:
    for name, value in values.items():
        if getattr(owner, name) != value:  # Each assignment makes Blender redraw.
            setattr(owner, name, value)


class PausedOrbit:
    """Looks round a paused run. The controller knows nothing of it, so the run is unchanged."""

    def __init__(self) -> None:
        self.angles: Pair = (0.0, 0.0)  # degrees to the right and up

    def reset(self) -> None:
        self.angles = (0.0, 0.0)

    def turn(self, look: Pair) -> None:
        right, up = self.angles
        self.angles = (right + look[0], clamp(up + look[1], -_STEEPEST, _STEEPEST))

    def around(self, view: View) -> View:
        if not any(self.angles):
            return view
        right, up = map(math.radians, self.angles)
        return view._replace(rotation=yaw_rotation(-right) @ view.rotation @ Quaternion(RIGHT, up))
