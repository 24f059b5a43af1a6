"""Saves and loads a character's actions as a set."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event, Menu, Operator, UILayout
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.errors import ParkourError
from ...scene.actions.sets import ACTION_SETS, load_action_set, save_action_set
from ...scene.rig.characters import find_character
from ..common.access import window_manager
from ..common.active import character_of
from ..common.operators import Result
from ..common.polls import allowed
from .list_operators import ListOperator


def _toml_filter() -> Any:
    return StringProperty(
        name="Filter", description="The files to list", default="*.toml", options={"HIDDEN"}
    )


def _refused(operator: Operator, error: ParkourError) -> Result:
    operator.report({"ERROR"}, str(error))
    return {"CANCELLED"}


class PARKOUR_OT_actions_load(ListOperator, ImportHelper):  # type: ignore[misc]
    """Load an action set. The actions that it replaces stay in this .blend"""

    bl_idname = "parkour.actions_load"
    bl_label = "Load Action Set"

    if TYPE_CHECKING:
        filepath: str
        replace: bool
    else:
        filter_glob: _toml_filter()
        replace: BoolProperty(
            name="Replace the List",
            description="Turn off to add the set below the actions that are there",
            default=True,
            options={"SKIP_SAVE"},
        )

    def execute(self, context: Context) -> Result:
        path = _absolute(self.filepath)
        try:
            count = load_action_set(character_of(context).id_data, path, self.replace)
        except ParkourError as error:
            return _refused(self, error)
        self.report({"INFO"}, f"Loaded {count} action{'s' * (count != 1)} from {path.name}")
        return {"FINISHED"}


class SaveOperator(Operator):
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, None if find_character(context) else "This scene has no character")

    def path(self) -> Path:
        raise NotImplementedError

    def execute(self, context: Context) -> Result:
        try:
            save_action_set(character_of(context).id_data, path := self.path())
        except ParkourError as error:
            return _refused(self, error)
        self.report({"INFO"}, f"Saved the actions to {path}")
        return {"FINISHED"}


class PARKOUR_OT_actions_save(SaveOperator, ExportHelper):  # type: ignore[misc]
    """Save the list as a TOML file, to share or to keep with a project"""

    bl_idname = "parkour.actions_save"
    bl_label = "Save Action Set"
    filename_ext = ".toml"

    if TYPE_CHECKING:
        filepath: str
    else:
        filter_glob: _toml_filter()

    def path(self) -> Path:
        return _absolute(self.filepath)


class PARKOUR_OT_actions_preset_add(SaveOperator):
    """Save the list as one of your presets, for any .blend"""

    bl_idname = "parkour.actions_preset_add"
    bl_label = "Save as Preset"

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Name", description="The preset's name", default="My Actions")

    def invoke(self, context: Context, event: Event) -> Any:
        return window_manager().invoke_props_dialog(self, confirm_text="Save")

    def draw(self, context: Context) -> None:
        assert self.layout is not None
        self.layout.prop(self, "name")
        if ACTION_SETS.is_users(self.name):
            self.layout.label(text="This replaces your preset of that name", icon="ERROR")

    def path(self) -> Path:
        return ACTION_SETS.path_to_save(self.name)


class PARKOUR_OT_actions_preset_remove(Operator):
    """Delete this preset's file"""

    bl_idname = "parkour.actions_preset_remove"
    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}

    if TYPE_CHECKING:
        name: str
    else:
        name: StringProperty(name="Name", description="The preset's name")

    def invoke(self, context: Context, event: Event) -> Any:
        title = f'Delete the preset "{self.name}"?'
        return window_manager().invoke_confirm(self, event, title=title, confirm_text="Delete")

    def execute(self, context: Context) -> Result:
        try:
            ACTION_SETS.remove(self.name)
        except ParkourError as error:
            return _refused(self, error)
        return {"FINISHED"}


class PARKOUR_MT_action_sets_remove(Menu):
    bl_label = "Delete Preset"
    bl_description = "Delete one of your presets"
    layout: UILayout

    def draw(self, context: Context) -> None:
        self.layout.operator_context = "INVOKE_DEFAULT"
        for name in ACTION_SETS.users():
            self.layout.operator("parkour.actions_preset_remove", text=name).name = name


class PARKOUR_MT_action_sets(Menu):
    bl_label = "Action Sets"
    bl_description = "Load or save the whole list"
    layout: UILayout

    def draw(self, context: Context) -> None:
        layout, users = self.layout, ACTION_SETS.users()
        layout.operator_context = "EXEC_DEFAULT"
        shipped = {name.title(): path for name, path in ACTION_SETS.shipped().items()}
        for name, path in (*shipped.items(), *users.items()):
            layout.operator("parkour.actions_load", text=name, icon="PRESET").filepath = str(path)
        layout.separator()
        layout.operator_context = "INVOKE_DEFAULT"
        layout.operator("parkour.actions_preset_add", text="Save as Preset...", icon="ADD")
        if users:
            layout.menu("PARKOUR_MT_action_sets_remove", icon="REMOVE")
        layout.separator()
        layout.operator("parkour.actions_load", text="Load from File...", icon="IMPORT")
        layout.operator("parkour.actions_save", text="Save to File...", icon="EXPORT")


def _absolute(filepath: str) -> Path:
    return Path(bpy.path.abspath(filepath))


CLASSES = (
    PARKOUR_OT_actions_load,
    PARKOUR_OT_actions_save,
    PARKOUR_OT_actions_preset_add,
    PARKOUR_OT_actions_preset_remove,
    PARKOUR_MT_action_sets_remove,
    PARKOUR_MT_action_sets,
)
