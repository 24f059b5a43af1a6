"""Finds a route through the scene, and plays it for its take."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.geometry import flat, heading
from ...core.navigation.proof import AT_THE_GOAL
from ...core.navigation.routing import Blocked, Router, require_acceleration
from ...core.navigation.targets import RouteTarget
from ...core.progress import Steps, between, finished
from ...core.refusal import Refusal
from ...core.sim.controller import Controller
from ...core.sim.inputs import Inputs
from ..run.simulation import StartPlace, playing
from ..run.take import Take
from .finder import Marker, RouteFinder, finder_for, target_of, targets_of

_SETTLING = 0.4  # seconds after the run, in which the pose comes to rest
_SAME_SPOT = 1e-3  # metres: a target this near to the start gives no direction to face
_PROOF_SHARE = 0.7  # of the progress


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
        super().__init__(
            f"There is no route to {target.name}. {self.reason}. The closest point is ({where}), "
            f"{short:.1f} m short. {remedy}."
        )


class Proof(NamedTuple):
    """In Blender units."""

    start: StartPlace | None
    inputs: list[Inputs]
    end: Vector


def find_route(
    rig: bpy.types.Object,
    goal: Marker,
    waypoints: Sequence[Marker] = (),
    start: Marker | None = None,
) -> Take:
    """A run from `start`, or from where the character stands, through the waypoints to the goal.

    Each is an object or a position. Raises NoRoute if there is none. The scene is not changed.
    """
    return finished(route_steps(rig, goal, waypoints, start))


def route_steps(
    rig: bpy.types.Object,
    goal: Marker,
    waypoints: Sequence[Marker] = (),
    start: Marker | StartPlace | None = None,
    pauses: tuple[float, float] = (0.0, _SETTLING),
    start_frame: int | None = None,
) -> Steps[Take]:
    """`pauses` are the seconds for which the character stands, before the run and after it."""
    finder = finder_for(rig)
    proving = proof_steps(finder, goal, waypoints, start, pauses)
    proof = yield from between(0.0, _PROOF_SHARE, proving)
    posing = playing(rig, proof.start, proof.inputs, start_frame)
    take = yield from between(_PROOF_SHARE, 1.0, posing)
    missed = (take.frames[-1].position - proof.end).length * finder.metres_per_unit
    if missed > AT_THE_GOAL * finder.explorer.context.settings.size:
        raise ParkourError(
            f"The route was found, but ends {missed:.1f} m from its goal when it is played, "
            "because the level moves or has just changed. Routes take the level as it stands: "
            "lead this one round what moves, with waypoints, and solve it again."
        )
    return take


def proof_steps(
    finder: RouteFinder,
    goal: Marker,
    waypoints: Sequence[Marker] = (),
    start: Marker | StartPlace | None = None,
    pauses: tuple[float, float] = (0.0, 0.0),
) -> Steps[Proof]:
    """Finds and proves a route without posing it, which is all that a check needs."""
    targets = targets_of(finder, waypoints, goal)
    marker, facing = start if isinstance(start, StartPlace) else (start, None)
    first = None if marker is None else target_of(finder, marker, "the start")
    return proving(finder, targets, first, None, pauses, facing)


def proving(
    finder: RouteFinder,
    targets: Sequence[RouteTarget],
    first: RouteTarget | None,
    controller: Controller | None,
    pauses: tuple[float, float] = (0.0, 0.0),
    facing: Vector | None = None,
) -> Steps[Proof]:
    """From `first`, or else from where the character stands, which `controller` may know.

    At `first` it faces its first target, unless it has a 2D `facing`.
    """
    scale, placed = finder.metres_per_unit, None
    if first is None:
        controller = controller or finder.controller()
    else:
        if first.refusal:
            raise ParkourError(f"{first.refusal}. Move it onto open ground.")
        onward = facing.to_3d() if facing else flat(targets[0].position - first.position)
        facing = onward.normalized() if onward.length > _SAME_SPOT else heading(finder.rest.yaw)
        placed = StartPlace(first.position / scale, facing.xy)
        controller = Controller(finder.explorer.context, placed.position * scale, facing)
    require_acceleration(controller.context.settings)
    router = Router(finder.explorer, controller)
    outcome = yield from router.route(router.pilot.waited(router.at_rest(), pauses[0]), targets)
    if isinstance(outcome, Blocked):
        raise NoRoute(outcome, scale)
    trace = router.pilot.waited(outcome.run, pauses[1])
    inputs = [in_units(state.held, scale) for state in trace.states()[1:]]
    return Proof(placed, inputs, trace.state.position / scale)


def in_units(inputs: Inputs, metres_per_unit: float) -> Inputs:
    if inputs.goal is None:
        return inputs
    x, y, z = (value / metres_per_unit for value in inputs.goal)
    return inputs._replace(goal=(x, y, z))
