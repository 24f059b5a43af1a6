"""Finds a route through the scene, and plays it for its take."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.geometry import flat, heading
from ...core.navigation.directing import Director
from ...core.navigation.proof import AT_THE_GOAL
from ...core.navigation.routing import Blocked
from ...core.navigation.slow_runners import blamed_on_speed
from ...core.navigation.staging import Progress, Visit
from ...core.navigation.targets import RouteTarget
from ...core.navigation.timing import Clock
from ...core.progress import Steps, between, finished
from ...core.refusal import Refusal, Rule
from ...core.sim.controller import Controller
from ...core.sim.inputs import STEP, Inputs
from ..data.access import current_scene, frame_or_start
from ..data.guards import LAST_FRAME, whole_number
from ..data.units import frames_per_second, scaled_inputs
from ..level.collision_rules import can_move
from ..rig.compiling import compile_rig
from ..run.own_animation import own_animation
from ..run.simulation import StartPlace, playing
from ..run.take import Take
from .finder import Marker, RouteFinder, finder_for, target_of
from .fingerprint import digest
from .waypoints import Waypoint, targets_of

SETTLING = 0.4  # seconds after the run, in which the pose comes to rest
_SAME_SPOT = 1e-3  # metres: a target this near to the start gives no direction to face
PROOF_SHARE = 0.7  # of the progress


class NoRoute(ParkourError):
    """Positions are in Blender units; the refusal's measurements are in metres and degrees."""

    closest: Vector  # the point nearest to the goal that can be reached
    path: tuple[Vector, ...]  # from the start to `closest`
    obstacle: str | None  # the name of the object or climb point that stops it there
    obstacle_position: Vector | None
    refusal: Refusal | None
    reason: str  # the obstacle and its refusal, as one phrase

    def __init__(self, blocked: Blocked, metres_per_unit: float) -> None:
        target, found = blocked.target, blocked.obstruction
        self.path = tuple(each / metres_per_unit for each in blocked.path)
        self.closest = self.path[-1]
        self.refusal = found.refusal if found else None
        self.obstacle = found.refusal.obstacle if found else None
        self.obstacle_position = found.position / metres_per_unit if found else None
        self.reason = blocked.reason
        short = (target.position - blocked.path[-1]).length
        where = ", ".join(f"{round(value, 1) + 0.0:g}" for value in self.closest[:])
        remedy = "Move it" if target.node is None else "Move it, or change the level there"
        if target.node and target.direction.avoid:
            remedy = "Move it, or avoid fewer actions on the way"
        if self.refusal and self.refusal.rule is Rule.SPEED:
            remedy = "Raise Run Speed, or change the level there"
        super().__init__(
            f"There is no route to {target.name}. {self.reason}. The closest point is ({where}), "
            f"{short:.1f} m short. {remedy}."
        )


class Stop(NamedTuple):
    """How a run met one of its targets."""

    key: str  # a digest of the target, and of the notes that shape the way there
    visit: Visit


class Proof(NamedTuple):
    """In Blender units."""

    start: StartPlace | None
    inputs: list[Inputs]
    end: Vector
    stops: tuple[Stop, ...] = ()
    notices: tuple[str, ...] = ()


def find_route(
    rig: bpy.types.Object,
    goal: Marker | Waypoint,
    waypoints: Sequence[Marker | Waypoint] = (),
    start: Marker | None = None,
    start_frame: int | None = None,
) -> Take:
    """A run from `start`, or from where the character stands, through the waypoints to the goal.

    Each is an object or a position, or a `Waypoint` that directs the character there. Raises
    NoRoute if there is none. The scene is not changed.

    `start_frame` is where it will be baked. The character, the platforms and whatever it looks at
    are then as their animation has them from that frame on.
    """
    return finished(route_steps(rig, goal, waypoints, start, start_frame=start_frame))


def route_steps(
    rig: bpy.types.Object,
    goal: Marker | Waypoint,
    waypoints: Sequence[Marker | Waypoint] = (),
    start: Marker | StartPlace | None = None,
    pauses: tuple[float, float] = (0.0, SETTLING),
    start_frame: int | None = None,
) -> Steps[Take]:
    """`pauses` are the seconds for which the character stands, before the run and after it."""
    finder = finder_for(rig)
    start = animated_start(rig, start_frame) if start is None else start
    steps = proof_steps(finder, goal, waypoints, start, pauses, start_frame)
    proof = yield from between(0.0, PROOF_SHARE, steps)
    return (yield from between(PROOF_SHARE, 1.0, performed(finder, proof, start_frame)))


def animated_start(rig: bpy.types.Object, frame: int | None) -> StartPlace | None:
    """Where its own animation has the character on that frame, if it has any."""
    if frame is None:
        return None
    frame, rest = whole_number("start_frame", frame, LAST_FRAME), compile_rig(rig, current_scene())
    if not can_move(rig):
        return None
    with own_animation(rig) as animation:
        return animation.on(frame).place(rest)


