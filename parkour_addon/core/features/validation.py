"""Finds what is wrong with a network, and the edit that would put it right."""

import math
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from mathutils import Vector

from ..geometry import DOWN, UP, angle_between, flat, heading
from ..progress import finished
from ..refusal import Refusal, Rule
from .hang import Hang
from .linking import linking_steps
from .network import ClimbPoint, Direction, Link, LinkKind, Network
from .rules import ClimbRules, Passage

_WIDEST_FACING = math.radians(60.0)  # a point further than this from its wall's normal is reported
_BEARINGS = 12  # the directions from which a point's wall is sought
_STEEP = 0.5  # a face whose normal is at least this long in plan is a wall
# Lengths are in metres, for a character of size 1.
_SEARCH = 1.0  # for the wall of a point that floats
_UNDER_THE_LIP, _PROBE = 0.04, 0.15  # the wall is sought this far below a point, from this far out
_EDGE_ABOVE = 0.6  # how far above a point the edge of its wall is sought


class ProblemKind(StrEnum):
    MISSING_TARGET = "missing_target"
    LOST_EDGE = "lost_edge"
    FACING_THE_WALL = "facing_the_wall"
    FLOATING = "floating"
    NO_ROOM_TO_HANG = "no_room_to_hang"
    NO_ROOM_TO_MOUNT = "no_room_to_mount"
    OUT_OF_REACH = "out_of_reach"
    BLOCKED = "blocked"
    SAME_INPUT = "same_input"
    ISLAND = "island"
    UNUSABLE_RAIL = "unusable_rail"
    BLOCKED_RAIL = "blocked_rail"
    NO_ROOM_TO_EXIT = "no_room_to_exit"


class MovePoint(NamedTuple):
    label: str
    to: ClimbPoint


class ClearMount(NamedTuple):
    label: str = "Clear Mount"


class RemoveLink(NamedTuple):
    link: int  # an index into the network's links
    label: str = "Remove the Link"


class SetLink(NamedTuple):
    """Adds a link, in place of any between its points."""

    label: str
    link: Link


Fix = MovePoint | ClearMount | RemoveLink | SetLink


class NetworkFault(NamedTuple):
    kind: ProblemKind
    text: str
    point: int
    fix: Fix | None = None


def check_network(network: Network, rules: ClimbRules) -> list[NetworkFault]:
    """A point that cannot be held is reported once, and not again for each of its links."""
    check = _Check(network, rules)
    return [*check.points(), *check.links(), *check.inputs(), *check.islands()]


def _input_name(direction: Direction) -> str:
    right, up = direction
    return "-".join(filter(None, (("down", "", "up")[up + 1], ("left", "", "right")[right + 1])))


