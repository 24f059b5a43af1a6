"""The sidebar's panel for the active rail."""

from bpy.types import Context

from ...core.features.rails import RailKind
from ...scene.data.access import present
from ...scene.data.guards import edit_problem
from ...scene.data.rail_properties import rail_properties
from ..common.panels import button, labelled, paragraph
from .edits import active_rail
from .overlay import watched_survey
from .panels import ClimbSubPanel


class PARKOUR_PT_climb_rail(ClimbSubPanel):
    bl_label = "Active Rail"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_rail() is not None

    def draw(self, context: Context) -> None:
        layout, curve = self.layout, present(active_rail())
        survey, stored = watched_survey(present(context.window)), rail_properties(curve)
        column = layout.column()
        column.enabled = edit_problem(stored) is None
        column.prop(curve, "name", text="")
        labelled(column, "Kind", stored, "kind")
        labelled(column, "Radius", stored, "radius")
        if stored.kind == RailKind.LADDER:
            labelled(column, "Width", stored, "width")
        if stored.kind and RailKind(stored.kind).is_braced:
            row = column.row(align=True)
            button(row, "rail_set_side", "Flip Side", side="FLIP")
            button(row, "rail_set_side", "Auto Side", side="AUTO")
        if fault := survey.rails.fault_of(curve.name):
            paragraph(layout, fault, "ERROR")
        elif curve.name not in survey.rails.own:
            paragraph(layout, "Not in use while its parent is hidden", "INFO")
        elif note := survey.focus.note:
            paragraph(layout, note.text, note.icon)
