"""Splits a raw capture into the moves and the strides that it holds.

Each part is turned to head along +Y where it happens, and begins over the origin.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from ..animation.clip import Clip
from ..animation.gait_change import yaws
from ..animation.humanoid import FEET, HIPS
from ..animation.plants import hanging_ends, with_detected_plants
from ..animation.pose import Pose
from ..animation.track import Track
from ..arrays import true_spans
from ..geometry import UP, ZERO, flat, shortest_turn, yaw_of, yaw_rotation
from .clip_names import other_activity
from .proposal import MARGIN_SECONDS
from .recognition import ClipFeatures, first_floor
from .slots import ClipSlot, Verdict, named_slot, recognise
from .travel import moved, turned

# Lengths are in metres, for a character of size 1.
_SHORTEST_TAKE = 4.0  # seconds
_SHORTEST_PATH = 3.0  # a clip that covers less ground holds one move
_STRAIGHT = 0.8  # of its path: how far a straight take ends from its start
_OFF_THE_FLOOR = 0.2  # no stride takes both feet this far from the floor
_LOW = 0.5  # of the hips' standing height: lower ones are in a roll or a slide
_ON_ONE_TOP = 0.12  # footfalls that differ by less in height
_LONGEST_PERCH = 0.8  # seconds: after a longer stay on a top, leaving it is another move
_SAME_MOVE = 0.3  # seconds on the ground between two flights
_RUN_UP, _RUN_OUT = 0.8, 0.6  # seconds that are kept on each side of a move
_SHORTEST_WAY = 0.5  # a move that goes less far is headed the way that it faces
_STRIDE_SECONDS = (0.4, 1.8)
_SHORTEST_STRIDE = 0.5
_MOST_VEER = 0.6  # radians, between the way that a stride goes and the way that it faces
_UNSTEADIEST = 2.5  # a stride's loop gap, plus its turn as a share of that


class Part(NamedTuple):
    clip: Clip
    verdict: Verdict
    start: float  # seconds into the take


def is_a_take(track: Track) -> bool:
    """Whether it is long, and goes about on foot."""
    is_long = track.clip.duration > _SHORTEST_TAKE and not hanging_ends(track)
    return is_long and _path_length(track) > _SHORTEST_PATH * track.skeleton.size


def wanders(track: Track) -> bool:
    """A take that turns about cannot be one move."""
    return flat(track.hips[-1] - track.hips[0]).length < _path_length(track) * _STRAIGHT


def _path_length(track: Track) -> float:
    places = track.hips[:: track.index(_SAME_MOVE) or 1]
    return sum(flat(after - before).length for before, after in pairwise(places))


def parts_of(track: Track, slots: Sequence[ClipSlot]) -> list[Part]:
    """Those that are recognised: every move, and the steadiest stride of each gait."""
    if other_activity(track.clip.name):
        return []
    spans = _moves(track)
    moves = [_move(track, *span, spans, slots) for span in spans]
    return [part for part in (*moves, *_strides(track, spans, slots)) if part.verdict.slot]


def _moves(track: Track) -> list[tuple[int, int]]:
    """The samples between which the body is off its floor, or down on it."""
    size, standing = track.skeleton.size, track.skeleton.offsets[HIPS].z
    floors = _floors(track)
    is_busy = [
        abs(sole - floor) > _OFF_THE_FLOOR * size or hips.z - floor < standing * _LOW
        for sole, hips, floor in zip(track.lowest, track.hips, floors, strict=True)
    ]
    spans: list[tuple[int, int]] = []
    for first, after in true_spans(is_busy):
        if spans and (first - spans[-1][1]) * track.times[1] < _SAME_MOVE:
            first = spans.pop()[0]
        spans.append((first, min(after, track.last)))
    return spans


def _floors(track: Track) -> list[float]:
    """At each sample, the height of the last ground that the body has stayed on."""
    slack, stay = _ON_ONE_TOP * track.skeleton.size, track.index(_LONGEST_PERCH)
    floor, floors = min(track.lowest[:stay]), []
    for sample, sole in enumerate(track.lowest):
        ahead = track.lowest[sample : sample + stay]
        is_new = abs(sole - floor) > slack and len(ahead) > stay // 3
        if is_new and abs(min(ahead) - sole) < slack / 3 and median(ahead) - sole < slack:
            floor = min(ahead)
        floors.append(floor)
    return floors


def _move(
    track: Track, first: int, last: int, spans: list[tuple[int, int]], slots: Sequence[ClipSlot]
) -> Part:
    """The take's name counts for a move that agrees with it, and is ignored for any other."""
    times, size = track.times, track.skeleton.size
    start = max(
        [0.0, times[first] - _RUN_UP, *(times[b] + MARGIN_SECONDS for _, b in spans if b < first)]
    )
    end = min(
        [
            times[-1],
            times[last] + _RUN_OUT,
            *(times[a] - MARGIN_SECONDS for a, _ in spans if a > last),
        ]
    )
    way = flat(track.hips[last] - track.hips[first])
    heading = yaw_of(way) if way.length > _SHORTEST_WAY * size else yaws(track)[first]
    if abs(shortest_turn(yaws(track)[track.index(start)], heading)) > math.pi / 2:
        return Part(track.clip, Verdict(None, "It goes backwards."), start)
    part = _placed(track, turned(_cut(track, start, end), -heading))
    verdict = recognise(track.clip.name, part, slots)
    return Part(part.clip, verdict if verdict.slot else recognise("", part, slots), start)