class _Check:
    def __init__(self, network: Network, rules: ClimbRules) -> None:
        self._network, self._points, self._rules = network, network.points, rules
        self._sound: dict[int, Hang] = {}

    def points(self) -> Iterator[NetworkFault]:
        for index, point in enumerate(self._points):
            hang = self._rules.hang(point)
            if fault := self._misplaced(index, hang):
                yield fault
            elif isinstance(hang, Refusal):
                text = f"{hang}. The point is at a height of {point.position.z:.2f} m."
                yield NetworkFault(ProblemKind.NO_ROOM_TO_HANG, text, index)
            else:
                self._sound[index] = hang
                if point.mount and (top := self._rules.mount_refusal(hang)):
                    yield self._no_mount(index, hang, top)

    def _misplaced(self, index: int, hang: Hang | Refusal) -> NetworkFault | None:
        rules, point = self._rules, self._points[index]
        held = hang if isinstance(hang, Hang) else rules.unchecked_hang(point)
        if held.collider is None:
            return self._floating(index)
        if isinstance(hang, Hang) and hang.has_lip:
            return None
        if (facing := _wrong_facing(rules, point)) is None:
            return None
        normal, degrees = facing
        text = f"'{point.name}' faces {degrees:.0f}° from the way out of '{held.collider.name}'."
        fix = MovePoint("Turn It Outward", point._replace(normal=normal))
        return NetworkFault(ProblemKind.FACING_THE_WALL, text, index, fix)

    def _floating(self, index: int) -> NetworkFault:
        point, reach = self._points[index], _SEARCH * self._rules.settings.size
        touch = self._rules.capsule.world.nearest(point.position, reach)
        if touch is None:
            text = f"'{point.name}' has nothing solid within {reach:.2f} m. Move it to an edge."
            return NetworkFault(ProblemKind.FLOATING, text, index)
        gap = (touch.point - point.position).length
        text = f"'{point.name}' is {gap:.2f} m off the surface of '{touch.collider.name}'."
        on_wall = point._replace(position=touch.point)
        fix = MovePoint("Snap It to the Wall", _on_nearest_edge(self._rules, on_wall) or on_wall)
        return NetworkFault(ProblemKind.FLOATING, text, index, fix)

    def _no_mount(self, index: int, hang: Hang, refusal: Refusal) -> NetworkFault:
        rules, kind = self._rules, ProblemKind.NO_ROOM_TO_MOUNT
        edge = None if hang.has_lip else _on_nearest_edge(rules, hang.point)
        if edge and rules.can_mount(rules.unchecked_hang(edge)):
            gap = (edge.position - hang.point.position).length
            text = f"The mount '{edge.name}' is {gap:.2f} m below the edge of its wall."
            return NetworkFault(kind, text, index, MovePoint("Move It Up", edge))
        height, width = rules.settings.capsule_height, rules.settings.capsule_radius * 2
        text = f"{refusal}. A mount needs a place {width:.2f} m wide and {height:.2f} m high."
        return NetworkFault(kind, text, index, ClearMount())

    def links(self) -> Iterator[NetworkFault]:
        for index, link in enumerate(self._network.links):
            start, end = self._hang(link.source), self._hang(link.target)
            refusal = self._rules.passage(start, end, link.kind)
            if not isinstance(refusal, Refusal):
                continue
            text, kind = f"From '{start.point.name}': {refusal}", ProblemKind.OUT_OF_REACH
            if refusal.rule is Rule.PATH:
                if link.source not in self._sound or link.target not in self._sound:
                    continue
                text, kind = f"{text}, within its {self._length(link):.2f} m", ProblemKind.BLOCKED
            fix: Fix = RemoveLink(index)
            hop = link._replace(kind=LinkKind.JUMP)
            if self._is_free(hop) and isinstance(
                self._rules.passage(start, end, hop.kind), Passage
            ):
                fix = SetLink("Make It a Jump", hop)
            yield NetworkFault(kind, f"{text}.", link.source, fix)

    def inputs(self) -> Iterator[NetworkFault]:
        rivals: dict[tuple[int, LinkKind, Direction], list[tuple[float, int, int]]]
        rivals = defaultdict(list)
        for index, link in enumerate(self._network.links):
            for way in link.ways():
                rival = (self._length(link), index, way.target)
                rivals[way.source, way.kind, way.direction].append(rival)
        for (source, kind, direction), ways in rivals.items():
            (near, _, first), *others = sorted(ways)
            for far, index, second in others:
                here, one, other = (self._points[each].name for each in (source, first, second))
                text = (
                    f"'{here}' has two {kind.name.title()} links for {_input_name(direction)}: "
                    f"to '{one}', {near:.2f} m away, and to '{other}', {far:.2f} m away."
                )
                fix = RemoveLink(index, "Remove the Longer Link")
                yield NetworkFault(ProblemKind.SAME_INPUT, text, source, fix)

    def islands(self) -> Iterator[NetworkFault]:
        entered: set[int] = set()
        for index in range(len(self._points)):
            # A faulty point may be the way in, once it is put right.
            if index not in entered and (index not in self._sound or self._is_entry(index)):
                self._network.spread(index, entered)
        both_ways = Network(self._points, (e._replace(two_way=True) for e in self._network.links))
        seen = set(entered)
        for index in range(len(self._points)):
            if index not in seen:
                yield self._island(both_ways.spread(index, seen), entered)

    def _is_entry(self, index: int) -> bool:
        rules, hang = self._rules, self._sound[index]
        return rules.is_entry(hang) or rules.can_mount(hang)

    def _island(self, members: list[int], entered: set[int]) -> NetworkFault:
        settings = self._rules.settings
        lowest = min(members, key=lambda index: self._points[index].position.z)
        others = len(members) - 1
        company = f" and {others} more point{'s' * (others > 1)}" if others else ""
        text = (
            f"'{self._points[lowest].name}'{company} cannot be entered: no link leads in, no "
            f"ground lies {settings.grab_height_min:.2f} to {settings.grab_height_max:.2f} m "
            "below or across a gap, and there is no top to drop from."
        )
        return NetworkFault(ProblemKind.ISLAND, text, lowest, self._way_in(set(members), entered))

    def _way_in(self, members: set[int], entered: set[int]) -> Fix | None:
        network, reach = self._network, self._rules.settings.jump_link_length
        for link in (link for each in members for link in network.leaving(each)):
            if link.target in entered and self._is_free(link.reversed()):
                return SetLink("Make the Link Two-Way", link._replace(two_way=True))
        near = {n for each in members for n in network.near(self._points[each].position, reach)}
        chosen = sorted(members | (near & entered))
        if len(chosen) == len(members):
            return None
        unlinked = Network([self._points[index] for index in chosen])
        crossing = linking_steps(
            self._rules, unlinked, lambda a, b: (chosen[a] in members) != (chosen[b] in members)
        )
        for local in finished(crossing):
            link = local._replace(source=chosen[local.source], target=chosen[local.target])
            if (link.two_way or link.target in members) and self._is_free(link):
                return SetLink("Link It to the Rest", link)
        return None

    def _is_free(self, link: Link) -> bool:
        """Whether no link to another point has its input, at either end."""
        return not any(
            (other.kind, other.direction) == (way.kind, way.direction)
            and other.target != way.target
            for way in link.ways()
            for other in self._network.leaving(way.source)
        )

    def _hang(self, index: int) -> Hang:
        return self._sound.get(index) or self._rules.unchecked_hang(self._points[index])

    def _length(self, link: Link) -> float:
        return (self._points[link.target].position - self._points[link.source].position).length


