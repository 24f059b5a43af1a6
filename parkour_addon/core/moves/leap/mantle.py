"""With Jump held, a body that falls short of a top gets its hands on it and climbs up."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from mathutils import Vector

from ...collision.obstacle import Obstacle
from ...collision.protocol import NO_CLIMB
from ...geometry import DOWN, UP, at_height, heading, rise_for
from ...refusal import Refusal
from ...rigging.slots import ClipSlot, never
from ...sim.acting import Acting
from ...sim.actions import BAND_SLACK, Action, Band, Conditions, Finish
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.fixture import HALF_WIDTH, Block, Extent, Fixture, Pace
from ...sim.inputs import STEP, Inputs
from ...sim.move import Cue, Move, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal
from ...sim.state import Start
from ..air.aiming import HANDS_UP
from ..air.bounds import (
    flights_of,
    last_step_above,
    reach_of_feet,
)
from ..hang.entries import Catch, caught_from
from ..obstacle.bounds import has_a_free_top
from ..obstacle.fitting import fit_to_obstacle
from ..obstacle.refusals import obstacle_refusal, top_refusal
from ..obstacle.slots import CLIMB_UP
from ..over.from_the_ground import perch_on
from .settings import LeapSettings, tuning

AIR_MANTLE = replace(
    CLIMB_UP,
    id="AIR_MANTLE",
    tooltip="Catching a top in mid-air, and climbing onto it",
    phrases=("air mantle", "catch climb"),
    priority=CLIMB_UP.priority + 2,
    looks_like=never,
)

# Metres at size 1.
_HIGHEST = 2.0  # over the feet, whatever the band
_STRIDE = 0.08  # between the rays that look for a top: less than the thinnest
_AIMED_SHORT = 0.1  # how far inside its limits an attempt aims
_FIXTURE_WALL, _FIXTURE_TOP = 0.4, 1.6


class AirMantle(Move):
    id = "AIR_MANTLE"
    description = "In the air with Jump held, at a top whose height over the feet fits"
    trigger_family = TriggerFamily.OBSTACLES
    starts_from = frozenset({Cue.IN_THE_AIR})
    fields = frozenset({"height", "obstacle_tag", "mirror", "control_delay", "windows"})
    clip_slots: tuple[ClipSlot, ...] = (AIR_MANTLE,)
    traversal = Traversal(is_aimed=False, mark=Mark.FRONT, family=Family.OVER)
    hints = ()
    settings = LeapSettings
    follows_others = True

    def relevant(self, action: Conditions) -> Conditions:
        return replace(super().relevant(action), finish=Finish.ON_TOP)

    def evaluate(self, situation: Situation) -> Start | None:
        context, state, settings = situation.context, situation.state, tuning(situation.settings)
        if not state.held.jump or state.mode.bound_for is not None:
            return None
        actions = context.character.triggered_by(self.id)
        if not actions or not self._sees_a_top(situation, _heights(context, actions)):
            return None
        found = context.scanner.scan(
            state.position, heading(state.yaw), settings.mantle_reach
        ).obstacle
        if found is None or obstacle_refusal(context, found) or _is_for_a_catch(situation, found):
            return None
        obstacle = replace(found, height=found.edge.z - state.position.z)
        is_thin = obstacle.depth < settings.capsule_radius * 2
        ending = perch_on(context, obstacle) if is_thin else None
        for action in actions if ending or not is_thin else ():
            if action.unmet(obstacle.height, tags=obstacle.collider.tags) or top_refusal(
                situation, action, obstacle, settings.balance_width_min
            ):
                continue
            plan = fit_to_obstacle(context, state, action, obstacle, ending)
            if not isinstance(plan, Refusal):
                return Acting(plan).start_from(state)
        return None

    def _sees_a_top(self, situation: Situation, heights: Band) -> bool:
        """One that the flight does not get onto by itself. It costs a few rays, and a scan many."""
        state, capsule, settings = (
            situation.state,
            situation.context.capsule,
            tuning(situation.settings),
        )
        rising = rise_for(settings.gravity, max(0.0, state.velocity.z))
        low, high = max(heights.low, rising), heights.high + BAND_SLACK
        above, facing, stride = (
            state.position + UP * high,
            heading(state.yaw),
            _STRIDE * settings.size,
        )
        count = math.ceil((settings.mantle_reach - capsule.radius) / stride) + 1
        spots = (above + facing * (settings.mantle_reach + stride * (1 - i)) for i in range(count))
        return low < high and any(capsule.world.ray(spot, DOWN, high - low) for spot in spots)

    def candidates(self, site: Site) -> tuple[()]:
        """The jumps' own attempts hold Jump."""
        return ()

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """Each of the other moves' flights, as much higher and further as the hands reach."""
        heights = mantle_heights(context)
        return [_with_a_mantle(context, each, heights) for each in flights_of(context) if heights]

    def extent(self, action: Action, settings: Settings) -> Extent:
        low = max(action.height.low, settings.step_height, settings.jump_height)
        high = min(action.height.high, _HIGHEST * settings.size) + settings.jump_height
        limits = Band(low / settings.size + _AIMED_SHORT, high / settings.size - _AIMED_SHORT / 2)
        return Extent("Height", limits, limits.high - _AIMED_SHORT)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return Fixture(
            (Block((_FIXTURE_WALL, _FIXTURE_WALL + _FIXTURE_TOP), (0.0, extent)),),
            action.tag,
            cue=Inputs(jump=True),
            goal=Vector((0.0, _FIXTURE_WALL + _FIXTURE_TOP / 2, extent)),
            handle=(Vector((HALF_WIDTH, _FIXTURE_WALL, 0.0)), UP),
        )


