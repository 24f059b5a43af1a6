"""Finds and measures the obstacle ahead. It decides nothing: actions judge its measurements."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from mathutils import Vector

from ..geometry import UP, angle_between, at_height, flat, right_of
from .capsule import Capsule, GroundContact
from .obstacle import Obstacle, Scan
from .probe import Probe
from .protocol import Hit, World

# Lengths are in metres, for a character of size 1.
_FORWARD_SPACING = 0.35  # between the heights of the forward rays
_INTO_RAIL = 0.003  # how far from a rail's rim an extra ray is aimed
_INTO_TUBE = 0.02  # and from the top or the underside of a round one
_BEFORE_FACE = 0.05  # where the ground in front of a face is measured
_FACE_STEP = 0.1  # the face is followed upwards, and the top inwards, in steps of this length
_MOULDING = 0.12  # a ledge shallower than this is part of the face
_SETBACK = 0.45  # a face that steps back further than this is a slope
_RAIL_GAP = 0.7  # a gap lower than this, as between rails, does not end the face
HIGHEST = 6.0  # an obstacle that is higher counts as endless
DEEPEST = 1.6  # so does one that is deeper, unless an action asks for more
_INSET = 0.012  # how far past an edge a ray must be, to be sure of hitting the top
_WIDEST_BEVEL, _TALLEST_BEVEL = 0.15, 0.08  # a larger slope at the rim is the top itself
_OVER_THE_TOP = 0.3  # headroom is measured from this high, clear of a rough top
_EDGE_SLACK = 0.15  # how far an edge may wander from a straight line and still carry on
_SIDE_ROOM = 0.7  # the most that a body needs to each side
LANDING_FALL = 1.0  # how far below the ground in front a landing may lie

_ABOVE = 1e-3  # metres: a hit any nearer to a face's top is that same face
_MOST_GLANCING = 0.3  # a cosine: it bounds how far a ray is lengthened for a slanting approach
# In radii of the capsule.
_GLANCING_REACH = 2.5  # of the scan towards a wall beside the body
_RAIL_SPHERE = 0.75  # spheres of this size, one radius apart, leave no gap for a rail
_BULGE = 0.5  # of a large sphere, beyond the rays that it covers: it stays clear of the floor
_LANDINGS = (2.0, 1.4)  # beyond the far edge: the roomy place, and then the tight one


class _Face(NamedTuple):
    hits: list[Hit]  # from the bottom up
    top: float  # the height at which it ends; infinite if it does not


@dataclass(frozen=True, slots=True)
class Scanner:
    world: World
    capsule: Capsule
    knee_height: float
    overhead: float  # overhangs up to this height are seen
    size: float
    deepest: float  # tops are measured this far in

    def scan(self, position: Vector, facing: Vector, reach: float, is_drawn: bool = False) -> Scan:
        """Rays that are sure to miss are cast only if the scan `is_drawn`."""
        probe = Probe(self.world)
        for seeds in self._seed_groups(probe, position, facing, reach, is_drawn):
            for seed in sorted(seeds, key=lambda hit: (round(hit.distance, 2), hit.point.z)):
                if obstacle := self._measure(probe, position, facing, seed, seeds):
                    return Scan(reach, obstacle, probe)
        return Scan(reach, None, probe)

    def is_open(
        self, position: Vector, facing: Vector, reach: float, low: float, high: float
    ) -> bool:
        """True only if no forward ray between two heights could hit anything.

        A few large spheres cover all of those rays, so it costs far less than a scan.
        """
        half = abs(high - low) / 2
        radius = half + self.capsule.radius * _BULGE
        count = math.ceil(reach / (2 * math.sqrt(radius**2 - half**2)))
        middle, radius = position + UP * ((low + high) / 2), radius + self.capsule.tolerance
        for index in range(count):
            if self.capsule.world.nearest(
                middle + facing * (reach * (index + 0.5) / count), radius
            ):
                return False
        return True

    def glancing_wall(self, position: Vector, facing: Vector) -> Obstacle | None:
        """A face close beside the character, which the forward rays run past."""
        radius = self.capsule.radius
        centre = position + UP * (self.capsule.step_height + radius * 2)
        touch = self.capsule.world.nearest(centre, radius * 2)
        towards = flat(touch.point - centre).normalized() if touch else -facing
        if towards.dot(facing) <= 0.0:
            return None
        obstacle = self.scan(position, towards, radius * _GLANCING_REACH).obstacle
        return obstacle and replace(obstacle, approach=angle_between(facing, -obstacle.normal))

    def edge_length(self, obstacle: Obstacle, sign: float, limit: float) -> float:
        """How far the top carries on to the character's right (1) or left (-1), up to `limit`."""
        return self._edge_length(Probe(self.world), obstacle, sign, limit)

    def contact_beyond(self, obstacle: Obstacle, spot: Vector) -> GroundContact | None:
        """Room for the body on the ground behind the obstacle, under `spot`."""
        if obstacle.far_edge is None:
            return None
        fall = obstacle.far_edge.z - obstacle.base.z + LANDING_FALL * self.size
        return self.capsule.stand(at_height(spot, obstacle.far_edge.z), 0.0, fall)

    def _seed_groups(
        self, probe: Probe, position: Vector, facing: Vector, reach: float, is_drawn: bool
    ) -> Iterator[list[Hit]]:
        """Steep hits ahead: first those in the body's way, then those overhead."""
        body = self.capsule.height
        for low, high in ((self.knee_height, body), (body, self.overhead)):
            if high <= low or (not is_drawn and self.is_open(position, facing, reach, low, high)):
                continue
            high = self._clear_height(position, high)
            count = max(1, math.ceil((high - low) / (_FORWARD_SPACING * self.size)))
            heights = {low + (high - low) * index / count for index in range(count + 1)}
            heights |= self._rail_heights(position, facing, reach, low, high)
            hits = [probe.ray(position + UP * height, facing, reach) for height in sorted(heights)]
            yield [hit for hit in hits if hit and self._is_face(hit)]

    def _clear_height(self, position: Vector, limit: float) -> float:
        """`limit`, or the ceiling's height if lower: rays above it would see another storey."""
        chest = self.capsule.height / 2
        ceiling = self.capsule.world.ray(position + UP * chest, UP, limit - chest)
        return chest + ceiling.distance - self.capsule.tolerance if ceiling else limit

    def _rail_heights(
        self, position: Vector, facing: Vector, reach: float, low: float, high: float
    ) -> set[float]:
        """Where to aim extra rays, so that no rail is thin enough to slip between them."""
        spacing, nudge = self.capsule.radius, _INTO_RAIL * self.size
        heights = set()
        for along in range(1, math.ceil(reach / spacing) + 1):
            for level in range(math.ceil((high - low) / spacing) + 1):
                centre = position + facing * (along * spacing) + UP * (low + level * spacing)
                touch = self.capsule.world.nearest(centre, spacing * _RAIL_SPHERE)
                if touch:  # the nearest point may be a rail's upper rim, or its lower one
                    height = touch.point.z - position.z
                    heights |= {round(height - nudge, 3), round(height + nudge, 3)}
                    away = (touch.point - centre).normalized()
                    if self.capsule.can_stand_on(away):  # a tube's rim is no face
                        inward = math.copysign(_INTO_TUBE * self.size, away.z)
                        heights.add(round(height + inward, 3))
        return {height for height in heights if low < height < high}

    def _is_face(self, hit: Hit) -> bool:
        return not self.capsule.can_stand_on(hit.normal)

    def _measure(
        self, probe: Probe, position: Vector, facing: Vector, seed: Hit, seeds: list[Hit]
    ) -> Obstacle | None:
        """The obstacle that a hit belongs to; None for a step, or for what is not yet in reach."""
        step = self.capsule.highest_step
        normal = flat(seed.normal).normalized()
        floor = self._floor_before(probe, position, seed, normal)
        if floor is None:
            return None
        face = self._follow_face(probe, position, facing, seed, seeds)
        if face.top - floor <= step:
            return None
        last = face.hits[-1]
        brink = [hit for hit in face.hits if hit.point.z >= last.point.z - _MOULDING * self.size]
        front = min(brink, key=lambda hit: round(hit.distance, 3))
        normal = flat(front.normal).normalized()
        rise = front.point.z - seed.point.z
        obstacle = Obstacle(
            collider=front.collider,
            edge=at_height(front.point, min(face.top, last.point.z + _FACE_STEP * self.size)),
            base=at_height(front.point, floor),
            normal=normal,
            approach=angle_between(facing, -normal),
            height=face.top - floor,
            top_normal=UP,
            lean=max(0.0, (seed.point - front.point).dot(normal) / rise) if rise > step else 0.0,
        )
        if (seed.point - last.point).dot(normal) > _SETBACK * self.size:
            return replace(obstacle, top_normal=last.normal)
        if math.isinf(face.top):
            return obstacle
        obstacle = self._with_top(probe, obstacle, max(0.0, (front.point - last.point).dot(normal)))
        return self._with_room(probe, obstacle) if obstacle.height > step else None

    def _floor_before(
        self, probe: Probe, position: Vector, seed: Hit, normal: Vector
    ) -> float | None:
        """The height that the face is measured from; None while stairs or a slope lie between."""
        step = self.capsule.highest_step
        before = seed.point + normal * (_BEFORE_FACE * self.size)
        ground = probe.ground(before, 0.0, before.z - position.z + step, self.capsule.widest_crack)
        if ground is None or not self.capsule.can_stand_on(ground.normal):
            close = flat(seed.point - position).length <= self.capsule.radius * 3
            return position.z if ground or close else None
        return ground.point.z if ground.point.z <= position.z + step else None

    def _follow_face(
        self, probe: Probe, position: Vector, facing: Vector, seed: Hit, seeds: list[Hit]
    ) -> _Face:
        size = self.size
        slack = _MOULDING * size / max(_MOST_GLANCING, -facing.dot(flat(seed.normal).normalized()))
        limit = position.z + self._clear_height(position, HIGHEST * size)
        hits = [seed]

        def face_at(height: float) -> Hit | None:
            hit = probe.ray(at_height(position, height), facing, hits[-1].distance + slack)
            if hit is None or not (self._is_face(hit) or hit.normal.z < 0.0):
                return None
            if self._is_face(hit):
                hits.append(hit)
            return hit

        height = seed.point.z
        while height < limit and hits[-1].distance - seed.distance < _SETBACK * size * 2:
            above = min(height + _FACE_STEP * size, limit)
            if face_at(above):
                height = above
                continue
            top = probe.boundary(lambda middle: face_at(middle) is not None, height, above)
            rails = [
                hit
                for hit in seeds
                if top + _ABOVE < hit.point.z <= top + _RAIL_GAP * size
                and hit.distance <= hits[-1].distance + slack
            ]
            if not rails:
                return _Face(hits, top)
            hits.append(min(rails, key=lambda hit: hit.point.z))
            height = hits[-1].point.z
        return _Face(hits, math.inf)

    def _with_top(self, probe: Probe, obstacle: Obstacle, setback: float) -> Obstacle:
        """Adds the exact height, the top's slope and its depth."""
        size, step = self.size, self.capsule.step_height
        inward, start = -obstacle.normal, obstacle.edge

        def top_at(distance: float, height: float) -> Hit | None:
            point = at_height(start + inward * distance, height)
            hit = probe.ground(point, step, step, self.capsule.widest_crack)
            return hit if hit and self.capsule.can_stand_on(hit.normal) else None

        distance = setback + _INSET * size
        near = top_at(distance, start.z)
        if near is None:
            return replace(obstacle, depth=setback, far_edge=start + inward * setback)

        depth, height = math.inf, near.point.z
        while distance < self.deepest:
            further = distance + _FACE_STEP * size
            if self._walled(at_height(start + inward * distance, height), inward):
                break
            if hit := top_at(further, height):
                distance, height = further, hit.point.z
                continue
            depth = probe.boundary(lambda d, z=height: top_at(d, z) is not None, distance, further)  # type: ignore[misc]
            break

        # A bevel or a round rail slopes at its rim, so the top's plane is taken from further in.
        inner = top_at(min(_WIDEST_BEVEL * size, depth / 2), near.point.z) or near
        rim = inner.point.z + (inner.point - start).dot(flat(inner.normal)) / inner.normal.z
        if abs(rim - near.point.z) > _TALLEST_BEVEL * size:
            inner, rim = near, near.point.z
        edge = at_height(start, rim)
        return replace(
            obstacle,
            edge=edge,
            height=rim - obstacle.base.z,
            top_normal=inner.normal,
            depth=depth,
            far_edge=None if math.isinf(depth) else at_height(start + inward * depth, height),
        )

    def _walled(self, point: Vector, direction: Vector) -> bool:
        origin = point + UP * self.capsule.highest_step
        return self.capsule.world.ray(origin, direction, _FACE_STEP * self.size) is not None

    def _with_room(self, probe: Probe, obstacle: Obstacle) -> Obstacle:
        """Adds the room above, to each side and beyond."""
        size, radius = self.size, self.capsule.radius
        lift = _OVER_THE_TOP * size
        over = obstacle.edge - obstacle.normal * min(radius, obstacle.depth / 2) + UP * lift
        ceiling = probe.ray(over, UP, self.capsule.height - lift)
        far = obstacle.edge if obstacle.far_edge is None else obstacle.far_edge
        spots = (far - obstacle.normal * (radius * share) for share in _LANDINGS)
        landing = next(filter(None, (self.contact_beyond(obstacle, spot) for spot in spots)), None)
        return replace(
            obstacle,
            room_above=lift + ceiling.distance if ceiling else math.inf,
            room_left=self._edge_length(probe, obstacle, -1.0, _SIDE_ROOM * size),
            room_right=self._edge_length(probe, obstacle, 1.0, _SIDE_ROOM * size),
            landing=landing.position if landing else None,
        )

    def _edge_length(self, probe: Probe, obstacle: Obstacle, sign: float, limit: float) -> float:
        along = right_of(-obstacle.normal) * sign
        slack = _EDGE_SLACK * self.size
        rise = -along.dot(obstacle.top_normal) / obstacle.top_normal.z
        inset = min(slack, obstacle.depth / 2)

        def carries_on(distance: float) -> bool:
            point = obstacle.edge + (along + UP * rise) * distance
            if probe.ground(
                point - obstacle.normal * inset, slack, slack, self.capsule.widest_crack
            ):
                return True
            # A sheet with no thickness has no top for a downward ray to find.
            under = point + obstacle.normal * slack - UP * (_INSET * self.size)
            face = probe.ray(under, -obstacle.normal, slack * 2)
            return face is not None and obstacle.depth < _INSET * self.size

        wall = self.capsule.world.ray(obstacle.edge + UP * (slack * 2), along, limit)
        limit = min(limit, wall.distance) if wall else limit
        reached = 0.0
        while reached < limit:
            further = min(limit, reached + _SIDE_ROOM * self.size / 2)
            if not carries_on(further):
                return probe.boundary(carries_on, reached, further)
            reached = further
        return limit
