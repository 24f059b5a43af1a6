"""Rules out edges that look like ledges: those buried in a solid, and the sides of stairs."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..collision.cached import ColliderMesh
from ..collision.capsule import Capsule
from ..collision.protocol import Collider, World
from ..geometry import DOWN, FAR, UP, heading, right_of

# Askew, so that no ray runs along a wall or through the seam between two triangles.
_RAYS = (
    (UP + heading(1.0) * 0.02).normalized(),
    *((heading(yaw) + UP * 0.01).normalized() for yaw in (0.3, 1.9, 3.4, 5.0)),
)
_MOST_CROSSINGS = 64  # of one ray, which bounds the work in a dense level
_COPLANAR = 0.999  # the cosine above which two faces lie in one plane
_LEVEL = math.cos(math.radians(12.0))  # a tread slopes by less than this
_TALLEST_RISER = 1.4  # in step heights: stairs that are too steep to walk up are still stairs
# Lengths are in metres, for a character of size 1.
_SAME_PLANE = 1e-3  # faces this close are crossed together
_STICKS_OUT = 0.5  # an object that reaches further out of a shell is not in a room
_STRIDE = 0.06  # between the rays that follow the ground
_SHORTEST_TREAD, _LONGEST_TREAD = 0.13, 0.8  # any shorter is a moulding, and any longer a landing
_LOWEST_RISER = 0.04  # a smaller rise is only rough ground
_INSET = 0.05  # from the edge to the line that is followed
_ALONG_TREAD = 0.6  # how far from the edge the flight of a spiral stair is sought

_Shell = tuple[int, bool]  # a collider's index, and whether its faces look outwards


class Solids:
    def __init__(
        self, world: World, meshes: Sequence[ColliderMesh], size: float, start: Vector | None
    ) -> None:
        """Whatever encloses `start`, the character's place, is a room."""
        self._world, self._size = world, size
        self._vertices = {mesh.collider.index: mesh.vertices for mesh in meshes}
        self._rooms = set() if start is None else self._around(start + UP * size)

    def bury(self, position: Vector, ledge: Collider) -> bool:
        """Whether it is in a solid. An inside-out shell is a room, if it encloses the ledge."""
        return any(
            looks_out or self._reaches_out(ledge.index, shell)
            for shell, looks_out in self._around(position) - self._rooms
        )

    def _reaches_out(self, inner: int, outer: int) -> bool:
        own, shell = self._vertices[inner], self._vertices[outer]
        beyond = np.maximum(shell.min(0) - own.min(0), own.max(0) - shell.max(0))
        return inner != outer and bool(beyond.max() > _STICKS_OUT * self._size)

    def _around(self, position: Vector) -> set[_Shell]:
        shells = self._left_along(position, _RAYS[0])
        for direction in _RAYS[1:]:
            if shells:
                shells &= self._left_along(position, direction)
        return shells

    def _left_along(self, origin: Vector, direction: Vector) -> set[_Shell]:
        """The shells that a ray leaves without having entered them."""
        exits: Counter[int] = Counter()
        for _ in range(_MOST_CROSSINGS):
            hit = self._world.ray(origin, direction, FAR)
            if hit is None:
                break
            # Faces in one plane, as where one box stands on another, must each be counted.
            faces = {
                (touch.collider.index, touch.face_normal.dot(direction) > 0.0)
                for touch in self._world.overlap(hit.point, _SAME_PLANE * self._size)
                if abs(touch.face_normal.dot(hit.normal)) > _COPLANAR
            }
            for index, from_behind in faces:
                exits[index] += 1 if from_behind else -1
            origin = hit.point + (direction - hit.normal) * (_SAME_PLANE * self._size)
        return {(index, count > 0) for index, count in exits.items() if count}


class _Profile(NamedTuple):
    """The steps along a line."""

    centre: Vector
    axis: Vector
    risers: list[tuple[float, float]]  # the distance and the rise of each


def is_on_tread(capsule: Capsule, position: Vector, normal: Vector, size: float) -> bool:
    """A tread is a short level stretch within a flight: two risers that go the same way."""
    inside, side = position - normal * (_INSET * size), right_of(normal)
    profiles = [_profile(capsule, inside, axis, size) for axis in (side, normal)]
    if not any(profile.risers for profile in profiles):
        return False
    # The flight of a spiral stair shows only half way along its treads.
    slack = _LOWEST_RISER * size
    for way in (side, -side, -normal):
        spot = inside + way * (_ALONG_TREAD * size)
        if capsule.world.ray(spot + UP * slack, DOWN, slack * 2):
            profiles.append(_profile(capsule, spot, right_of(way), size))
    return any(_shows_tread(capsule, profile, size) for profile in profiles)


def _profile(capsule: Capsule, centre: Vector, axis: Vector, size: float) -> _Profile:
    """Where an open tread runs under the next one, the upper tread is measured instead."""
    reach = _TALLEST_RISER * capsule.step_height
    if top := capsule.world.ray(centre + UP * reach, DOWN, reach):
        centre = top.point
    behind = [(-far, -rise) for far, rise in _risers(capsule, centre, -axis, size)]
    return _Profile(centre, axis, [*reversed(behind), *_risers(capsule, centre, axis, size)])


def _shows_tread(capsule: Capsule, profile: _Profile, size: float) -> bool:
    for (start, first), (end, second) in pairwise(profile.risers):
        is_flight = first * second > 0 and _SHORTEST_TREAD <= (end - start) / size <= _LONGEST_TREAD
        # From the top or the bottom tread, the flight is all on one side.
        nearest = min(start, end, key=abs)
        if is_flight and (start < 0 < end or _ends_soon(capsule, profile, nearest, size)):
            return True
    return False


def _ends_soon(capsule: Capsule, profile: _Profile, riser: float, size: float) -> bool:
    """Whether the surface beside a flight is as short as a tread, and so is not a landing."""
    beyond = profile.centre + profile.axis * (riser - math.copysign(_LONGEST_TREAD * size, riser))
    reach = _TALLEST_RISER * capsule.step_height
    ground = capsule.world.ray(beyond + UP * reach, DOWN, reach + _LOWEST_RISER * size)
    return ground is None or ground.point.z - beyond.z > _LOWEST_RISER * size


def _risers(capsule: Capsule, start: Vector, way: Vector, size: float) -> list[tuple[float, float]]:
    """The distance and rise of up to two steps, the first of them within a tread's length."""
    reach, stride = _TALLEST_RISER * capsule.step_height, _STRIDE * size
    risers: list[tuple[float, float]] = []
    here, far, limit, missed = start.copy(), 0.0, _LONGEST_TREAD * size, 0
    while far < limit and len(risers) < 2 and missed < 3:
        far += stride
        here += way * stride
        ground = capsule.world.ray(here + UP * reach, DOWN, reach * 2)
        if ground is None or ground.normal.z < _LEVEL:
            missed += 1  # open treads have gaps between them, and worn ones have round noses
            continue
        rise = ground.point.z - here.z
        slope = ground.normal.xy.length / ground.normal.z
        if abs(rise) > _LOWEST_RISER * size + slope * stride * (missed + 1):
            risers.append((far, rise))
            limit = far + _LONGEST_TREAD * size
        here.z, missed = ground.point.z, 0
    return risers
