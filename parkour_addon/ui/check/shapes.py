"""The check's overlay, as layers in metres. A layer's name is its entry in the legend."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.analysis.check.edges import taken_edges
from ...core.analysis.check.findings import Finding, FindingKind
from ...core.analysis.check.verdict import Verdict
from ...core.geometry import UP
from ...core.navigation.graph import Graph
from ...core.progress import Steps
from ..common.canvas import Color
from ..common.painter import Layer, Points
from ..common.sketch import segments

_REACHABLE: Color = (0.0, 0.60, 0.50, 0.55)
_UNREACHABLE: Color = (0.92, 0.10, 0.16, 0.72)
_TRAP: Color = (1.0, 0.72, 0.0, 0.8)
_FAILURE: Color = (1.0, 0.16, 0.55, 1.0)
_NEAR_MISS: Color = (1.0, 0.93, 0.25, 1.0)
_MOVE_COLORS: tuple[Color, ...] = (
    (1.0, 0.45, 0.80, 1.0),
    (0.70, 0.40, 1.0, 1.0),
    (0.62, 0.95, 0.20, 1.0),
    (0.15, 0.88, 1.0, 1.0),
    (1.0, 0.50, 0.10, 1.0),
    (0.20, 0.40, 1.0, 1.0),
    (1.0, 1.0, 1.0, 1.0),
    (0.62, 0.38, 0.20, 1.0),
    (1.0, 0.85, 0.62, 1.0),
    (0.72, 0.72, 1.0, 1.0),
    (0.45, 0.50, 0.10, 1.0),
    (0.55, 0.10, 0.40, 1.0),
)

# In cells of the graph.
_LIFT = 0.05
_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) * 0.45
_DIAMOND = np.array([(0, -1), (1, 0), (0, 1), (0, -1), (0, 1), (-1, 0)]) * 0.5
_HEAD = [(0.5, 0, 2.2), (0, 0.5, 2.2), (-0.5, 0, 2.2), (0, -0.5, 2.2)]
_PIN = np.array(
    [(0, 0, 0), (0, 0, 1.5)]
    + [end for corner in _HEAD for tip in (1.5, 2.9) for end in (corner, (0, 0, tip))]
)
_ARC = np.linspace(0.0, 1.0, 9)


class Layers(NamedTuple):
    ground: list[Layer]
    take_offs: list[Layer]
    edges: list[Layer]
    jumps: list[Layer]
    findings: list[Layer]


def layer_steps(verdict: Verdict, findings: Sequence[Finding]) -> Steps[Layers]:
    reach, graph = verdict.reach, verdict.reach.graph
    # Unreachable ground differs in shape too, for those who cannot tell red from green.
    ground = [
        Layer("Reachable", _tiles(graph, reach.reached - verdict.trapped, _SQUARE), _REACHABLE),
        Layer("Unreachable", _tiles(graph, reach.unreached, _DIAMOND), _UNREACHABLE),
        Layer("No way out", _tiles(graph, verdict.trapped, _SQUARE), _TRAP),
    ]
    edges: dict[str, list[Vector]] = defaultdict(list)
    take_offs: dict[str, list[Vector]] = defaultdict(list)
    arcs: dict[str, list[Vector]] = defaultdict(list)
    for done, place in enumerate(reach.reached):
        for edge in taken_edges(verdict.context, graph, place):
            (take_offs if edge.is_take_off else edges)[edge.move] += edge.ends
            arcs[edge.move] += _arc(*edge.flight) if edge.flight else ()
        yield done / len(reach.reached)
    colors = _move_colors(verdict, {*edges, *take_offs})

    def lines(by_move: dict[str, list[Vector]], width: float) -> list[Layer]:
        return [Layer(m, _lifted(graph, by_move[m]), color, width) for m, color in colors.items()]

    groups = (
        ground,
        lines(take_offs, 1.5),
        lines(edges, 3.5),
        lines(arcs, 1.0),
        _finding_layers(graph, findings),
    )
    return Layers(*([layer for layer in group if len(layer.vertices)] for group in groups))


def _move_colors(verdict: Verdict, used: Collection[str]) -> dict[str, Color]:
    """By the character's list, so that a move keeps its colour from one check to the next."""
    character = verdict.context.character
    drawn = (
        trigger
        for trigger, move in character.moves.items()
        if move.traversal and move.traversal.mark
    )
    listed = [each.name for trigger in drawn for each in character.triggered_by(trigger)]
    return dict(zip(dict.fromkeys((*listed, *sorted(used))), cycle(_MOVE_COLORS)))


def _tiles(graph: Graph, indices: Collection[int], outline: Points) -> Points:
    """Each lies in the plane of its ground."""
    places = [graph.nodes[each] for each in indices if graph.nodes[each].point is None]
    centres = np.array([each.position[:] for each in places], dtype=np.float32).reshape(-1, 1, 3)
    normals = np.array([each.normal[:] for each in places], dtype=np.float32).reshape(-1, 3)
    corners = np.empty((len(places), len(outline), 3), dtype=np.float32)
    corners[..., :2] = outline
    corners[..., 2] = _LIFT - normals[:, :2] @ outline.T / np.maximum(normals[:, 2:], 0.5)
    return (centres + corners * np.float32(graph.spacing)).reshape(-1, 3)


def _lifted(graph: Graph, points: Sequence[Vector]) -> Points:
    lift = UP * (graph.spacing * _LIFT * 2)
    return np.array([(each + lift)[:] for each in points], dtype=np.float32).reshape(-1, 3)


def _arc(start: Vector, end: Vector) -> list[Vector]:
    rise = (end - start).length * 0.8
    return segments([start.lerp(end, t) + UP * (rise * t * (1 - t)) for t in _ARC.tolist()])


def _finding_layers(graph: Graph, findings: Sequence[Finding]) -> list[Layer]:
    def pins(chosen: Sequence[Finding]) -> Points:
        feet = _lifted(graph, [each.position for each in chosen]).reshape(-1, 1, 3)
        return np.asarray(feet + _PIN * graph.spacing, dtype=np.float32).reshape(-1, 3)

    misses = [each for each in findings if each.kind is FindingKind.NEAR_MISS]
    shortcuts = (each.path for each in findings if each.kind is FindingKind.FORBIDDEN_REACHED)
    lines = [end + UP * (graph.spacing / 2) for path in shortcuts for end in segments(path)]
    return [
        Layer("Near miss", pins(misses), _NEAR_MISS, 2.0),
        Layer("Fails the check", pins([each for each in findings if each.fails]), _FAILURE, 2.5),
        Layer("Shortcut", _lifted(graph, lines), _FAILURE, 4.0),
    ]
