"""What Jump does at an edge: a jump across the gap, or down."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from mathutils import Vector

from ...animation.humanoid import FEET
from ...animation.matching import MatchEnd, MatchStart, RootPath, grounded, match
from ...animation.momentum import Ends, Entry
from ...animation.obstacle_proxy import open_ground
from ...animation.track import Track
from ...collision.edges import Edge
from ...collision.gaps import Arc, GapFinder
from ...collision.protocol import Collider
from ...geometry import (
    ANGLE_SLACK,
    FAR,
    FORWARD,
    UP,
    ZERO,
    Placement,
    angle_between,
    at_height,
    ballistic,
    clamp,
    flat,
    heading,
    lift_for,
    progress,
    right_of,
)
from ...refusal import Refusal
from ...rigging.slots import ClipSlot
from ...sim.acting import Acting
from ...sim.actions import Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.entry import entry_into
from ...sim.envelope import Crossing, Envelope, Flight, Runway
from ...sim.fixture import (
    HALF_LANE,
    HALF_WIDTH,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    height_extent,
    rise_time,
    run_up_deck,
    top_speed,
)
from ...sim.inputs import STEP
from ...sim.mode import NavNode
from ...sim.move import Cue, HeightChart, Move, Situation
from ...sim.plan import Pinner, Plan, anchored
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal
from ...sim.state import Start, State
from ...sim.stride import is_mirrored, is_running
from ...sim.travel import find_edges, guarded_launch
from ...sim.variety import counted
from ..ground.mode import edges_ahead
from . import slots
from .aiming import is_guarded_edge
from .bounds import landing_envelope
from .jump import ACROSS, OFF, FreeJump, edge_attempts, gap_refusal, is_low
from .mode import Airborne, Homing
from .precision import Hopping, Perched
from .touchdown import landing_place

# Metres at size 1.
_HOP_HEIGHT = 0.15  # of a jump down
_PIT, _PIT_MARGIN = 1.2, 0.2  # the depth of a fixture's gap, and its least excess over an edge's
LANE_PIT = 2.6  # in the metrics course: deep enough for a jump to fall short and mantle
_BEHIND_START, _LANDING = 0.6, 3.0  # how far a fixture's decks reach back and on
_STANDING_LIP = 0.35  # from a standing start to the lip
_GAP_RISES = (0.0, 0.5, -1.0)  # of the far sides in the metrics course

_CUE_REACH = 0.9  # of the edge rays' reach: where a fixture presses Jump
_FARTHEST_SIDE = 5  # in widest gaps: how far away a refused gap's other side is looked for

_RUN_UP = 0.7  # metres at size 1: nearer to the lip than this, the running clip has no room
# In capsule radii: where a body stands to try a crossing.
_BACK, _ASIDE = (1.2, 0.8, 0.4), (0.7, -0.7, 2.0, -2.0)
_SAME_AIM = math.radians(3.0)
_SAME_EDGE = 0.9  # the cosine between two normals
# Metres at size 1: the furthest that the root goes out from a lip, and up, while a foot is on it.
_LEAN_OUT, _LIFT = 0.3, 0.15
_ONTO_A_THIN_TOP = 3.2  # m/s at size 1: the legs can stop this before the body topples over it
_PUSH_SECONDS = 0.3  # that a dip and a push take
_LEAST_FLIGHT = 0.5  # seconds, that a flight which is not aimed is taken to last
_MOST_SKIPPED = 0.4  # of a take-off's clip
_HURRY = 0.6  # how much faster a take-off plays from a full run


@dataclass(frozen=True)
class Leaping(Acting):
    flight: Airborne  # that follows the take-off
    rise: float  # of its end, over the lip

    def handed_over(self, context: CharacterContext, state: State) -> State:
        flight = replace(self.flight, left_at=state.position.z - self.rise)
        return launched(context, state, self.plan, flight)


def aimed_flight(
    context: CharacterContext,
    base: Collider | None,
    start: Vector,
    arc: Arc,
    target: Collider | None,
    kind: type[Airborne] = Airborne,
) -> Airborne:
    """Along an arc from a `base` to a `target`, either of which may move. It is not steered."""
    landing = anchored(context.world, target, Placement(arc.landing, 0.0))
    seconds = flat(arc.landing - start).length / flat(arc.velocity).length
    is_still = landing.back is None and (base is None or context.world.displacement(base) is None)
    homing = None if is_still else Homing(landing, seconds)
    return kind(ZERO, ZERO, steers=False, homing=homing, due=seconds)


def launched(context: CharacterContext, state: State, plan: Plan, flight: Airborne) -> State:
    """The state in the air, at the end of a take-off."""
    velocity = flat(state.velocity)
    push = max((p for p in plan.clip.plants if p.limb.is_leg), key=lambda p: p.end, default=None)
    state, repeat = counted(state, FreeJump.id)
    flight = replace(
        flight,
        repeat=repeat,
        momentum=velocity,
        drive=velocity,
        take_off=context.character.first_playable(FreeJump.id) if state.velocity.z > 0 else None,
        mirrored=push is not None and push.limb is FEET[1],
        running=is_running(context, velocity),
        homing=flight.homing and flight.homing.corrected(context.world, plan.anchor, flight.time),
    )
    return state._replace(mode=flight)


def ground_at(context: CharacterContext, arc: Arc) -> Collider | None:
    """What an arc lands on. Only a level that moves needs to know."""
    has_movers = context.world.has_movers
    contact = context.capsule.support(arc.landing, arc.landing.z) if has_movers else None
    return contact and contact.collider


class TakeOff(NamedTuple):
    edge: Edge
    lip: Vector  # where the body's own line crosses it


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
            (Block((-_BEHIND_START, lip), (0.0, _PIT)), far),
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
        (Block((-_BEHIND_START, lip), (0.0, height)),),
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
    size, across = settings.size, (-HALF_LANE * settings.size, HALF_LANE * settings.size)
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


def leap(
    context: CharacterContext,
    state: State,
    action: Action,
    take_off: TakeOff,
    launch: Vector,
    flight: Airborne,
) -> Start:
    """A take-off into the arc that leaves the lip at the velocity of `launch`.

    With too little room before the lip, the body leans out past it while a foot still pushes, and
    joins that arc a little later. It would otherwise have to stop, or go back, to make room.
    """
    settings, (edge, lip) = context.settings, take_off
    placement = Placement(state.position, state.yaw)
    has_run_up = flat(lip - state.position).length >= _RUN_UP * settings.size
    running = has_run_up and is_running(context, state.velocity)
    clip = action.clip_for(min(edge.drop, FAR), running)
    track = context.track(clip, is_mirrored(context, state, action, clip))
    passing = (
        state.mode.entry(context, state, placement) if isinstance(state.mode, Perched) else None
    )
    entry = passing or entry_into(context, state, placement)
    # A body that has just landed on a small top is still behind its feet.
    start = FORWARD * min(0.0, passing.centre.y) if passing and passing.centre else ZERO
    velocity = flat(entry.velocity)
    haste = progress(velocity.y, 0.0, settings.run_speed)
    rate = 1.0 + (_HURRY / 3 if running else _HURRY) * haste
    approach = MatchStart(start, velocity, 0.0, turns=False, rate=rate)
    finish, own = placement.to_local(lip), placement.direction_to_local(launch)
    mean, room = (velocity.length + own.y) / 2, finish.y - start.y
    if passing:  # the whole clip is spread over the body's way across the top
        approach = approach._replace(rate=min(rate, clip.duration * mean / room / 2))
    elif is_running(context, velocity):  # what there is no time for before the lip is left out
        skipped = clamp(clip.duration - room / mean * rate, 0.0, clip.duration * _MOST_SKIPPED)
        approach = approach._replace(first=track.index(skipped))

    flown = _seconds_past_the_lip(context, lip, launch, mean * _PUSH_SECONDS - room)
    past, own = ballistic(own, settings.gravity, flown)
    end, proxy = finish + flat(past), open_ground(ZERO, finish)
    path = match(track, proxy, (), approach, MatchEnd(end, own.y), STEP)
    path = _without_a_needless_dip(track, path, entry, mean, settings.gravity)
    # The body makes up in the air for the height that the capsule has gained before it.
    drift = UP * (past.z / max(flight.due - flown, _LEAST_FLIGHT))
    sketch, path = path, context.weighed(track, path, Ends(entry, own + drift, flies_on=True))
    if isinstance(flight, Hopping):  # it has to come down behind its feet
        leaves = path.moments[-1].hips + Vector(track.centres[-1].tolist()) - finish - past
        drift = _drift_to_a_stop(context, state, flight, own, leaves, flight.due - flown)
        flight = replace(flight, share=(own.y + drift.y) / own.y)
        path = context.weighed(track, sketch, Ends(entry, own + drift, flies_on=True))
    path = replace(path, moments=(path.moments[0]._replace(root=ZERO), *path.moments[1:]))
    path = _onto_the_arc(grounded(path, proxy, settings.size), finish, past)
    pinner = Pinner(context.capsule, placement, proxy, track, path, finish.y)
    pins = pinner.pins((), haste, entry) if context.posed else ()
    anchor = anchored(context.world, edge.collider, placement)
    plan = Plan(action, track.clip, anchor, proxy, path, pins, action.blend_time, own)
    return Leaping(plan, replace(flight, time=flown), past.z).start_from(state)


def _without_a_needless_dip(
    track: Track, path: RootPath, entry: Entry, speed: float, gravity: float
) -> RootPath:
    """A body that comes in rising could get down into the clip's dip only by slowing down."""
    if entry.centre is None or entry.velocity.z <= 0.0:
        return path
    moments = list(path.moments)
    for index, moment in enumerate(moments[1:-1], 1):
        seconds = max(0.0, moment.hips.y - moments[0].hips.y) / speed
        lowest = entry.centre.z + ballistic(entry.velocity, gravity, seconds)[0].z
        lift = lowest - moment.hips.z - float(track.centres[path.first + index, 2])
        moments[index] = moment._replace(hips=moment.hips + UP * max(0.0, lift))
    return replace(path, moments=tuple(moments))


