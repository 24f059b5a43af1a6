"""Chooses the links between climb points: those that a climber can take, one for each input."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

from mathutils import Vector

from ..geometry import angle_between, right_of
from ..progress import Steps, between
from ..refusal import Refusal
from .hang import Hang
from .network import ClimbPoint, Direction, Link, LinkKind, Network, direction_between
from .rules import CORNER, LENGTH_ROUNDING, ClimbRules
from .settings import ClimbSettings

_STEEPEST_SHIMMY = math.radians(38.0)  # a steeper way is a hop
_DEEPEST_SHIMMY = 0.5  # out from the wall, as a share of the way along it
_WIDEST_HOP_TURN = math.radians(95.0)  # a little over a square corner
_SAME_LEDGE = 4  # points within this many shimmies need no hop between them
_TRIES = 3  # blocked hops for one input at one point, before that input is given up
_ROUNDING = LENGTH_ROUNDING / 2  # so that a proposed link is never refused for its length
# Lengths are in metres, for a character of size 1.
_SHORTEST_SHIMMY, _SHORTEST_HOP = 0.05, 0.3  # along the wall; any less has no clear direction
_SHORTEST_TURNING_HOP = 1.0  # a shorter hop has no time to turn round a corner
_ROOM_TO_TURN = 0.47  # from each wall of an inner corner, for a body that hangs free
_CORNER_RISE = 0.15  # the most that a shimmy round a corner may rise

PairFilter = Callable[[int, int], bool]
Hangs = dict[int, Hang | Refusal]  # by point
_Candidate = tuple[float, int, int, Direction]  # its cost first, then its source and target
_Input = tuple[int, LinkKind, Direction]  # what a player presses, at one point


def linking_steps(
    rules: ClimbRules, network: Network, allowed: PairFilter, hangs: Hangs | None = None
) -> Steps[list[Link]]:
    """New links for the network, which take no input from one that it has.

    They are two-way, but for a hop up from a mount point, where pushing up mounts instead.
    `allowed(a, b)` limits the pairs that may be joined; it is asked with `a < b`. `hangs` are those
    that the caller has checked already.
    """
    linker = _Linker(rules, network, allowed, hangs or {})
    yield from between(0.0, 0.4, linker.add_all(LinkKind.MOVE))
    yield from between(0.4, 1.0, linker.add_all(LinkKind.JUMP))
    return linker.links


def linking_reach(settings: ClimbSettings) -> float:
    """Points that are further than this from one have no bearing on the links that it gets."""
    shimmy = max(settings.move_link_length, settings.corner_link_length)
    return 2 * settings.jump_link_length + (_SAME_LEDGE + 1) * shimmy


class _Linker:
    def __init__(
        self, rules: ClimbRules, network: Network, allowed: PairFilter, hangs: Hangs
    ) -> None:
        self.links: list[Link] = []
        self._rules, self._allowed, self._hangs = rules, allowed, hangs
        self._network, self._points, self._size = network, network.points, rules.settings.size
        self._taken: set[_Input] = set()
        self._failures: Counter[_Input] = Counter()
        self._shimmies: dict[int, set[int]] = defaultdict(set)
        self._hops: dict[int, set[int]] = defaultdict(set)
        self._ledges: dict[int, set[int]] = {}
        for link in network.links:
            self._note(link)

    def add_all(self, kind: LinkKind) -> Steps[None]:
        """The easiest first, so that each input goes to the link that a player would expect."""
        candidates: list[_Candidate] = []
        for source in range(len(self._points)):
            candidates += self._candidates(source, kind)
            yield 0.15 * source / len(self._points)
        candidates.sort()
        for index, (_, source, target, direction) in enumerate(candidates):
            link = self._as_taken(Link(source, target, kind, direction, two_way=True))
            if self._is_needed(link):
                self._try(link)
                yield 0.15 + 0.85 * index / len(candidates)

    def _candidates(self, source: int, kind: LinkKind) -> Iterator[_Candidate]:
        settings, here = self._rules.settings, self._points[source]
        is_hop = kind is LinkKind.JUMP
        shimmy = max(settings.move_link_length, settings.corner_link_length)
        reach = settings.jump_link_length if is_hop else shimmy
        for target in self._network.near(here.position, reach + _ROUNDING):
            if target <= source or not self._allowed(source, target):
                continue
            if is_hop and target in self._ledge_of(source):
                continue
            there = self._points[target]
            travel = there.position - here.position
            if travel.length > self._rules.longest_link(here, there, kind) + _ROUNDING:
                continue
            cost = self._hop(here, there, travel) if is_hop else self._shimmy(here, there, travel)
            if cost is not None:
                yield round(cost / self._size, 2), source, target, direction_between(here, there)

    def _shimmy(self, here: ClimbPoint, there: ClimbPoint, travel: Vector) -> float | None:
        """The cost of a move that goes to the same side as seen from both ends."""
        leaving, arriving = travel.dot(right_of(here.normal)), travel.dot(right_of(there.normal))
        if leaving * arriving <= 0.0:
            return None
        across, depth = _across_and_depth(here, there, travel)
        is_corner = angle_between(here.normal, there.normal) > CORNER
        deepest = across * (1.0 if is_corner else _DEEPEST_SHIMMY)
        if across < _SHORTEST_SHIMMY * self._size or depth > deepest:
            return None
        if is_corner and abs(travel.z) > _CORNER_RISE * self._size:
            return None
        # Across an inner corner the trailing arm is at full stretch sooner than round an outer one.
        if _is_inner_corner(here, there) and travel.length > self._rules.settings.move_link_length:
            return None
        if abs(travel.z) > across * math.tan(_STEEPEST_SHIMMY):
            return None
        return travel.length + abs(travel.z)

    def _hop(self, here: ClimbPoint, there: ClimbPoint, travel: Vector) -> float | None:
        """Straight and level hops cost least. A hop away from the wall has no direction."""
        turn = angle_between(here.normal, there.normal)
        if turn > _WIDEST_HOP_TURN:
            return None
        if turn > 2 * CORNER and travel.length < _SHORTEST_TURNING_HOP * self._size:
            return None
        across, depth = _across_and_depth(here, there, travel)
        along_wall = math.hypot(across, travel.z)
        if along_wall < _SHORTEST_HOP * self._size or depth > along_wall:
            return None
        return travel.length + min(across, abs(travel.z)) + depth + turn * self._size / 2

    def _as_taken(self, link: Link) -> Link:
        """A hop up from a mount point becomes a one-way hop down to it."""
        if link.kind is LinkKind.MOVE or link.direction[1] == 0:
            return link
        down = link if link.direction[1] < 0 else link.reversed()
        return down._replace(two_way=False) if self._mounts_first(down.target) else link

    def _mounts_first(self, index: int) -> bool:
        """Only a plain mount wins over a hop. One onto a narrow top comes after it."""
        if not (point := self._points[index]).mount:
            return False
        hang = self._rules.unchecked_hang(point)
        is_narrow = isinstance(self._rules.top(hang), Refusal) and self._rules.can_mount(hang)
        return not is_narrow

    def _is_needed(self, link: Link) -> bool:
        source, target = link.source, link.target
        if any(each in self._taken or self._failures[each] >= _TRIES for each in _inputs(link)):
            return False
        if target in self._hops[source] or target in self._shimmies[source]:
            return False
        if link.kind is LinkKind.MOVE:
            sides = ((source, link.direction[0]), (target, -link.direction[0]))
            return not any(
                (end, link.kind, (side, up)) in self._taken
                for end, side in sides
                for up in (-1, 0, 1)
            )
        own, other = self._ledge_of(source), self._ledge_of(target)
        if link.direction[1] == 0:
            return all(self._hops[each].isdisjoint(other) for each in own)
        if not link.two_way:
            return self._hops[source].isdisjoint(other)
        # A diagonal press falls back on the vertical hop, so one hop to each ledge is enough.
        return self._hops[source].isdisjoint(other) or self._hops[target].isdisjoint(own)

    def _try(self, link: Link) -> None:
        start, end = self._hang(link.source), self._hang(link.target)
        if isinstance(start, Refusal) or isinstance(end, Refusal):
            return
        if link.kind is LinkKind.JUMP and self._is_cramped(start, end):
            return
        if not isinstance(self._rules.passage(start, end, link.kind), Refusal):
            self.links.append(link)
            self._note(link)
        elif link.kind is LinkKind.JUMP:
            self._failures.update(_inputs(link))

    def _is_cramped(self, start: Hang, end: Hang) -> bool:
        """A body that hangs free is near to its wall, so it needs room to turn towards another."""
        here, there = start.point, end.point
        travel = there.position - here.position
        room = min(travel.dot(here.normal), -travel.dot(there.normal))
        is_free = bool(start.freedom or end.freedom)
        return is_free and _is_inner_corner(here, there) and room < _ROOM_TO_TURN * self._size

    def _note(self, link: Link) -> None:
        self._taken.update(_inputs(link))
        joined = self._hops if link.kind is LinkKind.JUMP else self._shimmies
        joined[link.source].add(link.target)
        joined[link.target].add(link.source)

    def _hang(self, index: int) -> Hang | Refusal:
        if index not in self._hangs:
            self._hangs[index] = self._rules.hang(self._points[index])
        return self._hangs[index]

    def _ledge_of(self, index: int) -> set[int]:
        """The points within a few shimmies. It is asked only when all shimmies are known."""
        if index not in self._ledges:
            reached = {index}
            for _ in range(_SAME_LEDGE):
                reached = reached.union(*(self._shimmies[each] for each in reached))
            self._ledges[index] = reached
        return self._ledges[index]


def _inputs(link: Link) -> list[_Input]:
    return [(way.source, way.kind, way.direction) for way in link.ways()]


def _is_inner_corner(here: ClimbPoint, there: ClimbPoint) -> bool:
    closes_in = (there.position - here.position).dot(there.normal - here.normal) < 0.0
    return closes_in and angle_between(here.normal, there.normal) > CORNER


def _across_and_depth(here: ClimbPoint, there: ClimbPoint, travel: Vector) -> tuple[float, float]:
    outward = (here.normal + there.normal).normalized()
    return abs(travel.dot(right_of(outward))), abs(travel.dot(outward))
