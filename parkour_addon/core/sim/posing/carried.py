"""Plays a clip that the capsule carries over the ground, such as a roll or a slide, with weight."""

import math
from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from mathutils import Vector

from ...animation.heights import COASTS, fading, supported
from ...animation.humanoid import HIPS
from ...animation.limb_colliders import trunk_spheres
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...animation.track import Track
from ...arrays import Floats, true_spans
from ...geometry import UP, clamp, flat, lerp, progress, yaw_rotation
from ..context import CharacterContext
from ..inputs import STEP
from ..mode import LastShown, PoseLayer, PoseRequest
from ..state import State
from .footholds import Foothold, Footholds

_HARDEST_DROP = 1.1  # of gravity: real captures come down this fast
_LAG = 0.2  # metres at size 1: the furthest that a change of speed leaves the body behind
_SOFT, _HARD = 2.0, 8.0  # m/s at size 1: two falls
_SHARPNESS = (2.0, 12.0)  # with which that speed is taken up, at each of those
_SINK_SECONDS, _LAG_SECONDS = 0.4, 0.6
# In a tumble, limbs that swing the hips round the centre push that the other way, by this share.
_SWAY = 0.46
_GOES_DOWN = 0.3  # of its first height: a clip that sinks less is not timed by its descent
_MOSTLY_DOWN = 0.7  # of the descent: where the clip and the body have to agree
_SLOWEST, _QUICKEST = 0.6, 1.7  # rates at which the clip may play until then
_SETTLES = (0.09, 0.03)  # metres at size 1: a trunk this near to the ground comes to rest on it
_FLESH = 0.011  # and sinks in this far
_HEAD_ROOM = 0.02  # but the head stays this much higher
_EARLY_SWAY = 3  # steps before the first touch
_LONGEST_HOP = 0.4  # seconds: in a longer gap between plants, something else holds the body up
_ALOFT = 1.2  # times its height with the trunk down: a centre this high is well off the ground
_VARIETY = 1.0  # steps by which a repeated move may be early or late
_AT_ONCE = 0.04  # seconds: a plant that begins this soon is made only by a limb that is down


class CarriedClip(PoseLayer):
    """The centre of mass goes with the capsule, at the clip's height, and plants hold their spots.

    `times` are the clip's time in each step, and the request's `pose_at` is given them. After the
    last, the clip waits.
    """

    def __init__(
        self,
        context: CharacterContext,
        state: State,
        track: Track,
        times: Sequence[float],
        body: LastShown,
        variation: float = 0.0,
    ) -> None:
        self._context, self._steps = context, 0
        size, samples = context.settings.size, context.character.cache.get(_centres, track)
        at = _sampled(samples, track, times)
        heights = _heights(context, at[:, 3], at[:, 4], state, body)
        self._times = times = _warped(times, at[:, 3], heights, variation * _VARIETY)
        at = _sampled(samples, track, times)
        self._centres = [Vector(row) for row in at[:, :3].tolist()]
        hops = _with_hops(at[:, 3], at[:, 4], track, times, context.settings.gravity)
        self._heights = _heights(context, hops, at[:, 4], state, body).tolist()

        self._footholds, self._source = Footholds(context), body.figure
        touch = max(0, self._plant(track, state, body) - _EARLY_SWAY)
        self._sways = [Vector((x, y, 0.0)) for x, y in _sways(at[:, 5:], touch).tolist()]
        self._lag = flat(body.centre - body.travel + state.velocity * STEP)
        self._rate = flat(body.velocity - state.velocity)
        longest = _LAG * size / COASTS / self._rate.length if self._rate.length else math.inf
        self._lag_seconds = min(_LAG_SECONDS, longest, max(len(times), 2) * STEP)

    def _plant(self, track: Track, state: State, body: LastShown) -> int:
        """Makes the footholds, and gives the step in which the first begins."""
        times, firsts = self._times, []
        for plant in track.clip.plants:
            if plant.end > times[0] and plant.start <= times[-1]:
                first, last = (bisect_left(times, time) for time in (plant.start, plant.end))
                hold = Foothold(plant.limb, (first + 1) * STEP, (last + 1) * STEP)
                if hold.start > _AT_ONCE:
                    self._footholds.add(hold)
                elif not self._footholds.keep(hold, state, body):
                    self._footholds.miss(hold)
                    continue
                firsts.append(first)
        return min(firsts, default=0)

    def applied(self, state: State, request: PoseRequest, clock: float) -> PoseRequest:
        self._steps += 1
        index = min(self._steps, len(self._times)) - 1
        pose, turn = request.pose_at(self._times[index]), yaw_rotation(state.yaw)
        self._source = Figure(self._context.character.skeleton, pose)
        kept, coasted = fading(self._steps * STEP, self._lag_seconds, 2)
        # The mode may have tilted or moved the clip's pose, and the centre goes with that.
        own = centre_of_mass(self._source) - self._centres[index] + self._sways[index]
        offset = turn @ own + self._lag * kept + self._rate * coasted + UP * self._heights[index]
        return request._replace(pose_at=lambda _: pose, centre=state.position + offset)

    def planted(self, state: State, request: PoseRequest, pose: Pose) -> tuple[Pose, PoseRequest]:
        return self._footholds.planted(state, request, pose, self._steps * STEP, self._source)


