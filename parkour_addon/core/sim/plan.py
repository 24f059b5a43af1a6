"""A move that has been fitted to the level, with the spots where its limbs are planted."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mathutils import Matrix, Quaternion, Vector

from ..animation.clip import Clip, Plant, Surface
from ..animation.humanoid import Limb
from ..animation.matching import MatchGoal, RootPath
from ..animation.momentum import Entry
from ..animation.obstacle_proxy import ObstacleProxy, Plane
from ..animation.pin_fitting import PinFitter
from ..animation.pins import Pin
from ..animation.track import Track
from ..collision.capsule import Capsule
from ..collision.protocol import Collider, World, displacement_of
from ..geometry import DOWN, UP, ZERO, Placement, at_height, clamp, lerp, yaw_rotation
from .actions import Action

_GOAL_SLACK_SECONDS = 0.12  # a plant this near to a window's end is that window's
_SETTLE_SECONDS = 0.075  # a limb that is planted on entry takes this long to get there
_UNFOLDING, _STEPPING = math.radians(1000.0), 9.0  # a second: of a knee, and metres of a foot
_BRIEFEST_SECONDS = 0.03
_SHIN_ROOM = 0.19  # from the ball of a foot on the floor to the face, for the shin to lean
_SURFACE_SLACK = 0.2
_HALF_A_SOLE = 0.047
_LOWEST_PLANK, _HIGHEST_PLANK = 0.02, 0.1  # less does not show, and more is not stood on by an edge
_ON_THE_TOP = 0.03  # metres at size 1: a plant stays this far from the edges
BLEND_SHARE = 0.7  # of the time until a limb first arrives, so that the blend cannot spoil that
# From the middle of a sole or a palm, to the right and forwards.
_EDGES = ((-_HALF_A_SOLE, 0.0), (_HALF_A_SOLE, 0.0))
_FINGERS = ((-0.05, 0.07), (0.05, 0.07))


class Anchor(NamedTuple):
    """A placement kept in a collider's space, so that targets move when the collider does."""

    collider: Collider | None
    planned: Placement
    back: Matrix | None  # undoes the collider's displacement at the time; None for a still one

    def placement(self, world: World) -> Placement:
        now = displacement_of(world, self.collider)
        return (
            self.planned
            if now is None or self.back is None
            else self.planned.moved(now @ self.back)
        )


def anchored(world: World, collider: Collider | None, placement: Placement) -> Anchor:
    displacement = displacement_of(world, collider)
    return Anchor(
        collider, placement, None if displacement is None else displacement.inverted_safe()
    )


@dataclass(frozen=True, eq=False)
class Plan:
    """Points are in the anchor's frame."""

    action: Action
    clip: Clip  # mirrored, if the move is
    anchor: Anchor
    proxy: ObstacleProxy | None  # None on a wall, where limbs keep out of the level itself
    path: RootPath
    pins: tuple[Pin, ...]
    blend_time: float
    exit_velocity: Vector

    def targets(self, world: World) -> tuple[Vector, ...]:
        """Where the limbs of the match windows arrive, in world space."""
        return tuple(map(self.anchor.placement(world).to_world, self.path.targets))


