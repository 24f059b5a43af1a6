"""Reads the centre line of a spline of any type, whatever its curve's bevel."""

from typing import Any

from mathutils import Vector

from ..data.rollback import scratch_data

_NURBS_SETTINGS = ("order_u", "use_endpoint_u", "use_bezier_u")


def spline_points(spline: Any) -> list[Vector]:
    """In the curve's own space. A closed spline ends on its first point."""
    if spline.type == "POLY" or len(spline.points) + len(spline.bezier_points) < 2:
        points = [each.co.xyz for each in (*spline.points, *spline.bezier_points)]
    else:
        points = _tessellated(spline)
    return points + points[:1] if spline.use_cyclic_u else points


def _tessellated(spline: Any) -> list[Vector]:
    """Blender does it, on a bare copy that is no part of the user's file."""
    with scratch_data() as scratch:
        curve = scratch.curves.new("Line", "CURVE")
        curve.dimensions = "3D"
        copy = curve.splines.new(spline.type)
        if spline.type == "BEZIER":
            copy.bezier_points.add(len(spline.bezier_points) - 1)
            for new, old in zip(copy.bezier_points, spline.bezier_points, strict=True):
                new.co, new.handle_left, new.handle_right = (
                    old.co,
                    old.handle_left,
                    old.handle_right,
                )
        else:
            copy.points.add(len(spline.points) - 1)
            for new, old in zip(copy.points, spline.points, strict=True):
                new.co = old.co
        for name in ("resolution_u", "use_cyclic_u", *_NURBS_SETTINGS):
            setattr(copy, name, getattr(spline, name))
        mesh = scratch.objects.new("Line", curve).to_mesh()
        return [each.co.copy() for each in mesh.vertices] if mesh else []


def is_as_drawn(curve: Any) -> bool:
    """Whether nothing moves it away from its splines."""
    return not (curve.data.shape_keys or any(each.show_viewport for each in curve.modifiers))
