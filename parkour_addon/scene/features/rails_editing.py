"""Adds rails, and changes their line and their side."""

from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from mathutils import Matrix, Vector

from ...core.collision.cached import CachedWorld
from ...core.errors import ParkourError
from ...core.features.rail_fitting import Fit, fitted_rail
from ...core.features.rail_lines import (
    has_side,
)
from ...core.features.rails import Rail, RailKind
from ..data.access import current_scene, current_view_layer
from ..data.guards import finite_numbers, require_changeable, require_registered
from ..data.rail_properties import rail_properties
from ..data.rollback import all_or_nothing, change, new_block, remember
from ..data.units import metres_per_unit
from ..level.reading import read_level
from .editing import collection_for, level_normal, named_after, require_parent
from .placement import PLACEMENT, WorldMatrices, set_world_matrix
from .rails import RAIL_IDS, stored_rail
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
    return new_rail(_drawn_rail(points, kind, normal), scale, parent)


def _drawn_rail(points: Any, kind: object, normal: Sequence[float] | Vector | None) -> Rail:
    if not isinstance(kind, str) or kind not in RailKind.__members__:
        known = ", ".join(f'"{each}"' for each in RailKind)
        raise ParkourError(f"kind is {kind!r}. Give one of {known}.")
    if isinstance(points, str) or not isinstance(points, Iterable):
        raise ParkourError(f"points is {points!r}. Give a list of two or more positions.")
    scene, chosen = current_scene(), RailKind(kind)
    given = (finite_numbers(f"points[{index}]", each, 3) for index, each in enumerate(points))
    fit = Fit([Vector(each) * metres_per_unit(scene) for each in given])
    side = None if normal is None else level_normal(normal)
    needs_level = side is None and has_side(chosen)
    world = read_level(scene, current_view_layer()).trees if needs_level else CachedWorld([])
    return fitted_rail(fit, chosen, world, climb_settings(scene).size, side)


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
        RAIL_IDS.give(curve)
        rail_properties(curve).is_rail = True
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


def rewrite_rail(
    curve: bpy.types.Object, rail: Rail, metres_per_unit: float, undo: ExitStack
) -> None:
    """As `write_rail`, but into a copy of its curve, which a linked duplicate may share."""
    old: Any = curve.data
    undo.callback(bpy.data.curves.remove, data := old.copy())
    remember(curve, undo, *PLACEMENT)
    remember(rail_properties(curve), undo, "kind", "normal", "radius", "width")
    change(curve, "data", data, undo)
    write_rail(curve, rail, metres_per_unit)


def mark_as_rail(
    curve: bpy.types.Object, rail: Rail, metres_per_unit: float, undo: ExitStack
) -> None:
    """Makes the user's own curve a rail with this one's kind, side and size. Its line stays."""
    stored = rail_properties(curve)
    require_changeable(stored)
    remember(stored, undo, "is_rail", "uid", "kind", "normal", "radius", "width", "format_version")
    stored.is_rail, stored.kind = True, rail.kind.name
    RAIL_IDS.give(curve)
    set_side(curve, rail.normal)
    set_section(curve, rail.radius, rail.width, metres_per_unit)


def set_side(curve: bpy.types.Object, normal: Vector) -> None:
    """`normal` is in world space."""
    stored = rail_properties(curve)
    require_changeable(stored)
    stored.normal = (WorldMatrices().of(curve).to_3x3().inverted_safe() @ normal).normalized()


def set_section(
    curve: bpy.types.Object, radius: float, width: float, metres_per_unit: float
) -> None:
    """Both are as they are to be in the world, after the object's scale."""
    stored = rail_properties(curve)
    if not (present := stored_rail(curve, metres_per_unit)).fault:
        stored.radius *= radius / present.radius
        stored.width *= width / present.width
