"""A jump from a swing: winding up, the moment to let go, and what it is aimed at."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ...collision.gaps import GapFinder
from ...collision.probe import Probe
from ...features.grip import Grip
from ...features.rails import Rail, RailKind
from ...geometry import clamp, flat, lift_for
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.strokes import Stroke, whole_steps
from ..air.edge_jumps import arc_across
from ..air.mode import Airborne
from ..air.take_off import aimed_flight, ground_at
from ..leap.holds import aim_at_a_hold
from .pendulum import Pendulum
from .settings import tuning

# Metres at size 1, over the swing's lowest point.
HIGHEST_SWING = 1.35  # pumping gets as high as a fast catch, so no jump depends on the one before
_BACKSWING, _TOO_WEAK, _WIND_UP = 0.08, 0.18, 0.6
_KICK = 0.7  # of gravity: what winding up adds, on a bar. On a rope it is less.
_OUT = 0.3  # metres at size 1: the least from the bottom of a swing to a release
_ON_ITS_EDGE = 0.8  # metres at size 1, from the feet at a catch
_SPEEDS = (0.9, 0.7, 0.45)  # of the swing's greatest: the releases that are tried, in turn
SLIP_STEPS = 4  # in which the hands slip off, so that they do not pass through a thick bar
_LONGEST, _LONGEST_THROW = round(5.0 / STEP), round(0.4 / STEP)
_LONGEST_WAIT = round(2.6 / STEP)  # for an easier release: about one swing on a bar
_GENTLE_THROW = 1.5  # m/s at size 1
_MOST_STRAIN = 1.15  # of a throw
_SLOWEST_THROW = 5.0  # m/s at size 1: the speed of a jump owes nothing to the run


def wound_up(context: CharacterContext, grip: Grip, pendulum: Pendulum, way: Vector) -> Vector:
    """The push that builds a swing for a jump. A weak one goes back a little first."""
    gravity, size, length = context.settings.gravity, grip.size, grip.swing_length
    highest, onward = pendulum.highest(length, gravity), pendulum.velocity.dot(way)
    kick = gravity * _KICK * min(1.0, math.sqrt(size / length))
    aside = pendulum.velocity - way * onward
    straighten = -flat(aside).normalized() * min(kick, aside.length / STEP / 4)
    is_back = pendulum.rise(length) > _BACKSWING * size / 2 and pendulum.direction.dot(way) < 0.0
    is_behind = pendulum.direction.dot(way) * length < -_BACKSWING * size
    if onward > 0.0 and highest < _TOO_WEAK * size and not is_behind:
        return straighten - way * kick
    if onward > kick * STEP * 2 or (is_back and onward >= 0.0):
        return straighten + way * (kick * (highest < _WIND_UP * size))
    return straighten - way * (kick * (highest < _BACKSWING * size))


class Throw(NamedTuple):
    """The end of a swing, in which the arms and hips turn its speed into that of an aimed jump."""

    seconds: float
    length: float
    tilt: Quaternion  # of the swing, as the hands let go
    velocity: Vector
    strain: float
    limit: float = math.inf  # on the speed, with which it was aimed


def _with_a_throw(
    context: CharacterContext, release: Grip, velocity: Vector, swing: list[Pendulum]
) -> tuple[int, Throw]:
    """The latest step of the swing from which a person could make that jump, or else the best."""
    end, tried = release.feet, []
    for step in reversed(range(max(0, len(swing) - _LONGEST_THROW), len(swing) - SLIP_STEPS)):
        start, speed = release._replace(tilt=swing[step].tilt).feet, swing[step].velocity
        length = (end - start).length
        if (mean := (speed + velocity).dot(end - start) / (2 * length or 1.0)) <= 0.0:
            continue
        seconds = whole_steps(clamp(length / mean, SLIP_STEPS * STEP, _LONGEST_THROW * STEP))
        stroke = Stroke.between(start, speed, end, velocity, seconds)
        strain = stroke.strain(context.settings.gravity, release.size)
        tried.append((step, Throw(seconds, length, release.tilt, velocity, strain)))
        if strain <= 1.0:
            break
    sudden = (len(swing) - 1, Throw(0.0, 0.0, release.tilt, velocity, math.inf))
    return min(tried, key=lambda each: each[1].strain, default=sudden)


def _throws(
    context: CharacterContext, rail: Rail, release: Grip, way: Vector, swing: list[Pendulum]
) -> Iterator[tuple[int, Throw]]:
    """At full speed, and then at little more than the swing's own."""
    gentle = swing[-1].velocity.length + _GENTLE_THROW * release.size
    for limit in (math.inf, gentle):
        if (aim := aimed(context, rail, release, way, limit)) is None:
            return
        if limit == gentle and aim[0].z > aim[0].xy.length:  # the hands would go through the bar
            return
        steps, throw = _with_a_throw(context, release, aim[0], swing)
        yield steps, throw._replace(limit=limit)


