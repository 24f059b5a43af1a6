"""A copy of the character with each of its actions as an animation, for a game engine.

The travel is on a level root bone on the floor, which is added to the copy if the rig has none.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...core.analysis.preview.run import PreviewRun
from ...core.analysis.preview.trial import on_its_fixture
from ...core.animation.humanoid import LIMBS, ROLES
from ...core.arrays import true_spans
from ...core.errors import ParkourError
from ...core.geometry import clamp
from ...core.progress import Steps, finished
from ...core.sim.frame import Frame
from ...core.sim.inputs import STEP
from ..characters.compiling import compile_character
from ..data import curves
from ..data.access import armature_of, current_scene
from ..data.curves import Keys, add_keys
from ..data.rollback import change, new_block
from ..data.units import scaled_frame
from ..keys.tracks import track_steps
from ..level.timeline import HeldFrame
from ..rig.compiling import compile_rig
from ..rig.rest_pose import RestPose
from ..rig.survey import controls_of
from ..takes.root_motion import RootBoneSolver
from .root_bone import with_a_root

_RATE = 30  # frames a second, as most games take
_DECIMALS = 4


class Animated(NamedTuple):
    copies: dict[bpy.types.Object, bpy.types.Object]  # the rig's first, each with its original
    root: str  # the bone that travels
    bones: dict[str, str]  # by role
    is_control_rig: bool  # only its deform bones are wanted
    names: dict[str, str]  # of each animation, by the name of its Action
    timings: dict[str, dict[str, Any]]  # by the animation's name, which is its action's


def move_run_steps(rig: bpy.types.Object, notices: list[str]) -> Steps[dict[str, PreviewRun]]:
    character, runs = compile_character(rig, current_scene()).character, {}
    for done, action in enumerate(character.actions):
        try:
            runs[action.name] = on_its_fixture(character, action)
        except ParkourError as error:
            notices.append(f"{action.name} has no animation. {error}")
        yield done / len(character.actions)
    return runs


def animated_copy(rig: bpy.types.Object, runs: dict[str, PreviewRun], undo: ExitStack) -> Animated:
    """It stands at the origin, and faces glTF's front. `undo` removes it."""
    scene = current_scene()
    undo.callback(HeldFrame(scene).restore)  # the exporter goes through the frames
    change(scene.render, "fps", _RATE, undo)
    change(scene.render, "fps_base", 1.0, undo)
    original = compile_rig(rig, scene)
    copies = _copies(rig, original, undo)
    root = with_a_root(double := next(iter(copies)), original)
    rest, names, timings = compile_rig(double, scene), {}, {}
    for name, run in runs.items():
        frames = _frames_of(run)
        keyed = _keyed(double, rest, frames, new_block(bpy.data.actions, undo, name))
        track = (double.animation_data or double.animation_data_create()).nla_tracks.new()
        track.name, track.mute = name, True
        curves.assign(track.strips.new(name, 0, keyed), keyed)
        names[keyed.name], timings[name] = name, {"name": name, **_timing(run, frames)}
    is_control_rig = controls_of(rig) is not None
    bones = (
        {} if is_control_rig else {role: rest.bones[role] for role in ROLES if role in rest.bones}
    )
    return Animated(copies, root, bones, is_control_rig, names, timings)


def _copies(
    rig: bpy.types.Object, rest: RestPose, undo: ExitStack
) -> dict[bpy.types.Object, bpy.types.Object]:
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
    return {copy: own for own, copy in copies.items()}


def _frames_of(run: PreviewRun) -> Sequence[Frame]:
    """From the step before the action, for as long as it or its clip lasts."""
    playing = (index for index, frame in enumerate(run.frames) if frame.action == run.action.name)
    return run.frames[run.entry : max(run.entry + 1, *playing, round(run.step_of(1.0))) + 1]


def _keyed(
    rig: bpy.types.Object,
    rest: RestPose,
    frames: Sequence[Frame],
    action: bpy.types.Action,
) -> bpy.types.Action:
    in_units = [scaled_frame(frame, 1.0 / rest.metres_per_unit) for frame in frames]
    tracks = finished(track_steps(RootBoneSolver(rig, rest, in_units[0]), in_units))
    times, holder = np.arange(len(frames)) * STEP * _RATE, curves.new_curve_holder(action, rig)
    times[-1] = _last_frame(frames)  # the exporter stops at the last whole frame
    for channel, values in tracks.items():
        if channel.bone is not None:
            add_keys(holder, channel, Keys(times[: len(values)], values))
    return action


def _last_frame(frames: Sequence[Frame]) -> int:
    return math.ceil(round((len(frames) - 1) * STEP * _RATE, _DECIMALS))


def _timing(run: PreviewRun, frames: Sequence[Frame]) -> dict[str, Any]:
    """In seconds from the animation's start."""
    seconds = _last_frame(frames) / _RATE

    def time_of(share: float) -> float:
        return round(clamp((run.step_of(share) - run.entry) * STEP, 0.0, seconds), _DECIMALS)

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
        for first, after in true_spans(is_down):
            start, end = (round(step * STEP, _DECIMALS) for step in (first, after - 1))
            yield {"limb": limb, "start": start, "end": end}
