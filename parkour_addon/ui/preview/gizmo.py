"""The arrow that drags the preview obstacle's height, or the distance between its holds."""

from typing import Any

from bpy.types import Context, GizmoGroup
from mathutils import Matrix

from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common.sketch import HEIGHT
from .options import preview_options


def _units_per_metre() -> float:
    preview = running_jobs.find(Preview)
    return preview.size / preview.metres_per_unit if preview else 1.0


def _read() -> float:
    return preview_options().extent * _units_per_metre()


def _write(offset: float) -> None:
    preview_options().extent = offset / _units_per_metre()


class PARKOUR_GGT_preview_obstacle(GizmoGroup):
    bl_label = "Preview Obstacle"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context | None) -> bool:
        preview = running_jobs.find(Preview)
        return bool(preview and preview.setting and preview.setting.handle)

    def setup(self, context: Context | None) -> None:
        arrow: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
        arrow.target_set_handler("offset", get=_read, set=_write)
        arrow.color, arrow.alpha = HEIGHT.color[:3], 0.9
        arrow.color_highlight, arrow.alpha_highlight = (1.0, 1.0, 1.0), 1.0
        arrow.length, arrow.line_width = 0.5, 3.0

    def draw_prepare(self, context: Context | None) -> None:
        preview = running_jobs.find(Preview)
        if preview and preview.setting and preview.setting.handle:
            origin, way = preview.setting.handle
            turn = way.to_track_quat("Z", "Y")
            arrow: Any = self.gizmos[0]
            arrow.matrix_basis = Matrix.LocRotScale(origin / preview.metres_per_unit, turn, None)
