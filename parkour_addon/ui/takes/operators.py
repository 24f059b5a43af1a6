"""Bakes, solves again and deletes the selected take."""

from collections import Counter
from typing import TYPE_CHECKING, Any

from bpy.props import FloatProperty
from bpy.types import Context, Event, Object

from ...core.progress import Steps
from ...scene.data import fields
from ...scene.data.access import current_scene
from ...scene.data.curves import curve_sets
from ...scene.data.units import metres_per_unit
from ...scene.run.take import Take
from ...scene.takes.bake import BakeOptions, baking
from ...scene.takes.solving import solving_again
from ...scene.takes.store import KeptTake, character_takes, delete_take, read_take
from ..common.access import window_manager
from ..common.jobs import JobOperator
from ..common.operators import Result
from ..common.polls import allowed
from .base import TakeOperator, chosen_take, list_problem, take_problem, with_progress

_USUAL_TOLERANCE = 0.005  # metres
_SAME_PLACE = 0.01  # metres
_ROOTS = {
    "OBJECT": "The armature object travels, and the bones only pose",
    "BONE": "The root bone travels, as game engines expect; the hips, if the rig has no root bone",
}


class PARKOUR_OT_bake_take(TakeOperator):
    """Key the selected take into a new Action, which plays and exports without the add-on"""

    bl_idname = "parkour.bake_take"
    bl_label = "Bake Take"

    if TYPE_CHECKING:
        root_motion: str
        reduce_keys: bool
        tolerance: float
        markers: bool
        camera: bool
        extend_scene: bool
    else:
        root_motion: fields.choice("Root Motion", "What carries the travel", "OBJECT", _ROOTS)
        reduce_keys: fields.switch("Reduce Keys", "Leave out keys that are not needed", False)
        tolerance: FloatProperty(
            name="Tolerance",
            description="The furthest that leaving out keys may move any bone",
            default=_USUAL_TOLERANCE,
            min=1e-6,
            max=1e4,
            step=0.1,
            precision=4,
            subtype="DISTANCE",
        )
        markers: fields.switch("Move Markers", "Give the Action a pose marker for each move", True)
        camera: fields.switch("Camera", "Add a keyed camera that sees the run as Play did", False)
        extend_scene: fields.switch(
            "Extend Frame Range", "Raise the scene's End frame, if the bake is longer", True
        )

    def invoke(self, context: Context, event: Event) -> Result:
        if not self.properties.is_property_set("tolerance"):
            self.tolerance = _USUAL_TOLERANCE / metres_per_unit(current_scene())
        return window_manager().invoke_props_dialog(self, confirm_text="Bake")

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.row().prop(self, "root_motion", expand=True)
        row = layout.row(heading="Reduce Keys")
        row.prop(self, "reduce_keys", text="")
        amount = row.row()
        amount.active = self.reduce_keys
        amount.prop(self, "tolerance", text="")
        column = layout.column(heading="Add")
        column.prop(self, "markers")
        column.prop(self, "camera")
        layout.column(heading="Scene").prop(self, "extend_scene")

    def act(self, context: Context, rig: Object, kept: KeptTake) -> None:
        tolerance = self.tolerance if self.reduce_keys else 0.0
        options = BakeOptions(kept.name, self.root_motion, tolerance, self.markers, self.camera)
        action = with_progress(baking(rig, read_take(kept), options))
        scene, (first, last) = current_scene(), map(round, action.frame_range[:])
        if self.extend_scene:
            scene.frame_end = max(scene.frame_end, last)
        keys = sum(len(curve.keyframe_points) for each in curve_sets(action) for curve in each)
        self.report({"INFO"}, f'Baked "{action.name}": frames {first} to {last}, {keys:,} keys')


class PARKOUR_OT_solve_take(JobOperator):
    """Run the take again in the level as it is now: the same controls, or its route found afresh"""

    bl_idname = "parkour.solve_take"
    bl_label = "Solve Again"
    bl_options = {"UNDO"}
    activity = "Solving the take"
    cancelled = "Solving was cancelled, and the take is as it was"
    modes = ("OBJECT", "POSE")

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return take_problem(context)

    def steps(self, context: Context) -> Steps[tuple[Take, Take]]:
        return solving_again(*chosen_take(context))

    def finish(self, context: Context, result: tuple[Take, Take]) -> None:
        name = chosen_take(context)[1].name
        if change := _difference(*result):
            self.report({"WARNING"}, f'"{name}" now {change}. Undo brings back the earlier run')
        else:
            self.report({"INFO"}, f'"{name}" makes the same moves, and ends in the same place')


def _difference(before: Take, after: Take) -> str:
    old, new = (Counter(move for _, move in take.moves()) for take in (before, after))
    changes = [
        f"{verb} {', '.join(moves)}"
        for verb, moves in (("lacks", old - new), ("has", new - old))
        if moves
    ]
    gap = (after.frames[-1].position - before.frames[-1].position).length
    if (metres := gap * metres_per_unit(current_scene())) > _SAME_PLACE:
        changes.append(f"ends {metres:.2f} m from where it did")
    return "; ".join(changes)


class PARKOUR_OT_delete_take(TakeOperator):
    """Delete the selected take. Actions that were baked from it stay"""

    bl_idname = "parkour.delete_take"
    bl_label = "Delete Take"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, list_problem(context))

    def act(self, context: Context, rig: Object, kept: KeptTake) -> None:
        delete_take(rig, character_takes(rig).active_index)


CLASSES = (PARKOUR_OT_bake_take, PARKOUR_OT_solve_take, PARKOUR_OT_delete_take)
