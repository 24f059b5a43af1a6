"""The paths onto a rail and between holds: a push, a free flight, and a catch."""

import math
from typing import NamedTuple

from mathutils import Vector

from ...geometry import UP, ZERO, at_height, at_most, clamp, flat, lift_for
from ...sim.inputs import STEP
from ...sim.settings import Settings
from ...sim.state import State
from ...sim.strokes import Stroke, whole_steps

_PUSH_SECONDS, _CATCH_SECONDS = 0.25, 0.22
_QUICKEST_CATCH, _SLOWEST_CATCH = 0.1, 0.32  # seconds
_BRIEFEST_FLIGHT = 0.2  # seconds that the hands need, to get to a hold
_SKIP = (0.1, 0.08)  # seconds of the push and the flight of a runner who only has to take hold
_STEP_SECONDS = (0.36, 0.45)  # the least and the most, for the last step to a ladder
_STEP_UP = 0.7  # m/s at size 1, onto its first rung
_DIP = 0.8  # of gravity: how fast the knees give, before they push
_FLATTER = 0.95  # of a hop's width: its arc is as high as the easiest one over this much
# Metres at size 1.
_ON_TIPTOE = 0.04  # how far the body has risen as the feet leave the ground
_LONGEST_STANCE = 0.7  # of a runner's last step
_LONGEST_PUSH, _LONGEST_CATCH = 0.3, 0.27  # that the body moves with its limbs on their holds
_OVERSHOOT = 0.1  # past the place where it will hang


class Arc(NamedTuple):
    """Of the feet, in world space. A body that is in the air already has no push."""

    push: Stroke | None
    flight: Stroke

    @property
    def strokes(self) -> tuple[Stroke, ...]:
        return (self.push, self.flight) if self.push else (self.flight,)


def jump_seconds(settings: Settings, speed: float, rise: float) -> tuple[float, float]:
    """Of the push and the flight of a jump whose highest point is the catch."""
    stance = _LONGEST_STANCE * settings.size
    push = min(_PUSH_SECONDS, stance / speed) if speed else _PUSH_SECONDS
    lift = lift_for(settings.gravity, max(0.0, rise - _ON_TIPTOE * settings.size))
    return whole_steps(push), whole_steps(max(_BRIEFEST_FLIGHT, lift / settings.gravity))


def jump_to(settings: Settings, state: State, target: Vector, early: float = 0.0) -> Arc:
    """From the ground. The flight ends `early` seconds before it would be at the target."""
    gravity, running, way = settings.gravity, flat(state.velocity), target - state.position
    launch = ZERO
    for _ in range(2):  # a runner who has to brake stays longer on the last step
        push, flight = jump_seconds(settings, (running + launch).length / 2, way.z)
        launch = (flat(way) - running * (push / 2)) / (push / 2 + flight + early)
    # A push too quick for a full dip makes up for it by leaving the ground higher.
    lift = way.z / flight + gravity * flight / 2
    risen = (lift - gravity * _DIP * push) * push / (4 + push / flight)
    risen = max(_ON_TIPTOE * settings.size, risen)
    take_off = state.position + (running + launch) * (push / 2) + UP * risen
    return _arc(settings, state, take_off, at_height(launch, lift - risen / flight), push, flight)


def skip(settings: Settings, state: State) -> Arc:
    """Out of a run, and with all its speed, to something that is in reach from the ground."""
    push, flight = map(whole_steps, _SKIP)
    launch = flat(state.velocity) + UP * (settings.gravity * (push + flight))
    take_off = state.position + (flat(state.velocity) + launch) * (push / 2)
    return _arc(settings, state, take_off, launch, push, flight)


def step_onto(settings: Settings, state: State, target: Vector, pace: float) -> tuple[Stroke, ...]:
    """The body stops at the rail, and only rises once it has a hold. It goes on up at `pace`."""
    size, way = settings.size, target - state.position
    speed = max(_STEP_UP * size, flat(state.velocity).length)
    seconds = whole_steps(clamp(2 * way.xy.length / speed, *_STEP_SECONDS))
    near = at_height(target, state.position.z + min(way.z, _ON_TIPTOE * size))
    rise = target.z - near.z
    lift = min(_STEP_UP * size, rise / _CATCH_SECONDS)
    rising = max(_CATCH_SECONDS, 2 * rise / (lift + max(pace, _STEP_UP * size)))
    return (
        Stroke.between(state.position, state.velocity, near, UP * lift, seconds),
        Stroke.between(near, UP * lift, target, UP * pace, whole_steps(rising)),
    )


def hop_to(settings: Settings, state: State, goal: State) -> Arc:
    """From one hold to another. A longer hop pushes harder, and stays longer in the air."""
    gravity, size, way = settings.gravity, settings.size, goal.position - state.position
    flown = 1.0 - (_LONGEST_PUSH + _LONGEST_CATCH) * size / way.length
    length = math.hypot(way.z, way.xy.length * _FLATTER) * max(0.0, flown)
    flight = whole_steps(max(_BRIEFEST_FLIGHT, math.sqrt(2 * length / gravity)))
    push, catch, lost = _PUSH_SECONDS / 2, _CATCH_SECONDS / 2, UP * (gravity * flight)
    # This launch would get there with one steady push and one steady catch, if limbs were longer.
    launch = way - state.velocity * push + lost * (flight / 2) + (lost + goal.velocity) * catch
    launch /= push + flight + catch
    pushed = at_most((state.velocity + launch) * push, _LONGEST_PUSH * size)
    caught = at_most((launch - lost - goal.velocity) * catch, _LONGEST_CATCH * size)
    launch = (way - pushed - caught) / flight + lost / 2
    return _arc(settings, state, state.position + pushed, launch, _PUSH_SECONDS, flight)


def catch_effort(offset: Vector, velocity: Vector) -> float:
    """How far from its hold a steady catch would end, and a little for the reach to it."""
    length: float = (offset + velocity * (_CATCH_SECONDS / 2)).length + offset.length / 2
    return length


def catch_of(settings: Settings, offset: Vector, velocity: Vector, is_braced: bool) -> Stroke:
    """Brings a body to rest on its hold, as gently as there is room for. All is relative to it."""
    onward, size = velocity.normalized(), settings.size
    furthest, found = max(0.0, offset.dot(onward)) + _OVERSHOOT * size, None
    least = _CATCH_SECONDS if is_braced else 0.0  # feet need time, but a swing should not wait
    most = _SLOWEST_CATCH if is_braced else _CATCH_SECONDS
    for steps in range(round(_QUICKEST_CATCH / STEP), round(most / STEP) + 2, 2):
        stroke = Stroke.between(offset, velocity, ZERO, ZERO, steps * STEP)
        if found and any(stroke.at(stroke.seconds * n / 6).dot(onward) > furthest for n in (2, 3)):
            break
        found = stroke
        if stroke.seconds >= least and stroke.strain(settings.gravity, size) <= 1.0:
            break
    assert found is not None
    return found


def _arc(
    settings: Settings, state: State, take_off: Vector, launch: Vector, push: float, flight: float
) -> Arc:
    return Arc(
        Stroke.between(state.position, state.velocity, take_off, launch, push),
        Stroke.falling(take_off, launch, settings.gravity, flight),
    )
