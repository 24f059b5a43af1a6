"""Export and import of a level as a .glb, and of its data alone as JSON."""

from typing import Any

import bpy
from bpy.types import Context
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.progress import Steps
from ...scene.exchange.axes import AXES
from ...scene.exchange.document import LATEST_VERSION, VERSION
from ...scene.exchange.exporting import Exported, export_steps
from ...scene.exchange.gltf_export import gltf_export_steps
from ...scene.exchange.gltf_import import import_gltf
from ...scene.exchange.importing import ImportSummary, import_json
from ..climb.edits import ClimbOperator, hide_lines_to_parents
from ..common import props
from ..common.jobs import JobOperator
from ..common.operators import Result

_LEVEL_TEXT, _DATA_TEXT = "Parkour Level (.glb)", "Parkour Data (.json)"


class LevelExport(ExportHelper, JobOperator):  # type: ignore[misc]
    bl_options = {"PRESET"}
    activity = "Exporting the level"
    cancelled = "The export was cancelled, and nothing was written"

    traversal_links: bool = props.switch(
        "Traversal Links",
        "Survey the level for every vault, drop and jump, which takes a while",
        default=True,
    )

    def execute(self, context: Context) -> Result:
        if self.options.is_invoke and not bpy.app.background:  # from the file browser
            return self.attempt(self.go_modal, context, None)
        return super().execute(context)

    def finish(self, context: Context, result: Exported) -> None:
        self.report({"INFO"}, str(result))
        self.warn(result.notices)


class PARKOUR_OT_export_gltf(LevelExport):
    """Write the level's meshes and all of its parkour data as one file for a game engine"""

    bl_label = "Export Parkour Level"
    filename_ext = ".glb"

    filter_glob: str = props.file_filter("*.glb")
    use_selection: bool = props.switch(
        "Selected Only", "Write only the selected objects, and the points and rails on them"
    )
    character: bool = props.switch(
        "Character", "Also write the character, with each of its actions as an animation"
    )

    def steps(self, context: Context) -> Steps[Exported]:
        path = self.properties.filepath
        return gltf_export_steps(path, self.use_selection, self.character, self.traversal_links)


class PARKOUR_OT_export_json(LevelExport):
    """Write the level's parkour data for a game engine, without its meshes"""

    bl_label = "Export Parkour Data"
    filename_ext = ".json"

    filter_glob: str = props.file_filter("*.json")
    axes: str = props.choice(
        "Axes",
        "The engine whose axes and unit to write in",
        items=[(name, name.title(), axes.description) for name, axes in AXES.items()],
    )
    version: int = props.integer(
        "Version",
        "2 holds everything. 1 is for engines that read only that, and lacks the newer data",
        default=VERSION,
        min=VERSION,
        max=LATEST_VERSION,
    )
    rails: bool = props.switch("Rails", "Write the level's rails, in version 2", default=True)

    def steps(self, context: Context) -> Steps[Exported]:
        path = self.properties.filepath
        return export_steps(path, self.axes, self.traversal_links, self.rails, self.version)


class LevelImport(ClimbOperator, ImportHelper):  # type: ignore[misc]
    bl_options = {"UNDO"}

    actions: bool = props.switch(
        "Actions", "Make the file's actions the character's list", default=True
    )

    def show(self, context: Context, imported: ImportSummary) -> None:
        if imported.points_added or imported.rails_added:
            hide_lines_to_parents(context)
        self.report({"INFO"}, str(imported))
        self.warn(imported.notices)


class PARKOUR_OT_import_gltf(LevelImport):
    """Add the meshes of a .glb that Parkour exported, with their parkour data"""

    bl_label = "Import Parkour Level"

    filter_glob: str = props.file_filter("*.glb")

    def run(self, context: Context) -> None:
        self.show(context, import_gltf(self.properties.filepath, self.actions))


class PARKOUR_OT_import_json(LevelImport):
    """Add a file's climb points, links, rails, tags and actions, and update those that are here"""

    bl_label = "Import Parkour Data"

    filter_glob: str = props.file_filter("*.json")

    def run(self, context: Context) -> None:
        self.show(context, import_json(self.properties.filepath, self.actions))


def draw_import_entry(menu: Any, _context: Context) -> None:
    menu.layout.operator(PARKOUR_OT_import_gltf.bl_idname, text=_LEVEL_TEXT)
    menu.layout.operator(PARKOUR_OT_import_json.bl_idname, text=_DATA_TEXT)


def draw_export_entry(menu: Any, _context: Context) -> None:
    menu.layout.operator(PARKOUR_OT_export_gltf.bl_idname, text=_LEVEL_TEXT)
    menu.layout.operator(PARKOUR_OT_export_json.bl_idname, text=_DATA_TEXT).version = LATEST_VERSION
