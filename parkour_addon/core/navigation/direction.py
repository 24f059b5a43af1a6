"""A director's notes on one waypoint."""

from collections.abc import Callable
from typing import NamedTuple

from mathutils import Vector


class Direction(NamedTuple):
    """In metres, and in seconds from the start of the run."""

    # For the leg that ends at the waypoint.
    speed: float | None = None
    use: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    # For the waypoint itself.
    wait: float = 0.0
    facing: Vector | None = None
    gaze: Callable[[float], Vector] | None = None  # the point to look at, at any time
    clip: str = ""
    clip_seconds: float = 0.0
    arrive: float | None = None
    # For the points that a curve, or another run, is turned into.
    is_guide: bool = False  # it only shapes the way, and is left out if it cannot be reached
    due: float | None = None  # the runner speeds up or hangs back, to pass at about this time
    leave: float = 0.0  # it waits at least until then

    @property
    def stops(self) -> bool:
        return bool(self.wait or self.leave or self.facing)

    @property
    def choice(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self.use, self.avoid

    def seen_midway(self, arrival: float) -> Vector | None:
        """The point to look at halfway through the wait, which decides how the feet turn."""
        return self.gaze(arrival + self.wait / 2) if self.gaze else None

    def as_guide(self) -> "Direction":
        return Direction(self.speed, self.use, self.avoid, is_guide=True)
