"""Fits an action to the opening under an obstacle, so that its clip is low while it passes."""

import math
from dataclasses import replace

from mathutils import Vector

from ...animation.humanoid import FEET
from ...animation.limb_colliders import trunk_spheres
from ...animation.matching import MatchEnd, MatchGoal, MatchStart, grounded, match
from ...animation.momentum import Ends
from ...animation.obstacle_proxy import open_ground
from ...animation.track import Track
from ...arrays import true_spans
from ...collision.obstacle import Obstacle
from ...collision.openings import Opening
from ...geometry import (
    FORWARD,
    Placement,
    heading,
    lerp,
    progress,
    shortest_turn,
    yaw_of,
)
from ...refusal import Refusal, Rule
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.entry import entry_into
from ...sim.inputs import STEP
from ...sim.plan import Pinner, Plan, anchored
from ...sim.state import State
from ...sim.stride import is_mirrored, is_running
from .fitting import CLEAR_BEYOND, match_goal, path_blocker, running_on
from .openings import trunk_tops

_HEAD_MARGIN = 0.05  # metres at size 1, kept between the trunk and a face while the body is upright
_ONLY_FORWARD = Vector((0.0, 1.0, 0.0))  # a goal's weights


def fit_under(
    context: CharacterContext, state: State, action: Action, obstacle: Obstacle, opening: Opening
) -> Plan | Refusal:
    """The front and far edges of its match windows are on the ground, under the two faces."""

    def refuse(text: str, rule: Rule, needed: float | None = None) -> Refusal:
        return Refusal(
            f"{opening.clearance:.2f} m of clearance; {action.name} {text}",
            rule,
            action=action.name,
            obstacle=obstacle.collider.name,
            measured=needed and opening.clearance,
            limit=needed,
        )

    clip = action.clip_for(opening.clearance, is_running(context, state.velocity))
    mirrored = is_mirrored(context, state, action, clip)
    track = context.track(clip, mirrored, swept=True)
    tops = context.character.cache.get(trunk_tops, track)
    if not (spans := true_spans([top <= opening.clearance for top in tops])):
        return refuse(f"has a clip that needs {min(tops):.2f} m", Rule.CLEARANCE, min(tops))
    down, up = max(spans, key=lambda span: span[1] - span[0])
    down = max(1, min(down, track.last - 2))
    up = max(down + 1, min(up, track.last) - 1)

    capsule, inward = context.capsule, -obstacle.normal
    placement = Placement(obstacle.base, yaw_of(inward))
    position = placement.to_local(state.position)
    ahead, behind = _trunk_reach(track, down, 1.0), _trunk_reach(track, up, -1.0)
    rises_at = max(opening.depth + behind, track.advance[up] - track.advance[down] - ahead)
    nearest = max(rises_at, opening.depth + capsule.radius * CLEAR_BEYOND)
    farthest = max(nearest, rises_at + track.advance[-1] - track.advance[up])
    spots = (FORWARD * lerp(farthest, nearest, share) for share in (0.0, 0.5, 1.0))
    slack = capsule.step_height
    contacts = (capsule.stand(placement.to_world(spot), slack, slack) for spot in spots)
    if math.isinf(opening.depth) or (contact := next(filter(None, contacts), None)) is None:
        return refuse("finds no room to stand up beyond it", Rule.ROOM_BEYOND)

    finish = placement.to_local(contact.position)
    proxy = replace(open_ground(position, finish), depth=opening.depth)
    goals = [match_goal(w, track, proxy, finish, 0.0) for w in action.windows_as_played(mirrored)]
    # Without windows, the hips are matched to where the body has to be down, and may rise again.
    for first, last, hips in () if goals else ((down - 1, down, -ahead), (down, up, rises_at)):
        foot = FORWARD * (hips + track.contact_from_hips(FEET[1], last).y)
        goals.append(MatchGoal(FEET[1], first, last, foot, proxy.floor, _ONLY_FORWARD))
    speed = max(0.0, state.velocity.dot(heading(state.yaw)))
    velocity = placement.direction_to_local(state.velocity)
    start = MatchStart(position, velocity, shortest_turn(placement.yaw, state.yaw), turns=True)
    path = match(track, proxy, goals, start, MatchEnd(finish, speed), STEP)
    if blocker := path_blocker(context, placement, track, path, on_the_floor=True):
        return refuse(f"finds no room on the way: the body would hit '{blocker.name}'", Rule.PATH)
    ends = Ends(entry_into(context, state, placement), FORWARD * speed, runs_on=True)
    path = context.weighed(track, path, ends)
    path = grounded(path, proxy, context.settings.size)
    blend_time = min(action.blend_time, path.time_of(goals[0].end))
    haste, pinner = (
        progress(speed, 0.0, context.settings.run_speed),
        Pinner(capsule, placement, proxy, track, path),
    )
    pins = pinner.pins(goals, haste, ends.entry) if context.posed else ()
    anchor = anchored(context.world, contact.collider, placement)
    return Plan(
        action, track.clip, anchor, None, path, pins, blend_time, running_on(path, FORWARD * speed)
    )


def _trunk_reach(track: Track, sample: int, sign: float) -> float:
    """How far the trunk reaches from the hips, forwards (1) or backwards (-1)."""
    hips, spheres = track.hips[sample], trunk_spheres(track.figures[sample])
    reach: float = max((at.y - hips.y) * sign + radius for at, radius in spheres)
    return reach + _HEAD_MARGIN * track.skeleton.size
