"""Saves and loads a character's actions as a set."""

from pathlib import Path
from typing import Any

import bpy
from bpy.types import Context, Event, Menu, UILayout
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...scene.actions.sets import ACTION_SETS, load_action_set, save_action_set
from ...scene.rig.characters import find_character
from ..common import props
from ..common.access import window_manager
from ..common.active import rig_of
from ..common.operators import Command, need
from ..common.panels import counted
from .list_operators import ListOperator


class PARKOUR_OT_actions_load(ListOperator, ImportHelper):  # type: ignore[misc]
    """Load an action set. The actions that it replaces stay in this .blend"""

    bl_label = "Load Action Set"

    filter_glob: str = props.file_filter("*.toml")
    replace: bool = props.switch(
        "Replace the List",
        "Turn off to add the set below the actions that are there",
        default=True,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        path = _absolute(self.properties.filepath)
        count = load_action_set(rig_of(context), path, self.replace)
        self.report({"INFO"}, f"Loaded {counted(count, 'action')} from {path.name}")


class SaveOperator(Command):
    bl_options = {"INTERNAL"}
    needs = [need(find_character, "This scene has no character")]

    def path(self) -> Path:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        save_action_set(rig_of(context), path := self.path())
        self.report({"INFO"}, f"Saved the actions to {path}")


class PARKOUR_OT_actions_save(SaveOperator, ExportHelper):  # type: ignore[misc]
    """Save the list as a TOML file, to share or to keep with a project"""

    bl_label = "Save Action Set"
    filename_ext = ".toml"

    filter_glob: str = props.file_filter("*.toml")

    def path(self) -> Path:
        return _absolute(self.properties.filepath)


class PARKOUR_OT_actions_preset_add(SaveOperator):
    """Save the list as one of your presets, for any .blend"""

    bl_label = "Save as Preset"

    name: str = props.text("Name", "The preset's name", default="My Actions")

    def invoke(self, context: Context, event: Event) -> Any:
        return window_manager().invoke_props_dialog(self, confirm_text="Save")

    def draw(self, context: Context) -> None:
        self.layout.prop(self, "name")
        if ACTION_SETS.is_users(self.name):
            self.layout.label(text="This replaces your preset of that name", icon="ERROR")

    def path(self) -> Path:
        return ACTION_SETS.path_to_save(self.name)


class PARKOUR_OT_actions_preset_remove(Command):
    """Delete this preset's file"""

    bl_label = "Delete Preset"
    bl_options = {"INTERNAL"}

    name: str = props.text("Name", "The preset's name")

    def invoke(self, context: Context, event: Event) -> Any:
        title = f'Delete the preset "{self.name}"?'
        return window_manager().invoke_confirm(self, event, title=title, confirm_text="Delete")

    def run(self, context: Context) -> None:
        ACTION_SETS.remove(self.name)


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
