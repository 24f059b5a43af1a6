"""Looking round a paused run. The controller knows nothing of it, so the run is unchanged."""

import math

from mathutils import Quaternion

from ...core.geometry import RIGHT, clamp, yaw_rotation
from ...core.sim.frame import View
from .feel import Pair

_STEEPEST = 80.0  # degrees from the run's own camera


class PausedOrbit:
    def __init__(self) -> None:
        self.angles: Pair = (0.0, 0.0)  # degrees to the right and up

    def reset(self) -> None:
        self.angles = (0.0, 0.0)

    def turn(self, look: Pair) -> None:
        right, up = self.angles
        self.angles = (right + look[0], clamp(up + look[1], -_STEEPEST, _STEEPEST))

    def around(self, view: View) -> View:
        if not any(self.angles):
            return view
        right, up = map(math.radians, self.angles)
        return view._replace(rotation=yaw_rotation(-right) @ view.rotation @ Quaternion(RIGHT, up))
