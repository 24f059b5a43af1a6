"""The jump off a wall, aimed at a hold or a landing if there is one."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mathutils import Vector

from ...animation.clip import Clip
from ...geometry import (
    DOWN,
    FORWARD,
    NEGLIGIBLE,
    RIGHT,
    UP,
    ZERO,
    at_height,
    clamp,
    ease,
    flat,
    flight_seconds,
    heading,
    right_of,
    rise_for,
    shortest_turn,
    speed_after,
    square_to,
    yaw_of,
)
from ...refusal import Refusal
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
    top_speed,
)
from ...sim.inputs import STEP, Inputs, has_run_out
from ...sim.mode import AIR
from ...sim.move import Cue, KeyHint, Move, Outcome, Situation, TriggerFamily, first_start
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal
from ...sim.state import State
from ...sim.strokes import Stroke, place_on, whole_steps
from ..air.take_off import aimed_flight
from ..leap.holds import hold_or_landing
from . import slots
from .bounds import chain_envelopes
from .faces import Face, face_refusal, faces_near, stand_off
from .mode import WALL_RUN, Kicking, OffTheWall, flight_of, left_at, used_by, velocity_past
from .paths import GATHERING_SECONDS, HARDEST_PUSH, KICK_SECONDS, LEAVING, push_seconds
from .plan import Spot, clip_of, planned, wall_steps
from .settings import WallSettings, tuning

# Metres at size 1.
_LEAST_ROOM = 0.45  # from the wall to the body, as the foot leaves it
_GATHERING_DROP = 0.3  # a body that would fall further as it gathers itself has to push sooner
_LEDGE, _DROP, _WALL, _LANDING = 2.25, 1.95, 0.5, 2.0  # of a fixture
_LANE_WALL, _SLAB = 0.15, 0.4  # metres at size 1: thicknesses, in the metrics course
_LANDING_SECONDS = 0.1  # a press this soon before landing is meant for the ground


class WallJump(Move):
    id = "WALL_JUMP"
    description = "A fresh press of Jump on a wall, or in the air beside one, if Wall Jump is on"
    trigger_family = TriggerFamily.WALLS
    starts_from = frozenset({Cue.IN_THE_AIR})
    fields = frozenset[str]()
    clip_slots = (slots.WALL_JUMP,)
    traversal = Traversal(
        1.0, is_aimed=False, mark=Mark.LIP, flies=True, family=Family.JUMP, names_link=True
    )
    hints = (KeyHint(WALL_RUN, "Wall Jump", "jump"), KeyHint(AIR, "Wall Jump", "jump"))
    settings = WallSettings
    extends_flights = True

    def is_on(self, settings: Settings) -> bool:
        return tuning(settings).wall_jump

    def evaluate(self, situation: Situation) -> Outcome:
        context, state, settings = situation.context, situation.state, tuning(situation.settings)
        if state.jump_wait <= 0.0 or not self.is_on(settings):
            return None
        action = context.character.first_playable(self.id)
        if action is None or _is_for_the_ground(context, state):
            return None
        faces = faces_near(context, state.position, heading(state.yaw), settings.wall_jump_reach)
        return first_start(_kick(situation, action, face) for face in faces)

    def candidates(self, site: Site) -> tuple[Attempt, ...]:
        """It takes a second press, so routes get it from the level check's attempts."""
        return ()

    def reach(self, context: CharacterContext) -> list[Envelope]:
        is_able = context.character.can_use(self.id)
        return chain_envelopes(context, jumps=True) if is_able else []

    def extent(self, action: Action, settings: Settings) -> Extent:
        return Extent("Distance", Band(1.8, 4.0), 2.2)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        """The body drops past a wall. Behind it is a ledge that no jump from the floor gets to."""
        edge = _WALL - extent
        return Fixture(
            (
                Block((_WALL, _WALL + 1.0), (0.0, _LEDGE * 3)),
                Block((edge - _LANDING, edge), (0.0, _LEDGE), is_tested=False),
            ),
            start=UP * _DROP,
            cue=Inputs(jump=True),
            goal=Vector((0.0, edge - _LANDING / 2, _LEDGE)),
            handle=(Vector((HALF_WIDTH, _WALL, _LEDGE)), -FORWARD),
            settings={"wall_jump": True},
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        """Off a wall on the right of the lane, at the top of a jump, onto a slab on its left."""
        settings = tuning(character.settings)
        size, half, again = settings.size, HALF_LANE * settings.size, rise_time(settings)
        face = half - _LANE_WALL * size
        line = face - settings.capsule_radius - settings.wall_jump_reach / 2
        kick = GATHERING_SECONDS + push_seconds(settings)
        rising = kick + math.sqrt(2 * settings.wall_jump_height / settings.gravity) / 2
        front = top_speed(settings) * rising + settings.capsule_radius
        guess = settings.jump_height + settings.wall_jump_height + size

        def build(height: float) -> Fixture:
            blocks = (
                Block((-size, size), (0.0, guess + size), (face, half), is_tested=False),
                Block(
                    (front, front + _LANDING * size),
                    (max(0.0, height - _SLAB * size), height),
                    (-half, line - size / 2),
                ),
            )
            return Fixture(blocks, start=RIGHT * line, goal=Vector((0, front, height)), again=again)

        if character.can_use(self.id):
            yield MetricsFamily("Obstacles", "Slab After a Wall Jump", "Too high", build, (), guess)


def _is_for_the_ground(context: CharacterContext, state: State) -> bool:
    """Whether the press is a late one off the ground, or an early one for the landing."""
    flight, fall = flight_of(state), -state.velocity.z * _LANDING_SECONDS
    if flight.can_jump and not has_run_out(flight.time, context.settings.jump_grace):
        return True
    return fall > 0.0 and context.capsule.world.ray(state.position, DOWN, fall) is not None


def _kick(situation: Situation, action: Action, face: Face) -> Outcome:
    context, state, settings = situation.context, situation.state, tuning(situation.settings)
    velocity, used = velocity_past(context, state, face), used_by(state)
    if velocity.dot(face.outward) > LEAVING * settings.size:
        return None
    if refusal := face_refusal(context, face, action):
        return refusal
    if used.jumps >= (most := settings.wall_jumps):
        text = (
            f"This would be wall jump {used.jumps + 1}; {action.name} allows {most} before landing"
        )
        name = face.collider.name
        return Refusal(text, action=action.name, obstacle=name, measured=used.jumps + 1, limit=most)
    along = square_to(face.outward, velocity + heading(state.yaw))
    speed = clamp(velocity.dot(along), 0.0, top_speed(settings))
    velocity += along * (speed - velocity.dot(along))
    clip = clip_of(context, action, mirrored=right_of(along).dot(face.outward) > 0.0)
    gather = _gathering(context, state, face, velocity)
    push = _free_push(context, face, gather, along * speed)
    used = used._replace(jumps=used.jumps + 1, take_off=state.position.z)
    flight, launch = _aimed(
        situation, OffTheWall(ZERO, ZERO, used=used), face, push.end, push.final
    )
    if not flight.steers:
        # A gentler jump needs a shorter push, so it is aimed again from where that one ends.
        end = push.start + (push.velocity + launch) * (push.seconds / 2)
        end += face.outward * max(0.0, (push.start - end).dot(face.outward))
        again, sooner = _aimed(situation, OffTheWall(ZERO, ZERO, used=used), face, end, push.final)
        flight, launch, end = (flight, launch, push.end) if again.steers else (again, sooner, end)
        push = Stroke.between(push.start, push.velocity, end, launch, push.seconds)
    spots = list(_trace(context, state, face, clip, along, (gather, push)))
    plan = planned(context, action, clip, spots)
    return Kicking(
        ZERO,
        flat(launch),
        plan=plan,
        flight=replace(flight, kick=plan),
        exit_velocity=launch,
        left_at=left_at(state),
    ).start_from(state)


def _gathering(context: CharacterContext, state: State, face: Face, velocity: Vector) -> Stroke:
    """The flight goes on while the limbs get to the wall, for as long as there is room for it."""
    settings, inward = tuning(context.settings), -velocity.dot(face.outward)
    room = face.distance_from(state.position) - stand_off(context, face, 0.0)
    room -= inward**2 / (2 * HARDEST_PUSH * settings.size)
    seconds = GATHERING_SECONDS
    for speed, most in ((inward, room), (-velocity.z, _GATHERING_DROP * settings.size)):
        seconds = clamp(most / speed, 0.0, seconds) if speed > NEGLIGIBLE else seconds
    return Stroke.falling(state.position, velocity, settings.gravity, round(seconds / STEP) * STEP)


def _free_push(context: CharacterContext, face: Face, gather: Stroke, along: Vector) -> Stroke:
    """One steady force. The push and the flight after it together rise to the jump's height."""
    settings, start, velocity = tuning(context.settings), gather.end, gather.final
    seconds = push_seconds(settings, -velocity.dot(face.outward))
    seconds = whole_steps(min(seconds, KICK_SECONDS - gather.seconds - STEP / 2))
    half, risen = settings.gravity * seconds / 2, start.z - gather.start.z
    left = max(0.0, settings.wall_jump_height - risen - velocity.z * seconds / 2)
    lift = speed_after(half, settings.gravity, left) - half
    launch = at_height(along + face.outward * settings.wall_jump_speed, lift)
    end = start + (velocity + launch) * (seconds / 2)
    back = (end.z - gather.start.z) * math.tan(face.lean)
    least = stand_off(context, face, _LEAST_ROOM) - back
    end += face.outward * max(0.0, least - face.distance_from(end))
    return Stroke.between(start, velocity, end, launch, seconds)


def _aimed(
    situation: Situation, flight: OffTheWall, face: Face, feet: Vector, launch: Vector
) -> tuple[OffTheWall, Vector]:
    """An aimed jump is no faster and no higher than a free one."""
    context, speed, facing = situation.context, flat(launch).length, flat(launch).normalized()
    gaps = replace(
        context.gaps,
        speed=speed,
        widest=speed * flight_seconds(context.settings.gravity, launch.z, -context.gaps.deepest),
        highest_apex=rise_for(context.settings.gravity, launch.z),
    )
    if (aim := hold_or_landing(context, situation.probe, gaps, gaps, feet, facing)) is None:
        return flight, launch
    homing = aimed_flight(context, face.collider, feet, aim.arc, aim.collider).homing
    return replace(flight, steers=False, homing=homing, bound_for=aim.hold), aim.arc.velocity


def _trace(
    context: CharacterContext,
    state: State,
    face: Face,
    clip: Clip,
    along: Vector,
    strokes: tuple[Stroke, Stroke],
) -> Iterator[Spot]:
    """The body turns side-on to the wall, gives way to it, and springs back."""
    start, outward = state.position, face.outward
    count = round(sum(stroke.seconds for stroke in strokes) / STEP)
    nearest, turn = stand_off(context, face, 0.0), shortest_turn(state.yaw, yaw_of(along))
    push = min((step.end for step in wall_steps(clip)), default=clip.duration / 3)
    for step in range(count + 1):
        feet, share = place_on(strokes, step * STEP), step / count
        height = feet.z - start.z
        rise = UP * height - outward * (height * math.tan(face.lean))
        here = face._replace(point=face.point + along * (feet - start).dot(along) + rise)
        feet += outward * (max(0.0, nearest - here.distance_from(feet)) * bool(step))
        yield Spot(feet, state.yaw + turn * ease(share, 1.0, 1.0), here, push * share)
