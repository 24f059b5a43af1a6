"""Adds one climb point, or a row of them."""

from typing import Any

import bpy
from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.features.network import ClimbPoint
from ...core.geometry import FORWARD
from ...scene.data.access import current_scene, current_view_layer
from ..common import props
from ..common.panels import counted
from ..common.polls import editable_scene, in_mode, need, no_job
from ..common.selection import select_only
from .base import ClimbOperator
from .edits import add_row, place_point
from .framing import hide_lines_to_parents
from .settings import mount_property
from .snapping import nearest_ledge
from .survey import current_survey

_SNAP_REACH = 1.0  # metres, for a character of size 1


class PARKOUR_OT_add_climb_point(ClimbOperator):
    """Add a climb point at the 3D cursor, or on a ledge that is near it"""

    bl_label = "Add Climb Point"

    snap: bool = props.switch("Snap to Ledge", "Use the nearest ledge within a metre", default=True)
    auto_mount: bool = mount_property()

    def run(self, context: Context) -> None:
        survey, scene = current_survey(), current_scene()
        cursor = scene.cursor.location * survey.metres_per_unit
        ledge = nearest_ledge(survey.rules.capsule, cursor) if self.snap else None
        if ledge and (ledge.position - cursor).length <= _SNAP_REACH * survey.size:
            parent = scene.objects.get(ledge.collider.name)
            added = place_point(survey, ledge.point(), parent, self.auto_mount)
        else:
            added = place_point(survey, ClimbPoint("", "", cursor, -FORWARD), None, False)
        select_only([added])


def _guides(context: Context) -> list[Object]:
    if context.mode == "OBJECT":
        return [each for each in current_view_layer().objects.selected if each.type == "CURVE"]
    edited: Any = context.objects_in_mode
    return [each for each in edited if each.type == "CURVE" or each.data.total_edge_sel]


class PARKOUR_OT_add_climb_row(ClimbOperator):
    """Add a row of linked climb points along the selected edges, or along the selected curve"""

    bl_label = "Add Climb Row"
    needs = [
        no_job,
        in_mode("OBJECT", "EDIT_MESH", "EDIT_CURVE"),
        editable_scene,
        need(_guides, "Select edges in Edit Mode, or select a curve"),
    ]

    spacing: float = props.number(
        "Spacing",
        "The most metres between two points, for a character of size 1",
        default=0.6,
        min=0.1,
        soft_max=1.8,
    )
    flip: bool = props.switch("Flip", "Face the other way", options={"SKIP_SAVE"})
    link: bool = props.switch("Link", "Link each point to the next", default=True)
    auto_mount: bool = mount_property()

    def run(self, context: Context) -> None:
        guides, mode = _guides(context), context.mode
        # An undo step of Edit Mode would not hold the new objects.
        if mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        survey = current_survey()
        options = (self.spacing * survey.size, self.flip, self.link, self.auto_mount)
        added = [point for guide in guides for point in add_row(survey, guide, *options)]
        if not added:
            if mode != "OBJECT":
                bpy.ops.object.mode_set(mode="EDIT")
            raise ParkourError("Those edges are too steep to hang from. Select level ones")
        select_only(added)
        hide_lines_to_parents(context)
        self.report({"INFO"}, f"Added {counted(len(added), 'climb point')}")
