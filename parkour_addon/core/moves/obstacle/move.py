"""Chooses the action for the obstacle ahead, or says why there is none."""

import math
from collections.abc import Iterator
from functools import partial

from mathutils import Vector

from ...collision.obstacle import Obstacle
from ...collision.protocol import tag_key
from ...geometry import FORWARD, UP, ZERO, clamp, heading
from ...refusal import Refusal, Rule
from ...rigging.slots import ClipSlot
from ...sim.acting import Acting
from ...sim.actions import Action, Conditions, Finish
from ...sim.context import Character, CharacterContext, height_of
from ...sim.envelope import Envelope
from ...sim.fixture import (
    HALF_WIDTH,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    height_extent,
    lane,
)
from ...sim.inputs import STEP
from ...sim.move import Cue, HeightChart, Move, Outcome, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal
from ...sim.state import Start
from . import slots
from .bounds import obstacle_envelopes
from .early import is_due, obstacle_to_rise_to
from .fitting import fit_to_obstacle
from .openings import (
    RUN_OUT,
    clearance_extent,
    opening_family,
    opening_fixture,
)
from .refusals import (
    BY_BANDS,
    action_refusal,
    angle_refusal,
    nearness,
    obstacle_refusal,
    top_refusal,
)
from .under import fit_under

# Metres at size 1: how deep an obstacle is built, unless the action's band says otherwise.
_PREVIEW_DEPTHS = {Finish.ON_TOP: 1.6, Finish.BEYOND: 0.3, Finish.UNDER: 0.3}
_LANE_DEPTHS = {Finish.ON_TOP: 2.0, Finish.BEYOND: 0.2, Finish.UNDER: 0.2}


