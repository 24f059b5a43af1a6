"""Finds pipes and ropes: upright rods that are not the posts of something."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from mathutils import Vector

from ...geometry import DOWN, UP, flat, heading, right_of
from ..chaining import chain_from, followers_of
from ..network import kd_tree
from ..rail_lines import THICKEST_ROPE
from ..rails import RailKind
from .candidate import Candidate
from .joints import Joints
from .rods import ANGLE_SLACK, Rod, simplified
from .room import BODY, FINGERS, Room, is_most

_PIPE = (0.04, 0.25, 2.0)  # the least and the greatest thickness, and the least length
_ROPE = (0.008, THICKEST_ROPE, 2.0)
_MOST_LEAN = math.radians(20.0)
_LONGEST_BEND = 0.85  # a pipe goes on after a bend that is no longer than this
_SAME_STOCK = 1.4  # the runs of one pipe differ in thickness by a smaller factor
_STRAIGHT = 0.01
_SPACING = 0.3  # between the places that are tried
_WALL_REACH = 0.45  # a wall this near to a pipe's surface decides the climber's side
_BESIDE = 0.1  # from a rod's surface to the rays that look past it
_SAME_WALL = math.cos(math.radians(20.0))
_SHEER = 0.45  # a wall's normal has less Z than this
_FLUSH = 0.008  # a square rod with a smaller gap behind it is a trim or a pilaster
_NO_SWING = 0.2  # a rod with a smaller gap to a wall cannot swing
_KNOT = 0.07  # what stands out further from a rope holds it
_ANCHOR, _CLEAR_OF_THE_FLOOR = 0.4, 0.04  # at the top of a rope, and under its lower end
_CLIMBER = 0.35  # from a rod's surface to the middle of the body
_AT_THE_END = 0.35  # a joint this near to a pipe's end is with a gutter or a main
_SHORTEST_TIE = 0.25  # uprights that are joined across less than this are pipes on one bracket
_PICKET_GAP = 0.3  # three uprights with smaller gaps are a fence, unless they are pipes on a wall
_SHELF_OUT, _SHELF_GAP, _FEWEST_SHELVES = 0.15, 0.75, 3  # a pipe passes no such close boards
_COMPASS = [heading(math.pi + turn * math.tau / 8) for turn in (0, 4, 2, 6, 1, 3, 5, 7)]


class _Wall(NamedTuple):
    normal: Vector
    distance: float  # from the rod's axis


def through_bends(rods: Sequence[Rod], room: Room) -> list[Rod]:
    """Joins each upright to the one that carries it on, after an offset round a ledge."""
    tree, bends = kd_tree([rod.line[0] for rod in rods]), []
    for lower in rods:
        for start, index, apart in tree.find_range(lower.line[-1], _LONGEST_BEND):
            upper, top = rods[index], lower.line[-1]
            thin, thick = sorted((lower.thickness, upper.thickness))
            # After a square bend, a run starts lower than the last one ends.
            rises = (
                start.z > max(top.z - thick - _STRAIGHT * 2, lower.middle.z)
                and upper.middle.z > top.z
            )
            between = (top.lerp(start, share) for share in (0.25, 0.5, 0.75))
            is_joined = (room.touches(each, lower.radius + 2 * FINGERS) for each in between)
            if rises and thick < _SAME_STOCK * thin and all(is_joined):
                bends.append((apart, lower, upper))
    bends.sort(key=lambda each: each[0])
    following = followers_of((lower, upper) for _, lower, upper in bends)
    followers = set(following.values())
    chains = (chain_from(rod, following) for rod in rods if rod not in followers)
    return [_joined(parts) if len(parts) > 1 else parts[0] for parts in chains]


def _joined(parts: list[Rod]) -> Rod:
    longest_first = sorted(parts, key=lambda part: -part.length)
    points = [point for part in parts for point in part.line]
    for lower, upper in pairwise(points):
        upper.z = max(upper.z, lower.z)
    colliders = dict.fromkeys(index for part in longest_first for index in part.colliders)
    line = tuple(simplified(points, _STRAIGHT))
    return replace(longest_first[0], line=line, colliders=tuple(colliders))


def upright_rails(rod: Rod, joints: Joints, room: Room) -> list[Candidate]:
    is_upright = math.pi / 2 - rod.slope <= _MOST_LEAN + ANGLE_SLACK
    if not (is_upright and (rod.fits(*_PIPE) or rod.fits(*_ROPE))):
        return []
    places = rod.places(_SPACING)
    walls = _walls(rod, [place for place, _ in places], room)
    normal = _climbers_side(rod, [place for place, _ in places], walls, room)
    if normal is None or not _can_be_held(rod, places, normal, walls, room):
        return []
    is_rope = rod.fits(*_ROPE) and _hangs_free(rod, walls, room)
    if not (is_rope or rod.fits(*_PIPE)):
        return []
    if (rod.is_square or not walls) and joints.is_in_a_row(rod, _PICKET_GAP):
        return []
    may_end_in_a_joint = is_rope or bool(walls)
    if _is_tied(rod, joints, may_end_in_a_joint) or _has_shelves(rod, room):
        return []
    if rod.is_square and not may_end_in_a_joint and _bears_a_load(rod, room):
        return []
    kind = RailKind.ROPE if is_rope else RailKind.PIPE
    parts = [rod] if is_rope else _between_floors(rod, normal, room)
    return [Candidate(kind, e.line, rod.thickness / 2, rod.colliders, normal) for e in parts]


def _between_floors(rod: Rod, normal: Vector, room: Room) -> list[Rod]:
    """A pipe that passes through a floor is one rail above it and another below."""
    out, cuts, along = normal * (rod.radius + _CLIMBER), [0.0], 0.0
    is_sunk = False
    for start, end in pairwise(rod.line):
        way, length, done = (end - start).normalized(), (end - start).length, _FLUSH
        while done < length and (hit := room.ray(start + out + way * done, way, length - done)):
            done += hit.distance + _FLUSH
            if abs(hit.normal.z) > _SHEER:
                is_sunk |= len(cuts) == 1 and hit.from_behind
                cuts.append(along + done - _FLUSH)
        along += length
    # What is under the back of the ground, with no floor of its own, is only sunk into it.
    is_sunk = is_sunk and not room.ray(rod.line[0] + out + UP * _BESIDE, DOWN, _PIPE[2])
    parts = (rod.part(*each) for each in pairwise((*cuts[is_sunk:], rod.length)))
    return [part for part in parts if part.fits(*_PIPE)]


def _walls(rod: Rod, places: list[Vector], room: Room) -> list[_Wall]:
    """Those that run along a good part of it, nearest first."""
    out, reach = rod.radius + _BESIDE, rod.radius + _WALL_REACH
    tried = places[:: max(1, len(places) // 8)]
    seen: list[list[_Wall]] = []
    for place in tried:
        here: list[_Wall] = []
        for way in _COMPASS:
            for sign in (out, -out):
                hit = room.ray(place + right_of(way) * sign, way, reach)
                if hit and abs(hit.normal.z) < _SHEER:
                    wall = _Wall(flat(hit.normal).normalized(), (place - hit.point).dot(hit.normal))
                    is_new = all(wall.normal.dot(each.normal) < _SAME_WALL for each in here)
                    if is_new and wall.distance > 0.0 and _is_behind(wall, place, rod, room):
                        here.append(wall)
        for wall in here:
            same = next((e for e in seen if e[0].normal.dot(wall.normal) > _SAME_WALL), None)
            seen.append([wall]) if same is None else same.append(wall)
    long = (sorted(e, key=lambda wall: wall.distance) for e in seen if 3 * len(e) >= len(tried))
    return sorted((each[len(each) // 2] for each in long), key=lambda wall: wall.distance)


def _is_behind(wall: _Wall, place: Vector, rod: Rod, room: Room) -> bool:
    """Whether it goes on behind the rod, unlike the side of a board that ends at it."""
    side, reach = right_of(wall.normal) * (rod.radius + _FLUSH), wall.distance + _BESIDE
    front = place + wall.normal * (rod.radius + FINGERS)
    for aside in (side, -side):
        hit = room.ray(place + aside, -wall.normal, reach)
        is_there = hit and hit.normal.dot(wall.normal) > _SAME_WALL
        if not (is_there or room.is_crossed((front, front + aside))):  # by a corner's other wall
            return False
    return True


def _is_in_a_corner(rod: Rod, walls: list[_Wall]) -> bool:
    is_close = len(walls) > 1 and walls[1].distance < rod.radius + _CLIMBER
    return is_close and walls[0].normal.dot(walls[1].normal) > -_SAME_WALL


def _climbers_side(rod: Rod, places: list[Vector], walls: list[_Wall], room: Room) -> Vector | None:
    sides = [wall.normal for wall in walls]
    if _is_in_a_corner(rod, walls):
        sides.insert(0, (sides[0] + sides[1]).normalized())
    if not walls and flat(rod.way).length > _STRAIGHT * 10:
        sides.append(-flat(rod.way).normalized())
    start, out = rod.radius + FINGERS, rod.radius + _CLIMBER

    def free(side: Vector) -> list[bool]:
        return [
            not (room.touches(at + side * out, BODY) or room.ray(at + side * start, side, _CLIMBER))
            for at in places
        ]

    best = max(sides if walls else sides + _COMPASS, key=lambda side: sum(free(side)))
    return best.copy() if is_most(free(best)) else None


def _can_be_held(
    rod: Rod, places: list[tuple[Vector, Vector]], normal: Vector, walls: list[_Wall], room: Room
) -> bool:
    """A round pipe may lie against a wall. Nothing else may touch it along its length."""
    out = rod.radius + FINGERS
    if not walls:
        return is_most([room.is_ringed(place, way, out) for place, way in places])
    if walls[0].distance < (rod.thickness / 2 + _FLUSH if rod.is_square else rod.radius / 2):
        return False
    side, front = right_of(normal) * out, normal * out
    back = normal * (out / 2 if _is_in_a_corner(rod, walls) else -rod.radius / 4)
    path = (side + back, side + front, front - side, back - side)
    return is_most([not room.is_crossed([place + each for each in path]) for place, _ in places])


def _hangs_free(rod: Rod, walls: list[_Wall], room: Room) -> bool:
    if walls and walls[0].distance < rod.radius + _NO_SWING and rod.fits(*_PIPE):
        return False
    top = rod.line[-1] - rod.way * _ANCHOR
    line = [rod.line[0] + DOWN * _CLEAR_OF_THE_FLOOR, *(e for e in rod.line if e.z < top.z), top]
    out = rod.radius + _KNOT
    ways = [*_COMPASS, *(-wall.normal for wall in walls if wall.distance > out)]
    if walls and walls[0].distance <= out:
        ways = [way for way in ways if way.dot(walls[0].normal) > 0.0]
    return not any(room.is_crossed([each + way * out for each in line]) for way in ways)


def _is_tied(rod: Rod, joints: Joints, may_end_in_a_joint: bool) -> bool:
    """Whether a lying rod joins it to another upright, as in a fence, a frame or a rack."""
    for tie, place in joints.near(rod).items():
        is_at_an_end = min((place - rod.line[end]).length for end in (0, -1)) < _AT_THE_END
        is_frame = rod.is_square and tie.is_square and tie.length < rod.length
        if not tie.is_upright and (is_frame or not (may_end_in_a_joint and is_at_an_end)):
            for other, far in joints.near(tie).items():
                if other.is_upright and other is not rod and (far - place).length > _SHORTEST_TIE:
                    return True
    return False


def _has_shelves(rod: Rod, room: Room) -> bool:
    """Whether level boards lie close above one another beside it."""
    for way in _COMPASS:
        offset = way * (rod.radius + _SHELF_OUT)
        heights = list(_tops_along(rod.line[-1] + offset, rod.line[0] + offset, room))
        runs = zip(heights, heights[_FEWEST_SHELVES - 1 :], strict=False)
        if any(high - low < _SHELF_GAP * (_FEWEST_SHELVES - 1) for high, low in runs):
            return True
    return False


def _tops_along(top: Vector, bottom: Vector, room: Room) -> Iterator[float]:
    way, here = (bottom - top).normalized(), top + UP * _BESIDE
    while (left := (bottom - here).dot(way)) > 0.0 and (hit := room.ray(here, way, left)):
        if hit.normal.z > _SAME_WALL:
            yield hit.point.z
        here = hit.point + way * _SHELF_OUT  # past the board's underside


def _bears_a_load(rod: Rod, room: Room) -> bool:
    """Whether a slab or a beam lies on it, which makes it a leg."""
    top, out = rod.line[-1] + DOWN * _AT_THE_END, rod.radius + _BESIDE
    return any(room.ray(top + way * out, UP, _AT_THE_END + _BESIDE) for way in _COMPASS)
