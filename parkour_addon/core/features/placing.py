"""Spaces climb points along the ledges of a level."""

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from mathutils import Vector

from ..collision.cached import ColliderMesh
from ..collision.protocol import KILL, NO_CLIMB, Collider
from ..geometry import DOWN, UP, angle_between, right_of
from ..progress import Steps, between
from ..refusal import Refusal
from .coverage import SPACING, Coverage
from .edges import edge_fault
from .exclusions import Solids, is_on_tread
from .hang import Hang
from .ledges import Ledge, ledges_from
from .network import ClimbPoint
from .rims import Rim, graspable, rims_of
from .rules import ClimbRules
from .spacing_grid import ELBOW_ROOM, SpacingGrid
from .world_rim import WorldRim

_NEEDS_APEX = math.radians(122.0)  # no link turns much further, so the tip gets its own point
_DOUBLES_BACK = math.pi - 0.1  # radians: the end of a sheet, which has no tip
_LONGEST_STEP = 0.98  # of a shimmy's length, so that rounding never puts a point out of reach
_ROUNDS_UP = 1e-3  # of a step: a ledge that is exactly between two counts always gets the higher
_ACROSS = 0.4  # the least cosine at which a wall stands across a ledge
# Lengths are in metres, for a character of size 1.
_SAME_HEIGHT = 1e-3  # an edge that is built at exactly a limit of the heights is within it
_SHORTEST_HOLD = 0.12  # a shorter edge has no room for both hands
_LONGEST_SINGLE_HOLD = 0.9  # a shorter ledge that stands alone gets one point
_FROM_WALL = 0.45  # between a point and a wall across its ledge: room for an elbow
_WALL_RAY, _CHEST = 1.2, 0.35  # such a wall is sought from this far back, and this far out and down
_TOUCHING = 0.02  # a hand this near to a collider that may not be climbed is on it
_NUDGES = (0.0, 0.09, -0.09, 0.18, -0.18)  # along the ledge, tried in turn where a hang is blocked


class Spot(NamedTuple):
    hang: Hang
    owner: Any  # one of the caller's `owners`


class Found(NamedTuple):
    spots: list[Spot]
    on_rim: int  # places that were left out, because they are on the world's outer rim


def find_spots(
    rules: ClimbRules,
    meshes: Sequence[ColliderMesh],
    owners: Sequence[Hashable],
    wanted: Collection[Hashable] | None,
    start: Vector | None,
    coverage: Coverage,
) -> Steps[Found]:
    """Places to hang on the meshes of the `wanted` owners. `owners` is by collider index."""
    size, world = rules.settings.size, rules.capsule.world
    searched = [mesh for mesh in meshes if len(mesh.triangles) and is_climbable(mesh.collider)]
    world_rim = WorldRim(rules.capsule, searched, size, start)
    if wanted is not None:
        chosen = [mesh for mesh in searched if owners[mesh.collider.index] in wanted]
        searched = _with_neighbours(chosen, searched, size)
    rims: list[Rim] = []
    for index, mesh in enumerate(searched):
        rims += rims_of(mesh, rules.settings.slope_limit, size)
        yield 0.05 * index / len(searched)

    by_owner: dict[Hashable, list[Rim]] = defaultdict(list)
    for rim in (yield from between(0.05, 0.5, graspable(rims, rules.capsule, size))):
        by_owner[owners[rim.collider.index]].append(rim)
    ledges: list[tuple[Ledge, Hashable]] = []
    for owner, own_rims in by_owner.items():
        if wanted is None or owner in wanted:
            for ledge in ledges_from(own_rims, size):
                ledges.append((ledge, owner))
                yield 0.5

    placer = _Placer(rules, Solids(world, meshes, size, start), world_rim, coverage)
    # Long ledges first, so that a scrap of edge never takes the place of one of their points.
    ledges.sort(key=lambda each: -round(each[0].length / size, 2))
    spots = []
    total, done = sum(ledge.length for ledge, _ in ledges), 0.0
    for ledge, owner in ledges:
        for hang in placer.along(ledge):
            if hang:
                spots.append(Spot(hang, owner))
            yield 0.5 + 0.5 * done / total
        done += ledge.length
    return Found(spots, placer.on_rim)


def is_climbable(collider: Collider) -> bool:
    return not collider.has_tag(NO_CLIMB) and not collider.has_tag(KILL)


def _with_neighbours(
    chosen: Sequence[ColliderMesh], meshes: Sequence[ColliderMesh], size: float
) -> list[ColliderMesh]:
    """Adds nearby meshes, since a higher edge on one of them can replace a chosen mesh's own."""
    if not chosen:
        return []
    lows = np.array([np.fmin.reduce(mesh.vertices) for mesh in chosen]) - size / 2
    highs = np.array([np.fmax.reduce(mesh.vertices) for mesh in chosen]) + size / 2

    def is_near(mesh: ColliderMesh) -> bool:
        low, high = np.fmin.reduce(mesh.vertices), np.fmax.reduce(mesh.vertices)
        return bool(((low <= highs) & (high >= lows)).all(axis=1).any())

    return list(filter(is_near, meshes))


