"""The run along a wall."""

import math
from collections.abc import Iterator
from functools import partial

from mathutils import Vector

from ...animation.clip import Clip
from ...animation.pose import Figure
from ...geometry import (
    FORWARD,
    UP,
    ZERO,
    at_height,
    clamp,
    decay,
    distances_along,
    flat,
    limited_turn,
    right_of,
    square_to,
    yaw_of,
)
from ...refusal import Refusal, Rule, too_askew
from ...sim.actions import Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import (
    HALF_LANE,
    HALF_WIDTH,
    Block,
    Extent,
    Fixture,
    MetricsFamily,
    Pace,
    rise_time,
    run_up_deck,
    top_speed,
)
from ...sim.inputs import STEP
from ...sim.move import Cue, Move, Outcome, Situation, TriggerFamily, first_start
from ...sim.settings import Settings
from ...sim.site import Attempt, Brink, Family, Mark, Site, Traversal
from ...sim.state import Start, State
from ..air.edge_jumps import LANE_PIT, take_off_ahead
from ..air.jump import FreeJump
from . import slots
from .bounds import chain_envelopes
from .faces import (
    Face,
    face_refusal,
    face_towards,
    faces_near,
    is_usable,
    low_wall,
    speed_refusal,
    stand_off,
)
from .mode import OffTheWall, OnTheWall, RunningAlong, flight_of, left_at, used_by, velocity_past
from .paths import HARDEST_PUSH, LOWEST_ENTRY, SHARPEST_BEND, VEER, Arch, run_length
from .plan import Spot, clip_of, planned, wall_steps
from .settings import WallSettings, tuning

# Metres at size 1.
_STAND_OFF = 0.56  # from the wall to the centre of mass
_SAME_WALL = 0.5  # between two parallel faces
_TAKE_OFFS = (0.6, 1.1)  # back from a brink, for a route
_DECK, _LANDING, _WALL_OUT, _WALL_ABOVE = 3.0, 3.0, 0.55, 3.2  # of a fixture
_SHORTEST = 0.2  # seconds: a wall that ends sooner has no room for a step
_FORESEEN = (1.0, 1.5, 2.0)  # in rise times of a jump: when a wall is looked for beside its flight
_FIRST_STEP = 0.13  # seconds for which the jump's flight goes on, until a foot is on the wall
_CATCH_SECONDS = 0.08  # the least in which the steps turn a fall into the run's own rise
_EASING_OFF = 0.6  # of gravity: how quickly the body may stop rising, as it gets back to its arch
_PULL = 5.0  # m/s² at size 1: how hard a runner can lean in towards a wall
_MOST_HASTE = 0.25  # of the clip's own rate, either way
_TURN_SECONDS = 0.1  # in which the path follows a bend
_STIFFNESS = 12.0  # per second, of the damped spring that holds the body off the wall


