"""The orbit camera. It follows the state, and nothing in the state depends on it."""

import math

from mathutils import Quaternion, Vector

from ..geometry import RIGHT, UP, at_height, decay, lerp, yaw_rotation
from .character import Body
from .frame import View
from .inputs import STEP
from .state import State

_RISE_SECONDS = 0.3
_RETREAT_SECONDS = 0.6
_LENS_RADIUS = 0.15  # at size 1: how far the camera stays from walls
_LENS_POINTS = ((0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))


class OrbitCamera:
    def __init__(self, body: Body, state: State) -> None:
        self._body = body
        self._height = state.position.z
        self._distance = body.settings.camera_distance

    def follow(self, state: State) -> View:
        settings, feet = self._body.settings, state.position
        # Height trails behind, which smooths stairs, but the aim never leaves the body.
        slack = settings.camera_height * 0.7
        height = lerp(feet.z, self._height, decay(STEP, _RISE_SECONDS))
        self._height = min(max(height, feet.z - slack), feet.z + slack)
        rotation = yaw_rotation(state.look.yaw) @ Quaternion(RIGHT, math.pi / 2 - state.look.pitch)
        focus = at_height(feet, self._height + settings.camera_height)
        framing = rotation @ Vector((settings.camera_offset_x, settings.camera_offset_y, 0.0))
        if not settings.camera_collision:
            return View(focus + framing, rotation, settings.camera_distance)

        focus = self._towards(self._towards(feet + UP * (slack * 0.4), focus), focus + framing)
        clear = self._clear_distance(focus, rotation)
        self._distance = min(clear, lerp(clear, self._distance, decay(STEP, _RETREAT_SECONDS)))
        return View(focus, rotation, self._distance)

    def _towards(self, start: Vector, end: Vector) -> Vector:
        """`end`, or as near to it as the level lets the lens go."""
        travel, margin = end - start, _LENS_RADIUS * self._body.settings.size
        if travel.length < 1e-6:
            return end
        hit = self._body.world.trees.ray(start, travel.normalized(), travel.length + margin)
        return start + travel.normalized() * max(0.0, hit.distance - margin) if hit else end

    def _clear_distance(self, focus: Vector, rotation: Quaternion) -> float:
        settings = self._body.settings
        radius, back = _LENS_RADIUS * settings.size, rotation @ UP
        clear = settings.camera_distance
        for across, up in _LENS_POINTS:
            eye = focus + rotation @ Vector(
                (across * radius, up * radius, settings.camera_distance)
            )
            clear = min(clear, (self._towards(focus, eye) - focus).dot(back) + 1e-5)
        return max(clear, radius * 0.1)
