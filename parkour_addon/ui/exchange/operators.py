"""`parkour.export_json` and `parkour.import_json`."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Menu
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.progress import Steps
from ...scene.exchange.document import AXES
from ...scene.exchange.exporting import Exported, export_steps
from ...scene.exchange.importing import import_json
from ..climb.base import ClimbOperator
from ..climb.framing import hide_lines_to_parents
from ..common.jobs import JobOperator
from ..common.operators import Result

_MENU_TEXT = "Parkour Level (.json)"


def _json_filter() -> Any:
    return StringProperty(
        name="Filter", description="The files to list", default="*.json", options={"HIDDEN"}
    )


class PARKOUR_OT_export_json(ExportHelper, JobOperator):  # type: ignore[misc]
    """Write climb points, links, tags, actions and traversal links for a game engine"""

    bl_idname = "parkour.export_json"
    bl_label = "Export Parkour Level"
    bl_options = {"PRESET"}
    filename_ext = ".json"
    activity = "Finding traversal links"
    cancelled = "The export was cancelled, and nothing was written"
    modes = ("OBJECT", "POSE")

    if TYPE_CHECKING:
        filepath: str
        axes: str
        traversal_links: bool
    else:
        filter_glob: _json_filter()
        axes: EnumProperty(
            name="Axes",
            description="The engine whose axes and unit to write in",
            items=[(name, name.title(), axes.description) for name, axes in AXES.items()],
        )
        traversal_links: BoolProperty(
            name="Traversal Links",
            description="Survey the level for every vault, drop and jump, which takes a while",
            default=True,
        )

    def execute(self, context: Context) -> Result:
        is_from_the_browser = self.options.is_invoke and not bpy.app.background
        return self.start_modal(context) if is_from_the_browser else super().execute(context)

    def steps(self, context: Context) -> Steps[Exported]:
        return export_steps(self.filepath, self.axes, self.traversal_links)

    def finish(self, context: Context, result: Exported) -> None:
        self.report({"INFO"}, str(result))
        for notice in result.notices:
            self.report({"WARNING"}, notice)


class PARKOUR_OT_import_json(ClimbOperator, ImportHelper):  # type: ignore[misc]
    """Add a file's climb points, links, tags and actions, and update those that are here"""

    bl_idname = "parkour.import_json"
    bl_label = "Import Parkour Level"
    bl_options = {"UNDO"}

    if TYPE_CHECKING:
        filepath: str
        actions: bool
    else:
        filter_glob: _json_filter()
        actions: BoolProperty(
            name="Actions",
            description="Make the file's actions the character's list",
            default=True,
        )

    def edit(self, context: Context) -> bool:
        imported = import_json(self.filepath, self.actions)
        if imported.points_added:
            hide_lines_to_parents(context)
        self.report({"INFO"}, str(imported))
        for notice in imported.notices:
            self.report({"WARNING"}, notice)
        return True


def draw_import_entry(menu: Menu, _context: Context) -> None:
    assert menu.layout is not None
    menu.layout.operator(PARKOUR_OT_import_json.bl_idname, text=_MENU_TEXT)


def draw_export_entry(menu: Menu, _context: Context) -> None:
    assert menu.layout is not None
    menu.layout.operator(PARKOUR_OT_export_json.bl_idname, text=_MENU_TEXT)


CLASSES = (PARKOUR_OT_export_json, PARKOUR_OT_import_json)
