"""Plays a user's clip over the motion: the whole body at a stop, the upper body on the move."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from ...animation.clip import Clip
from ...animation.humanoid import FEET, HIPS, LOWER_BODY, ROLES, SPINE
from ...animation.pose import Figure, Pose
from ...animation.skeleton import Skeleton
from ...geometry import UP, flat
from ..actions import Stance
from ..inputs import STEP
from ..mode import Feet, PoseRequest
from ..state import State

_BLEND_SECONDS = 0.3
_STANDING = 0.15  # m/s at size 1
_SAME_SPOT = 0.04  # metres at size 1: a foot that stays within this is planted throughout


class Gesture(NamedTuple):
    clip: Clip  # it begins and ends over the root
    feet: Feet  # when the whole body plays it


def as_gesture(clip: Clip, skeleton: Skeleton) -> Gesture:
    """The capsule does not follow the clip, so its travel is taken out evenly."""
    first, last = flat(clip.poses[0].hips), flat(clip.poses[-1].hips)
    clip = clip.with_poses(
        lambda pose, time: pose._replace(hips=pose.hips - first.lerp(last, time / clip.duration))
    )
    figures = [Figure(skeleton, pose) for pose in clip.poses]
    steps = (
        (figure.contact_point(foot) - figures[0].contact_point(foot)).length
        for figure in figures
        for foot in FEET
    )
    return Gesture(clip, Feet.PLANTED if max(steps) < _SAME_SPOT * skeleton.size else Feet.FREE)


class Gestures:
    """A clip starts in the step in which its name is first held, and plays once."""

    def __init__(self, known: Mapping[str, Gesture], size: float) -> None:
        self._known, self._size = known, size
        self._held = ""
        self._playing: Gesture | None = None
        self._time, self._count, self._has_moved = 0.0, 0, False

    def applied(self, state: State, request: PoseRequest) -> PoseRequest:
        self._time += STEP
        if (name := state.held.clip) and name != self._held:
            self._playing, self._time, self._has_moved = self._known[name], 0.0, False
            self._count += 1
        self._held = name
        if self._playing is None or self._time > self._playing.clip.duration:
            return request
        self._has_moved |= state.velocity.length > _STANDING * self._size
        mode = state.mode
        if request.feet is not Feet.STRIDING or mode.stance is not Stance.STANDING:
            return request  # a move needs the hands
        pose = self._playing.clip.sample(self._time)
        if not self._has_moved and not mode.is_guided:
            return PoseRequest(self._count, _BLEND_SECONDS, lambda _: pose, self._playing.feet)
        return request._replace(
            motion=(request.motion, self._count),
            blend_time=_BLEND_SECONDS,
            pose_at=partial(_from_the_waist_up, request, pose),
        )


def _from_the_waist_up(gait: PoseRequest, upper: Pose, clock: float) -> Pose:
    """The chest faces as it does in the clip, however the hips turn, and leans with the gait."""
    lower = gait.pose_at(clock)
    rotations = [(lower if j in LOWER_BODY else upper).rotations[j] for j in range(len(ROLES))]
    hips = lower.rotations[HIPS]
    lean = UP.rotation_difference(hips @ UP)
    rotations[SPINE] = hips.conjugated() @ lean @ upper.rotations[HIPS] @ rotations[SPINE]
    return Pose(lower.hips, tuple(rotations), upper.curls)
