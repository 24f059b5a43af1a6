"""Fits a take-off to the edge ahead. Ordinary flight follows it."""

import math

from mathutils import Vector

from ...animation.matching import MatchEnd, MatchStart, match
from ...animation.obstacle_proxy import open_ground
from ...collision.edges import Edge
from ...geometry import (
    ANGLE_SLACK,
    FAR,
    ZERO,
    Placement,
    angle_between,
    at_height,
    flat,
    heading,
    progress,
)
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.pinning import Pinner
from ...sim.plan import Plan, anchored
from ...sim.state import State
from ...sim.stride import is_mirrored, is_running

_RUN_UP = 0.7  # metres at size 1: nearer to the lip than this, the running clip has no room
_HURRY = 0.6  # how much faster a take-off plays from a full run


def lip_ahead(context: CharacterContext, state: State, edge: Edge) -> Vector | None:
    """Where the character's own line crosses the edge, if it faces it with nothing in the way."""
    settings, facing = context.settings, heading(state.yaw)
    angle = angle_between(facing, edge.normal)
    if angle > settings.jump_down_angle + ANGLE_SLACK:
        return None
    distance = max(0.0, edge.distance_from(state.position)) / math.cos(angle)
    lip = at_height(state.position + facing * distance, edge.lip.z)
    way = [state.position.lerp(lip, share) for share in (0.33, 0.67)]
    way += [lip + facing * (settings.capsule_radius * share) for share in (0, 1, 2)]
    return None if any(context.capsule.overlaps(point) for point in way) else lip


def fit_take_off(
    context: CharacterContext, state: State, action: Action, edge: Edge, lip: Vector, launch: Vector
) -> Plan:
    placement = Placement(state.position, state.yaw)
    has_run_up = flat(lip - state.position).length >= _RUN_UP * context.settings.size
    running = has_run_up and is_running(context, state.velocity)
    clip = action.clip_for(min(edge.drop, FAR), running)
    track = context.track(clip, is_mirrored(context, state, action, clip))
    finish, launch = placement.to_local(lip), placement.direction_to_local(launch)
    proxy = open_ground(ZERO, finish)
    velocity = placement.direction_to_local(state.velocity)
    haste = progress(velocity.y, 0.0, context.settings.run_speed)
    hurry = _HURRY / 3 if running else _HURRY
    approach = MatchStart(ZERO, velocity, 0.0, turns=False, rate=1.0 + hurry * haste)
    path = match(track, proxy, (), approach, MatchEnd(finish, launch.y), STEP)
    pinner = Pinner(context.capsule, placement, proxy, track, path)
    pins = pinner.pins((), haste, action.blend_time) if context.posed else ()
    anchor = anchored(context.world, edge.collider, placement)
    return Plan(action, track.clip, anchor, proxy, path, pins, action.blend_time, launch)
