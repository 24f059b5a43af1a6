"""Asks the controller's capsule where it can stand, and where it can walk in a straight line."""

import math
from collections.abc import Iterator

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..collision.protocol import KILL, Collider, Hit
from ..geometry import DOWN, FORWARD, RIGHT, UP, at_height, flat, heading, right_of
from ..sim.actions import Stance
from ..sim.context import CharacterContext

SIDES = (RIGHT, FORWARD, -RIGHT, -FORWARD)
_ALL_ROUND = tuple(heading(index * math.tau / 12) for index in range(12))
# In capsule radii.
_STRIDE = 2.7  # two bodies this far apart, with a third between them, leave no gap
_NUDGE = 0.8  # the farthest that a node is moved, away from a wall or an edge
_FOOT_ROOM = 0.4  # to either side of a run
_BUBBLE = 1.15  # as far as the capsule looks for walls
_WEDGED = 0.25  # the deepest that a landing leaves the body in a wall
_FARTHEST_PUSH = 0.92  # any further, and the place is not where it was asked for


def blocked_sides(marks: int) -> list[Vector]:
    """The directions in which running gets nowhere from a patch with these marks."""
    return [side for bit, side in enumerate(SIDES) if marks >> bit & 1]


class Walker:
    def __init__(self, context: CharacterContext, stance: Stance = Stance.STANDING) -> None:
        self._capsule, self._world = context.capsules[stance], context.capsule.world
        self._radius = context.capsule.radius
        self._edge_drop = context.settings.edge_drop
        # One sphere round all of the body that walls can touch, which keeps clear of the floor.
        half = (self._capsule.height - context.capsule.step_height) / 2
        self._to_centre = UP * (context.capsule.step_height + half)
        self._bubble = math.hypot(self._radius * _BUBBLE, half)

    def below(self, point: Vector, rise: float, fall: float) -> Hit | None:
        return self._capsule.ground(point + UP * rise, rise + fall)

    def has_ground(self, point: Vector, rise: float, fall: float) -> bool:
        """A plain ray nearly always settles it, and costs less than a search for cracks."""
        hit = self._world.ray(point + UP * rise, DOWN, rise + fall)
        return bool(hit or self.below(point, rise, fall))

    def ground(self, point: Vector, rise: float, fall: float) -> Hit | None:
        return self._capsule.walkable_ground(point + UP * rise, rise + fall)

    def stand_near(self, point: Vector, slack: float) -> GroundContact | None:
        """On the ground within `slack` of the height of `point`, clear of walls and edges."""
        ground = self.ground(point, slack, slack)
        return self.stand_at(ground.point) if ground else None

    def stand_at(self, spot: Vector) -> GroundContact | None:
        """Like `stand_near`, for a spot that is on walkable ground."""
        capsule, step = self._capsule, self._capsule.step_height
        inward = self._off_edges(spot)
        contact = capsule.stand(spot + inward, step, step) if inward.length else None
        if contact is None and self._is_roomy(spot):
            contact = capsule.support(spot, spot.z)
        contact = contact or capsule.stand(spot, step / 4, step)
        if contact is None and (outward := self._off_walls(spot)).length:
            contact = capsule.stand(spot + outward, step, step)
        if contact and contact.position.z > spot.z + capsule.tolerance:
            # Steps that are hidden inside a stair can lift the feet to just under its tread.
            lid = self._world.ray(contact.position + UP * capsule.tolerance, UP, step)
            contact = capsule.stand(lid.point, step / 4, step / 4) if lid else contact
        return contact if contact and not _kills(contact.collider) else None

    def perch(self, point: Vector) -> GroundContact | None:
        """On a top that is too narrow to be under `point`, or under a body that clears its wall."""
        capsule = self._capsule
        touch = self._world.nearest(point + UP * capsule.tolerance, self._radius)
        spot = touch.point if touch and capsule.can_stand_on(touch.face_normal) else point
        spot = spot + sum(self._pushes_off_walls(spot), Vector())
        contact = capsule.support(spot, spot.z)
        is_free = contact and not _kills(contact.collider) and capsule.fits(contact.position)
        return contact if is_free else None

    def unwedged(self, spot: Vector) -> GroundContact | None:
        """A landing on a slope can leave the head a little in a corner. This is the way out."""
        capsule = self._capsule
        contact = capsule.support(spot, spot.z)
        push = contact and capsule.deepest_wall(contact.position, contact.level)
        if not (contact and push) or push.depth > self._radius * _WEDGED:
            return None
        out = capsule.walk(contact, push.normal * (self._radius * _WEDGED * 2)).contact
        return out if out and not _kills(out.collider) and capsule.fits(out.position) else None

    def is_firm(self, contact: GroundContact) -> bool:
        """Whether a runner can stop here: it has ground under its centre, and not only a toe."""
        step = self._capsule.highest_step
        return self.ground(contact.position, step, step) is not None

    def drops_round(self, contact: GroundContact, reach: float) -> Iterator[Vector]:
        """The directions in which there is an edge within reach."""
        return (way for way in _ALL_ROUND if self._is_drop(contact.position + way * reach))

    def is_walled(self, position: Vector, travel: Vector) -> bool:
        knee = position + UP * (self._capsule.step_height * 1.5)
        hit = self._world.ray(knee, travel.normalized(), travel.length)
        return hit is not None and not self._capsule.can_stand_on(hit.normal)

    def has_riser(self, start: Vector, end: Vector) -> bool:
        """Whether the ground climbs by more than a step at once.

        What is hidden under a stair can lift one walk over such a riser, and not the next.
        """
        step = self._capsule.highest_step
        top, depth, last = max(start.z, end.z) + step, abs(end.z - start.z) + step * 2, math.inf
        if end.z - start.z < step / 2:
            return False
        for share in (0.0, 0.25, 0.5, 0.75, 1.0):
            if hit := self._world.ray(at_height(start.lerp(end, share), top), DOWN, depth):
                if hit.point.z - last > step:
                    return True
                last = hit.point.z
        return False

    def reaches(self, start: GroundContact, end: Vector, slack: float = 0.5) -> bool:
        """Whether a walk straight at `end` arrives within `slack` radii of it."""
        contact = self.walk(start, end)
        if contact is None or abs(contact.position.z - end.z) > self._capsule.step_height:
            return False
        return flat(contact.position - end).length <= self._radius * slack

    def walk(self, start: GroundContact, end: Vector) -> GroundContact | None:
        """Where a walk at `end` stops. None if it falls, or is killed."""
        contact = start
        strides = math.ceil(flat(end - start.position).length / (self._radius * _STRIDE))
        for left in range(strides, 0, -1):
            travel = flat(end - contact.position) / left
            moved = self._capsule.walk(contact, travel)
            if moved.contact is None or _kills(moved.contact.collider):
                return None
            if any(_kills(push.collider) for push in moved.pushes):
                return None
            made, contact = (moved.position - contact.position).dot(travel), moved.contact
            if made < travel.length_squared / 2:
                break
        return contact

    def is_open(self, start: Vector, end: Vector) -> bool:
        """Whether a runner can go straight, with ground under both feet and no wall to brush."""
        travel, radius = flat(end - start), self._radius
        side = right_of(travel.normalized())
        count = max(1, math.ceil(travel.length / radius))
        here, slack = start, self._capsule.highest_step
        for index in range(1, count + 1):
            ahead = at_height(start + travel * (index / count), here.z)
            ground = self.ground(ahead, slack, slack)
            if ground is None or _kills(ground.collider):
                return False
            if index < count and self._overlaps(ground.point):
                contact = self._capsule.support(here, here.z)
                if contact is None or not self.reaches(contact, ground.point, 0.25):
                    return False
            here = ground.point
            if 2 < index < count - 2 and not self._has_room(here, side):
                return False
        return abs(here.z - end.z) <= slack

    def _has_room(self, spot: Vector, side: Vector) -> bool:
        room = self._radius * _FOOT_ROOM
        return not any(self._is_drop(spot + side * reach) for reach in (room, -room))

    def _is_roomy(self, position: Vector) -> bool:
        return self._world.nearest(position + self._to_centre, self._bubble) is None

    def _overlaps(self, position: Vector) -> bool:
        return not self._is_roomy(position) and self._capsule.overlaps(position)

    def _is_drop(self, point: Vector) -> bool:
        return not self.has_ground(point, self._capsule.step_height * 1.5, self._edge_drop)

    def _off_edges(self, spot: Vector) -> Vector:
        shift = Vector()
        for side in SIDES:
            if self._is_drop(spot + side * self._radius):
                is_close = self._is_drop(spot + side * (self._radius / 2))
                shift -= side * (self._radius * _NUDGE * (1.0 if is_close else 0.6))
        return shift

    def _off_walls(self, spot: Vector) -> Vector:
        shift = sum(self._pushes_off_walls(spot), Vector())
        return shift if max(map(abs, shift[:])) < self._radius * _FARTHEST_PUSH else Vector()

    def _pushes_off_walls(self, spot: Vector) -> Iterator[Vector]:
        capsule, radius = self._capsule, self._radius
        low = capsule.step_height + radius * 0.2
        for height in (low, low, capsule.height / 2, capsule.height - radius):
            centre = spot + UP * height
            if touch := self._world.nearest(centre, radius):
                away = flat(centre - touch.point)
                yield (push := away.normalized() * (radius + capsule.tolerance - away.length))
                spot = spot + push


def _kills(collider: Collider | None) -> bool:
    return collider is not None and collider.has_tag(KILL)
