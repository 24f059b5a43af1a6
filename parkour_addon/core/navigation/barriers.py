"""What keeps the character out of an area, in the words of the moves that refuse."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..collision.protocol import ray_between
from ..geometry import UP, at_height
from ..progress import Steps
from ..refusal import Refusal, Rule, shown_length
from ..sim.envelope import Crossing
from ..sim.site import SAME_WAY
from .crossings import Crossings
from .graph import Graph
from .ground.tile import Mark
from .reach import Reach, Reachability

_SAME_SHORTFALL = 1e-3  # of the limit: two misses this close are equal
SLACKS = (0.5, 3.0, 12.0)  # metres at size 1: how far past the envelopes barriers are looked for
# For one set of areas: the chunks that are looked round, the crossings that are measured, and
# how many of those may join the same two areas.
_MOST_CHUNKS, _MOST_MEASURED, _MOST_ALIKE = 150, 60, 16
_PAIRS_IN_A_SLICE = 1000  # that are ranked between two yields
_LOOKS = 4.0  # metres at size 1
_UNDERNEATH = (Rule.CLEARANCE, Rule.SPEED)
_SILENT = (Rule.NO_OBSTACLE, Rule.ANGLE)
# What the obstacle is when it measures under the limit, and over it.
_FAULTS = {
    Rule.HEIGHT: ("too low", "too high"),
    Rule.CLEARANCE: ("too low underneath", "too high underneath"),
    Rule.DEPTH: ("too thin", "too deep"),
    Rule.WIDTH: ("too narrow", "too wide"),
    Rule.ROOM_ON_TOP: ("too thin", "too deep"),
    Rule.HEADROOM: ("short of headroom", ""),
    Rule.ROOM_TO_HANG: ("short of leg room", ""),
    Rule.REACH: ("", "too far"),
    Rule.SLOPE: ("", "too steep"),
    Rule.FALL: ("", "too far down"),
}
_UNNAMED_MOVES = {
    Rule.FALL: "a fall",
    Rule.HEIGHT: "a grab",
    Rule.REACH: "a hop",
    Rule.ROOM_TO_HANG: "a hang",
}


class Barrier(NamedTuple):
    refusal: Refusal
    name: str  # of the object; for a climb point, of the one that it is on
    position: Vector  # of the edge that was refused
    facing: Vector

    @property
    def shortfall(self) -> float:
        """By what share of its limit the move misses; infinite if that cannot be said."""
        refusal = self.refusal
        if refusal.measured is None or not refusal.limit or refusal.rule not in _FAULTS:
            return math.inf
        return abs(refusal.measured / refusal.limit - 1.0)

    def miss(self) -> str:
        """Such as "'Wall' is 4 cm too high for ClimbUp". The shortfall must be finite."""
        refusal = self.refusal
        assert refusal.measured is not None and refusal.limit is not None
        excess = refusal.measured - refusal.limit
        if refusal.rule is Rule.SLOPE:
            amount = f"{max(1, round(abs(excess)))}°"
        else:
            amount = shown_length(abs(excess))
        move = refusal.action or _UNNAMED_MOVES.get(refusal.rule, "any action")
        return f"'{self.name}' is {amount} {_FAULTS[refusal.rule][excess > 0]} for {move}"

    def cause(self) -> str:
        """With the controller's own words."""
        refusal = self.refusal
        if math.isfinite(self.shortfall):
            return f"{self.miss()} ({refusal})"
        return refusal if f"'{self.name}'" in refusal else f"'{self.name}' stops it ({refusal})"


def least_miss(barriers: Sequence[Barrier]) -> Barrier:
    """Of those that miss by least, the one in the middle of the first's side of the obstacle."""
    least = min(each.shortfall for each in barriers)
    best = [each for each in barriers if each.shortfall <= least + _SAME_SHORTFALL]
    side = [each for each in best if each.facing.dot(best[0].facing) > SAME_WAY]
    side = [each for each in side if each.name == best[0].name]
    centre = sum((each.position for each in side), Vector()) / len(side)
    return min(side, key=lambda each: (each.position - centre).length)


def barriers_to(reach: Reach, areas: Collection[int]) -> Steps[list[Barrier]]:
    """Of areas that were missed, and of all that leads to them."""
    behind = reach.leading_to(areas)
    for slack in SLACKS:
        found = yield from barriers_round(reach, behind, slack)
        if any(math.isfinite(each.shortfall) for each in found):
            break
    return found


