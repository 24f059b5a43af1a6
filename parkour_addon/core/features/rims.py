"""Finds the edges of a mesh that might be ledges, and the stretches of them that hands can hold.

Only shape is read, never topology or winding, so that a badly built mesh works too.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ..arrays import face_normals
from ..collision.cached import ColliderMesh
from ..collision.capsule import LEVEL_ROUNDING, Capsule
from ..collision.probe import bisected
from ..collision.protocol import Collider, ray_between
from ..geometry import DOWN, UP, flat
from ..progress import Steps
from .shoulders import shoulder_lines
from .spacing_grid import Cell, cell_at, cells_round

_STEEPEST_EDGE = math.radians(35.0)  # hands would slide along a steeper one
_SHEET_LEAN = math.radians(20.0)  # a face this near to upright is a thin wall, held by its top edge
_PARALLEL = 0.9  # the cosine above which two rims can be parts of one lip
_BISECTIONS = 4  # finds the end of a stretch to about a centimetre
_NO_LENGTH = 1e-9  # metres: keeps a rim with no length from dividing by zero
_MOST_INSET = 0.2  # of a rim's length: a shorter rim is tried only at its middle
_SLIVER = 1e-4  # of a rim's length: a shorter stretch is dropped
# Lengths are in metres, for a character of size 1.
LONGEST_EDGE = 1000.0  # a longer one is the end of a ground plane or a sky, or a stray vertex
_WELD = 1e-3  # vertices this close are one
_FARTHEST = 1e9  # a coordinate beyond this would overflow when it is welded
_SAMPLE_SPACING = 0.2  # between the places where a rim is tried
_END_INSET = 0.02  # a rim is also tried this far from each end
_FINGER_DEPTH, _FINGER_HEIGHT, _KNUCKLE_HEIGHT = 0.035, 0.045, 0.12  # the room that a hand needs
# Downward rays that must find nothing: how far out each is, and how far above and below it reaches.
_DROPS = ((0.28, 0.2, 1.4), (0.14, 0.1, 0.35), (0.075, 0.06, 0.13), (0.012, 0.03, 0.004))
_FINGERTIPS = 0.014  # a shoulder with a top this near behind it is left to that top's own rim
_BEHIND_A_SHOULDER, _ABOVE_A_SHOULDER = (0.1, 0.2, 0.35), 0.4  # where its top is sought
_SHOULDER_DROP = 0.2  # a shoulder ranks as this much higher, so that it wins over its top's rim
_ONE_LIP = (0.16, 0.3)  # rims this close, in plan and in height, are parts of one lip
_SAME_HEIGHT, _SAME_LENGTH = 0.002, 0.01  # rims that differ by less tie, and go by their names
_WALL_GAP = 0.09  # cut out of a rim at a wall: wider than the cracks that a ledge is joined across
_CELL = 1.0  # of the grid of accepted stretches


class Rim(NamedTuple):
    """A straight piece of edge, which runs to the right of a climber who faces it."""

    start: Vector
    end: Vector
    normal: Vector  # horizontal, out of the wall
    collider: Collider
    is_shoulder: bool = False  # it runs along a rounded edge, below the top

    @property
    def length(self) -> float:
        return (self.end - self.start).length

    def part(self, first: float, last: float) -> "Rim":
        """Between two shares of its length."""
        start, end = self.start.lerp(self.end, first), self.start.lerp(self.end, last)
        return Rim(start, end, self.normal, self.collider, self.is_shoulder)


def rims_of(mesh: ColliderMesh, slope_limit: float, size: float) -> list[Rim]:
    """The borders of surfaces that are level enough to hold, thin walls' tops, and shoulders."""
    corners = mesh.vertices[mesh.triangles]
    corners = corners[(np.abs(corners) < _FARTHEST * size).all(axis=(1, 2))]  # drops NaN too
    normals = face_normals(corners)
    areas = np.linalg.norm(normals, axis=1)
    sound = areas > (_WELD * size) ** 2
    corners, upward = corners[sound], normals[sound, 2] / areas[sound]
    if not len(corners):
        return []
    # Seen from above, every triangle now runs anticlockwise, so its outside is on the right.
    corners[upward < 0] = corners[upward < 0, ::-1]
    starts, ends, apexes = (np.roll(corners, -turn, axis=1).reshape(-1, 3) for turn in range(3))
    tilts = np.repeat(np.abs(upward), 3)

    first = vertex_numbers(starts, size)
    second = np.roll(first.reshape(-1, 3), -1, axis=1).ravel()
    forwards, backwards = first * len(first) + second, second * len(first) + first
    travel = ends - starts
    gentle = _is_gentle(travel, size)

    level = tilts >= math.cos(slope_limit) - LEVEL_ROUNDING
    border = gentle & level & ~np.isin(backwards, forwards[level])

    # A crest is the top of a sheet: every triangle on it is steep, and hangs below it.
    rise = np.einsum("ij,ij->i", apexes - starts, travel)[gentle] / (travel[gentle] ** 2).sum(1)
    hangs_below = np.zeros_like(gentle)
    hangs_below[gentle] = apexes[gentle, 2] < starts[gentle, 2] + rise * travel[gentle, 2]
    crest = hangs_below & (tilts < math.sin(_SHEET_LEAN))
    either_way = np.minimum(forwards, backwards)
    crest &= ~np.isin(either_way, either_way[~crest])

    starts, ends = (
        np.concatenate((starts[border | crest], ends[crest])),
        np.concatenate((ends[border | crest], starts[crest])),
    )
    slopes = np.arccos(np.minimum(np.abs(upward), 1.0))
    froms, tos = shoulder_lines(corners, first.reshape(-1, 3), slopes, slope_limit)
    along = _is_gentle(tos - froms, size)
    shoulders = _rims(froms[along], tos[along], mesh.collider, is_shoulder=True)
    return _rims(starts, ends, mesh.collider, is_shoulder=False) + shoulders


