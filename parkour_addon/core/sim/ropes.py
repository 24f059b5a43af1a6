"""Ropes go on swinging after they are let go. That only shows, and changes no state."""

from collections.abc import Iterator

from mathutils import Quaternion, Vector

from ..geometry import ZERO
from .frame import Swing
from .inputs import STEP

_STIFFNESS, _DAMPING = 9.0, 3.0  # per second squared, and per second: it settles in three
_AT_REST = 2e-3  # radians, and radians a second


def settling(swing: Swing) -> Iterator[Swing]:
    """One for each step, until a rope that is let go here hangs still."""
    ropes = Ropes()
    ropes.follow(swing)
    while swings := ropes.follow(None):
        yield swings[0]


class Ropes:
    def __init__(self) -> None:
        # For each rope: its last swing, and its turn and rate of turn as rotation vectors.
        self._moving: dict[str, tuple[Swing, Vector, Vector]] = {}

    def follow(self, held: Swing | None) -> tuple[Swing, ...]:
        moving = {}
        for rail, (swing, turn, rate) in self._moving.items():
            rate = rate - (turn * _STIFFNESS + rate * _DAMPING) * STEP
            if (turn := turn + rate * STEP).length > _AT_REST or rate.length > _AT_REST:
                moving[rail] = swing._replace(rotation=Quaternion(turn)), turn, rate
        if held:
            axis, angle = held.rotation.to_axis_angle()
            turn, last = axis * angle, self._moving.get(held.rail)
            moving[held.rail] = held, turn, (turn - last[1]) / STEP if last else ZERO
        self._moving = moving
        return tuple(swing for swing, turn, _ in moving.values() if turn.length)
