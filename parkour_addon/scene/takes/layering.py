"""Puts a bake over a character's own animation, and leaves the other frames as they were."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.geometry import yaw_of, yaw_rotation
from ...core.sim.frame import Frame
from ..data import curves
from ..data.access import current_scene, pose_bones
from ..data.channels import ROTATIONS, Channel
from ..data.rollback import change, new_block
from ..keys.tracks import Track
from ..rig.rest_pose import RestPose
from ..run.own_animation import own_animation
from .blending import Values, blended

FIRST_FRAME = "parkour_first_frame"  # a custom property of each baked Action
HOLDS = "parkour_holds"  # and of each that only holds a pose before a bake, or after it
_FURTHEST_BLEND = 1.2  # in lengths of a leg: over more, a blend shows as a slide
_Curve = tuple[str, int]  # a data path, and an index


class Layer:
    """A bake's place in the NLA. Making one readies the stack, and `undo` takes that back."""

    def __init__(
        self, rig: bpy.types.Object, tracks: Mapping[Channel, Track], frames: range, undo: ExitStack
    ) -> None:
        self._rig, self._undo, self._frames = rig, undo, frames
        self._animation = animation = animation_of(rig, undo)
        first, last = frames[0], frames[-1]
        if any(track.is_solo for track in animation.nla_tracks) or not animation.use_nla:
            raise ParkourError(
                f"The NLA of {rig.name} is muted or has a solo track, which would hide the bake. "
                "Turn that off in the NLA editor."
            )
        change(animation, "use_tweak_mode", False, undo)
        with own_animation(rig) as own:
            shown = own.on(first)
            resting = {channel: shown.values(channel) for channel in tracks}
        self._put_away_earlier_bakes()
        self._push_down()

        # Blender resets a channel that some strip keys on the frames where no strip does.
        ends = _last_keyed_frames(animation)
        self._hold("Before", resting, lambda curve: curve not in ends, first - 1, "HOLD")
        own_curves = {
            (c.data_path, i) for c, track in tracks.items() for i in range(track.shape[1])
        }
        going_on = {curve for curve in own_curves if ends.get(curve, first) > last}
        is_posed = any(path.startswith("pose.") and end > last for (path, _), end in ends.items())
        self._hands_back, self._track = bool(going_on) or is_posed, None
        if self._hands_back:
            final = {channel: track[-1].tolist() for channel, track in tracks.items()}
            # A control rig's limbs go back to IK, if that is what its own animation uses.
            with own_animation(rig) as own:
                shown = own.on(last + 1)
                final |= {each: shown.values(each) for each in tracks if each.is_switch}
            self._track = self._hold(
                "After", final, lambda curve: curve not in going_on, last, "HOLD_FORWARD"
            )

    def blend(
        self, tracks: dict[Channel, Track], ends: tuple[Frame, Frame], rest: RestPose, frames: int
    ) -> None:
        """Changes `tracks` to begin as the animation is, and to end so if it goes on."""
        edges = [(self._frames[0], 1, ends[0]), (self._frames[-1], -1, ends[1])]
        with own_animation(self._rig) as own:
            for edge, inwards, frame in edges[: 1 + self._hands_back]:
                shown = own.on(edge - inwards)
                outside = {channel: shown.values(channel) for channel in tracks}
                shown = own.on(edge)
                self._require_near(shown.place(rest).position, frame, rest, edge)
                for channel, track in tracks.items():
                    whole = np.broadcast_to(track, (len(self._frames), track.shape[1]))[::inwards]
                    mode = self._rotation_mode(channel)
                    mixed = blended(whole, outside[channel], shown.values(channel), frames, mode)
                    tracks[channel] = track if mixed is whole else mixed[::inwards]

    def put_on(self, action: bpy.types.Action, as_strip: bool) -> None:
        animation, undo = self._animation, self._undo
        extrapolation = "NOTHING" if self._hands_back else "HOLD_FORWARD"
        if as_strip:
            track = self._track or self._new_track(action.name)
            track.name = action.name
            _add_strip(track, action, self._frames[0], extrapolation)
        else:
            assign_alone(animation, action, undo)
            change(animation, "action_extrapolation", extrapolation, undo)

    def _require_near(self, hips: Vector, frame: Frame, rest: RestPose, number: int) -> None:
        own = frame.position + yaw_rotation(yaw_of(frame.facing)) @ frame.pose.hips
        if (metres := (hips - own).length * rest.metres_per_unit) > (
            rest.skeleton.leg_length * _FURTHEST_BLEND
        ):
            end, marker = ("begins", "start") if number == self._frames[0] else ("ends", "goal")
            raise ParkourError(
                f"On frame {number} the animation of {self._rig.name} has it {metres:.1f} m from "
                f"where the run {end}, which is too far to blend. Move the run's {marker} there, "
                "or set Blend to 0 for a cut."
            )

    def _rotation_mode(self, channel: Channel) -> str | None:
        owner = self._rig if channel.bone is None else pose_bones(self._rig)[channel.bone]
        return owner.rotation_mode if channel.name in ROTATIONS else None

    def _put_away_earlier_bakes(self) -> None:
        """Those that begin on the same frame are earlier versions of this one. They are kept."""

        def is_earlier(action: Any) -> bool:
            return action is not None and action.get(FIRST_FRAME) == self._frames[0]

        for track in self._animation.nla_tracks:
            if any(is_earlier(strip.action) for strip in track.strips):
                for strip in track.strips:
                    change(strip, "mute", strip.mute or is_earlier(strip.action), self._undo)
        if is_earlier(self._animation.action):
            assign_alone(self._animation, None, self._undo)

    def _push_down(self) -> None:
        """The active Action plays over every strip, so it becomes one."""
        animation, scene = self._animation, current_scene()
        if (action := animation.action) is None:
            return
        start, end = action.frame_range
        if any(map(_never_ends, curves.assigned_curves(self._rig))):
            start, end = min(start, scene.frame_start), max(end, scene.frame_end, self._frames[-1])
        # Blender mixes the active Action by its own settings only when there are strips under it.
        is_mixed = any(track.strips and not track.mute for track in animation.nla_tracks)
        extrapolation = animation.action_extrapolation if is_mixed else "HOLD"
        track = self._new_track(action.name)
        strip = _add_strip(track, action, 0, extrapolation, curves.slot_of(animation))
        strip.use_sync_length = action.frame_range[:] == (start, end)
        strip.action_frame_end, strip.action_frame_start = max(end, start + 1), start
        strip.frame_start_ui = start
        strip.blend_type = animation.action_blend_type if is_mixed else "REPLACE"
        if is_mixed and animation.action_influence < 1.0:
            strip.use_animated_influence, strip.influence = True, animation.action_influence
            strip.keyframe_insert("influence", frame=start)
        assign_alone(animation, None, self._undo)

    def _hold(
        self,
        name: str,
        values: Mapping[Channel, Values],
        is_held: Callable[[_Curve], bool],
        frame: int,
        extrapolation: str,
    ) -> Any:
        """Gives the track of a strip with one key for each curve that is held, if any is."""
        held = {
            channel: indices
            for channel, row in values.items()
            if (indices := [i for i in range(len(row)) if is_held((channel.data_path, i))])
        }
        if not held:
            return None
        action = new_block(bpy.data.actions, self._undo, f"{self._rig.name} {name} Run")
        action[HOLDS] = True
        if frame > self._frames[0]:  # it goes with this version of the bake
            action[FIRST_FRAME] = self._frames[0]
        holder = curves.new_curve_holder(action, self._rig)
        for channel, indices in held.items():
            curves.add_curves(holder, channel, [frame], np.array([values[channel]]), indices)
        _add_strip(track := self._new_track(action.name), action, frame, extrapolation)
        return track

    def _new_track(self, name: str) -> Any:
        track = self._animation.nla_tracks.new()
        self._undo.callback(self._animation.nla_tracks.remove, track)
        track.name = name
        return track


