"""Openings that a line of sight gets through, and that the body does not."""

from mathutils import Vector

from ..collision.protocol import Hit, ray_between
from ..geometry import UP, flat, right_of
from ..refusal import Refusal, Rule
from ..sim.context import CharacterContext

_FINENESS = 10  # rays across the body's width
_INSIDE = 0.1  # of the radius: how far past its mouth an opening is measured


def too_narrow(
    context: CharacterContext, start: Vector, end: Vector
) -> tuple[Vector, Refusal] | None:
    """Where a clear line passes between two sides that are closer than the body is wide."""
    world, radius = context.world, context.capsule.radius
    way = flat(end - start)
    if way.length < radius:
        return None
    side = right_of(way.normalized())

    def beside(offset: float) -> Hit | None:
        return ray_between(world, start + side * offset, end + side * offset)

    if not (beside(radius) or beside(-radius)):
        return None
    offsets = [radius * 2 * count / _FINENESS for count in range(1, _FINENESS + 1)]
    jambs = [
        next(filter(None, (beside(each * sign) for each in offsets)), None) for sign in (1, -1)
    ]
    for jamb in filter(None, jambs):
        spot = start + (end - start).normalized() * (jamb.distance + radius * _INSIDE)
        # Square across the opening, however askew the line meets it.
        normal, widths = flat(jamb.normal).normalized(), []
        for across in (right_of(normal), normal, side) if normal.length else (side,):
            left, right = (world.ray(spot, across * sign, radius * 2) for sign in (1, -1))
            widths += (
                [(left.distance + right.distance, left.collider.name)] if left and right else []
            )
        if widths and (width := min(widths)[0]) < (needed := radius * 2):
            text = f"The opening is {width:.2f} m wide; the body needs {needed:.2f} m"
            name = min(widths)[1]
            return spot, Refusal(
                text, Rule.WIDTH, action="the body", obstacle=name, measured=width, limit=needed
            )
    return None


def too_low(
    context: CharacterContext, start: Vector, end: Vector, needed: float, action: str
) -> tuple[Vector, Refusal] | None:
    """Where the floor between two places goes on under something lower than `needed`."""
    capsule, world = context.capsule, context.world
    knee, head = UP * capsule.highest_step, UP * (needed - capsule.tolerance)
    lintel = ray_between(world, start + head, end + head)
    if lintel is None or ray_between(world, start + knee, end + knee):
        return None
    under = lintel.point - head + knee + (end - start).normalized() * (capsule.radius * _INSIDE)
    if (roof := world.ray(under, UP, needed)) is None:
        return None
    room, name = roof.distance + knee.z, roof.collider.name
    text = f"{room:.2f} m of clearance; {action} needs {needed:.2f} m"
    return roof.point, Refusal(
        text, Rule.CLEARANCE, action=action, obstacle=name, measured=room, limit=needed
    )
