"""One step's travel over the ground or through the air, and the guard at edges."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from mathutils import Vector

from ..collision.capsule import Moved
from ..collision.edges import Edge
from ..collision.probe import Probe
from ..collision.protocol import KILL
from ..geometry import ANGLE_SLACK, NEGLIGIBLE, UP, ZERO, angle_between, ballistic, flat
from .actions import BAND_SLACK
from .context import CharacterContext
from .inertia import arrival_speed, creep_speed, lag, stopping_distance
from .inputs import STEP
from .settings import Settings
from .state import RESPAWN, State

_LEAST_SLOPE = 0.05  # the upward part of a normal; a face with less is a wall

BRAKING_SECONDS = 0.05  # the speed towards an edge never covers the room left in less time
_PARALLEL = 1e-6  # m/s: less than this towards an edge is along it
_ARRIVED = 0.1  # of the capsule's skin: with less room than this, the body has stopped
_STOPPED = 0.5  # of the speed into something: a step or a slope takes less than this
_DRIFTS = (1.0, 0.7, 0.45, 0.25)  # of the speed off a low drop, tried in turn
_FORESEEN_STEP, _MOST_FORESEEN = 4 * STEP, 30  # of a flight that is tried ahead


def find_edges(
    context: CharacterContext,
    state: State,
    velocity: Vector,
    probe: Probe | None = None,
    lead: float = 0.0,
) -> list[Edge]:
    """The edges that `velocity` heads for, seen `lead` further ahead than usual."""
    if not context.settings.edge_guard or velocity.length < NEGLIGIBLE:
        return []
    finder = context.edges
    reach = max(finder.reach + lead, velocity.length * STEP * 2 + context.settings.capsule_radius)
    finder = replace(finder, reach=reach) if reach > finder.reach else finder
    return finder.find(probe or Probe(context.world), state.position, velocity.normalized())


def walk(context: CharacterContext, state: State, velocity: Vector) -> Moved:
    """The speed is measured along the slope, so a ramp is no faster than the flat."""
    contact = state.mode.contact
    assert contact is not None
    grade = velocity.normalized().dot(contact.normal) / contact.normal.z
    travel = velocity * (STEP / math.hypot(1.0, grade))
    return context.capsules[state.mode.stance].walk(contact, travel)


def fall(context: CharacterContext, state: State, velocity: Vector) -> tuple[Moved, Vector]:
    """Also gives the velocity after the step, less what the level stopped."""
    travel, after = ballistic(velocity, context.settings.gravity, STEP)
    moved = context.capsules[state.mode.stance].fly(state.position, travel)
    rise = max(after.z, 0.0)
    for push in moved.pushes:
        after = after - push.normal * min(0.0, after.dot(push.normal))
    after.z = min(after.z, rise)  # a steep slope is no ramp to launch from
    return moved, after


def is_sliding(moved: Moved) -> bool:
    """Whether a body in the air is on a slope that is too steep to stand on."""
    return any(push.normal.z > _LEAST_SLOPE for push in moved.pushes)


def after_moving(state: State, moved: Moved) -> State:
    touched = [push.collider for push in moved.pushes]
    if moved.contact and moved.contact.collider:
        touched.append(moved.contact.collider)
    state = state._replace(
        position=moved.position, velocity=(moved.position - state.position) / STEP
    )
    return state.with_event(RESPAWN) if any(c.has_tag(KILL) for c in touched) else state


def steer(settings: Settings, edges: Sequence[Edge], facing: Vector, wanted: Vector) -> Vector:
    """The wanted velocity: unchanged, turned along the deepest edge, or none while turning."""
    ahead = [edge for edge in edges if wanted.dot(edge.normal) > _PARALLEL]
    if not ahead:
        return wanted
    if angle_between(facing, wanted) > settings.edge_turn_angle:
        return ZERO
    if any(
        angle_between(wanted, edge.normal) < settings.edge_stop_angle - ANGLE_SLACK
        for edge in ahead
    ):
        return wanted
    normal = ahead[0].normal
    return (wanted - normal * wanted.dot(normal)).normalized() * wanted.length


def brake(settings: Settings, edges: Iterable[Edge], position: Vector, velocity: Vector) -> Vector:
    """Slows the approach to each edge, so that the body stops with both feet on the ground."""
    for edge in edges:
        room = edge.distance_from(position) - settings.capsule_radius
        allowed = room / BRAKING_SECONDS if room > settings.capsule_skin * _ARRIVED else 0.0
        velocity = _held_back(settings, edge, velocity, allowed)
    return velocity


def is_low(settings: Settings, edge: Edge) -> bool:
    """Whether it is jumped down with no press."""
    return edge.drop <= settings.auto_drop_height + BAND_SLACK


def edges_to_brake_for(context: CharacterContext, state: State, drive: Vector) -> list[Edge]:
    """With Acceleration on: those within the stopping distance that leave nothing to jump for.

    Before any other the runner keeps its speed, and `brake` stops it if it does not jump.
    """
    settings, facing = context.settings, drive.normalized()
    if state.held.jump:
        return []
    lead = stopping_distance(drive.length, settings.acceleration) + drive.length * lag(settings)
    probe = Probe(context.world)

    def leads_on(edge: Edge) -> bool:
        if is_low(settings, edge):
            return True
        leap = settings.gap_width / 2
        middle = edge.lip + facing * leap + UP * settings.capsule_height
        if context.network.near(middle, leap) or context.stations_near(middle, leap):
            return True
        return context.gaps.far_edge(probe, edge.lip, facing) is not None

    edges = find_edges(context, state, drive, probe, lead)
    return [] if any(map(leads_on, edges)) else edges


def brake_early(settings: Settings, edges: Iterable[Edge], state: State, wanted: Vector) -> Vector:
    """The wanted velocity, slowed so that a body with inertia has room to stop."""
    for edge in edges:
        room = edge.distance_from(state.position) - settings.capsule_radius
        room -= max(0.0, state.velocity.dot(edge.normal)) * lag(settings)
        # The last of the way is left to `brake`, so that the stick still turns the body there.
        allowed = max(arrival_speed(room, settings.acceleration), creep_speed(settings))
        wanted = _held_back(settings, edge, wanted, allowed)
    return wanted


def _held_back(settings: Settings, edge: Edge, velocity: Vector, allowed: float) -> Vector:
    """With no more than the `allowed` speed towards the edge."""
    outward = velocity.dot(edge.normal)
    if outward <= allowed:
        return velocity
    if angle_between(velocity, edge.normal) < settings.edge_stop_angle:
        return velocity * (allowed / outward)
    return velocity - edge.normal * (outward - allowed)


def less_what_walls_took(drive: Vector, moved: Moved, velocity: Vector) -> Vector:
    """A body with inertia would otherwise have to brake from a speed that it no longer has."""
    for push in moved.pushes:
        normal = flat(push.normal).normalized()
        asked, made = -drive.dot(normal), max(0.0, -velocity.dot(normal))
        if made < asked * _STOPPED:
            drive = drive + normal * (asked - made)
    return drive


def guarded_launch(context: CharacterContext, start: Vector, launch: Vector) -> Vector | None:
    """Off a low drop: slowed, if it would carry on over a deep one. None if nothing helps."""
    shares = _DRIFTS if launch.z > 0.0 else (*_DRIFTS, 0.0)  # a hop on the spot gets nowhere
    launches = (flat(launch) * share + UP * launch.z for share in shares)
    return next((each for each in launches if comes_down_safely(context, start, each)), None)


def comes_down_safely(context: CharacterContext, position: Vector, velocity: Vector) -> bool:
    """With ground under both feet, and no lower than a jump would be aimed."""
    settings, capsule = context.settings, context.capsule
    deepest = min(settings.gap_drop, settings.fatal_fall or math.inf)
    lowest = position.z - max(deepest, settings.auto_drop_height + capsule.step_height)
    for _ in range(_MOST_FORESEEN):
        travel, velocity = ballistic(velocity, settings.gravity, _FORESEEN_STEP)
        position, contact, _ = capsule.fly(position, travel)
        if position.z < lowest:
            return False
        if contact:
            above = position + UP * capsule.step_height
            return capsule.ground(above, above.z - lowest) is not None
    return True
