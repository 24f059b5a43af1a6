"""Finds when the hands and feet of a user's clip stand still."""

from dataclasses import replace
from itertools import groupby, pairwise

from .clip import Clip, Plant, Surface
from .humanoid import LIMBS, Limb
from .skeleton import Skeleton
from .track import Track

_STILL_SPEED = 0.35  # m/s at size 1
_SHORTEST_SECONDS = 0.06


def with_detected_plants(clip: Clip, skeleton: Skeleton) -> Clip:
    track = Track(clip, skeleton)
    plants = [plant for limb in LIMBS.values() for plant in _plants_of(track, limb)]
    return replace(clip, plants=tuple(plants))


def _plants_of(track: Track, limb: Limb) -> list[Plant]:
    points, size = track.contacts[limb.name], track.skeleton.size
    limit = _STILL_SPEED * size * track.times[1]
    still = [(after - before).length < limit for before, after in pairwise(points)]
    plants = []
    for is_still, run in groupby(range(len(still)), key=still.__getitem__):
        indices = list(run)
        first, last = indices[0], indices[-1] + 1
        start, end = track.times[first], track.times[last]
        # A hand that is still while the whole body is, only hangs in the air.
        bears_weight = limb.is_leg or (track.hips[last] - track.hips[first]).length > 0.1 * size
        if is_still and bears_weight and end - start >= _SHORTEST_SECONDS:
            plants.append(Plant(limb, start, end, _surface(track, limb, first)))
    return plants


def _surface(track: Track, limb: Limb, index: int) -> Surface:
    height, slack = track.contacts[limb.name][index].z, 0.15 * track.skeleton.size
    if not limb.is_leg:
        return Surface.TOP
    ends_higher = track.lowest[-1] > track.lowest[0] + slack * 2
    if ends_higher and height > track.lowest[-1] - slack:
        return Surface.TOP
    if height > track.lowest[0] + slack:
        return Surface.WALL if ends_higher else Surface.TOP
    apex = max(range(len(track.hips)), key=lambda sample: track.hips[sample].z)
    return Surface.LANDING if index > apex and not ends_higher else Surface.FLOOR
