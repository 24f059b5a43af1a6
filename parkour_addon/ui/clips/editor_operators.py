"""Detect Contacts and Edit as Action, for the selected action and for the gaits."""

from typing import TYPE_CHECKING

import bpy
from bpy.props import StringProperty
from bpy.types import Object

from ...core.errors import ParkourError
from ...scene.actions.contacts import detect_contacts
from ...scene.clips.built_in_actions import action_from_built_in, make_editable
from ...scene.clips.playback import put_on_the_timeline
from ...scene.clips.properties import GAITS, character_clips, pointer_name
from ...scene.data.editable import require_changeable
from ...scene.data.jobs import running_jobs
from ...scene.data.properties import object_properties
from ..common.active import active_slot
from ..common.polls import editable_action
from ..rig.operators import RigOperator


class PARKOUR_OT_detect_contacts(RigOperator):
    """Replace the match windows with those found in the action's clips, as they are trimmed"""

    bl_idname = "parkour.detect_contacts"
    bl_label = "Detect Contacts"
    needs = [editable_action]

    def change(self, rig: Object) -> None:
        first, height = detect_contacts(rig, active_slot(object_properties(rig)).action)
        text = f"The {first.limb.replace('_', ' ')} arrives at {first.end:.2f}"
        made_for = f", and the clip was made for {height:.2f} m" if height else ""
        self.report({"INFO"}, text + made_for)


class PARKOUR_OT_clip_to_action(RigOperator):
    """Turn the built-in clips of this move into Actions, which you can edit and it then plays"""

    bl_idname = "parkour.clip_to_action"
    bl_label = "Edit as Action"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        gait: str
    else:
        gait: StringProperty(
            name="Gait",
            description='A gait such as "walk"; empty means the selected action',
            options={"HIDDEN", "SKIP_SAVE"},
        )

    def change(self, rig: Object) -> None:
        if self.gait:
            gaits = {pointer_name(gait): gait for gait in GAITS}
            if (gait := gaits.get(self.gait.lower())) is None:
                known = ", ".join(gaits)
                raise ParkourError(f"There is no gait called '{self.gait}'. Choose from: {known}.")
            require_changeable(character_clips(rig))
            made = [action_from_built_in(rig, gait.built_in)]
            character_clips(rig).set_gait(gait, made[0])
        else:
            slot = active_slot(object_properties(rig))
            if slot is None or slot.action is None:
                raise ParkourError("Select an action first.")
            if slot.action.library is None:  # a linked one is copied
                require_changeable(slot.action)
            made = make_editable(rig, slot)
        names = ", ".join(action.name for action in made)
        self.report({"INFO"}, f"Made {names}. Edit Keys puts it on the timeline")


class PARKOUR_OT_edit_clip_keys(RigOperator):
    """Make this clip the character's Action, to play it or to change its keys"""

    bl_idname = "parkour.edit_clip_keys"
    bl_label = "Edit Keys"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        action: str
    else:
        action: StringProperty(name="Action", description="The clip's full name")

    def change(self, rig: Object) -> None:
        clip = next((each for each in bpy.data.actions if each.name_full == self.action), None)
        if clip is None:
            raise ParkourError(f'This file has no Action "{self.action}". Select a clip first.')
        running_jobs.end_preview()
        put_on_the_timeline(rig, clip)