def _strides(
    track: Track, moves: list[tuple[int, int]], slots: Sequence[ClipSlot]
) -> Iterator[Part]:
    named, found = named_slot(track.clip.name, slots), dict[ClipSlot, list[tuple[float, Part]]]()
    name = track.clip.name if named and named.has_stride else ""
    angles = yaws(track)
    strikes = [plant.start for plant in track.clip.plants if plant.limb is FEET[0]]
    for start, end in pairwise(strikes):
        first, last = track.index(start), track.index(end)
        way = flat(track.hips[last] - track.hips[first])
        is_stride = _STRIDE_SECONDS[0] < end - start < _STRIDE_SECONDS[1]
        is_stride = is_stride and way.length > _SHORTEST_STRIDE * track.skeleton.size
        if not is_stride or any(a < last and b > first for a, b in moves):
            continue
        turn, facing = angles[last] - angles[first], (angles[last] + angles[first]) / 2
        if abs(shortest_turn(facing, yaw_of(way))) > _MOST_VEER:  # backwards or sideways
            continue
        straight = _straightened(_cut(track, start, end), yaw_of(way), turn)
        stride = _placed(track, straight)
        verdict = recognise(name, stride, slots)
        if verdict.slot and verdict.slot.has_stride:
            unsteadiness = ClipFeatures(stride).loop_gap + abs(turn) / _MOST_VEER
            part = Part(stride.clip, verdict, start)
            found.setdefault(verdict.slot, []).append((unsteadiness, part))
    for rated in found.values():
        # The slower half are those in which it sets off or pulls up.
        usual = median(_speed(part.clip) for _, part in rated)
        brisk = (each for each in rated if _speed(each[1].clip) >= usual)
        unsteadiness, best = min(brisk, key=lambda each: each[0])
        if unsteadiness < _UNSTEADIEST:
            yield best


def _speed(clip: Clip) -> float:
    return clip.travel.length / clip.duration


def _cut(track: Track, start: float, end: float) -> Clip:
    return track.clip.trimmed(start / track.clip.duration, end / track.clip.duration)


def _straightened(clip: Clip, heading: float, turn: float) -> Clip:
    """Unbends a stride that was run round a curve. `heading` is the one halfway through."""
    poses: list[Pose] = []
    for index, pose in enumerate(clip.poses):
        back = yaw_rotation(-heading - turn * (index / (len(clip.poses) - 1) - 0.5))
        step = back @ (pose.hips - clip.poses[max(0, index - 1)].hips)
        hips = poses[-1].hips + step if poses else pose.hips
        poses.append(pose.placed(ZERO, back)._replace(hips=hips))
    return replace(clip, poses=tuple(poses))


def _placed(take: Track, clip: Clip) -> Track:
    """Over the origin, and on the floor that it begins on."""
    floor = first_floor(Track(clip, take.skeleton))
    clip = moved(clip, -flat(clip.poses[0].hips) - UP * floor)
    return Track(with_detected_plants(clip, take.skeleton), take.skeleton)
