"""A copy of the character with each of its actions as an animation, for a game engine.

The travel is on a level root bone on the floor, which is added to the copy if the rig has none.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from itertools import groupby
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix, Vector

from ...core.analysis.preview.run import PreviewRun
from ...core.analysis.preview.trial import on_its_fixture
from ...core.animation.humanoid import LIMBS
from ...core.errors import ParkourError
from ...core.progress import Steps, finished
from ...core.sim.frame import Frame
from ...core.sim.inputs import STEP
from ..characters.compiling import compile_character
from ..data import curves
from ..data.access import armature_of, current_scene, current_view_layer
from ..data.curves import Keys, add_keys
from ..data.rollback import new_block
from ..data.units import frames_per_second, scaled_frame
from ..keys.tracks import track_steps
from ..rig.compiling import compile_rig
from ..rig.rest_pose import RestPose
from ..takes.root_motion import RootBoneSolver

_ON_THE_FLOOR = 0.02  # of the leg's length: a root bone starts this near to between the feet
_DECIMALS = 4


class Animated(NamedTuple):
    objects: list[bpy.types.Object]  # the copy of the rig, and then of its meshes
    root: str  # the bone that travels
    timings: dict[str, dict[str, Any]]  # by the action's name, which is also its animation's


def animated_copy(rig: bpy.types.Object, undo: ExitStack, notices: list[str]) -> Steps[Animated]:
    """It stands at the origin, and faces glTF's front. `undo` removes it."""
    scene = current_scene()
    character = compile_character(rig, scene).character
    runs = {}
    for done, action in enumerate(character.actions):
        try:
            runs[action.name] = on_its_fixture(character, action)
        except ParkourError as error:
            notices.append(f"{action.name} has no animation. {error}")
        yield done / len(character.actions)

    # Nothing is yielded from here on, so that the user never sees the copy.
    objects = _copies(rig, undo)
    root = _with_a_root(double := objects[0], compile_rig(rig, scene))
    rest, rate = compile_rig(double, scene), frames_per_second(scene)
    timings = {}
    for name, run in runs.items():
        frames = _frames_of(run)
        keyed = _keyed(double, rest, frames, rate, new_block(bpy.data.actions, undo, name))
        track = (double.animation_data or double.animation_data_create()).nla_tracks.new()
        track.name, track.mute = name, True
        curves.assign(track.strips.new(name, 0, keyed), keyed)
        timings[name] = {"name": name, **_timing(run, frames)}
    return Animated(objects, root, timings)


def _copies(rig: bpy.types.Object, undo: ExitStack) -> list[bpy.types.Object]:
    rest = compile_rig(rig, current_scene())
    parts = (each for each in rig.children_recursive if not each.hide_render)
    copies: dict[Any, Any] = {each: each.copy() for each in (rig, *parts)}
    double = copies[rig]
    double.data = armature_of(rig).copy()
    undo.callback(bpy.data.batch_remove, [*copies.values(), double.data])
    for own, copy in copies.items():
        current_scene().collection.objects.link(copy)
        copy.parent, copy.hide_viewport, copy.hide_select = copies.get(own.parent), False, False
        copy.matrix_parent_inverse = own.matrix_parent_inverse
        for modifier in copy.modifiers:
            if modifier.type == "ARMATURE" and modifier.object == rig:
                modifier.object = double
    if animation := double.animation_data:  # a control rig's drivers must stay
        animation.use_tweak_mode, animation.action = False, None
        for track in animation.nla_tracks[:]:
            animation.nla_tracks.remove(track)
    double.data.pose_position = "POSE"
    double.delta_location, double.delta_scale = (0, 0, 0), (1, 1, 1)
    double.delta_rotation_euler, double.delta_rotation_quaternion = (0, 0, 0), (1, 0, 0, 0)
    double.matrix_basis = Matrix.Rotation(math.pi, 4, "Z") @ rest.to_character
    return list(copies.values())


def _with_a_root(rig: Any, rest: RestPose) -> str:
    """The name of the one bone that all others hang from. It starts between the feet."""
    to_armature, leg = rest.to_character.inverted(), rest.leg_length
    hips = rig.data.bones[rest.bones["hips"]]
    top = (hips, *hips.parent_recursive)[-1]
    if top != hips and abs((rest.to_character @ top.head_local).z) < leg * _ON_THE_FLOOR:
        return str(top.name)
    current_view_layer().objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        loose = [bone for bone in rig.data.edit_bones if bone.parent is None]
        root = rig.data.edit_bones.new("root")
        root.head, root.tail = to_armature @ Vector(), to_armature @ Vector((0.0, 0.0, leg / 4))
        root.align_roll(to_armature.to_3x3() @ Vector((0.0, 1.0, 0.0)))
        for bone in loose:
            bone.parent = root
        return str(root.name)
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def _frames_of(run: PreviewRun) -> Sequence[Frame]:
    """From the step before the action, for as long as it or its clip lasts."""
    playing = (index for index, frame in enumerate(run.frames) if frame.action == run.action.name)
    return run.frames[run.entry : max(run.entry + 1, *playing, round(run.step_of(1.0))) + 1]


def _keyed(
    rig: bpy.types.Object,
    rest: RestPose,
    frames: Sequence[Frame],
    rate: float,
    action: bpy.types.Action,
) -> bpy.types.Action:
    in_units = [scaled_frame(frame, 1.0 / rest.metres_per_unit) for frame in frames]
    tracks = finished(track_steps(RootBoneSolver(rig, rest, in_units[0]), in_units))
    times, holder = np.arange(len(frames)) * STEP * rate, curves.new_curve_holder(action, rig)
    times[-1] = math.ceil(times[-1])  # the exporter stops at the last whole frame
    for channel, values in tracks.items():
        if channel.bone is not None:
            add_keys(holder, channel, Keys(times[: len(values)], values))
    return action


def _timing(run: PreviewRun, frames: Sequence[Frame]) -> dict[str, Any]:
    """In seconds from the animation's start."""
    seconds = (len(frames) - 1) * STEP

    def time_of(share: float) -> float:
        return round(min(max((run.step_of(share) - run.entry) * STEP, 0.0), seconds), _DECIMALS)

    windows = run.action.windows_as_played(run.clip not in run.action.clips) if run.plan else ()
    return {
        "seconds": round(seconds, _DECIMALS),
        "windows": [
            {
                "limb": w.limb,
                "target": w.target.name,
                "start": time_of(w.start),
                "end": time_of(w.end),
            }
            for w in windows
        ],
        "contacts": sorted(_contacts(frames), key=lambda each: each["start"]),
    }


def _contacts(frames: Sequence[Frame]) -> Iterator[dict[str, Any]]:
    for limb in LIMBS:
        is_down = [any(contact.limb == limb for contact in frame.contacts) for frame in frames]
        for down, run in groupby(range(len(frames)), is_down.__getitem__):
            if down:
                start, *others = (round(step * STEP, _DECIMALS) for step in run)
                yield {"limb": limb, "start": start, "end": (start, *others)[-1]}
