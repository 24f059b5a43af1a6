"""Spaces climb points along a mesh's selected edges, or along a curve."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
from bpy.types import Object
from mathutils import Vector

from ...core.collision.capsule import Capsule
from ...core.features.network import ClimbPoint
from ...core.geometry import angle_between, flat, right_of
from .pointing import ledge_at

_CORNER = math.radians(35.0)  # a gentler turn is part of a curved wall
_STEEPEST = 2.0  # rise over run, of an edge that can be hung from
_ROUNDING = 1e-4  # so that a length of exactly n spacings gets n points
_WELD = 4  # decimals to which ends are matched, since imported meshes split their edges


class Path(NamedTuple):
    corners: list[Vector]
    is_loop: bool  # then the last corner is the first


def paths_of(obj: Object, metres_per_unit: float) -> list[Path]:
    """In world space and metres."""
    edges = _curve_edges(obj) if obj.type == "CURVE" else selected_edges(obj)
    matrix = obj.matrix_world
    placed = [[matrix @ end * metres_per_unit for end in edge] for edge in edges]
    return joined(
        [e for e in placed if flat(e[1] - e[0]).length >= abs(e[1].z - e[0].z) / _STEEPEST]
    )


def spots_along(path: Path, spacing: float, capsule: Capsule, flip: bool) -> list[ClimbPoint]:
    """Each run between corners is spaced by itself, so that no point sits on a corner."""
    spots = [spot for run in _runs(path) for spot in _spaced(run, spacing)]
    faces_in = sum(_outwardness(spot, capsule) for spot in spots) < 0
    return [spot._replace(normal=-spot.normal) for spot in spots] if faces_in != flip else spots


def selected_edges(obj: Any) -> list[list[Vector]]:
    if obj.mode == "EDIT":
        obj.update_from_editmode()
    vertices = obj.data.vertices
    return [[vertices[i].co.copy() for i in e.vertices] for e in obj.data.edges if e.select]


def _curve_edges(obj: Any) -> list[list[Vector]]:
    """The bare line, whatever pipe or fill the curve is dressed in."""
    curve = obj.data.copy()
    bare = bpy.data.objects.new("Parkour Row", curve)
    try:
        curve.dimensions, curve.bevel_mode = "3D", "ROUND"
        curve.bevel_depth = curve.extrude = curve.offset = 0.0
        mesh = bare.to_mesh()
        edges = mesh.edges if mesh else ()
        return [[mesh.vertices[i].co.copy() for i in edge.vertices] for edge in edges]
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(curve)


def welded(end: Vector) -> tuple[float, ...]:
    """The same for ends that are in one place."""
    return end.to_tuple(_WELD)


def joined(edges: list[list[Vector]]) -> list[Path]:
    places: dict[tuple[float, ...], Vector] = {}
    unwalked: dict[tuple[float, ...], set[tuple[float, ...]]] = defaultdict(set)
    for start, end in edges:
        first, second = welded(start), welded(end)
        if first != second:
            places[first], places[second] = start, end
            unwalked[first].add(second)
            unwalked[second].add(first)
    paths = []
    for key in sorted(unwalked, key=lambda each: (len(unwalked[each]) == 2, each)):  # ends first
        while unwalked[key]:
            walk = [key]
            while unwalked[walk[-1]]:
                onward = min(unwalked[walk[-1]])
                unwalked[walk[-1]].remove(onward)
                unwalked[onward].remove(walk[-1])
                walk.append(onward)
            paths.append(Path([places[each] for each in walk], walk[-1] == key))
    return paths


def _runs(path: Path) -> list[list[Vector]]:
    runs = [path.corners[:2]]
    for corner in path.corners[2:]:
        if _turns(runs[-1][-2], runs[-1][-1], corner):
            runs.append([runs[-1][-1]])
        runs[-1].append(corner)
    if path.is_loop and len(runs) > 1 and not _turns(runs[-1][-2], *runs[0][:2]):
        runs[0] = runs.pop()[:-1] + runs[0]
    return runs


def _turns(before: Vector, corner: Vector, after: Vector) -> bool:
    return angle_between(corner - before, after - corner) > _CORNER


def _spaced(run: list[Vector], spacing: float) -> Iterator[ClimbPoint]:
    length = sum((end - start).length for start, end in pairwise(run))
    step = length / max(1, math.ceil(length / spacing - _ROUNDING))
    ahead = step / 2
    for start, end in pairwise(run):
        travel = end - start
        while ahead < travel.length:
            normal = right_of(travel).normalized()
            yield ClimbPoint("", "", start + travel.normalized() * ahead, normal)
            ahead += step
        ahead -= travel.length


def _outwardness(spot: ClimbPoint, capsule: Capsule) -> int:
    """Positive if the normal's side is the one to hang on: it has the drop, or else the room."""
    score = 0
    for sign in (1, -1):
        normal = spot.normal * sign
        body = spot.position + normal * capsule.radius * 1.5
        body.z -= capsule.radius
        origin = spot.position + normal * capsule.radius * 0.1
        blocked = capsule.world.ray(origin, (body - origin).normalized(), capsule.radius * 2)
        crowded = capsule.world.nearest(body, capsule.radius * 0.9)
        is_ledge = ledge_at(capsule, spot.position, normal) is not None
        score += sign * (3 * is_ledge - bool(blocked or crowded))
    return score
