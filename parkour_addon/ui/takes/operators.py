"""Bakes, solves again and deletes the selected take."""

from collections import Counter
from contextlib import closing
from functools import partial

from bpy.types import Context, Event

from ...core.progress import Steps, finished
from ...scene.data import fields
from ...scene.data.access import current_scene, present
from ...scene.data.curves import all_curves
from ...scene.data.guards import LAST_FRAME, edit_problem
from ...scene.data.properties import object_properties
from ...scene.data.units import metres_per_unit
from ...scene.rig.characters import find_character
from ...scene.rig.survey import controls_of
from ...scene.run.take import Take
from ...scene.takes.bake import SPARSE_TOLERANCE, BakeOptions, baking
from ...scene.takes.cameras import KINDS
from ...scene.takes.solving import solving_again
from ...scene.takes.store import (
    KeptTake,
    active_take,
    character_takes,
    delete_take,
    first_frame,
    is_newer,
    read_take,
)
from ..common import props
from ..common.access import window_manager
from ..common.active import rig_of
from ..common.jobs import JobOperator, pointer_progress
from ..common.operators import Command, Need, Result, need, no_job, object_or_pose_mode

NEWER_TAKE = "A newer Parkour made this take. Update the add-on to use it"

_USUAL_TOLERANCE = 0.005  # metres, for Reduce Keys
_LONG_BLEND = 30  # frames: the end of the slider
_SAME_PLACE = 0.01  # metres between the ends of two runs, below which nothing is said
_ROOTS = {
    "OBJECT": "The armature object travels, and the bones only pose",
    "BONE": "The root bone travels, as game engines expect; the hips, if the rig has no root bone",
}
_distance = partial(props.number, min=1e-6, max=1e4, step=0.1, precision=4, subtype="DISTANCE")


def take_of(context: Context) -> KeptTake:
    """For operators whose poll has passed."""
    return present(active_take(rig_of(context)))


_A_TAKE: list[Need] = [
    need(
        lambda context: find_character(context) and active_take(rig_of(context)),
        "There is no take. Play and press Enter, or find a route",
    ),
    no_job,
    lambda context: edit_problem(rig_of(context)),
    object_or_pose_mode,
]
A_READABLE_TAKE = [*_A_TAKE, need(lambda context: not is_newer(take_of(context)), NEWER_TAKE)]


