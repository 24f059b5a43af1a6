"""Cuts rims down to the stretches that fingers can close over, with a drop beneath them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise, product

from mathutils import Vector

from ..collision.protocol import World
from ..geometry import DOWN, UP, flat
from ..progress import Steps
from .rims import Rim

# Lengths for a character of size 1.
_SAMPLE_SPACING = 0.2
_FINGER_DEPTH = 0.035
_FINGER_HEIGHT = 0.045
_KNUCKLE_HEIGHT = 0.12
_DROPS = (
    (0.28, 0.2, 1.4),
    (0.14, 0.1, 0.35),
    (0.075, 0.06, 0.13),
    (0.012, 0.03, 0.004),
)  # out, from above, to below
_OUTRANKED_WITHIN = (0.16, 0.3)  # in plan, and in height
_WALL_GAP = 0.09  # wider than the cracks that a ledge is joined across
_CELL = 1.0
_BISECTIONS = 4


def graspable(rims: Sequence[Rim], world: World, size: float) -> Steps[list[Rim]]:
    """Where several rims make one lip, as on a moulding or on overlapping boxes, the top wins."""
    hand = _Hand(world, size)
    held: list[Rim] = []
    for index, rim in enumerate(rims):
        for piece in hand.between_walls(rim):
            held += _stretches(piece, hand.can_hold, size)
        yield 0.75 * index / len(rims)

    held.sort(key=lambda rim: _rank(rim, size))
    taken = _Taken(size)
    for index, rim in enumerate(held):
        for stretch in _stretches(rim, taken.is_free, size):
            taken.add(stretch)
        yield 0.75 + 0.25 * index / len(held)
    return taken.rims


def _rank(rim: Rim, size: float) -> tuple[int, int, str]:
    height = (rim.start.z + rim.end.z) / 2
    return -round(height / (0.002 * size)), -round(rim.length / (0.01 * size)), rim.collider.name


def _stretches(rim: Rim, holds: Callable[[Vector, Vector], bool], size: float) -> list[Rim]:
    """The parts of a rim where `holds(position, normal)`."""

    def holds_at(share: float) -> bool:
        return holds(rim.start.lerp(rim.end, share), rim.normal)

    length = rim.length
    count = math.ceil(length / (_SAMPLE_SPACING * size))
    inset = 0.02 * size / max(length, 1e-9)
    shares = [(index + 0.5) / count for index in range(count)]
    if inset < 0.2:
        shares = [inset, *shares, 1.0 - inset]
    samples = [(share, holds_at(share)) for share in shares]
    limits = [0.0] if samples and samples[0][1] else []
    for (before, held), (after, still_held) in pairwise(samples):
        if held != still_held:
            inside, outside = (before, after) if held else (after, before)
            for _ in range(_BISECTIONS):
                middle = (inside + outside) / 2
                inside, outside = (middle, outside) if holds_at(middle) else (inside, middle)
            limits.append(inside)
    limits.append(1.0)
    pairs = zip(limits[::2], limits[1::2], strict=False)
    return [rim.part(first, last) for first, last in pairs if last - first > 1e-4]


class _Hand:
    def __init__(self, world: World, size: float) -> None:
        self._ray, self._size = world.ray, size
        self._drops = [
            (out * size, UP * (up * size), (up + down) * size) for out, up, down in _DROPS
        ]

    def can_hold(self, position: Vector, normal: Vector) -> bool:
        for out, above, depth in self._drops:
            if self._ray(position + normal * out + above, DOWN, depth):
                return False
        size, reach = self._size, self._drops[0][0]
        over = position + UP * (_FINGER_HEIGHT * size)
        if self._ray(over + normal * reach, -normal, reach + _FINGER_DEPTH * size):
            return False
        fingers = over - normal * (_FINGER_DEPTH * size / 2)
        return not self._ray(fingers, UP, (_KNUCKLE_HEIGHT - _FINGER_HEIGHT) * size)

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
        self._across, self._height = (limit * size for limit in _OUTRANKED_WITHIN)
        self._cells: dict[tuple[int, ...], list[Rim]] = defaultdict(list)

    def add(self, rim: Rim) -> None:
        self.rims.append(rim)
        count = math.ceil(rim.length / self._cell)
        margins = (self._across, self._across, self._height)
        cells: set[tuple[int, ...]] = set()
        for index in range(count):
            part = rim.part(index / count, (index + 1) / count)
            cells.update(product(*map(self._spanned, part.start[:], part.end[:], margins)))
        for cell in cells:
            self._cells[cell].append(rim)

    def is_free(self, position: Vector, normal: Vector) -> bool:
        for rim in self._cells.get(tuple(int(each // self._cell) for each in position[:]), ()):
            if rim.normal.dot(normal) < 0.9:
                continue
            offset, run = position - rim.start, flat(rim.end - rim.start)
            share = offset.dot(run) / max(run.length_squared, 1e-18)
            if 0.0 <= share <= 1.0 and abs(offset.dot(rim.normal)) < self._across:
                height = position.z - rim.start.lerp(rim.end, share).z
                if abs(height) < self._height:
                    return False
        return True

    def _spanned(self, one: float, other: float, margin: float) -> range:
        low, high = min(one, other) - margin, max(one, other) + margin
        return range(int(low // self._cell), int(high // self._cell) + 1)
