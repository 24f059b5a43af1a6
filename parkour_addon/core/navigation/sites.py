"""Finds the links that leave a node by a move: the moves propose, and the controller tries."""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, TypeVar

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.edges import Edge
from ..collision.probe import Probe
from ..geometry import DOWN, FAR, UP, clamp, flat, right_of
from ..progress import finished
from ..refusal import Rule
from ..sim.envelope import Runway
from ..sim.mode import NavNode
from ..sim.move import Cue, Move, Situation, begin
from ..sim.site import SAME_WAY, Attempt, Brink, Wall
from .graph import Graph
from .links import NavLink
from .trials import Trial, ready_for, see_through
from .walking import Walker, blocked_sides

Found = tuple[Move, Attempt, Trial]  # the move proposed or began it
_Result = TypeVar("_Result")

# Metres at size 1.
_APART, _SPARSELY_APART = 2.15, 3.15  # between two tries of the same thing along a border
_EDGE_REACH, _WALL_REACH = 0.8, 0.75  # from the middle of a patch
_STRIDE_AHEAD = 0.9  # where the ground behind a wall is measured

_HIGHEST_RISE = 1.6  # in body heights: how far up that ground is looked for
_CLOSE = 0.7  # of the scanner's reach: from here it sees past a wall's mouldings
_WHOLE_RUN_UP = 0.8  # of its length: a run-up that is cut shorter is not tried
_AT_THE_LIP, _HOLE_ROOM = 1.2, 1.8  # in capsule radii: from an edge, and from the sides of a hole
# Any other refusal may not hold a step further along the wall, so it is tried there again.
_SAME_ALONG_A_WALL = (Rule.HEIGHT, Rule.NO_CLIMB, Rule.SLOPE, Rule.CLEARANCE, Rule.SPEED)


class Samples:
    """Where a move was tried, so that an even wall is not tried at every node along it."""

    def __init__(self, walker: Walker, apart: float) -> None:
        self._walker, self._apart = walker, apart
        self._tried: dict[Hashable, list[tuple[int, Vector, Vector]]] = defaultdict(list)

    def has(self, area: int, position: Vector, facing: Vector, kind: Hashable) -> bool:
        """Whether the same was tried from somewhere a step or two away."""
        x, y = self._square(position)
        return any(
            not self._walker.is_walled(position, spot - position)
            if other == area
            else self._walker.is_open(position, spot)
            for u, v in product((-1, 0, 1), repeat=2)
            for other, spot, way in self._tried.get((x + u, y + v, kind), ())
            if (spot - position).length < self._apart and facing.dot(way) > SAME_WAY
        )

    def add(self, area: int, position: Vector, facing: Vector, kind: Hashable) -> None:
        self._tried[(*self._square(position), kind)].append((area, position, facing))

    def _square(self, position: Vector) -> tuple[int, int]:
        return math.floor(position.x / self._apart), math.floor(position.y / self._apart)


