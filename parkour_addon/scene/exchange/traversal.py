"""The level's moves, as off-mesh links. Running is left to the engine's navigation mesh."""

from typing import Any

import bpy

from ...core.navigation.mesh_ends import on_a_navmesh
from ...core.navigation.passages import all_links
from ...core.progress import Steps, between
from ..routes.finder import RouteFinder
from .axes import Axes
from .document import VERSION, id_of


def traversal_rows(rig: bpy.types.Object, axes: Axes, version: int) -> Steps[list[dict[str, Any]]]:
    """They come from a new graph, so they depend neither on the start nor on earlier searches."""
    explorer = RouteFinder(rig).explorer
    graph = yield from between(0.0, 0.2, explorer.graph())
    links = yield from between(0.2, 0.95, all_links(explorer, graph))
    points, rows = explorer.context.network.points, []
    for done, link in enumerate(links):
        start = link.attempt.position if link.attempt else graph.place(link.source)
        end = link.end or graph.place(link.target)
        decimetres = (str(round(value * 10)) for value in (*start[:], *end[:]))
        row: dict[str, Any] = {"id": id_of(link.action, *decimetres), "move": link.action}
        holds: dict[str, Any] = {}
        for side, position, index in (("start", start, link.source), ("end", end, link.target)):
            if 0 <= index - graph.patches < len(points):
                holds[f"{side}_point"] = points[index - graph.patches].id
            elif version > VERSION and (node := graph.node(index)) and node.rail:
                holds[f"{side}_rail"] = node.rail.id
            elif version > VERSION:
                inside = on_a_navmesh(explorer.context, position)
                holds |= {} if inside else {f"{side}_perch": True}
                position = inside or position
            row[f"{side}_position"] = axes.written_position(position)
        rows.append(row | {"seconds": round(link.seconds, 3)} | holds)
        yield 0.95 + 0.05 * done / len(links)
    return rows
