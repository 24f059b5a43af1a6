"""Level > What Collides."""

from typing import Any

from bpy.types import Context, UILayout

from ...scene.data.access import current_scene
from ...scene.level.doubts import DoubtKind
from ..common.panels import RowList, button, counted, paragraph
from ..sidebar.panels import LevelSubPanel
from .settings import collider_settings
from .view import view_for

_KINDS: dict[DoubtKind, tuple[Any, str]] = {
    DoubtKind.SKY: ("WORLD", "looks like a sky: it lies far round everything else"),
    DoubtKind.WIRE: ("SHADING_WIRE", "is drawn as wire or bounds, as a trigger volume is"),
    DoubtKind.FOLIAGE: ("STRANDS", "looks like grass or leaves"),
}


class PARKOUR_UL_doubts(RowList):
    def draw_row(self, layout: UILayout, owner: Any, item: Any, index: int) -> None:
        if view := view_for(current_scene()):
            doubt, row = view.doubts[index], layout.row(align=True)
            text = doubt.name + (f" +{doubt.objects - 1:,}" if doubt.objects > 1 else "")
            row.label(text=text, icon=_KINDS[doubt.kind][0], translate=False)
            button(row, "settle_doubt", "", "GHOST_ENABLED", subject=doubt.name)
            button(row, "settle_doubt", "", "CHECKMARK", subject=doubt.name, keep=True)


class PARKOUR_PT_level_colliders(LevelSubPanel):
    bl_label = "What Collides"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, collider_settings()
        layout.prop(settings, "show", toggle=True, icon="HIDE_OFF")
        if (view := view_for(context.scene)) is None:
            return
        doubtful = sum(len(each.indices) for each in view.doubts)
        column = layout.column(align=True)
        column.label(text=f"Blue: {counted(view.colliders - view.hulls - doubtful, 'collider')}")
        if view.hulls:
            column.label(text=f"Green: {counted(view.hulls, 'engine hull')}")
        column.label(text=f"Orange: {doubtful:,} doubtful" if doubtful else "Nothing is doubtful")
        if view.doubts:
            lists = ("PARKOUR_UL_doubts", "", settings, "rows", settings, "row_index")
            layout.template_list(*lists, rows=min(max(len(view.doubts), 2), 6))
        if doubt := settings.chosen():
            paragraph(layout, f"'{doubt.name}' {_KINDS[doubt.kind][1]}.")
            column = layout.column(align=True)
            button(column, "settle_doubt", "Pass Through", "GHOST_ENABLED", subject=doubt.name)
            button(column, "settle_doubt", "Keep Solid", "CHECKMARK", subject=doubt.name, keep=True)
        if len(view.doubts) > 1:
            button(layout, "settle_doubt", "Pass Through All")
        for notice in view.notices:
            paragraph(layout, notice, "ERROR")
