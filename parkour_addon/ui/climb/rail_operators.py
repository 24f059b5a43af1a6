"""Adds rails, at the 3D cursor or from what is selected, and turns them."""

from typing import Any

import bpy
from bpy.types import Context, Object
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.features.rail_fitting import Fit, fitted_rail
from ...core.features.rail_lines import has_side, open_side
from ...core.features.rails import Rail, RailKind
from ...core.geometry import DOWN, flat
from ...scene.data.access import current_scene, current_view_layer, is_local, present
from ...scene.data.guards import edit_problem
from ...scene.data.rail_properties import KINDS, rail_properties
from ...scene.data.rollback import all_or_nothing
from ...scene.features.rails import stored_rail
from ...scene.features.rails_editing import mark_as_rail, new_rail, set_side
from ..common import props
from ..common.active import select_only
from ..common.operators import editable_scene, in_mode, need, no_job
from ..common.panels import counted
from .add_operators import is_solid
from .edits import ClimbOperator, active_rail, hide_lines_to_parents
from .rail_clicks import Grip, wall_grip
from .rail_sources import edge_fits, is_bare_line, object_fits
from .settings import RAIL_KINDS
from .survey import Survey, current_survey

# Where a new rail starts and ends, in metres from the 3D cursor, for a character of size 1.
_SHAPES = {
    RailKind.LADDER: ((0, 0, 0), (0, 0, 4)),
    RailKind.PIPE: ((0, 0, 0), (0, 0, 4)),
    RailKind.BAR: ((-1, 0, 2.5), (1, 0, 2.5)),
    RailKind.ZIP_LINE: ((0, 0, 4.5), (0, 10, 2.5)),
    RailKind.ROPE: ((0, 0, 1), (0, 0, 5)),
}
_WALL_REACH = 0.5  # metres at size 1: a ladder or pipe goes on a wall that is this near
_CHEST = 1.0  # metres at size 1 over the cursor, where that wall is sought
_TALLEST_WALL = 30.0  # metres at size 1: its top is sought up to this height


class PARKOUR_OT_add_rail(ClimbOperator):
    """Add a rail at the 3D cursor"""

    bl_label = "Add Rail"

    kind: str = props.choice("Kind", "How the character moves on it", items=RAIL_KINDS)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Add a rail at the 3D cursor. {KINDS[properties.kind]}"

    def run(self, context: Context) -> None:
        survey, scene, kind = current_survey(), current_scene(), RailKind(self.kind)
        foot = Grip(scene.cursor.location * survey.metres_per_unit)
        if has_side(kind):
            foot = _against_a_wall(survey, foot.position, kind) or foot
        line = [foot.position + Vector(end) * survey.size for end in _SHAPES[kind]]
        if foot.normal:
            line[1].z = _top_of_the_wall(survey, foot) or line[1].z
        rail = fitted_rail(Fit(line), kind, survey.rules.capsule.world, survey.size, foot.normal)
        select_only([new_rail(rail, survey.metres_per_unit, scene.objects.get(foot.carrier))])


def _against_a_wall(survey: Survey, cursor: Vector, kind: RailKind) -> Grip | None:
    capsule, size = survey.rules.capsule, survey.size
    chest = cursor + Vector((0, 0, _CHEST * size))
    touch = capsule.world.nearest(chest, _WALL_REACH * size)
    if touch is None:
        return None
    is_off_it = (away := chest - touch.point).length > capsule.radius * 0.01
    facing = away.normalized() if is_off_it else touch.face_normal
    place = flat(touch.point) + Vector((0, 0, cursor.z))
    grip = wall_grip(capsule, place, facing, touch.collider.name, kind, size)
    return grip if grip.normal else None


