"""A clip's heading and origin, and the travel of one that was made in place."""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from statistics import median

from mathutils import Vector

from ..animation.clip import Clip
from ..animation.humanoid import FEET, HANDS, HEAD
from ..animation.plants import grip_of, is_hanging
from ..animation.pose import Pose
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..geometry import FORWARD, RIGHT, UP, ZERO, flat, shortest_turn, yaw_of, yaw_rotation

# Lengths and speeds for a character of size 1.
_IN_PLACE = 0.15
_JOURNEY = 0.6
_SLOWEST_BELT = 0.2
_RESTING_FOOT = 0.06  # the most that it is above its own lowest point
_OFF_THE_FLOOR = 0.25
_VEER = math.radians(15.0)  # a clip this near to an axis was made along it
_GLANCE = math.radians(65.0)  # how far a head or a stance may be from the heading


def with_poses(clip: Clip, change: Callable[[Pose, float], Pose]) -> Clip:
    """`change` is given each pose and its time."""
    step = clip.duration / (len(clip.poses) - 1)
    return replace(clip, poses=tuple(change(p, i * step) for i, p in enumerate(clip.poses)))


def moved(clip: Clip, offset: Vector, velocity: Vector = ZERO) -> Clip:
    return with_poses(clip, lambda p, time: p._replace(hips=p.hips + offset + velocity * time))


def turned(clip: Clip, yaw: float) -> Clip:
    return with_poses(clip, lambda pose, _: pose.placed(ZERO, yaw_rotation(yaw)))


def normalised(clip: Clip, skeleton: Skeleton) -> Clip:
    """Begins over the origin and heads along +Y. A clip with a hang has its wall that way."""
    track = Track(clip, skeleton)
    floor = min(track.lowest)
    lift = -floor if abs(floor) > _OFF_THE_FLOOR * skeleton.size else 0.0
    return turned(moved(clip, UP * lift - flat(track.hips[0])), -_heading(track))


def with_travel(clip: Clip, skeleton: Skeleton) -> Clip:
    """A clip made in place moves on, at the speed that brings its planted limbs to rest."""
    track, size = Track(clip, skeleton), skeleton.size
    travel = track.hips[-1] - track.hips[0]
    on_a_wall = is_hanging(track, 0) and is_hanging(track, track.last)
    if on_a_wall:
        travel = grip_of(track, track.last) - grip_of(track, 0)
    if (travel if on_a_wall else flat(travel)).length > _IN_PLACE * size:
        return clip
    belt = _belt_velocity(track, on_a_wall)
    return moved(clip, ZERO, -belt) if belt.length > _SLOWEST_BELT * size else clip


def without_travel(clip: Clip, skeleton: Skeleton) -> Clip:
    """For a move that the capsule carries, however unevenly the clip covers its own ground."""
    if flat(clip.poses[-1].hips - clip.poses[0].hips).length < _IN_PLACE * skeleton.size:
        return clip
    return with_poses(clip, lambda pose, _: pose._replace(hips=UP * pose.hips.z))


def _belt_velocity(track: Track, on_a_wall: bool) -> Vector:
    """How the ground or the wall slides by, going by the limbs that are on it."""
    velocities = []
    for limb in HANDS if on_a_wall else FEET:
        path = track.contacts[limb.name]
        floor = min(point.z for point in path) + _RESTING_FOOT * track.skeleton.size
        for index, (before, after) in enumerate(pairwise(path)):
            velocity = (after - before) / track.times[1]
            if on_a_wall or (max(before.z, after.z) < floor and before.z <= track.lowest[index]):
                velocities.append(velocity if on_a_wall else flat(velocity))
    return (
        Vector([median(v[axis] for v in velocities) for axis in range(3)]) if velocities else ZERO
    )


def _heading(track: Track) -> float:
    """Never from the hips' own yaw: a fighting stance or a fall turns them far aside."""
    for sample in (0, track.last):
        if is_hanging(track, sample):
            left, right = (track.contacts[hand.name][sample] for hand in HANDS)
            return _snapped(yaw_of(UP.cross(right - left)))
    # From ear to ear stays level while the head nods or the body rolls forwards.
    ears = sum((figure.rotations[HEAD] @ RIGHT for figure in track.figures), ZERO)
    gaze = UP.cross(ears) / len(track.figures)
    if gaze.length < 0.4:  # it spins
        gaze = flat(track.figures[0].rotations[HEAD] @ FORWARD)
    travel = flat(track.hips[-1] - track.hips[0])
    faces_its_way = abs(shortest_turn(yaw_of(gaze), yaw_of(travel))) < _GLANCE
    if travel.length > _JOURNEY * track.skeleton.size and faces_its_way:
        return _snapped(yaw_of(travel))
    return _snapped(yaw_of(gaze), _GLANCE) if abs(yaw_of(gaze)) > _GLANCE else 0.0


def _snapped(yaw: float, within: float = _VEER) -> float:
    aside = math.remainder(yaw, math.pi / 2)
    return yaw - aside if abs(aside) < within else yaw
