"""The rail that two clicks of the Climb tool would make. All is in metres."""

import math
from typing import NamedTuple

from mathutils import Vector
from mathutils.geometry import intersect_line_line

from ...core.collision.capsule import Capsule
from ...core.collision.protocol import Hit, World
from ...core.features.rail_fitting import Fit, fitted_rail
from ...core.features.rail_lines import has_side, kinds_for, slope_of
from ...core.features.rails import Rail, RailKind
from ...core.geometry import DOWN, FAR, UP, at_height, flat, right_of
from ..common.viewport import Ray
from .pointing import nearest_ledge

# Lengths are in metres, for a character of size 1.
STAND_OFF = {RailKind.LADDER: 0.15, RailKind.PIPE: 0.1}  # from the wall, which leaves finger room
_THICKEST = 0.25  # of something that the hands hold
_SNAP = 0.3  # an end that is this near to the floor or to the wall's top goes there
_RUNG_LENGTHS = (0.25, 1.2)
_INSIDE = 1e-3  # metres under a surface, where a ray starts that is to find the far side
_STEEPEST_WALL_NORMAL = 0.5  # its Z
_UPRIGHT = 80.0  # degrees: a steeper line was meant to be plumb


class Grip(NamedTuple):
    """One end of the rail."""

    position: Vector
    carrier: str = ""  # the name of what was clicked, unless that is a floor
    normal: Vector | None = None  # of the wall or the rung
    radius: float | None = None  # of a thin thing, whose middle `position` is
    width: float | None = None  # of a rung


def grip_under(capsule: Capsule, ray: Ray, kind: RailKind, size: float) -> Grip | None:
    hit = capsule.world.ray(*ray, FAR)
    if hit is None:
        return None
    if thin := _thin_grip(capsule.world, hit, kind, size):
        return thin
    if not has_side(kind):
        return Grip(hit.point, hit.collider.name)
    return wall_grip(capsule, hit.point, hit.normal, hit.collider.name, kind, size)


def wall_grip(
    capsule: Capsule, place: Vector, facing: Vector, name: str, kind: RailKind, size: float
) -> Grip:
    """The end of a ladder or pipe, for a place on a surface that faces this way."""
    ledge = nearest_ledge(capsule, place)
    if ledge and (ledge.position - place).length <= _SNAP * size:
        place, facing, name = ledge.position, ledge.normal, ledge.collider.name
    if abs(facing.z) > _STEEPEST_WALL_NORMAL:
        return Grip(place)
    normal = flat(facing).normalized()
    position = place + normal * (STAND_OFF[kind] * size)
    floor = capsule.world.ray(position + UP * _INSIDE, DOWN, _SNAP * size)
    return Grip(floor.point if floor else position, name, normal)


def _thin_grip(world: World, hit: Hit, kind: RailKind, size: float) -> Grip | None:
    """The middle of a modelled pipe, bar, cable or rung."""
    inward, most = -hit.normal, _THICKEST * size
    far = world.ray(hit.point + inward * _INSIDE, inward, most)
    if far is None or far.collider != hit.collider:
        return None
    middle, radius = (hit.point + far.point) / 2.0, (far.distance + _INSIDE) / 2.0
    level = right_of(flat(inward)).normalized() if flat(inward).length else inward.orthogonal()
    spans = [_span(world, middle, way, size) for way in (level, level.cross(inward))]
    narrow = [span for span in spans if span and (span[1] - span[0]).length <= most]
    if not narrow:  # a thin wall
        return None
    shortest, longest = (length * size for length in _RUNG_LENGTHS)
    rung = spans[0] if kind is RailKind.LADDER else None
    if rung and shortest <= (width := (rung[1] - rung[0]).length) <= longest:
        side = flat(hit.normal).normalized() if flat(hit.normal).length else None
        return Grip((rung[0] + rung[1]) / 2.0, hit.collider.name, side, radius, width)
    first, last = min(narrow, key=lambda span: (span[1] - span[0]).length)
    return Grip((first + last) / 2.0, hit.collider.name, None, radius)


def _span(world: World, inside: Vector, way: Vector, size: float) -> tuple[Vector, Vector] | None:
    """The nearest surface each way."""
    first, last = (world.ray(inside, way * sign, _RUNG_LENGTHS[1] * size) for sign in (-1.0, 1.0))
    return (first.point, last.point) if first and last else None


def second_grip(
    capsule: Capsule, first: Grip, ray: Ray, kind: RailKind, size: float
) -> Grip | None:
    """An upright rail needs nothing under the mouse: it then ends plumb over or under the first."""
    grip = grip_under(capsule, ray, kind, size)
    if not kind.is_upright:
        return grip
    can_end_there = grip and (kind is not RailKind.ROPE or grip.radius)
    if grip and can_end_there and kind in kinds_for((first.position, grip.position)):
        return grip
    plumb = first.position, first.position + UP
    nearest = intersect_line_line(*plumb, ray.origin, ray.origin + ray.direction)
    return Grip(nearest[0]) if nearest and math.isfinite(nearest[0].z) else None


def clicked_rail(first: Grip, second: Grip, kind: RailKind, world: World, size: float) -> Rail:
    """It raises ParkourError if the two cannot be the ends of such a rail."""
    leader = leading_grip(first, second)
    line = [first.position, second.position]
    is_modelled = all(
        each.width if kind is RailKind.LADDER else each.radius for each in (first, second)
    )
    if kind.is_upright and not is_modelled and slope_of(line) > _UPRIGHT:
        line = [at_height(leader.position, end.z) for end in line]
    return fitted_rail(Fit(line, leader.radius, leader.width), kind, world, size, leader.normal)


def leading_grip(first: Grip, second: Grip) -> Grip:
    """The end that knows most about the rail, and whose object the rail will follow."""
    return max(
        (first, second),
        key=lambda end: (bool(end.width), bool(end.radius), bool(end.normal), bool(end.carrier)),
    )
