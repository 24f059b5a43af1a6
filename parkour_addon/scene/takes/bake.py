"""Turns a take into an ordinary Action, which plays without the add-on."""

import math
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from numbers import Real
from typing import Any

import bpy
import numpy as np

from ...core.errors import ParkourError
from ...core.progress import Steps, between, finished
from ...core.sim.frame import Frame, View
from ..data import curves
from ..data.access import armature_of, current_scene
from ..data.channels import EULER, LOCATION, Channel, RotationTrack
from ..data.curves import add_curves
from ..data.rollback import all_or_nothing, change, new_block
from ..data.units import frames_per_second
from ..rig.characters import take_over
from ..rig.compiling import compile_rig
from ..rig.pose_writer import BoneSolver
from ..rig.rest_pose import RestPose
from ..run.take import Take, require_fit, require_take
from .reduction import Track, needed_keys
from .root_motion import RootBoneSolver
from .rope_keys import key_ropes

_ROUNDING = 1e-6  # frames: a take that ends on a frame gains no further one
_LAST_FRAME = 1_048_574  # of Blender's timeline
# In mm. These match Play's views: a viewport at its default of 50 mm sees what a 25 mm camera does.
_LENS, _FIRST_PERSON_LENS = 25.0, 18.0
_NEAREST, _FURTHEST, _SHOWN_SIZE = 0.01, 1000.0, 0.4  # in lengths of a leg


@dataclass(frozen=True)
class BakeOptions:
    name: str = ""
    root_motion: str = "OBJECT"
    tolerance: float = 0.0
    markers: bool = True
    camera: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.name, str):
            raise ParkourError(f'name is {self.name!r}. Give it as text, such as "Rooftop Run".')
        if self.root_motion not in ("OBJECT", "BONE"):
            raise ParkourError(f'root_motion is {self.root_motion!r}. Give "OBJECT" or "BONE".')
        is_number = isinstance(self.tolerance, Real) and not isinstance(self.tolerance, bool)
        if not (is_number and 0.0 <= self.tolerance < math.inf):
            raise ParkourError(
                f"tolerance is {self.tolerance!r}. Give a distance such as 0.005, or 0 to key "
                "every frame."
            )


def bake(
    rig: bpy.types.Object,
    take: Take,
    *,
    name: str = "",
    root_motion: str = "OBJECT",
    tolerance: float = 0.0,
    markers: bool = True,
    camera: bool = False,
) -> bpy.types.Action:
    """Keys a take into a new Action from the scene's start frame, and assigns it to the rig.

    The Action that it replaces is kept in the file. `root_motion` puts the travel on the "OBJECT"
    or on the root "BONE". A `tolerance` above 0 leaves out keys, as long as no bone strays by more
    than that many Blender units. `markers` marks each move, and `camera` adds the played camera.
    Each rope that swings is keyed too, in an Action of its own.
    """
    return finished(baking(rig, take, BakeOptions(name, root_motion, tolerance, markers, camera)))


