"""The preview's controls. Its report is in the viewport."""

from bpy.types import Context, Menu, UILayout

from ...scene.data.fields import draw_field
from ...scene.data.guards import is_deleted
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common.access import is_playing
from ..common.panels import button, labelled
from ..preview.options import preview_options
from ..preview.report import place_of
from .tab import ActionPanel


class PARKOUR_MT_preview_faults(Menu):
    bl_label = "Go to Fault"
    bl_description = "Move the playhead to a frame that breaks a motion limit"
    layout: UILayout

    def draw(self, context: Context) -> None:
        if (preview := running_jobs.find(Preview)) is None:
            return
        for measure in preview.measures:
            if measure.is_broken:
                text = f"{measure.limit.label}: {place_of(preview, measure)}"
                button(self.layout, "show_frame", text, frame=round(preview.frame_of(measure.step)))


class PARKOUR_PT_action_preview(ActionPanel):
    bl_label = "Preview"

    def draw(self, context: Context) -> None:
        preview = running_jobs.find(Preview)
        row = self.layout.row(align=True)
        row.scale_y = 1.3
        if preview is None or preview.is_taken_away():
            row.operator("parkour.preview", icon="HIDE_OFF")
            return
        row.operator("parkour.preview_end", icon="HIDE_OFF", depress=True)
        buttons = row.row(align=True)
        buttons.scale_x = 1.3
        buttons.operator("screen.animation_play", text="", icon="PAUSE" if is_playing() else "PLAY")
        buttons.operator("parkour.preview_view", text="", icon="VIEWZOOM")
        # It has no row of its own, or the fields below would jump while they are being dragged.
        faults = buttons.row(align=True)
        faults.enabled = faults.alert = any(measure.is_broken for measure in preview.measures)
        faults.menu("PARKOUR_MT_preview_faults", text="", icon="ERROR")
        _draw_options(self.layout.column(), preview)


def _draw_options(layout: UILayout, preview: Preview) -> None:
    options, move = preview_options(), preview.move
    if move and move.meets_obstacles:
        row = layout.row(align=True)
        row.prop_enum(options, "against", "STAND_IN", text="Preview Obstacle")
        row.prop_enum(options, "against", "SELECTED", text="Selected Object")
        if options.against == "SELECTED":
            obstacle = preview.request.obstacle
            name = obstacle.name if obstacle and not is_deleted(obstacle) else "Select an obstacle"
            layout.label(text=name, icon="MESH_CUBE")
    lengths = layout.row(align=True)
    for name, dimension in preview.dimensions.items():
        draw_field(lengths, options, name, text=dimension.label)
    if move and move.is_approached:
        labelled(layout, "Approach", options, "approach")