def _is_for_a_catch(situation: Situation, obstacle: Obstacle) -> bool:
    """Jump alone asks for the hold that the body is falling to, and the stick for the top."""
    context, position = situation.context, situation.state.position
    if situation.wanted.dot(obstacle.normal) < 0.0 or not context.character.first_playable(
        Catch.id
    ):
        return False
    feet = at_height(position, obstacle.edge.z - HANDS_UP * context.settings.size)
    return caught_from(situation, feet) is not None


def mantle_heights(context: CharacterContext) -> Band | None:
    """Over the feet, of the tops that this character can mantle; None if it has no mantle."""
    actions = context.character.playable(AirMantle.id)
    return _heights(context, actions) if actions else None


def _heights(context: CharacterContext, actions: list[Action]) -> Band:
    low, high = min(a.height.low for a in actions), max(a.height.high for a in actions)
    return Band(max(low, context.settings.step_height), min(high, _HIGHEST * context.settings.size))


def _farthest(context: CharacterContext, flight: Flight, rise: float, heights: Band) -> float:
    """A dive that is too high yet to have its hands free gets them free by touching the edge."""
    if rise - heights.high > flight.hands_free:
        radius = context.capsule.radius
        return last_step_above(context, flight, rise - radius) + radius + flight.speed * STEP
    reach = tuning(context.settings).mantle_reach
    return max(0.0, last_step_above(context, flight, rise - heights.high)) + reach


def _with_a_mantle(context: CharacterContext, landing: Envelope, heights: Band) -> Envelope:
    settings, flight = tuning(context.settings), landing.flight
    assert flight is not None
    feet, flown = reach_of_feet(context, flight)
    spans = np.maximum(flown, 0.0) + settings.mantle_reach
    short, spare = _AIMED_SHORT * settings.size, landing.spare

    def lowered(crossing: Crossing) -> Crossing:
        """To where the feet have to get."""
        spot = crossing.edge - crossing.facing * (settings.mantle_reach - short)
        spot.z -= heights.high - short
        return crossing._replace(end=crossing.end._replace(position=spot), edge=spot)

    def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
        for attempt in landing.attempts(runway, lowered(crossing), thorough):
            script = attempt.script and attempt.script._replace(wall=crossing.facing)
            yield attempt._replace(catches=True, script=script)

    def holds_for(context: CharacterContext, crossing: Crossing) -> bool:
        """There has to be an edge on this side of the top, and room on it."""
        capsule, contact = context.capsule, crossing.end.contact
        if contact is None or contact.collider is None or contact.collider.has_tag(NO_CLIMB):
            return False
        before = crossing.edge - crossing.facing * capsule.radius + UP * capsule.step_height
        if crossing.end.is_low or capsule.ground(before, capsule.step_height + heights.low):
            return False
        if crossing.span > _farthest(context, flight, crossing.rise, heights):
            return False
        is_flown = landing.allows(context, lowered(crossing))
        return is_flown and has_a_free_top(context, crossing)

    return replace(
        landing,
        rises=feet + heights.high,
        spans=spans,
        attempts=attempts,
        holds_for=holds_for,
        explain=None,
        spare=spare and (lambda context, crossing: spare(context, lowered(crossing))),
    )
