"""Which of a level's ledges are to get points, and how closely."""

import math
from collections.abc import Callable
from typing import NamedTuple

from mathutils import Vector

from ..collision.protocol import Collider, World

SPACING = 0.6  # metres at size 1


class Coverage(NamedTuple):
    spacing: float = SPACING  # between points, where the ledge allows it
    heights: tuple[float, float] = (-math.inf, math.inf)  # the lowest and the highest point
    left_out: World | None = None  # faces whose edges get no points
    covers_rim: Callable[[Collider], bool] = lambda collider: False  # its part of the world's rim
    is_on_a_rail: Callable[[Vector], bool] = lambda position: False
