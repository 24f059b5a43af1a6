"""Moves the body through the level.

In the air the body is a capsule. On the ground its lower end is a cone as tall as a step, so it
rides over stairs as over a ramp, while anything taller meets the full radius.
"""

import math
from typing import NamedTuple

from mathutils import Vector

from ..geometry import DOWN, UP, ZERO, at_height, flat, lerp
from .cracks import over_cracks
from .protocol import Collider, Hit, Touch, World

LEVEL_ROUNDING = 1e-4  # of a normal's Z: a slope built at exactly the limit is walkable
_CORE = 0.9  # of the radius: a wall that the body only touches is outside this
_ITERATIONS = 8  # pushes in one substep, before the body counts as jammed
_HIGHER = 1e-4  # metres: a support must be this much higher than another to replace it
_NO_WORSE = 1e-6  # metres: an overlap that grows by less has only been rounded
_OFF_AXIS = 1e-5  # metres: a touch nearer to the axis gives no direction to push in
_CARRIES = 0.3  # a push whose normal has more Z than this may be the ground
_UPRIGHT = 0.01  # a face whose normal has less Z than this does not lean
_ON_FACE = 0.999  # the cosine above which a touch is on a triangle's face, and not on its edge
_OVERSHOOT = 1.05  # lengthens a ray, so that it does not stop just short of its face
_SUPPORT_DEPTH = 0.85  # of a step's height: how far up and down from its middle supports are sought
# Shares of the radius.
SUBSTEP = 0.4  # the longest move between two tests, so that nothing thin is skipped
_TOLERANCE = 0.01  # an overlap that counts as touching
TOE_HOLD = 0.6  # how far past a cliff's edge the body can still stand
_WIDEST_CRACK = 0.25  # ground with no wider gaps, such as a grating, is one floor
_SUNK = 0.1  # an overlap after a step down that is too deep to push out of
_SETTLE = 0.1  # how far a wedged body is dropped, to see whether it is still held
_PRESS, _SLIPS = 0.2, 0.4  # of that drop: how far it presses down, and how far it falls if free
_SPHERE_SPACING = 1.2  # the most between the spheres that fill the capsule
_BASE_REACH = 1.15  # of the lowest sphere, which must cover the gap up to the next


class GroundContact(NamedTuple):
    position: Vector
    level: float  # steps are measured from this height
    normal: Vector
    collider: Collider | None  # None when wedged between slopes too steep to stand on


class Moved(NamedTuple):
    position: Vector
    contact: GroundContact | None  # None in the air
    pushes: tuple["Push", ...]


class Push(NamedTuple):
    normal: Vector
    depth: float
    collider: Collider


