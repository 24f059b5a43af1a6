"""The take-offs, timings and speeds that are worth trying, to land a free flight on one place."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise, product

from mathutils import Vector

from ...geometry import FAR, UP, flat, flight_seconds, right_of, rise_for, yaw_rotation
from ...sim.context import CharacterContext
from ...sim.envelope import Crossing, Runway
from ...sim.inertia import run_up_length
from ...sim.inputs import STEP
from ...sim.site import Attempt, Script
from .bounds import toe_hold

# Metres at size 1.
HANDS_UP = 1.85  # from the feet of a body in the air to the middle of what it can catch
_BEFORE_A_HOLD, _OVER_THE_HANDS = 0.45, 0.35  # where a hold is aimed to be, for a catch
_CLEAR_OF_THE_LIP = 0.5  # a landing any nearer is under the take-off, and is steered back to
_EARLIER = (0.5, 1.0, 1.6)  # take-offs that get over a wall, or round an overhang

_RUN_UP = 2.5  # in smoothing times: the runner is at full speed by then
_LONGEST_BUILD_UP = 25.0  # metres at size 1: a slight Acceleration would ask for kilometres
_SHORTER = (1.0, 0.75, 0.55)  # shares of it. With less room still, every centimetre counts.
_CRAMPED = 0.15  # in capsule radii: between the starts that are tried then
_PHASES = (0.0, 0.5, 0.25, 0.75)  # of one step's travel: each changes where the last step falls
_FINER = (0.125, 0.375, 0.625, 0.875)
_ASKEW = (math.radians(20.0), math.radians(-20.0))
_PACES = (0.8, 1.2, math.inf)  # of the speed that should land on the aim
_WALKING = 1.05  # of the walk speed: any slower, Jump may be a dodge
_MOST_LATES = 4
# How far from its way a runner who starts backwards faces, and how much of that it may turn.
_AWAY, _TURNS = math.radians(175.0), (math.radians(105.0), math.radians(72.0))


@dataclass(frozen=True)
class Leaps:
    """For a flight that a button begins, with this upward speed."""

    button: str
    lift: float
    speed: float  # the most
    grace: float  # seconds after the ground in which the button still works

    def __call__(self, runway: Runway, crossing: Crossing, thorough: bool) -> Iterator[Attempt]:
        aimer = _Aimer(self, runway, crossing)
        return aimer.thorough() if thorough else aimer.likeliest()


class _Aimer:
    def __init__(self, leaps: Leaps, runway: Runway, crossing: Crossing) -> None:
        self._leaps, self._runway, self._crossing = leaps, runway, crossing
        self._context = context = runway.context
        self._aim, self._facing = aim_of(context, crossing), crossing.facing
        away = self._aim - crossing.lip
        legs = pairwise((crossing.lip, *crossing.way, self._aim))
        self._needed, self._rise = sum(flat(b - a).length for a, b in legs), away.z
        if (
            crossing.end.point is not None
            and not crossing.way
            and crossing.span > context.settings.size
        ):
            self._facing = flat(away).normalized()
        self._stride = leaps.speed * STEP
        self._is_guarded = leaps.button == "jump" and is_guarded_edge(context, crossing)
        settings = context.settings
        lead = settings.edge_reach + leaps.speed * settings.scan_lead
        self._early = lead + settings.edge_ray_spacing * 2 if self._is_guarded else self._stride
        self._is_far = self._needed + self._early > leaps.speed * self._seconds(leaps.lift)
        self._lates = self._best_lates() if leaps.grace and not self._is_guarded else []

    def likeliest(self) -> Iterator[Attempt]:
        if not self._is_guarded and self._seconds(0.0) * self._leaps.speed > self._needed:
            yield self._leap(0.0, runs_off=True)
        if self._lates and self._is_far:
            yield self._leap(0.0, late=self._lates[0])
        else:
            yield self._leap(self._early)

    def thorough(self) -> Iterator[Attempt]:
        size, late = self._context.settings.size, next(iter(self._lates), None)
        if self._is_guarded:
            yield from self._facing_away()
        if self._is_far and late is not None:
            for each in self._lates[:_MOST_LATES]:
                yield from (self._leap(0.0, each, phase=phase) for phase in _PHASES[:2])
            yield from (self._leap(0.0, late, phase=phase) for phase in (*_PHASES[2:], *_FINER))
            if self._rise > 0.0:
                yield from (self._leap(0.0, each) for each in self._lates[_MOST_LATES:])
            yield self._leap(self._early)
        elif self._is_far:
            last = self._early if self._is_guarded else self._stride - toe_hold(self._context)
            yield from (self._leap(last, phase=phase) for phase in (*_PHASES, *_FINER))
        else:
            yield from (self._leap(self._early, pace=pace) for pace in _PACES)
            yield from (self._leap(0.0, each) for each in self._lates[:2])
        if not self._is_far or self._rise > 0.0:
            yield from (self._leap(self._early + each * size) for each in _EARLIER)
        if not self._is_guarded and not self._is_far:
            yield self._leap(0.0, pace=math.inf, runs_off=True)
        for angle in _ASKEW:
            aside = math.tan(angle) * self._needed
            yield self._leap(self._early, late if self._is_far else None, angle=angle, aside=aside)
            if not self._is_far:
                yield self._leap(self._early, angle=angle)

    def _facing_away(self) -> Iterator[Attempt]:
        """Jump is a jump down only for a body that faces the edge, and turning takes a while."""
        settings, speed = self._context.settings, self._leaps.speed
        before = settings.edge_reach + settings.edge_ray_spacing
        tries = [(0.0, 0.0, _TURNS[0], 1)]
        if self._is_far:
            # At a corner, the body faces the other edge as it turns.
            tries = [*product((0.0,), _PHASES[:2], _TURNS, (1, -1))]
            tries += product((before, -before), _PHASES[:1], _TURNS[:1], (1, -1))
            tries += product((0.0,), _PHASES[2:], _TURNS[:1], (1, -1))
        for aside, phase, turn, side in tries:
            room = speed * (turn / settings.turn_speed - settings.input_smoothing / 3)
            attempt = self._leap(
                before,
                phase=phase,
                angle=math.atan2(aside, self._needed),
                aside=aside,
                most_run_up=room - settings.edge_ray_spacing,
            )
            assert attempt.script is not None
            yield attempt._replace(script=attempt.script._replace(is_last=True, turn=_AWAY * side))

    def _seconds(self, lift: float, rise: float | None = None) -> float:
        gravity = self._context.settings.gravity
        return flight_seconds(gravity, lift, self._rise if rise is None else rise)

    def _leap(
        self,
        before: float,
        late: float | None = None,
        *,
        pace: float = 1.0,
        phase: float = 0.0,
        angle: float = 0.0,
        aside: float = 0.0,
        runs_off: bool = False,
        most_run_up: float = math.inf,
    ) -> Attempt:
        """It takes off `before` the lip, or else `late` after it."""
        settings, leaps, crossing = self._context.settings, self._leaps, self._crossing
        lift, speed = 0.0 if runs_off else leaps.lift, leaps.speed
        if late is None and not crossing.way and (seconds := self._seconds(lift)):
            speed = (self._needed + before) / seconds * pace
            speed = min(max(speed, settings.walk_speed * _WALKING), leaps.speed)
        way = yaw_rotation(angle) @ self._facing
        mark = crossing.lip + right_of(self._facing) * aside - way * before
        run_up = speed * settings.input_smoothing * _RUN_UP
        run_up += min(
            run_up_length(speed, settings.acceleration), _LONGEST_BUILD_UP * settings.size
        )
        run_up = max(self._stride * 2, min(run_up, most_run_up))
        lengths = [run_up * share for share in _SHORTER]
        step = settings.capsule_radius * _CRAMPED * (1 if self._is_far else 4)
        lengths += [lengths[-1] - step * count for count in range(1, int(lengths[-1] / step) + 1)]
        spots = (mark - way * (length - phase * self._stride) for length in lengths)
        further = (mark + way * (before * share) for share in (0.2, 0.5, 0.7) if before)
        origin = self._runway.stand(crossing.start, chain(spots, further))
        is_under = (self._aim - crossing.lip).dot(way) < _CLEAR_OF_THE_LIP * settings.size
        is_under = is_under and not crossing.way
        coast = self._seconds(lift) / 3 if angle and not aside else 0.0
        coast = self._seconds(lift, -settings.step_height) if is_under and self._rise < 0 else coast
        is_last = self._is_guarded and before == self._early
        script = Script(
            self._aim,
            mark,
            speed,
            late,
            coast,
            is_last=is_last,
            wall=wall_of(crossing),
            way=crossing.way,
        )
        return Attempt(origin, way, "" if runs_off else leaps.button, script=script)

    def _best_lates(self) -> list[float]:
        """Seconds after the ground, the one that should come nearest to the aim first."""
        context, leaps = self._context, self._leaps
        gravity, slack = context.settings.gravity, context.capsule.radius / 2
        apex = rise_for(gravity, leaps.lift)

        def miss(late: float) -> float:
            rise = self._rise + gravity * late**2 / 2 - slack
            reached = leaps.speed * (late + self._seconds(leaps.lift, rise))
            return abs(reached - self._needed) + max(0.0, rise - apex) * FAR

        return sorted(
            (step * STEP for step in range(math.ceil(leaps.grace / STEP - 0.5))), key=miss
        )


def aim_of(context: CharacterContext, crossing: Crossing) -> Vector:
    """Where the feet should come down, or be when the hands catch."""
    end, size = crossing.end, context.settings.size
    if end.point is None:
        return end.position
    return end.position + (end.normal * _BEFORE_A_HOLD - UP * (HANDS_UP + _OVER_THE_HANDS)) * size


def wall_of(crossing: Crossing) -> Vector | None:
    return None if crossing.end.point is None else -crossing.end.normal


def _drop_past(context: CharacterContext, crossing: Crossing) -> float:
    """Just past the lip, as far as the edge guard looks. It is 0 at a wall."""
    capsule = context.capsule
    beyond = crossing.lip + crossing.facing * (capsule.radius / 2) + UP * capsule.step_height
    if capsule.world.nearest(beyond + UP * capsule.step_height, capsule.radius):
        return 0.0
    ground = capsule.world.ray(beyond, -UP, capsule.step_height + context.settings.edge_drop)
    return ground.distance - capsule.step_height if ground else math.inf


def is_guarded_edge(context: CharacterContext, crossing: Crossing) -> bool:
    """Whether the edge guard stops a run over the crossing's lip."""
    return context.settings.edge_guard and math.isinf(_drop_past(context, crossing))


def is_open_edge(context: CharacterContext, crossing: Crossing) -> bool:
    """Whether the lip may be run off."""
    guard, step = context.settings.edge_guard, context.capsule.step_height
    return not guard or step / 2 < _drop_past(context, crossing) < math.inf
