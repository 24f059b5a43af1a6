"""A spring backwards off the wall, aimed at a hold or a landing if there is one."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mathutils import Vector

from ...collision.gaps import GapFinder
from ...collision.probe import Probe
from ...geometry import DOWN, FORWARD, UP, ZERO, flat, lift_for, shortest_turn, yaw_of
from ...refusal import Refusal, Rule
from ...rigging.slots import ClipSlot
from ...sim.actions import Action, Band
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.fixture import Block, Extent, Fixture, Pace
from ...sim.inputs import Inputs
from ...sim.mode import HANG
from ...sim.move import Cue, KeyHint, Outcome, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Site, Traversal
from ..air.bounds import landing_envelope
from ..air.mode import Airborne
from ..air.take_off import aimed_flight
from ..hang.climbing import WallMove, from_hang, hanging, shimmies_from
from ..hang.fitting import Standing, fit_climb
from ..hang.fixtures import ledge_fixture
from ..hang.slots import LEAVE_HANG
from .holds import hold_or_landing, holds_ahead
from .settings import LeapSettings, tuning

EJECT = ClipSlot(
    "EJECT",
    "Springing backwards off a wall with a half turn, until the feet have left it",
    ("eject", "hang jump back"),
    priority=LEAVE_HANG.priority + 1,
    passes_for=LEAVE_HANG.looks_like,
    trim=LEAVE_HANG.trim,
)

# Metres at size 1.
_OUT, _BELOW = 0.7, 1.3  # from the hold to the feet, as they leave the wall
_COILED, _PUSH = 0.38, 16.0  # the hips' way from the wall as the legs begin to push; and m/s²
_LOWEST_HOLD = 1.0  # below the one that is left: a lower one is passed over for a landing
_HOLD, _LANDING, _NEAREST = 3.2, 2.5, 1.6  # of a fixture
_EVERY = 3  # shimmies between two tries


def _gaps(context: CharacterContext) -> GapFinder:
    settings = tuning(context.settings)
    return replace(
        context.gaps,
        speed=max(settings.run_speed, settings.eject_speed),
        widest=settings.eject_reach - _OUT * settings.size,
        highest_apex=settings.eject_height,
    )


def _leaving(context: CharacterContext, hold: Vector, outward: Vector) -> Vector:
    return hold + (outward * _OUT + DOWN * _BELOW) * context.settings.size


def _gaps_to_holds(context: CharacterContext) -> GapFinder:
    return replace(_gaps(context), deepest=(_LOWEST_HOLD + _BELOW / 2) * context.settings.size)


class Eject(WallMove):
    id = "EJECT"
    description = "Dodge while hanging, or down and Jump where no link leads down"
    trigger_family = TriggerFamily.OUT_OF_A_HANG
    starts_from = frozenset({Cue.CLIMB})
    clip_slots = (EJECT,)
    traversal = Traversal(reluctance=0.5, flies=True, family=Family.JUMP)
    hints = (KeyHint(HANG, "Eject", "dodge"),)
    settings = LeapSettings
    is_in_first_export = False

    def evaluate(self, situation: Situation) -> Outcome:
        context, state, mode = situation.context, situation.state, hanging(situation)
        is_down = mode.direction(state.held) == (0, -1) and state.jump_wait > 0.0
        is_down = is_down and not any(
            k.direction[1] < 0 for k in context.network.leaving(mode.point)
        )
        if not ((state.presses.dodge or is_down) and context.character.first_playable(self.id)):
            return None
        point, settings = mode.hang.point, tuning(context.settings)
        feet = _leaving(context, point.position, point.normal)
        if not context.capsule.fits(feet):
            needed = _OUT * settings.size + context.capsule.radius
            text = f"No room to eject from '{point.name}': it needs {needed:.2f} m behind"
            return Refusal(text, Rule.PATH, obstacle=point.name)

        gaps = _gaps_to_holds(context), _gaps(context)
        aim = hold_or_landing(context, situation.probe, *gaps, feet, point.normal)
        lift = UP * lift_for(settings.gravity, settings.eject_height)
        velocity = aim.arc.velocity if aim else point.normal * settings.eject_speed + lift
        flight = Airborne(ZERO, ZERO, steers=False)
        if aim:
            flight = aimed_flight(context, point.carrier, feet, aim.arc, aim.collider)
            flight = replace(flight, bound_for=aim.hold)
        veer = shortest_turn(yaw_of(point.normal), yaw_of(velocity))
        leaving = Situation(context, state._replace(released=(mode.point, settings.regrab_delay)))
        run = flat(velocity).length_squared / (2 * _PUSH * settings.size)
        end = Standing(feet, mode.hang.yaw, flight, veer, _COILED * settings.size + run)
        return fit_climb(leaving, self, end, ZERO, velocity)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """Only where there is something to aim at: letting go gets to the ground below."""
        context, node, covered = site.context, site.node, site.notes.setdefault(self.id, set())
        if (
            node.point is None
            or node.point in covered
            or not context.character.first_playable(self.id)
        ):
            return
        feet = _leaving(context, node.position, node.normal)
        holds = holds_ahead(context, _gaps_to_holds(context), feet, node.normal)
        if next(holds, None) is not None or _gaps(context).far_edge(
            Probe(context.world), feet, node.normal
        ):
            yield from_hang(node, "dodge")
        covered |= shimmies_from(site, node.point, _EVERY if site.last_end else 1)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        def attempts(runway: Runway, crossing: Crossing, thorough: bool) -> list[Attempt]:
            return [] if thorough else [from_hang(crossing.start, "dodge")]

        def is_behind(context: CharacterContext, crossing: Crossing) -> bool:
            """It is not steered, so it gets only to what is straight out from the wall."""
            away = flat(crossing.edge - crossing.lip)
            out = away.dot(crossing.start.normal)
            aside = (away - crossing.start.normal * out).length
            return (
                out > 0.0
                and aside <= out * math.tan(settings.leap_angle) + context.capsule.radius * 2
            )

        settings, size = tuning(context.settings), context.settings.size
        lift = lift_for(settings.gravity, settings.eject_height)
        flight = Flight(_gaps(context).speed, lift, _OUT * size, height=-_BELOW * size)
        envelope = landing_envelope(context, flight, attempts, from_hold=True, holds_for=is_behind)
        return [envelope] if context.character.first_playable(self.id) else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        farthest = max(_NEAREST, tuning(settings).eject_reach / settings.size)
        return Extent("Distance", Band(_NEAREST, farthest), max(_NEAREST, farthest * 0.85))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        """The landing is too high to climb to, and the hold is on a block before the wall."""
        wall = ledge_fixture(_HOLD + _BELOW, Inputs(dodge=True))
        face = wall.holds[0].y
        landing = Block((face - extent - _LANDING, face - extent), (0.0, _HOLD))
        step = Block((face - _OUT * 2, face), (0.0, _HOLD - _BELOW), is_tested=False)
        return wall._replace(
            blocks=(*wall.blocks, landing, step),
            start=UP * step.up[1],
            hangs=True,
            goal=Vector((0.0, face - extent - _LANDING / 2, _HOLD)),
            handle=(Vector((landing.across[1], face, _HOLD)), -FORWARD),
        )
