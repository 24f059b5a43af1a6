"""An overlay's geometry, as arrays that are ready for the GPU. It needs no window."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .canvas import Color

Points = NDArray[np.float32]  # (..., 3)


class Layer(NamedTuple):
    """Pairs of vertices make lines of some width. With no width, threes make triangles."""

    name: str
    vertices: Points
    color: Color
    width: float = 0.0
    shades: NDArray[np.float32] | None = None  # of each vertex, from 0 to 1
