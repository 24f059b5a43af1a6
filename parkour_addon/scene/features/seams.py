"""Joins the points of instances that stand side by side."""

from collections.abc import Callable, Sequence

from ...core.features.linking import propose_links
from ...core.features.network import ClimbPoint, Link, Network
from ...core.features.rules import ClimbRules

SCENE_GROUP = 0  # its points are linked by hand or by generation, never across a seam
_SAME_PLACE = 0.05  # for a character of size 1
_SAME_FACING = 0.95


def welds(points: Sequence[ClimbPoint], groups: Sequence[int], size: float) -> list[int]:
    """For each point, the first that another instance has in the same place, or else itself."""
    lookup, firsts = Network(points), list(range(len(points)))
    for index, point in enumerate(points):
        if groups[index] != SCENE_GROUP:
            twins = (
                firsts[other]
                for other in lookup.near(point.position, _SAME_PLACE * size)
                if _is_seam(groups, index, other)
                and points[other].normal.dot(point.normal) > _SAME_FACING
            )
            firsts[index] = min((index, *twins))
    return firsts


def seam_links(
    network: Network, groups: Sequence[int], reach: float, rules: Callable[[], ClimbRules]
) -> list[Link]:
    """Asks for the rules, which need the level's trees, only if two instances are in reach."""
    if not any(
        _is_seam(groups, index, other)
        for index, point in enumerate(network.points)
        if groups[index] != SCENE_GROUP
        for other in network.near(point.position, reach)
    ):
        return []
    return propose_links(
        rules(), network.points, network.links, lambda a, b: _is_seam(groups, a, b)
    )


def _is_seam(groups: Sequence[int], first: int, second: int) -> bool:
    return groups[first] != groups[second] and SCENE_GROUP not in (groups[first], groups[second])
