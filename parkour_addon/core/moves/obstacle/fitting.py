"""Fits an action to a scanned obstacle."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mathutils import Vector

from ...animation.clip import Clip
from ...animation.humanoid import LIMBS
from ...animation.matching import MatchEnd, MatchGoal, MatchStart, RootPath, grounded, match
from ...animation.momentum import Ends
from ...animation.obstacle_proxy import ObstacleProxy, Plane
from ...animation.track import Track
from ...animation.windows import MatchTarget, Window
from ...collision.capsule import GroundContact
from ...collision.obstacle import Obstacle
from ...collision.protocol import Collider, ground_or_end, ray_between
from ...geometry import (
    FORWARD,
    UP,
    ZERO,
    Placement,
    at_height,
    clamp,
    flat,
    heading,
    progress,
    right_of,
    shortest_turn,
    yaw_of,
    yaw_rotation,
)
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Finish, Mirror
from ...sim.context import CharacterContext
from ...sim.entry import entry_into
from ...sim.inputs import STEP
from ...sim.mode import AIR
from ...sim.plan import BLEND_SHARE, Pinner, Plan, anchored
from ...sim.state import State
from ...sim.stride import is_mirrored, is_running
from ...sim.variety import counted

# Lengths for a character of size 1.
_ELBOW_ROOM = 0.35  # kept between the body's line and the end of the edge
_LONGEST_FENCE = 15.0
_TRUNK_RADIUS, _TRUNK_SECONDS = 0.08, 0.05
_RUN_UP = 1.0
_QUICKEST_BLEND = 0.16  # seconds: any quicker, and a leg would whip out of its stride
_SLOWEST_RUN_UP, _RUN_UP_SECONDS = 2.0, 0.15
_HURRY = 0.2  # how much faster a move plays from a full run
# A runner covers this many seconds' more ground than a clip that was made from standing.
_CARRY_SECONDS = {Finish.ON_TOP: 0.05, Finish.BEYOND: 0.19}
_CARRY_OVER_SECONDS = 0.045  # the part of it spent crossing the top
_CARRY_OUT_SECONDS = 0.05  # the part of it spent after the landing
_LANDING_SECONDS = 0.18  # from the first touch to the end of a vault
_KEPT_IN_A_VAULT, _KEPT_IN_A_JUMP, _KEPT_IN_A_CLIMB = 0.66, 0.44, 0.3  # of a runner's speed
_DEAD_CENTRE = 0.01  # metres at size 1
CLEAR_BEYOND, _CLEAR_ON_TOP = 1.5, 0.8  # in radii, from an edge to the nearest finish
_BEFORE_LANDING = 0.15  # metres at size 1: a limb that only passes stays short of the finish


class Ending(NamedTuple):
    """Of a move that does not run on from the most natural place. It is in world space."""

    feet: Vector
    velocity: Vector
    ground: GroundContact  # under the feet, however far


def fit_to_obstacle(
    context: CharacterContext,
    state: State,
    action: Action,
    obstacle: Obstacle,
    ending: Ending | None = None,
) -> Plan | Refusal:
    """A runner who is too close for the running form, or has no room for it, gets the other."""
    has_run_up = flat(obstacle.edge - state.position).length >= _RUN_UP * context.settings.size
    standing = action.clip_for(obstacle.height)
    has_run_up &= state.name != AIR
    clip = action.clip_for(obstacle.height, has_run_up and is_running(context, state.velocity))
    outcome = _plan_clip(context, state, action, clip, obstacle, ending)
    if isinstance(outcome, Refusal) and clip is not standing:
        return _plan_clip(context, state, action, standing, obstacle, ending)
    return outcome


def _plan_clip(
    context: CharacterContext,
    state: State,
    action: Action,
    clip: Clip,
    obstacle: Obstacle,
    ending: Ending | None,
) -> Plan | Refusal:
    size = context.settings.size
    mirrored = _is_mirrored(context, state, action, clip, obstacle)
    track = context.track(clip, mirrored, swept=True)
    windows = action.windows_as_played(mirrored)
    placement = placement_on(obstacle, size)
    position = placement.to_local(state.position)
    yaw = shortest_turn(placement.yaw, state.yaw)
    if not action.turn_to_obstacle:  # offsets then run along the character's own line
        windows = [_foreshortened(window, math.cos(yaw)) for window in windows]
    # A catch stops the flight, so no speed is carried onto a top that may be small.
    run = ZERO if state.name == AIR else flat(state.velocity)
    speed = max(0.0, run.dot(heading(state.yaw)))
    haste = progress(speed, 0.0, context.settings.run_speed)

    # A clip with a run-up of its own is hurried and stretched only by the speed beyond that.
    surplus = clamp(speed - _run_up_speed(track), 0.0, context.settings.run_speed)
    natural = _natural_finish(track, windows, obstacle.depth)
    distance = natural + surplus * _CARRY_SECONDS[action.finish]
    is_running_vault = action.finish is Finish.BEYOND and not ending and _run_up_speed(track) > 0.0
    if is_running_vault:  # a higher one is longer in the air, and so lands further off
        fall = math.sqrt(2 * obstacle.height / context.settings.gravity)
        distance = max(distance, speed * _KEPT_IN_A_VAULT * (fall + _LANDING_SECONDS))
    drifts = [0.0] if action.turn_to_obstacle else [-math.tan(yaw), 0.0]
    blocker: Collider | None = None
    finishes = _finishes(context, action, obstacle, placement, position, distance, drifts)
    exit_velocity = ending and placement.direction_to_local(ending.velocity)
    for drift, contact in [(0.0, ending.ground)] if ending else finishes:
        feet = placement.to_local(ending.feet if ending else contact.position)
        finish = MatchEnd(feet, speed if exit_velocity is None else exit_velocity.y)
        carried = clamp((finish.position.y - natural) / _CARRY_SECONDS[action.finish], 0.0, speed)
        proxy = _proxy(context, state, obstacle, placement, contact)
        goals = [match_goal(window, track, proxy, finish.position, carried) for window in windows]
        approach = MatchStart(
            position,
            placement.direction_to_local(run),
            yaw,
            action.turn_to_obstacle,
            drift,
            1.0 + _HURRY * surplus / context.settings.run_speed,
        )
        path = match(track, proxy, goals, approach, finish, STEP)
        if blocker := path_blocker(context, placement, track, path):
            continue
        leaves = heading(path.moments[-1].yaw) * speed if exit_velocity is None else exit_velocity
        kept = _speeds_kept(track, action, approach.velocity.y, runs_on=not ending)
        entry, crosses = entry_into(context, state, placement), proxy if is_running_vault else None
        ends = Ends(entry, leaves, not ending, *kept, crosses=crosses)
        path = grounded(context.weighed(track, path, ends), proxy, size)
        first_goal = path.time_of(goals[0].end) if goals else path.duration
        take_off = next((start for start, _ in path.flights if start), math.inf)
        blend_time = min(
            action.blend_time, first_goal * BLEND_SHARE, max(take_off, _QUICKEST_BLEND)
        )
        pinner = Pinner(context.capsule, placement, proxy, track, path)
        return Plan(
            action,
            track.clip,
            anchored(context.world, obstacle.collider, placement),
            proxy,
            path,
            pinner.pins(goals, haste, ends.entry) if context.posed else (),
            blend_time,
            leaves if ending else running_on(path, leaves),
        )
    return _no_room(action, obstacle, blocker)


def _speeds_kept(track: Track, action: Action, speed: float, runs_on: bool) -> tuple[float, float]:
    """Of a runner's speed: the least forwards, and the least upwards while the hands pull."""
    if not _run_up_speed(track):
        return -math.inf, -math.inf
    if runs_on and action.finish is Finish.BEYOND:
        return _KEPT_IN_A_VAULT * speed, -math.inf
    if runs_on and not track.on_hands.any():
        return _KEPT_IN_A_JUMP * speed, -math.inf
    return -math.inf, _KEPT_IN_A_CLIMB * speed