class PARKOUR_OT_bake_take(Command):
    """Key the selected take into a new Action, which plays and exports without the add-on"""

    bl_label = "Bake Take"
    bl_options = {"REGISTER", "UNDO"}
    needs = A_READABLE_TAKE

    root_motion: str = fields.choice("Root Motion", "What carries the travel", "OBJECT", _ROOTS)
    reduce_keys: bool = fields.switch("Reduce Keys", "Leave out keys that are not needed", False)
    tolerance: float = _distance(
        "Tolerance",
        "The furthest that leaving out keys may move any bone",
        default=_USUAL_TOLERANCE,
    )
    sparse: bool = fields.switch(
        "Sparse Keys",
        "Key contacts, extremes and breakdowns with Bézier curves, for polishing",
        False,
    )
    sparse_tolerance: float = _distance(
        "Sparse Tolerance",
        "The furthest that any bone may be from the take",
        default=SPARSE_TOLERANCE,
    )
    ik: bool = fields.switch(
        "IK Controls",
        "On a Rigify rig, key the IK controls and poles in place of the FK limbs",
        False,
    )
    markers: bool = fields.switch(
        "Move Markers",
        "Add a pose marker for each move and, with Sparse Keys, for each plant",
        True,
    )
    camera: bool = fields.switch("Camera", "Add a keyed camera that sees the run", False)
    camera_kind: str = fields.choice("Camera Kind", "How the camera sees the run", "PLAY", KINDS)
    start_frame: int = props.integer(
        "Start Frame",
        "The frame on which the run begins. Earlier frames stay as they are",
        min=0,
        max=LAST_FRAME,
        options={"SKIP_SAVE"},
    )
    strip: bool = fields.switch(
        "NLA Strip", "Add the bake as a strip, over the character's own animation", False
    )
    blend: int = props.integer(
        "Blend",
        "The frames in which the run comes out of the character's own animation, and goes back",
        min=0,
        soft_max=_LONG_BLEND,
    )
    extend_scene: bool = fields.switch(
        "Extend Frame Range", "Raise the scene's End frame, if the bake is longer", True
    )

    def invoke(self, context: Context, event: Event) -> Result:
        if not self.properties.is_property_set("tolerance"):
            self.tolerance = _USUAL_TOLERANCE / metres_per_unit(current_scene())
        self.sparse_tolerance = self._sparse_tolerance(context)
        self.start_frame = self._first_frame(context)
        return window_manager().invoke_props_dialog(self, confirm_text="Bake")

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "start_frame")
        layout.prop(self, "blend")
        layout.prop(self, "strip")
        layout.separator()
        layout.row().prop(self, "root_motion", expand=True)
        for heading, switch, detail in (
            ("Sparse Keys", "sparse", "sparse_tolerance"),
            ("Reduce Keys", "reduce_keys", "tolerance"),
            ("Camera", "camera", "camera_kind"),
        ):
            row = layout.row(heading=heading)
            row.active = not (self.sparse and switch == "reduce_keys")
            row.prop(self, switch, text="")
            rest = row.row()
            rest.active = getattr(self, switch)
            rest.prop(self, detail, text="")
        row = layout.row(heading="Rigify")
        row.active = controls_of(rig_of(context)) is not None
        row.prop(self, "ik")
        layout.column(heading="Add").prop(self, "markers")
        layout.column(heading="Scene").prop(self, "extend_scene")

    def run(self, context: Context) -> None:
        kept = take_of(context)
        tolerance = self.tolerance if self.reduce_keys else 0.0
        if self.sparse:
            tolerance = self._sparse_tolerance(context)
        camera, place = (
            self.camera and self.camera_kind,
            (self._first_frame(context), self.strip, self.blend),
        )
        options = BakeOptions(
            kept.name,
            self.root_motion,
            tolerance,
            self.markers,
            camera,
            *place,
            self.sparse,
            self.ik,
        )
        steps = baking(rig_of(context), read_take(kept), options)
        with pointer_progress() as show, closing(steps):
            action = finished(steps, show)
        scene, (first, last) = current_scene(), map(round, action.frame_range[:])
        if self.extend_scene:
            scene.frame_end = max(scene.frame_end, last)
        keys = sum(len(curve.keyframe_points) for curve in all_curves(action))
        self.report({"INFO"}, f'Baked "{action.name}": frames {first} to {last}, {keys:,} keys')

    def _sparse_tolerance(self, context: Context) -> float:
        if self.properties.is_property_set("sparse_tolerance"):
            return self.sparse_tolerance
        return (
            SPARSE_TOLERANCE
            * object_properties(rig_of(context)).size
            / metres_per_unit(current_scene())
        )

    def _first_frame(self, context: Context) -> int:
        if self.properties.is_property_set("start_frame"):
            return self.start_frame
        return first_frame(take_of(context))


class PARKOUR_OT_solve_take(JobOperator):
    """Run the take again in the level as it is now: the same controls, or its route found afresh"""

    bl_label = "Solve Again"
    bl_options = {"UNDO"}
    activity = "Solving the take"
    cancelled = "Solving was cancelled, and the take is as it was"
    needs = A_READABLE_TAKE

    def steps(self, context: Context) -> Steps[tuple[Take, Take]]:
        return solving_again(rig_of(context), take_of(context))

    def finish(self, context: Context, result: tuple[Take, Take]) -> None:
        name = take_of(context).name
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


class PARKOUR_OT_delete_take(Command):
    """Delete the selected take. Actions that were baked from it stay"""

    bl_label = "Delete Take"
    bl_options = {"UNDO"}
    needs = _A_TAKE

    def run(self, context: Context) -> None:
        rig = rig_of(context)
        delete_take(rig, character_takes(rig).active_index)
