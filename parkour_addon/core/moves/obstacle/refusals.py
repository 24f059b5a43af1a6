"""Why an action does not take the obstacle that the scanner found."""

import math
from collections.abc import Iterable
from functools import partial

from ...collision.obstacle import Obstacle
from ...collision.protocol import NO_CLIMB
from ...geometry import FAR, UP, angle_between
from ...refusal import Refusal, Rule, too_askew
from ...sim.actions import Action, Band, Finish
from ...sim.context import CharacterContext
from ...sim.move import Situation
from .openings import (
    is_worth_trying,
    opening_refusal,
)

BY_BANDS = (Rule.NO_ACTION, Rule.HEIGHT, Rule.TAG, Rule.DEPTH)  # the action was not meant for it
_RULES_IN_ORDER = list(Rule)
_WIDTH_SLACK = 0.01  # metres at size 1: the scanner finds an edge's ends only this exactly


def nearness(refusal: Refusal) -> tuple[int, float]:
    """The action that passed most rules, and then missed by least, explains best."""
    if refusal.measured is None or refusal.limit is None:
        return _RULES_IN_ORDER.index(refusal.rule), 0.0
    return _RULES_IN_ORDER.index(refusal.rule), -min(
        abs(refusal.measured - refusal.limit), FAR - refusal.limit
    )


def angle_refusal(context: CharacterContext, obstacle: Obstacle) -> Refusal | None:
    return too_askew(obstacle.approach, context.settings.approach_angle, obstacle.collider.name)


def obstacle_refusal(context: CharacterContext, obstacle: Obstacle) -> Refusal | None:
    """The rules that hold for every action."""
    name = obstacle.collider.name
    if obstacle.collider.has_tag(NO_CLIMB):
        return Refusal(f"'{name}' has the tag {NO_CLIMB}", Rule.NO_CLIMB, obstacle=name)
    if refusal := angle_refusal(context, obstacle):
        return refusal
    if not context.capsule.can_stand_on(obstacle.top_normal):
        slope = math.degrees(angle_between(obstacle.top_normal, UP))
        limit = math.degrees(context.settings.slope_limit)
        text = f"Too steep: the top slopes {slope:.0f}°; actions allow up to {limit:.0f}°"
        return Refusal(text, Rule.SLOPE, obstacle=name, measured=slope, limit=limit)
    return None


def action_refusal(situation: Situation, action: Action, obstacle: Obstacle) -> Refusal | None:
    def refuse(
        text: str, rule: Rule, measured: float | None = None, limit: float | None = None
    ) -> Refusal:
        name = obstacle.collider.name
        return Refusal(
            text, rule, action=action.name, obstacle=name, measured=measured, limit=limit
        )

    def outside(band: Band, value: float, rule: Rule, words: str) -> Refusal:
        return refuse(f"{words}; {action.name} allows {band}", rule, value, band.nearest_end(value))

    height, depth, settings = obstacle.height, obstacle.depth, situation.settings
    goes_under = action.finish is Finish.UNDER
    opening = situation.opening(obstacle) if goes_under or action.clearance != Band() else None
    if goes_under and opening and opening.leads_through and is_worth_trying(settings, opening):
        return opening_refusal(situation.context, action, action.stance, obstacle, opening)
    if goes_under:
        return refuse(f"No way under it; {action.name} needs an opening", Rule.NO_ACTION)
    clearance = opening.clearance if opening else 0.0
    high = f"{height:.2f} m high" if math.isfinite(height) else "Too high: no top in sight"
    unmet = action.unmet(height, depth, obstacle.collider.tags, clearance)
    if math.isinf(height) or unmet is Rule.HEIGHT:
        return outside(action.height, height, Rule.HEIGHT, high)
    if unmet is Rule.CLEARANCE:
        return outside(
            action.clearance, clearance, unmet, f"{high} with {clearance:.2f} m of clearance"
        )
    if unmet is Rule.TAG:
        own = " and ".join(obstacle.collider.tags) or "none"
        return refuse(
            f"{high}; {action.name} needs the tag {action.tag}, and it has {own}", Rule.TAG
        )
    if unmet is Rule.DEPTH:
        deep = f"{depth:.2f} m deep" if math.isfinite(depth) else "too deep to see across"
        return outside(action.depth, depth, Rule.DEPTH, f"{high} and {deep}")
    if unmet is Rule.CLIP:
        return refuse(f"{high}; {action.name} fits, but its clip is missing", Rule.CLIP)
    width, needed = obstacle.room_left + obstacle.room_right, settings.capsule_radius * 2
    if not Band(needed).holds(width + _WIDTH_SLACK * settings.size):
        text = f"{high} but {width:.2f} m wide; {action.name} needs {needed:.2f} m of room"
        return refuse(text, Rule.WIDTH, width, needed)
    return None


def top_refusal(
    situation: Situation, action: Action, obstacle: Obstacle, least_depth: float | None = None
) -> Refusal | None:
    """Why there is no room to end on top. Without `least_depth`, it must hold the whole body."""
    if action.finish is not Finish.ON_TOP:
        return None
    settings, high = situation.settings, f"{obstacle.height:.2f} m high"
    refuse = partial(Refusal, action=action.name, obstacle=obstacle.collider.name)
    depth, needed = obstacle.depth, least_depth or settings.capsule_radius * 2
    if not Band(needed).holds(depth):
        text = f"{high} but {depth:.2f} m deep; {action.name} needs {needed:.2f} m of room on top"
        return refuse(text, Rule.ROOM_ON_TOP, measured=depth, limit=needed)
    room, needed = obstacle.room_above, settings.capsule_height
    if not Band(needed).holds(room):
        text = f"{high} with {room:.2f} m of headroom; {action.name} needs {needed:.2f} m"
        return refuse(text, Rule.HEADROOM, measured=room, limit=needed)
    return None


def any_band_fits(actions: Iterable[Action], obstacle: Obstacle) -> bool:
    measures = obstacle.height, obstacle.depth, obstacle.collider.tags
    return any(not each.unmet(*measures) for each in actions)
