"""Whether a move has a clear way from one place to another. It tries a few likely lines."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from mathutils import Vector

from ..collision.capsule import Capsule, Push
from ..collision.protocol import ray_between
from ..geometry import DOWN, UP, at_height, flat, right_of
from ..sim.context import CharacterContext
from ..sim.envelope import Crossing, Envelope
from ..sim.mode import NavNode

# Metres at size 1.
CLEAR = 0.4  # from an edge to a body that rises or falls past it
_HANGING = 1.7  # from a hold down to the feet
KNEE, CHEST, _HEAD = 0.33, 1.1, 1.5  # of the rays that stand for a body in flight
_SPARED = 0.85  # of a swerve, by a body that leaves and lands on its toes, and brushes the corner
_CUT = 0.4  # by which the shortest way round a corner may beat the one that is found

_CORE = 0.9  # of the radius: a body that is flung at a slightly narrow gap can slip through it
_STRIDE = 0.7  # of the radius: short enough that the body is never pushed out on the far side
_HEADWAY = 0.3  # of a stride: with less gained, the body is held up
_MOST_WALLS = 3  # that one flight is steered round
_MOST_SIDESTEPS = 2  # on the way to one point

_Point = tuple[float, ...]


class Clearance:
    """Of one crossing. The moves share most of their lines, so each is tested once."""

    def __init__(
        self, context: CharacterContext, crossing: Crossing, outward: Sequence[Vector]
    ) -> None:
        """`outward` has the way in which the ground drops, from the lip and from the edge."""
        self._context, self._crossing, self._size = context, crossing, context.settings.size
        self._first, self._last = self._feet(crossing.start), self._feet(crossing.end)
        clear = CLEAR * self._size
        self._out = at_height(crossing.lip + outward[0] * clear, self._first.z)
        self._back = at_height(crossing.edge + outward[1] * clear, self._last.z)
        self.visited: list[Vector] = []  # in the search for a detour
        self._is_at_a_drop = outward[0].length > 0.0
        self._is_open: dict[tuple[_Point, _Point, float], bool] = {}
        self._has_room: dict[tuple[_Point, ...], bool] = {}

    def is_clear(self, envelope: Envelope, is_solid: bool) -> bool:
        """Whether some line that the move could follow meets no wall.

        Rays get through a grille. If it `is_solid`, the line must have room for a body too.
        """
        if not envelope.flight:
            return any(self._is_free(way, (KNEE,), is_solid) for way in self._ways(envelope))
        is_upright = not (self._crossing.start.is_low or envelope.from_hold or envelope.to_hold)
        heights = (KNEE, CHEST, _HEAD) if is_upright else (KNEE, CHEST)
        return any(self._is_free(way, heights, is_solid) for way in self._ways(envelope))

    def detour(self, envelope: Envelope, is_solid: bool) -> tuple[float, tuple[Vector, ...]] | None:
        """For a flight whose straight way is blocked: its margin, and the corners to pass."""
        context, crossing, first, last = self._context, self._crossing, self._first, self._last
        control, top = context.settings.air_control, max(first.z, last.z)
        if not control or crossing.start.point is not None or not self._is_at_a_drop:
            return None
        ashore = flat(crossing.lip - first).length + flat(crossing.edge - last).length
        longest = float(envelope.reach(np.array([crossing.rise]))[0]) + ashore
        heights, lift = (KNEE, CHEST, _HEAD)[: 3 - envelope.to_hold], UP * (CHEST * self._size)
        start, end = at_height(first, top) + lift, at_height(last, top) + lift
        for found in self._ways_round(start, end, longest + CLEAR * self._size, _MOST_WALLS):
            if not (corners := tuple(each - lift for each in found)):
                break
            legs = [flat(b - a) for a, b in pairwise((first, *corners, last))]
            length = sum(leg.length for leg in legs) - ashore - _CUT * self._size * len(corners)
            # Only a part of the speed can be steered, and the swerve must be made and undone by it.
            side = right_of(flat(last - first).normalized())
            swerve = max(abs((each - first).dot(side)) for each in corners) - _SPARED * self._size
            length = max(length, 2 * swerve / control)
            margin = envelope.margin(context, crossing, max(length, crossing.span))
            # A corner with ground under it is walked round, and the leap begins from there.
            step = context.capsule.highest_step
            if margin < 0.0 or context.world.ray(
                at_height(corners[0], first.z + step), DOWN, step * 2
            ):
                continue
            if self._is_free((first, *corners, last), heights, is_solid):
                return margin, corners
        return None

    def _ways_round(
        self, start: Vector, end: Vector, longest: float, walls: int
    ) -> Iterator[tuple[Vector, ...]]:
        """Round each end of the wall that is in the way, and round up to so many `walls` in all."""
        world, clear = self._context.world, CLEAR * self._size
        if (wall := ray_between(world, start, end)) is None:
            yield ()
            return
        normal = flat(wall.normal).normalized()
        before = wall.point + normal * min(
            clear, wall.distance * abs((end - start).normalized().dot(normal))
        )
        for along in (right_of(normal), -right_of(normal)) if walls and normal.length else ():
            room = world.ray(before, along, longest)
            for count in range(1, int((room.distance if room else longest) / (clear / 2))):
                past = before + along * (count * clear / 2)
                self.visited.append(past)
                outer = past + along * (clear * 0.6)
                inner = outer - (before - wall.point) - normal * (clear / 2)
                if (left := longest - (inner - start).length) < (end - inner).length:
                    break
                if not world.ray(past, -normal, clear * 2):
                    is_brushed = ray_between(world, start, inner - along * (clear / 2))
                    corners = (outer, inner) if is_brushed else (inner,)
                    yield from (corners + e for e in self._ways_round(inner, end, left, walls - 1))
                    break

    def _ways(self, envelope: Envelope) -> Iterator[tuple[Vector, ...]]:
        first, out, back, last = self._first, self._out, self._back, self._last
        top = max(first.z, last.z)
        yield first, out, back, last
        if first.z > last.z:
            yield first, out, at_height(out, last.z), last
            yield first, out, at_height(back, top), back, last
        hanging = _HANGING * self._size * (envelope.to_hold - envelope.from_hold)
        highest = first.z + envelope.highest - hanging
        for height in (top, (top + highest) / 2, highest) if highest > top else (top,):
            yield first, *(at_height(each, height) for each in (first, back, last)), last

    def _feet(self, node: NavNode) -> Vector:
        if node.point is None:
            return node.position
        return node.position + (node.normal * CLEAR - UP * (_HANGING - KNEE)) * self._size

    def _is_free(self, way: Sequence[Vector], heights: Sequence[float], is_solid: bool) -> bool:
        world, known, points = self._context.world, self._is_open, tuple(p[:] for p in way)
        for height in heights:
            lift = UP * (height * self._size)
            for (start, end), ends in zip(pairwise(way), pairwise(points), strict=True):
                if (key := (*ends, height)) not in known:
                    known[key] = start == end or not ray_between(world, start + lift, end + lift)
                if not known[key]:
                    return False
        if is_solid and points not in self._has_room:
            # From the knees up, since the feet may brush the edges.
            body, knee = self._context.capsule, KNEE * self._size
            is_bent = self._crossing.start.is_low or len(heights) == 1  # as in a vault
            tall = (CHEST if is_bent else _HEAD) * self._size - knee
            core = Capsule(body.world, tall, body.radius * _CORE, knee, body.slope_limit)
            self._has_room[points] = _slides_along(core, [point + UP * knee for point in way])
        return not is_solid or self._has_room[points]


def _slides_along(capsule: Capsule, way: Sequence[Vector]) -> bool:
    """Whether a weightless body gets to the last point by way of the others."""
    position, stride = way[0], capsule.radius * _STRIDE
    if capsule.freed(position, []) is None:  # a real body may be wedged there too
        return True
    for point in way[1:]:
        sidesteps, is_touching = 0, False
        while (left := (point - position).length) > stride and sidesteps <= _MOST_SIDESTEPS:
            onward = (point - position) / left
            if not is_touching and (room := capsule.room_round(position, left)) > stride:
                position = position + onward * room
                continue
            ahead, pushes = position + onward * stride, list[Push]()
            position, is_touching = capsule.freed(ahead, pushes) or position, bool(pushes)
            if (point - position).length > left - stride * _HEADWAY:
                aside = position - ahead - onward * (position - ahead).dot(onward)
                position = capsule.freed(position + aside.normalized() * stride, []) or position
                sidesteps += 1
    # Under an overhang it ends a little lower.
    away = way[-1] - position
    return flat(away).length < capsule.radius and abs(away.z) < capsule.height / 2
