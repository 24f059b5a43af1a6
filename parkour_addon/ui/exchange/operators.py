"""`parkour.export_json` and `parkour.import_json`."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ...core.errors import ParkourError
from ...scene.exchange.axes import AXES
from ...scene.exchange.exporting import export_json
from ...scene.exchange.importing import import_json
from ..climb.base import ClimbOperator
from ..climb.framing import hide_lines_to_parents
from ..play.session import PlaySession
from ..polls import allowed
from ..results import Result

_MENU_TEXT = "Parkour Level (.json)"


def _json_filter() -> Any:
    return StringProperty(
        name="Filter", description="The files to list", default="*.json", options={"HIDDEN"}
    )


class PARKOUR_OT_export_json(Operator, ExportHelper):  # type: ignore[misc]
    """Write climb points, links, tags, actions and traversal links for a game engine"""

    bl_idname = "parkour.export_json"
    bl_label = "Export Parkour Level"
    bl_options = {"PRESET"}
    filename_ext = ".json"

    if TYPE_CHECKING:
        filepath: str
        axes: str
    else:
        filter_glob: _json_filter()
        axes: EnumProperty(
            name="Axes",
            description="The engine whose axes and unit to write in",
            items=[(name, name.title(), axes.description) for name, axes in AXES.items()],
        )

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, "Leave Play first" if PlaySession.current else None)

    def execute(self, context: Context) -> Result:
        try:
            exported = export_json(self.filepath, self.axes)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, str(exported))
        return {"FINISHED"}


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
