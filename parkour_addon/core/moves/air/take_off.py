"""Fits a push off from a lip to the arc that follows it, and hands the body to that flight."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from mathutils import Vector

from ...animation.humanoid import FEET
from ...animation.matching import MatchEnd, MatchStart, RootPath, grounded, match
from ...animation.momentum import Ends, Entry
from ...animation.obstacle_proxy import open_ground
from ...animation.track import Track
from ...collision.edges import Edge
from ...collision.gaps import Arc
from ...collision.protocol import Collider, displacement_of
from ...geometry import (
    FAR,
    FORWARD,
    UP,
    ZERO,
    Placement,
    at_height,
    ballistic,
    clamp,
    flat,
    progress,
)
from ...sim.acting import Acting
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.entry import entry_into
from ...sim.inputs import STEP
from ...sim.plan import Pinner, Plan, anchored
from ...sim.state import Start, State
from ...sim.stride import is_mirrored, is_running
from ...sim.variety import counted
from .jump import FreeJump
from .mode import Airborne, Homing
from .precision import Hopping, Perched
from .touchdown import landing_place

_RUN_UP = 0.7  # metres at size 1: nearer to the lip than this, the running clip has no room
# Metres at size 1: the furthest that the root goes out from a lip, and up, while a foot is on it.
_LEAN_OUT, _LIFT = 0.3, 0.15
_PUSH_SECONDS = 0.3  # that a dip and a push take
_LEAST_FLIGHT = 0.5  # seconds, that a flight which is not aimed is taken to last
_MOST_SKIPPED = 0.4  # of a take-off's clip
_HURRY = 0.6  # how much faster a take-off plays from a full run


@dataclass(frozen=True)
class Leaping(Acting):
    flight: Airborne  # that follows the take-off
    rise: float  # of its end, over the lip

    def handed_over(self, context: CharacterContext, state: State) -> State:
        flight = replace(self.flight, left_at=state.position.z - self.rise)
        return launched(context, state, self.plan, flight)


def aimed_flight(
    context: CharacterContext,
    base: Collider | None,
    start: Vector,
    arc: Arc,
    target: Collider | None,
    kind: type[Airborne] = Airborne,
) -> Airborne:
    """Along an arc from a `base` to a `target`, either of which may move. It is not steered."""
    landing = anchored(context.world, target, Placement(arc.landing, 0.0))
    seconds = flat(arc.landing - start).length / flat(arc.velocity).length
    is_still = landing.back is None and displacement_of(context.world, base) is None
    homing = None if is_still else Homing(landing, seconds)
    return kind(ZERO, ZERO, steers=False, homing=homing, due=seconds)


def launched(context: CharacterContext, state: State, plan: Plan, flight: Airborne) -> State:
    """The state in the air, at the end of a take-off."""
    velocity = flat(state.velocity)
    push = max((p for p in plan.clip.plants if p.limb.is_leg), key=lambda p: p.end, default=None)
    state, repeat = counted(state, FreeJump.id)
    flight = replace(
        flight,
        repeat=repeat,
        momentum=velocity,
        drive=velocity,
        take_off=context.character.first_playable(FreeJump.id) if state.velocity.z > 0 else None,
        mirrored=push is not None and push.limb is FEET[1],
        running=is_running(context, velocity),
        homing=flight.homing and flight.homing.corrected(context.world, plan.anchor, flight.time),
    )
    return state._replace(mode=flight)


def ground_at(context: CharacterContext, arc: Arc) -> Collider | None:
    """What an arc lands on. Only a level that moves needs to know."""
    has_movers = context.world.has_movers
    contact = context.capsule.support(arc.landing, arc.landing.z) if has_movers else None
    return contact and contact.collider


class TakeOff(NamedTuple):
    edge: Edge
    lip: Vector  # where the body's own line crosses it


def leap(
    context: CharacterContext,
    state: State,
    action: Action,
    take_off: TakeOff,
    launch: Vector,
    flight: Airborne,
) -> Start:
    """A take-off into the arc that leaves the lip at the velocity of `launch`.

    With too little room before the lip, the body leans out past it while a foot still pushes, and
    joins that arc a little later. It would otherwise have to stop, or go back, to make room.
    """
    settings, (edge, lip) = context.settings, take_off
    placement = Placement(state.position, state.yaw)
    has_run_up = flat(lip - state.position).length >= _RUN_UP * settings.size
    running = has_run_up and is_running(context, state.velocity)
    clip = action.clip_for(min(edge.drop, FAR), running)
    track = context.track(clip, is_mirrored(context, state, action, clip))
    passing = (
        state.mode.entry(context, state, placement) if isinstance(state.mode, Perched) else None
    )
    entry = passing or entry_into(context, state, placement)
    # A body that has just landed on a small top is still behind its feet.
    start = FORWARD * min(0.0, passing.centre.y) if passing and passing.centre else ZERO
    velocity = flat(entry.velocity)
    haste = progress(velocity.y, 0.0, settings.run_speed)
    rate = 1.0 + (_HURRY / 3 if running else _HURRY) * haste
    approach = MatchStart(start, velocity, 0.0, turns=False, rate=rate)
    finish, own = placement.to_local(lip), placement.direction_to_local(launch)
    mean, room = (velocity.length + own.y) / 2, finish.y - start.y
    if passing:  # the whole clip is spread over the body's way across the top
        approach = approach._replace(rate=min(rate, clip.duration * mean / room / 2))
    elif is_running(context, velocity):  # what there is no time for before the lip is left out
        skipped = clamp(clip.duration - room / mean * rate, 0.0, clip.duration * _MOST_SKIPPED)
        approach = approach._replace(first=track.index(skipped))

    flown = _seconds_past_the_lip(context, lip, launch, mean * _PUSH_SECONDS - room)
    past, own = ballistic(own, settings.gravity, flown)
    end, proxy = finish + flat(past), open_ground(ZERO, finish)
    path = match(track, proxy, (), approach, MatchEnd(end, own.y), STEP)
    path = _without_a_needless_dip(track, path, entry, mean, settings.gravity)
    # The body makes up in the air for the height that the capsule has gained before it.
    drift = UP * (past.z / max(flight.due - flown, _LEAST_FLIGHT))
    sketch, path = path, context.weighed(track, path, Ends(entry, own + drift, flies_on=True))
    if isinstance(flight, Hopping):  # it has to come down behind its feet
        leaves = path.moments[-1].hips + Vector(track.centres[-1].tolist()) - finish - past
        drift = _drift_to_a_stop(context, state, flight, own, leaves, flight.due - flown)
        flight = replace(flight, share=(own.y + drift.y) / own.y)
        path = context.weighed(track, sketch, Ends(entry, own + drift, flies_on=True))
    path = replace(path, moments=(path.moments[0]._replace(root=ZERO), *path.moments[1:]))
    path = _onto_the_arc(grounded(path, proxy, settings.size), finish, past)
    pinner = Pinner(context.capsule, placement, proxy, track, path, finish.y)
    pins = pinner.pins((), haste, entry) if context.posed else ()
    anchor = anchored(context.world, edge.collider, placement)
    plan = Plan(action, track.clip, anchor, proxy, path, pins, action.blend_time, own)
    return Leaping(plan, replace(flight, time=flown), past.z).start_from(state)


def _without_a_needless_dip(
    track: Track, path: RootPath, entry: Entry, speed: float, gravity: float
) -> RootPath:
    """A body that comes in rising could get down into the clip's dip only by slowing down."""
    if entry.centre is None or entry.velocity.z <= 0.0:
        return path
    moments = list(path.moments)
    for index, moment in enumerate(moments[1:-1], 1):
        seconds = max(0.0, moment.hips.y - moments[0].hips.y) / speed
        lowest = entry.centre.z + ballistic(entry.velocity, gravity, seconds)[0].z
        lift = lowest - moment.hips.z - float(track.centres[path.first + index, 2])
        moments[index] = moment._replace(hips=moment.hips + UP * max(0.0, lift))
    return replace(path, moments=tuple(moments))


