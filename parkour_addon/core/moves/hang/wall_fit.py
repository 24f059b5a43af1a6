"""Fits a user's climbing clip to the hang that the level was checked for.

Moves on a wall begin and end braced and facing it, and keep the trunk off its face. Captured
clips swing under the edge, and bring their own turn.
"""

import math
from dataclasses import replace

from mathutils import Vector

from ...animation import ik
from ...animation.built_in import built_in_clip
from ...animation.clip import Clip, Plant, Surface
from ...animation.humanoid import FEET, HANDS, HIPS, UPPER_CHEST
from ...animation.plants import grip_of, is_braced, is_hanging
from ...animation.pose import Figure, Pose
from ...animation.retarget import retarget
from ...animation.skeleton import REFERENCE, Skeleton
from ...animation.track import Track
from ...features.hang import BRACED_HIPS, FREE_HIPS
from ...geometry import RIGHT, UP, ZERO, ease, progress, shortest_turn, yaw_of, yaw_rotation
from ...rigging.travel import with_poses

_BRACING_SECONDS = 0.35
_LEEWAY = 0.03  # at size 1: how much nearer to the wall than the built-in hang the hips may be
_OVER_THE_EDGE = (-0.5, 0.1)  # the hips' heights between which they are let in over the top
_LONGEST_ARM = 0.98  # as a share of its length


def fitted_to_wall(clip: Clip, skeleton: Skeleton) -> Clip:
    """A clip with no hang at either end is left as it is."""
    track = Track(clip, skeleton)
    ends = [sample for sample in (0, track.last) if is_hanging(track, sample)]
    if not ends:
        return clip
    if ends == [track.last]:
        clip = _facing_the_wall(track)
    for sample in ends:
        if not is_braced(track, sample):
            clip = _braced(clip, track, sample)
    return clear_of_the_wall(clip, skeleton)


def clear_of_the_wall(clip: Clip, skeleton: Skeleton, free: bool = False) -> Clip:
    """Draws the body back from the wall. The hands stay, and so do braced feet."""
    track, size = Track(clip, skeleton), skeleton.size
    grips = [grip_of(track, end) for end in (0, track.last) if is_hanging(track, end)]
    if not grips:
        return clip
    nearest = (
        min(grip.y for grip in grips) + ((FREE_HIPS if free else BRACED_HIPS).y + _LEEWAY) * size
    )
    edge = grips[0].z if len(grips) == 1 else math.inf

    def cleared(pose: Pose, _time: float) -> Pose:
        below = 1.0 - ease(progress((pose.hips.z - edge) / size, *_OVER_THE_EDGE))
        back = max(0.0, pose.hips.y - nearest) * below
        if not back:
            return pose
        figure = Figure(skeleton, pose)
        ends = {limb: figure.positions[limb.end] for limb in (HANDS if free else HANDS + FEET)}
        figure.shift(Vector((0.0, -back, 0.0)))
        for _ in range(3):  # straight arms can only swing, and so lift the body
            short = max(
                (ends[hand] - figure.positions[hand.upper]).length
                - skeleton.limb_length(hand) * _LONGEST_ARM
                for hand in HANDS
            )
            figure.shift(UP * min(max(0.0, short), back / 3))
        for limb, end in ends.items():
            ik.reach(figure, limb, end)
        return figure.pose()

    return with_poses(clip, cleared)


def _facing_the_wall(track: Track) -> Clip:
    """Takes a turn towards the wall out of the clip, since the move makes the real one."""
    yaws = [0.0] * (track.last + 1)
    for index in reversed(range(track.last)):
        rotations = track.figures[index].rotations
        yaw = yaw_of(UP.cross(rotations[HIPS] @ RIGHT + rotations[UPPER_CHEST] @ RIGHT))
        yaws[index] = yaws[index + 1] + shortest_turn(yaws[index + 1], yaw)
    if abs(yaws[0]) < math.pi / 2:
        return track.clip

    def unturned(pose: Pose, time: float) -> Pose:
        index = track.index(time)
        # The body keeps its own small twists, which the hands on the edge depend on.
        beyond = math.copysign(max(0.0, abs(yaws[index]) - math.pi / 4), yaws[index])
        return pose.placed(ZERO, yaw_rotation(-beyond))._replace(hips=pose.hips)

    return with_poses(track.clip, unturned)


def _braced(clip: Clip, track: Track, sample: int) -> Clip:
    """Brings the feet to the wall at one end of the clip."""
    skeleton, when = track.skeleton, track.times[sample]
    hang = Track(retarget(built_in_clip("hang_braced"), REFERENCE, skeleton), skeleton)
    braced = hang.clip.poses[0].placed(grip_of(track, sample) - grip_of(hang, 0), yaw_rotation(0.0))
    seconds = min(_BRACING_SECONDS, clip.duration / 2)

    def blended(pose: Pose, time: float) -> Pose:
        own = Figure(skeleton, pose)
        figure = Figure(
            skeleton, pose.mixed(braced, ease(progress(abs(time - when), seconds, 0.0)))
        )
        for hand in HANDS:
            ik.turn_end(figure, hand, own.rotations[hand.end])
            ik.reach(figure, hand, own.positions[hand.end])
        return figure.pose()

    kept = (p for p in clip.plants if not (p.limb.is_leg and p.surface is Surface.WALL))
    start, end = (0.0, track.times[1]) if sample == 0 else (track.times[-2], when)
    plants = (*kept, *(Plant(foot, start, end, Surface.WALL) for foot in FEET))
    return replace(with_poses(clip, blended), plants=plants)
