"""Finds where hands go on a rounded edge: a line along its shoulder, below the walkable top.

The border of the top is no use there, since the curve beneath it is in the way of the wrists. On a
subdivided mesh that border is jagged, too. So this follows a contour of the surface's slope.
"""

import math

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

_SHOULDER = math.radians(65.0)  # the gentlest slope that leaves room for the wrists
_WALL = math.radians(82.0)  # a steeper face is no part of a shoulder
_BARELY = 1e-3  # radians


def shoulder_lines(
    corners: Floats, vertices: NDArray[np.int64], slopes: Floats, slope_limit: float
) -> tuple[Floats, Floats]:
    """The starts and the ends of short lines, which have the steeper side on their right.

    Each triangle has its corners anticlockwise from above, their vertices' numbers, and a slope.
    """
    is_curve = (slopes > slope_limit) & (slopes < _WALL)
    if not is_curve.any():
        return np.empty((0, 3)), np.empty((0, 3))
    by_vertex = _vertex_slopes(corners, vertices, slopes) - _SHOULDER
    # Where a coarse curve meets the wall before it is steep enough, the line runs along that joint.
    on_wall = vertices[slopes >= _WALL]
    by_vertex[on_wall] = np.maximum(by_vertex[on_wall], _BARELY)
    excess = by_vertex[vertices]
    is_steep = excess > 0.0
    crossed = is_curve & is_steep.any(axis=1) & ~is_steep.all(axis=1)
    corners, excess, is_steep = corners[crossed], excess[crossed], is_steep[crossed]
    rows, is_next_steep = np.arange(len(corners)), np.roll(is_steep, -1, axis=1)

    def crossing(sides: NDArray[np.bool_]) -> Floats:
        first = sides.argmax(axis=1)
        second = (first + 1) % 3
        share = excess[rows, first] / (excess[rows, first] - excess[rows, second])
        start, end = corners[rows, first], corners[rows, second]
        return np.asarray(start + (end - start) * share[:, None])

    return crossing(~is_steep & is_next_steep), crossing(is_steep & ~is_next_steep)


def _vertex_slopes(corners: Floats, vertices: NDArray[np.int64], slopes: Floats) -> Floats:
    """Each face counts by its angle at the vertex, so the way it is triangulated has no effect."""
    ahead, behind = (np.roll(corners, turn, axis=1) - corners for turn in (-1, 1))
    sines, cosines = np.linalg.norm(np.cross(ahead, behind), axis=2), (ahead * behind).sum(axis=2)
    angles = np.arctan2(sines, cosines)
    weighted = np.bincount(vertices.ravel(), (angles * slopes[:, None]).ravel())
    return np.asarray(weighted / np.maximum(np.bincount(vertices.ravel(), angles.ravel()), 1e-12))
