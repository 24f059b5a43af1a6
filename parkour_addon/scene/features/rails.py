"""Reads a rail's curve object as the core's Rail, and keeps each rail's id its own."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix, Vector

from ...core.features.rail_lines import across, line_fault, tidied
from ...core.features.rails import Rail, RailKind
from ...core.geometry import NEGLIGIBLE, clamp, flat, right_of
from ..data import fields
from ..data.ids import Ids
from ..data.objects import library_path
from ..data.rail_properties import RADII, WIDTHS, is_rail, rail_properties
from .placement import WorldMatrices
from .splines import is_as_drawn, spline_points

Triple = tuple[float, ...]


class StoredRail(NamedTuple):
    """One occurrence of a rail, as plain values, so that two readings can be compared."""

    uid: str
    name: str
    library: str | None  # the path of the file that the curve is linked from
    instancers: tuple[str, ...]  # outermost first
    kind: RailKind
    line: tuple[Triple, ...]  # tidied, in world space and in metres, as the next three are
    normal: Triple
    radius: float
    width: float
    fault: str | None  # why it cannot be used, and the remedy. It follows the rail's name

    @property
    def path(self) -> str:
        return instance_path(self.instancers)

    @property
    def fault_text(self) -> str:
        return f"The {self.kind.label} '{self.path}{self.name}' is not used: it {self.fault}"

    def rail(self) -> Rail:
        line, normal = tuple(map(Vector, self.line)), Vector(self.normal)
        names = self.path + self.uid, self.path + self.name
        return Rail(*names, self.kind, line, normal, self.radius, self.width)


def instance_path(instancers: Iterable[str]) -> str:
    """What comes before the name and the id of a point or rail of an instance."""
    return "".join(f"{name}/" for name in instancers)


def stored_rail(
    curve: bpy.types.Object,
    metres_per_unit: float,
    matrix: Matrix | None = None,
    instancers: tuple[str, ...] = (),
) -> StoredRail:
    """`matrix` is where this occurrence is; without one, it is the object itself."""
    matrix = WorldMatrices().of(curve) if matrix is None else matrix
    stored = rail_properties(curve)
    kind = RailKind(stored.kind or RailKind.LADDER)  # a newer release's kind reads as ""
    own = own_points(curve)
    points = [matrix @ point * metres_per_unit for point in own]
    numbers = (*(each.length for each in points), *stored.normal, stored.radius, stored.width)
    is_finite = all(map(math.isfinite, numbers))
    line = tidied(points if is_finite else (), kind)
    fault = _curve_fault(curve, is_finite) or line_fault(line, kind)
    normal, radius, width = Vector((0.0, -1.0, 0.0)), 0.0, 0.0
    if fault is None:
        normal, thickening, widening = _section(matrix, own, Vector(stored.normal))
        normal = normal.normalized() if normal.length > NEGLIGIBLE else across(line)
        radius, width = (
            clamp(stored.radius * thickening, *RADII),
            clamp(stored.width * widening, *WIDTHS),
        )
    library = library_path(curve)
    plain = tuple(point[:] for point in line)
    return StoredRail(
        stored.uid, curve.name, library, instancers, kind, plain, normal[:], radius, width, fault
    )


def own_points(curve: bpy.types.Object) -> list[Vector]:
    """The line in the object's own space."""
    data: Any = curve.data
    return spline_points(data.splines[0]) if data.splines else []


def _curve_fault(curve: Any, is_finite: bool) -> str | None:
    stored = rail_properties(curve)
    if fields.is_newer(stored) or not stored.kind:
        return "was saved by a newer Parkour. Update the add-on."
    if (count := len(curve.data.splines)) > 1:
        return f"has {count} splines, and a rail is one line. Separate them, in Edit Mode."
    if not is_as_drawn(curve):
        return "has a modifier or a shape key, which a rail does not follow. Apply or remove it."
    return None if is_finite else "holds a number that is not finite. Add it again."


def _section(matrix: Matrix, own: list[Vector], side: Vector) -> tuple[Vector, float, float]:
    """The level part of the side in world space, and the factors on the radius and the width.

    Uneven scale skews a normal, while the line and the rungs stay in the ladder's plane.
    """
    linear, way = matrix.to_3x3(), (own[-1] - own[0]).normalized()
    rung = way.cross(side.normalized())
    if rung.length < NEGLIGIBLE:
        rung = way.orthogonal()
    rung.normalize()
    along, beside, out = linear @ way, linear @ rung, linear @ rung.cross(way)
    square = along.cross(beside).normalized()
    depth = abs(out.dot(square))
    normal = right_of(flat(beside.normalized()))
    if normal.dot(square) * square.dot(out) < 0.0:
        normal.negate()
    return normal, depth, beside.length


RAIL_IDS = Ids(is_rail, rail_properties)


def settle_rails(objects: Iterable[bpy.types.Object]) -> None:
    """Quick, unless one of these is a rail that has not been seen before."""
    if not RAIL_IDS.are_settled(objects):
        settle_all_rails()


def settle_all_rails() -> None:
    RAIL_IDS.settle(RAIL_IDS.own_objects())