@dataclass(frozen=True, slots=True)
class Pinner:
    capsule: Capsule
    placement: Placement
    proxy: ObstacleProxy
    track: Track
    path: RootPath
    lip: float = math.inf  # how far forward the floor ends

    def pins(self, goals: Sequence[MatchGoal], haste: float, entry: Entry) -> tuple[Pin, ...]:
        """`haste` is the entry speed as a share of the run speed."""
        track, path = self.track, self.path
        plants = list(track.clip.plants)
        fitter, pins = PinFitter(track, path, ZERO), []
        for goal, target in zip(goals, path.targets, strict=True):
            plant = self._plant_of(goal, plants)
            if plant:
                plants.remove(plant)
            elif goal.weights.z < 1.0:
                continue
            end = max(goal.end, track.index(plant.end) if plant else 0)
            point, tilt = self._on_ground(target, goal.surface, goal.limb)
            pin = fitter.fit(goal.limb, (goal.end, end), point + UP * goal.point.z, tilt)
            pins.append(pin and pin._replace(is_underfoot=True))
        for plant in plants:
            settling = _SETTLE_SECONDS
            if plant.limb.is_leg and entry.legs and track.index(plant.start) <= path.first:
                # A foot that the stride has left behind, or folded up, takes longer to come down.
                sole, bend = entry.legs[plant.limb.sign > 0]
                way = (fitter.unpinned(plant.limb, track.index(plant.end)) - sole).length
                settling = max(settling, bend / _UNFOLDING, way / (_STEPPING * track.skeleton.size))
            settled = path.first + bisect_left(path.times, settling)
            start, end = max(track.index(plant.start), settled), track.index(plant.end)
            if start >= end or path.time_of(end) - path.time_of(start) < _BRIEFEST_SECONDS:
                continue
            # A runner's foot comes down ahead of the body; a standing foot is already down.
            middle = (start + end) / 2
            sample = round(lerp(path.first, middle, haste) if start == settled else middle)
            if spot := self._spot(plant, fitter.unpinned(plant.limb, sample)):
                pin = fitter.fit(plant.limb, (start, end), *spot)
                if pin and start == settled and plant.limb.is_leg:
                    pin = pin._replace(footfall=fitter.rotation(pin, track.index(plant.start)))
                pins.append(pin and pin._replace(is_underfoot=plant.surface is not Surface.WALL))
        return tuple(pin for pin in pins if pin)

    def _plant_of(self, goal: MatchGoal, plants: Sequence[Plant]) -> Plant | None:
        time = self.track.times[goal.end]
        near = (p for p in plants if p.start - _GOAL_SLACK_SECONDS <= time <= p.end)
        return next((plant for plant in near if plant.limb.name == goal.limb.name), None)

    def _spot(self, plant: Plant, point: Vector) -> tuple[Vector, Quaternion] | None:
        proxy, size = self.proxy, self.track.skeleton.size
        if plant.surface is Surface.WALL:
            return self._on_wall(point)
        if plant.surface is Surface.FLOOR:
            point.y -= max(0.0, _SHIN_ROOM * size - proxy.front.distance(point))
            point.y = min(point.y, self.lip - _ON_THE_TOP * size)
            return self._on_ground(point, proxy.floor, plant.limb)
        if plant.surface is Surface.LANDING and math.isfinite(proxy.depth):
            point.y = max(point.y, proxy.depth + _SURFACE_SLACK * size)
            return self._on_ground(point, proxy.landing, plant.limb)
        margin = min(_ON_THE_TOP * size, proxy.depth / 2)
        point.y = clamp(point.y, margin, proxy.depth - margin)
        return self._on_ground(point, proxy.top, plant.limb)

    def _on_ground(self, point: Vector, plane: Plane, limb: Limb) -> tuple[Vector, Quaternion]:
        slack = _SURFACE_SLACK * self.track.skeleton.size
        point, normal = at_height(point, plane.height_at(point)), plane.normal
        hit = self.capsule.world.ray(self.placement.to_world(point) + UP * slack, DOWN, slack * 2)
        if hit and self.capsule.can_stand_on(hit.normal):
            point = self.placement.to_local(hit.point)
            normal = self.placement.direction_to_local(hit.normal)
            edges = _EDGES if limb.is_leg else (*_EDGES, *_FINGERS)
            point.z += max(self._rise_beside(point, normal, edge) for edge in edges)
        return point, UP.rotation_difference(normal)

    def _rise_beside(self, point: Vector, normal: Vector, offset: tuple[float, float]) -> float:
        """Of a plank or a post under the edge of the sole or the hand, which then rests on that."""
        size = self.track.skeleton.size
        edge = point + Vector((*offset, 0.0)) * size
        edge.z = Plane(point, normal).height_at(edge) + _HIGHEST_PLANK * size
        reach = (_HIGHEST_PLANK - _LOWEST_PLANK) * size
        hit = self.capsule.world.ray(self.placement.to_world(edge), DOWN, reach)
        return _HIGHEST_PLANK * size - hit.distance if hit else 0.0

    def _on_wall(self, point: Vector) -> tuple[Vector, Quaternion] | None:
        slack = _SURFACE_SLACK * self.track.skeleton.size
        if self.proxy.floor.distance(point) < slack:
            return None
        outside = point + self.proxy.front.normal * (slack - self.proxy.front.distance(point))
        inward = yaw_rotation(self.placement.yaw) @ -self.proxy.front.normal
        hit = self.capsule.world.ray(self.placement.to_world(outside), inward, slack * 2)
        return hit and (self.placement.to_local(hit.point), Quaternion())
