"""Holds a foot still while it bears weight, and lets it go again without a jump."""

import math
from typing import NamedTuple

from mathutils import Matrix, Vector

from ...geometry import UP, ZERO, Placement, clamp, decay, ease, flat, shortest_turn
from ..inputs import STEP

# Lengths are for legs as long as the reference figure's.
_TOUCHING = 0.03
_CLEARANCE = 0.012
_STRAIN = 0.45  # a foot held further than this from the pose takes a step
_OUT_OF_PLACE = 0.07  # a standing foot further off than this takes a step
_WIDEST_TWIST = math.radians(40.0)
_STEP_SECONDS, _STEP_HEIGHT = 0.24, 0.06
# Shares of a released foot's offset: what is left after a step, and how high that lifts it.
_KEPT, _RELEASE_ARC = decay(STEP, 0.25), 0.2
_STAMP = 2.0  # m/s at which a foot is put down


class FootPlace(NamedTuple):
    offset: Vector  # from where the pose has the ball of the foot, in world space
    twist: float


class FootLock:
    def __init__(self, size: float) -> None:
        self._size = size
        self._spot: Vector | None = None
        self._yaw = 0.0
        self._pressed = 0.0  # how far the foot is under its place in the pose
        self._place = FootPlace(ZERO, 0.0)
        self._stepped: float | None = None  # the share done of a step back into place

    @property
    def is_locked(self) -> bool:
        return self._spot is not None

    @property
    def offset(self) -> Vector:
        return self._place.offset

    @property
    def unrest(self) -> float:
        """Over 1 when a standing foot should step."""
        offset, twist = self._place
        return max(offset.length / (_OUT_OF_PLACE * self._size), abs(twist) / (_WIDEST_TWIST * 0.6))

    def begin_step(self) -> None:
        self._spot, self._stepped = None, 0.0

    def carry(self, motion: Matrix) -> None:
        if self._spot is not None:
            self._spot, self._yaw = Placement(self._spot, self._yaw).moved(motion)

    def follow(self, ball: Vector, height: float, yaw: float, bears_weight: bool) -> FootPlace:
        """`ball` is where the pose has the foot, and `height` is its sole's over the ground."""
        offset, twist = self._place
        # A blend may have the foot in the air when its step is due, so the leg reaches down.
        fall = _STAMP * self._size * STEP
        self._pressed = min(height, self._pressed + fall) if bears_weight else self._pressed * _KEPT
        if self.is_locked and bears_weight and offset.length > _STRAIN * self._size:
            self.begin_step()
        if self._stepped is not None:
            self._stepped += STEP / _STEP_SECONDS
            left = 1.0 - ease(min(1.0, self._stepped))
            lift = math.sin(math.pi * min(1.0, self._stepped)) * _STEP_HEIGHT * self._size
            if left > 0.0:
                return FootPlace(offset * left + UP * (lift - self._pressed), twist * left)
            self._stepped, self._place = None, FootPlace(ZERO, 0.0)
            offset, twist = self._place
        if not bears_weight:
            self._spot = None
        elif self._spot is None and height - self._pressed < _TOUCHING * self._size:
            self._spot, self._yaw = ball + offset, yaw + twist
        if self._spot is None:
            self._place = FootPlace(offset * _KEPT, twist * _KEPT)
            # A foot that moves is off the ground, and the more so the further it has to go.
            clearance = _CLEARANCE * self._size + offset.length * _RELEASE_ARC
            lift = max(-self._pressed, clearance - height)
            return FootPlace(offset * _KEPT + UP * lift, twist * _KEPT)
        # Beyond a comfortable twist, the foot pivots on its ball.
        twist = clamp(shortest_turn(yaw, self._yaw), -_WIDEST_TWIST, _WIDEST_TWIST)
        self._yaw, self._place = yaw + twist, FootPlace(flat(self._spot - ball), twist)
        self._pressed = height
        return FootPlace(self._place.offset - UP * height, twist)
