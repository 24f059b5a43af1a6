"""The fields of the selected action, as far as its trigger uses them, one page at a time."""

from bpy.types import Context, UILayout

from ...core.moves import MOVES
from ...core.sim.actions import BANDS
from ...scene.data.fields import draw_field
from ...scene.data.parkour_action import ParkourAction, uses
from ..common.active import action_of
from ..common.panels import labelled, labelled_row, paragraph
from .clips_page import draw_clips
from .tab import ActionPanel, editor_state
from .windows_page import draw_windows


def _draw_conditions(layout: UILayout, action: ParkourAction) -> None:
    labelled(layout, "Trigger", action, "trigger")
    if move := MOVES.get(action.trigger):
        about = layout.column()
        about.active = False
        paragraph(about, f"{move.trigger_family.value}: {move.description}.")
    column = layout.column()
    for measure in BANDS:
        if uses(action, measure):
            _draw_band(column, action, measure)
    for label, field in (("Tag", "obstacle_tag"), ("Finish", "finish"), ("Stance", "stance")):
        if uses(action, field):
            labelled(column, label, action, field)


def _draw_band(layout: UILayout, action: ParkourAction, measure: str) -> None:
    low, high = f"{measure}_min", f"{measure}_max"
    ends = labelled_row(layout, measure.title()).column(align=True)
    limit = getattr(action, high)
    ends.alert = 0.0 < limit < getattr(action, low)
    draw_field(ends, action, low, text="Min")
    draw_field(ends, action, high, text="Max" if limit else "Max (Any)")


_PAGES = {"CONDITIONS": _draw_conditions, "CLIPS": draw_clips, "WINDOWS": draw_windows}


class PARKOUR_PT_action(ActionPanel):
    bl_label = "Selected Action"

    def draw(self, context: Context) -> None:
        self.layout.row().prop(editor_state(), "page", expand=True)
        _PAGES[editor_state().page](self.layout, action_of(context))
