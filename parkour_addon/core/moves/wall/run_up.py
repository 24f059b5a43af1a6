"""The run up a wall, to a top or a hold that is too high to take from the ground."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate

import numpy as np
from mathutils import Vector

from ...animation.clip import Clip, Surface
from ...collision.obstacle import Obstacle
from ...geometry import (
    FORWARD,
    UP,
    ZERO,
    angle_between,
    at_height,
    clamp,
    ease,
    flat,
    heading,
    lerp,
    progress,
    shortest_turn,
    yaw_of,
)
from ...refusal import Refusal, Rule, too_askew
from ...sim.actions import Action, Band
from ...sim.context import Character, CharacterContext
from ...sim.envelope import Crossing, Envelope, Runway
from ...sim.fixture import HALF_WIDTH, Block, Extent, Fixture, MetricsFamily, Pace, lane
from ...sim.inputs import STEP
from ...sim.mode import GROUND
from ...sim.move import Cue, KeyHint, Move, Outcome, Situation, TriggerFamily
from ...sim.settings import Settings
from ...sim.site import Attempt, Family, Mark, Site, Traversal, Wall
from ...sim.state import State
from ...sim.stride import is_mirrored
from ...sim.strokes import Stroke, place_on, whole_steps
from ..hang.entries import Catch, Grab, grab_heights
from ..leap.mantle import mantle_heights
from ..obstacle.bounds import has_a_free_top
from ..obstacle.move import obstacle_coming
from . import slots
from .bounds import at_a_wall
from .faces import HIPS_UP, Face, face_refusal, face_towards, is_usable, speed_refusal, stand_off
from .launches import sight
from .mode import OffTheWall, RunningUp, Used
from .paths import run_up_rise
from .plan import Spot, clip_of, planned, wall_steps
from .settings import WallSettings, tuning

# Metres at size 1.
_STAND_OFF, _CLOSE = 0.44, 0.36  # from the wall to the body: after the first step, and at the top
_RUN_UP = 0.7  # back from where a survey meets the wall
_TOP = 2.0  # the depth of a fixture
_SET_BACK = 0.9  # the most that a leaning wall takes its top back from its foot
_DROP_BACK = 0.5  # m/s at size 1: with nothing to take hold of, the last step pushes this far out
_FASTEST_ARRIVAL = 3.2  # m/s at size 1: the most that one step on the wall can stop
_PUSH, _FIRST_STEP, _BETWEEN, _SECOND_STEP = 0.15, 0.2, 0.1, 0.1833  # seconds
_BRIEFEST_FLIGHT, _LONGEST_FLIGHT = 2 * STEP, 0.3  # seconds, from the ground to the wall
_DIP = 0.6  # of gravity: how fast the knee gives, before it pushes off the ground
_CAPSULE_LIFT = 0.6  # of the launch speed: the capsule leaves at once, to clear rising ground


class WallRunUp(Move):
    id = "WALL_RUN_UP"
    description = "Running square at a wall whose height fits, if Wall Run Up is on"
    trigger_family = TriggerFamily.WALLS
    starts_from = frozenset({Cue.JUMP_HELD})
    fields = frozenset({"height", "mirror"})
    clip_slots = (slots.WALL_RUN_UP,)
    traversal = Traversal(is_showpiece=True, mark=Mark.FRONT, family=Family.OVER, names_link=True)
    hints = (KeyHint(GROUND, "Run Up Wall", "jump"),)
    settings = WallSettings

    def is_on(self, settings: Settings) -> bool:
        return tuning(settings).wall_run_up

    def _actions(self, context: CharacterContext) -> list[Action]:
        return context.character.playable(self.id) if self.is_on(context.settings) else []

    def evaluate(self, situation: Situation) -> Outcome:
        if not self._actions(situation.context) or (obstacle := situation.scan.obstacle) is None:
            return None
        chosen = self._chosen(situation, obstacle)
        if chosen is None or isinstance(chosen, Refusal):
            return chosen
        context, state, (action, face) = situation.context, situation.state, chosen
        clip = clip_of(context, action, is_mirrored(context, state, action, action.clip_for(0.0)))
        rise = run_up_rise(context, obstacle.height) + obstacle.base.z - state.position.z
        spots = list(_trace(context, state, face, clip, rise, _leads_up(context, obstacle)))
        return RunningUp(
            ZERO,
            ZERO,
            plan=planned(context, action, clip, spots),
            flight=OffTheWall(ZERO, ZERO, used=Used()),
            exit_velocity=flat(spots[-1].feet - spots[-2].feet) / STEP,
            left_at=state.position.z,
        ).start_from(state)

    def is_coming(self, situation: Situation) -> bool:
        obstacle = situation.shared(obstacle_coming) if self._actions(situation.context) else None
        return obstacle is not None and isinstance(self._chosen(situation, obstacle), tuple)

    def _chosen(
        self, situation: Situation, obstacle: Obstacle
    ) -> tuple[Action, Face] | Refusal | None:
        context, state, settings = situation.context, situation.state, tuning(situation.settings)
        action = next((a for a in self._actions(context) if a.height.holds(obstacle.height)), None)
        far = flat(obstacle.base - state.position).length + _SET_BACK * settings.size
        face = face_towards(context, state.position, heading(state.yaw), far) if action else None
        if action is None or face is None or _has_a_grab(context, state.position, face):
            return None
        angle = angle_between(heading(state.yaw), -face.outward)
        if refusal := (
            face_refusal(context, face, action)
            or too_askew(angle, settings.wall_run_up_angle, face.collider.name, action.name)
            or speed_refusal(context, face, action, state.velocity.dot(heading(state.yaw)))
        ):
            # Where nothing is in reach, speed is not what is missing.
            return refusal if _leads_up(context, obstacle) else None
        return action, face

    def candidates(self, site: Site) -> Iterator[Attempt]:
        context, actions = site.context, self._actions(site.context)

        def is_promising(wall: Wall) -> bool:
            if wall.obstacle is None or wall.refusal is None:
                return False
            is_high = any(action.height.holds(wall.obstacle.height) for action in actions)
            return is_high and _leads_up(context, wall.obstacle)

        for wall in filter(is_promising, site.walls):
            yield from site.run_up(wall, _RUN_UP * context.settings.size)

    def reach(self, context: CharacterContext) -> list[Envelope]:
        if not (actions := self._actions(context)):
            return []
        settings, highest = tuning(context.settings), tuning(context.settings).wall_run_up_height

        def explain(context: CharacterContext, crossing: Crossing) -> Refusal | None:
            if crossing.rise <= highest + context.capsule.tolerance or crossing.span > span:
                return None
            text = f"{crossing.rise:.2f} m high; {actions[0].name} reaches {highest:.2f}"
            refuse = partial(Refusal, action=actions[0].name, obstacle=crossing.end.name)
            is_meant = _has_a_wall(context, crossing)
            return (
                refuse(text, Rule.HEIGHT, measured=crossing.rise, limit=highest)
                if is_meant
                else None
            )

        def has_a_top(context: CharacterContext, crossing: Crossing) -> bool:
            return _has_a_wall(context, crossing) and has_a_free_top(context, crossing)

        span = sight(settings) + _SET_BACK * settings.size
        # The wall's own foot may be a little above the take-off.
        band = settings.grab_height_min, highest + settings.step_height
        top = Envelope.box(span, *band, _attempts, holds_for=has_a_top, explain=explain)
        envelopes = [top] if mantle_heights(context) else []
        if context.character.first_playable(Catch.id):
            envelopes.append(replace(top, to_hold=True, holds_for=_has_a_wall))
        return envelopes

    def extent(self, action: Action, settings: Settings) -> Extent:
        highest = tuning(settings).wall_run_up_height / settings.size
        lowest = clamp(action.height.low / settings.size, HIPS_UP * 2, highest)
        return Extent("Height", Band(lowest, highest), lerp(lowest, highest, 0.7))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        front, inputs = Pace.RUNNING.run_up, Pace.RUNNING.inputs
        return Fixture(
            (Block((front, front + _TOP), (0.0, extent)),),
            lead_in=inputs,
            cue=inputs._replace(jump=True),
            mark=FORWARD * (front - settings.scan_reach / settings.size),
            goal=Vector((0.0, front + _TOP / 2, extent)),
            handle=(Vector((HALF_WIDTH, front, 0.0)), UP),
            settings={"wall_run_up": True},
        )

    def metrics(self, character: Character) -> Iterator[MetricsFamily]:
        settings, size = tuning(character.settings), character.settings.size

        def build(height: float) -> Fixture:
            block = Block((0.0, _TOP * size), (0.0, height), lane(size))
            return Fixture((block,), goal=UP * height)

        if character.can_use(self.id):
            marks = (settings.wall_run_up_height,)
            yield MetricsFamily("Obstacles", "Wall to Run Up", "Too high", build, marks)


def _holds_over(context: CharacterContext, foot: Vector, outward: Vector, heights: Band) -> bool:
    """Whether a climb point on the wall is at one of these heights over its foot."""
    network, reach = context.network, context.settings.grab_reach
    radius = math.hypot(reach, (heights.high - heights.low) / 2)
    near = (network.points[i] for i in network.near(foot + UP * (sum(heights) / 2), radius))
    return any(
        heights.holds(point.position.z - foot.z)
        and flat(point.position - foot).length <= reach
        and angle_between(point.normal, outward) <= context.settings.approach_angle
        for point in near
    )


def _has_a_grab(context: CharacterContext, feet: Vector, face: Face) -> bool:
    """A runner sees the wall before its hold is in reach, and a grab comes first."""
    heights = grab_heights(context.settings)
    can_grab = context.character.first_playable(Grab.id) is not None
    return can_grab and _holds_over(context, at_height(face.point, feet.z), face.outward, heights)


def _leads_up(context: CharacterContext, obstacle: Obstacle) -> bool:
    settings = tuning(context.settings)
    heights = Band(settings.grab_height_min, settings.wall_run_up_height)
    is_top = obstacle.height <= heights.high + context.capsule.tolerance
    return is_top or _holds_over(context, obstacle.base, obstacle.normal, heights)


def _wall_of(context: CharacterContext, crossing: Crossing) -> Face | None:
    """Under the crossing's far end."""
    facing = crossing.facing if crossing.end.point is None else -crossing.end.normal
    back = min(crossing.span + context.capsule.radius, sight(context.settings))
    feet = at_height(
        crossing.edge - facing * (back + _SET_BACK * context.settings.size), crossing.lip.z
    )
    face = face_towards(context, feet, facing, back + _SET_BACK * context.settings.size * 2)
    return face if face and is_usable(context, face) else None