def _is_gentle(travel: NDArray[np.float64], size: float) -> NDArray[np.bool_]:
    run = np.hypot(travel[:, 0], travel[:, 1])
    is_level = np.abs(travel[:, 2]) <= run * math.tan(_STEEPEST_EDGE)
    return np.asarray(is_level & (run > _WELD * size) & (run <= LONGEST_EDGE * size))


def _rims(
    starts: NDArray[np.float64], ends: NDArray[np.float64], collider: Collider, is_shoulder: bool
) -> list[Rim]:
    return [
        Rim(Vector(start), Vector(end), _outward(start, end), collider, is_shoulder)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]


def has_endless_edge(mesh: ColliderMesh, size: float) -> bool:
    with np.errstate(invalid="ignore", over="ignore"):
        if not np.ptp(mesh.vertices) > LONGEST_EDGE * size / 2:
            return False
        corners = mesh.vertices[mesh.triangles]
        sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)
        return bool((sides > LONGEST_EDGE * size).any())


def _outward(start: list[float], end: list[float]) -> Vector:
    return Vector((end[1] - start[1], start[0] - end[0], 0.0)).normalized()


def vertex_numbers(positions: NDArray[np.float64], size: float) -> NDArray[np.int64]:
    """Gives the vertices that are in one place the same number."""
    rows = np.round((positions / size).clip(-_FARTHEST, _FARTHEST) / _WELD).astype(np.int64)
    order = np.lexsort(rows.T)
    is_new = np.diff(rows[order], axis=0, prepend=rows[order[:1]]).any(axis=1)
    numbers = np.empty(len(rows), dtype=np.int64)
    numbers[order] = np.cumsum(is_new)
    return numbers


def graspable(rims: Sequence[Rim], capsule: Capsule, size: float) -> Steps[list[Rim]]:
    """Where several rims make one lip, as on a moulding or on overlapping boxes, the top wins."""
    hand = _Hand(capsule, size)
    held: list[Rim] = []
    for index, rim in enumerate(rims):
        can_hold = hand.can_hold_shoulder if rim.is_shoulder else hand.can_hold
        for piece in hand.between_walls(rim):
            held += _stretches(piece, can_hold, size)
        yield 0.75 * index / len(rims)

    held.sort(key=lambda rim: _rank(rim, size))
    taken = _Taken(size)
    for index, rim in enumerate(held):
        for stretch in _stretches(rim, taken.is_free, size):
            taken.add(stretch)
        yield 0.75 + 0.25 * index / len(held)
    return taken.rims


def _rank(rim: Rim, size: float) -> tuple[int, int, str]:
    height = (rim.start.z + rim.end.z) / 2 + _SHOULDER_DROP * size * rim.is_shoulder
    higher, longer = (
        round(height / (_SAME_HEIGHT * size)),
        round(rim.length / (_SAME_LENGTH * size)),
    )
    return -higher, -longer, rim.collider.name


