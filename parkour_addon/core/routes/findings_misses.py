"""Reads the refusals at the rim of the reachable ground: near misses, and what bars a goal."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

from mathutils import Vector

from ..character.actions import Trigger
from ..character.character import Body
from ..character.refusal import Refusal, Rule
from ..climb.progress import Steps
from ..geometry import UP, flat, heading
from ..world.probe import Probe
from .check_reach import Reach
from .findings import Finding, FindingKind
from .graph import Graph, Kind, Refused

_NEAR_LENGTH, _NEAR_SLOPE = 0.2, 5.0  # metres at size 1, and degrees
_SAME_WALL = 6  # cells between two refusals that make one finding
_FAR_SIDE = 6  # cells from a refusal in which to look for the ground behind its obstacle
_SIDES = tuple(heading(quarter * math.pi / 2) for quarter in range(4))
# What the obstacle is when it measures under the limit, and over it.
_FAULTS = {
    Rule.HEIGHT: ("too low", "too high"),
    Rule.DEPTH: ("too thin", "too deep"),
    Rule.WIDTH: ("too narrow", "too wide"),
    Rule.ROOM_ON_TOP: ("too thin", "too deep"),
    Rule.HEADROOM: ("short of headroom", ""),
    Rule.ROOM_TO_HANG: ("short of leg room", ""),
    Rule.REACH: ("", "too far"),
    Rule.SLOPE: ("", "too steep"),
}
_UNNAMED_MOVES = {Rule.HEIGHT: "a grab", Rule.REACH: "its link", Rule.ROOM_TO_HANG: "a hang"}


def refusals_in_reach(body: Body, reach: Reach) -> Steps[list[Refused]]:
    """The graph's, and gaps that are too wide, which the controller passes over in silence."""
    graph = reach.graph
    found = [each for each in graph.refused if each.place in reach.reached]
    if action := body.character.first_playable(Trigger.GAP):
        for done, place in enumerate(sorted(reach.reached)):
            found += _wide_gaps(body, reach, place, action.name)
            if done % 64 == 0:
                yield done / len(reach.reached)
    return found


def _wide_gaps(body: Body, reach: Reach, place: int, action: str) -> Iterator[Refused]:
    graph, limit = reach.graph, body.gaps.widest
    position = graph.places[place].position
    runs = sum(link.kind is Kind.RUN for link in graph.leaving(place))
    if runs >= 8 or graph.places[place].point is not None:
        return
    probe = Probe(body.world)
    edges = replace(body.edges, reach=graph.spacing * 1.6)
    for side in _SIDES:
        if graph.place_at(position + side * graph.spacing) not in (None, place):
            continue
        for edge in edges.find(probe, position, side)[:1]:
            lip = position + edge.normal * edge.distance_from(position)
            if not _has_unreached_ahead(reach, lip, edge.normal, limit):
                continue
            far = replace(body.gaps, widest=limit * 2).far_edge(probe, lip, edge.normal)
            if far is None or (width := flat(far - lip).length) <= limit:
                continue
            landing = graph.place_at(far + edge.normal * graph.spacing)
            if landing is not None and landing not in reach.reached:
                name = graph.places[landing].name
                text = f"The gap is {width:.2f} m wide; {action} allows {limit:.2f}"
                numbers = {"action": action, "obstacle": name, "measured": width, "limit": limit}
                yield Refused(place, lip, edge.normal, Refusal(text, Rule.REACH, **numbers))  # type: ignore[arg-type]


def _has_unreached_ahead(reach: Reach, lip: Vector, facing: Vector, limit: float) -> bool:
    """Spares most edges the hundred rays that measure a gap."""
    graph = reach.graph
    spots = (lip + facing * (limit * (1 + step / 8)) for step in range(1, 10))
    ahead = (place for spot in spots for place in graph.in_cell(graph.cell_of(spot)))
    return any(
        place not in reach.reached and abs(graph.places[place].position.z - lip.z) < limit
        for place in ahead
    )


def near_misses(body: Body, graph: Graph, refusals: Sequence[Refused]) -> Iterator[Finding]:
    """One for each stretch of wall, the nearest miss first."""
    near = [each for each in refusals if _shortfall(body, each.refusal) <= 1.0]
    stretches = _stretches(near, graph.spacing * _SAME_WALL)
    chosen = [_typical(body, stretch) for stretch in stretches]
    for refused in sorted(chosen, key=lambda each: _shortfall(body, each.refusal)):
        name = refused.refusal.obstacle or ""
        text = f"'{name}' is {_miss(refused.refusal)}"
        yield Finding(FindingKind.NEAR_MISS, text, spot_of(body, graph, refused), name)


