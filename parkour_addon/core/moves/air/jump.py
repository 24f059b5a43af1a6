"""The free jump, and the jumps of every kind that are worth trying at an edge."""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np
from mathutils import Vector

from ...collision.probe import Probe
from ...collision.protocol import ray_between
from ...geometry import UP, ballistic, flat, lift_for, yaw_rotation
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Mirror
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Envelope
from ...sim.fixture import Block, Fixture, Pace, top_speed
from ...sim.inputs import STEP
from ...sim.mode import GROUND, NavNode
from ...sim.move import Cue, KeyHint, Move, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Brink, Family, Mark, Site, Traversal, Wall
from ...sim.state import Start
from ...sim.stride import is_mirrored, is_running, is_standing
from ...sim.travel import is_low
from ...sim.variety import counted
from . import slots
from .aiming import Leaps, is_guarded_edge, is_open_edge
from .bounds import guarded_flight, landing_envelope, running_flight
from .mode import Airborne, is_fatal

ACROSS, OFF, FREE = "across", "off", "free"

_ASKEW = tuple(yaw_rotation(math.radians(angle)) for angle in (-22, 22, -44, 44))
_ARC_SECONDS = (0.4, 0.6, 0.8, 1.0, 1.3, 1.6, 2.0, 3.0)  # the corners of a free jump's outline
_LEAP_EARLY = 0.2  # seconds before the edge; any later, Jump would be a drop
_STOREY = 3  # in steps: ground whose heights round to the same storey is much the same to land on

_NEXT_PUSH = 0.36  # of a stride: a foot that is nearly off the ground leaves the push to the other

_CRATE = (1.5, 3.5)  # metres at size 1, to the right and ahead
_CRATE_SHARE = 0.75  # of the jump's height
_HOP_RUN_UP = 1.3  # in scanner reaches: from further back than the scanner sees a standing body


def edge_attempts(site: Site) -> dict[str, list[Attempt]]:
    """By the kind of jump that each is meant to start."""
    found: dict[str, list[Attempt]] = {ACROSS: [], OFF: [], FREE: []}
    for brink in site.brinks:
        for kind, attempt in _attempts(site, brink):
            found[kind].append(attempt)
    return found


def _attempts(site: Site, brink: Brink) -> Iterator[tuple[str, Attempt]]:
    context, settings, (contact, facing, edge) = site.context, site.context.settings, brink
    is_guarded = settings.edge_guard and not is_low(settings, edge)
    leap = Attempt(NavNode.on(contact), facing, "jump", running=not settings.edge_guard)
    across, below = _landing_across(context, brink), _storey(context, edge.lip.z - edge.drop)
    can_jump_down = is_guarded and below is not None
    if site.is_new(brink, (is_guarded, below, across)):
        if not is_guarded:
            yield OFF, leap._replace(button="", running=True)
        if across is not None or can_jump_down:
            yield OFF if across is None else ACROSS, leap._replace(catches=True)
    if not site.is_new(brink, (below, across), sparse=True):
        return
    seen = {across}
    for askew in (turn @ facing for turn in _ASKEW):
        other = _landing_across(context, brink._replace(facing=askew))
        if other not in seen and (other is not None or can_jump_down):
            seen.add(other)
            yield OFF if other is None else ACROSS, leap._replace(facing=askew)
    if settings.edge_guard and _first_met(context, brink) not in (None, below, across):
        lead = settings.edge_reach + settings.run_speed * settings.scan_lead
        yield from ((FREE, attempt) for attempt in site.run_up(brink, lead))


def _landing_across(context: CharacterContext, brink: Brink) -> int | None:
    """The storey of a gap jump's far side."""
    position, facing = brink.contact.position, brink.facing
    run = max(0.0, brink.edge.distance_from(position)) / facing.dot(brink.edge.normal)
    far = context.gaps.far_edge(Probe(context.world), position + facing * run, facing)
    return None if far is None else _storey(context, far.z)


def _first_met(context: CharacterContext, brink: Brink) -> int | None:
    """The storey at which a long free jump first meets the level."""
    settings = context.settings
    launch = brink.facing * settings.run_speed + UP * lift_for(
        settings.gravity, settings.jump_height
    )
    last = brink.contact.position + UP * context.capsule.radius
    start = last - flat(launch) * _LEAP_EARLY
    for seconds in _ARC_SECONDS:
        here = start + ballistic(launch, settings.gravity, seconds)[0]
        if hit := ray_between(context.world, last, here):
            return _storey(context, hit.point.z)
        last = here
    return None


def _storey(context: CharacterContext, height: float) -> int | None:
    storey = height / (context.capsule.step_height * _STOREY)
    return round(storey) if math.isfinite(storey) else None


