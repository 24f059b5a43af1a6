"""How far a flight can possibly go: at top speed, from the last instant, onto the very edge."""

import math
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from ...arrays import Floats
from ...collision.capsule import SUBSTEP, TOE_HOLD
from ...geometry import TERMINAL_SECONDS, rise_for
from ...sim.actions import BAND_SLACK
from ...sim.context import CharacterContext
from ...sim.envelope import Attempts, Envelope, Flight
from ...sim.inputs import STEP
from ...sim.move import Cue
from ...sim.travel import BRAKING_SECONDS

# Metres at size 1, down from the highest point. They are closest where the arc bends most.
_DEPTHS = np.append(np.geomspace(5000.0, 1e-3, 160), 0.0)
_STEERABLE = 0.8  # of air control
# How far from straight down the capsule can touch an edge, and still slide onto it. The line lies
# over the angles measured with the controller, which grow with the radii travelled in a step,
# and shrink with the radii fallen.
_SLOW_GLANCE, _WIDEST_GLANCE = math.radians(44), math.radians(85)
_STEP_GAIN, _FALL_LOSS = math.radians(55), math.radians(50)


def toe_hold(context: CharacterContext) -> float:
    """How far past an edge the body can still stand."""
    return context.capsule.radius * TOE_HOLD


def _substeps(context: CharacterContext, speed: float) -> int:
    return math.ceil(speed * STEP / (context.capsule.radius * SUBSTEP))


def running_flight(context: CharacterContext, speed: float, lift: float, grace: float) -> Flight:
    """The capsule notices that the ground has ended within one of its substeps."""
    return Flight(speed, lift, toe_hold(context) + speed * STEP / _substeps(context, speed), grace)


def guarded_flight(context: CharacterContext, speed: float, lift: float) -> Flight:
    """The edge guard slows a runner before the edge, so the best take-off is a little back."""
    settings = context.settings
    braking = min(settings.edge_reach - settings.capsule_radius, speed * BRAKING_SECONDS)
    # Only with nearly full steering is a slower take-off, nearer to the edge, any better.
    back = settings.capsule_radius + max(0.0, braking) * (
        0.5 if settings.air_control > _STEERABLE else 1.0
    )
    return Flight(speed, lift, speed * STEP - back)


def flights_of(context: CharacterContext, extended: bool = True) -> Iterator[Envelope]:
    """Those of every move that begins a flight, and if `extended`, of those that carry one on."""
    moves = (
        move
        for move in context.moves.values()
        if Cue.IN_THE_AIR not in move.starts_from or (extended and move.extends_flights)
    )
    off_rails = (e for move in context.character.rail_moves.values() for e in move.flights(context))
    return chain((each for move in moves for each in move.reach(context) if each.flight), off_rails)


def apex(context: CharacterContext, flight: Flight) -> float:
    return flight.height + rise_for(context.settings.gravity, flight.lift)


def rises_under(context: CharacterContext, highest: float) -> Floats:
    return np.asarray(highest - _DEPTHS * context.settings.size)


def _lates(flight: Flight) -> Floats:
    """A column of the steps of the grace time. Without any there is only the first."""
    return np.arange(round(flight.grace / STEP) + 1)[:, None] * STEP


def travel(context: CharacterContext, flight: Flight, rises: Floats) -> tuple[Floats, Floats]:
    """How far out the feet can be as they come down past each height, and how fast they fall.

    There is a row for each instant of the grace time.
    """
    gravity, late = context.settings.gravity, _lates(flight)
    squared = 2 * gravity * (apex(context, flight) - rises) - (gravity * late) ** 2
    sinking, fastest = np.sqrt(np.maximum(squared, 0.0)), gravity * TERMINAL_SECONDS
    seconds = late + (flight.lift + sinking) / gravity
    seconds += np.maximum(sinking - fastest, 0.0) ** 2 / (2 * gravity * fastest)
    spans = np.where(squared >= -1e-9, flight.head_start + flight.speed * seconds, -np.inf)
    return spans, sinking


def last_step_above(context: CharacterContext, flight: Flight, rise: float) -> float:
    """How far out the feet can be at a height or over it. Hands close only at a whole step."""
    farthest = float(travel(context, flight, np.array([rise - BAND_SLACK]))[0].max())
    if math.isinf(farthest):
        return 0.0
    stride = flight.speed * STEP
    return flight.head_start + (farthest - flight.head_start) // stride * stride


def landing_envelope(
    context: CharacterContext, flight: Flight, attempts: Attempts, **rest: Any
) -> Envelope:
    """The round end of the capsule gets onto an edge that the feet fall a little short of."""
    radius = context.capsule.radius

    def glance(sinking: Floats) -> Floats:
        gain = (flight.speed * _STEP_GAIN - sinking * _FALL_LOSS) * (STEP / radius)
        return np.asarray(np.clip(_SLOW_GLANCE + gain, math.asin(TOE_HOLD), _WIDEST_GLANCE))

    feet = rises_under(context, apex(context, flight))
    rises = feet + radius * (1 - np.cos(glance(np.zeros(1))))
    # Against a wall, the body rises on the spot.
    best = np.full(len(rises), radius)
    for late in _lates(flight)[:, 0]:
        # A later jump begins lower, so each has an apex of its own.
        fallen = context.settings.gravity * late**2 / 2
        later = flight._replace(
            head_start=flight.head_start + flight.speed * late,
            grace=0.0,
            height=flight.height - fallen,
        )
        spans, sinking = (rows[0] for rows in travel(context, later, feet - fallen))
        angles = glance(sinking)
        tops = feet - fallen + radius * (1 - np.cos(angles))
        best = np.maximum(best, np.interp(rises, tops, spans + radius * np.sin(angles), right=0.0))
    kept = survived(context, flight, rises)
    return Envelope(kept, np.interp(kept, rises, best), attempts, flight=flight, **rest)


def reach_of_feet(context: CharacterContext, flight: Flight) -> tuple[Floats, Floats]:
    """The heights that the feet pass alive, and how far out they can be at each."""
    rises = survived(context, flight, rises_under(context, apex(context, flight)))
    return rises, travel(context, flight, rises)[0].max(axis=0)


def survived(context: CharacterContext, flight: Flight, rises: Floats) -> Floats:
    """Those heights of the feet that are short of a fatal fall."""
    if not (fatal := context.settings.fatal_fall):
        return rises
    # A late jump leaves from lower down, and so may land as much lower.
    lowest = flight.height - fatal - context.settings.gravity * flight.grace**2 / 2
    return np.append(lowest, rises[rises > lowest])
