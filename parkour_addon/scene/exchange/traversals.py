"""The level's moves, for an engine's off-mesh links. Running is the navigation mesh's business."""

from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.progress import Steps
from ..routes.finder import RouteFinder


class TraversalLink(NamedTuple):
    """One way, in metres. An end is where the feet stand, or else a climb point."""

    move: str
    start: Vector
    end: Vector
    seconds: float
    start_point: str | None = None  # a climb point's id
    end_point: str | None = None


def traversal_steps(rig: bpy.types.Object) -> Steps[list[TraversalLink]]:
    """From a new graph, so that they depend neither on the start nor on earlier searches."""
    explorer = RouteFinder(rig).explorer
    graph, points = (yield from explorer.explore_all()), explorer.context.network.points
    found = []
    for link in graph.links():
        if link.attempt is not None and not link.traversal.is_authored:
            source, target = graph.nodes[link.source], graph.nodes[link.target]
            ids = (None if end.point is None else points[end.point].id for end in (source, target))
            start = link.attempt.position
            found.append(TraversalLink(link.action, start, target.position, link.seconds, *ids))
    return found
