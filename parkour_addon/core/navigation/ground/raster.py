"""Turns triangles into a heightfield: the solid spans in each column of a grid.

A span covers every triangle that touches its column, however thinly, so no wall and no top can
fall between the cells.
"""

from collections.abc import Generator
from typing import NamedTuple

import numpy as np

from ...arrays import Bools, Floats, Ints, face_normals, runs

_TINY = 1e-12  # keeps a division by an edge with no length finite
_UPRIGHT = 1e-3  # a normal with less Z than this is a wall's
_FLUSH = 1e-3  # metres: tops this close are at one height


class Faces(NamedTuple):
    corners: Floats  # (n, 3, 3): X and Y in cells from the grid's corner, and Z in metres
    is_walkable: Bools
    is_deadly: Bools


class Spans(NamedTuple):
    """Sorted by column, and then upwards."""

    column: Ints  # y * cells + x
    bottom: Floats
    top: Floats
    is_walkable: Bools
    is_steep: Bools  # its top is a slope that a body slides down
    is_centred: Bools  # its ground covers the centre of the cell
    slope: Floats  # how much its ground rises across the cell


class _Strips(NamedTuple):
    """The part of each triangle in each row of cells that it crosses."""

    first: Ints  # for each triangle: the index of its strip in row 0, were there one
    triangle: Ints
    row: Ints
    low: Floats  # (2, n): the least place along the row, and the least height
    high: Floats
    middle: tuple[Floats, Floats]  # where the triangle begins and ends on the row's centre line


def spans_of(faces: Faces, cells: int, gap: float, step: float) -> Generator[None, None, Spans]:
    """Spans less than `gap` apart are merged. A top within `step` of its ground is walkable."""
    corners = faces.corners
    rows = _strips(corners[:, :, (1, 0, 2)], cells)
    yield
    columns = _strips(corners, cells)
    yield
    strip, x = runs(*_crossed(rows.low[0], rows.high[0], cells))
    triangle, y = rows.triangle[strip], rows.row[strip]
    upright = np.clip(columns.first[triangle] + x, 0, max(0, len(columns.row) - 1))
    rise_x, rise_y, base, slope = (each[triangle] for each in _planes(corners))
    centre = base + rise_x * x + rise_y * y
    # The part in a cell lies in its plane, in its row and in its column, so each bounds its height.
    low = np.maximum(np.maximum(rows.low[1, strip], columns.low[1, upright]), centre - slope / 2)
    high = np.minimum(np.minimum(rows.high[1, strip], columns.high[1, upright]), centre + slope / 2)
    is_centred = (rows.middle[0][strip] <= x + 0.5) & (x + 0.5 < rows.middle[1][strip])
    yield
    column = y * cells + x
    offset = column * (high.max(initial=0.0) - low.min(initial=0.0) + gap * 2)
    order = np.argsort(offset + low)
    column, triangle, is_centred = column[order], triangle[order], is_centred[order]
    offset, low, high, slope = offset[order], low[order], high[order], slope[order]
    begins = np.ones(len(column), bool)
    begins[1:] = (offset + low)[1:] > np.maximum.accumulate(offset + high)[:-1] + gap
    starts, span = np.flatnonzero(begins), np.cumsum(begins) - 1

    def highest(values: Floats, among: Bools) -> Floats:
        return np.maximum.reduceat(np.where(among, values, -np.inf), starts)

    is_ground = faces.is_walkable[triangle]
    top, ground = np.maximum.reduceat(high, starts), highest(high, is_ground)
    is_safe = highest(high, faces.is_deadly[triangle]) < ground - _FLUSH
    is_on_top = is_ground & (high >= ground[span] - np.minimum(slope, step) - _FLUSH)
    is_slope = ~is_ground & np.isfinite(slope) & ~faces.is_deadly[triangle]
    return Spans(
        column[starts],
        low[starts],
        top,
        is_safe & (top - ground <= step),
        highest(high, is_slope) >= top - _FLUSH,
        np.logical_or.reduceat(is_on_top & is_centred, starts),
        np.maximum(highest(slope, is_on_top), 0.0),
    )


def _crossed(low: Floats, high: Floats, cells: int) -> tuple[Ints, Ints]:
    """The first of the cells from `low` to `high`, and how many there are."""
    first = np.clip(np.floor(low), 0, cells).astype(np.intp)
    return first, np.clip(np.floor(high) + 1, 0, cells).astype(np.intp) - first


def _strips(corners: Floats, cells: int) -> _Strips:
    """The first coordinate counts the rows, and the second runs along them."""
    order = np.argsort(corners[:, :, 0], axis=1)
    corners = corners[np.arange(len(corners))[:, None], order].transpose(1, 2, 0)
    first, counts = _crossed(corners[0, 0], corners[2, 0], cells)
    triangle, row = runs(first, counts)
    a, b, c = corners[:, :, triangle]
    lower, upper, whole = b - a, c - b, c - a
    for side in (lower, upper, whole):
        side[0] += _TINY

    def cut(at: Floats) -> tuple[Floats, Floats]:
        """Where a line along the row meets the long side, and one of the two short ones."""
        first_share = np.clip((at - a[0]) / lower[0], 0.0, 1.0)
        second_share = np.clip((at - b[0]) / upper[0], 0.0, 1.0)
        short = a[1:] + lower[1:] * first_share + upper[1:] * second_share
        return a[1:] + whole[1:] * np.clip((at - a[0]) / whole[0], 0.0, 1.0), short

    ends = (*cut(row + 0.0), *cut(row + 1.0))
    bend = np.where((row <= b[0]) & (b[0] <= row + 1), b[1:], ends[0])
    one, other = cut(row + 0.5)
    is_met = (a[0] <= row + 0.5) & (row + 0.5 < c[0])
    return _Strips(
        np.cumsum(counts) - counts - first,
        triangle,
        row,
        np.minimum.reduce((*ends, bend)),
        np.maximum.reduce((*ends, bend)),
        (np.where(is_met, np.minimum(one[0], other[0]), np.inf), np.maximum(one[0], other[0])),
    )


def _planes(corners: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The rise for a cell in X and in Y, the height at the first cell, and the rise across one."""
    normal = face_normals(corners)
    is_wall = np.abs(normal[:, 2]) < _UPRIGHT * np.linalg.norm(normal, axis=1)
    rise_x, rise_y = (-normal[:, :2] / np.where(is_wall, np.inf, normal[:, 2])[:, None]).T
    x, y, z = corners[:, 0].T
    base = z + rise_x * (0.5 - x) + rise_y * (0.5 - y)
    return rise_x, rise_y, base, np.where(is_wall, np.inf, np.abs(rise_x) + np.abs(rise_y))
