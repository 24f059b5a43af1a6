"""What Jump does at an obstacle that is too thin to stand on, or too deep to vault on one hand."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from mathutils import Vector

from ...collision.obstacle import Obstacle
from ...features.narrow_tops import Descent, descent_from
from ...geometry import FORWARD, UP, ZERO, at_height, clamp, flat, heading
from ...refusal import Refusal, Rule, too_askew, too_slow
from ...rigging.slots import ClipSlot
from ...sim.acting import Acting
from ...sim.actions import SPEED_SLACK, Action, Band, Conditions, Finish
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import (
    BEHIND_START,
    HALF_WIDTH,
    Block,
    Fixture,
    MetricsFamily,
    Pace,
    lane,
)
from ...sim.move import Outcome, Situation
from ...sim.settings import Settings
from ...sim.site import Attempt, Site
from ...sim.state import State
from ..air.mode import Airborne
from ..obstacle.bounds import at_a_run, has_a_free_top, obstacle_envelopes
from ..obstacle.fitting import Ending, fit_to_obstacle, placement_on
from ..obstacle.move import ObstacleMove
from ..obstacle.refusals import BY_BANDS, action_refusal, any_band_fits, nearness, top_refusal
from ..obstacle.slots import slot_onto
from . import slots
from .fixtures import THIN
from .settings import OverSettings, tuning

# Metres at size 1.
_HEAVY_DROP = 1.0  # from where the body lets go: a longer fall ends in a crouch
_DECK = 3.2  # the height of a roof in a fixture: too high to climb down from
_KONG_RUN_UP, _TABLE = 1.0, 1.0


@dataclass(frozen=True)
class Descending(Acting):
    """It ends in the air behind a wall, so the rest of the way down is a real fall."""

    descent: Descent

    def handed_over(self, context: CharacterContext, state: State) -> State:
        flight = falling_from(context, self.descent, state.velocity)
        return state._replace(mode=replace(flight, was_flying=True))


def falling_from(context: CharacterContext, descent: Descent, velocity: Vector) -> Airborne:
    is_far = descent.feet.z - descent.ground.position.z > _HEAVY_DROP * context.settings.size
    return Airborne(flat(velocity), flat(velocity), steers=False, lands_heavily=is_far)


def perch_on(context: CharacterContext, obstacle: Obstacle) -> Ending | None:
    """At rest on the middle of its top."""
    capsule, placement = context.capsule, placement_on(obstacle, context.settings.size)
    middle = placement.to_world(FORWARD * (obstacle.depth / 2))
    contact = capsule.stand(middle, capsule.step_height, capsule.step_height)
    return contact and Ending(contact.position, ZERO, contact)


def descent_behind(context: CharacterContext, obstacle: Obstacle) -> Descent | None:
    settings = tuning(context.settings)
    if obstacle.far_edge is None:
        return None
    far_edge = placement_on(obstacle, settings.size).to_world(FORWARD * obstacle.depth)
    far_edge = at_height(far_edge, max(far_edge.z, obstacle.far_edge.z))
    deepest = min(settings.climb_over_drop, settings.fatal_fall or math.inf)
    return descent_from(context.capsule, far_edge, -obstacle.normal, deepest, settings.size)


class _Special(ObstacleMove):
    """An obstacle move with rules of its own, and one kind of finish."""

    finish: Finish
    fields = frozenset({"height", "depth", "obstacle_tag", "mirror", "control_delay", "windows"})
    settings = OverSettings
    chart, is_in_first_export = None, False

    def evaluate(self, situation: Situation) -> Outcome:
        """Where its bands do not fit, it leaves the refusal to the plain actions."""
        character, found = situation.context.character, situation.scan.obstacle
        if found is None or not (actions := character.triggered_by(self.id)):
            return None
        if not any_band_fits(actions, found) and character.triggered_by(ObstacleMove.id):
            return None
        outcome, earlier = super().evaluate(situation), situation.refusal
        if isinstance(outcome, Refusal) and outcome.rule is Rule.NO_ACTION and earlier:
            return outcome if earlier.rule is Rule.NO_ACTION else None
        if not isinstance(outcome, Refusal) or earlier is None or earlier.rule in BY_BANDS:
            return outcome
        return outcome if nearness(outcome) > nearness(earlier) else None

    def relevant(self, action: Conditions) -> Conditions:
        return replace(super().relevant(action), finish=self.finish, clearance=Band())

    def slot_for(self, action: Conditions) -> ClipSlot:
        return self.clip_slots[0]

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """Holding Jump at a wall has been tried already."""
        return iter(())

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        """The plain actions' walls and boxes show what else takes them."""
        return iter(())


