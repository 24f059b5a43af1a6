"""The menu of control profiles, and saving and removing the user's own."""

from typing import Any

from bpy.types import Context, Event, Menu, Object, UILayout

from ...scene.characters import profiles
from ...scene.characters.profiles import PROFILES
from ...scene.data.properties import object_properties
from ..common import props
from ..common.access import window_manager
from ..common.active import character_of
from ..common.operators import Result, a_character, editable_character, need
from ..rig.operators import RigOperator


def profile_of(context: Context) -> str:
    return character_of(context).profile


class ProfileOperator(RigOperator):
    needs = [a_character, editable_character]


class PARKOUR_OT_apply_profile(ProfileOperator):
    """Replace the character's movement and camera settings with this profile's"""

    bl_label = "Apply Profile"
    bl_options = {"UNDO", "INTERNAL"}

    profile: str = props.text("Profile", "The name of the profile")

    def change(self, rig: Object) -> None:
        profiles.apply_profile(rig, self.profile)


class PARKOUR_OT_save_profile(ProfileOperator):
    """Keep the character's settings as a profile of your own, for use in any file"""

    bl_label = "Save Profile As"
    bl_options = {"UNDO"}
    bl_property = "profile"

    profile: str = props.text("Name", "The name of the profile", options={"SKIP_SAVE"})

    def invoke(self, context: Context, event: Event) -> Result:
        current = profile_of(context)
        self.profile = current if PROFILES.is_users(current) else f"My {current or 'Profile'}"
        return window_manager().invoke_props_dialog(self, confirm_text="Save")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "profile")
        if PROFILES.is_users(self.profile):
            self.layout.label(text="This replaces your profile of that name", icon="ERROR")

    def change(self, rig: Object) -> None:
        profiles.save_profile(rig, self.profile.strip())
        self.report({"INFO"}, f'Saved the profile "{self.profile.strip()}"')


class PARKOUR_OT_remove_profile(ProfileOperator):
    """Delete this profile of your own. The character keeps its settings"""

    bl_label = "Remove Profile"
    bl_options = {"UNDO"}
    needs = [
        *ProfileOperator.needs,
        need(
            lambda context: PROFILES.is_users(profile_of(context)),
            "Only profiles that you saved can be removed",
        ),
    ]

    def invoke(self, context: Context, event: Event) -> Result:
        message = f'Delete "{profile_of(context)}"? Undo cannot bring it back.'
        return window_manager().invoke_confirm(self, event, message=message, confirm_text="Delete")

    def change(self, rig: Object) -> None:
        character = object_properties(rig)
        PROFILES.remove(character.profile)
        character.profile = ""


class PARKOUR_MT_profiles(Menu):
    """How the character moves, and which camera follows it"""

    bl_label = "Control Profile"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, current = self.layout, profile_of(context)
        names = profiles.profile_names()
        own = list(filter(PROFILES.is_users, names))
        for group in filter(None, ([name for name in names if name not in own], own)):
            for name in group:
                icon: Any = "CHECKMARK" if name == current else "BLANK1"
                layout.operator("parkour.apply_profile", text=name, icon=icon).profile = name
            layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("parkour.save_profile", text="Save As...", icon="ADD")
        layout.operator("parkour.remove_profile", text="Remove", icon="REMOVE")
