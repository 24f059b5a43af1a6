"""Finds the edge by which a climber leaves the top of a ladder, a pipe or a rope."""

import math
from collections.abc import Iterator
from enum import Enum
from itertools import islice
from typing import NamedTuple

from mathutils import Vector

from ..collision.capsule import Capsule, GroundContact
from ..collision.probe import bisected
from ..collision.protocol import NO_CLIMB, Hit
from ..geometry import DOWN, UP, ZERO, at_height, right_of
from ..refusal import Refusal
from .grip import Grip
from .hang import BRACED_HIPS, FOOTHOLD, Hang
from .mount_rules import MountRules, NarrowTop
from .network import ClimbPoint
from .rails import RailKind
from .rules import ClimbRules
from .rungs import Rungs
from .settings import ClimbSettings

# Metres at size 1.
ABOVE, BELOW = 0.85, 2.2  # from the highest grip: where an edge is looked for
_BESIDE, ASIDE = 0.53, 0.9  # from the rail's side to a hang beside it; the most from its middle
_NEAREST, _FARTHEST, _STRIDE = 0.05, 0.65, 0.06  # behind the rail
_BEFORE = 0.3  # an eave may stand this far out before the rail
_IN_A_HATCH, _BELOW_A_HATCH = (
    0.45,
    1.3,
)  # from the rail to the body; from the highest grip to the rim
_SAME_TOP = 0.12
_STICKS_UP = 0.13  # a rail that ends higher over the edge than this is passed at its side
_STANDS_OUT = 0.22  # and so is a pipe whose front is further from the wall
FOOT_SPREAD, _HAND_SPREAD = 0.12, 0.22
_WAIST_ROOM = 0.38  # from the rail to the hips
_BETWEEN_THE_SIDES = 0.03  # of the shoulders, where a ladder's sides go on as handrails
_FLUSH = 0.32  # a ladder whose last rung is no further before or under the edge is stepped over
_STEP_ASIDE, _JUST_ON = 0.33, 0.18  # to a body that has stepped off: from the rail, and the edge
_BEST_STEP, _HIGHEST_STEP, _LONGEST_STEP = 0.4, 0.72, 0.72  # from the lower foot to the edge
_MOST_TOPS, _BISECTIONS = 3, 6


class Exit(Enum):
    HANG = "By the hands, with a mount"
    STRAIGHT_ON = "On the feet, over a ladder's last rung"
    ASIDE = "On the feet, from a rail that goes on past the edge"


class RailTop(NamedTuple):
    along: float  # where the climber leaves the rail
    hang: Hang  # that it passes through on the way down, and on the way up if it cannot step off
    end: GroundContact | NarrowTop  # of the way up
    by_the_hang: float  # the place on the rail that is next to the hang
    exit: Exit = Exit.HANG

    @property
    def position(self) -> Vector:
        end = self.end
        if isinstance(end, GroundContact):
            return end.position
        stood = end.beyond.ground if end.beyond else end.perch or end.ledge
        assert stood is not None
        return stood.position