class Capsule:
    def __init__(
        self, world: World, height: float, radius: float, step_height: float, slope_limit: float
    ) -> None:
        """`radius` includes the skin."""
        self.world, self.height, self.radius = world, height, radius
        self.step_height, self.slope_limit = step_height, slope_limit
        self.tolerance = radius * _TOLERANCE
        self.widest_crack = radius * _WIDEST_CRACK
        self.highest_step = step_height + self.tolerance
        self._least_push = self.tolerance * 0.05  # a shallower one would only make the body jitter
        self._least_up = math.cos(slope_limit) - LEVEL_ROUNDING

    def can_stand_on(self, normal: Vector) -> bool:
        return abs(normal.z) >= self._least_up

    def ground(self, origin: Vector, distance: float) -> Hit | None:
        """The first surface under `origin`. Unlike a ray, it does not slip through a crack."""
        hit = self.world.ray(origin, DOWN, distance)
        return over_cracks(self.world, origin, distance, hit, self.widest_crack)

    def walkable_ground(self, origin: Vector, distance: float) -> Hit | None:
        """The same, if it can be stood on."""
        hit = self.ground(origin, distance)
        return hit if hit and self.can_stand_on(hit.normal) else None

    def walk(self, contact: GroundContact, travel: Vector) -> Moved:
        """Follows the ground for a horizontal `travel`, and stops early if the ground ends."""
        if contact.collider is None:
            return self._scrape(contact, travel)
        pushes: list[Push] = []
        longest = min(self.radius * SUBSTEP, self.step_height / (2 * math.tan(self.slope_limit)))
        count = max(1, math.ceil(travel.length / longest))
        for _ in range(count):
            position = self._slide(contact, travel / count, pushes)
            found = self.support(position, contact.level)
            if found is None or self._sinks_into_a_wall(contact, found):
                return Moved(position, None, tuple(pushes))
            if found.position.z > position.z and self._bumps_head(found.position):
                break
            contact = found
        return Moved(contact.position, contact, tuple(pushes))

    def fly(self, position: Vector, travel: Vector) -> Moved:
        """Moves freely, sliding along what it meets, until it comes down on walkable ground."""
        pushes: list[Push] = []
        count = max(1, math.ceil(travel.length / (self.radius * SUBSTEP)))
        for _ in range(count):
            before = len(pushes)
            freed = self.freed(position + travel / count, pushes)
            position = position if freed is None else freed
            if travel.z <= 0.0 and any(push.normal.z > _CARRIES for push in pushes[before:]):
                contact = self.support(position, position.z)
                if contact and position.z - contact.position.z < self.radius * TOE_HOLD:
                    return Moved(contact.position, contact, tuple(pushes))
        return Moved(position, None, tuple(pushes))

    def support(self, position: Vector, level: float) -> GroundContact | None:
        """What holds the body up, within a step of `position`."""
        step = self.highest_step
        centre = at_height(position, level + step)
        depth = centre.z - position.z + 2 * step
        ground = self.world.ray(centre, DOWN, depth)
        if ground is None or ground.point.z < position.z - self.widest_crack / 2:
            ground = over_cracks(self.world, centre, depth, ground, self.widest_crack)
        best: GroundContact | None = None
        floor = ground.point.z if ground and self.can_stand_on(ground.normal) else -math.inf
        highest = -math.inf
        if ground and floor >= position.z - step:
            best = GroundContact(at_height(position, floor), floor, ground.normal, ground.collider)
            highest = floor + _HIGHER
        middle, reach = position + UP * (step / 2), math.hypot(self.radius, step * _SUPPORT_DEPTH)
        for touch in self.world.overlap(middle, reach):
            top = touch.point.z
            if not highest < top < centre.z or not self.can_stand_on(touch.face_normal):
                continue
            if (distance := flat(touch.point - centre).length) >= self.radius:
                continue
            if top - floor <= step:
                height = top - self.step_height * distance / self.radius
            elif distance < self.radius * TOE_HOLD and abs(top - position.z) <= step:
                height = top
            else:
                continue
            if height > highest:
                # The level lags, so the next step counts only when this one is mostly climbed.
                level = min(top, height + self.step_height / 3)
                best = GroundContact(at_height(position, height), level, UP, touch.collider)
                highest = best.position.z + _HIGHER
        return best

    def stand(self, point: Vector, rise: float, fall: float) -> GroundContact | None:
        """Ground with room for the whole body, up to `rise` over `point` or `fall` under it."""
        if (ground := self.walkable_ground(point + UP * rise, rise + fall)) is None:
            return None
        contact = self.support(ground.point, ground.point.z)
        if contact is None or self._wall_depth(contact.position, contact.level) > self.tolerance:
            return None
        return contact

    def overlaps(self, position: Vector) -> bool:
        """Whether anything taller than a step is inside the body."""
        return self._wall_depth(position, position.z) > self.tolerance

    def overlaps_between(self, start: Vector, end: Vector) -> bool:
        """At any of three places on a way of a step or two."""
        return any(self.overlaps(start.lerp(end, share)) for share in (0.25, 0.5, 0.75))

    def fits(self, position: Vector) -> bool:
        """Stricter than `overlaps`, to which a wall that is being brushed can hide a ceiling."""
        knee, top = self.highest_step, self.height - self.tolerance
        if self.world.ray(position + UP * knee, UP, top - knee) or self.overlaps(position):
            return False
        heights = (lerp(knee + self.radius, top - self.radius, share) for share in (0.3, 0.65, 1.0))
        core = self.radius * _CORE
        return not any(self.world.nearest(position + UP * height, core) for height in heights)

    def room_round(self, position: Vector, most: float) -> float:
        """How far a body in the air can surely go any way, up to `most`."""
        quarter = max(0.0, self.height - 2 * self.radius) / 4
        # Three spheres, each just large enough that together they cover the enlarged capsule.
        for index in (0, 2, 4):
            centre = position + UP * (self.radius + quarter * index)
            if touch := self.world.nearest(centre, math.hypot(self.radius + most, quarter)):
                across = (touch.point - centre).length_squared - quarter * quarter
                if across <= self.radius**2:
                    return 0.0
                most = math.sqrt(across) - self.radius
        return most

    def _slide(self, contact: GroundContact, travel: Vector, pushes: list[Push]) -> Vector:
        start = contact.position
        position = start + travel
        for _ in range(_ITERATIONS):
            push = self.deepest_wall(position, contact.level)
            if push is None:
                moved = position - start
                if moved.dot(travel) <= 0.0:
                    return start
                return start + moved * min(1.0, travel.length / moved.length)
            pushes.append(push)
            position = position + push.normal * push.depth
        # Between walls that cannot both be cleared, only a move that is no worse is allowed.
        depth = self._wall_depth(start + travel, contact.level)
        is_no_worse = depth <= self._wall_depth(start, contact.level) + _NO_WORSE
        return start + travel if is_no_worse else start

    def _scrape(self, contact: GroundContact, travel: Vector) -> Moved:
        """Moves along the groove between steep slopes, until it opens or gives real ground."""
        settle = DOWN * (self.radius * _SETTLE)
        moved = self.fly(contact.position, travel + settle * _PRESS)
        if moved.contact:
            return moved
        fallen = moved.position.z - self.fly(moved.position, settle).position.z
        if fallen > settle.length * _SLIPS:
            return moved
        return moved._replace(contact=wedged_at(moved.position))

    def _sinks_into_a_wall(self, start: GroundContact, end: GroundContact) -> bool:
        """Stepping down may leave the body inside the face that it left. It must fall instead."""
        is_step_down = start.level - end.level > self.step_height / 3
        return is_step_down and self._wall_depth(end.position, end.level) > self.radius * _SUNK

    def _bumps_head(self, position: Vector) -> bool:
        centre = position + UP * (self.height - self.radius)
        touch = self.world.nearest(centre, self.radius - self.tolerance)
        return touch is not None and touch.point.z > centre.z + self.radius * 0.5

    def _axis_touches(
        self, position: Vector, low: float, high: float, first: int = 0
    ) -> list[tuple[Vector, Touch]]:
        """The nearest touch of each sphere in a stack that fills the capsule, from the `first`."""
        gaps = max(1, math.ceil((high - low) / (self.radius * _SPHERE_SPACING)))
        spacing = (high - low) / gaps
        reach = math.hypot(self.radius, spacing / 2)
        found, index = [], gaps
        while index >= first:  # from the top, where one large query often clears several spheres
            centre = at_height(position, low + spacing * index)
            touch = self.world.nearest(centre, reach + spacing * (index - first))
            if touch is None:
                break
            room = (touch.point - centre).length - reach
            if room <= 0.0:
                found.append((centre, touch))
            index -= 1 + (int(room / spacing) if room > 0.0 and spacing else 0)
        return found[::-1]

    def _wall_depth(self, position: Vector, level: float) -> float:
        push = self.deepest_wall(position, level)
        return push.depth if push else 0.0

    def deepest_wall(self, position: Vector, level: float) -> Push | None:
        low = level + self.step_height + self.tolerance
        high = max(low, position.z + self.height - self.radius)
        base = at_height(position, low)
        touches = [(base, touch) for touch in self.world.overlap(base, self.radius * _BASE_REACH)]
        deepest: Push | None = None
        for centre, touch in touches + self._axis_touches(position, low, high, first=1):
            beyond_ends = max(touch.point.z - high, low - touch.point.z, 0.0)
            if beyond_ends >= self.radius:
                continue
            away = flat(centre - touch.point)
            depth = math.sqrt(self.radius**2 - beyond_ends**2) - away.length
            if depth <= (deepest.depth if deepest else self._least_push):
                continue
            if touch.point.z >= centre.z - self.tolerance * 0.1 or self._blocks(centre, touch, low):
                # No sideways push clears what is straight overhead, but it must still stop a move.
                normal = away.normalized() if away.length > _OFF_AXIS else ZERO
                deepest = Push(normal, depth, touch.collider)
        return deepest

    def _blocks(self, centre: Vector, touch: Touch, low: float) -> bool:
        """Whether a touch below a sphere's centre is a wall, and not ground or a step."""
        towards = touch.point - centre
        if self.can_stand_on(touch.face_normal):
            on_face = abs(towards.normalized().dot(touch.face_normal)) > _ON_FACE
            return touch.point.z >= low and not on_face
        if touch.point.z >= low:
            return True
        if abs(touch.face_normal.z) < _UPRIGHT:
            return False
        # A leaning face is a wall if it carries on above the height of a step.
        reach = flat(towards).length + (low - touch.point.z) / math.tan(self.slope_limit)
        hit = self.world.ray(at_height(centre, low), flat(towards).normalized(), reach * _OVERSHOOT)
        return hit is not None and not self.can_stand_on(hit.normal)

    def freed(self, position: Vector, pushes: list[Push]) -> Vector | None:
        """The capsule pushed out of all that it overlaps, deepest first; None if it is jammed."""
        for _ in range(_ITERATIONS):
            low, high = position.z + self.radius, position.z + self.height - self.radius
            deepest: Push | None = None
            for _, touch in self._axis_touches(position, low, max(low, high)):
                away = at_height(position, max(low, min(high, touch.point.z))) - touch.point
                depth = self.radius - away.length
                if depth > (deepest.depth if deepest else self._least_push):
                    deepest = Push(away.normalized(), depth, touch.collider)
            if deepest is None:
                return position
            pushes.append(deepest)
            position = position + deepest.normal * deepest.depth
        return position if deepest and deepest.depth < self.tolerance else None


def wedged_at(position: Vector) -> GroundContact:
    return GroundContact(position, position.z, UP, None)