def _wrong_facing(rules: ClimbRules, point: ClimbPoint) -> tuple[Vector, float] | None:
    """The wall's normal, and its degrees from the point's, if the point faces into or along it."""
    bearings = (heading(math.tau * step / _BEARINGS) for step in range(_BEARINGS))
    normals = [normal for each in bearings if (normal := _wall_from(rules, point, each))]
    if not normals:
        return None
    best = min(normals, key=lambda normal: angle_between(normal, point.normal))
    angle = angle_between(best, point.normal)
    return (best, math.degrees(angle)) if angle > _WIDEST_FACING else None


def _on_nearest_edge(rules: ClimbRules, point: ClimbPoint) -> ClimbPoint | None:
    """Seen from above and in front, the nearest point of a wall is on its edge."""
    reach = _EDGE_ABOVE * rules.settings.size
    touch = rules.capsule.world.nearest(point.position + (point.normal + UP) * reach, reach * 1.5)
    moved = None if touch is None else point._replace(position=touch.point)
    return moved if moved and rules.unchecked_hang(moved).has_lip else None


def _wall_from(rules: ClimbRules, point: ClimbPoint, side: Vector) -> Vector | None:
    """The normal of the wall under the point, if it is open to this side."""
    world, size = rules.capsule.world, rules.settings.size
    depth, reach = _UNDER_THE_LIP * size, _PROBE * size
    hit = world.ray(point.position + side * reach + DOWN * depth, -side, reach * 1.5)
    if hit is None or flat(hit.normal).length < _STEEP:
        return None
    normal = flat(hit.normal).normalized()
    if world.ray(hit.point + normal * (depth / 2) + UP * reach, DOWN, reach):
        return None  # there is a top on this side, so it is the solid one
    # Winding is often wrong, so it decides only for a wall that goes on above the point.
    goes_on = world.ray(hit.point + (normal + UP * 2) * depth, -normal, depth * 2)
    return None if goes_on and hit.from_behind else normal