def running_on(path: RootPath, wanted: Vector) -> Vector:
    """As much of the `wanted` velocity as the body has gathered by the end of the path."""
    way = wanted.normalized()
    return way * clamp((path.exit_velocity or wanted).dot(way), 0.0, wanted.length)


def path_blocker(
    context: CharacterContext,
    placement: Placement,
    track: Track,
    path: RootPath,
    on_the_floor: bool = False,
) -> Collider | None:
    """What the pelvis, the chest or the head would hit. A body `on_the_floor` may touch that."""
    world, radius = context.world.trees, _TRUNK_RADIUS * context.settings.size
    floor, trunks = placement.origin.z + context.capsule.step_height, []
    for sample in (*range(path.first, track.last, max(1, track.index(_TRUNK_SECONDS))), track.last):
        moment = path.moment_of(sample)
        hips, turn = placement.to_world(moment.hips), yaw_rotation(placement.yaw + moment.yaw)
        trunks.append([hips + turn @ point for point in track.trunk_from_hips(sample)])
    for before, after in pairwise(trunks):
        for start, end in zip(before, after, strict=True):
            met = world.nearest(end, radius) or ray_between(world, start, end)
            if met and not (on_the_floor and met.point.z < floor):
                return met.collider
    return None


def _run_up_speed(track: Track) -> float:
    sample = max(1, track.index(_RUN_UP_SECONDS))
    speed = (track.advance[sample] - track.advance[0]) / track.times[sample]
    return speed if speed > _SLOWEST_RUN_UP * track.skeleton.size else 0.0


