"""A large tile of flat, open ground, which is kept as a polygon and needs no cells."""

from collections import Counter
from itertools import pairwise
from typing import Self

import numpy as np

from ...arrays import Bools, Floats, Ints, face_normals
from .raster import Faces
from .tile import NO_VENTS, Joins, Mark, Patches, Shape

_FLAT = 2e-3  # metres: single precision bends a large plane by about this much
_MOST_FACES = 4000  # with more, the tile is tested again in quarters, which costs less
_MOST_PLANES = 32

_Point = tuple[float, float]


class PlainTile:
    """Has a patch for each storey: the top of a slab, and its inside if that is a room."""

    vents = NO_VENTS

    def __init__(self, shape: Shape, square: Floats, storeys: list[tuple[Floats, Floats]]) -> None:
        """Each storey, from the top, is a plane and the lines that bound it."""
        self._shape, self.has_rim, self.enclosures = shape, False, len(storeys) - 1
        self._planes = np.array([plane for plane, _ in storeys])
        self._outlines: list[Floats] = []
        (left, back), (right, front) = square.tolist()
        places, guests = [], []
        for index, (plane, lines) in enumerate(storeys):
            outline = [(left, back), (right, back), (right, front), (left, front)]
            for line in lines.tolist():
                outline = _clipped(outline, *line)
            self.has_rim |= bool(len(lines))
            self._outlines.append(_on(plane, np.array(outline).reshape(-1, 2)))
            places.append(_on(plane, np.mean(outline or square, axis=0, keepdims=True))[0])
            for (x, y), (u, v) in pairwise(outline + outline[:1]):
                out_x = (x == u == right) - (x == u == left)
                out_y = (y == v == front) - (y == v == back)
                beyond = ((x + u + out_x * shape.cell) / 2, (y + v + out_y * shape.cell) / 2)
                guests += [(index, _on(plane, np.array([beyond]))[0])] * bool(out_x or out_y)
        own, count = len(places), len(places) + len(guests)
        storey = np.array([*range(own), *(index for index, _ in guests)])
        areas = [_area(outline) for outline in self._outlines]
        self.patches = Patches(
            np.array(places + [place for _, place in guests]),
            np.zeros(count, np.intp),
            np.full(count, np.inf),
            storey,
            np.arange(count) >= own,
            np.array(areas + [0.0] * len(guests)),
            np.zeros((count, 4)),
            np.zeros((count, 2)),
            np.full(count, np.inf),
            np.where(np.arange(count) < own, int(Mark.WIDE), 0),
        )
        sure = np.column_stack((storey[own:], np.arange(own, count)))
        self.joins = Joins(sure, np.empty((0, 2), np.intp), np.empty((0, 3)), np.empty(0))

    @classmethod
    def of(cls, shape: Shape, square: Floats, margin: float, faces: Faces) -> Self | None:
        """None unless the faces within `margin` of the square are all part of one convex slab.

        The square and the faces are in metres.
        """
        corners = faces.corners
        if len(corners) > _MOST_FACES or faces.is_deadly.any() or not faces.is_walkable.any():
            return None
        normals = face_normals(corners)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        storeys, is_left = [], np.ones(len(corners), bool)
        for _ in range(_MOST_PLANES):
            first = int(is_left.argmax())
            heights = (corners - corners[first, 0]) @ normals[first]
            if heights.min() < -_FLAT and heights.max() > _FLAT:
                return None
            is_in_it = np.abs(heights).max(axis=1) <= _FLAT
            is_left &= ~is_in_it
            if faces.is_walkable[first]:
                if (lines := _bounds(corners[is_in_it], square, margin)) is None:
                    return None
                plane = np.append(-normals[first, :2], normals[first] @ corners[first, 0])
                storeys.append((plane / normals[first, 2], lines))
            if not is_left.any():
                break
        corner_heights = [square[(0, 0, 1, 1), :1] * p[0] + square[(0, 1, 0, 1), 1:] * p[1] + p[2]
                          for p, _ in storeys]  # fmt: skip
        if is_left.any() or len(storeys) > 2:
            return None
        if len(storeys) == 2:
            gaps = corner_heights[0] - corner_heights[1]
            storeys = storeys if gaps.min() > 0.0 else storeys[::-1]
            if gaps.min() <= 0.0 <= gaps.max():  # a ridge, or a wedge
                return None
            storeys = storeys if np.abs(gaps).min() >= shape.heights[0] else storeys[:1]
        return cls(shape, square, storeys)

    @property
    def is_empty(self) -> bool:
        return not self.patches.area.any()

    def look_up(self, points: Floats) -> tuple[Ints, Ints]:
        heights = points[:, :2] @ self._planes[:, :2].T + self._planes[:, 2]
        is_on = np.abs(heights - points[:, 2:]) <= self._shape.step
        storey = np.where(is_on.any(axis=1), is_on.argmax(axis=1), -1)
        return storey, storey

    def triangles(self, chosen: Bools) -> Floats:
        outlines = (each for index, each in enumerate(self._outlines) if chosen[index])
        fans = [each[[0, i, i + 1]] for each in outlines for i in range(1, len(each) - 1)]
        return np.concatenate([np.empty((0, 3)), *fans])


def _bounds(corners: Floats, square: Floats, margin: float) -> Floats | None:
    """The lines (a, b, c) that keep ground where ax + by + c >= 0. None if it is not convex."""
    plan = corners[:, :, 0] + 1j * corners[:, :, 1]
    start, end, third = (np.roll(plan, -shift, axis=1).ravel() for shift in range(3))
    sides = list(zip(start.tolist(), end.tolist(), strict=True))
    shared = Counter(map(frozenset, sides))
    (left, back), (right, front) = square + np.array([[-margin], [margin]])
    lines = []
    for (a, b), inner in zip(sides, third.tolist(), strict=True):
        is_aside = max(a.real, b.real) < left or min(a.real, b.real) > right
        is_aside = is_aside or max(a.imag, b.imag) < back or min(a.imag, b.imag) > front
        if is_aside or shared[frozenset((a, b))] > 1:
            continue
        normal = (b - a) * 1j / abs(b - a)
        normal *= 1 if ((inner - a) / normal).real > 0 else -1
        if ((plan - a) / normal).real.min() < -_FLAT:
            return None
        line = (normal.real, normal.imag, -(a / normal).real)
        if min(line[0] * x + line[1] * y for x in (left, right) for y in (back, front)) < -line[2]:
            lines.append(line)
    return np.array(lines).reshape(-1, 3)


def _clipped(outline: list[_Point], a: float, b: float, c: float) -> list[_Point]:
    kept = []
    for (x, y), (u, v) in pairwise(outline + outline[:1]):
        here, there = a * x + b * y + c, a * u + b * v + c
        kept += [(x, y)] * (here >= 0.0)
        if here * there < 0.0:
            share = here / (here - there)
            kept.append((x + (u - x) * share, y + (v - y) * share))
    return kept


def _on(plane: Floats, plan: Floats) -> Floats:
    return np.column_stack((plan, plan @ plane[:2] + plane[2]))


def _area(outline: Floats) -> float:
    x, y = outline[:, 0], outline[:, 1]
    return float(x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