class TopFinder:
    def __init__(self, capsule: Capsule, settings: ClimbSettings) -> None:
        self._capsule, self._world, self._size = capsule, capsule.world, settings.size
        self._beside = ClimbRules(capsule, settings)
        self._straight = MountRules(capsule, settings, _BETWEEN_THE_SIDES)

    def tops(self, grip: Grip, rungs: Rungs) -> Iterator[RailTop | Refusal]:
        """From the highest grip: straight on, beside the rail, and round the rim of a hatch."""
        half = grip.rail.half_width
        beside = right_of(-grip.normal) * min(half + _BESIDE * self._size, ASIDE * self._size)
        # The left comes first, since the built-in vault over a parapet needs room on that side.
        for aside in (ZERO, -beside, beside):
            yield from self._on_one_side(grip, rungs, aside, BELOW)
        body, left = grip.normal * (_IN_A_HATCH * self._size), right_of(-grip.normal)
        for normal in (left, -left, -grip.normal) if grip.rail.kind.is_braced else ():
            found = self._on_one_side(grip._replace(normal=normal), rungs, body, _BELOW_A_HATCH)
            yield from (each for each in found if isinstance(each, RailTop))

    def _on_one_side(
        self, grip: Grip, rungs: Rungs, aside: Vector, below: float
    ) -> Iterator[RailTop | Refusal]:
        for height in islice(self._heights(grip, aside, below), _MOST_TOPS):
            if found := self._by_the_edge(grip, rungs, aside, height):
                yield found
            if isinstance(found, RailTop):
                return

    def _heights(self, grip: Grip, aside: Vector, below: float) -> Iterator[float]:
        """Of the tops behind the rail, the highest first."""
        size, found = self._size, list[float]()
        start = grip.rail.at(grip.along) + aside
        lowest = start.z - below * size
        for depth in self._depths(_NEAREST + grip.rail.radius / size):
            origin = start - grip.normal * depth + UP * (ABOVE * size)
            while origin.z > lowest and (hit := self._world.ray(origin, DOWN, origin.z - lowest)):
                found += [hit.point.z] if self._is_a_top(hit) and not hit.from_behind else []
                origin = hit.point + DOWN * (_SAME_TOP * size)
        last = None
        for height in sorted(found, reverse=True):
            if last is None or last - height > _SAME_TOP * size:
                yield (last := height)

    def _depths(self, first: float) -> Iterator[float]:
        count = int((_FARTHEST - first) / _STRIDE) + 1
        return ((first + index * _STRIDE) * self._size for index in range(count))

    def _is_a_top(self, hit: Hit) -> bool:
        return self._capsule.can_stand_on(hit.normal) and not hit.collider.has_tag(NO_CLIMB)

    def _edge(self, start: Vector, normal: Vector, first: float) -> Vector | None:
        """Of the top that is at about the height of `start`, from `first` behind it."""
        slack = _BEFORE * self._size

        def top(depth: float) -> Hit | None:
            hit = self._world.ray(start - normal * depth + UP * slack, DOWN, slack * 2)
            return hit if hit and self._is_a_top(hit) else None

        depths = list(self._depths(first / self._size))
        index = next((index for index, depth in enumerate(depths) if top(depth)), None)
        if index is None or (index == 0 and first < 0.0):
            return None
        outside = depths[index] - _STRIDE * self._size
        hit = top(
            bisected(lambda depth: top(depth) is not None, depths[index], outside, _BISECTIONS)
        )
        return hit and hit.point

    def _by_the_edge(
        self, grip: Grip, rungs: Rungs, aside: Vector, height: float
    ) -> RailTop | Refusal | None:
        rail, size, normal = grip.rail, self._size, grip.normal
        highest = rail.at(grip.along)
        along = grip.along + (height - highest.z) / grip.steepness
        start = at_height(rail.at(min(along, rail.length)), height) + aside
        is_aside = bool(aside.length)
        first = -_BEFORE * size if is_aside else rail.radius + _NEAREST * size
        if (edge := self._edge(start, normal, first)) is None:
            return None
        point = ClimbPoint(rail.id, rail.name, edge, normal, True, rail.carrier)
        last = rail.at(rungs.marks[-1] if rail.kind is RailKind.LADDER else rail.length)
        if not is_aside and last.z > edge.z + _STICKS_UP * size:
            return None
        front = (last - edge).dot(normal) + rail.radius
        if not is_aside and rail.kind is RailKind.PIPE and front > _STANDS_OUT * size:
            return None
        rules = self._beside if is_aside else self._straight
        hang = self._beside.hang(point) if is_aside else self._astride(grip, rungs, point)
        if isinstance(hang, Refusal):
            return hang
        end: GroundContact | NarrowTop | Refusal = rules.top(hang)
        if isinstance(end, Refusal):
            end = narrow if isinstance(narrow := rules.narrow_top(hang), NarrowTop) else end
        if isinstance(end, Refusal):
            return end
        rests = rungs.rests(0.0, grip.along)
        wanted = along - rungs.spacing / 2
        rest = min(rests, key=lambda rest: abs(rest - wanted), default=grip.along)
        top = RailTop(rest, hang, end, rest)
        if not isinstance(end, GroundContact) or not rail.kind.is_braced:
            return top
        if is_aside:
            return self._with_a_step_aside(grip, rests, top) or top
        is_flush = front <= _FLUSH * size and edge.z - last.z <= _FLUSH * size
        is_stepped_over = is_flush and rail.kind is RailKind.LADDER
        return top._replace(exit=Exit.STRAIGHT_ON) if is_stepped_over else top

    def _with_a_step_aside(self, grip: Grip, rests: list[float], top: RailTop) -> RailTop | None:
        """If the rail goes on far enough for the feet to get near the floor."""
        rail, size, edge = grip.rail, self._size, top.hang.point.position
        if grip.normal != rail.normal:  # round the rim of a hatch
            return None
        grips = (grip._replace(along=rest) for rest in rests)
        best = min(grips, key=lambda g: abs(edge.z - g.feet.z - _BEST_STEP * size), default=grip)
        out = (best.feet - edge).dot(grip.normal)
        if edge.z - best.feet.z > _HIGHEST_STEP * size or out > _LONGEST_STEP * size:
            return None
        aside = (edge - best.feet).dot(side := right_of(grip.normal))
        spare = max(0.0, abs(aside) - rail.half_width - _STEP_ASIDE * size)
        spot = top.position - side * math.copysign(spare, aside)
        spot += grip.normal * ((edge - spot).dot(grip.normal) - _JUST_ON * size)
        floor = self._capsule.stand(spot, _SAME_TOP * size, _SAME_TOP * size)
        passing = at_height(spot + grip.normal * (edge - spot).dot(grip.normal), spot.z)
        if floor is None or self._capsule.overlaps(passing):
            return None
        return top._replace(along=best.along, end=floor, exit=Exit.ASIDE)

    def _astride(self, grip: Grip, rungs: Rungs, point: ClimbPoint) -> Hang:
        """With the rail between the hands. On a ladder, the feet stay on a rung."""
        rail, size, side = grip.rail, self._size, right_of(-point.normal)
        hang = self._beside.unchecked_hang(point)
        spread = side * max(_HAND_SPREAD * size, rail.radius + FOOT_SPREAD * size)
        waist = rail.at(rail.nearest(point.position + UP * (BRACED_HIPS.z * size)))
        out = (waist - point.position).dot(point.normal) + rail.radius + _WAIST_ROOM * size
        lean = max(
            0.0, math.atan2(out, -BRACED_HIPS.z * size) - math.atan(BRACED_HIPS.y / BRACED_HIPS.z)
        )
        hang = hang._replace(grips=(point.position - spread, point.position + spread), lean=lean)
        if rail.kind is not RailKind.LADDER:
            return hang
        spots = (rail.at(mark) for mark in rungs.marks)
        rung = min(spots, key=lambda at: abs(at.z - point.position.z - FOOTHOLD.z * size))
        rung, spread = rung + point.normal * rail.radius, side * (FOOT_SPREAD * size)
        hips = point.position + (point.normal * -BRACED_HIPS.y + UP * BRACED_HIPS.z) * size
        return hang._replace(footholds=(rung - spread, rung + spread), hips=hips)