def _is_mirrored(
    context: CharacterContext, state: State, action: Action, clip: Clip, obstacle: Obstacle
) -> bool:
    if action.mirror is not Mirror.LEFT_HALF:
        return is_mirrored(context, state, action, clip)
    limit = _LONGEST_FENCE * context.settings.size
    left = context.scanner.edge_length(obstacle, -1.0, limit)
    if left >= limit <= context.scanner.edge_length(obstacle, 1.0, limit):
        return counted(state, action.name)[1] % 2 == 1  # too long to have halves
    margin = _DEAD_CENTRE * context.settings.size  # dead centre counts as the right half
    return (
        left < limit
        and context.scanner.edge_length(obstacle, 1.0, left + 2 * margin) > left + margin
    )


def _foreshortened(window: Window, share: float) -> Window:
    side, forward, up = window.offset[:]
    return window._replace(offset=Vector((side, forward * share, up)))


def placement_on(obstacle: Obstacle, size: float) -> Placement:
    """On the edge where the scanner met it, moved in from a corner to leave room for the limbs."""
    room = min(_ELBOW_ROOM * size, (obstacle.room_left + obstacle.room_right) / 2)
    shift = clamp(0.0, room - obstacle.room_left, obstacle.room_right - room)
    origin = obstacle.edge + right_of(-obstacle.normal) * shift
    height = Plane(obstacle.edge, obstacle.top_normal).height_at(origin)
    return Placement(at_height(origin, height), yaw_of(-obstacle.normal))


def _natural_finish(track: Track, windows: list[Window], depth: float) -> float:
    """How far past the front edge the clip would end if nothing stretched it."""
    for window in reversed(windows):
        if window.target is not MatchTarget.LANDING:
            edge = depth if window.target is MatchTarget.FAR_EDGE and math.isfinite(depth) else 0.0
            limb = track.contacts[window.limb][window.samples(track)[1]]
            return edge + window.offset.y + track.advance[-1] - limb.y
    return 0.0


