"""The arrows that resize the preview obstacle, one for each of its dimensions."""

from typing import Any

from bpy.types import Context, GizmoGroup
from mathutils import Matrix

from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from .drawing import DIMENSION_PENS, shown_preview


def _read(name: str) -> float:
    preview = running_jobs.find(Preview)
    return preview.length(name) * preview.size / preview.metres_per_unit if preview else 0.0


def _write(name: str, offset: float) -> None:
    if preview := running_jobs.find(Preview):
        preview.ask_for_length(name, offset * preview.metres_per_unit / preview.size)


class PARKOUR_GGT_preview_obstacle(GizmoGroup):
    """Drags the preview obstacle's height and depth, or the distance between its holds."""

    bl_label = "Preview Obstacle"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        preview = shown_preview()
        return bool(preview and preview.dimensions)

    def setup(self, context: Context | None) -> None:
        for name, pen in DIMENSION_PENS.items():
            arrow: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.target_set_handler(
                "offset",
                get=lambda name=name: _read(name),
                set=lambda offset, name=name: _write(name, offset),
            )
            arrow.color, arrow.alpha = pen.color[:3], 0.9
            arrow.color_highlight, arrow.alpha_highlight = (1.0, 1.0, 1.0), 1.0
            arrow.length, arrow.line_width = 0.6, 3.0

    def draw_prepare(self, context: Context | None) -> None:
        if (preview := running_jobs.find(Preview)) is None:
            return
        arrows: Any = self.gizmos
        for name, arrow in zip(DIMENSION_PENS, arrows, strict=True):
            handle = preview.dimensions[name].handle if name in preview.dimensions else None
            arrow.hide = handle is None
            if handle:
                origin, turn = (
                    handle[0] / preview.metres_per_unit,
                    handle[1].to_track_quat("Z", "Y"),
                )
                arrow.matrix_basis = Matrix.LocRotScale(origin, turn, None)
