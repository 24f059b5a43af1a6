"""The check's overlay, as layers in metres. A layer's name is its entry in the legend."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.analysis.check.drawing import TakenEdge, ground_steps
from ...core.analysis.check.findings import Finding, FindingKind
from ...core.analysis.check.verdict import Verdict
from ...core.progress import Steps
from ..common.painter import UPWARD, Layer, Points, filled
from ..common.sketch import segments
from .palette import FAILURE, GROUND, NARROW_MISS, SHORTCUT

# Metres, for a character of size 1.
_GROUND_LIFT = 0.03  # so that the level's own faces do not show through
_LINE_LIFT = 0.05
_PATH_LIFT = 0.3
_HEAD = [(0.25, 0, 1.1), (0, 0.25, 1.1), (-0.25, 0, 1.1), (0, -0.25, 1.1)]
_PIN = np.array(
    [(0, 0, 0), (0, 0, 0.75)]
    + [end for corner in _HEAD for tip in (0.75, 1.45) for end in (corner, (0, 0, tip))],
    dtype=np.float32,
)

_ARC = np.repeat(np.linspace(0.0, 1.0, 9, dtype=np.float32), 2)[1:-1, None]  # 8 segments
_ARC_RISE = 0.8  # makes an arc a fifth as high as it is long
_MOST_CORNERS = 3 * 20_000  # in one layer of ground, which is then well under a slice's work

# The groups that moves are drawn in, each named as its switch is, and the width of their lines.
MOVE_WIDTHS = {"take_offs": 2.0, "edges": 3.5, "jumps": 1.0}


class Layers(NamedTuple):
    ground: list[Layer]
    findings: list[Layer]


def layer_steps(verdict: Verdict, findings: Sequence[Finding]) -> Steps[Layers]:
    size, ground = verdict.context.settings.size, []
    areas = yield from ground_steps(verdict)
    for kind, style in GROUND.items():
        for first in range(0, len(areas.get(kind, ())), _MOST_CORNERS):
            corners = areas[kind][first : first + _MOST_CORNERS] + UPWARD * (_GROUND_LIFT * size)
            ground.append(Layer(style.name, corners, style.color))
            yield 1.0
    return Layers(ground, filled(*_finding_layers(findings, size)))


def move_lines(edge: TakenEdge, size: float) -> Iterator[tuple[str, Points]]:
    """Pairs of vertices, with the group that they belong to."""
    if edge.ends:
        yield "take_offs" if edge.is_take_off else "edges", _lifted(edge.ends, _LINE_LIFT * size)
    if edge.flight:
        start, end = _lifted(edge.flight, _LINE_LIFT * size)
        rise = (edge.flight[1] - edge.flight[0]).length * _ARC_RISE
        yield "jumps", start + (end - start) * _ARC + UPWARD * (rise * _ARC * (1 - _ARC))


def _lifted(points: Sequence[Vector], lift: float) -> Points:
    lifted = [(each.x, each.y, each.z + lift) for each in points]
    return np.array(lifted, dtype=np.float32).reshape(-1, 3)


def _finding_layers(findings: Sequence[Finding], size: float) -> list[Layer]:
    def pins(chosen: Sequence[Finding]) -> Points:
        feet = _lifted([each.position for each in chosen], _LINE_LIFT * size).reshape(-1, 1, 3)
        return (feet + _PIN * np.float32(size)).reshape(-1, 3)

    narrow = (FindingKind.NEAR_MISS, FindingKind.CLOSE_CALL)
    misses = [each for each in findings if each.kind in narrow and not each.fails]
    shortcuts = (each.path for each in findings if each.kind is FindingKind.FORBIDDEN_REACHED)
    lines = [end for path in shortcuts for end in segments(path)]
    return [
        Layer(NARROW_MISS.name, pins(misses), NARROW_MISS.color, 2.0),
        Layer(FAILURE.name, pins([each for each in findings if each.fails]), FAILURE.color, 2.5),
        Layer(SHORTCUT.name, _lifted(lines, _PATH_LIFT * size), SHORTCUT.color, 4.0),
    ]