def barrier(
    body: Body, reach: Reach, refusals: Sequence[Refused], goal: Sequence[int]
) -> Refused | None:
    """Of the refusals that have a way to the goal behind them, the one that misses by least."""
    graph, onward = reach.graph, reach.leading_to(goal) - reach.reached
    target = graph.places[goal[0]].position
    barring = (each for each in refusals if not onward.isdisjoint(_behind(body, graph, each)))
    return min(
        barring,
        key=lambda each: (
            round(_shortfall(body, each.refusal), 1),
            (each.position - target).length,
        ),
        default=None,
    )


def explained(body: Body, refusal: Refusal) -> str:
    """A sentence that names the obstacle."""
    name = f"'{refusal.obstacle}'"
    if math.isfinite(_shortfall(body, refusal)):
        return f"{name} is {_miss(refusal)} ({refusal})"
    return refusal if not refusal.obstacle or name in refusal else f"{name} stops it ({refusal})"


def spot_of(body: Body, graph: Graph, refused: Refused) -> Vector:
    """The edge that was refused, or the place that it was refused from."""
    refusal = refused.refusal
    if graph.places[refused.place].point is not None or refusal.rule is Rule.REACH:
        return refused.position
    obstacle = body.scanner.scan(refused.position, refused.facing, graph.spacing * 2).obstacle
    if obstacle is None:
        return refused.position
    return obstacle.edge if math.isfinite(obstacle.height) else obstacle.base + UP * graph.spacing


def _shortfall(body: Body, refusal: Refusal) -> float:
    """1 is the most that a near miss may miss by."""
    measured, limit = refusal.measured, refusal.limit
    if measured is None or limit is None or refusal.rule not in _FAULTS:
        return math.inf
    if refusal.rule is Rule.HEIGHT and measured < body.capsule.step_height:
        return math.inf  # it needs no action
    scale = _NEAR_SLOPE if refusal.rule is Rule.SLOPE else _NEAR_LENGTH * body.settings.size
    return abs(measured - limit) / scale


def _miss(refusal: Refusal) -> str:
    assert refusal.measured is not None and refusal.limit is not None
    excess = refusal.measured - refusal.limit
    if refusal.rule is Rule.SLOPE:
        amount = f"{max(1, round(abs(excess)))}°"
    elif abs(excess) < 0.995:
        amount = f"{max(1, round(abs(excess) * 100))} cm"
    else:
        amount = f"{abs(excess):.2f} m"
    move = refusal.action or _UNNAMED_MOVES.get(refusal.rule, "any action")
    return f"{amount} {_FAULTS[refusal.rule][excess > 0]} for {move}"


def _behind(body: Body, graph: Graph, refused: Refused) -> Iterator[int]:
    """The places on and just past the obstacle."""
    refusal, position, facing = refused.refusal, refused.position, refused.facing
    if refusal.rule is Rule.REACH and refusal.action and refusal.measured:
        position = position + facing * refusal.measured
    near = body.network.near(position, body.settings.grab_height_max * 1.5)
    named = (point for point in near if body.network.points[point].name == refusal.obstacle)
    yield from (place for point in named if (place := graph.hang_at(point)) is not None)
    for step in range(1, _FAR_SIDE + 1):
        yield from graph.in_cell(graph.cell_of(position + facing * (step * graph.spacing)))


def _stretches(refusals: Sequence[Refused], apart: float) -> Iterator[list[Refused]]:
    """Groups the refusals of one obstacle and rule that lie in touching cubes."""
    cubes: dict[tuple[object, int, int, int], list[Refused]] = defaultdict(list)
    for each in refusals:
        x, y, z = (math.floor(value / apart) for value in each.position[:])
        cubes[(each.refusal.obstacle, each.refusal.rule, each.refusal.limit), x, y, z].append(each)
    for first in list(cubes):
        stretch, waiting = [], [first]
        while waiting:
            if (key := waiting.pop()) in cubes:
                stretch += cubes.pop(key)
                cause, x, y, z = key
                waiting += (
                    (cause, x + u, y + v, z + w) for u, v, w in product((-1, 0, 1), repeat=3)
                )
        if stretch:
            yield stretch


def _typical(body: Body, stretch: Sequence[Refused]) -> Refused:
    """Of those that miss by least, the one that is nearest to the first's side of the obstacle."""
    least = min(_shortfall(body, each.refusal) for each in stretch)
    best = [each for each in stretch if _shortfall(body, each.refusal) < least + 0.02]
    side = [each for each in best if each.facing.dot(best[0].facing) > 0.9]
    centre = sum((each.position for each in side), Vector()) / len(side)
    return min(side, key=lambda each: (each.position - centre).length)