class FreeJump(Move):
    id = "JUMP"
    description = "A free jump; the clip plays as the body rises"
    trigger_family = TriggerFamily.JUMPS
    starts_from = frozenset({Cue.FREE_JUMP, Cue.LATE_JUMP})
    fields = frozenset({"mirror"})
    clip_slots = (slots.JUMP, slots.FALL, slots.LAND)
    traversal = Traversal(
        1.5, is_aimed=False, mark=Mark.LIP, set_back=1.05, flies=True, family=Family.JUMP
    )
    hints = (KeyHint(GROUND, "Jump", "jump"),)
    needs_action = False
    is_approached = follows_others = is_in_first_export = True

    def evaluate(self, situation: Situation) -> Start:
        context, state, settings = situation.context, situation.state, situation.settings
        momentum, lift = flat(state.velocity), lift_for(settings.gravity, settings.jump_height)
        action = context.character.first_playable(self.id)
        later = state._replace(stride=state.stride._replace(phase=state.stride.phase + _NEXT_PUSH))
        mirrored = bool(action and is_mirrored(context, later, action, action.clip_for(0.0)))
        state, repeat = counted(state, self.id)
        if action and action.mirror is Mirror.READY_FOOT and is_standing(context, state.stride):
            mirrored = repeat % 2 == 1  # both feet are ready
        mode = Airborne(
            momentum,
            state.mode.drive,
            take_off=action,
            mirrored=mirrored,
            repeat=repeat,
            running=is_running(context, momentum),
            pushes_off=state.mode.contact is not None,
        )
        state = state._replace(velocity=momentum + UP * lift, mode=mode).with_event("jump")
        return Start(self.id, state, action)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """Onto or over what no action takes, and across what no gap jump does."""
        for wall in site.walls:
            is_open = wall.refusal is None or (not wall.is_dip and is_in_reach(site.context, wall))
            if is_open and not wall.is_crossed and site.is_new(wall, wall.rise, sparse=True):
                yield Attempt(NavNode.on(wall.contact), wall.facing, "jump", catches=True)
                yield from site.run_up(wall, site.context.settings.scan_reach * _HOP_RUN_UP)
        yield from site.shared(edge_attempts)[FREE]

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """The edge guard lets no one run off, so where it works there is no grace time."""
        settings, speed = context.settings, top_speed(context.settings)
        lift = lift_for(settings.gravity, settings.jump_height)
        leaps = Leaps("jump", lift, speed, settings.jump_grace)
        flight = running_flight(
            context, speed, lift, max(0.0, settings.jump_grace - STEP / 2) // STEP * STEP
        )

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            if is_fatal(settings, drop := -crossing.rise):
                limit, name = settings.fatal_fall, crossing.start.name
                text = f"The drop is {drop:.2f} m; a fall of over {limit:.2f} is fatal"
                return Refusal(text, Rule.FALL, obstacle=name, measured=drop, limit=limit)
            is_guarded = is_guarded_edge(context, crossing)
            if not (is_guarded or is_open_edge(context, crossing)):
                return None
            if is_guarded and -settings.gap_drop <= crossing.rise <= settings.gap_apex:
                others = context.moves.at[Cue.JUMP_PRESSED]
                if any(context.character.can_use(move.id) for move in others):
                    return None
            action = context.character.first_playable(self.id)
            limit = (punctual if is_guarded else late).reach(np.array([crossing.rise]))[0]
            name = action.name if action else self.label
            return gap_refusal(crossing, name, float(limit)) if limit < crossing.span else None

        bound = partial(landing_envelope, context, attempts=leaps, is_ruled=False)
        punctual = bound(guarded_flight(context, speed, lift))
        late = bound(flight, holds_for=is_open_edge, explain=explain)
        return [late, punctual] if settings.edge_guard else [late]

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        """Beside the run stands a crate that the jump gets onto."""
        height = settings.jump_height / settings.size * _CRATE_SHARE
        return Fixture(
            (Block(_CRATE, (0.0, height), _CRATE),),
            lead_in=pace.inputs,
            cue=pace.inputs._replace(jump=True),
            goal=Vector((sum(_CRATE) / 2, sum(_CRATE) / 2, height)),
        )


def gap_refusal(crossing: Crossing, action: str, limit: float) -> Refusal:
    """`limit` is the widest gap that the action takes at this rise; negative if there is none."""
    width, is_too_wide = crossing.span, 0.0 < limit < crossing.span
    text = f"The gap is {width:.2f} m wide; {action} allows {limit:.2f}"
    if not is_too_wide:
        text = f"The gap is {width:.2f} m wide and rises {crossing.rise:.2f}; {action} falls short"
    return Refusal(
        text,
        Rule.REACH,
        action=action,
        obstacle=crossing.end.name,
        measured=width,
        limit=limit if is_too_wide else None,
    )


def is_in_reach(context: CharacterContext, wall: Wall) -> bool:
    """Whether a free jump could get the feet onto its top."""
    highest = context.settings.jump_height + context.capsule.radius
    return wall.obstacle is None or (wall.obstacle.edge - wall.contact.position).z <= highest