class _Placer:
    def __init__(
        self, rules: ClimbRules, solids: Solids, rim: WorldRim, coverage: Coverage
    ) -> None:
        self._rules, self._solids, self._rim, self._coverage = rules, solids, rim, coverage
        self.on_rim = 0
        self._world, self._size = rules.capsule.world, rules.settings.size
        self._taken = SpacingGrid(ELBOW_ROOM * self._size)

    def along(self, ledge: Ledge) -> Iterator[Hang | None]:
        """One result for each place that is tried."""
        if ledge.length < _SHORTEST_HOLD * self._size:
            return
        for distance in self._distances(ledge):
            yield self._near(ledge, distance)
        normal, after = ledge.normal_at(ledge.length), ledge.next_normal
        if after and _NEEDS_APEX < angle_between(normal, after) < _DOUBLES_BACK:
            tip, outward = ledge.position_at(ledge.length), (normal + after).normalized()
            if normal.cross(after).z > 0 and self._suits(tip, outward, ledge.rims[-1].collider):
                yield self._hang(tip, outward)

    def _distances(self, ledge: Ledge) -> list[float]:
        """Even steps with half a step at each end, so that they stay even across a seam."""
        size, settings = self._size, self._rules.settings
        spacing = self._coverage.spacing * size
        by_shimmy = spacing <= max(SPACING * size, settings.move_link_length)
        link = settings.move_link_length if by_shimmy else settings.jump_link_length
        longest = link * _LONGEST_STEP
        first = self._wall_margin(ledge, 0.0, -1.0)
        last = self._wall_margin(ledge, ledge.length, 1.0)
        room = ledge.length - first - last
        if room <= 0.0:
            return [ledge.length * first / (first + last)]
        halves = (bool(first) + bool(last)) / 2  # a margin takes the place of half a step
        usual = round(room / spacing + halves + _ROUNDS_UP)
        count = max(usual, math.ceil(room / longest + halves))
        is_hold = ledge.length < _LONGEST_SINGLE_HOLD * size and not self._is_continued(ledge)
        if is_hold or room / (count - halves) < ELBOW_ROOM * size:
            return [first + room / 2]
        step = room / (count - halves)
        return [(first or step / 2) + step * index for index in range(count)]

    def _wall_margin(self, ledge: Ledge, end: float, sign: float) -> float:
        """How far a point must keep from an end that a wall stands across; 0 if none does."""
        size, normal = self._size, ledge.normal_at(end)
        along, back = right_of(-normal) * sign, min(ledge.length, _WALL_RAY * size)
        chest = ledge.position_at(end) - along * back + (normal + DOWN) * (_CHEST * size)
        beyond = _FROM_WALL - min(SPACING, self._coverage.spacing) / 2
        wall = self._world.ray(chest, along, back + beyond * size)
        if ledge.is_ring or wall is None or wall.normal.dot(along) > -_ACROSS:
            return 0.0
        return back - wall.distance + _FROM_WALL * size

    def _is_continued(self, ledge: Ledge) -> bool:
        """Whether more edge follows in the same line, as on the next piece of a kit."""
        for end, sign in ((0.0, -1.0), (ledge.length, 1.0)):
            normal = ledge.normal_at(end)
            offset = right_of(-normal) * (0.1 * sign) - normal * 0.02 + UP * 0.05
            if self._world.ray(ledge.position_at(end) + offset * self._size, DOWN, self._size / 10):
                return True
        return False

    def _near(self, ledge: Ledge, distance: float) -> Hang | None:
        margin = _SHORTEST_HOLD * self._size / 2
        for nudge in _NUDGES:
            moved = distance + nudge * self._size
            if nudge and not ledge.is_ring and not margin <= moved <= ledge.length - margin:
                continue
            position, normal = ledge.position_at(moved), ledge.normal_at(moved)
            if not self._suits(position, normal, ledge.rim_at(moved).collider):
                return None
            if hang := self._hang(position, normal):
                return hang
        return None

    def _suits(self, position: Vector, normal: Vector, collider: Collider) -> bool:
        head = position + (normal * 0.2 + UP * 0.02) * self._size
        (lowest, highest), slack = self._coverage.heights, _SAME_HEIGHT * self._size
        if not lowest - slack <= position.z <= highest + slack:
            return False
        if not self._coverage.covers_rim(collider) and self._rim.has(position, normal, collider):
            self.on_rim += 1
            return False
        return not (
            self._taken.is_near(position, normal)
            or self._coverage.is_on_a_rail(position)
            or is_on_tread(self._rules.capsule, position, normal, self._size)
            or self._solids.bury(head, collider)
        )

    def _hang(self, position: Vector, normal: Vector) -> Hang | None:
        point = ClimbPoint("", "", position, normal)
        hang = self._rules.hang(point)
        if isinstance(hang, Refusal) or edge_fault(self._world, point, self._size):
            return None
        left_out, reach = self._coverage.left_out, _TOUCHING * self._size
        for held in (position, *hang.grips):
            if left_out and left_out.nearest(held, reach):
                return None
            touches = self._world.overlap(held, reach)
            if not all(map(is_climbable, {touch.collider for touch in touches})):
                return None
        self._taken.add(point)
        return hang._replace(point=point._replace(mount=self._rules.can_mount(hang)))
