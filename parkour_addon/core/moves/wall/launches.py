"""The flights of a chain of walls, as the search for one sees them: each at its very best."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from mathutils import Vector

from ...collision.protocol import ray_between
from ...geometry import (
    UP,
    ZERO,
    at_height,
    clamp,
    flat,
    flight_seconds,
    lift_for,
    rise_for,
)
from ...sim.context import CharacterContext
from ...sim.envelope import Flight
from ...sim.fixture import top_speed
from ...sim.settings import Settings
from .faces import Face
from .paths import (
    KICK_SECONDS,
    LOWEST_ENTRY,
    run_length,
)
from .settings import tuning


class Visit(NamedTuple):
    """One wall of a chain."""

    feet: Vector  # where the body meets it
    outward: Vector
    seconds: float  # on the wall: 0 for a jump straight off it, and infinite for all that there is
    kicks: bool  # it is left with a wall jump
    is_up: bool = False  # it is run up


@dataclass(eq=False)
class Launch:
    """The start of a flight. Its velocity is between `slow` and `fast`, give or take `steering`."""

    feet: Vector
    take_off: Vector  # of the chain, from the ground
    slow: Vector
    fast: Vector
    steering: float
    lift: float
    lead: float = 0.0  # metres that it may have come already, in any direction
    visits: tuple[Visit, ...] = ()
    is_at_an_edge: bool = False  # the ground ends there
    can_run: bool = False
    walls: tuple[Face, ...] = ()  # that have been run along
    strain: float = (
        0.0  # how much of a perfect player's skill the chain has needed, about in metres
    )
    onward: dict[float, list["Launch"]] = field(default_factory=dict)  # by how far down it looked

    @property
    def jumps(self) -> int:
        return sum(visit.kicks for visit in self.visits)

    def apex(self, gravity: float) -> float:
        height: float = self.feet.z + rise_for(gravity, max(0.0, self.lift))
        return height

    def seconds(self, gravity: float, height: float) -> float:
        """Until the feet come down past a height under the apex."""
        return flight_seconds(gravity, self.lift, height - self.feet.z)

    def spare(self, spot: Vector, seconds: float) -> float:
        """By how much steering could take it past a spot in plan, at this time."""
        away, span = flat(spot - self.feet) - self.slow * seconds, (self.fast - self.slow) * seconds
        if span.length_squared:
            away -= span * clamp(away.dot(span) / span.length_squared, 0.0, 1.0)
        spare: float = self.steering * seconds + self.lead - away.length
        return spare


class Able(NamedTuple):
    runs: bool
    runs_up: bool
    jumps: int


def sight(settings: Settings) -> float:
    """How far ahead a runner's scanner sees a wall."""
    return settings.scan_reach + top_speed(settings) * settings.scan_lead


def fastest(settings: Settings) -> float:
    """Of a wall jump out of a full run."""
    return math.hypot(top_speed(settings), tuning(settings).wall_jump_speed)


def longest_leg(settings: Settings, runs: bool) -> float:
    """From one wall jump to the next, if that is no lower than a wall run allows."""
    walls = tuning(settings)
    fall = walls.wall_jump_height + walls.wall_run_height * LOWEST_ENTRY
    lifts = lift_for(settings.gravity, walls.wall_jump_height) + lift_for(settings.gravity, fall)
    flight = fastest(settings) * (KICK_SECONDS + lifts / settings.gravity) + 2 * settings.size
    return flight + runs * run_length(walls, top_speed(settings), walls.wall_run_time)


def first_launch(start: Vector, flight: Flight, can_run: bool) -> Launch:
    lead = flight.head_start + flight.speed * flight.grace
    feet = start + UP * flight.height
    return Launch(feet, start, ZERO, ZERO, flight.speed, flight.lift, lead, can_run=can_run)


def is_in_sight(context: CharacterContext, launch: Launch, feet: Vector) -> bool:
    """From the start of the flight, from its top, or in a level line from there."""
    capsule, top = context.capsule, at_height(launch.feet, launch.apex(context.settings.gravity))
    chest = UP * (capsule.height - capsule.radius)
    ends = ((launch.feet, feet), (top, feet), (top, at_height(feet, top.z)))
    return not all(ray_between(capsule.world, a + chest, b + chest) for a, b in ends)
