"""A clip's heading and origin, and the travel of one that was made in place."""

import math
from itertools import pairwise
from statistics import median

from mathutils import Vector

from ..animation.clip import Clip
from ..animation.humanoid import FEET, HANDS, HEAD
from ..animation.plants import grip_of, hanging_ends
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..geometry import FORWARD, RIGHT, UP, ZERO, flat, shortest_turn, yaw_of, yaw_rotation

# Lengths are in metres and speeds in m/s, for a character of size 1.
_IN_PLACE = 0.15  # a clip that travels less than this was made in place
_JOURNEY = 0.6  # a clip that travels further than this shows its heading by its travel
_SLOWEST_TREADMILL = 0.2  # planted limbs that slide more slowly are only unsteady
_RESTING_FOOT = 0.06  # a foot this near to its own lowest point is on the ground
_OFF_THE_FLOOR = 0.25  # a clip whose soles stay further from Z = 0 was made on another floor
_VEER = math.radians(15.0)  # a clip this near to an axis was made along it
_GLANCE = math.radians(65.0)  # how far the head may look away from the heading
_STEADY_GAZE = 0.4  # the length of the mean gaze; a shorter one means that the body spins


def moved(clip: Clip, offset: Vector, velocity: Vector = ZERO) -> Clip:
    return clip.with_poses(lambda p, time: p._replace(hips=p.hips + offset + velocity * time))


def turned(clip: Clip, yaw: float) -> Clip:
    return clip.with_poses(lambda pose, _: pose.placed(ZERO, yaw_rotation(yaw)))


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
    on_a_wall = hanging_ends(track) == [0, track.last]
    if on_a_wall:
        travel = grip_of(track, track.last) - grip_of(track, 0)
    if (travel if on_a_wall else flat(travel)).length > _IN_PLACE * size:
        return clip
    treadmill = _treadmill_velocity(track, on_a_wall)
    return moved(clip, ZERO, -treadmill) if treadmill.length > _SLOWEST_TREADMILL * size else clip


def without_travel(clip: Clip, skeleton: Skeleton) -> Clip:
    """For a move that the capsule carries, however unevenly the clip covers its own ground."""
    if clip.travel.length < _IN_PLACE * skeleton.size:
        return clip
    return clip.with_poses(lambda pose, _: pose._replace(hips=UP * pose.hips.z))


def _treadmill_velocity(track: Track, on_a_wall: bool) -> Vector:
    """How the ground or the wall slides by, going by the limbs that are on it."""
    velocities = []
    for limb in HANDS if on_a_wall else FEET:
        path = track.contacts[limb.name]
        floor = min(point.z for point in path) + _RESTING_FOOT * track.skeleton.size
        for index, (before, after) in enumerate(pairwise(path)):
            velocity = (after - before) / track.times[1]
            if on_a_wall or (max(before.z, after.z) < floor and before.z <= track.lowest[index]):
                velocities.append(velocity if on_a_wall else flat(velocity))
    return Vector([median(axis) for axis in zip(*velocities, strict=True)]) if velocities else ZERO


def _heading(track: Track) -> float:
    """The hips' own yaw is no guide, since a fighting stance or a fall turns them far aside."""
    if ends := hanging_ends(track):
        left, right = (track.contacts[hand.name][ends[0]] for hand in HANDS)
        return _snapped(yaw_of(UP.cross(right - left)))
    # The line from ear to ear stays level while the head nods or the body rolls forwards.
    ears = sum((figure.rotations[HEAD] @ RIGHT for figure in track.figures), ZERO)
    gaze = UP.cross(ears) / len(track.figures)
    if gaze.length < _STEADY_GAZE:
        gaze = flat(track.figures[0].rotations[HEAD] @ FORWARD)
    travel = flat(track.hips[-1] - track.hips[0])
    faces_its_way = abs(shortest_turn(yaw_of(gaze), yaw_of(travel))) < _GLANCE
    if travel.length > _JOURNEY * track.skeleton.size and faces_its_way:
        return _snapped(yaw_of(travel))
    return _snapped(yaw_of(gaze), _GLANCE) if abs(yaw_of(gaze)) > _GLANCE else 0.0


def _snapped(yaw: float, within: float = _VEER) -> float:
    aside = math.remainder(yaw, math.pi / 2)
    return yaw - aside if abs(aside) < within else yaw
