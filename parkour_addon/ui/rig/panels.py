"""The character's bone map, and what was measured from it."""

import math
from collections.abc import Iterable

from bpy.types import Context, Object, UILayout

from ...core.animation.humanoid import FINGER_ROLES, ROLES, SIDES
from ...core.errors import ParkourError
from ...core.geometry import heading
from ...scene.data.access import armature_of, current_scene
from ...scene.data.fields import label_for, version_notices
from ...scene.data.properties import object_properties
from ...scene.rig.characters import find_character
from ...scene.rig.compiling import checked_rest_pose, map_doubts
from ...scene.rig.rest_pose import RestPose, is_needed, map_problems
from ..common.active import rig_of
from ..common.panels import CharacterPanel, button, paragraph
from .operators import new_armature

_LEVEL_ARMS = math.radians(15.0)  # arms that droop less than this make a T-pose
_MOST_PROBLEMS = 3


def draw_rig_status(layout: UILayout, context: Context) -> None:
    """Under the Play button: the way to set up the active armature, or the gaps in its map."""
    if rig := new_armature(context):
        column = layout.column(align=True)
        column.label(text=rig.name, icon="OUTLINER_OB_ARMATURE")
        column.operator("parkour.setup_character")
        column.operator("parkour.setup_character", text="Map by Hand").by_hand = True
    elif rig := find_character(context):
        stored = object_properties(rig)
        problems = [*version_notices(rig.name, stored), *map_problems(rig, stored.bone_map())]
        _draw_problems(layout, problems)
        for doubts in map_doubts(rig):
            paragraph(box := layout.box(), doubts, "ERROR")
            box.operator("parkour.accept_bones")


def _draw_problems(layout: UILayout, problems: list[str]) -> None:
    if len(problems) > _MOST_PROBLEMS + 1:
        more = f"And {len(problems) - _MOST_PROBLEMS} more, in red under Character > Bones."
        problems = [*problems[:_MOST_PROBLEMS], more]
    for problem in problems:
        box = layout.box()
        box.alert = True
        paragraph(box, problem)


class PARKOUR_PT_bones(CharacterPanel):
    bl_label = "Bones"
    bl_parent_id = "PARKOUR_PT_character"

    def draw(self, context: Context) -> None:
        layout, rig = self.layout, rig_of(context)
        try:
            layout.label(text=_in_words(checked_rest_pose(rig, current_scene())), icon="CHECKMARK")
        except ParkourError as error:
            if not map_problems(rig, object_properties(rig).bone_map()):
                _draw_problems(layout, str(error).splitlines())
        row = layout.row(align=True)
        row.operator("parkour.detect_bones", text="Detect")
        row.operator("parkour.swap_sides")
        layout.operator("parkour.pick_bones", icon="EYEDROPPER")
        _draw_roles(layout, rig, (role for role in ROLES if not role.startswith(("left", "right"))))
        _draw_sides(layout, rig, ROLES)


class PARKOUR_PT_fingers(CharacterPanel):
    bl_label = "Fingers"
    bl_parent_id = "PARKOUR_PT_bones"

    def draw(self, context: Context) -> None:
        _draw_sides(self.layout, rig_of(context), FINGER_ROLES)


def _in_words(rest: RestPose) -> str:
    pose = "T-pose" if abs(rest.skeleton.arm_droop) < _LEVEL_ARMS else "A-pose"
    ahead = heading(rest.yaw)
    axis, along = ("X", ahead.x) if abs(ahead.x) > abs(ahead.y) else ("Y", ahead.y)
    return f"{pose}, faces {'+' if along > 0.0 else '-'}{axis}"


def _draw_sides(layout: UILayout, rig: Object, roles: tuple[str, ...]) -> None:
    for side, _ in SIDES:
        layout.label(text=side.title())
        _draw_roles(layout, rig, (role for role in roles if role.startswith(side)), f"{side}_")


def _draw_roles(layout: UILayout, rig: Object, roles: Iterable[str], prefix: str = "") -> None:
    column, entries, armature = layout.column(align=True), object_properties(rig).bones, rig.data
    bone_map = object_properties(rig).bone_map()
    taken = list(bone_map.values())
    for entry in filter(None, map(entries.get, roles)):
        is_missing = entry.bone not in armature_of(rig).bones
        is_missing = is_missing and is_needed(rig, bone_map, entry.name)
        row = column.split(factor=0.4, align=True)
        row.alert = is_missing or taken.count(entry.bone) > 1
        row.label(text=_role_label(entry.name, prefix))
        field = row.row(align=True)
        field.prop_search(entry, "bone", armature, "bones", text="")
        button(field, "pick_bones", "", "EYEDROPPER", role=entry.name)


def _role_label(role: str, prefix: str) -> str:
    """Fingers are numbered, because "Middle Intermediate" does not fit a sidebar."""
    if role not in FINGER_ROLES:
        return label_for(role.removeprefix(prefix))
    return f"{role.split('_')[1].title()} {FINGER_ROLES.index(role) % 3 + 1}"