def _stretches(rim: Rim, holds: Callable[[Vector, Vector], bool], size: float) -> list[Rim]:
    """The parts of a rim where `holds(position, normal)`."""

    def holds_at(share: float) -> bool:
        return holds(rim.start.lerp(rim.end, share), rim.normal)

    length = rim.length
    count = math.ceil(length / (_SAMPLE_SPACING * size))
    inset = _END_INSET * size / max(length, _NO_LENGTH)
    shares = [(index + 0.5) / count for index in range(count)]
    if inset < _MOST_INSET:
        shares = [inset, *shares, 1.0 - inset]
    samples = [(share, holds_at(share)) for share in shares]
    limits = [0.0] if samples and samples[0][1] else []
    for (before, held), (after, still_held) in pairwise(samples):
        if held != still_held:
            inside, outside = (before, after) if held else (after, before)
            limits.append(bisected(holds_at, inside, outside, _BISECTIONS))
    limits.append(1.0)
    pairs = zip(limits[::2], limits[1::2], strict=False)
    return [rim.part(first, last) for first, last in pairs if last - first > _SLIVER]


class _Hand:
    def __init__(self, capsule: Capsule, size: float) -> None:
        self._capsule, self._ray, self._size = capsule, capsule.world.ray, size
        self._drops = [
            (out * size, UP * (up * size), (up + down) * size) for out, up, down in _DROPS
        ]

    def can_hold(self, position: Vector, normal: Vector) -> bool:
        if not self._has_drop(position, normal):
            return False
        size, reach = self._size, self._drops[0][0]
        over = position + UP * (_FINGER_HEIGHT * size)
        if self._ray(over + normal * reach, -normal, reach + _FINGER_DEPTH * size):
            return False
        fingers = over - normal * (_FINGER_DEPTH * size / 2)
        return not self._ray(fingers, UP, (_KNUCKLE_HEIGHT - _FINGER_HEIGHT) * size)

    def can_hold_shoulder(self, position: Vector, normal: Vector) -> bool:
        """The surface goes on rising under the fingers, and then levels out into a top."""
        if not self._has_drop(position, normal):
            return False
        height = _ABOVE_A_SHOULDER * self._size
        before = position + normal * self._drops[0][0] + UP * height
        for inset in (_FINGERTIPS, *_BEHIND_A_SHOULDER):
            above = position - normal * (inset * self._size) + UP * height
            top = self._ray(above, DOWN, height)
            if top is None or ray_between(self._capsule.world, before, above):
                return False
            if self._capsule.can_stand_on(top.normal):
                return inset > _FINGERTIPS
        return False

    def _has_drop(self, position: Vector, normal: Vector) -> bool:
        for out, above, depth in self._drops:
            if self._ray(position + normal * out + above, DOWN, depth):
                return False
        return True

    def between_walls(self, rim: Rim) -> Iterator[Rim]:
        """Splits a rim where it passes through something taller."""
        length, gap = rim.length, _WALL_GAP * self._size
        start = rim.start + (rim.normal + UP) * (_FINGER_HEIGHT * self._size)
        along = (rim.end - rim.start).normalized()
        done, skin = 0.0, gap / 6
        while done < length - 2 * skin:
            hit = self._ray(start + along * (done + skin), along, length - done - 2 * skin)
            if hit is None:
                break
            wall = done + skin + hit.distance
            yield rim.part(done / length, max(done, wall - gap / 2) / length)
            done = wall + gap / 2
        if done < length:
            yield rim.part(done / length, 1.0) if done else rim


class _Taken:
    """The stretches accepted so far, in a grid."""

    def __init__(self, size: float) -> None:
        self.rims: list[Rim] = []
        self._cell = _CELL * size
        self._across, self._height = (limit * size for limit in _ONE_LIP)
        self._cells: dict[Cell, list[Rim]] = defaultdict(list)

    def add(self, rim: Rim) -> None:
        self.rims.append(rim)
        count = math.ceil(rim.length / self._cell)
        margins = (self._across, self._across, self._height)
        parts = (rim.part(index / count, (index + 1) / count) for index in range(count))
        for cell in {c for p in parts for c in cells_round(p.start, p.end, margins, self._cell)}:
            self._cells[cell].append(rim)

    def is_free(self, position: Vector, normal: Vector) -> bool:
        for rim in self._cells.get(cell_at(position, self._cell), ()):
            if rim.normal.dot(normal) < _PARALLEL:
                continue
            offset, run = position - rim.start, flat(rim.end - rim.start)
            share = offset.dot(run) / max(run.length_squared, _NO_LENGTH**2)
            if 0.0 <= share <= 1.0 and abs(offset.dot(rim.normal)) < self._across:
                height = position.z - rim.start.lerp(rim.end, share).z
                if abs(height) < self._height:
                    return False
        return True
