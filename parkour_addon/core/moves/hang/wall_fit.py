"""Fits a user's climbing clip to the hang that the level was checked for.

A move on a wall must begin and end braced and facing the wall, with the trunk clear of it. Captured
clips often swing under the edge, or include a turn that the move already makes.
"""

import math
from dataclasses import replace

from mathutils import Vector

from ...animation import ik
from ...animation.built_in import built_in_clip, on_skeleton
from ...animation.clip import Clip, Plant, Surface
from ...animation.humanoid import FEET, HANDS, HIPS, UPPER_CHEST
from ...animation.plants import grip_of, hanging_ends, is_braced
from ...animation.pose import Figure, Pose
from ...animation.skeleton import Skeleton
from ...animation.track import Track
from ...features.hang import BRACED_HIPS, FREE_HIPS
from ...geometry import RIGHT, UP, ZERO, ease, progress, shortest_turn, yaw_of, yaw_rotation

_BRACING_SECONDS = 0.35  # over which free legs are brought to the wall
_LEEWAY = 0.03  # metres at size 1: the hips may be this much nearer than in the built-in hang
_OVER_THE_EDGE = (-0.5, 0.1)  # metres at size 1: as the hips rise past the edge, they may move in
_LONGEST_ARM = 0.98  # of the arm's length, so that the elbow never locks
_OWN_TWIST = math.pi / 4  # of a turn, this much is kept, since the hands on the edge depend on it


def fitted_to_wall(clip: Clip, skeleton: Skeleton) -> Clip:
    """A clip with no hang at either end is left as it is."""
    track = Track(clip, skeleton)
    ends = hanging_ends(track)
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
    grips = [grip_of(track, end) for end in hanging_ends(track)]
    if not grips:
        return clip
    hips = FREE_HIPS if free else BRACED_HIPS
    nearest = min(grip.y for grip in grips) + (hips.y + _LEEWAY) * size
    edge = grips[0].z if len(grips) == 1 else math.inf

    def cleared(pose: Pose, _time: float) -> Pose:
        below = 1.0 - ease(progress((pose.hips.z - edge) / size, *_OVER_THE_EDGE))
        back = max(0.0, pose.hips.y - nearest) * below
        if not back:
            return pose
        figure = Figure(skeleton, pose)
        ends = {limb: figure.positions[limb.end] for limb in (HANDS if free else HANDS + FEET)}
        figure.shift(Vector((0.0, -back, 0.0)))
        for _ in range(3):  # straight arms cannot stretch, so the body rises as it swings back
            short = max(
                (ends[hand] - figure.positions[hand.upper]).length
                - skeleton.limb_length(hand) * _LONGEST_ARM
                for hand in HANDS
            )
            figure.shift(UP * min(max(0.0, short), back / 3))
        for limb, end in ends.items():
            ik.reach(figure, limb, end)
        return figure.pose()

    return clip.with_poses(cleared)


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
        beyond = math.copysign(max(0.0, abs(yaws[index]) - _OWN_TWIST), yaws[index])
        return pose.placed(ZERO, yaw_rotation(-beyond))._replace(hips=pose.hips)

    return track.clip.with_poses(unturned)


def _braced(clip: Clip, track: Track, sample: int) -> Clip:
    """Brings the feet to the wall at one end of the clip."""
    skeleton, when = track.skeleton, track.times[sample]
    hang = Track(on_skeleton(built_in_clip("hang_braced"), skeleton), skeleton)
    braced = hang.clip.poses[0].placed(grip_of(track, sample) - grip_of(hang, 0), yaw_rotation(0.0))
    seconds = min(_BRACING_SECONDS, clip.duration / 2)

    def blended(pose: Pose, time: float) -> Pose:
        own = Figure(skeleton, pose)
        share = ease(progress(abs(time - when), seconds, 0.0))
        figure = Figure(skeleton, pose.mixed(braced, share))
        ik.keep_hands(figure, own)
        return figure.pose()

    kept = (p for p in clip.plants if not (p.limb.is_leg and p.surface is Surface.WALL))
    start, end = (0.0, track.times[1]) if sample == 0 else (track.times[-2], when)
    plants = (*kept, *(Plant(foot, start, end, Surface.WALL) for foot in FEET))
    return replace(clip.with_poses(blended), plants=plants)
