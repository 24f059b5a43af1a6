"""Fits a jump down to the edge ahead."""

import math
from collections.abc import Iterable

from mathutils import Vector

from ..geometry import FORWARD, ZERO, angle_between, at_height, heading, progress
from ..motion.matching import Approach, Finish, match
from ..motion.stage import open_ground
from ..world.edges import Edge
from .actions import Mirror, Trigger
from .character import Body
from .inputs import STEP
from .pinning import Pinner
from .plan import Placement, Plan, anchored
from .state import State

_HOP_HEIGHT = 0.15  # at size 1


def first_drop(body: Body, state: State, edges: Iterable[Edge]) -> Plan | None:
    return next(filter(None, (_plan_drop(body, state, edge) for edge in edges)), None)


def _plan_drop(body: Body, state: State, edge: Edge) -> Plan | None:
    """The take-off, which ends at the lip. The fall after it is ordinary flight."""
    settings, facing = body.settings, heading(state.yaw)
    angle = angle_between(facing, edge.normal)
    fitting = (
        action
        for action in body.character.triggered_by(Trigger.DROP)
        if action.variants and action.height.holds(edge.drop)
    )
    action = next(fitting, None)
    if action is None or angle > settings.jump_down_angle:
        return None
    distance = max(0.0, edge.distance_from(state.position)) / math.cos(angle)
    lip = at_height(state.position + facing * distance, edge.lip.z)
    ahead = (lip + facing * (settings.capsule_radius * share) for share in (0, 1, 2))
    if any(body.capsule.overlaps(point) for point in ahead):
        return None

    placement = Placement(state.position, state.yaw)
    track = body.track(action.clip_for(min(edge.drop, 1e6)), action.mirror is Mirror.ALWAYS)
    finish = placement.to_stage(lip)
    stage = open_ground(ZERO, finish)
    drift = settings.run_speed * settings.jump_down_drift
    velocity = placement.direction_to_stage(state.velocity)
    approach = Approach(ZERO, velocity, 0.0, turns=False)
    path = match(track, stage, (), approach, Finish(finish, drift), STEP)
    haste = progress(velocity.dot(FORWARD), 0.0, settings.run_speed)
    hop = math.sqrt(2 * settings.gravity * _HOP_HEIGHT * settings.size)
    return Plan(
        action,
        track.clip,
        anchored(body.world, edge.collider, placement),
        stage,
        path,
        Pinner(body.capsule, placement, stage, track, path).pins((), haste, action.blend_time),
        action.blend_time,
        Vector((0.0, drift, hop)),
    )
