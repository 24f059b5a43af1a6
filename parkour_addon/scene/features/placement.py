"""Where a climb point's empty is and which way it faces, under any parent."""

from typing import Any

import bpy
from mathutils import Matrix, Vector

from ...core.geometry import FORWARD, NEGLIGIBLE, flat, right_of, yaw_of
from ..data.access import current_view_layer, reachable
from ..data.objects import is_plainly_placed
from ..data.swings import rest_basis, unswung
from .splines import spline_points

# What `set_placement` writes.
PLACEMENT = ("location", "rotation_euler", "rotation_quaternion", "scale", "matrix_parent_inverse")


class WorldMatrices:
    """Blender's own are stale until an update, and never computed for hidden objects."""

    def __init__(self) -> None:
        self._known: dict[bpy.types.Object, Matrix] = {}

    def of(self, obj: bpy.types.Object) -> Matrix:
        on_the_path = None
        if not is_plainly_placed(obj) and (on_the_path := _start_of_the_path(obj)) is None:
            return unswung(unswung(obj.matrix_world.copy(), obj), obj.parent)
        basis = obj.matrix_basis.copy() if obj.type == "EMPTY" else rest_basis(obj)
        if (parent := obj.parent) is None:
            return basis
        if parent not in self._known:
            self._known[parent] = self.of(parent)
        carrier = self._known[parent] if on_the_path is None else self._known[parent] @ on_the_path
        return carrier @ obj.matrix_parent_inverse @ basis


def _start_of_the_path(obj: Any) -> Matrix | None:
    """Where a curve carries a hidden child, in its own space. None if only Blender can tell."""
    if obj.constraints or obj.rigid_body or obj.parent_type != "OBJECT" or obj.visible_get():
        return None
    curve = obj.parent.data
    if not (curve.use_path and curve.splines):
        return Matrix.Identity(4)
    spline = curve.splines[0]
    if curve.eval_time or curve.use_path_follow or not (points := spline_points(spline)):
        return None
    start, control = points[0], (spline.bezier_points or spline.points)[0]
    if spline.type == "BEZIER" and spline.use_cyclic_u:  # Its path starts on its last point.
        control = spline.bezier_points[-1]
        start = control.co
    return Matrix.Translation(start) @ Matrix.Scale(control.radius if curve.use_radius else 1.0, 4)


def outward(matrix: Matrix) -> Vector:
    """The level normal on the -Y side. Uneven scale skews Y, while X and Z stay in the wall."""
    along, inward, up = matrix.to_3x3().normalized().col
    normal = flat(along.cross(up))
    if normal.dot(inward) > 0.0:
        normal.negate()
    for candidate in (normal, flat(-inward), right_of(along)):
        if candidate.length > NEGLIGIBLE:
            return candidate.normalized()
    return -FORWARD


def is_mirrored(matrix: Matrix) -> bool:
    """Whether the empty's X axis runs to the climber's left."""
    return right_of(outward(matrix)).dot(matrix.col[0].xyz) > 0.0


def placement_of(point: bpy.types.Object) -> tuple[Vector, Vector]:
    """Its position in Blender units, and its normal, in world space."""
    matrix = WorldMatrices().of(point)
    return matrix.to_translation(), outward(matrix)


def set_placement(point: bpy.types.Object, position: Vector, normal: Vector) -> None:
    set_world_matrix(point, Matrix.Translation(position) @ Matrix.Rotation(yaw_of(-normal), 4, "Z"))


def set_world_matrix(point: bpy.types.Object, matrix: Matrix) -> None:
    """Cancels the parent's present transform, so the child is never skewed and has a scale of 1."""
    if point.parent is not None:
        point.matrix_parent_inverse = _carrier(point, point.parent).inverted_safe()
    point.matrix_world = matrix  # so that it is right before the next update, too
    point.matrix_basis = matrix


def _carrier(point: bpy.types.Object, parent: bpy.types.Object) -> Matrix:
    if not all(map(is_plainly_placed, reachable(point, lambda each: [each.parent]))):
        current_view_layer().update()
    if point.constraints or is_plainly_placed(point):
        return WorldMatrices().of(parent)
    return point.matrix_world @ (point.matrix_parent_inverse @ point.matrix_basis).inverted_safe()
