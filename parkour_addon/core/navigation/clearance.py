"""Whether a move has a clear way from one place to another. Every answer errs towards yes."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mathutils import Vector

from ..collision.capsule import Capsule, Push
from ..collision.protocol import ray_between
from ..geometry import UP, at_height, flat, right_of
from ..sim.context import CharacterContext
from ..sim.envelope import Crossing, Envelope
from ..sim.mode import NavNode

# Metres at size 1.
CLEAR = 0.4  # from an edge to a body that rises or falls past it
_HANGING = 1.7  # from a hold down to the feet
KNEE, CHEST, _HEAD = 0.33, 1.1, 1.5  # of the rays that stand for a body in flight
_BENDS = (1.0, -1.0, 2.0, -2.0)  # to the side, for a flight that is steered round a corner

_CORE = 0.9  # of the radius: a body that is flung at a slightly narrow gap can slip through it
_STRIDE = 0.7  # of the radius: short enough that the body is never pushed out on the far side
_HEADWAY = 0.3  # of a stride: with less gained, the body is held up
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
        self._is_open: dict[tuple[_Point, _Point, float], bool] = {}
        self._has_room: dict[tuple[_Point, ...], bool] = {}

    def is_clear(self, envelope: Envelope, is_solid: bool) -> bool:
        """Whether some line that the move could follow meets no wall.

        Rays get through a grille. If it `is_solid`, the line must have room for a body too.
        """
        if not envelope.flight:
            return any(self._is_free(way, (KNEE,), False) for way in self._ways(envelope))
        is_upright = not (self._crossing.start.is_low or envelope.from_hold or envelope.to_hold)
        heights = (KNEE, CHEST, _HEAD) if is_upright else (KNEE, CHEST)
        return any(self._is_free(way, heights, is_solid) for way in self._ways(envelope))

    def bend(self, envelope: Envelope, is_solid: bool) -> Vector | None:
        """A point to steer through, for a flight whose straight way is blocked."""
        context, crossing, first, last = self._context, self._crossing, self._first, self._last
        if not context.settings.air_control or crossing.start.point is not None:
            return None
        middle = at_height(crossing.lip.lerp(crossing.edge, 0.5), max(first.z, last.z))
        for aside in _BENDS:
            bend = middle + right_of(crossing.facing) * (aside * self._size)
            heights = (KNEE, CHEST, _HEAD)[: 3 - envelope.to_hold]
            if envelope.margin(context, crossing, flat(bend - crossing.lip).length * 2) < 0.0:
                break
            if self._is_free((first, bend, last), heights, is_solid):
                return bend
        return None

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
            tall = (CHEST if self._crossing.start.is_low else _HEAD) * self._size - knee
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
