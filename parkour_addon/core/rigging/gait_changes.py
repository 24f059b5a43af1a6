"""Tells a user's start, stop or pivot from other clips, and cuts it to the part that plays."""

import math
from collections.abc import Sequence

from ..animation.clip import Clip
from ..animation.gait_change import speeds, yaws
from ..animation.skeleton import REFERENCE, Skeleton
from ..animation.track import Track
from ..errors import ParkourError
from ..geometry import UP
from .travel import moved

_STANDING, _RUNNING = 0.6, 2.3  # m/s at size 1, for legs of the usual length
_AT_REST, _AT_SPEED = 0.05, 0.9  # of a clip's top speed
_FULL_STRIDE = 0.35  # seconds that a start plays on at speed, to meet the run
_SETTLING = 0.6  # seconds that a stop plays on at rest
_LEAST_TURN, _MOST_TURN = math.radians(120.0), math.radians(240.0)
_TURN_SLACK = 0.03  # of a pivot's turn: the pelvis swings this much in any stride
_LEAST_STEPS = 2


def _speeds(track: Track) -> list[float]:
    """As if the legs were the reference figure's."""
    scale = REFERENCE.leg_length / track.skeleton.leg_length
    return [speed * scale for speed in speeds(track)]


def _gathers_speed(each: Sequence[float]) -> bool:
    return each[0] < _STANDING and each[-1] > max(_RUNNING, max(each) * 0.7)


def is_a_start(track: Track) -> bool:
    return _gathers_speed(_speeds(track)) and not is_a_pivot(track)


def is_a_stop(track: Track) -> bool:
    return _gathers_speed(_speeds(track)[::-1]) and not is_a_pivot(track)


def is_a_pivot(track: Track) -> bool:
    angles = yaws(track)
    return _LEAST_TURN < abs(angles[-1] - angles[0]) < _MOST_TURN


def _build_up(each: Sequence[float]) -> tuple[int, int]:
    """The last sample at rest, and the first at speed."""
    top = max(each)
    fast = next(index for index, speed in enumerate(each) if speed >= top * _AT_SPEED)
    return max((i for i in range(fast) if each[i] < top * _AT_REST), default=0), fast


def _part(track: Track, first: float, last: float, steps: int) -> Clip:
    """Between two times, with its soles on the floor."""
    clip = track.clip
    part = clip.trimmed(max(0.0, first / clip.duration), min(1.0, last / clip.duration))
    if sum(plant.limb.is_leg for plant in part.plants) < steps:
        raise ParkourError(
            f'The feet never stand still in "{clip.name}". Choose a clip whose feet do not slide.'
        )
    return moved(part, UP * -min(track.lowest))


def as_a_start(clip: Clip, skeleton: Skeleton) -> Clip:
    if not is_a_start(track := Track(clip, skeleton)):
        raise ParkourError(
            f'"{clip.name}" does not go from standing to a run. Choose a start with its travel.'
        )
    still, fast = _build_up(_speeds(track))
    return _part(track, track.times[still], track.times[fast] + _FULL_STRIDE, _LEAST_STEPS)


def as_a_stop(clip: Clip, skeleton: Skeleton) -> Clip:
    if not is_a_stop(track := Track(clip, skeleton)):
        raise ParkourError(
            f'"{clip.name}" does not go from a run to standing. Choose a stop with its travel.'
        )
    still, fast = (track.times[track.last - i] for i in _build_up(_speeds(track)[::-1]))
    return _part(track, fast - _FULL_STRIDE / 2, still + _SETTLING, _LEAST_STEPS)


def as_a_pivot(clip: Clip, skeleton: Skeleton) -> Clip:
    """The turn alone, to the left. A stop leads up to it, and a start leads away."""
    if not is_a_pivot(track := Track(clip, skeleton)):
        raise ParkourError(f'"{clip.name}" does not turn round. Choose a clip with half a turn.')
    angles = yaws(track)
    shares = [(angle - angles[0]) / (angles[-1] - angles[0]) for angle in angles]
    last = next(index for index, share in enumerate(shares) if share > 1.0 - _TURN_SLACK)
    first = max(index for index in range(last) if shares[index] < _TURN_SLACK)
    part = _part(track, track.times[first], track.times[last], 1)
    return part if angles[-1] > angles[0] else part.mirrored()