class ClimbOver(_Special):
    id = "CLIMB_OVER"
    description = "Jump at a thin wall with safe ground behind it"
    clip_slots = (slots.CLIMB_OVER,)
    finish = Finish.BEYOND

    def refusal(self, situation: Situation, action: Action, obstacle: Obstacle) -> Refusal | None:
        if refusal := action_refusal(situation, action, obstacle):
            return refusal
        if descent_behind(situation.context, obstacle):
            return None
        limit = tuning(situation.settings).climb_over_drop
        text = f"{obstacle.height:.2f} m high; {action.name} finds no ground with room for the body"
        text += f" up to {limit:.2f} m below its top"
        return Refusal(text, Rule.ROOM_BEYOND, action=action.name, obstacle=obstacle.collider.name)

    def fitted(self, situation: Situation, action: Action, obstacle: Obstacle) -> Acting | Refusal:
        descent = descent_behind(situation.context, obstacle)
        assert descent is not None
        plan = fit_to_obstacle(
            situation.context, situation.state, action, obstacle, Ending(*descent)
        )
        return plan if isinstance(plan, Refusal) else Descending(plan, descent)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        actions = context.character.playable(self.id)
        lowest = min((action.height.low for action in actions), default=0.0)
        return obstacle_envelopes(
            context, actions, tuning(context.settings).climb_over_drop - lowest
        )


class Perch(_Special):
    id = "PERCH"
    description = "Jump at a thin obstacle with no safe ground behind it; it ends on top"
    clip_slots = (slot_onto(0.0),)
    finish = Finish.ON_TOP

    def refusal(self, situation: Situation, action: Action, obstacle: Obstacle) -> Refusal | None:
        context, name = situation.context, obstacle.collider.name
        least = max(action.depth.low, context.settings.balance_width_min)
        refusal = action_refusal(situation, action, obstacle)
        if refusal := refusal or top_refusal(situation, action, obstacle, least):
            return refusal
        if obstacle.far_edge is None:
            text = f"Too deep to see across; {action.name} takes only thin tops"
            return Refusal(text, Rule.DEPTH, action=action.name, obstacle=name)
        if self._is_for_crossing(situation, obstacle):
            text = (
                f"{obstacle.height:.2f} m high, with safe ground behind; {action.name} needs none"
            )
            return Refusal(text, Rule.NO_ACTION, action=action.name, obstacle=name)
        return None

    def _is_for_crossing(self, situation: Situation, obstacle: Obstacle) -> bool:
        """What is too low for any vault is hopped by a press, and stepped on while Jump is held."""
        actions = situation.context.character.triggered_by(ObstacleMove.id)
        lowest = min((a.height.low for a in actions if a.finish is Finish.BEYOND), default=0.0)
        if obstacle.height < lowest and situation.state.jump_wait <= 0.0:
            return False
        return obstacle.landing is not None

    def fitted(self, situation: Situation, action: Action, obstacle: Obstacle) -> Acting | Refusal:
        if (ending := perch_on(situation.context, obstacle)) is None:
            text = f"{obstacle.height:.2f} m high; {action.name} finds no room for the body on top"
            name = obstacle.collider.name
            return Refusal(text, Rule.ROOM_ON_TOP, action=action.name, obstacle=name)
        plan = fit_to_obstacle(situation.context, situation.state, action, obstacle, ending)
        return plan if isinstance(plan, Refusal) else Acting(plan)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        envelopes = obstacle_envelopes(context, context.character.playable(self.id))
        return [replace(each, holds_for=has_a_free_top) for each in envelopes]

    def slot_for(self, action: Conditions) -> ClipSlot:
        return ObstacleMove.slot_for(self, action)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        """A parapet at the edge of a roof."""
        front, size = pace.run_up, settings.size
        back = front + clamp(THIN, *(end / size for end in action.depth))
        roof = Block((-BEHIND_START, front), (0.0, _DECK), is_tested=False)
        return Fixture(
            (Block((front, back), (0.0, _DECK + extent)), roof),
            action.tag,
            start=UP * _DECK,
            lead_in=pace.inputs,
            cue=pace.inputs._replace(jump=True),
            mark=FORWARD * (front - settings.scan_reach / size),
            goal=Vector((0.0, (front + back) / 2, _DECK + extent)),
            handle=(Vector((HALF_WIDTH, front, _DECK)), UP),
        )