def _finishes(
    context: CharacterContext,
    action: Action,
    obstacle: Obstacle,
    placement: Placement,
    start: Vector,
    distance: float,
    drifts: list[float],
) -> Iterator[tuple[float, GroundContact]]:
    """Places with room to end the move, the most natural first."""
    capsule, radius = context.capsule, context.settings.capsule_radius
    beyond = action.finish is Finish.BEYOND
    if beyond:
        nearest = obstacle.depth + radius * CLEAR_BEYOND
        farthest = max(distance, nearest + radius)
    else:
        nearest = radius * _CLEAR_ON_TOP
        farthest = clamp(distance, nearest, max(nearest, obstacle.depth - radius))
    top = Plane(ZERO, placement.direction_to_local(obstacle.top_normal))
    for drift in drifts:
        for share in (0.0, 0.35, 0.7, 1.0):
            forward = farthest + (nearest - farthest) * share
            spot = Vector((start.x + drift * (forward - start.y) if drift else 0.0, forward, 0.0))
            if beyond:
                contact = context.scanner.contact_beyond(obstacle, placement.to_world(spot))
            else:
                point = placement.to_world(at_height(spot, top.height_at(spot)))
                contact = capsule.stand(point, capsule.step_height, capsule.step_height)
            if contact and (not drift or _is_on_edge(obstacle, start, drift, radius)):
                yield drift, contact


def _is_on_edge(obstacle: Obstacle, start: Vector, drift: float, radius: float) -> bool:
    """Whether a straight line from `start` crosses the edge with room for both feet."""
    return min(obstacle.room_left, obstacle.room_right) >= radius + abs(start.x - drift * start.y)


def _proxy(
    context: CharacterContext,
    state: State,
    obstacle: Obstacle,
    placement: Placement,
    finish: GroundContact,
) -> ObstacleProxy:
    def plane(point: Vector, normal: Vector) -> Plane:
        return Plane(placement.to_local(point), placement.direction_to_local(normal))

    floor, feet = context.capsule.support(state.position, state.position.z), state.position
    if state.name == AIR:
        floor, feet = None, ground_or_end(context.world.trees, feet, context.capsule.height)
    return ObstacleProxy(
        floor=plane(feet, floor.normal if floor else UP),
        top=plane(placement.origin, obstacle.top_normal),
        front=Plane(ZERO, (UP * obstacle.lean - FORWARD).normalized()),
        landing=plane(finish.position, finish.normal),
        depth=obstacle.depth,
    )


def match_goal(
    window: Window, track: Track, proxy: ObstacleProxy, finish: Vector, speed: float
) -> MatchGoal:
    point, surface, passes = window.offset.copy(), proxy.top, False
    if window.target in (MatchTarget.FRONT_EDGE, MatchTarget.HOLD):
        point = window.on_top(proxy.depth)
    elif window.target is MatchTarget.FAR_EDGE and math.isfinite(proxy.depth):
        point = window.on_top(proxy.depth)
        if passes := not window.weights.z:  # only passing, so it can pass further on
            point.y = min(
                point.y + speed * _CARRY_OVER_SECONDS,
                finish.y - _BEFORE_LANDING * track.skeleton.size,
            )
    else:
        point, surface = point + flat(finish), proxy.landing
        point.y -= speed * _CARRY_OUT_SECONDS
    limb = LIMBS[window.limb]
    return MatchGoal(limb, *window.samples(track), point, surface, window.weights, passes)


def _no_room(action: Action, obstacle: Obstacle, blocker: Collider | None) -> Refusal:
    if blocker:
        text, rule = f"no room on the way: the body would hit '{blocker.name}'", Rule.PATH
    elif action.finish is Finish.BEYOND:
        text, rule = "no ground with room for the body beyond it", Rule.ROOM_BEYOND
    else:
        text, rule = "no room for the body on top", Rule.ROOM_ON_TOP
    text = f"{obstacle.height:.2f} m high; {action.name} finds {text}"
    return Refusal(text, rule, action=action.name, obstacle=obstacle.collider.name)
