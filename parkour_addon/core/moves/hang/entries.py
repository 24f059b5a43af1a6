"""Ways onto the climb network: a grab from below, a catch in the air, and a drop from above."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from mathutils import Vector

from ...features.hang import Hang
from ...features.network import ClimbPoint
from ...geometry import (
    ANGLE_SLACK,
    FORWARD,
    NEGLIGIBLE,
    UP,
    angle_between,
    ballistic,
    clamp,
    flat,
    heading,
    right_of,
)
from ...refusal import Refusal, Rule, way_blocked
from ...rigging.slots import ClipSlot
from ...sim.actions import BAND_SLACK, Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.fixture import Extent, Fixture, MetricsFamily, Pace
from ...sim.inputs import Inputs
from ...sim.mode import GROUND, NavNode
from ...sim.move import Cue, KeyHint, Outcome, Situation, TriggerFamily, first_start
from ...sim.settings import Settings
from ...sim.site import SAME_WAY, Attempt, Mark, Script, Site, Traversal
from ...sim.state import Start
from ..air.aiming import HANDS_UP, aim_of
from ..air.bounds import (
    flights_of,
    last_step_above,
    reach_of_feet,
)
from ..air.jump import is_in_reach
from ..air.mode import is_fatal
from . import slots
from .climbing import WallMove, shimmies_from
from .fitting import fit_climb
from .fixtures import USUAL_LEDGE, hold_family, ledge_fixture, ledge_top
from .mode import Hanging

# Metres at size 1.
SEEN_ABOVE = 1.5  # a hold this far out of reach is still worth explaining
CATCH_HEIGHT, CATCH_REACH, CATCH_RADIUS = 0.4, 0.7, 0.9  # up or down, ahead, and all round
HIGHEST_CATCH = HANDS_UP + CATCH_HEIGHT  # over the feet
_EARLIEST, _REACHING_SECONDS = 1.0, 0.21  # the most fall, and the time, that a catch foresees
_RAISED_HANDS = 2.0  # the lowest hold that a catch is previewed at
_UNDER_THE_APEX = 0.05  # of the hold that it is usually previewed at

_SEEN_BELOW = 0.8  # of the lowest grab: a point this low is still worth explaining
_STANDS = (0.65, 0.45, 0.9)  # of the reach: how far from the point a body stands, to try it
_ASIDE = (0.4, -0.4, 0.8, -0.8)  # of the reach
_ENTER_EVERY = 3  # shimmies between two tries of the same way onto a ledge


class Entry(WallMove):
    """From the ground, to the first point in range that lets it."""

    trigger_family = TriggerFamily.INTO_A_HANG
    button: str
    outward: float  # 1 if it faces along the point's normal as it begins, and -1 if against
    stands: tuple[float, ...] = _STANDS

    @abstractmethod
    def is_placed(self, context: CharacterContext, position: Vector, point: ClimbPoint) -> bool:
        """Whether a body here is on the right side of the point, and near enough."""

    def attempts(self, runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
        point, reach = crossing.end, runway.context.settings.grab_reach
        facing = point.normal * self.outward
        for aside in _ASIDE if thorough else (0.0,):
            beside = point.position + right_of(facing) * (aside * reach)
            origin = runway.stand(
                crossing.start, (beside - facing * (reach * e) for e in self.stands)
            )
            yield Attempt(origin, facing, self.button, self.button == "jump", steers=False)
        across = flat(crossing.lip - point.position).dot(point.normal)
        if not thorough and across > reach * _STANDS[0]:
            # Over a gap, it is in reach only from the very edge.
            settings = runway.context.settings
            mark = crossing.lip + facing * min(0.0, across - reach)
            origin = runway.stand(crossing.start, [crossing.lip - facing * (reach / 2)])
            script = Script(
                aim_of(runway.context, crossing), mark, settings.walk_speed, is_fitted=True
            )
            yield Attempt(origin, facing, self.button, script=script)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """Only at the points that no neighbour leads to."""
        context, position, network = site.context, site.node.position, site.context.network
        reach, covered = context.settings.grab_reach, site.notes.setdefault(self.id, set())
        highest = math.hypot(context.settings.grab_height_max + reach / 2, reach)
        faced: list[Vector] = []
        for index in network.near(position, highest) if site.node.contact else ():
            point = network.points[index]
            if flat(position - point.position).length > reach:
                continue
            # The controller takes the nearest point that it can, so one try speaks for the rest.
            is_tried = any(point.normal.dot(other) > SAME_WAY for other in faced)
            if is_tried or not self.is_placed(context, position, point):
                continue
            if isinstance(context.climbing.hang(point), Hang):
                faced.append(point.normal)
            if index in covered:
                continue
            facing = point.normal * self.outward
            yield Attempt(site.node, facing, self.button, self.button == "jump", steers=False)
            if end := site.last_end:
                arrival = index if end.point is None or end.rail else end.point
                normal = network.points[arrival].normal
                beside = shimmies_from(site, arrival, _ENTER_EVERY)
                covered |= {i for i in beside if network.points[i].normal.dot(normal) > SAME_WAY}


class Grab(Entry):
    id = "GRAB"
    description = "Jump on the ground, under a climb point"
    starts_from = frozenset({Cue.JUMP_HELD})
    clip_slots = (slots.GRAB, slots.HANG_BRACED, slots.HANG_FREE)
    traversal = Traversal(pace=2.5, mark=Mark.HOLD)
    button, outward = "jump", -1.0

    def is_placed(self, context: CharacterContext, position: Vector, point: ClimbPoint) -> bool:
        away, reach = (
            position - point.position,
            context.settings.grab_reach + context.capsule.tolerance,
        )
        return (
            0.0 <= away.dot(point.normal) <= reach
            and abs(away.dot(right_of(point.normal))) <= reach
            and -away.z >= context.settings.grab_height_min * _SEEN_BELOW
        )

    def evaluate(self, situation: Situation) -> Outcome:
        """Tries the point nearest to the lowest grab first."""
        context, state, settings = situation.context, situation.state, situation.settings
        span = settings.grab_height_max - settings.grab_height_min + SEEN_ABOVE * settings.size
        return first_start(
            self._grab(situation, index)
            for index in context.network.near(state.position + UP * settings.grab_height_min, span)
            if self.is_placed(context, state.position, context.network.points[index])
            and _is_faced(situation, index)
        )

    def _grab(self, situation: Situation, index: int) -> Start | Refusal:
        context, position = situation.context, situation.state.position
        point = context.network.points[index]
        band = grab_heights(context.settings)
        if not band.holds(height := point.position.z - position.z):
            text = f"'{point.name}' is {height:.2f} m up; a grab allows {band}"
            limit = band.nearest_end(height)
            return Refusal(text, Rule.HEIGHT, obstacle=point.name, measured=height, limit=limit)
        if isinstance(hang := context.climbing.hang(point), Refusal):
            return hang
        if not context.climbing.clear_grab(position, hang):
            text = f"The way up to '{point.name}' is blocked"
            return Refusal(text, Rule.PATH, obstacle=point.name)
        return fit_climb(situation, self, Hanging(index, hang, pause=context.settings.grab_pause))

    def reach(self, context: CharacterContext) -> list[Envelope]:
        settings = context.settings
        span = math.hypot(settings.grab_reach, settings.grab_reach) + context.capsule.radius
        band = settings.grab_height_min, settings.grab_height_max
        envelope = Envelope.box(span, *band, self.attempts, to_hold=True)
        return [envelope] if context.character.first_playable(self.id) else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        size = settings.size
        limits = Band(settings.grab_height_min / size, settings.grab_height_max / size)
        return Extent("Height", limits, clamp(USUAL_LEDGE, *limits))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return ledge_fixture(extent, Inputs(jump=True))

    def metrics(self, character: Character) -> list[MetricsFamily]:
        return [hold_family(character.settings)]


class DropToHang(Entry):
    id = "DROP_TO_HANG"
    description = "Drop on top of a ledge, near a climb point"
    starts_from = frozenset({Cue.ON_FOOT})
    clip_slots: tuple[ClipSlot, ...] = (slots.DROP_TO_HANG,)
    traversal = Traversal(pace=1.5)
    hints: tuple[KeyHint, ...] = (KeyHint(GROUND, "Drop", "drop"),)
    button, outward = "drop", 1.0

    def is_placed(self, context: CharacterContext, position: Vector, point: ClimbPoint) -> bool:
        away = position - point.position
        slope = flat(away).length + context.capsule.step_height
        return abs(away.z) <= slope / 2 and away.dot(point.normal) < context.capsule.radius

    def evaluate(self, situation: Situation) -> Outcome:
        if not situation.state.presses.drop:
            return None
        context, position = situation.context, situation.state.position
        points, facing = context.network.points, heading(situation.state.yaw)
        near = context.network.near(position, context.settings.drop_to_hang_reach + BAND_SLACK)
        if situation.state.mode.is_guided:  # a beam has points on both sides
            near.sort(key=lambda index: points[index].normal.dot(facing) < -SAME_WAY / 2)
        placed = (index for index in near if self.is_placed(context, position, points[index]))
        return first_start(self.lower(situation, index) for index in placed)

    def lower(self, situation: Situation, index: int) -> Outcome:
        context, point = situation.context, situation.context.network.points[index]
        if isinstance(hang := context.climbing.hang(point), Refusal):
            return hang
        position, depth = situation.state.position, math.inf
        if isinstance(top := context.climbing.top(hang), Refusal):
            thin = context.climbing.narrow_top(hang)
            if isinstance(thin, Refusal) or thin.perch is None:
                return top
            if abs(thin.perch.position.z - position.z) > context.capsule.step_height / 2:
                return top
            top, depth = thin.perch, thin.depth
        if context.capsule.overlaps_between(position, top.position):
            return way_blocked(point.name)
        return fit_climb(situation, self, Hanging(index, hang, pause=math.inf), depth=depth)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        span = context.settings.drop_to_hang_reach
        rise = (span + context.capsule.step_height) / 2
        envelope = Envelope.box(span, -rise, rise, self.attempts, to_hold=True)
        return [envelope] if context.character.first_playable(self.id) else []

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        fixture = ledge_fixture(extent, Inputs(drop=True))
        return fixture._replace(start=ledge_top(extent), facing=-FORWARD)


class Catch(WallMove):
    id = "CATCH"
    description = "Passing a climb point in the air, with Jump held"
    trigger_family = TriggerFamily.INTO_A_HANG
    starts_from = frozenset({Cue.IN_THE_AIR})
    clip_slots = (slots.CATCH,)
    # The wall stops a flight with a blow, so a route would sooner walk up to a hold and grab it.
    traversal = Traversal(reluctance=1.5, is_aimed=False, mark=Mark.HOLD)
    follows_others = True

    def evaluate(self, situation: Situation) -> Start | None:
        state = situation.state
        if not state.held.jump and state.mode.bound_for is None:
            return None
        caught = caught_from(situation, state.position)
        if not caught and (feet := _feet_once_reaching(situation)):
            caught = caught_from(situation, feet)
        outcome = caught and fit_climb(situation, self, caught)
        return outcome if isinstance(outcome, Start) else None

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """A standing jump at a point that no grab takes."""
        settings, network = site.context.settings, site.context.network
        highest = settings.jump_height + HIGHEST_CATCH * settings.size
        can_grab = site.context.character.first_playable(Grab.id)
        lowest = settings.grab_height_max if can_grab else settings.grab_height_min
        span = max(0.0, highest - lowest) / 2
        for wall in site.walls:
            if wall.refusal is None or wall.is_dip or is_in_reach(site.context, wall):
                continue
            position = wall.contact.position
            near = network.near(position + UP * (highest - span), span + settings.grab_reach)
            rises = (network.points[index].position.z - position.z for index in near)
            if any(lowest < rise <= highest for rise in rises):
                yield Attempt(NavNode.on(wall.contact), wall.facing, "jump", catches=True)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """Each of the other moves' flights, as far again as the hands reach."""
        can_catch = context.character.first_playable(self.id)
        return [with_a_catch(context, each) for each in flights_of(context)] if can_catch else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        highest = _RAISED_HANDS + settings.jump_height / settings.size
        return Extent("Height", Band(_RAISED_HANDS, highest), highest - _UNDER_THE_APEX)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return ledge_fixture(extent, Inputs(jump=True))