class KongVault(_Special):
    id = "KONG_VAULT"
    description = "Running square at a deep, low obstacle, if Kong Vault is on"
    clip_slots = (slots.KONG,)
    finish = Finish.BEYOND
    is_approached = False

    def is_on(self, settings: Settings) -> bool:
        return tuning(settings).kong_vault

    def evaluate(self, situation: Situation) -> Outcome:
        if not self.is_on(situation.settings):
            return None
        return (
            super().evaluate(situation) if situation.scan.obstacle else self.early_start(situation)
        )

    def refusal(self, situation: Situation, action: Action, obstacle: Obstacle) -> Refusal | None:
        settings, state = tuning(situation.settings), situation.state
        name = obstacle.collider.name
        if not self.is_on(settings):
            text = f"{action.name} is off; turn on Kong Vault under Freerunning"
            return Refusal(text, action=action.name, obstacle=name)
        if refusal := action_refusal(situation, action, obstacle):
            return refusal
        if refusal := too_askew(obstacle.approach, settings.kong_angle, name, action.name):
            return refusal
        if (speed := state.velocity.dot(heading(state.yaw))) < settings.kong_speed - SPEED_SLACK:
            return too_slow(speed, settings.kong_speed, name, action.name)
        return None

    def candidates(self, site: Site) -> Iterator[Attempt]:
        settings = site.context.settings
        actions = site.context.character.playable(self.id) if self.is_on(settings) else []
        for wall in site.walls:
            if wall.obstacle and any_band_fits(actions, wall.obstacle):
                yield from site.run_up(wall, _KONG_RUN_UP * settings.scan_reach)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        actions = context.character.playable(self.id) if self.is_on(context.settings) else []
        return [replace(each, attempts=at_a_run) for each in obstacle_envelopes(context, actions)]

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        depth = clamp(_TABLE * settings.size, *action.depth)
        table = replace(action, depth=Band(depth, depth))
        fixture = super().fixture(table, settings, extent, Pace.RUNNING)
        return fixture._replace(settings={"kong_vault": True})

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        size = character.settings.size

        def build(height: float, depth: float) -> Fixture:
            table = Block((0.0, depth), (0.0, height), lane(size))
            return Fixture((table,), goal=FORWARD * depth)

        for action in character.triggered_by(self.id)[:1] if self.is_on(character.settings) else ():
            height, marks = (
                clamp(_TABLE * size, *action.height),
                (min(action.depth.high, _DECK * size),),
            )
            yield MetricsFamily(
                "Thin Things", "Table", "Too deep", partial(build, height), marks, searched=marks[0]
            )
