"""Finds when the hands and feet of a user's clip stand still, and on what."""

from dataclasses import replace
from itertools import pairwise

from mathutils import Vector

from ..arrays import true_spans
from .clip import Clip, Plant, Surface
from .humanoid import FEET, HANDS, LIMBS, Limb
from .skeleton import Skeleton
from .track import Track

# Lengths are in metres and speeds in m/s, for a character of size 1.
_STILL_SPEED = 0.35  # a slower palm or sole is standing still
_SLIP = 0.22  # the share of the hips' speed at which a captured contact may still creep
_SHORTEST_SECONDS = 0.06  # a briefer stop is only a limb changing direction
_SAME_SPOT = 0.1  # a limb that stays within this has not left its hold
_HAND_ROLL = 0.7  # of that: how far a hanging hand may roll on its fingers
_LEVEL = 0.15  # heights that differ by less are one surface
_OVERHEAD = 0.65  # from the hips up to hands that the body hangs from
_PASSING = 0.35  # how far the hips go over a hand that props them up
_PUSH_OFF_SECONDS = 0.08
_BRACED = 0.25  # how far a braced foot is ahead of the hips

_Span = tuple[int, int]


def with_detected_plants(clip: Clip, skeleton: Skeleton) -> Clip:
    track = Track(clip, skeleton)
    spans = {limb: _still_spans(track, limb) for limb in LIMBS.values()}
    levels = _levels(track, spans)
    plants = [
        Plant(limb, track.times[first], track.times[last], _surface(track, limb, first, levels))
        for limb, own in spans.items()
        for first, last in own
        if limb.is_leg or _bears_weight(track, limb, (first, last), levels)
    ]
    return replace(clip, plants=tuple(sorted(plants, key=lambda plant: plant.start)))


def is_hanging(track: Track, sample: int) -> bool:
    """Whether both hands are level with each other, over the head."""
    left, right = (track.contact_from_hips(hand, sample).z / track.skeleton.size for hand in HANDS)
    return min(left, right) > _OVERHEAD and abs(left - right) < _LEVEL


def hanging_ends(track: Track) -> list[int]:
    """Those of the first and the last sample at which the body hangs."""
    return [end for end in (0, track.last) if is_hanging(track, end)]


def is_braced(track: Track, sample: int) -> bool:
    """Whether a hanging body has its feet against the wall."""
    ahead = min(track.contact_from_hips(foot, sample).y for foot in FEET)
    return ahead > _BRACED * track.skeleton.size and grip_of(track, sample).y > track.hips[sample].y


def grip_of(track: Track, sample: int) -> Vector:
    """The point between the palms."""
    left, right = (track.contacts[hand.name][sample] for hand in HANDS)
    return left.lerp(right, 0.5)


def _still_spans(track: Track, limb: Limb) -> list[_Span]:
    points, size = track.contacts[limb.name], track.skeleton.size
    slowest = _STILL_SPEED * size * track.times[1]
    still = [
        (after - before).length < slowest + _SLIP * (hips[1] - hips[0]).length
        for (before, after), hips in zip(pairwise(points), pairwise(track.hips), strict=True)
    ]
    spans = [(a, b) for a, b in true_spans(still) if (b - a) * track.times[1] > _SHORTEST_SECONDS]

    # A limb that is on its hold at either end of the clip is planted until it moves away.
    for end, inwards in ((0, 1), (track.last, -1)):
        if is_hanging(track, end) and (not limb.is_leg or is_braced(track, end)):
            way = range(track.last + 1)[::inwards]
            left = (
                i for i in way if (points[i] - points[end]).length > _SAME_SPOT * size * _HAND_ROLL
            )
            far = next(left, way[-1] + inwards) - inwards
            spans.append((min(end, far), max(end, far)))

    merged: list[_Span] = []
    for first, last in sorted(spans):
        gap = points[merged[-1][1] : first + 1] if merged else []
        if merged and all((point - gap[0]).length < _SAME_SPOT * size for point in gap):
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged


def _levels(track: Track, spans: dict[Limb, list[_Span]]) -> tuple[float, float]:
    """The heights of the ground on which the clip begins and ends."""
    steps = [(span, track.contacts[foot.name]) for foot in FEET for span in spans[foot]]
    if not steps:
        return track.lowest[0], track.lowest[-1]
    (first, _), begins = min(steps, key=lambda step: step[0][0])
    (start, last), ends = max(steps, key=lambda step: step[0][1])
    return min(begins[first].z, track.lowest[0]), min(p.z for p in ends[start : last + 1])


def _bears_weight(track: Track, hand: Limb, span: _Span, levels: tuple[float, float]) -> bool:
    """Whether a still hand holds the body up, or is only at rest in the air."""
    (first, last), size = span, track.skeleton.size
    ends, hangs = (0, track.last), hanging_ends(track)
    if any(end in span for end in hangs):
        return True
    grounds = [level for level, end in zip(levels, ends, strict=True) if end not in hangs]
    if any(abs(track.contacts[hand.name][first].z - z) < _SAME_SPOT * size for z in grounds):
        return True
    # An arm that swings back in a stride is still too, but then the feet are on the ground.
    # Hands that push off ahead of the body let go just as the feet rise.
    is_ahead = track.contact_from_hips(hand, first).y > _PASSING * size
    soles = track.lowest[first : last + 1 + is_ahead * round(_PUSH_OFF_SECONDS / track.times[1])]
    is_carried = any(all(abs(sole - z) > _LEVEL * 2 * size for z in grounds) for sole in soles)
    return is_carried and (track.hips[last] - track.hips[first]).length > _PASSING * size


def _surface(track: Track, limb: Limb, index: int, levels: tuple[float, float]) -> Surface:
    height, slack = track.contacts[limb.name][index].z, _LEVEL * track.skeleton.size
    floor, final = levels
    starts_hanging, ends_hanging = is_hanging(track, 0), is_hanging(track, track.last)
    if not limb.is_leg and (starts_hanging or ends_hanging):
        return Surface.TOP
    on_floor = abs(height - floor) < slack and not starts_hanging
    on_final = abs(height - final) < slack and not ends_hanging
    ends_higher = final > floor + slack * 1.5
    if on_final and ends_higher:
        return Surface.TOP
    if on_floor or on_final:
        apex = max(range(track.last + 1), key=lambda sample: track.hips[sample].z)
        return Surface.LANDING if on_final and (index > apex or not on_floor) else Surface.FLOOR
    meets_a_wall = ends_higher or starts_hanging or ends_hanging
    return Surface.WALL if limb.is_leg and meets_a_wall else Surface.TOP
