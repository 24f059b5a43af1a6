"""Joins graspable rims, end to end, into ledges that run from one corner to the next."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from mathutils import Vector

from ..geometry import angle_between, clamp, flat, right_of
from .chaining import followers_of
from .network import kd_tree
from .rims import Rim

_CORNER = math.radians(35.0)  # an edge that turns more within one hand span has a corner
_SQUARE = math.radians(100.0)  # a little over a right angle
_TURN_ROUNDING = 1e-3  # radians: of two equal bevels, the first is always the corner
# Lengths are in metres, for a character of size 1.
_SHORTEST_RIM = 1e-4  # a shorter one has no direction
_WIDEST_CRACK, _TALLEST_CRACK = 0.08, 0.035  # hands cross a smaller one without noticing
_HAND_SPAN = 0.25  # from the middle of a hang to each hand


class Ledge:
    """Rims in order, measured by the distance along them."""

    def __init__(self, rims: Sequence[Rim], size: float, is_ring: bool = False) -> None:
        self.rims, self.is_ring, self._size = rims, is_ring, size
        self.starts = [0.0, *accumulate(rim.length for rim in rims)]
        self.length = self.starts.pop()
        self.next_normal: Vector | None = None  # of the ledge round the corner at its end

    def rim_at(self, distance: float) -> Rim:
        return self._locate(distance)[0]

    def position_at(self, distance: float) -> Vector:
        rim, share = self._locate(distance)
        return rim.start.lerp(rim.end, share)

    def normal_at(self, distance: float) -> Vector:
        """Square to the line between the hands, which smooths the facets of a curve."""
        half = min(_HAND_SPAN * self._size, self.length / 4)
        chord = flat(self.position_at(distance + half) - self.position_at(distance - half))
        return right_of(chord).normalized() if chord.length > 0 else self.rim_at(distance).normal

    def _locate(self, distance: float) -> tuple[Rim, float]:
        distance = distance % self.length if self.is_ring else clamp(distance, 0.0, self.length)
        index = bisect_right(self.starts, distance) - 1
        rim = self.rims[index]
        return rim, min(1.0, (distance - self.starts[index]) / rim.length)


def ledges_from(rims: Sequence[Rim], size: float) -> Iterator[Ledge]:
    rims = [rim for rim in rims if rim.length > _SHORTEST_RIM * size]
    for chain in _chains(rims, size):
        yield from _split_at_corners(chain, size)


def _chains(rims: Sequence[Rim], size: float) -> Iterator[Ledge]:
    following = _following(rims, size)
    followers = set(following.values())
    heads = [index for index in range(len(rims)) if index not in followers]
    # A ring starts at its west side, whatever the order of its faces.
    in_rings = sorted(followers, key=lambda index: _eastwards(rims[index], size))
    seen: set[int] = set()
    for head in (*heads, *in_rings):
        chain, index = [], head
        while index >= 0 and index not in seen:
            seen.add(index)
            chain.append(rims[index])
            index = following.get(index, -1)
        if chain:
            yield Ledge(chain, size, is_ring=index == head)


def _eastwards(rim: Rim, size: float) -> tuple[float, float]:
    return round(rim.start.x / size, 3), rim.start.y


def _following(rims: Sequence[Rim], size: float) -> dict[int, int]:
    tree = kd_tree([rim.start for rim in rims])
    joints = sorted(
        (round(gap / size, 3), -rim.normal.dot(rims[after].normal), index, after)
        for index, rim in enumerate(rims)
        for start, after, gap in tree.find_range(rim.end, _WIDEST_CRACK * size)
        if after != index and abs(start.z - rim.end.z) < _TALLEST_CRACK * size + gap / 2
    )
    return followers_of((index, after) for _, _, index, after in joints)


def _split_at_corners(chain: Ledge, size: float) -> Iterator[Ledge]:
    corners, rims = _corners(chain, size), list(chain.rims)
    if not corners:
        yield chain
        return
    if chain.is_ring:
        rims, limits = rims * 2, [*corners, corners[0] + len(rims)]
    else:
        limits = [0, *corners, len(rims)]
    ledges = [Ledge(rims[first:last], size) for first, last in pairwise(limits)]
    for ledge, after in pairwise(ledges + ledges[:1] if chain.is_ring else ledges):
        ledge.next_normal = after.normal_at(0.0)
    yield from ledges


def _corners(chain: Ledge, size: float) -> list[int]:
    """The rims that begin at a corner. A bevelled corner is one corner, at its middle."""
    half = _HAND_SPAN * size / 2
    bends: list[list[int]] = []
    for index in range(0 if chain.is_ring else 1, len(chain.rims)):
        joint = chain.starts[index]
        before, after = chain.rim_at(joint - half), chain.rim_at(joint + half)
        if angle_between(before.normal, after.normal) <= _CORNER:
            continue
        if bends and _is_same_corner(chain, bends[-1][0], index, half):
            bends[-1].append(index)
        else:
            bends.append([index])
    return [_halfway_round(chain, bend) for bend in bends]


def _is_same_corner(chain: Ledge, first: int, last: int, half_span: float) -> bool:
    apart = chain.starts[last] - chain.starts[first]
    if apart < half_span * 1.5:
        return True
    # An edge that is rounded enough to have a shoulder takes longer over its corners.
    turn = angle_between(chain.rims[first - 1].normal, chain.rims[last].normal)
    return chain.rims[last].is_shoulder and apart < half_span * 4 and turn < _SQUARE


def _halfway_round(chain: Ledge, joints: list[int]) -> int:
    turns = (angle_between(chain.rims[i - 1].normal, chain.rims[i].normal) for i in joints)
    turned = list(accumulate(turns))
    return joints[bisect_left(turned, turned[-1] / 2 - _TURN_ROUNDING)]