def _has_a_wall(context: CharacterContext, crossing: Crossing) -> bool:
    return _wall_of(context, crossing) is not None


def _attempts(runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
    if face := _wall_of(runway.context, crossing):
        yield from at_a_wall(runway, crossing, face, thorough)


def _approach(settings: Settings, speed: float, distance: float) -> tuple[list[Stroke], float]:
    """Towards the wall, as Y: the take-off and the first step share the braking between them.

    It also gives the seconds of flight between the two.
    """
    arrival = min(speed, _FASTEST_ARRIVAL * settings.size)
    pushed, stopped = (speed + arrival) * _PUSH / 2, arrival * _FIRST_STEP / 2
    flight = whole_steps(
        clamp((distance - pushed - stopped) / arrival, _BRIEFEST_FLIGHT, _LONGEST_FLIGHT)
    )
    # A late take-off has to brake harder, and sooner.
    push = min(_PUSH, distance / speed) if distance > 0.0 else _PUSH
    arrival = (distance - speed * push / 2) / (_PUSH / 2 + flight + _FIRST_STEP / 2)
    strokes, here, velocity = [], ZERO, FORWARD * speed
    for seconds, final in ((push, arrival), (_PUSH - push + flight, arrival), (_FIRST_STEP, 0.0)):
        force = (FORWARD * final - velocity) / seconds
        strokes.append(stroke := Stroke(here, velocity, force, force, seconds))
        here, velocity = stroke.end, stroke.final
    return strokes, flight


def _ascent(gravity: float, rise: float, flight: float) -> list[Stroke]:
    """The take-off and both steps each end at the same speed, from which it falls up to `rise`."""
    phases = ((flight, _FIRST_STEP), (_BETWEEN, _SECOND_STEP))
    seconds = _PUSH / 4 + sum(map(sum, phases))
    lost = gravity * (_DIP * _PUSH**2 / 4 + sum(air * (air + step) / 2 for air, step in phases))
    lift = gravity * (math.sqrt(seconds**2 + 2 * max(0.0, rise + lost) / gravity) - seconds)
    take_off = UP * ((lift - gravity * _DIP * _PUSH) * _PUSH / 4)
    strokes = [Stroke.between(ZERO, ZERO, take_off, UP * lift, _PUSH)]
    for air, step in phases:
        strokes.append(fall := Stroke.falling(strokes[-1].end, UP * lift, gravity, air))
        force = (UP * lift - fall.final) / step
        strokes.append(Stroke(fall.end, fall.final, force, force, step))
    return [*strokes, Stroke.falling(strokes[-1].end, UP * lift, gravity, lift / gravity)]


def _clip_times(clip: Clip, ends: list[float]) -> tuple[list[float], list[float]]:
    """The ends of the ascent's strokes, and the clip's times that go with them."""
    steps = wall_steps(clip)
    lifts = (p.end for p in clip.plants if p.limb.is_leg and p.surface is Surface.FLOOR)
    marks = [min(lifts, default=None), *(time for step in steps[:2] for time in step[1:3])]
    times, clip_times = [0.0], [0.0]
    for time, mark in zip(ends, marks if steps else [None, clip.duration / 3], strict=False):
        if mark is not None and clip_times[-1] < mark < clip.duration:
            times, clip_times = [*times, time], [*clip_times, mark]
    return [*times, ends[-1]], [*clip_times, clip.duration]


def _trace(
    context: CharacterContext, state: State, face: Face, clip: Clip, rise: float, leads_up: bool
) -> Iterator[Spot]:
    """The run slows to nothing at the wall, while the body rises. It keeps to its own line."""
    settings, start, outward = context.settings, state.position, face.outward
    speed = -state.velocity.dot(outward)
    sideways = flat(state.velocity) + outward * speed
    distance = face.distance_from(start) - stand_off(context, face, _STAND_OFF)
    approach, flight = _approach(settings, speed, distance)
    ascent = _ascent(settings.gravity, rise, flight)
    ends = list(accumulate(stroke.seconds for stroke in ascent))
    _, _, stopped, second, off, top = ends
    closer = stand_off(context, face, _STAND_OFF) - stand_off(context, face, _CLOSE)
    times, turn = _clip_times(clip, ends), shortest_turn(state.yaw, yaw_of(-outward))
    drop_back, lift = _DROP_BACK * settings.size * (not leads_up), ascent[0].final.z
    for step in range(round(top / STEP) + 1):
        time = step * STEP
        body, share = place_on(ascent, time).z, min(1.0, time / stopped)
        height = max(body, lift * _CAPSULE_LIFT * min(time, _PUSH))
        back = body * math.tan(face.lean)
        inward = place_on(approach, time).y + back + closer * ease(progress(time, stopped, off))
        pushing = clamp(time - second, 0.0, off - second)
        inward -= drop_back * (pushing**2 / (2 * (off - second)) + max(0.0, time - off))
        aside = sideways * (stopped * share * (1.0 - share / 2))
        feet = start + aside - outward * inward + UP * height
        here = face._replace(point=face.point + UP * body - outward * back)
        clip_time = float(np.interp(time, *times))
        yield Spot(feet, state.yaw + turn * ease(share), here, clip_time, height - body)
