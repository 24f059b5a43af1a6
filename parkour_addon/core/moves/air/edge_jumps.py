"""Fits a take-off to the edge ahead: a jump across the gap, or down. Ordinary flight follows."""

import math
from collections.abc import Iterable
from dataclasses import replace

from mathutils import Vector

from ...animation.matching import MatchEnd, MatchStart, match
from ...animation.obstacle_proxy import open_ground
from ...collision.edges import Edge
from ...collision.probe import Probe
from ...geometry import UP, ZERO, Placement, angle_between, at_height, flat, heading, progress
from ...sim.actions import Action, Trigger
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.pinning import Pinner
from ...sim.plan import Homing, Plan, anchored
from ...sim.state import State
from ...sim.stride import is_mirrored, is_running
from ...sim.travel import find_edges

_HOP_HEIGHT, _RUN_UP = 0.15, 0.7  # at size 1
_HURRY = 0.6  # how much faster a take-off plays from a full run


def leap_from_edge(body: CharacterContext, state: State, probe: Probe | None = None) -> Plan | None:
    """What a press of Jump does at an edge. A runner sees it from further back."""
    probe, facing = probe or Probe(body.world), heading(state.yaw)
    lead = max(0.0, state.velocity.dot(facing)) * body.settings.scan_lead
    edges = find_edges(body, state, facing, probe)
    edges = edges or (find_edges(body, state, facing, probe, lead) if lead else [])
    across = (_plan_gap_jump(body, state, edge, probe) for edge in edges[:1])
    return next(filter(None, across), None) or first_drop(body, state, edges)


def first_drop(body: CharacterContext, state: State, edges: Iterable[Edge]) -> Plan | None:
    return next(filter(None, (_plan_drop(body, state, edge) for edge in edges)), None)


def _plan_drop(body: CharacterContext, state: State, edge: Edge) -> Plan | None:
    settings = body.settings
    fitting = (
        action
        for action in body.character.triggered_by(Trigger.DROP)
        if action.variants and action.height.holds(edge.drop)
    )
    if (action := next(fitting, None)) is None or (lip := _lip(body, state, edge)) is None:
        return None
    hop = math.sqrt(2 * settings.gravity * _HOP_HEIGHT * settings.size)
    drift = heading(state.yaw) * (settings.run_speed * settings.jump_down_drift)
    return _take_off(body, state, action, edge, lip, drift + UP * hop)


def _plan_gap_jump(body: CharacterContext, state: State, edge: Edge, probe: Probe) -> Plan | None:
    action = body.character.first_playable(Trigger.GAP)
    if action is None or (lip := _lip(body, state, edge)) is None:
        return None
    far_edge = body.gaps.far_edge(probe, lip, heading(state.yaw))
    if far_edge is None or (arc := body.gaps.arc(lip, far_edge)) is None:
        return None
    plan = _take_off(body, state, action, edge, lip, arc.velocity)
    footing = body.capsule.support(arc.landing, arc.landing.z) if body.world.has_movers else None
    landing = anchored(body.world, footing and footing.collider, Placement(arc.landing, 0.0))
    if plan.anchor.back is None and landing.back is None:
        return plan
    seconds = flat(arc.landing - lip).length / flat(arc.velocity).length
    return replace(plan, homing=Homing(landing, seconds))


def _lip(body: CharacterContext, state: State, edge: Edge) -> Vector | None:
    """Where the character's own line crosses the edge, if it faces it with nothing in the way."""
    settings, facing = body.settings, heading(state.yaw)
    angle = angle_between(facing, edge.normal)
    if angle > settings.jump_down_angle + 1e-4:
        return None
    distance = max(0.0, edge.distance_from(state.position)) / math.cos(angle)
    lip = at_height(state.position + facing * distance, edge.lip.z)
    way = [state.position.lerp(lip, share) for share in (0.33, 0.67)]
    way += [lip + facing * (settings.capsule_radius * share) for share in (0, 1, 2)]
    return None if any(body.capsule.overlaps(point) for point in way) else lip


def _take_off(
    body: CharacterContext, state: State, action: Action, edge: Edge, lip: Vector, launch: Vector
) -> Plan:
    placement = Placement(state.position, state.yaw)
    has_run_up = flat(lip - state.position).length >= _RUN_UP * body.settings.size
    running = has_run_up and is_running(body, state.velocity)
    clip = action.clip_for(min(edge.drop, 1e6), running)
    track = body.track(clip, is_mirrored(body, state, action, clip))
    finish, launch = placement.to_stage(lip), placement.direction_to_stage(launch)
    stage = open_ground(ZERO, finish)
    velocity = placement.direction_to_stage(state.velocity)
    haste = progress(velocity.y, 0.0, body.settings.run_speed)
    hurry = _HURRY / 3 if running else _HURRY
    approach = MatchStart(ZERO, velocity, 0.0, turns=False, rate=1.0 + hurry * haste)
    path = match(track, stage, (), approach, MatchEnd(finish, launch.y), STEP)
    pinner = Pinner(body.capsule, placement, stage, track, path)
    pins = pinner.pins((), haste, action.blend_time) if body.posed else ()
    anchor = anchored(body.world, edge.collider, placement)
    return Plan(action, track.clip, anchor, stage, path, pins, action.blend_time, launch)
