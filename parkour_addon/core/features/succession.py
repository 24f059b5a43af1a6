"""Matches newly generated spots to the points of an earlier run, which so keep their ids."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from mathutils import Vector

from ..geometry import right_of
from ..progress import Steps
from .network import Network
from .placing import Spot
from .spacing_grid import SAME_FACING

# Lengths are in metres, for a character of size 1.
SAME_PLACE = 0.005  # a point this near has not moved
_FURTHEST_ALONG = 0.4  # a little over half the spacing
_FURTHEST_SHIFT = 1.5  # of a ledge that was raised, lowered or pushed


class Former(NamedTuple):
    """A point of the earlier run."""

    id: str
    owner: Hashable
    position: Vector  # where it would be now, if it had moved with its owner
    normal: Vector
    last_seen: Vector  # where it was, for an owner whose transform has been applied since


def successors(
    formers: Sequence[Former], spots: Sequence[Spot], size: float
) -> Steps[dict[int, str]]:
    """From a spot's index to a former point's id, one to one and nearest first."""
    places = Network([spot.hang.point for spot in spots])
    found: dict[int, str] = {}
    settled: set[str] = set()
    for search in (_carried_to, _left_at, _shifted_to):
        pairs = []
        for count, former in enumerate(formers):
            if former.id not in settled:
                pairs += [
                    (round(distance / size, 3), index, former.id)
                    for distance, index in search(former, places, size)
                    if index not in found and spots[index].owner == former.owner
                ]
                yield count / len(formers) if search is _shifted_to else 0.0
        for _, index, former_id in sorted(pairs):
            if index not in found and former_id not in settled:
                found[index] = former_id
                settled.add(former_id)
    return found


def _carried_to(former: Former, places: Network, size: float) -> Iterator[tuple[float, int]]:
    for index in places.near(former.position, SAME_PLACE * size):
        if places.points[index].normal.dot(former.normal) > SAME_FACING:
            yield 0.0, index


def _left_at(former: Former, places: Network, size: float) -> Iterator[tuple[float, int]]:
    return ((0.0, index) for index in places.near(former.last_seen, SAME_PLACE * size))


def _shifted_to(former: Former, places: Network, size: float) -> Iterator[tuple[float, int]]:
    for index in places.near(former.position, _FURTHEST_SHIFT * size):
        point = places.points[index]
        travel = point.position - former.position
        along = abs(travel.dot(right_of(point.normal)))
        if point.normal.dot(former.normal) > SAME_FACING and along <= _FURTHEST_ALONG * size:
            yield travel.length, index
