"""Adds rails, and changes their line and their side."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ...core.errors import ParkourError
from ...core.features.rail_lines import (
    USUAL_RADIUS,
    across,
    has_side,
    line_fault,
    open_side,
    tidied,
)
from ...core.features.rails import Rail, RailKind
from ..data.access import current_scene, current_view_layer
from ..data.guards import finite_numbers, require_changeable, require_registered
from ..data.rail_properties import rail_properties
from ..data.rollback import all_or_nothing, new_block
from ..data.units import metres_per_unit
from ..level.reading import read_level
from .editing import collection_for, level_normal, named_after, require_parent
from .placement import set_world_matrix
from .rails import give_rail_id
from .reading import climb_settings


def add_rail(
    points: Iterable[Sequence[float] | Vector],
    kind: str,
    normal: Sequence[float] | Vector | None = None,
    parent: bpy.types.Object | None = None,
) -> bpy.types.Object:
    """Adds a "LADDER", "PIPE", "BAR", "ZIP_LINE" or "ROPE" along points in world space.

    `normal` points from a ladder or pipe to its climber. Without it, the side with room is taken.
    """
    require_registered()
    if parent is not None:
        require_parent(parent, "rail")
    scale = metres_per_unit(current_scene())
    return new_rail(drawn_rail(points, kind, normal), scale, parent)


def drawn_rail(points: Any, kind: object, normal: Sequence[float] | Vector | None = None) -> Rail:
    """In metres, from points in Blender units. It refuses what cannot be such a rail."""
    if not isinstance(kind, str) or kind not in RailKind.__members__:
        known = ", ".join(f'"{each}"' for each in RailKind)
        raise ParkourError(f"kind is {kind!r}. Give one of {known}.")
    if isinstance(points, str) or not isinstance(points, Iterable):
        raise ParkourError(f"points is {points!r}. Give a list of two or more positions.")
    chosen, scale = RailKind(kind), metres_per_unit(current_scene())
    given = (finite_numbers(f"points[{index}]", each, 3) for index, each in enumerate(points))
    line = tidied((Vector(each) * scale for each in given), chosen)
    if fault := line_fault(line, chosen):
        raise ParkourError(f"That line {fault}")
    rail = Rail("", chosen.label.title(), chosen, line, across(line), USUAL_RADIUS[chosen])
    if normal is not None:
        return replace(rail, normal=level_normal(normal))
    return replace(rail, normal=side_with_room(rail)) if has_side(chosen) else rail


def side_with_room(rail: Rail) -> Vector:
    scene = current_scene()
    level = read_level(scene, current_view_layer())
    return open_side(rail, level.trees, climb_settings(scene).size)


def new_rail(
    rail: Rail,
    metres_per_unit: float,
    parent: bpy.types.Object | None = None,
    collection: bpy.types.Collection | None = None,
) -> bpy.types.Object:
    """Stores a rail, which is in metres, under a new id. It is named after its parent."""
    require_changeable(current_scene())
    collection = collection_for(parent, collection)
    noun = rail.kind.label.title()
    name = named_after(parent.name, noun) if parent else noun
    with all_or_nothing() as undo:
        data = new_block(bpy.data.curves, undo, name, "CURVE")
        data.dimensions = "3D"
        curve: bpy.types.Object = new_block(bpy.data.objects, undo, name, data)
        give_rail_id(curve)
        rail_properties(curve).is_rail = True
        curve.show_in_front = True  # its line lies inside the mesh that it marks
        collection.objects.link(curve)
        curve.parent = parent
        write_rail(curve, rail, metres_per_unit)
    return curve


def write_rail(curve: bpy.types.Object, rail: Rail, metres_per_unit: float) -> None:
    """Makes a stored rail equal to one in metres. Its id, its name and its parent stay."""
    data: Any = curve.data
    origin = rail.line[0] / metres_per_unit
    data.splines.clear()
    spline = data.splines.new("POLY")
    spline.points.add(len(rail.line) - 1)
    for point, position in zip(spline.points, rail.line, strict=True):
        point.co = (position / metres_per_unit - origin).to_4d()
    stored = rail_properties(curve)
    stored.kind, stored.normal = rail.kind.name, rail.normal
    stored.radius, stored.width = rail.radius, rail.width
    set_world_matrix(curve, Matrix.Translation(origin))
