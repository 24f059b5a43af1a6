"""Target matching between two fixed poses, such as from one hang to the next.

The clip's own travel is swapped for the real one while its window is open. Everything is in the
move's frame.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from ..geometry import UP, ZERO, ease, hump, lerp, progress, shortest_turn, yaw_rotation
from .humanoid import HANGING_LEGS, Limb
from .matching import Beat, Moment, RootPath, timed
from .track import Track

_LEAVING = 0.5  # metres at size 1: how far the hips go before a hang no longer shapes the pose
_LATE_CATCH = 0.75  # of a clip: a later catch leaves the legs no time to swing in after it
_LEGS_CHANGE = (0.15, 0.85)  # the part of the way in which the legs go from braced to free, or back


class TransferEnd(NamedTuple):
    root: Vector
    hips: Vector  # where the clip's first or last hips go
    yaw: float
    freedom: float | None = None  # None away from a hang


class Hold(NamedTuple):
    limb: Limb
    start: int  # samples of the track
    end: int
    point: Vector
    weights: Vector


def transfer(
    track: Track,
    start: TransferEnd,
    end: TransferEnd,
    span: tuple[int, int],
    holds: Sequence[Hold],
    step: float,
    bow: Vector = ZERO,
    rate: float = 1.0,
) -> RootPath:
    """The body goes from one to the other within `span`, and is out by `bow` halfway."""
    size, turn = track.skeleton.size, shortest_turn(start.yaw, end.yaw)
    first, last = track.hips[0], track.hips[-1]
    shares = [ease(progress(index, *span)) for index in range(len(track.times))]
    yaws = [start.yaw + turn * share for share in shares]
    if start.freedom is None:  # on foot, the body turns where it stands and not about the hang
        hips = [
            (start.hips + yaw_rotation(yaw) @ (own - first)).lerp(
                end.hips + yaw_rotation(end.yaw) @ (own - last), share
            )
            for own, share, yaw in zip(track.hips, shares, yaws, strict=True)
        ]
    else:
        hips = [
            start.hips.lerp(end.hips, share)
            + yaw_rotation(yaw) @ (own - first.lerp(last, share))
            + bow * hump(share)
            for own, share, yaw in zip(track.hips, shares, yaws, strict=True)
        ]
    targets = []
    for hold in holds:
        arm = yaw_rotation(yaws[hold.end]) @ track.contact_from_hips(hold.limb, hold.end)
        miss = (hold.point - hips[hold.end] - arm) * hold.weights
        for index in range(hold.start + 1, len(hips)):
            leaving = progress(index, track.last, hold.end) if hold.end < track.last else 1.0
            hips[index] += miss * ease(min(progress(index, hold.start, hold.end), leaving))
        targets.append(hips[hold.end] + arm)

    moments = []
    caught = next((hold.end for hold in holds if not hold.limb.is_leg), track.last)
    for index, (own, share) in enumerate(zip(track.hips, shares, strict=True)):
        if start.freedom is not None and end.freedom is not None:
            freedom = lerp(start.freedom, end.freedom, ease(progress(share, *_LEGS_CHANGE)))
        else:
            before = progress((own - first).length, _LEAVING * size, 0.0) * (1.0 - share)
            after = progress((own - last).length, _LEAVING * size, 0.0) * share
            if caught < track.last * _LATE_CATCH:  # the legs swing in once the hands hold on
                after = progress(index, caught, track.last)
            freedom = (start.freedom or 0.0) * ease(before) + (end.freedom or 0.0) * ease(after)
        legs = lerp(own.z - track.lowest[index], HANGING_LEGS * size, freedom)
        root = hips[index] - UP * legs
        moments.append(Moment(track.times[index], root, hips[index], yaws[index], freedom))

    leaves, arrives = start.root - moments[0].root, end.root - moments[-1].root
    moments = [
        moment._replace(root=moment.root + leaves.lerp(arrives, ease(index / track.last)))
        for index, moment in enumerate(moments)
    ]
    beats = tuple(Beat(hold.end, hold.weights) for hold in holds)
    times = timed(moments, beats, rate, size, step)
    return RootPath(0, times, tuple(moments), tuple(targets), beats)
