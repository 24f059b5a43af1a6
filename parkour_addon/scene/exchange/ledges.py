"""Ledges as lines, which is how most games find something to hang from."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ...core.features.network import LinkKind, Network
from .axes import Axes
from .document import id_of


def ledge_rows(network: Network, axes: Axes) -> Iterator[dict[str, Any]]:
    for chain in _chains(network):
        points = [network.points[index] for index in chain]
        yield {
            "id": id_of(*(point.id for point in points)),
            "points": [point.id for point in points],
            "line": [axes.written_position(point.position) for point in points],
        }


def _chains(network: Network) -> Iterator[list[int]]:
    """The runs of points that shimmies join. A run ends at a fork, and a ring where it began."""
    left: dict[int, set[int]] = defaultdict(set)
    for link in network.links:
        if link.kind is LinkKind.MOVE and link.source != link.target:
            left[link.source].add(link.target)
            left[link.target].add(link.source)
    ends = {index for index, others in left.items() if len(others) != 2}

    def order(index: int) -> tuple[bool, str]:
        return index not in ends, network.points[index].id

    for first in sorted(left, key=order):
        while left[first]:
            chain = [first]
            while left[last := chain[-1]] and (len(chain) == 1 or last not in ends):
                chain.append(following := min(left[last], key=order))
                left[last].remove(following)
                left[following].remove(last)
            yield chain