def _seconds_past_the_lip(
    context: CharacterContext, lip: Vector, launch: Vector, lack: float
) -> float:
    """Of the arc, in whole steps: as much as makes up for a `lack` of room, if a leg reaches."""
    size, gravity = context.settings.size, context.settings.gravity
    steps = 0
    while True:
        past, velocity = ballistic(launch, gravity, (steps + 1) * STEP)
        is_in_reach = flat(past).length <= min(lack, _LEAN_OUT * size) and past.z <= _LIFT * size
        if not is_in_reach or velocity.z <= 0.0 or context.capsule.overlaps(lip + past):
            return steps * STEP
        steps += 1


def _drift_to_a_stop(
    context: CharacterContext,
    state: State,
    flight: Airborne,
    launch: Vector,
    leaves: Vector,
    seconds: float,
) -> Vector:
    """From the capsule, for a centre of mass that `leaves` at this offset. All face forward."""
    arrival, drift = flight.arrival(context, state), ZERO
    final = ballistic(launch, context.settings.gravity, seconds)[1]
    for _ in range(2):  # a slower body needs less room in which to stop
        place = landing_place(context.character.skeleton, arrival, final + drift)
        drift = (place - leaves) / seconds
    return drift


def _onto_the_arc(path: RootPath, lip: Vector, past: Vector) -> RootPath:
    """Beyond the lip the root rises to the arc, while the hips keep their path."""
    if not past.y:
        return path
    shares = (progress(each.root.y, lip.y, lip.y + past.y) for each in path.moments)
    moments = (
        each._replace(root=at_height(each.root, lip.z + past.z * share)) if share else each
        for each, share in zip(path.moments, shares, strict=True)
    )
    return replace(path, moments=tuple(moments))
