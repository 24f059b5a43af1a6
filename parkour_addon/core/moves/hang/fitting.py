"""Fits the climbing actions between the ground, hangs and the top."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from mathutils import Quaternion, Vector

from ...animation.clip import Plant, Surface
from ...animation.humanoid import LIMBS, Limb
from ...animation.matching import RootPath, lifted_onto
from ...animation.momentum import Ends, Entry
from ...animation.pin_fitting import PinFitter
from ...animation.pins import Pin
from ...animation.track import Track
from ...animation.transfer import Hold, TransferEnd, transfer
from ...animation.windows import MatchTarget, Window
from ...arrays import Floats
from ...features.hang import Hang
from ...features.rules import CORNER
from ...geometry import (
    DOWN,
    UP,
    ZERO,
    Placement,
    at_height,
    shortest_turn,
    yaw_rotation,
)
from ...refusal import Refusal, Rule
from ...sim.actions import Action, Mirror
from ...sim.context import CharacterContext
from ...sim.entry import entry_into
from ...sim.inputs import STEP
from ...sim.move import Move, Situation
from ...sim.plan import BLEND_SHARE, Plan, anchored
from ...sim.state import Start
from ..air.mode import Airborne
from . import slots
from .corners import CORNER_RATE, hands_round_corner
from .mode import Climbing, Hanging
from .pose import braced_hips, centre_sag, hang_position, holds_of, placement_of, shoulder_sag

AT_AN_END = 0.06  # seconds: a plant this near to a clip's start or end holds the hang there
_HAND_OVER = 0.5  # seconds: between two plants this close, a limb goes from one spot to the other
_CORNER_SPANS = {1: 0.85, -1: 0.6}  # the share of a clip that an outer, or an inner, corner takes
_LOOSE, _SAGS = 0.05, 4  # the least freedom of the feet that counts, and how often it is posed
_FASTEST_SPRING = 4.3  # m/s at size 1: all that a leg's length of pushing gives
_TOP_RAMP = 0.25  # metres at size 1 before an edge, over which the reported feet rise to its top


@dataclass(frozen=True, slots=True)
class Standing:
    """An end of a move that is not a hang."""

    position: Vector
    yaw: float
    flight: Airborne | None = None  # that follows, if it is more than letting go
    veer: float | None = None  # given, the clip turns round by itself, and the body this much more
    spring: float = 0.0  # given, the body ends stretched out, with its hips this far from the wall


def fit_climb(
    situation: Situation,
    move: Move,
    end: Hanging | Standing,
    bow: Vector = ZERO,
    exit_velocity: Vector = ZERO,
    depth: float = math.inf,
) -> Start | Refusal:
    """From where the character is. One of the two ends is a hang. Vectors are in world space.

    `depth` is that of a thin top, which the limbs have to meet.
    """
    context, state = situation.context, situation.state
    if (action := context.character.first_playable(move.id)) is None:
        text = f"The character has no action with a clip for the trigger {move.label}"
        return Refusal(text, Rule.CLIP)
    start = (
        state.mode.hang if isinstance(state.mode, Hanging) else Standing(state.position, state.yaw)
    )
    if isinstance(end, Hanging):
        end = replace(end, hang=_with_offset(end.hang, action))
    finish = end.hang if isinstance(end, Hanging) else end
    wall = finish if isinstance(finish, Hang) else start
    assert isinstance(wall, Hang)
    rise = abs(_position(context, finish).z - _position(context, start).z)
    track = context.track(action.clip_for(rise), action.mirror is Mirror.ALWAYS)
    fit = _ClimbFit(context, action, track, placement_of(wall), start, finish, wall, depth)
    entry = Entry(ZERO) if isinstance(start, Hang) else entry_into(context, state, fit.frame)
    leaving = fit.frame.direction_to_local(exit_velocity)
    if isinstance(end, Standing) and end.spring:  # it leaves ahead of the capsule, so more slowly
        leaving.y = max(leaving.y, -_FASTEST_SPRING * context.settings.size)
    path = fit.path(bow, Ends(entry, leaving))
    if isinstance(end, Standing) and end.veer is not None:
        path = path.twisted(track.half_turn + end.veer)
    first_hold = path.time_of(fit.holds[0].end) if fit.holds else path.duration
    plan = Plan(
        action,
        track.clip,
        anchored(context.world, wall.point.carrier, fit.frame),
        None,
        path,
        fit.pins(path) if context.posed else (),
        min(action.blend_time, first_hold * BLEND_SHARE),
        fit.frame.direction_to_local(exit_velocity),
    )
    arrival, flight = (end, None) if isinstance(end, Hanging) else (None, end.flight)
    return Climbing(plan, arrival, wall.has_lip, flight, wall.lean).start_from(state)


def _position(context: CharacterContext, place: Hang | Standing) -> Vector:
    return hang_position(context, place) if isinstance(place, Hang) else place.position


def _with_offset(hang: Hang, action: Action) -> Hang:
    """A window's offset moves both grips, for as long as the hang lasts."""
    windows = action.windows_as_played(action.mirror is Mirror.ALWAYS)
    offset = next((w.offset for w in windows if w.target is MatchTarget.HOLD), ZERO)
    shift = yaw_rotation(hang.yaw) @ offset
    return hang._replace(grips=(hang.grips[0] + shift, hang.grips[1] + shift))


