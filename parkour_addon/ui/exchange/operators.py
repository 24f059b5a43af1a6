"""`parkour.export_json` and `parkour.import_json`."""

from typing import Any

import bpy
from bpy.types import Context
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.progress import Steps
from ...scene.exchange.document import AXES
from ...scene.exchange.exporting import Exported, export_steps
from ...scene.exchange.importing import import_json
from ..climb.edits import ClimbOperator, hide_lines_to_parents
from ..common import props
from ..common.jobs import JobOperator
from ..common.operators import Result

_MENU_TEXT = "Parkour Level (.json)"


class PARKOUR_OT_export_json(ExportHelper, JobOperator):  # type: ignore[misc]
    """Write climb points, links, rails, tags, actions and traversal links for a game engine"""

    bl_label = "Export Parkour Level"
    bl_options = {"PRESET"}
    filename_ext = ".json"
    activity = "Finding traversal links"
    cancelled = "The export was cancelled, and nothing was written"

    filter_glob: str = props.file_filter("*.json")
    axes: str = props.choice(
        "Axes",
        "The engine whose axes and unit to write in",
        items=[(name, name.title(), axes.description) for name, axes in AXES.items()],
    )
    traversal_links: bool = props.switch(
        "Traversal Links",
        "Survey the level for every vault, drop and jump, which takes a while",
        default=True,
    )
    rails: bool = props.switch(
        "Rails",
        "Write the level's rails, which makes the file version 2. "
        "Turn it off for an engine that reads only version 1",
        default=True,
    )

    def execute(self, context: Context) -> Result:
        if self.options.is_invoke and not bpy.app.background:  # from the file browser
            return self.attempt(self.go_modal, context, None)
        return super().execute(context)

    def steps(self, context: Context) -> Steps[Exported]:
        return export_steps(self.properties.filepath, self.axes, self.traversal_links, self.rails)

    def finish(self, context: Context, result: Exported) -> None:
        self.report({"INFO"}, str(result))
        self.warn(result.notices)


class PARKOUR_OT_import_json(ClimbOperator, ImportHelper):  # type: ignore[misc]
    """Add a file's climb points, links, rails, tags and actions, and update those that are here"""

    bl_label = "Import Parkour Level"
    bl_options = {"UNDO"}

    filter_glob: str = props.file_filter("*.json")
    actions: bool = props.switch(
        "Actions", "Make the file's actions the character's list", default=True
    )

    def run(self, context: Context) -> None:
        imported = import_json(self.properties.filepath, self.actions)
        if imported.points_added or imported.rails_added:
            hide_lines_to_parents(context)
        self.report({"INFO"}, str(imported))
        self.warn(imported.notices)


def draw_import_entry(menu: Any, _context: Context) -> None:
    menu.layout.operator(PARKOUR_OT_import_json.bl_idname, text=_MENU_TEXT)


def draw_export_entry(menu: Any, _context: Context) -> None:
    menu.layout.operator(PARKOUR_OT_export_json.bl_idname, text=_MENU_TEXT)