def _top_of_the_wall(survey: Survey, foot: Grip) -> float | None:
    world, size = survey.rules.capsule.world, survey.size
    inward, reach, step = -present(foot.normal), _WALL_REACH * size, _CHEST * size
    last = None
    for storey in range(1, round(_TALLEST_WALL / _CHEST)):
        hit = world.ray(foot.position + Vector((0, 0, storey * step)), inward, reach)
        if hit is None:
            break
        last = hit
    if last is None:
        return None
    over = last.point + inward * (survey.rules.capsule.radius * 0.1) + Vector((0, 0, step * 1.01))
    top = world.ray(over, DOWN, step * 1.02)
    return top.point.z if top else None


def rail_sources(context: Context) -> list[Object]:
    if context.mode == "OBJECT":
        return list(filter(is_solid, current_view_layer().objects.selected))
    edited: Any = context.objects_in_mode
    return [each for each in edited if each.data.total_edge_sel]


class PARKOUR_OT_add_rail_from_selected(ClimbOperator):
    """Add a rail along the selected edges or curve, or through the middle of a selected object"""

    bl_label = "Rail from Selected"
    needs = [
        no_job,
        in_mode("OBJECT", "EDIT_MESH"),
        editable_scene,
        need(rail_sources, "Select a mesh or a curve, or select edges in Edit Mode"),
    ]

    kind: str = props.choice(
        "Kind",
        "How the character moves on it",
        items=[("AUTO", "Auto", "The kind that its slope and shape suggest"), *RAIL_KINDS],
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        sources, is_editing = rail_sources(context), context.mode != "OBJECT"
        survey = current_survey()
        wanted = [(each, self._rails(survey, each, is_editing)) for each in sources]
        # An undo step of Edit Mode would not hold the new objects.
        if is_editing:
            bpy.ops.object.mode_set(mode="OBJECT")
        added, scale = [], survey.metres_per_unit
        with all_or_nothing() as undo:
            for source, rails in wanted:
                if is_bare_line(source) and is_local(source):
                    mark_as_rail(source, rails[0], scale, undo)
                    added.append(source)
                    continue
                for rail in rails:
                    added.append(curve := new_rail(rail, scale, source))
                    undo.callback(bpy.data.batch_remove, [curve, curve.data])
        select_only(added)
        hide_lines_to_parents(context)
        kinds = {RailKind(rail_properties(each).kind).label for each in added}
        self.report(
            {"INFO"}, f"Added {counted(len(added), min(kinds) if len(kinds) == 1 else 'rail')}"
        )

    def _rails(self, survey: Survey, source: Object, is_editing: bool) -> list[Rail]:
        fits = (edge_fits if is_editing else object_fits)(source, survey.metres_per_unit)
        if not fits:
            raise ParkourError(
                f"{source.name} has no length to run a rail along. Select its edges in Edit Mode"
            )
        kind = None if self.kind == "AUTO" else RailKind(self.kind)
        world, subject = survey.rules.capsule.world, f"The line along {source.name}"
        return [fitted_rail(fit, kind, world, survey.size, subject=subject) for fit in fits]


def _has_a_side(_context: Context) -> str | None:
    curve = active_rail()
    if curve is None:
        return "Select a ladder or a pipe"
    stored = rail_properties(curve)
    return edit_problem(stored) or (
        None if has_side(RailKind(stored.kind)) else "Only a ladder or a pipe has a side"
    )


class PARKOUR_OT_rail_set_side(ClimbOperator):
    """Choose the side from which the active ladder or pipe is climbed"""

    bl_label = "Set Rail Side"
    needs = [*ClimbOperator.needs, _has_a_side]

    side: str = props.choice(
        "Side",
        "Which side to take",
        items=[
            ("FLIP", "Flip", "The side opposite to the present one"),
            ("AUTO", "Auto", "The side with the most room, away from the wall"),
        ],
    )

    def run(self, context: Context) -> None:
        survey, curve = current_survey(), present(active_rail())
        stored = stored_rail(curve, survey.metres_per_unit)
        if stored.fault:
            raise ParkourError(stored.fault_text)
        rail, world = stored.rail(), survey.rules.capsule.world
        set_side(
            curve, -rail.normal if self.side == "FLIP" else open_side(rail, world, survey.size)
        )
