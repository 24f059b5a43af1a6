"""Inertializes the ends of a bake: it begins in another motion, and closes the gap to its own."""

from collections.abc import Sequence

import numpy as np
from mathutils import Quaternion, Vector

from ...core.animation.blend import rotation_vector
from ...core.animation.heights import fading
from ..data.channels import RotationTrack, as_quaternion
from ..keys.tracks import Track

Values = Sequence[float]
_SMOOTHLY = 2  # the power with which a gap closes: it has no speed left at the end
_SAME = 1e-6


def blended(track: Track, outside: Values, edge: Values, frames: int, mode: str | None) -> Track:
    """`track` from `edge`, which follows `outside` by a frame. Reverse it to blend its end.

    `mode` is the rotation mode of a channel that is a rotation.
    """
    shares = [fading(frame, frames, _SMOOTHLY) for frame in range(frames)]
    result = track.copy()
    if mode is None:
        gap = edge - track[0]
        rate = np.subtract(edge, outside) - (track[1] - track[0])
        result[:frames] += np.array(shares) @ (gap, rate)
        return result if np.abs(result - track).max() > _SAME else track

    before, start, *own = (
        as_quaternion(row, mode) for row in (outside, edge, *track[: frames + 1])
    )
    turn, spin = _between(own[0], start), _between(before, start) - _between(own[0], own[1])
    if max(turn.length, spin.length) < _SAME:
        return track
    rotations = RotationTrack(mode, track[frames].tolist())
    for frame in reversed(range(frames)):  # outwards, so that the values stay continuous
        kept, coasted = shares[frame]
        result[frame] = rotations.values(Quaternion(turn * kept + spin * coasted) @ own[frame])
    return result


def _between(first: Quaternion, second: Quaternion) -> Vector:
    return rotation_vector(second @ first.conjugated())
