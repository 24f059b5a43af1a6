"""Paths of the centre of mass that the ground could give it: the ground pushes, and never pulls."""

import numpy as np

from ..arrays import Floats

COASTS = 4 / 27  # of speed times seconds: the furthest that a gap in speed carries, on a cubic
_CLEAR = 1e-3  # metres: a path this near to its floor is on it


def supported(
    wanted: Floats, floor: Floats, height: float, speed: float, gravity: float, step: float
) -> Floats:
    """The path near `wanted` that stays over `floor` and never falls faster than `gravity`.

    It carries on from a `height` and an upward `speed` one step before the first value.
    """
    times = np.arange(1, len(wanted) + 1) * step
    # Seen from a frame in free fall, a flight is a straight line, and any push bends it upwards.
    fall = gravity * times * (times + step) / 2
    path = np.maximum(_lower_hull(wanted + fall), height + speed * times)
    for _ in times[1:]:
        lack = floor + fall - path
        if lack[worst := int(lack.argmax())] < _CLEAR:
            break
        slope = np.gradient(path, step)[worst]
        path = np.maximum(path, path[worst] + lack[worst] + slope * (times - times[worst]))
    return np.asarray(path - fall)


def _lower_hull(values: Floats) -> Floats:
    heights, corners = values.tolist(), list[int]()
    for index, height in enumerate(heights):
        while len(corners) > 1:
            first, last = corners[-2:]
            rise = (heights[last] - heights[first]) * (index - first)
            if rise < (height - heights[first]) * (last - first):
                break
            corners.pop()
        corners.append(index)
    return np.interp(np.arange(len(heights)), corners, values[corners])


def fading(time: float, seconds: float, power: float) -> tuple[float, float]:
    """What is left of a gap in position, and of one in speed, as both close within `seconds`.

    The first is a share, and the second is in seconds. A higher `power` closes them more sharply.
    """
    left = max(0.0, 1.0 - time / seconds) ** power
    return (1.0 + power * time / seconds) * left, time * left