def _feet_once_reaching(situation: Situation) -> Vector | None:
    """A flying body reaches out early, so that its hands are there when the hold is."""
    context, settings, state = situation.context, situation.settings, situation.state
    if state.mode.left_at is None:
        return None
    if state.velocity.z > flat(state.velocity).length:  # on its way up, it has time enough
        return None
    travel = ballistic(state.velocity, settings.gravity, _REACHING_SECONDS)[0]
    travel *= min(1.0, _EARLIEST * settings.size / max(-travel.z, NEGLIGIBLE))
    if not context.network.near(
        state.position + travel + UP * (HANDS_UP * settings.size), CATCH_RADIUS * settings.size
    ):
        return None
    feet, contact, _ = context.capsule.fly(state.position, travel)
    return None if contact or is_fatal(settings, state.mode.left_at - feet.z) else feet


def caught_from(situation: Situation, feet: Vector) -> Hanging | None:
    """The nearest point between the chin and the reach of the hands, of a body with these feet."""
    context, state, size = situation.context, situation.state, situation.settings.size
    hands = feet + UP * (HANDS_UP * size)
    near = context.network.near(hands, CATCH_RADIUS * size)
    for index in (each for each in near if state.held.jump or each == state.mode.bound_for):
        point = context.network.points[index]
        away = hands - point.position
        if (
            0.0 < away.dot(point.normal) <= CATCH_REACH * size
            and abs(away.z) <= CATCH_HEIGHT * size
            and _is_faced(situation, index)
            and isinstance(hang := context.climbing.hang(point), Hang)
            and context.climbing.clear_grab(feet, hang)
        ):
            return Hanging(index, hang, pause=context.settings.grab_pause)
    return None


