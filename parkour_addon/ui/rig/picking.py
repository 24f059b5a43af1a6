"""Fills a bone map from clicks in the viewport. The map is not touched until they are confirmed."""

from collections.abc import Callable, Sequence
from typing import Any

import bpy
from bpy.types import Context, Event, Object
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector
from mathutils.geometry import intersect_point_line

from ...core.animation.humanoid import FINGER_ROLES, OPTIONAL_ROLES, ROLES, other_side
from ...core.errors import ParkourError
from ...core.geometry import clamp
from ...scene.characters.setup import store_map
from ...scene.data.access import pose_bones
from ...scene.data.fields import label_for
from ...scene.data.jobs import Job, running_jobs
from ...scene.data.properties import object_properties
from ..common import props
from ..common.access import interface_scale, redraw_viewports
from ..common.active import rig_of
from ..common.canvas import MARGIN, TEXT, WARNING, Canvas
from ..common.hooks import Hooks
from ..common.operators import NAVIGATION, ModalOperator, Result, in_viewport, no_job
from ..common.sketch import HEIGHT, TARGET, Pen, Sketch
from ..common.viewport import view_at
from .operators import RigOperator

_PROMPT = (
    "Click: Take This Bone  |  Tab: Next Bone Here  |  Space: Skip  |  Backspace: Back  |  "
    "Enter or Right Click: Finish  |  Esc: Cancel"
)
_REACH = 24  # interface units from the pointer to a bone
_LONGEST_TIP = 0.6  # of its parent's length: importers give end bones any length
_UNMAPPED = Pen((0.85, 0.85, 0.85, 0.8), 1.5)
_POINTED = HEIGHT._replace(width=5.0)


class Picking(Job):
    """It needs no window, so tests drive it."""

    refusal = "Bones are being picked already"

    def __init__(self, rig: Object, role: str = "") -> None:
        """With no `role`, it asks for the main ones that are empty, or for all if none is."""
        if role and role not in (*ROLES, *FINGER_ROLES):
            raise ParkourError(f"There is no role called '{role}'. Give one such as 'left_hand'.")
        with self.starting():
            stored = object_properties(rig).bone_map().items()
            self.bones = {key: bone for key, bone in stored if bone in pose_bones(rig)}
            main = [each for each in ROLES if each not in OPTIONAL_ROLES]
            self.waiting = [role] if role else [r for r in main if r not in self.bones] or main
            self.lines = _bone_lines(rig)
            self.near: list[str] = []  # the bones under the pointer; a click takes the first
            self._earlier: list[tuple[dict[str, str], list[str]]] = []

    def point_at(self, pixel: Vector, project: Callable[[Vector], Vector | None]) -> None:
        found = []
        for name, line in self.lines.items():
            start, end = map(project, line)
            if start is not None and end is not None:
                share = intersect_point_line(pixel, start, end)[1] if start != end else 0.0
                # A bone's far end is the next bone's joint, so that end counts for the next.
                distance = (pixel - start.lerp(end, clamp(share, 0.0, 0.9))).length
                found.append((distance, name))
        self.near = [name for away, name in sorted(found) if away < _REACH * interface_scale()]

    def take(self, bone: str | None) -> None:
        """None leaves the role as it is. A bone's mirror image fills an empty other side."""
        self._earlier.append((dict(self.bones), list(self.waiting)))
        role = self.waiting.pop(0)
        if bone is None:
            return
        self.bones = {each: own for each, own in self.bones.items() if own != bone} | {role: bone}
        twin, other = bpy.utils.flip_name(bone), other_side(role)
        if twin in self.lines and twin not in self.bones.values() and other not in self.bones:
            self.bones[other] = twin
            self.waiting = [each for each in self.waiting if each != other]

    def go_back(self) -> None:
        if self._earlier:
            self.bones, self.waiting = self._earlier.pop()


def _bone_lines(rig: Object) -> dict[str, tuple[Vector, Vector]]:
    """From each joint to the next, since an imported bone may point anywhere."""
    lines = {}
    for bone in pose_bones(rig):
        head, tail = bone.head, bone.tail
        if bone.children:
            tail = max(bone.children, key=lambda child: len(child.children_recursive)).head
        elif bone.parent is not None and (way := head - bone.parent.head).length > 0.0:
            tail = head + way * _LONGEST_TIP
        lines[bone.name] = rig.matrix_world @ head, rig.matrix_world @ tail
    return lines


class PARKOUR_OT_pick_bones(ModalOperator):
    """Choose bones for the map by clicking them in the viewport"""

    bl_label = "Pick Bones"
    bl_options = {"UNDO"}
    needs = [*RigOperator.needs, no_job, in_viewport]

    role: str = props.text(
        "Role", "The one role to ask for, such as left_hand", options={"HIDDEN", "SKIP_SAVE"}
    )

    def begin(self, context: Context, event: Event) -> None:
        running_jobs.end_preview()
        self._picking = picking = Picking(rig := rig_of(context), self.role)
        self._rig = rig
        hooks = Hooks(picking.way_out)
        hooks.overlay(lambda: _draw_bones(picking), lambda: _draw_question(picking))
        picking.way_out.callback(redraw_viewports)
        hooks.prompt(context.window, _PROMPT, "EYEDROPPER")
        redraw_viewports()

    def modal(self, context: Context, event: Event) -> Result:
        picking, key = self._picking, event.type if event.value == "PRESS" else ""
        if key == "ESC" or not picking.is_open:
            self.cancel(context)
            return {"CANCELLED"}
        is_done = key in ("RET", "NUMPAD_ENTER", "RIGHTMOUSE")
        if not is_done and (event.type.startswith((*NAVIGATION, "NUMPAD")) or event.alt):
            return {"PASS_THROUGH"}
        if event.type == "MOUSEMOVE":
            self._point(context, event)
        elif key == "TAB":
            picking.near = [*picking.near[1:], *picking.near[:1]]
        elif key == "BACK_SPACE":
            picking.go_back()
        elif key == "SPACE":
            picking.take(None)
        elif key == "LEFTMOUSE" and picking.near:
            picking.take(picking.near[0])
        redraw_viewports()
        if picking.waiting and not is_done:
            return {"RUNNING_MODAL"}
        self.cancel(context)
        return self.attempt(store_map, self._rig, picking.bones)

    def cancel(self, context: Context) -> None:
        self._picking.close()

    def _point(self, context: Context, event: Event) -> None:
        region: Any = context.area and view_at(context.area, (event.mouse_x, event.mouse_y))
        if region is None:
            self._picking.near = []
            return
        pixel = Vector((event.mouse_x - region.x, event.mouse_y - region.y))
        self._picking.point_at(pixel, lambda at: location_3d_to_region_2d(region, region.data, at))


def _draw_bones(picking: Picking) -> None:
    def ends(names: Sequence[str]) -> list[Vector]:
        return [point for name in names for point in picking.lines[name]]

    pens = {_UNMAPPED: [*picking.lines], TARGET: [*picking.bones.values()]}
    pens[_POINTED] = picking.near[:1]
    Sketch({pen: ends(names) for pen, names in pens.items()}, []).draw_lines()


def _draw_question(picking: Picking) -> None:
    canvas = Canvas()
    for name in picking.near[:1]:
        if place := canvas.place_of(picking.lines[name][0]):
            canvas.label(name, place.x, place.y + _REACH, TEXT)
    for role in picking.waiting[:1]:
        question = f"Click the character's {label_for(role).lower()}"
        canvas.message([question], sum(canvas.uncovered_span()) / 2, MARGIN, WARNING)