class Surveyor:
    """The Site that the moves see. It goes from node to node, and remembers what was tried."""

    node: NavNode

    def __init__(self, graph: Graph) -> None:
        self.graph, self.context, self.notes = graph, graph.context, dict[Hashable, Any]()
        self.runway: Runway = graph.places
        self.walls, self.brinks = list[Wall](), list[Brink]()
        self.last_end: NavNode | None = None
        self._controller, self._walker = graph.trials.controller, graph.places.walker
        self._size = size = self.context.settings.size
        self._edges = replace(self.context.edges, reach=_EDGE_REACH * size)
        self._samples = Samples(self._walker, _APART * size)
        self._sparse_samples = Samples(self._walker, _SPARSELY_APART * size)
        self._area, self._shared = 0, dict[object, Any]()
        self._leaving: dict[int, Sequence[NavLink]] = {}

    def __len__(self) -> int:
        """How many nodes have had moves tried at them."""
        return len(self._leaving)

    def leaving(self, index: int) -> Sequence[NavLink]:
        """The moves from a node. Those from its neighbours along a border speak for it."""
        graph, settings = self.graph, self.context.settings
        if index in self._leaving:
            return self._leaving[index]
        blocked = blocked_sides(int(graph.atlas.marks[index])) if index < graph.patches else []
        reach = settings.grab_height_max + settings.grab_reach
        context, here = self.context, Vector(graph.position[index])
        if not (blocked or context.network.near(here, reach) or context.stations_near(here, reach)):
            return ()
        node = graph.node(index)
        found = list(self._found(index, node, blocked)) if node else []
        links = (graph.link(index, *each, move.label, move.traversal) for move, *each in found)  # type: ignore[arg-type, call-arg]
        self._leaving[index] = tuple(filter(None, links))
        return self._leaving[index]

    def _found(self, index: int, node: NavNode, blocked: list[Vector]) -> Iterator[Found]:
        """`blocked` are the directions in which running gets nowhere."""
        self._area, self.node = int(self.graph.area[index]), node
        self.walls, self.brinks, self._shared = [], [], {}
        yield from self._find_borders(blocked)
        low_walk = self.context.character.low_walk
        moves: Iterable[Move] = (
            [low_walk] if low_walk and node.is_low else self.context.moves.values()
        )
        for move in [self.context.character.rail_moves[node.rail.kind]] if node.rail else moves:
            for attempt in move.candidates(self):
                yield from self._tried(move, attempt)

    def is_new(self, border: Wall | Brink, kind: Hashable, sparse: bool = False) -> bool:
        samples = self._sparse_samples if sparse else self._samples
        sample = (self._area, border.contact.position, border.facing, kind)
        if is_new := not samples.has(*sample):
            samples.add(*sample)
        return is_new

    def run_up(self, border: Wall | Brink, length: float, button: str = "jump") -> list[Attempt]:
        position = border.contact.position
        start = self._walker.walk(border.contact, position - border.facing * length)
        if start is None or (start.position - position).length <= length * _WHOLE_RUN_UP:
            return []
        return [Attempt(NavNode.on(start), border.facing, button, running=True, catches=True)]

    def shared(self, work: Callable[[Any], _Result]) -> _Result:
        if work not in self._shared:
            self._shared[work] = work(self)
        result: _Result = self._shared[work]
        return result

    def _tried(self, move: Move, attempt: Attempt) -> Iterator[Found]:
        """A jump that catches or mantles is tried again with Jump let go, to see where it lands."""
        self.last_end, trial = None, finished(self.graph.trials.of(attempt))
        if isinstance(trial, Trial) and attempt.catches and trial.takes_hold:
            yield move, attempt, trial
            trial = finished(self.graph.trials.of(attempt._replace(catches=False)))
        if isinstance(trial, Trial) and not self._is_pointless(attempt, trial):
            self.last_end = trial.end
            yield move, attempt._replace(catches=False), trial

    def _is_pointless(self, attempt: Attempt, trial: Trial) -> bool:
        end = trial.end
        if attempt.expects is not None:
            return end.point != attempt.expects and not attempt.origin.rail
        is_unaimed = trial.traversal is not None and not trial.traversal.is_aimed
        return (
            is_unaimed
            and end.point is None
            and self._walker.is_open(attempt.position, end.position)
        )

    def _find_borders(self, blocked: list[Vector]) -> Iterator[Found]:
        faced: list[Vector] = []
        for direction in blocked:
            assert self.node.contact is not None
            wall = None if self.node.is_low else self._wall_facing(direction)
            edges = self._edges.each(Probe(self.context.world), self.node.position, direction)
            edge = None if wall else next(edges, None)
            facing = wall or (edge.normal if edge else direction)
            if any(facing.dot(other) > SAME_WAY for other in faced):
                continue
            faced.append(facing)
            if edge:
                self.brinks.append(Brink(self._at_the_lip(self.node.contact, edge), facing, edge))
            elif not self.node.is_low:
                yield from self._at_wall(self.node.contact, facing, is_steep=bool(wall))

    def _at_wall(self, contact: GroundContact, facing: Vector, is_steep: bool) -> Iterator[Found]:
        """Holds Jump, as a player would first."""
        rise, before_hole = self._rise_ahead(facing), self._before_hole(contact, facing)
        kind = (rise, before_hole is not None)
        if self._samples.has(self._area, contact.position, facing, kind):
            return
        contact = self._nearer(before_hole or contact, facing)
        attempt = Attempt(NavNode.on(contact), facing, "jump", is_held=True)
        situation = Situation(self.context, ready_for(self._controller, attempt))
        start = situation.start(Cue.JUMP_HELD)
        trial = start and see_through(self._controller, begin(self.context, start), attempt)
        refusal = None if start else situation.refusal
        if start and isinstance(trial, Trial):
            yield self.context.moves[start.trigger], attempt, trial
        is_dip = not is_steep and (rise is None or rise < 0)
        if refusal is None or is_dip or refusal.rule in _SAME_ALONG_A_WALL:
            self._samples.add(self._area, contact.position, facing, kind)
        is_crossed = isinstance(trial, Trial) and trial.end.point is None
        obstacle = situation.scan.obstacle
        opening = situation.opening(obstacle) if obstacle else None
        self.walls.append(
            Wall(contact, facing, rise, is_dip, obstacle, opening, refusal, is_crossed)
        )

    def _wall_facing(self, direction: Vector) -> Vector | None:
        """The way to face what stands in this direction, from just over a step to the head."""
        capsule = self.context.capsule
        reach = _WALL_REACH * self._size + capsule.radius
        for share in (0.0, 0.25, 0.5, 1.0):
            height = capsule.step_height * 1.1 * (1 - share) + capsule.height * 0.95 * share
            hit = capsule.world.ray(self.node.position + UP * height, direction, reach)
            if hit and not capsule.can_stand_on(hit.normal):
                return -flat(hit.normal).normalized()
        return None

    def _before_hole(self, contact: GroundContact, facing: Vector) -> GroundContact | None:
        """Lined up with the hole ahead, if there is one at the knee and it is wide enough."""
        capsule, side = self.context.capsule, right_of(facing)
        knee = contact.position + UP * capsule.highest_step
        head = contact.position + UP * (capsule.height - capsule.tolerance)
        wall = capsule.world.ray(head, facing, _WALL_REACH * self._size + capsule.radius)
        reach = wall.distance + capsule.radius if wall else 0.0

        def is_open(offset: float) -> bool:
            return capsule.world.ray(knee + side * offset, facing, reach) is None

        if wall is None or not is_open(0.0):
            return None
        probe, widest = Probe(capsule.world), capsule.radius * _HOLE_ROOM * 2
        left, right = (probe.boundary(is_open, 0.0, end) for end in (-widest, widest))
        if right - left < capsule.radius * 2:
            return None
        room = min(capsule.radius * _HOLE_ROOM, (right - left) / 2)
        return self._walker.walk(
            contact, contact.position + side * clamp(0.0, left + room, right - room)
        )

    def _at_the_lip(self, contact: GroundContact, edge: Edge) -> GroundContact:
        room = edge.distance_from(contact.position) - self.context.capsule.radius * _AT_THE_LIP
        if room <= 0.0 or self.node.is_low:
            return contact
        return self._walker.walk(contact, contact.position + edge.normal * room) or contact

    def _nearer(self, contact: GroundContact, facing: Vector) -> GroundContact:
        """The middle of a patch can be too far from the wall for the scanner."""
        reach = self.context.settings.scan_reach * _CLOSE
        if self._walker.is_walled(contact.position, facing * reach):
            return contact
        nearer = self._walker.walk(contact, contact.position + facing * (reach / 2))
        if nearer is None or self._walker.has_riser(contact.position, nearer.position):
            return contact
        return nearer

    def _rise_ahead(self, facing: Vector) -> int | None:
        """In steps. Nodes that agree on it face the same obstacle."""
        capsule, position = self.context.capsule, self.node.position
        rise = capsule.height * _HIGHEST_RISE
        roof = capsule.world.ray(position + UP * capsule.radius, UP, rise)
        origin = position + facing * (_STRIDE_AHEAD * self._size)
        hit = capsule.world.ray(origin + UP * (roof.distance if roof else rise), DOWN, FAR)
        return hit and math.floor((hit.point.z - position.z) / capsule.step_height + 0.5)
