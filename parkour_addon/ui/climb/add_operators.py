"""Adds climb points: one, a row of them, or all that the ledges of a level need."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import bpy
from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.features.network import ClimbPoint
from ...core.geometry import FORWARD
from ...core.progress import Steps
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.properties import is_character
from ...scene.data.rail_properties import is_rail
from ...scene.features.generation import Summary, generation_steps, mending_steps
from ...scene.level.conventions import SOLID_TYPES
from ..common import props
from ..common.active import select_only
from ..common.jobs import JobOperator
from ..common.operators import editable_scene, in_mode, need, no_job, object_mode
from ..common.panels import counted
from .edits import ClimbOperator, hide_lines_to_parents, link_pairs, place_point
from .pointing import nearest_ledge
from .rows import paths_of, spots_along
from .settings import mount_property
from .survey import Survey, current_survey, survey_of

_SNAP_REACH = 1.0  # metres, for a character of size 1

_SCOPES = [
    ("LEVEL", "Whole Level", "Find every rail in the level, put climb points on every ledge"),
    ("SELECTED", "Selected", "Find the selected objects' rails, put climb points on their ledges"),
]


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
        return [
            e for e in current_view_layer().objects.selected if e.type == "CURVE" and not is_rail(e)
        ]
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
        added = [point for guide in guides for point in self._add_rows(survey, guide)]
        if not added:
            if mode != "OBJECT":
                bpy.ops.object.mode_set(mode="EDIT")
            raise ParkourError("Those edges are too steep to hang from. Select level ones")
        select_only(added)
        hide_lines_to_parents(context)
        self.report({"INFO"}, f"Added {counted(len(added), 'climb point')}")

    def _add_rows(self, survey: Survey, guide: Object) -> Iterator[Object]:
        """Along a curve, or a mesh's selected edges. The points follow that object."""
        for path in paths_of(guide, survey.metres_per_unit):
            spots = spots_along(path, self.spacing * survey.size, survey.rules.capsule, self.flip)
            row = [place_point(survey, spot, guide, self.auto_mount) for spot in spots]
            if self.link:
                closing = row[:1] if path.is_loop and len(row) > 2 else []
                link_pairs(survey, pairwise(row + closing), "AUTO", True)
            yield from row


def is_solid(obj: Object) -> bool:
    has_geometry = obj.type in SOLID_TYPES or obj.instance_type == "COLLECTION"
    return has_geometry and not is_rail(obj) and not (obj.parent and is_character(obj.parent))


class PARKOUR_OT_generate_climb_points(JobOperator):
    """Find rails, and put linked climb points on ledges. Running it again keeps your edits"""

    bl_label = "Generate Climb Points"
    bl_options = {"UNDO"}
    activity = "Generating climb points"
    cancelled = "Generation was cancelled, and nothing has changed"
    needs = [
        no_job,
        object_mode,
        need(
            lambda _: any(map(is_solid, current_view_layer().objects)),
            "The scene has nothing to climb. Add a mesh first",
        ),
        editable_scene,
    ]

    scope: str = props.choice("Scope", "Where to look", items=_SCOPES, options={"SKIP_SAVE"})
    grouped: bool = props.switch(
        "Group by Object",
        "Give each object's points a collection of their own",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        what = next(text for name, _, text in _SCOPES if name == properties.scope)
        return f"{what}, and link them. Running it again keeps your edits"

    def steps(self, context: Context) -> Steps[Summary]:
        if self.scope == "LEVEL":
            return generation_steps(None, self.grouped)
        selected = list(filter(is_solid, current_view_layer().objects.selected))
        if not selected:
            raise ParkourError("No mesh is selected. Select the walls, or use Whole Level")
        return generation_steps(selected, self.grouped)

    def finish(self, context: Context, result: Summary) -> None:
        survey_of(context.scene, context.view_layer).forget_network()
        if has_any := bool(result.points or result.rails.curves):
            hide_lines_to_parents(context)
        self.report({"INFO" if has_any else "WARNING"}, str(result))
        self.warn(result.notices)


class PARKOUR_OT_mend_climb_points(JobOperator):
    """Put the climb points that have lost their edge back on it, and remove those that have none"""

    bl_label = "Mend Climb Points"
    bl_options = {"UNDO"}
    activity = "Mending climb points"
    cancelled = "Mending was cancelled, and nothing has changed"
    needs = [no_job, object_mode, editable_scene]

    def steps(self, context: Context) -> Steps[Summary]:
        return mending_steps()

    def finish(self, context: Context, result: Summary) -> None:
        survey_of(context.scene, context.view_layer).forget_network()
        points = f"Climb points: {result.changes or 'nothing to mend'}"
        self.report({"INFO"}, ". ".join(filter(None, (points, str(result.rails)))))
        self.warn(result.notices)
