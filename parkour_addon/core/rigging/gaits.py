"""Turns a user's clip, which has its travel and its plants, into a loop or a step cycle."""

from dataclasses import replace

from mathutils import Quaternion

from ..animation.clip import Clip, Plant, Surface, sample_times
from ..animation.humanoid import FEET, Limb
from ..animation.limb_colliders import sole_points
from ..animation.pose import Pose
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..arrays import true_spans
from ..errors import ParkourError
from ..geometry import FORWARD, UP, ZERO, flat, yaw_of
from .travel import moved, turned

SOLE_DOWN = 0.035  # metres at size 1: a sole this near to the floor is on it
_SHORTEST_STRIDE = 0.2  # metres at size 1: less is shuffling on the spot
_SHORTEST_SWING = 0.1  # seconds: a foot that lifts for less has only bounced
_OPEN_STRIDE = 0.4  # of how far the feet pass each other: the most that a cycle's ends differ
_LATE_STRIKE = 0.8  # a plant that starts after this share of a cycle is early in the next


def standing_loop(clip: Clip, skeleton: Skeleton) -> Clip:
    """A loop over the origin, with the soles on the floor."""
    track = Track(looped(clip), skeleton)
    centre = sum(track.hips, ZERO) / len(track.hips)
    return moved(track.clip, -flat(centre) - UP * min(track.lowest))


def step_cycle(clip: Clip, skeleton: Skeleton) -> Clip:
    """One stride in place, from the moment when the left foot comes down."""
    travel = clip.travel
    if travel.length < _SHORTEST_STRIDE * skeleton.size:
        raise ParkourError(f'"{clip.name}" covers no ground. Choose a walk or a run.')
    clip = turned(clip, -yaw_of(travel))
    strikes = [start for start, _ in _stances(Track(clip, skeleton), FEET[0]) if start > 0.0]
    if len(strikes) > 1:  # of several strides, the middle one is the steadiest
        middle = (len(strikes) - 1) // 2
        clip = clip.trimmed(strikes[middle] / clip.duration, strikes[middle + 1] / clip.duration)
    stride = clip.poses[-1].hips.y - clip.poses[0].hips.y
    if stride < _SHORTEST_STRIDE * skeleton.size:
        raise ParkourError(f'"{clip.name}" has no steady stride. Choose a walk or a run.')
    left, right = (Track(clip, skeleton).contacts[foot.name] for foot in FEET)
    leads = [own.y - other.y for own, other in zip(left, right, strict=True)]
    if abs(leads[-1] - leads[0]) > (max(leads) - min(leads)) * _OPEN_STRIDE:
        raise ParkourError(f'"{clip.name}" ends in mid-stride. Choose a clip with a whole stride.')
    cycle = looped(clip)
    if len(strikes) == 1:
        times = ((time + strikes[0]) % cycle.duration for time in sample_times(cycle.duration))
        cycle = replace(cycle, poses=tuple(map(cycle.sample, times)))

    track = Track(cycle, skeleton)
    centre = flat(sum(track.hips[1:], ZERO)) / track.last
    cycle = moved(cycle, -centre - UP * min(track.lowest))
    walked = Track(moved(cycle, ZERO, FORWARD * (stride / cycle.duration)), skeleton)
    plants = tuple(_stance(walked, foot) for foot in FEET)
    return replace(cycle, plants=plants, stride=stride)


def _stance(track: Track, foot: Limb) -> Plant:
    """The foot's one plant in a cycle. It may run on past the end."""
    stances, duration = _stances(track, foot), track.clip.duration
    if not stances:
        raise ParkourError(
            f'The {foot.name.replace("_", " ")} never comes down in "{track.clip.name}". '
            "Choose a clip with a whole stride in it."
        )
    if len(stances) > 1 and stances[0][0] == 0.0 and stances[-1][1] == track.times[-1]:
        stances.append((stances[-1][0], duration + stances[0][1]))
    start, end = max(stances, key=lambda stance: stance[1] - stance[0])
    shift = duration if start > duration * _LATE_STRIKE else 0.0
    return Plant(foot, start - shift, end - shift, Surface.FLOOR)


def _stances(track: Track, foot: Limb) -> list[tuple[float, float]]:
    """When the heel or the ball is on the floor, and the body is overtaking it."""
    heights = [min(point.z for point in sole_points(each, foot)[:2]) for each in track.figures]
    ahead = [track.contact_from_hips(foot, index).y for index in range(track.last + 1)]
    floor = min(heights) + SOLE_DOWN * track.skeleton.size
    down = [heights[i] < floor and ahead[i + 1] < ahead[i] for i in range(track.last)]
    stances: list[tuple[float, float]] = []
    for first, last in true_spans(down):
        start, end = track.times[first], track.times[last]
        if stances and start - stances[-1][1] < _SHORTEST_SWING:
            start = stances.pop()[0]
        stances.append((start, end))
    return stances


def looped(clip: Clip) -> Clip:
    """Spreads the gap between its ends over the whole clip, travel included."""
    first, last = clip.poses[0], clip.poses[-1]
    gaps = last.turns_to(first)

    def closed(pose: Pose, time: float) -> Pose:
        share = min(1.0, time / clip.duration)
        turns = zip(gaps, pose.rotations, strict=True)
        rotations = tuple(Quaternion().slerp(gap, share) @ own for gap, own in turns)
        return Pose(pose.hips + (first.hips - last.hips) * share, rotations, pose.curls)

    return clip.with_poses(closed)