class ObstacleMove(Move):
    id = "OBSTACLE"
    description = "Jump at an obstacle whose height, depth and tag fit"
    trigger_family = TriggerFamily.OBSTACLES
    starts_from = frozenset({Cue.JUMP_HELD})
    fields = frozenset(
        {"height", "depth", "clearance", "obstacle_tag", "finish", "stance"}
        | {"mirror", "turn_to_obstacle", "control_delay", "windows"}
    )
    clip_slots: tuple[ClipSlot, ...] = slots.SLOTS
    traversal = Traversal(is_showpiece=True, mark=Mark.FRONT, family=Family.OVER)
    hints = ()
    chart: HeightChart | None = HeightChart(
        "Obstacles", lambda settings: settings.step_height, is_open_ended=False
    )
    is_approached = meets_obstacles = is_in_first_export = True

    def evaluate(self, situation: Situation) -> Outcome:
        context, state = situation.context, situation.state
        if (obstacle := situation.scan.obstacle) is None:
            if start := self.early_start(situation):
                return start
            beside = context.scanner.glancing_wall(state.position, heading(state.yaw))
            reach = situation.reach()
            nothing = Refusal(
                f"No obstacle within {reach:.2f} m ahead", Rule.NO_OBSTACLE, limit=reach
            )
            return (beside and angle_refusal(context, beside)) or nothing
        if refusal := obstacle_refusal(context, obstacle):
            return refusal
        refusals = []
        for action in context.character.triggered_by(self.id):
            refusal = self.refusal(situation, action, obstacle)
            outcome = refusal or self.fitted(situation, action, obstacle)
            if not isinstance(outcome, Refusal):
                return outcome.start_from(state)
            refusals.append(outcome)
        none = Refusal("The character has no obstacle actions; add some in the Parkour Actions tab")
        refusal = max(refusals, key=nearness, default=none)
        earlier = situation.refusal
        return (
            None
            if earlier and earlier.rule not in BY_BANDS and refusal.rule in BY_BANDS
            else refusal
        )

    def early_start(self, situation: Situation) -> Start | None:
        """Only if this move would take the obstacle anyway, once it was in the scanner's reach."""
        context, state = situation.context, situation.state
        if (obstacle := situation.shared(obstacle_to_rise_to)) is None:
            return None
        fitting = (
            (move, action)
            for move in context.moves.at[Cue.JUMP_HELD]
            if isinstance(move, ObstacleMove)
            for action in context.character.triggered_by(move.id)
            if not move.refusal(situation, action, obstacle)
        )
        move, action = next(fitting, (None, None))
        if move is not self or action is None or not is_due(situation, action, obstacle):
            return None
        outcome = self.fitted(situation, action, obstacle)
        return None if isinstance(outcome, Refusal) else outcome.start_from(state)

    def refusal(self, situation: Situation, action: Action, obstacle: Obstacle) -> Refusal | None:
        """By the rules that need no path."""
        return action_refusal(situation, action, obstacle) or top_refusal(
            situation, action, obstacle
        )

    def fitted(self, situation: Situation, action: Action, obstacle: Obstacle) -> Acting | Refusal:
        context, state = situation.context, situation.state
        if action.finish is Finish.UNDER and (opening := situation.opening(obstacle)):
            plan = fit_under(context, state, action, obstacle, opening)
        else:
            plan = fit_to_obstacle(context, state, action, obstacle)
        return plan if isinstance(plan, Refusal) else Acting(plan)

    def is_coming(self, situation: Situation) -> bool:
        context, obstacle = situation.context, situation.shared(obstacle_coming)
        if obstacle is None or obstacle_refusal(context, obstacle):
            return False
        actions = context.character.triggered_by(self.id)
        return any(self.refusal(situation, action, obstacle) is None for action in actions)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """From further back, and in its running form, an action that is blocked may have room."""
        for wall in site.walls:
            is_blocked = wall.refusal and wall.refusal.rule is Rule.PATH
            if is_blocked and site.is_new(wall, Rule.PATH, sparse=True):
                yield from site.run_up(wall, site.context.settings.scan_reach)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        actions = context.character.playable(self.id)
        return obstacle_envelopes(context, actions)

    def slot_for(self, action: Conditions) -> ClipSlot:
        if action.finish is Finish.UNDER:
            return slots.UNDER
        low, high = action.height
        middle = (low + high) / 2 if math.isfinite(high) else low
        return slots.VAULT if action.finish is Finish.BEYOND else slots.slot_onto(middle)

    def extent(self, action: Action, settings: Settings) -> Extent:
        if action.finish is Finish.UNDER:
            return clearance_extent(settings, action.stance, action.clearance)
        return height_extent(action, settings.step_height, settings.size)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        front, size = pace.run_up, settings.size
        depth = clamp(_PREVIEW_DEPTHS[action.finish], *(end / size for end in action.depth))
        if action.finish is Finish.UNDER:
            solid = opening_fixture(1.0, front, depth, extent)
        else:
            on_top, beyond = Vector((0.0, front + depth / 2, extent)), front + depth + RUN_OUT
            solid = Fixture(
                (
                    Block(
                        (front, front + depth),
                        (min(action.clearance.low / size, extent / 2), extent),
                    ),
                ),
                goal=on_top if action.finish is Finish.ON_TOP else FORWARD * beyond,
                handle=(Vector((HALF_WIDTH, front, 0.0)), UP),
            )
        return solid._replace(
            tag=action.tag,
            lead_in=pace.inputs,
            cue=pace.inputs._replace(jump=True),
            mark=FORWARD * (front - settings.scan_reach / size),
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        """Plain boxes and walls, and one family for each tag or depth that an action asks for."""
        settings, size = character.settings, character.settings.size
        marks: dict[tuple[Finish, str, float], list[float]] = {
            (Finish.ON_TOP, "", _LANE_DEPTHS[Finish.ON_TOP] * size): [settings.step_height],
            (Finish.BEYOND, "", _LANE_DEPTHS[Finish.BEYOND] * size): [],
        }
        spellings = {"": ""}
        for action in character.triggered_by(self.id):
            tag = spellings.setdefault(tag_key(action.tag), action.tag)
            depth = clamp(_LANE_DEPTHS[action.finish] * size, *action.depth)
            if action.finish is Finish.UNDER:
                lowest = max(action.clearance.low, height_of(settings, action.stance))
                yield opening_family(settings, action.name, depth, lowest, Fixture(tag=tag))
                continue
            low, high = action.height
            mark = high if math.isfinite(high) else max(low, settings.step_height) + size
            marks.setdefault((action.finish, tag, depth), []).append(mark)
        for (finish, tag, depth), heights in marks.items():
            title = "Box" if finish is Finish.ON_TOP else "Wall"
            title += f" {depth:.2f} m Deep" if depth != _LANE_DEPTHS[finish] * size else ""
            title += f" Tagged {tag}" if tag else ""
            build = partial(_lane, size, finish, tag, depth)
            yield MetricsFamily(
                "Obstacles", title, "Too high", build, tuple(heights), settings.jump_height
            )


def obstacle_coming(situation: Situation) -> Obstacle | None:
    """What a runner will have in reach before the press of Jump runs out."""
    state = situation.state
    if (reach := situation.reach(state.jump_wait - STEP * 2)) <= situation.reach():
        return None
    return situation.context.scanner.scan(state.position, heading(state.yaw), reach).obstacle


def _lane(size: float, finish: Finish, tag: str, depth: float, height: float) -> Fixture:
    block = Block((0.0, depth), (0.0, height), lane(size))
    return Fixture((block,), tag, goal=UP * height if finish is Finish.ON_TOP else ZERO)