def baking(rig: bpy.types.Object, take: Take, options: BakeOptions) -> Steps[bpy.types.Action]:
    """An error, or closing it early, leaves the file as it was."""
    scene = current_scene()
    rest = fitted_rest_pose(rig, take)
    rate = frames_per_second(scene)
    times = scene.frame_start + np.arange(math.ceil(take.duration * rate - _ROUNDING) + 1)
    if times[-1] > _LAST_FRAME:
        raise ParkourError(
            f"The bake would end on frame {times[-1]:,}, and Blender's last is {_LAST_FRAME:,}. "
            "Lower the scene's Start or its frame rate."
        )
    frames = [take.frame_at(offset / rate) for offset in range(len(times))]
    is_on_root = options.root_motion == "BONE"
    solver = RootBoneSolver(rig, rest, frames[0]) if is_on_root else BoneSolver(rig, rest)
    tracks = yield from between(0.0, 0.1 if options.tolerance else 0.7, _tracks(solver, frames))

    with all_or_nothing() as undo:
        change(armature_of(rig), "pose_position", "POSE", undo)
        kept: Sequence[Any] = [slice(None)] * len(tracks)
        if options.tolerance:
            driven = set(rest.bones.values())
            choosing = needed_keys(rig, scene, solver, tracks, float(options.tolerance), driven)
            kept = yield from between(0.1, 0.95, choosing)
        action: bpy.types.Action = new_block(
            bpy.data.actions, undo, options.name or f"{rig.name} Run"
        )
        holder = curves.new_curve_holder(action, rig)
        for channel, track, keys in zip(solver.channels, tracks, kept, strict=True):
            add_curves(holder, channel, times[keys], track[keys])
        for channel, constant in solver.constants.items():
            add_curves(holder, channel, times, np.array([constant]))
        if options.markers:
            for time, move in take.moves():
                action.pose_markers.new(move).frame = scene.frame_start + round(time * rate)
        if options.camera:
            views = [frame.view for frame in frames]
            add_camera(scene, f"{action.name} Camera", views, take.leg_length, undo)
        key_ropes(scene, rig, action.name, times, frames, undo)
        _assign(rig, action, undo)
    return action


def fitted_rest_pose(rig: bpy.types.Object, take: Take) -> RestPose:
    """Reads the rig, and refuses one that cannot show the take."""
    take_over(rig)
    require_take(take)
    rest = compile_rig(rig, current_scene())
    require_fit(take, rig.name, rest.skeleton.leg_length / rest.metres_per_unit)
    return rest


def _tracks(solver: BoneSolver, frames: Sequence[Frame]) -> Steps[list[Track]]:
    rows = []
    for frame in frames:
        rows.append(solver.solve(frame))
        yield len(rows) / len(frames)
    return [np.array(values, dtype=np.float32) for values in zip(*rows, strict=True)]


def _assign(rig: bpy.types.Object, action: bpy.types.Action, undo: ExitStack) -> None:
    if rig.animation_data is None:
        undo.callback(rig.animation_data_clear)
    animation = rig.animation_data or rig.animation_data_create()
    # Any of these would hide the bake, or mix it with something else.
    change(animation, "use_tweak_mode", False, undo)
    change(animation, "action_blend_type", "REPLACE", undo)
    change(animation, "action_influence", 1.0, undo)
    for track in animation.nla_tracks:
        change(track, "is_solo", False, undo)
    replaced = animation.action
    if replaced is not None and replaced.users == 1:
        change(replaced, "use_fake_user", True, undo)
    undo.callback(curves.assign, animation, replaced, curves.slot_of(animation))
    curves.assign(animation, action)


def add_camera(
    scene: bpy.types.Scene, name: str, views: Sequence[View], leg_length: float, undo: ExitStack
) -> None:
    """`views` has one for each frame from the scene's first. A scene's own camera stays active."""
    data = new_block(bpy.data.cameras, undo, name)
    camera = new_block(bpy.data.objects, undo, name, data)
    action = new_block(bpy.data.actions, undo, name)

    inside = sum(view.mode == "FIRST_PERSON" for view in views)
    data.lens = _FIRST_PERSON_LENS if inside > len(views) / 2 else _LENS
    data.clip_start, data.clip_end = _NEAREST * leg_length, _FURTHEST * leg_length
    data.display_size = _SHOWN_SIZE * leg_length

    holder, track = curves.new_curve_holder(action, camera), RotationTrack(camera.rotation_mode)
    times = range(scene.frame_start, scene.frame_start + len(views))
    places = np.array([view.eye[:] for view in views])
    turns = np.array([track.values(view.rotation) for view in views])
    curves.add_curves(holder, Channel(None, LOCATION), times, places)
    curves.add_curves(holder, Channel(None, EULER), times, turns)
    curves.assign(camera.animation_data_create(), action)
    scene.collection.objects.link(camera)
    if scene.camera is None:
        scene.camera = camera
