"""The lines that selected edges, a curve or a whole object give for rails. All is in metres."""

from collections import Counter
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...core.features.rail_fitting import Fit, fitted
from ...scene.features.splines import is_as_drawn, spline_points
from ...scene.level.evaluation import pieces, read_array, read_positions, transformed
from .rows import joined, selected_edges, welded


def edge_fits(mesh: Object, metres_per_unit: float) -> list[Fit]:
    """Each chain of selected edges is a line. Edges that branch get one through their middle."""
    matrix = mesh.matrix_world
    edges = [[matrix @ end * metres_per_unit for end in edge] for edge in selected_edges(mesh)]
    distinct = {frozenset(map(welded, edge)) for edge in edges}
    if max(Counter(end for edge in distinct for end in edge).values(), default=0) <= 2:
        return [Fit(path.corners) for path in joined(edges)]
    return list(filter(None, [fitted(np.array([[end[:] for end in edge] for edge in edges]))]))


def object_fits(source: Any, metres_per_unit: float) -> list[Fit]:
    """A curve gives each of its splines. Anything else gives one line through all of it."""
    if source.type == "CURVE" and is_as_drawn(source):
        matrix, depth = source.matrix_world, source.data.bevel_depth
        radius = depth * matrix.median_scale * metres_per_unit or None
        lines = map(spline_points, source.data.splines)
        return [Fit([matrix @ each * metres_per_unit for each in line], radius) for line in lines]
    edges = [np.empty((0, 2, 3))]
    for piece in pieces(bpy.context.evaluated_depsgraph_get()):
        if piece.owner == source:
            places = transformed(read_positions(piece.mesh), piece.matrix, np.float64)
            edges.append(places[read_array(piece.mesh.edges, "vertices", np.int32, 2)])
    return list(filter(None, [fitted(np.concatenate(edges) * metres_per_unit)]))


def is_bare_line(curve: Any) -> bool:
    """Such a curve can be a rail itself, since it has no surface that would stop colliding."""
    if curve.type != "CURVE" or len((data := curve.data).splines) != 1 or not is_as_drawn(curve):
        return False
    return not (data.bevel_depth or data.extrude or data.bevel_object)