def planned_release(
    context: CharacterContext, rail: Rail, grip: Grip, pendulum: Pendulum, way: Vector
) -> tuple[int, Throw | None]:
    """For how many steps to wind up, and the throw that follows if there is something to aim at."""
    gravity, length = context.settings.gravity, grip.swing_length
    speeds, first = list(_SPEEDS), None
    swing, latest = [], _LONGEST
    hurried: tuple[int, Throw] | None = None
    for steps in range(_LONGEST):
        if steps > latest:
            break
        swing.append(pendulum)
        onward, out = pendulum.velocity.dot(way), pendulum.direction.dot(way) * length
        fastest = lift_for(gravity, pendulum.highest(length, gravity))
        if onward <= 0.0 and first is not None:
            if hurried is None:
                break
            speeds, first = list(_SPEEDS), None
        if (
            steps >= SLIP_STEPS
            and speeds
            and onward > 0.0
            and out > _OUT * grip.size
            and pendulum.velocity.length < fastest * speeds[0]
        ):
            first = steps if first is None else first
            turned = grip._replace(tilt=pendulum.tilt, normal=-way)
            if context.rails.blocker(turned):
                break
            for found in _throws(context, rail, turned, way, swing):
                if found[1].strain <= _MOST_STRAIN:
                    return found
                # The swing is too weak or too far gone, and a later release may be easier.
                hurried = min(hurried or found, found, key=lambda each: each[1].strain)
                latest = min(latest, steps + _LONGEST_WAIT)
            speeds = [each for each in speeds if each * fastest < pendulum.velocity.length]
        pendulum = pendulum.stepped(length, gravity, wound_up(context, grip, pendulum, way))
    return hurried or (first or SLIP_STEPS, None)


def swung_out(length: float, size: float) -> float:
    """How far a rope that is wound up takes the body, which adds to the reach of a jump."""
    rise = min(length, _WIND_UP * size)
    return math.sqrt(rise * (2 * length - rise))


def throws(context: CharacterContext) -> GapFinder:
    speed = max(context.settings.run_speed, _SLOWEST_THROW * context.settings.size)
    return replace(context.gaps, speed=speed, widest=tuning(context.settings).swing_reach)


def aimed(
    context: CharacterContext, rail: Rail, grip: Grip, way: Vector, speed: float = math.inf
) -> tuple[Vector, Airborne] | None:
    """The velocity and the flight, to the nearer of a hold and a landing.

    The limits count from where the body hangs at rest, so a better swing gets no further.
    """
    feet, rest = grip.feet, grip._replace(tilt=Pendulum().tilt)
    gaps, out, rise = throws(context), (feet - rest.at(grip.along)).dot(way), feet.z - rest.feet.z
    extra = swung_out(grip.swing_length, grip.size) * (rail.kind is RailKind.ROPE)
    gaps = replace(
        gaps,
        speed=min(gaps.speed, speed),
        widest=gaps.widest + extra - out,
        highest_apex=gaps.highest_apex - rise,
        deepest=gaps.deepest + rise,
    )
    if min(gaps.widest, gaps.highest_apex) <= 0.0:
        return None
    hold = aim_at_a_hold(context, gaps, feet, way, rail)
    edge = gaps.far_edge(Probe(context.world), feet, way)
    # A hold on the landing's own edge is no nearer than the landing.
    is_nearer = edge and not (
        hold and flat(edge - hold.arc.landing).dot(way) > _ON_ITS_EDGE * grip.size
    )
    if edge and is_nearer and (arc := arc_across(context, gaps, feet, edge)):
        return arc.velocity, aimed_flight(context, rail.carrier, feet, arc, ground_at(context, arc))
    if hold is None:
        return None
    flight = aimed_flight(context, rail.carrier, feet, hold.arc, hold.carrier)
    return hold.arc.velocity, replace(flight, bound_for=hold.point)
