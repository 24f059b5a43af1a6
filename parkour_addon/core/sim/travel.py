"""One step's travel over the ground or through the air, for running, falling and dodging."""

import math
from dataclasses import replace

from mathutils import Vector

from ..collision.capsule import GroundContact, Moved
from ..collision.edges import Edge
from ..collision.probe import Probe
from ..collision.protocol import KILL
from ..geometry import DOWN
from .context import CharacterContext
from .inputs import STEP
from .state import RESPAWN, State

_TERMINAL_SECONDS = 5.0  # of free fall, after which the speed grows no more


def find_edges(
    body: CharacterContext,
    state: State,
    velocity: Vector,
    probe: Probe | None = None,
    lead: float = 0.0,
) -> list[Edge]:
    """The edges that `velocity` heads for, seen `lead` further ahead than usual."""
    if not body.settings.edge_guard or velocity.length < 1e-4:
        return []
    finder = body.edges
    reach = max(finder.reach + lead, velocity.length * STEP * 2 + body.settings.capsule_radius)
    finder = replace(finder, reach=reach) if reach > finder.reach else finder
    return finder.find(probe or Probe(body.world), state.position, velocity.normalized())


def walk(body: CharacterContext, footing: GroundContact, velocity: Vector) -> Moved:
    """The speed is measured along the slope, so a ramp is no faster than the flat."""
    grade = velocity.normalized().dot(footing.normal) / footing.normal.z
    return body.capsule.walk(footing, velocity * (STEP / math.hypot(1.0, grade)))


def fall(
    body: CharacterContext, position: Vector, velocity: Vector, seconds: float = STEP
) -> tuple[Moved, Vector]:
    """Also gives the velocity after the step, less what the level stopped."""
    gravity = body.settings.gravity
    after = velocity + DOWN * (gravity * seconds)
    after.z = max(after.z, -gravity * _TERMINAL_SECONDS)
    moved = body.capsule.fly(position, (velocity + after) * (seconds / 2))
    rise = max(after.z, 0.0)
    for push in moved.pushes:
        after = after - push.normal * min(0.0, after.dot(push.normal))
    after.z = min(after.z, rise)  # a steep slope is no ramp to launch from
    return moved, after


def after_moving(state: State, moved: Moved) -> State:
    touched = [push.collider for push in moved.pushes]
    if moved.footing and moved.footing.collider:
        touched.append(moved.footing.collider)
    state = state._replace(
        position=moved.position, velocity=(moved.position - state.position) / STEP
    )
    return state.with_event(RESPAWN) if any(c.has_tag(KILL) for c in touched) else state
