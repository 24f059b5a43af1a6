"""What a preview plays against: `WindowManager.parkour_preview`, and the arrow that sizes it."""

from typing import Any

from bpy.types import Context, GizmoGroup, Object
from mathutils import Matrix

from ...core.sim.fixture import Pace
from ...scene.data import fields
from ...scene.data.access import present
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common import props
from ..common.access import window_manager
from ..common.sketch import HEIGHT

_AGAINST = {
    "STAND_IN": "A block that is only drawn, and whose height you can drag",
    "SELECTED": "The selected object, from the character's side of it",
}


def _read_extent(_options: object) -> float:
    preview = running_jobs.find(Preview)
    return (preview.request.extent or preview.extent) if preview else 0.0


def _write_extent(_options: object, value: float) -> None:
    if preview := running_jobs.find(Preview):
        preview.ask_for_extent(value)


class ParkourPreviewOptions(props.WindowGroup):
    against: str = fields.choice("Against", "What the action is played on", "STAND_IN", _AGAINST)
    approach: str = fields.enum_choice("Approach", "How the character arrives", Pace.RUNNING)
    extent: float = props.number(
        "Stand-In Size",
        "The preview obstacle's height, or the distance between its holds, for a "
        "character of size 1",
        subtype="DISTANCE",
        min=0.0,
        max=100.0,
        step=1,
        precision=2,
        options={"SKIP_SAVE"},
        get=_read_extent,
        set=_write_extent,
    )


def preview_options() -> ParkourPreviewOptions:
    return window_manager().parkour_preview  # type: ignore[attr-defined, no-any-return]


def selected_obstacle(context: Context, rig: Object) -> Object | None:
    """The active object if it will do, else any selected one."""
    objects = present(context.view_layer).objects
    solids = [
        each
        for each in objects.selected
        if each and (each.type in ("MESH", "CURVE", "SURFACE", "FONT", "META") or each.is_instancer)
    ]
    own = rig.children_recursive if solids else ()
    others = [each for each in solids if each not in own]
    return objects.active if objects.active in others else next(iter(others), None)


def _units_per_metre() -> float:
    preview = running_jobs.find(Preview)
    return preview.size / preview.metres_per_unit if preview else 1.0


def _read() -> float:
    return preview_options().extent * _units_per_metre()


def _write(offset: float) -> None:
    preview_options().extent = offset / _units_per_metre()


class PARKOUR_GGT_preview_obstacle(GizmoGroup):
    """Drags the preview obstacle's height, or the distance between its holds."""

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
