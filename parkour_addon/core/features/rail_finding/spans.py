"""Finds bars and zip lines: lying rods that hands can close round, with room to hang beneath."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from mathutils import Vector

from ...arrays import true_spans
from ...geometry import DOWN, flat, right_of
from ..rail_lines import SHORTEST_ZIP_LINE, STEEPEST_BAR
from ..rails import RailKind
from .candidate import Candidate
from .joints import Joints
from .rods import ANGLE_SLACK, SLACK, Rod, simplified
from .room import BODY, FINGERS, Room, is_most

_BAR = (0.03, 0.15, 0.6)  # the least and the greatest thickness, and the least length
_ZIP_LINE = (0.004, 0.08, SHORTEST_ZIP_LINE)
_LEVEL = math.radians(STEEPEST_BAR)  # a bar slopes by less
_GENTLEST, _STEEPEST = math.radians(3.0), math.radians(45.0)  # of a zip line, from end to end
_CORNER = math.radians(25.0)  # a rod that turns by more, seen from above, is two
_WOBBLE = 0.03  # a smaller bend makes no corner
_ROOM_UNDER = 2.0
_BODY_DEPTHS = (0.4, 0.75, 1.1, 1.45)  # of the spheres that stand for a hanging body
_DECK_ASIDE, _DECK_DEPTH = 0.35, 1.2  # a rod with a floor this near to the chest is a handrail
_BAR_SPACING, _CABLE_SPACING = 0.08, 0.25  # between the places that are tried
_SHORTEST_GRIP = 0.5  # of a bar, between its posts
_SHORTEST_RIDE = 3.0  # of a zip line, with room beneath
_SLAT_GAP = 0.15  # three rods with smaller gaps between them are a deck or a grating
_SAME_STOCK = 1.15  # the members of a frame differ in thickness by a smaller factor
_AT_THE_END = 0.2  # a joint this near to a rod's end is a corner


def spans_of(rod: Rod, joints: Joints, room: Room) -> Iterator[Candidate]:
    if not (rod.fits(*_BAR) or rod.fits(*_ZIP_LINE)):
        return
    for part in _between_corners(rod):
        is_sloping = _GENTLEST - ANGLE_SLACK / 2 <= part.slope <= _STEEPEST + ANGLE_SLACK
        if is_sloping and part.fits(*_ZIP_LINE):
            yield from _zip_line(part, room)
        elif part.fits(*_BAR):
            bars = list(_bars(part, room))
            if bars and not (_is_in_a_frame(rod, joints) or joints.is_in_a_row(rod, _SLAT_GAP)):
                yield from bars


def _between_corners(rod: Rod) -> Iterator[Rod]:
    if len(rod.line) == 2:
        yield rod
        return
    plan = simplified(list(map(flat, rod.line)), _WOBBLE)
    turns = zip(plan, plan[1:], plan[2:], strict=False)
    corners = [at for before, at, after in turns if (at - before).angle(after - at, 0.0) > _CORNER]
    cuts = [index for index, point in enumerate(rod.line) if flat(point) in corners]
    for first, last in pairwise((0, *cuts, len(rod.line) - 1)):
        line = rod.line[first : last + 1]
        if len(line) > 1:
            yield replace(rod, line=line if line[0].z <= line[-1].z else line[::-1])


def _zip_line(rod: Rod, room: Room) -> Iterator[Candidate]:
    """All of the cable that is in the open. The rider lets go where the room beneath it ends."""
    places = rod.places(_CABLE_SPACING)
    step = rod.length / len(places)
    rides = true_spans([_can_hang(place, way, rod, room) for place, way in places])
    if any((last - first) * step >= _SHORTEST_RIDE for first, last in rides):
        is_held = [room.is_ringed(*each, rod.radius + FINGERS) for each in places]
        if is_most(is_held):
            line = rod.line[::-1]
            yield Candidate(RailKind.ZIP_LINE, line, rod.thickness / 2, rod.colliders)


def _bars(rod: Rod, room: Room) -> Iterator[Candidate]:
    places = rod.places(_BAR_SPACING)
    step, steepest = rod.length / len(places), math.sin(_LEVEL + ANGLE_SLACK)
    is_level = [abs(way.z) <= steepest for _, way in places]
    is_free = [e and _can_hang(*at, rod, room) for e, at in zip(is_level, places, strict=True)]
    for first, last in true_spans(is_free):
        is_held = [room.is_ringed(*each, rod.radius + FINGERS) for each in places[first:last]]
        # The body keeps its distance from a post, but the hands go right up to it.
        start, end = first * step - BODY, last * step + BODY
        level = next(each for each in true_spans(is_level) if each[0] <= first < each[1])
        start, end = max(start, level[0] * step), min(end, level[1] * step)
        if is_most(is_held) and end - start >= _SHORTEST_GRIP:
            line = rod.part(start, end).line
            normal = right_of(line[-1] - line[0]).normalized()
            yield Candidate(RailKind.BAR, line, rod.thickness / 2, rod.colliders, normal)


def _can_hang(place: Vector, way: Vector, rod: Rod, room: Room) -> bool:
    under = rod.radius + FINGERS
    if room.touches(place + DOWN * _BODY_DEPTHS[0], BODY):
        return False
    if room.ray(place + DOWN * (2 * under), DOWN, _ROOM_UNDER / SLACK - 2 * under):
        return False
    side, chest = right_of(way).normalized() * _DECK_ASIDE, place + DOWN * BODY
    if any(room.ray(chest + each, DOWN, _DECK_DEPTH) for each in (side, -side)):
        return False
    return not any(room.touches(place + DOWN * depth, BODY) for depth in _BODY_DEPTHS[1:])


def _is_in_a_frame(rod: Rod, joints: Joints) -> bool:
    """Whether it is square, and meets uprights of the same stock at their ends."""

    def is_jamb(other: Rod, place: Vector) -> bool:
        thin, thick = sorted((rod.thickness, other.thickness))
        is_alike = other.is_upright and other.is_square and thick < _SAME_STOCK * thin
        return is_alike and any((other.line[e] - place).length < _AT_THE_END for e in (0, -1))

    return rod.is_square and sum(is_jamb(*each) for each in joints.near(rod).items()) > 1