def grab_heights(settings: Settings) -> Band:
    return Band(settings.grab_height_min, settings.grab_height_max)


def with_a_catch(context: CharacterContext, landing: Envelope) -> Envelope:
    size, flight = context.settings.size, landing.flight
    assert flight is not None
    feet, spans = reach_of_feet(context, flight)
    rises = feet + HIGHEST_CATCH * size
    # The hands reach this far at their highest. Lower down they reach further, but a fall from so
    # much higher has not come as far.
    arm = math.sqrt(CATCH_RADIUS**2 - CATCH_HEIGHT**2) * size

    def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
        return (a._replace(catches=True) for a in landing.attempts(runway, crossing, thorough))

    def holds_for(context: CharacterContext, crossing: Crossing) -> bool:
        """Only what is in front of the hold can catch it."""
        angle = angle_between(flat(crossing.lip - crossing.edge), crossing.end.normal)
        nearest = clamp(angle, math.acos(CATCH_REACH * size / arm), math.pi / 2)
        short = crossing.span - arm * math.cos(angle - nearest)
        lowest = crossing.rise - HIGHEST_CATCH * size
        if short > max(0.0, last_step_above(context, flight, lowest)):
            return False
        lowered = crossing._replace(edge=crossing.edge - UP * (HANDS_UP * size))
        return landing.allows(context, lowered)

    return replace(
        landing,
        rises=rises,
        spans=np.maximum(spans, 0.0) + arm,
        attempts=attempts,
        to_hold=True,
        holds_for=holds_for,
        explain=None,
    )


def _is_faced(situation: Situation, index: int) -> bool:
    """Whether the body faces a point's wall, and has not just let go of it."""
    state, normal = situation.state, situation.context.network.points[index].normal
    angle = angle_between(heading(state.yaw), -normal)
    return angle <= situation.settings.approach_angle + ANGLE_SLACK and not state.just_released(
        index
    )