def animation_of(owner: bpy.types.Object, undo: ExitStack) -> Any:
    if owner.animation_data is None:
        undo.callback(owner.animation_data_clear)
    return owner.animation_data or owner.animation_data_create()


def assign_alone(animation: Any, action: bpy.types.Action | None, undo: ExitStack) -> None:
    """At full strength. The Action that it replaces is kept in the file."""
    change(animation, "action_blend_type", "REPLACE", undo)
    change(animation, "action_influence", 1.0, undo)
    replaced = animation.action
    if replaced is not None and replaced.users == 1:
        change(replaced, "use_fake_user", True, undo)
    curves.assign_undoably(animation, action, undo)


def _add_strip(track: Any, action: Any, frame: int, extrapolation: str, slot: Any = None) -> Any:
    strip = track.strips.new(action.name, frame, action)
    curves.assign(strip, action, slot)
    strip.extrapolation = extrapolation
    return strip


def _never_ends(curve: bpy.types.FCurve) -> bool:
    return bool(curve.modifiers) or curve.extrapolation != "CONSTANT"


def _last_keyed_frames(animation: Any) -> dict[_Curve, float]:
    ends: dict[_Curve, float] = {}
    for track in (each for each in animation.nla_tracks if not each.mute):
        for strip in _playing(track.strips):
            for curve in curves.curves_in(strip):
                key = curve.data_path, curve.array_index
                ends[key] = max(ends.get(key, -math.inf), strip.frame_end)
    return ends


def _playing(strips: Any) -> Iterator[Any]:
    for strip in (each for each in strips if not each.mute):
        yield from _playing(strip.strips) if strip.type == "META" else (strip,)
