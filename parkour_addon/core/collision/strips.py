"""Finds strips of ground that are too narrow to run on: thin tops, and ledges along walls."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from mathutils import Vector

from ..geometry import DOWN, UP, at_height, flat, heading, right_of, yaw_rotation
from .capsule import Capsule
from .probe import bisected, where_it_ends
from .protocol import Hit

# Metres at size 1.
RING = 0.45  # the ways on are sought this far round the feet
_STRIDE = 0.085  # between two rays: less than the thinnest top
_SEEDS = (0.0, 0.07, -0.07, 0.14, -0.14, 0.21, -0.21)  # where a top is sought, beside a point
_DROP_RING = 0.6  # four rays this far out see a drop on either side of any strip
_GOES_ON = 0.3  # past the ring, or behind the feet: a top that ends sooner is a post
_BESIDE = (0.07, 0.19, 0.27)  # ground this far from a side makes it only a crack
_CHEST, _WALL_RANGE = 0.75, 0.56  # a ledge's wall is sought at this height, and this far away
_WALL_BREADTH = 0.25  # a wall goes on this far to one side, and a pole does not
_BEVEL = 0.05  # a steep face this little below the feet is part of their ground
WIDTH_SLACK = 0.008  # a width that is built at exactly a limit is measured only this well

_RAYS = math.ceil(math.tau * RING / _STRIDE)
_WIDEST_ARM = math.radians(120.0)  # of the ring: any more is open ground
_ASKEW = tuple(yaw_rotation(math.radians(angle)) for angle in (0, 20, -20))
_HALVINGS = 5
_COMPASS = tuple(heading(index * math.pi / 2) for index in range(4))


class Section(NamedTuple):
    """A cut across a top."""

    middle: Vector
    across: Vector  # horizontal, of unit length
    width: float


class Arc(NamedTuple):
    """A part of the ring that has ground under it."""

    direction: Vector  # of its middle
    angle: float  # from end to end

    @property
    def is_arm(self) -> bool:
        """Whether it is a way along something thin, and not open ground."""
        return self.angle <= _WIDEST_ARM


class Wall(NamedTuple):
    foot: Vector  # its nearest point, at the height of the feet
    normal: Vector  # horizontal


@dataclass(frozen=True, slots=True)
class StripFinder:
    capsule: Capsule
    least_drop: float
    size: float

    def ground(self, point: Vector) -> Hit | None:
        """Walkable and within a step of the point; or a bevel, or the groove between two."""
        step = self.capsule.highest_step
        hit = self.capsule.world.ray(point + UP * step, DOWN, step * 2)
        is_bevel = hit is not None and 0.0 < point.z - hit.point.z < _BEVEL * self.size
        return hit if hit and (is_bevel or self.capsule.can_stand_on(hit.normal)) else None

    def bridged_ground(self, point: Vector) -> Hit | None:
        """The same, over a crack between two pieces too. It costs more where there is none."""
        step = self.capsule.highest_step
        return self.ground(point) or self.capsule.ground(point + UP * step, step * 2)

    def is_near_a_drop(self, position: Vector) -> bool:
        """It is cheap, and rules out nearly all ground."""
        return any(self.is_drop(position + way * (_DROP_RING * self.size)) for way in _COMPASS)

    def is_drop(self, point: Vector) -> bool:
        capsule, step = self.capsule, self.capsule.highest_step
        origin, depth = point + UP * step, step + self.least_drop
        hit = capsule.world.ray(origin, DOWN, depth) or capsule.ground(origin, depth)
        return hit is None or not capsule.can_stand_on(hit.normal)

    def arcs(self, position: Vector) -> list[Arc]:
        """A thin top has an arm for each way on, so its corners and forks need no rules."""
        turn = math.tau / _RAYS

        def has_ground(yaw: float) -> bool:
            return self.ground(position + heading(yaw) * (RING * self.size)) is not None

        flags = [has_ground(index * turn) for index in range(_RAYS)]
        if all(flags):
            return [Arc(heading(0.0), math.tau)]
        arcs, first = [], flags.index(False)
        for is_ground, group in groupby(range(first, first + _RAYS), lambda i: flags[i % _RAYS]):
            yaws = [index * turn for index in group]
            if is_ground:
                low = bisected(has_ground, yaws[0], yaws[0] - turn, _HALVINGS - 1)
                high = bisected(has_ground, yaws[-1], yaws[-1] + turn, _HALVINGS - 1)
                arcs.append(Arc(heading((low + high) / 2), high - low))
        return arcs

    def section(self, point: Vector, across: Vector, widest: float) -> Section | None:
        """Of the ground under or just beside a point. None if there is none, or it is wider."""
        seeds = (self.ground(point + across * (offset * self.size)) for offset in _SEEDS)
        if (seed := next(filter(None, seeds), None)) is None:
            return None
        widest += WIDTH_SLACK * self.size
        on_it = (
            seed.point if self.capsule.can_stand_on(seed.normal) else at_height(seed.point, point.z)
        )
        right = self.extent(on_it, across, widest)
        left = math.inf if math.isinf(right) else self.extent(on_it, -across, widest - right)
        if left + right > widest:
            return None
        return Section(on_it + across * ((right - left) / 2), across, left + right)

    def extent(self, point: Vector, direction: Vector, most: float) -> float:
        """How far the ground goes on from a point on it; infinite if further than `most`."""
        stride = _STRIDE * self.size

        def has_ground(distance: float) -> bool:
            return self.ground(point + direction * distance) is not None

        end = where_it_ends(has_ground, stride, math.ceil(most / stride), _HALVINGS)
        return math.inf if end is None else end

    def thin_top(
        self, position: Vector, arm: Vector, widths: tuple[float, float], ahead: bool
    ) -> Section | None:
        """Across an arm that is long and thin, with a drop beside it: here, or else `ahead`."""
        ring, further = RING * self.size, _GOES_ON * self.size
        point = position + arm * (ring * ahead)
        cuts = (self.section(point, turn @ right_of(arm), widths[1]) for turn in _ASKEW)
        cut = min(filter(None, cuts), key=lambda each: each.width, default=None)
        if cut is None or cut.width < widths[0] - WIDTH_SLACK * self.size:
            return None
        onward = -right_of(cut.across)
        beyond = cut.middle + onward * (further if ahead else ring + further)
        is_long = self.ground(beyond) or self.section(beyond, cut.across, widths[1] * 2)
        if not (is_long or (not ahead and self.ground(cut.middle - onward * further))):
            return None
        sides = [(cut.middle + way * (cut.width / 2), way) for way in (cut.across, -cut.across)]
        is_free = all(self._is_open(*side) for side in sides)
        return cut if is_free and any(self._drops(*side) for side in sides) else None

    def wall_beside(self, position: Vector) -> Wall | None:
        """At an outer corner it is the corner itself, so the normal turns smoothly round it."""
        chest = position + UP * (_CHEST * self.size)
        touch = self.capsule.world.nearest(chest, _WALL_RANGE * self.size)
        if touch is None or (away := flat(chest - touch.point)).length < self.capsule.radius / 2:
            return None
        return Wall(at_height(touch.point, position.z), away.normalized())

    def wall_towards(self, position: Vector, direction: Vector) -> Wall | None:
        chest = position + UP * (_CHEST * self.size)
        hit = self.capsule.world.ray(chest, direction, _WALL_RANGE * self.size)
        if hit is None or self.capsule.can_stand_on(hit.normal):
            return None
        return Wall(at_height(hit.point, position.z), flat(hit.normal).normalized())

    def is_broad(self, wall: Wall) -> bool:
        before = wall.foot + wall.normal * self.capsule.radius
        aside = right_of(wall.normal) * (_WALL_BREADTH * self.size)
        return any(self.wall_towards(before + each, -wall.normal) for each in (aside, -aside))

    def is_ledge(self, wall: Wall, widths: tuple[float, float]) -> bool:
        """Whether the ground at the foot of a wall is this wide, with a drop beyond it."""
        slack, inset = WIDTH_SLACK * self.size, _STRIDE * self.size / 2
        if (ground := self.bridged_ground(wall.foot + wall.normal * inset)) is None:
            return False
        spot = at_height(ground.point, max(ground.point.z, wall.foot.z))
        width = inset + self.extent(spot, wall.normal, widths[1] + slack - inset)
        if not widths[0] - slack <= width <= widths[1] + slack:
            return False
        lip = spot + wall.normal * (width - inset)
        return self._is_open(lip, wall.normal) and self._drops(lip, wall.normal)

    def _is_open(self, lip: Vector, outward: Vector) -> bool:
        """Whether there is neither more ground nor a wall beside a lip."""
        capsule, step = self.capsule, self.capsule.highest_step
        spots = (lip + outward * (each * self.size) + UP * step for each in _BESIDE)
        if any(capsule.walkable_ground(spot, step * 2) for spot in spots):
            return False
        inside = lip - outward * capsule.tolerance * 4 + UP * (step * 1.2)
        return capsule.world.ray(inside, outward, capsule.radius) is None

    def _drops(self, lip: Vector, outward: Vector) -> bool:
        return self.is_drop(lip + outward * (_BESIDE[0] * self.size))
