"""Finds the ground near a link's end that an engine's navigation mesh will cover.

Such a mesh is built on a grid, and keeps the agent's radius from every wall and edge. A move begins
and ends nearer to those, and a narrow top has no mesh at all.
"""

import math
from collections.abc import Iterator

from mathutils import Vector

from ..geometry import UP, heading
from ..sim.context import CharacterContext

# Metres at size 1.
_GRID_MARGIN = 0.25  # beyond the radius: what a grid loses at a border, and then some room
_FURTHEST, _RING_GAP = 1.2, 0.2  # how far an end may be moved, and in what steps
_STRIDE = 0.15  # between two looks at the ground
_DIRECTIONS = 12


def on_a_navmesh(context: CharacterContext, position: Vector) -> Vector | None:
    """The nearest open ground that can be walked to in a straight line. None on a perch."""
    size = context.settings.size
    room = context.capsule.radius + _GRID_MARGIN * size
    for ring in range(round(_FURTHEST / _RING_GAP) + 1):
        for way in _ways() if ring else (Vector(),):
            spot = _walked(context, position, way * (ring * _RING_GAP * size))
            if spot is None or context.capsule.overlaps(spot):
                continue
            if all(_walked(context, spot, each * room, is_open=True) for each in _ways()):
                return spot
    return None


def _ways() -> Iterator[Vector]:
    return (heading(math.tau * index / _DIRECTIONS) for index in range(_DIRECTIONS))


def _walked(
    context: CharacterContext, start: Vector, travel: Vector, is_open: bool = False
) -> Vector | None:
    """Where the ground is at the end. If it `is_open`, there is room to stand all the way."""
    capsule, here = context.capsule, start
    count, step = (
        max(1, math.ceil(travel.length / _STRIDE / context.settings.size)),
        capsule.step_height,
    )
    for _ in range(count):
        above = here + UP * step
        if travel.length and context.world.ray(above, travel.normalized(), travel.length / count):
            return None
        if (ground := capsule.walkable_ground(above + travel / count, step * 2)) is None:
            return None
        here = ground.point
        if is_open and context.world.ray(here + UP * step, UP, capsule.height - step):
            return None
    return here