def _centres(track: Track) -> Floats:
    """Of the centre of mass: where it is, its height with the trunk down, its way from the hips."""
    rows = []
    tumbles = any((figure.rotations[HIPS] @ UP).z < 0.0 for figure in track.figures)
    for figure in track.figures:
        centre = centre_of_mass(figure)
        *trunk, skull = (point.z - radius for point, radius in trunk_spheres(figure))
        size = track.skeleton.size
        lowest = min(*trunk, skull - _HEAD_ROOM * size)
        resting = centre.z - lowest - _FLESH * size
        height = lerp(centre.z, resting, progress(lowest / size, *_SETTLES))
        rows.append(
            (*centre[:], height, resting, *((centre - figure.positions[HIPS]) * tumbles)[:2])
        )
    return np.array(rows)


def _sampled(samples: Floats, track: Track, times: Sequence[float]) -> Floats:
    return np.array([np.interp(times, track.times, column) for column in samples.T]).T


def _warped(times: Sequence[float], own: Floats, heights: Floats, early: float) -> list[float]:
    """The clip keeps up with a body that falls into it, or waits for one, and ends on time."""
    level = lerp(own[0], own.min(), _MOSTLY_DOWN)
    if own[0] - own.min() < own[0] * _GOES_DOWN or heights.min() >= level:
        return list(times)
    count, clips = len(times), int((own < level).argmax()) + 1
    bodys = clamp(int((heights < level).argmax()) + 1 - early, clips / _QUICKEST, clips / _SLOWEST)
    steps = np.arange(1.0, count + 1)
    bodys = min(bodys, (clips + count) / 2)
    # Time that was lost is made up on the way up, since the hips are fastest on the way down.
    rest = clamp(int(own.argmin()) + 1 - clips, 0.0, (count - bodys) / 3) * (bodys > clips)
    places = np.interp(steps, (0.0, bodys, bodys + rest, count), (0.0, clips, clips + rest, count))
    warped: list[float] = np.interp(places, steps, times).tolist()
    return warped


def _sways(from_hips: Floats, touch: int) -> Floats:
    """None before the body first touches, since nothing pushes it, and none by the end."""
    steps = np.arange(len(from_hips))
    moves = (
        np.diff(from_hips, axis=0, prepend=from_hips[:1])
        * np.clip((steps - touch) / _EARLY_SWAY, 0, 1)[:, None]
    )
    moves[:, 1] = np.minimum(moves[:, 1], 0.0)  # the ground brakes a roll, and does not speed it
    shares = np.clip((steps - touch) / max(1, steps[-1] - touch), 0.0, 1.0)
    sways = np.cumsum(moves * np.minimum(1.0, (1.0 - shares) * 4)[:, None], axis=0)
    return np.asarray((sways - np.outer(shares**2 * (3 - 2 * shares), sways[-1])) * _SWAY)


def _with_hops(
    own: Floats, resting: Floats, track: Track, times: Sequence[float], gravity: float
) -> Floats:
    """Between two plants the body flies, at whatever rate the clip plays."""
    heights, plants = own.copy(), track.clip.plants
    for first, after in true_spans([all(p.gap(time) > 0.0 for p in plants) for time in times]):
        seconds, span = (after - first + 1) * STEP, slice(first, after)
        is_aloft = (own[span] > resting[span] * _ALOFT).all()
        if is_aloft and first > 0 and after < len(own) and seconds < _LONGEST_HOP:
            flown = np.arange(1, after - first + 1) * STEP
            climb = (own[after] - own[first - 1]) / seconds + gravity * (seconds - flown) / 2
            heights[span] = own[first - 1] + climb * flown
    return heights


def _heights(
    context: CharacterContext, own: Floats, resting: Floats, state: State, body: LastShown
) -> Floats:
    """The clip's, entered at the body's height and speed. A fall carries on into the limbs."""
    settings, lands = context.settings, "land" in state.events
    climb = 0.0 if lands else body.travel.z / STEP  # of the ground, which the clip does not have
    height, speed = body.centre.z - body.travel.z * lands, body.velocity.z - climb
    if abs(climb) > flat(body.travel).length / STEP:  # a stair, and no slope
        speed = body.velocity.z
    own_speed = (own[1] - own[0]) / STEP if len(own) > 1 else 0.0
    gap, rate = height - (own[0] - own_speed * STEP), speed - own_speed
    power = lerp(*_SHARPNESS, progress(-speed, _SOFT * settings.size, _HARD * settings.size))
    seconds = min(_SINK_SECONDS, len(own) * STEP)
    left = np.array([fading((index + 1) * STEP, seconds, power) for index in range(len(own))])
    wanted = own + left @ (gap, rate)
    gravity = settings.gravity * (1.0 if lands else _HARDEST_DROP)  # a fall has speed to spare
    return supported(wanted, resting, height, speed, gravity, STEP)
