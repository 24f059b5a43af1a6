"""What the check's overlay shows: the ground by its verdict, and the edges at which moves go."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ...collision.probe import Probe
from ...collision.protocol import Hit
from ...geometry import DOWN, UP, at_height, right_of
from ...navigation.graph import Graph
from ...navigation.links import NavLink
from ...progress import Steps
from ...sim.context import CharacterContext
from ...sim.site import Family, Mark
from .verdict import Verdict

_UNIT = 0.5  # metres at size 1; the lengths below are in these
_HALF_LENGTH = 3.0  # a little more than halfway to the next try along the same edge
_SET_DOWN = 0.4  # of a grab's mark, so that it shows beside the mount's
_HALF_OPENING = 1.0  # of the mark under an obstacle
_STRIDE = 0.3  # in which an edge is followed
_AHEAD = 4  # how far ahead of an attempt its edge is looked for


class Ground(Enum):
    REACHED = "The character gets here, and away again"
    TRAP = "It gets here, but not away"
    CLOSE_CALL = "It might get here"
    OUT_OF_REACH = "It cannot get here"


class TakenEdge(NamedTuple):
    is_take_off: bool  # and not a way up or over
    ends: tuple[Vector, ...]  # two, or none for a move that is made at no edge
    flight: tuple[Vector, Vector] | None  # from and to, for a jump
    family: Family


def ground_steps(verdict: Verdict) -> Steps[dict[Ground, NDArray[np.float32]]]:
    """The corners of the triangles that cover each kind of ground."""
    graph, atlas = verdict.graph, verdict.graph.atlas
    regions = (verdict.reached - verdict.trapped, verdict.trapped, verdict.close, verdict.missed)
    chosen = [graph.among(each) for each in regions]
    corners: dict[Ground, list[NDArray[np.float32]]] = {
        kind: [np.empty((0, 3), np.float32)] for kind in Ground
    }
    for tile in range(len(atlas.tiles)):
        for kind, patches in zip(Ground, chosen, strict=True):
            corners[kind].append(atlas.triangles(tile, patches).astype(np.float32))
        yield tile / len(atlas.tiles)
    return {kind: np.concatenate(each) for kind, each in corners.items()}


def edges_near(verdict: Verdict, point: Vector) -> Iterator[list[TakenEdge]]:
    """The moves from each node in reach, nearest first. They are proved as they are asked for.

    The climb overlay shows the links between holds.
    """
    graph, reached = verdict.graph, set(verdict.reached)
    surveyor, proved = verdict.surveyor, verdict.reach.bridges.by_source()
    nodes = np.flatnonzero(graph.among(reached))
    distances = np.linalg.norm(graph.position[nodes] - point[:], axis=1)
    for nearest in nodes[np.argsort(distances, kind="stable")].tolist():
        waiting = [nearest]
        for node in waiting:
            surveyed = surveyor.leaving(node)
            # A grab leads to a hold that the verdicts had no need of, and a mount leads on from it.
            holds = [k.target for k in surveyed if node < graph.patches <= k.target]
            waiting += [hold for hold in holds if hold not in reached]
            reached.update(holds)
            links = (
                *surveyed,
                *(k for k in proved.get(node, ()) if k.attempt and k.attempt.script),
            )
            yield [_taken(graph, link) for link in links if link.traversal.mark]


def _taken(graph: Graph, link: NavLink) -> TakenEdge:
    assert link.attempt is not None and link.end is not None
    script, traversal = link.attempt.script, link.traversal
    start = (script and script.mark) or link.attempt.position
    return TakenEdge(
        traversal.mark is Mark.LIP,
        _stretch(graph, link, start),
        (start, link.end) if traversal.flies else None,
        traversal.family,
    )


def _stretch(graph: Graph, link: NavLink, position: Vector) -> tuple[Vector, ...]:
    assert link.attempt is not None
    context = graph.context
    facing, cell, mark = link.attempt.facing, _UNIT * context.settings.size, link.traversal.mark
    if mark is Mark.HOLD:
        target = graph.node(link.target)
        hang = target if target and target.point is not None else link.attempt.origin
        shift = (hang.normal / 4 + DOWN) * (cell * _SET_DOWN * (hang is target))
        return tuple(end + shift for end in _ends(context, cell, hang.position, hang.normal))
    if mark is Mark.LIP:
        edges = replace(context.edges, reach=cell * _AHEAD, least_drop=context.capsule.step_height)
        for edge in edges.find(Probe(context.world), position, facing)[:1]:
            shift = edge.normal * (cell * link.traversal.set_back)
            return tuple(end - shift for end in _ends(context, cell, edge.lip, edge.normal))
        if not link.traversal.flies:
            return ()
    found = context.scanner.scan(position, facing, cell * _AHEAD).obstacle
    if found and mark is Mark.OPENING:
        along = right_of(found.normal) * (cell * _HALF_OPENING)
        return found.base - along, found.base + along
    if found is None or found.height > context.capsule.height * 2:
        return ()
    return _ends(context, cell, found.edge, found.normal)


def _ends(
    context: CharacterContext, cell: float, middle: Vector, outward: Vector
) -> tuple[Vector, ...]:
    """Follows the edge's slope, and stops where it ends or turns."""

    def top_at(spot: Vector) -> Hit | None:
        return context.world.ray(spot + UP * (cell * _STRIDE), DOWN, cell * _STRIDE * 2)

    ends = []
    for along in (right_of(outward), -right_of(outward)):
        end = middle
        for _ in range(round(_HALF_LENGTH / _STRIDE)):
            spot = end + along * (cell * _STRIDE)
            top = top_at(spot - outward * (cell * 0.1))
            if top is None or top_at(spot + outward * (cell * _STRIDE)):
                break
            end = at_height(spot, top.point.z)
        ends.append(end)
    return tuple(ends)
