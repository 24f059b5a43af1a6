"""Set Up Character, and the buttons of the Bones panel."""

from bpy.types import Context, Event, Object

from ...core.animation.humanoid import other_side
from ...core.errors import ParkourError
from ...scene.characters.setup import armature_for, require_armature, setup_character, store_map
from ...scene.data.access import current_scene, present
from ...scene.data.properties import is_character, object_properties
from ...scene.rig.characters import choose_character, find_character
from ...scene.rig.compiling import map_doubts
from ...scene.rig.survey import map_armature, missing_in_words
from ..common import props
from ..common.access import parkour_operators, window_manager
from ..common.active import rig_of
from ..common.operators import (
    Command,
    Result,
    call_operator,
    editable_character,
    need,
    object_or_pose_mode,
)


def new_armature(context: Context) -> Object | None:
    """The active armature, or the active model's, unless it is a character already."""
    rig = armature_for(context.active_object)
    return None if rig is None or is_character(rig) else rig


def should_offer_setup(context: Context) -> bool:
    """A rigged door that happens to be active does not keep the scene's character from playing."""
    rig = new_armature(context)
    if rig is None or find_character(context) is None:
        return rig is not None
    try:
        return not map_armature(rig).missing
    except ParkourError:
        return False


class RigOperator(Command):
    bl_options = {"REGISTER", "UNDO"}
    needs = [need(find_character, "Set up a character first"), editable_character]

    def run(self, context: Context) -> None:
        self.change(rig_of(context))

    def change(self, rig: Object) -> None:
        raise NotImplementedError


class PARKOUR_OT_setup_character(Command):
    """Make the active humanoid armature playable. Its rest pose, mesh and Actions stay the same"""

    bl_label = "Set Up Character"
    bl_options = {"REGISTER", "UNDO"}
    needs = [
        need(lambda context: context.active_object, "Select an armature first"),
        object_or_pose_mode,
    ]

    by_hand: bool = props.switch(
        "Map by Hand",
        "Accept any armature with the bones that were found, and leave its gaps to fill",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: Context, event: Event) -> Result:
        result = self.execute(context)
        if self.by_hand and "FINISHED" in result and parkour_operators.pick_bones.poll():
            parkour_operators.pick_bones("INVOKE_DEFAULT", True)
        return result

    def run(self, context: Context) -> None:
        rig = present(armature_for(context.active_object) or context.active_object)
        require_armature(rig)
        found = None if is_character(rig) else map_armature(rig, allow_animals=self.by_hand)
        if found and (self.by_hand or (found.missing and found.has_limbs)):
            store_map(rig, found.bones, found.doubts)
            if found.missing:
                gaps = missing_in_words(found)
                self.warn([f"{rig.name}: {gaps}. Map the rest under Character > Bones"])
        elif not self.by_hand:
            setup_character(rig)
            character = object_properties(rig)
            count = len(character.bone_map())
            self.report({"INFO"}, f"{rig.name} is ready: {count} bones, size {character.size:.2f}")
        self.warn(map_doubts(rig))
        choose_character(rig, current_scene())


class PARKOUR_OT_offer_setup(Command):
    """Set up the active armature as a character, and play"""

    bl_label = "Not a Character Yet"
    # Without UNDO: setting up is a step of its own, taken before Play poses the rig.
    bl_options = {"INTERNAL"}
    needs = [need(new_armature, "Select an armature first")]

    def invoke(self, context: Context, event: Event) -> Result:
        message = f"Set up {present(new_armature(context)).name} as a character?"
        return window_manager().invoke_confirm(
            self, event, message=message, confirm_text="Set Up and Play"
        )

    def run(self, context: Context) -> None:
        call_operator("setup_character", "EXEC_DEFAULT", True)
        call_operator("play", "INVOKE_DEFAULT")


class PARKOUR_OT_detect_bones(RigOperator):
    """Find the bone for each role afresh, replacing any that were chosen by hand"""

    bl_label = "Detect Bones"

    def change(self, rig: Object) -> None:
        require_armature(rig)
        found = map_armature(rig, allow_animals=True)
        if not found.has_limbs:
            raise ParkourError(f"{rig.name}: {missing_in_words(found)}. Map its bones by hand.")
        store_map(rig, found.bones, found.doubts)
        how = f"their {found.convention} names" if found.convention else "structure"
        self.report({"INFO"}, f"Mapped {len(found.bones)} bones by {how}")
        self.warn(map_doubts(rig))


class PARKOUR_OT_accept_bones(RigOperator):
    """Say that you have checked the bone map, so that its warning goes"""

    bl_label = "The Bones Are Right"

    def change(self, rig: Object) -> None:
        object_properties(rig).map_doubts = ""


class PARKOUR_OT_swap_sides(RigOperator):
    """Swap the left and right bones, for a character that runs backwards"""

    bl_label = "Swap Sides"

    def change(self, rig: Object) -> None:
        bones = object_properties(rig).bone_map()
        store_map(rig, {other_side(role): bone for role, bone in bones.items()})


class PARKOUR_OT_reset_size(RigOperator):
    """Make Size follow the armature again"""

    bl_label = "Reset Size"

    def change(self, rig: Object) -> None:
        object_properties(rig).custom_size = 0.0