def performed(finder: RouteFinder, proof: Proof, start_frame: int | None) -> Steps[Take]:
    take = yield from playing(finder.rig, proof.start, proof.inputs, start_frame)
    missed = (take.frames[-1].position - proof.end).length * finder.metres_per_unit
    if missed > AT_THE_GOAL * finder.explorer.context.settings.size:
        raise ParkourError(
            f"The route was found, but ends {missed:.1f} m from its goal when it is played, "
            "because the level moves or has just changed. Routes take the level as it stands: "
            "lead this one round what moves, with waypoints, and solve it again."
        )
    return replace(take, notices=proof.notices)


def proof_steps(
    finder: RouteFinder,
    goal: Marker | Waypoint,
    waypoints: Sequence[Marker | Waypoint] = (),
    start: Marker | StartPlace | None = None,
    pauses: tuple[float, float] = (0.0, 0.0),
    start_frame: int | None = None,
    earlier: Proof | None = None,
) -> Steps[Proof]:
    """Finds and proves a route without posing it, which is all that a check needs.

    Of an `earlier` proof from the same start in the same level, the legs that are the same stay.
    """
    targets = targets_of(finder, waypoints, goal, start_frame)
    placed, controller = starting(finder, start, targets[0].position)
    return proving(finder, targets, placed, controller, clock_for(start_frame), pauses, earlier)


def proving(
    finder: RouteFinder,
    targets: Sequence[RouteTarget],
    placed: StartPlace | None,
    controller: Controller,
    clock: Clock,
    pauses: tuple[float, float] = (0.0, 0.0),
    earlier: Proof | None = None,
) -> Steps[Proof]:
    director, scale = Director(finder.explorer, controller, clock), finder.metres_per_unit

    def stop(target: RouteTarget, visit: Visit) -> Stop:
        return Stop(_key(target, visit, target is targets[-1]), visit)

    pairs = zip(earlier.stops if earlier else (), targets, strict=False)
    kept = [old.visit for old, _ in takewhile(lambda p: p[0] == stop(p[1], p[0].visit), pairs)]
    later = [old.visit.arrival for old in earlier.stops[1:]] if earlier else []
    while 0 < len(kept) <= len(later) and kept[-1].departure >= later[len(kept) - 1]:
        kept.pop()  # the run was in one move after another, all the way to the next target
    outcome: Progress | Blocked | None = None
    if earlier and kept:
        resumed = director.resumed([scaled_inputs(each, scale) for each in earlier.inputs], kept)
        with suppress(ParkourError):  # the whole route may still work, if it is run another way
            outcome = yield from director.steps(resumed, targets, pauses[1])
    if not isinstance(outcome, Progress):
        outcome = yield from director.steps(director.opening(pauses[0]), targets, pauses[1])
    if isinstance(outcome, Blocked):
        outcome = yield from blamed_on_speed(finder.explorer, controller, outcome)
    proof = proof_of(outcome, placed, scale)
    assert isinstance(outcome, Progress)
    return proof._replace(stops=tuple(map(stop, targets, outcome.visits)))


def starting(
    finder: RouteFinder, start: Marker | StartPlace | RouteTarget | None, towards: Vector
) -> tuple[StartPlace | None, Controller]:
    """At a marker the character faces `towards` a point, in metres. None is where it stands."""
    if start is None:
        return None, finder.controller()
    marker, given = start if isinstance(start, StartPlace) else (start, None)
    first = marker if isinstance(marker, RouteTarget) else target_of(finder, marker, "the start")
    scale = finder.metres_per_unit
    if first.refusal:
        raise ParkourError(f"{first.refusal}. Move it onto open ground.")
    onward = given.to_3d() if given else flat(towards - first.position)
    facing = onward.normalized() if onward.length > _SAME_SPOT else heading(finder.rest.yaw)
    placed = StartPlace(first.position / scale, facing.xy)
    return placed, Controller(finder.explorer.context, placed.position * scale, facing)


def clock_for(start_frame: int | None) -> Clock:
    scene = current_scene()
    return Clock(frame_or_start(scene, start_frame), frames_per_second(scene))


def proof_of(
    outcome: Progress | Blocked, start: StartPlace | None, metres_per_unit: float
) -> Proof:
    if isinstance(outcome, Blocked):
        raise NoRoute(outcome, metres_per_unit)
    inputs = [scaled_inputs(each, 1.0 / metres_per_unit) for each in outcome.inputs]
    return Proof(start, inputs, outcome.state.position / metres_per_unit, (), outcome.notices)


def _key(target: RouteTarget, visit: Visit, is_goal: bool) -> str:
    """A look or a clip changes the run only where the character stops for it."""
    direction = target.direction
    point = bool(direction.wait or is_goal) and direction.seen_midway(visit.arrival * STEP)
    seen = point and point.to_tuple(1)
    shaping = direction._replace(gaze=None, clip="", clip_seconds=direction.clip_seconds * is_goal)
    return digest(repr((target.position[:], shaping, seen, is_goal)))