def _seconds_past_the_lip(
    context: CharacterContext, lip: Vector, launch: Vector, lack: float
) -> float:
    """Of the arc, in whole steps: as much as makes up for a `lack` of room, if a leg reaches."""
    size, gravity = context.settings.size, context.settings.gravity
    steps = 0
    while True:
        past, velocity = ballistic(launch, gravity, (steps + 1) * STEP)
        is_in_reach = flat(past).length <= min(lack, _LEAN_OUT * size) and past.z <= _LIFT * size
        if not is_in_reach or velocity.z <= 0.0 or context.capsule.overlaps(lip + past):
            return steps * STEP
        steps += 1


def _drift_to_a_stop(
    context: CharacterContext,
    state: State,
    flight: Airborne,
    launch: Vector,
    leaves: Vector,
    seconds: float,
) -> Vector:
    """From the capsule, for a centre of mass that `leaves` at this offset. All face forward."""
    arrival, drift = flight.arrival(context, state), ZERO
    final = ballistic(launch, context.settings.gravity, seconds)[1]
    for _ in range(2):  # a slower body needs less room in which to stop
        place = landing_place(context.character.skeleton, arrival, final + drift)
        drift = (place - leaves) / seconds
    return drift


def _onto_the_arc(path: RootPath, lip: Vector, past: Vector) -> RootPath:
    """Beyond the lip the root rises to the arc, while the hips keep their path."""
    if not past.y:
        return path
    shares = (progress(each.root.y, lip.y, lip.y + past.y) for each in path.moments)
    moments = (
        each._replace(root=at_height(each.root, lip.z + past.z * share)) if share else each
        for each, share in zip(path.moments, shares, strict=True)
    )
    return replace(path, moments=tuple(moments))