def barriers_round(reach: Reach, areas: Collection[int], slack: float) -> Steps[list[Barrier]]:
    """Where the reached ground comes nearest to these areas, up to `slack` past the envelopes."""
    graph, bridges = reach.graph, reach.bridges
    slack *= graph.context.settings.size
    is_gap = np.append(
        graph.atlas.marks & Mark.LOW_GAP > 0, np.zeros(graph.count - graph.patches, bool)
    )
    found, may_be_reached = (
        list[tuple[int, int]](),
        ~graph.among(reach.missed) & reach.possible[graph.area],
    )
    chunks = sorted({chunk for area in areas for chunk in bridges.pairs.chunks(area)})
    for chunk in chunks[:: 1 + len(chunks) // _MOST_CHUNKS]:
        pairs = bridges.pairs.round(chunk, False, slack).ends
        found += map(tuple, pairs[may_be_reached[pairs[:, 0]]].tolist())
        yield 0.0
    sources, targets = np.array(found, np.intp).reshape(-1, 2).T
    # An opening that is too low was meant as the way, more than the wall beside it.
    ranks = is_gap[sources] * -min(slack, graph.context.settings.size)
    for first in range(0, len(found), _PAIRS_IN_A_SLICE):
        part = slice(first, first + _PAIRS_IN_A_SLICE)
        ranks[part] += bridges.pairs.excess(sources[part], targets[part])
        yield 0.0
    barriers, tried, measured = list[Barrier](), Counter[tuple[int, int]](), 0
    for index in np.argsort(ranks.round(2), kind="stable").tolist():
        source, target = found[index]
        ends = int(graph.area[source]), int(graph.area[target])
        tried[ends] += 1
        if tried[ends] > _MOST_ALIKE:
            continue
        if refused := barriers_between(graph, bridges.crossings, source, target):
            is_reached = (
                yield from reach.verdict(ends[0], is_patient=False)
            ) is Reachability.REACHED
            barriers += refused if is_reached else ()
        yield 0.0
        if (measured := measured + 1) == _MOST_MEASURED:
            break
    return barriers


def barriers_between(graph: Graph, crossings: Crossings, source: int, target: int) -> list[Barrier]:
    ends = [Vector(graph.rim[node]) for node in (source, target)]
    return graph.memo.recall(
        ("barriers", crossings.key(source), crossings.key(target)),
        lambda: list(_barriers(graph, crossings, source, target)),
        lambda _: ends,
        _LOOKS * graph.context.settings.size,
    )


def _barriers(graph: Graph, crossings: Crossings, source: int, target: int) -> Iterator[Barrier]:
    if (crossing := crossings.between(source, target)) is None:
        return
    context, told = graph.context, set[str]()
    if squeeze := crossings.squeeze(crossing):
        yield Barrier(squeeze[1], squeeze[1].obstacle or "", squeeze[0], crossing.facing)
    # From under a floor, no change to the wall ahead would lead up onto it.
    head = crossing.start.position + UP * context.capsule.height
    is_roofed = ray_between(context.world, head, at_height(head, max(head.z, crossing.edge.z)))
    can_start = crossing.start.contact and not (crossing.start.is_low or is_roofed)
    for _, (_, envelope) in crossings.matching(crossing):
        refusals = []
        if envelope.explain and (refusal := envelope.explain(context, crossing)):
            is_gap = crossing.span > context.capsule.radius * 2 or refusal.rule is Rule.FALL
            if not envelope.flight or (
                is_gap and crossings.clearance(source, target, crossing).is_clear(envelope, True)
            ):
                refusals.append(_barrier(graph, crossing, refusal, crossing.edge))
        elif not envelope.flight and can_start:
            attempt = next(iter(envelope.attempts(graph.places, crossing, False)), None)
            for each in graph.trials.refusals(attempt) if attempt and attempt.is_held else ():
                assert attempt is not None
                refusals.append(
                    _barrier(graph, crossing, each, _edge(graph, attempt.position, crossing))
                )
        for barrier in refusals:
            if _is_to_blame(graph, crossing, barrier.refusal) and barrier.refusal not in told:
                told.add(barrier.refusal)
                yield barrier


def _is_to_blame(graph: Graph, crossing: Crossing, refusal: Refusal) -> bool:
    """Something else may stand at the same spot, and lead somewhere else."""
    slack = graph.context.capsule.height / 2
    if refusal.rule in _UNDERNEATH:
        return abs(crossing.rise) <= slack
    if refusal.rule is Rule.HEIGHT and refusal.measured is not None:
        return refusal.measured >= crossing.rise - slack
    return refusal.rule not in _SILENT


def _edge(graph: Graph, position: Vector, crossing: Crossing) -> Vector:
    context = graph.context
    found = context.scanner.scan(
        position, crossing.facing, context.settings.scan_reach * 1.25
    ).obstacle
    if found is None:
        return crossing.lip
    return found.edge if math.isfinite(found.height) else found.base + UP * context.capsule.height


def _barrier(graph: Graph, crossing: Crossing, refusal: Refusal, position: Vector) -> Barrier:
    context, name = graph.context, refusal.obstacle or crossing.end.name
    for index in context.network.near(crossing.edge, context.settings.grab_height_max * 2):
        if (point := context.network.points[index]).name == name:
            wall = context.world.nearest(point.position, context.capsule.radius)
            return Barrier(
                refusal, wall.collider.name if wall else name, point.position, crossing.facing
            )
    return Barrier(refusal, name, position, crossing.facing)