def _corner_between(start: Hang | Standing, end: Hang | Standing) -> int:
    """1 for an outer corner, -1 for an inner one, and 0 for none."""
    if not (isinstance(start, Hang) and isinstance(end, Hang)):
        return 0
    if abs(shortest_turn(start.yaw, end.yaw)) <= CORNER:
        return 0
    travel = end.point.position - start.point.position
    return 1 if travel.dot(end.point.normal - start.point.normal) > 0.0 else -1


class _ClimbFit:
    def __init__(
        self,
        context: CharacterContext,
        action: Action,
        track: Track,
        frame: Placement,
        start: Hang | Standing,
        end: Hang | Standing,
        wall: Hang,
        depth: float,
    ) -> None:
        self._depth = depth
        self._context, self._track, self._start, self._end, self._wall = (
            context,
            track,
            start,
            end,
            wall,
        )
        self.frame, self._corner = frame, _corner_between(start, end)
        windows = action.windows_as_played(action.mirror is Mirror.ALWAYS)
        self.holds = [self._hold(window) for window in windows]

    def path(self, bow: Vector, ends: Ends) -> RootPath:
        track, holds = self._track, self.holds
        start, end = self._stance(self._start, 0), self._stance(self._end, track.last)
        span = (holds[0].start, holds[0].end) if holds else (0, track.last)
        on_wall = start.freedom is not None and end.freedom is not None
        if self._corner:
            # Round a corner the body keeps to its own way, and the arms do the reaching.
            span = (span[0], max(span[1], round(track.last * _CORNER_SPANS[self._corner])))
            holds = [hold._replace(weights=ZERO) for hold in holds]
        bow, rate = self.frame.direction_to_local(bow), CORNER_RATE if self._corner > 0 else 1.0
        path = transfer(track, start, end, span, holds, STEP, bow, rate)
        path = self._context.weighed(track, path, ends, self._centre_sags(path))
        return (
            path if on_wall else self._on_the_level(path, start if start.freedom is None else end)
        )

    def pins(self, path: RootPath) -> tuple[Pin, ...]:
        fitter = PinFitter(self._track, path, self._sag(path))
        pins: list[Pin] = []
        by_hand: list[Pin] = []
        if self._corner > 0 and isinstance(self._start, Hang) and isinstance(self._end, Hang):
            ends, world = (self._start, self._end), self._context.world.trees
            by_hand += filter(None, hands_round_corner(world, fitter, self.frame, *ends))
        for limb in LIMBS.values():
            given = [pin for pin in by_hand if pin.limb is limb]
            own = sorted(given or filter(None, self._pins_of(limb, fitter)), key=lambda p: p.start)
            for index, (before, after) in enumerate(pairwise(own)):
                if 0.0 < (gap := after.start - before.end) < _HAND_OVER:
                    own[index] = own[index]._replace(fade_out=gap)
                    own[index + 1] = after._replace(fade_in=gap)
            # In an inner corner, the clip's trailing limbs would swing into the wall just left.
            pins += [pin._replace(glide=self._corner < 0 or bool(given)) for pin in own]
        return tuple(pins)

    def _centre_sags(self, path: RootPath) -> Floats | None:
        """Posing is slow, so it is done at a few samples, and the rest go by their freedom."""
        freedoms = np.array([moment.freedom for moment in path.moments])
        if self._context.is_rough or not len(loose := np.flatnonzero(freedoms > _LOOSE)):
            return None
        free = self._context.character.gaits[slots.HANG_FREE.id].poses[0]
        spread = loose[np.linspace(0, len(loose) - 1, _SAGS).astype(int)]
        samples = sorted({*spread, *(hold.end for hold in self.holds if hold.end in loose)})
        sags = [
            centre_sag(self._track.figures[i], free, freedoms[i]) / freedoms[i] for i in samples
        ]
        every = np.arange(len(freedoms))
        return np.array(
            [np.interp(every, samples, axis) * freedoms for axis in np.transpose(sags)]
        ).T

    def _sag(self, path: RootPath) -> Vector:
        freest = max(range(len(path.moments)), key=lambda sample: path.moments[sample].freedom)
        if not path.moments[freest].freedom:
            return ZERO
        free = self._context.character.gaits[slots.HANG_FREE.id].poses[0]
        return shoulder_sag(self._track.figures[freest], free)

    def _stance(self, place: Hang | Standing, sample: int) -> TransferEnd:
        track, frame = self._track, self.frame
        root = frame.to_local(_position(self._context, place))
        yaw = shortest_turn(frame.yaw, place.yaw)
        if isinstance(place, Hang):
            return TransferEnd(
                root, frame.to_local(braced_hips(track, sample, place)), yaw, place.freedom
            )
        hips = root + UP * (track.hips[sample].z - track.lowest[sample])
        if place.spring and isinstance(self._start, Hang):
            start = frame.to_local(braced_hips(track, 0, self._start))
            own = start + track.hips[sample] - track.hips[0]
            hips = Vector((own.x, max(own.y, -place.spring), min(own.z, hips.z)))
        return TransferEnd(root, hips, yaw)

    def _hold(self, window: Window) -> Hold:
        limb, wall = LIMBS[window.limb], self._wall
        if window.target is MatchTarget.LANDING:
            point = self.frame.to_local(_position(self._context, self._end)) + window.offset
        elif window.target is MatchTarget.HOLD and limb in holds_of(wall):
            point = self.frame.to_local(holds_of(wall)[limb])
        else:
            point = window.on_top(self._depth)
        return Hold(limb, *window.samples(self._track), point, window.weights)

    def _on_the_level(self, path: RootPath, standing: TransferEnd) -> RootPath:
        """Keeps the reported feet out of the ground, or out of the top that they climb over."""
        ramp, height = _TOP_RAMP * self._wall.size, standing.root.z
        moments = []
        for moment in path.moments:
            root = moment.root
            if standing.root.y > 0.0:
                root = lifted_onto(root, height, ramp)
            elif path.moments[0].root.z <= path.moments[-1].root.z:
                root = at_height(root, max(root.z, path.moments[0].root.z))
            moments.append(moment._replace(root=root))
        return replace(path, moments=tuple(moments))

    def _pins_of(self, limb: Limb, fitter: PinFitter) -> Iterator[Pin | None]:
        track = self._track
        plants = [plant for plant in track.clip.plants if plant.limb.name == limb.name]
        window = next((hold for hold in self.holds if hold.limb is limb), None)
        for plant in plants:
            start, end = track.index(plant.start), track.index(plant.end)
            if window and abs(track.times[window.end] - plant.start) < AT_AN_END * 2:
                start = min(window.end, end)
            if plant.start < AT_AN_END and isinstance(self._start, Hang):
                yield self._hang_pin(fitter, limb, self._start, (0, end))
            elif plant.end > track.clip.duration - AT_AN_END and isinstance(self._end, Hang):
                yield self._hang_pin(fitter, limb, self._end, (start, track.last))
            elif plant.surface is not Surface.WALL and start > 0:
                yield self._ground_pin(fitter, plant, (start, end))

    def _hang_pin(
        self, fitter: PinFitter, limb: Limb, hang: Hang, samples: tuple[int, int]
    ) -> Pin | None:
        if (point := holds_of(hang).get(limb)) is None:
            return None
        # A clip that makes its own turn keeps its hands and feet square by itself.
        yaw = None if fitter.path.moments[-1].twist else shortest_turn(self.frame.yaw, hang.yaw)
        pin = fitter.fit(limb, samples, self.frame.to_local(point), Quaternion(), yaw)
        ends = (self._start, self._end)
        if pin and limb.is_leg and any(isinstance(end, Hang) and end.freedom for end in ends):
            # The legs turn to hang free, which would put the toes of a braced foot into its wall.
            braced = self._track.figures[0 if hang is self._start else -1].rotations[limb.end]
            return pin._replace(rotation=yaw_rotation(yaw or 0.0) @ braced)
        return pin

    def _ground_pin(self, fitter: PinFitter, plant: Plant, samples: tuple[int, int]) -> Pin | None:
        capsule = self._context.capsule
        above = self.frame.to_world(fitter.unpinned(plant.limb, samples[0])) + UP * capsule.radius
        hit = capsule.world.ray(above, DOWN, capsule.radius * 2)
        if hit is None or not capsule.can_stand_on(hit.normal):
            return None
        tilt = UP.rotation_difference(self.frame.direction_to_local(hit.normal))
        return fitter.fit(plant.limb, samples, self.frame.to_local(hit.point), tilt)