class WallRun(Move):
    id = "WALL_RUN"
    description = "After a jump, with Jump held, at speed beside a wall, if Wall Run is on"
    trigger_family = TriggerFamily.WALLS
    starts_from = frozenset({Cue.IN_THE_AIR, Cue.JUMP_PRESSED})
    fields = frozenset[str]()
    clip_slots = (slots.WALL_RUN,)
    traversal = Traversal(
        is_showpiece=True, is_aimed=False, mark=Mark.LIP, family=Family.JUMP, names_link=True
    )
    hints = ()
    settings = WallSettings
    extends_flights = True

    def is_on(self, settings: Settings) -> bool:
        return tuning(settings).wall_run

    def evaluate(self, situation: Situation) -> Outcome:
        context, state = situation.context, situation.state
        if not self.is_on(context.settings):
            return None
        if (action := context.character.first_playable(self.id)) is None:
            return None
        if situation.cue is Cue.JUMP_PRESSED:
            return _jump_for_a_wall(situation)
        if not state.held.jump or (take_off := _take_off(state)) is None:
            return None
        settings, way = tuning(context.settings), flat(state.velocity).normalized()
        if state.jump_wait > 0.0 and settings.wall_jump:  # a fresh press asks for that first
            return None
        faces = faces_near(context, state.position, way, settings.wall_run_reach)
        return first_start(_run_along(context, state, action, face, take_off) for face in faces)

    def candidates(self, site: Site) -> Iterator[Attempt]:
        """From an edge, along a wall that carries on past it."""
        context = site.context
        is_able = context.character.can_use(self.id)
        for brink in site.brinks if is_able else ():
            velocity = brink.facing * context.settings.run_speed
            if (face := _wall_ahead(context, brink.contact.position, velocity)) is None:
                continue
            along = square_to(face.outward, brink.facing)
            if site.is_new(brink, (self.id, round(yaw_of(face.outward)))):
                for back in _TAKE_OFFS:
                    line = Brink(brink.contact, along, brink.edge)
                    yield from site.run_up(line, back * context.settings.size)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        is_able = context.character.can_use(self.id)
        return chain_envelopes(context, jumps=False) if is_able else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        widest = max(_widest(settings) / settings.size, 2.0)
        return Extent("Distance", Band(widest / 2, widest), widest * 0.95)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        lip, inputs = Pace.RUNNING.run_up, Pace.RUNNING.inputs
        far, across = lip + extent, (-HALF_WIDTH, _WALL_OUT)
        blocks = (
            Block((-1.0, lip), (0.0, _DECK), across, is_tested=False),
            Block((far, far + _LANDING), (0.0, _DECK), across, is_tested=False),
            Block((lip - 1.0, far + 1.0), (0.0, _DECK + _WALL_ABOVE), (_WALL_OUT, HALF_WIDTH)),
        )
        return Fixture(
            blocks,
            start=UP * _DECK,
            lead_in=inputs,
            cue=inputs._replace(jump=True),
            during=inputs._replace(jump=True),
            mark=FORWARD * (lip - settings.edge_reach / settings.size),
            goal=Vector((0.0, far + _LANDING / 3, _DECK)),
            handle=(Vector((-HALF_WIDTH, lip, _DECK)), FORWARD),
            settings={"wall_run": True},
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        settings = character.settings
        if character.can_use(self.id):
            build, play = partial(_lane, settings), top_speed(settings) * STEP
            yield MetricsFamily(
                "Gaps", "Gap Along a Wall", "Too far", build, (), _widest(settings), play
            )


def _widest(settings: Settings) -> float:
    """About the widest gap that is crossed onto the feet."""
    speed, walls = top_speed(settings), tuning(settings)
    return run_length(walls, speed, walls.wall_run_time) + speed * rise_time(settings) * 0.7


def _lane(settings: Settings, width: float) -> Fixture:
    size, deck = settings.size, LANE_PIT * settings.size
    face, half = settings.capsule_radius + _WALL_OUT * size / 2, HALF_LANE * size
    blocks = (
        run_up_deck(settings, deck),
        Block((width, width + _LANDING * size), (0.0, deck), (-half, half)),
        Block((0.0, width), (0.0, deck + _WALL_ABOVE * size), (face, max(half, face + size / 4))),
    )
    return Fixture(blocks, start=UP * deck, goal=Vector((0.0, width, deck)))


def _take_off(state: State) -> float | None:
    """The height of the jump that the body is in. An aimed jump keeps to its aim."""
    flight = flight_of(state)
    if isinstance(flight, OnTheWall) or not flight.steers or flight.can_jump:
        return None
    return flight.used.take_off if isinstance(flight, OffTheWall) else left_at(state)


def _angle_into(face: Face, way: Vector) -> float:
    return math.asin(clamp(-way.normalized().dot(face.outward), -1.0, 1.0))


def _wall_ahead(context: CharacterContext, feet: Vector, velocity: Vector) -> Face | None:
    """One that a jump from here would run along."""
    settings = tuning(context.settings)
    for share in _FORESEEN:
        spot = feet + velocity * (rise_time(settings) * share)
        spot.z += settings.jump_height * (1.0 - (share - 1.0) ** 2)
        for face in faces_near(context, spot, velocity.normalized(), settings.wall_run_reach):
            is_beside = -VEER <= _angle_into(face, velocity) <= settings.wall_run_angle
            if is_beside and is_usable(context, face) and low_wall(context, face) is None:
                return face
    return None


def _jump_for_a_wall(situation: Situation) -> Start | None:
    """At an edge Jump would only drop, so with a wall to run along it jumps for that."""
    context, state = situation.context, situation.state
    velocity = flat(state.velocity)
    is_fast = velocity.length >= tuning(context.settings).wall_run_speed
    if not (is_fast and situation.shared(take_off_ahead)):
        return None
    return (
        FreeJump().evaluate(situation) if _wall_ahead(context, state.position, velocity) else None
    )


def _run_along(
    context: CharacterContext, state: State, action: Action, face: Face, take_off: float
) -> Outcome:
    settings, used = tuning(context.settings), used_by(state)
    velocity = velocity_past(context, state, face)
    # A wall that rises has taken the height of the take-off up with it.
    risen = ((state.velocity + state.drift).z - velocity.z) * flight_of(state).time
    arch = Arch.of(settings, over := state.position.z - take_off - risen)
    # The jump does the rising for as long as it is faster.
    if over < -LOWEST_ENTRY * settings.wall_run_height or velocity.z > arch.lift:
        return None
    if (angle := _angle_into(face, flat(velocity))) < -VEER:
        return None
    # A body that has struck the wall slides along it, but still heads into it.
    flight = flight_of(state)
    meant = flight.momentum.lerp(flight.drive, settings.air_control)
    angle = max(angle, _angle_into(face, meant))
    if refusal := (
        face_refusal(context, face, action)
        or speed_refusal(context, face, action, flat(velocity).length)
        or too_askew(angle, settings.wall_run_angle, face.collider.name, action.name)
    ):
        return refusal
    refuse = partial(Refusal, action=action.name, obstacle=face.collider.name)
    if any(face.is_same(other, _SAME_WALL * settings.size) for other in used.walls):
        return refuse(f"{action.name} takes each wall only once before landing")
    if (height := low_wall(context, face)) is not None:
        text = (
            f"The wall is {height:.2f} m high; {action.name} needs {settings.wall_height_min:.2f}"
        )
        return refuse(text, Rule.HEIGHT, measured=height, limit=settings.wall_height_min)
    clip = clip_of(context, action, mirrored=right_of(velocity).dot(face.outward) > 0.0)
    spots = list(_trace(context, state, face, velocity, arch))
    if len(spots) * STEP <= _SHORTEST:
        length, least = (
            flat(spots[-1].feet - state.position).length,
            flat(velocity).length * _SHORTEST,
        )
        text = f"The wall ends in {length:.2f} m; {action.name} needs {least:.2f}"
        return refuse(text, Rule.WIDTH, measured=length, limit=least)
    used = used._replace(walls=(*used.walls, face, spots[-1].face), take_off=None)
    return RunningAlong(
        ZERO,
        flat(velocity),
        plan=planned(context, action, clip, _in_stride(context, state, clip, spots)),
        flight=OffTheWall(ZERO, ZERO, used=used),
        exit_velocity=(spots[-1].feet - spots[-2].feet) / STEP,
        left_at=left_at(state),
    ).start_from(state)


def _trace(
    context: CharacterContext,
    state: State,
    face: Face,
    velocity: Vector,
    arch: Arch,
) -> Iterator[Spot]:
    """Step by step along the wall, until the time is up or the wall ends."""
    settings, feet, yaw = tuning(context.settings), state.position, state.yaw
    outward, along = face.outward, square_to(face.outward, velocity)
    speed, drift = min(velocity.dot(along), top_speed(settings)), velocity.dot(outward)
    reach, most = context.capsule.radius + settings.wall_run_reach, settings.turn_speed * STEP
    yaw = yaw_of(along) if state.strafes else yaw
    yield Spot(feet, yaw, face, 0.0)
    for step in range(1, round(settings.wall_run_time / STEP) + 1):
        time, distance = step * STEP, face.distance_from(feet)
        error = stand_off(context, face, _STAND_OFF) - distance
        room, hardest = distance - stand_off(context, face, 0.0), HARDEST_PUSH * settings.size
        if drift < 0.0 and drift**2 > 2 * hardest * (room + drift * STEP):
            drift += hardest * STEP
        elif time > _FIRST_STEP:
            spring = (_STIFFNESS * error - 2 * drift) * _STIFFNESS
            drift += clamp(spring, -_PULL * settings.size, hardest) * STEP
        drift = max(drift, -room / STEP)
        length = run_length(settings, speed, time)
        travel = along * (length - run_length(settings, speed, time - STEP))
        height = state.position.z + arch.at(time) - _sag(settings, arch, velocity.z, time)
        back = (height - feet.z) * math.tan(face.lean)
        feet = at_height(feet + travel + outward * (drift * STEP - back), height)
        found = face_towards(context, feet, -outward, reach)
        if not (found and is_usable(context, found) and found.outward.dot(outward) > SHARPEST_BEND):
            return
        keep = decay(STEP, _TURN_SECONDS)
        outward = found.outward.lerp(outward, keep).normalized()
        face = found._replace(
            outward=outward, normal=outward * math.cos(found.lean) + UP * found.normal.z
        )
        along = square_to(face.outward, along)
        yaw += limited_turn(yaw, yaw_of(along), most)
        yield Spot(feet, yaw, face, 0.0)


def _sag(settings: Settings, arch: Arch, lift: float, time: float) -> float:
    """How far the body is under the arch. It falls until its first step, and then makes that up."""
    falling, weight = min(time, _FIRST_STEP), max(0.0, settings.gravity - arch.gravity)
    sag = (arch.lift - lift + weight * falling / 2) * falling
    rate, most = arch.lift - lift + weight * falling, settings.gravity * _EASING_OFF
    # A critically damped return overshoots in its force by about these shares of the two.
    by_rate, by_sag = max(0.0, rate) * math.exp(-2.0), max(0.0, sag) * math.exp(-1.0)
    seconds = (by_rate + math.sqrt(by_rate**2 + 4 * most * by_sag)) / (2 * most)
    seconds, since = max(_CATCH_SECONDS, seconds), time - falling
    return (sag + (rate + sag / seconds) * since) * math.exp(-since / seconds)


def _in_stride(
    context: CharacterContext, state: State, clip: Clip, spots: list[Spot]
) -> list[Spot]:
    """The leg that is in front takes the first step, and the run ends as a foot pushes off."""
    if not context.posed:
        return spots
    lengths = distances_along(spot.feet for spot in spots)
    rate = clip.duration / clip.stride if clip.stride else (len(spots) - 1) * STEP / lengths[-1]
    start, first = 0.0, lengths[round(_FIRST_STEP / STEP)]
    if steps := wall_steps(clip):
        flying = state.mode.pose_request(context, state).pose_at(flight_of(state).time)
        figure = Figure(context.character.skeleton, flying)
        start = max(steps, key=lambda step: figure.contact_point(step.limb).y).start
        played = (lengths[-1] - first) * rate
        misses = [(step.end - start - played) % clip.duration for step in steps]
        # Quicker steps would turn the knees too fast, so slower ones are preferred.
        more, fewer = min(misses), max(misses) - clip.duration
        miss = more if more * 2 < -fewer else fewer
        rate *= 1.0 + clamp(miss / played, -_MOST_HASTE, _MOST_HASTE)
    return [
        spot._replace(clip_time=(start + (length - first) * rate) % clip.duration)
        for spot, length in zip(spots, lengths, strict=True)
    ]
