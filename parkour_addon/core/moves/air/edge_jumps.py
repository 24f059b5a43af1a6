"""What Jump does at an edge: a jump across the gap, or down."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mathutils import Vector

from ...collision.edges import Edge
from ...collision.gaps import Arc, GapFinder
from ...geometry import (
    ANGLE_SLACK,
    FORWARD,
    UP,
    ZERO,
    Placement,
    angle_between,
    at_height,
    flat,
    heading,
    lift_for,
    right_of,
)
from ...refusal import Refusal
from ...rigging.slots import ClipSlot
from ...sim.actions import Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.fixture import (
    BEHIND_START,
    HALF_WIDTH,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    height_extent,
    lane,
    rise_time,
    run_up_deck,
    top_speed,
)
from ...sim.inputs import STEP
from ...sim.mode import NavNode
from ...sim.move import Cue, HeightChart, Move, Situation, TriggerFamily
from ...sim.plan import anchored
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal
from ...sim.state import Start, State
from ...sim.travel import find_edges, guarded_launch, is_low
from ..ground.mode import edges_ahead
from . import slots
from .aiming import is_guarded_edge
from .bounds import landing_envelope
from .jump import ACROSS, OFF, edge_attempts, gap_refusal
from .mode import Airborne
from .precision import Hopping
from .take_off import TakeOff, aimed_flight, ground_at, leap

# Metres at size 1.
_HOP_HEIGHT = 0.15  # of a jump down
_PIT, _PIT_MARGIN = 1.2, 0.2  # the depth of a fixture's gap, and its least excess over an edge's
LANE_PIT = 2.6  # in the metrics course: deep enough for a jump to fall short and mantle
_LANDING = 3.0  # how far a fixture's far deck reaches on
_STANDING_LIP = 0.35  # from a standing start to the lip
_GAP_RISES = (0.0, 0.5, -1.0)  # of the far sides in the metrics course

_CUE_REACH = 0.9  # of the edge rays' reach: where a fixture presses Jump

# In capsule radii: where a body stands to try a crossing.
_BACK, _ASIDE = (1.2, 0.8, 0.4), (0.7, -0.7, 2.0, -2.0)
_SAME_AIM = math.radians(3.0)
_SAME_EDGE = 0.9  # the cosine between two normals
_ONTO_A_THIN_TOP = 3.2  # m/s at size 1: the legs can stop this before the body topples over it


def take_off_ahead(situation: Situation) -> TakeOff | None:
    """At the deepest edge. On a thin top that is one of its sides, so the others count too."""
    context, state, edges = situation.context, situation.state, situation.shared(_faced_edges)
    is_thin = len(edges) > 2 and edges[1].normal.dot(edges[2].normal) < _SAME_EDGE
    lips = ((edge, lip_ahead(context, state, edge)) for edge in (edges if is_thin else edges[:1]))
    return next((TakeOff(edge, lip) for edge, lip in lips if lip), None)


def far_edge_ahead(situation: Situation) -> Vector | None:
    take_off, facing = situation.shared(take_off_ahead), heading(situation.state.yaw)
    return take_off and situation.context.gaps.far_edge(situation.probe, take_off.lip, facing)


class GapJump(Move):
    id = "GAP"
    description = "Jump at an edge with a landing beyond; the clip is the take-off"
    trigger_family = TriggerFamily.JUMPS
    starts_from = frozenset({Cue.JUMP_PRESSED})
    fields = frozenset({"mirror"})
    clip_slots: tuple[ClipSlot, ...] = (slots.DROP,)
    traversal = Traversal(
        is_showpiece=True, mark=Mark.LIP, set_back=0.7, flies=True, family=Family.JUMP
    )
    hints = ()
    is_approached = is_in_first_export = True

    def evaluate(self, situation: Situation) -> Start | None:
        context, state = situation.context, situation.state
        action = context.character.first_playable(self.id)
        if action is None or (far_edge := situation.shared(far_edge_ahead)) is None:
            return None
        take_off = situation.shared(take_off_ahead)
        assert take_off is not None
        gaps, lip = context.gaps, take_off.lip
        if line := _line_across(context, lip, far_edge):
            slow = replace(gaps, speed=min(gaps.speed, _ONTO_A_THIN_TOP * context.settings.size))
            if arc := slow.arc_onto(lip, line) or gaps.arc_onto(lip, line):
                return jump_across(context, state, action, take_off, arc, stops=True)
        arc = gaps.arc(lip, far_edge)
        return arc and jump_across(context, state, action, take_off, arc, stops=False)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        """It is aimed at the first far side, and may carry on to something beyond that."""
        settings, action = context.settings, context.character.first_playable(self.id)
        if action is None or not settings.edge_guard:
            return []

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            is_in_band = -settings.gap_drop <= crossing.rise <= settings.gap_apex
            if is_in_band and is_guarded_edge(context, crossing):
                return gap_refusal(crossing, action.name, settings.gap_width)
            return None

        def is_in_band(context: CharacterContext, crossing: Crossing) -> bool:
            lowest = -settings.gap_drop - settings.step_height
            is_a_gap = crossing.rise >= lowest and crossing.span > context.capsule.radius
            return is_a_gap and is_guarded_edge(context, crossing)

        flight = Flight(settings.run_speed, lift_for(settings.gravity, settings.gap_apex), 0.0)
        return [
            landing_envelope(context, flight, at_the_lip, holds_for=is_in_band, explain=explain)
        ]

    def candidates(self, site: Site) -> list[Attempt]:
        return site.shared(edge_attempts)[ACROSS]

    def extent(self, action: Action, settings: Settings) -> Extent:
        widest = max(1.0, settings.gap_width / settings.size)
        return Extent("Distance", Band(1.0, widest), max(1.0, widest * 0.6))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        lip = _STANDING_LIP if pace is Pace.STANDING else pace.run_up
        far = Block((lip + extent, lip + extent + _LANDING + 1.0), (0.0, _PIT))
        return Fixture(
            (Block((-BEHIND_START, lip), (0.0, _PIT)), far),
            start=UP * _PIT,
            lead_in=pace.inputs,
            cue=pace.inputs._replace(jump=True),
            mark=FORWARD * (lip - settings.edge_reach * _CUE_REACH / settings.size),
            goal=Vector((0.0, lip + extent + _LANDING, _PIT)),
            handle=(Vector((HALF_WIDTH, lip, _PIT)), FORWARD),
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        settings, speed = character.settings, top_speed(character.settings)
        flight = speed * 2 * rise_time(settings)
        guess = min(flight, settings.gap_width) if settings.edge_guard else flight
        marks = (settings.gap_width,) if settings.edge_guard else ()
        for rise in (round(rise * settings.size, 2) for rise in _GAP_RISES):
            title = f"Gap {abs(rise):.2f} m {'Up' if rise > 0 else 'Down'}" if rise else "Level Gap"
            build = partial(_gap_lane, settings, rise)
            yield MetricsFamily("Gaps", title, "Too far", build, marks, guess, speed * STEP)


class JumpDown(Move):
    id = "DROP"
    description = "Leaving an edge, by itself or on Jump; the height band is the drop's"
    trigger_family = TriggerFamily.JUMPS
    starts_from = frozenset({Cue.JUMP_PRESSED, Cue.RUNNING_OFF})
    fields = frozenset({"height", "mirror"})
    clip_slots = (slots.DROP,)
    traversal = Traversal(
        pace=3.0, is_showpiece=True, mark=Mark.LIP, set_back=0.35, family=Family.DROP
    )
    hints = ()
    chart = HeightChart("Drops", lambda settings: settings.edge_drop, is_open_ended=True)
    is_approached = is_in_first_export = True

    def evaluate(self, situation: Situation) -> Start | None:
        context, state, settings = situation.context, situation.state, situation.settings
        is_pressed = situation.cue is Cue.JUMP_PRESSED
        for edge in situation.shared(_faced_edges if is_pressed else _edges_to_run_off):
            actions = context.character.triggered_by(self.id)
            action = next((each for each in actions if not each.unmet(edge.drop)), None)
            if action and (lip := lip_ahead(context, state, edge)):
                drift = heading(state.yaw) * (settings.run_speed * settings.jump_down_drift)
                hop = UP * lift_for(settings.gravity, _HOP_HEIGHT * settings.size)
                guarded = is_low(settings, edge) and guarded_launch(context, lip, drift + hop)
                if guarded or is_pressed:
                    flight = Airborne(ZERO, ZERO, steers=False, lands_heavily=True)
                    launch = guarded or drift + hop
                    return leap(context, state, action, TakeOff(edge, lip), launch, flight)
        return None

    def candidates(self, site: Site) -> Iterator[Attempt]:
        for wall in site.walls:
            if wall.is_dip and wall.refusal:
                yield Attempt(NavNode.on(wall.contact), wall.facing, running=True)
        yield from site.shared(edge_attempts)[OFF]

    def reach(self, context: CharacterContext) -> list[Envelope]:
        settings = context.settings
        if not (settings.edge_guard and context.character.first_playable(self.id)):
            return []
        hop = lift_for(settings.gravity, _HOP_HEIGHT * settings.size)
        flight = Flight(settings.run_speed * settings.jump_down_drift, hop, 0.0)

        def is_down(context: CharacterContext, crossing: Crossing) -> bool:
            return crossing.rise < -settings.edge_drop

        return [landing_envelope(context, flight, at_the_lip, holds_for=is_down)]

    def extent(self, action: Action, settings: Settings) -> Extent:
        return height_extent(action, settings.edge_drop, settings.size)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        return deck_fixture(extent, pace)._replace(settings={"auto_drop_height": math.inf})


def arc_across(
    context: CharacterContext, gaps: GapFinder, lip: Vector, far_edge: Vector
) -> Arc | None:
    """Onto the middle of a far side that is thin enough to balance on, and else just onto it."""
    line = _line_across(context, lip, far_edge)
    return (line and gaps.arc_onto(lip, line)) or gaps.arc(lip, far_edge)


def _line_across(context: CharacterContext, lip: Vector, far_edge: Vector) -> Vector | None:
    """The middle of a thin top that lies across the way."""
    onward, capsule = flat(far_edge - lip).normalized(), context.capsule
    near = far_edge + onward * capsule.tolerance * 8
    cut = context.strips.section(near, onward, capsule.radius * 2)
    guides = context.character.guided_walks if cut else ()
    return next(filter(None, (each.line_at(context, cut.middle) for each in guides if cut)), None)


def jump_across(
    context: CharacterContext,
    state: State,
    action: Action,
    take_off: TakeOff,
    arc: Arc,
    stops: bool,
) -> Start:
    """It `stops` on a far side that has no room to run on."""
    base, target = take_off.edge.collider, ground_at(context, arc)
    flight = aimed_flight(context, base, take_off.lip, arc, target, Hopping if stops else Airborne)
    if isinstance(flight, Hopping):
        flight = replace(flight, middle=anchored(context.world, target, Placement(arc.landing, 0)))
    return leap(context, state, action, take_off, arc.velocity, flight)


def at_the_lip(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
    """Jump is pressed from a stand, facing the far side."""
    context, lip, facing = runway.context, crossing.lip, crossing.facing
    if not is_guarded_edge(context, crossing):
        return
    radius, middle = context.capsule.radius, crossing.end.position
    for aside in _ASIDE if thorough else (0.0,):
        through = lip + right_of(facing) * (aside * radius)
        origin = runway.stand(crossing.start, (through - facing * (radius * b) for b in _BACK))
        aims = (middle, crossing.edge) if crossing.span > radius else ()
        tried: list[Vector] = []
        for way in (*(flat(aim - origin.position).normalized() for aim in aims), facing):
            if all(angle_between(way, other) > _SAME_AIM for other in tried):
                tried.append(way)
                yield Attempt(origin, way, "jump")


def deck_fixture(height: float, pace: Pace) -> Fixture:
    """A raised deck that is walked or run off."""
    lip, inputs = pace.moving.run_up, pace.moving.inputs
    return Fixture(
        (Block((-BEHIND_START, lip), (0.0, height)),),
        start=UP * height,
        lead_in=inputs,
        cue=inputs,
        goal=FORWARD * (lip + _LANDING),
        handle=(Vector((HALF_WIDTH, lip, 0.0)), UP),
    )


def _faced_edges(situation: Situation) -> list[Edge]:
    """A runner sees them from further back."""
    state, facing = situation.state, heading(situation.state.yaw)
    lead = max(0.0, state.velocity.dot(facing)) * situation.settings.scan_lead
    find = partial(find_edges, situation.context, state, facing, situation.probe)
    return find() or (find(lead) if lead else [])


def _edges_to_run_off(situation: Situation) -> list[Edge]:
    settings, edges = situation.settings, situation.shared(edges_ahead)
    heads_off = angle_between(situation.wanted, edges[0].normal) <= settings.jump_down_angle
    return edges if heads_off and is_low(settings, edges[0]) else []


def _gap_lane(settings: Settings, rise: float, width: float) -> Fixture:
    size, across = settings.size, lane(settings.size)
    lower = max(LANE_PIT * size, settings.edge_drop + _PIT_MARGIN * size)
    near, far = lower + max(0.0, -rise), lower + max(0.0, rise)
    blocks = (
        run_up_deck(settings, near),
        Block((width, width + _LANDING * size), (0.0, far), across),
    )
    return Fixture(blocks, start=UP * near, goal=Vector((0.0, width, far)))


def lip_ahead(context: CharacterContext, state: State, edge: Edge) -> Vector | None:
    """Where the character's own line crosses the edge, if it faces it with nothing in the way."""
    settings, facing = context.settings, heading(state.yaw)
    angle = angle_between(facing, edge.normal)
    if angle > settings.jump_down_angle + ANGLE_SLACK:
        return None
    distance = max(0.0, edge.distance_from(state.position)) / math.cos(angle)
    lip = at_height(state.position + facing * distance, edge.lip.z)
    way = [state.position.lerp(lip, share) for share in (0.33, 0.67)]
    way += [lip + facing * (settings.capsule_radius * share) for share in (0, 1, 2)]
    return None if any(context.capsule.overlaps(point) for point in way) else lip
