"""The three cameras. They follow the state, and nothing in the state depends on them."""

import math

from mathutils import Quaternion, Vector

from ..animation.humanoid import HEAD
from ..animation.pose import Figure, Pose
from ..geometry import (
    RIGHT,
    UP,
    at_height,
    clamp,
    decay,
    heading,
    lerp,
    progress,
    right_of,
    yaw_rotation,
)
from .context import CharacterContext
from .frame import View
from .inputs import STEP
from .settings import CameraMode
from .state import State

_RISE_SECONDS = 0.3
_RETREAT_SECONDS = 0.6
_LENS_RADIUS = 0.15  # at size 1: how far the camera stays from walls
_EYE_AHEAD, _EYE_RISE, _EYE_SLACK = 0.19, 0.1, 0.06
_LENS_POINTS = ((0.0, 0.0), (1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0))
_EYE_LENS = 0.4  # of that radius, in first person
_TRAIL = 0.7  # of its height: the furthest that the aim lags behind the feet
_NEAREST = 0.1  # of that radius: a view needs some distance to have a direction


class Camera:
    def __init__(self, context: CharacterContext, state: State) -> None:
        self._context = context
        self._height = state.position.z
        self._distance = self._wanted_distance(state)
        self._eye_height: float | None = None
        self._roll = 0.0
        self._tallness = 1.0  # the capsule's share of its standing height, smoothed
        self._roofed = 0.0  # from 0 to 1, as the body gets under something that it cannot stand in

    def follow(self, state: State, pose: Pose) -> View:
        pitch = self._lowered(state)
        rotation = yaw_rotation(state.look.yaw) @ Quaternion(RIGHT, math.pi / 2 - pitch)
        if state.look.mode is CameraMode.FIRST_PERSON:
            view = self._through_the_eyes(state, pose, rotation @ self._tilted(state))
        else:
            self._eye_height = None
            view = self._from_outside(state, rotation)
        return view._replace(mode=state.look.mode.name)

    def _lowered(self, state: State) -> float:
        """Follows a low body down, and gives a pitch at which an orbit sees along a duct."""
        standing, capsule = self._context.capsule, self._context.capsules[state.mode.stance]
        is_roofed = capsule is not standing and not standing.fits(state.position)
        keep, pitch = decay(STEP, _RISE_SECONDS), state.look.pitch
        self._tallness = lerp(capsule.height / standing.height, self._tallness, keep)
        self._roofed = lerp(is_roofed, self._roofed, keep)
        is_orbit = state.look.mode is CameraMode.ORBIT
        return lerp(pitch, min(pitch, 0.0), self._roofed) if is_orbit else pitch

    def _tilted(self, state: State) -> Quaternion:
        """About the line of sight. A lean along that line does not show."""
        wanted = -state.mode.view_tilt(self._context).dot(right_of(heading(state.look.yaw)))
        self._roll = lerp(wanted, self._roll, decay(STEP, _RISE_SECONDS))
        return Quaternion(UP, self._roll)

    def _through_the_eyes(self, state: State, pose: Pose, rotation: Quaternion) -> View:
        """Just ahead of the face, so that the head is not in view, and with its bob damped."""
        size = self._context.settings.size
        head = (
            yaw_rotation(state.yaw) @ Figure(self._context.character.skeleton, pose).positions[HEAD]
        )
        head += state.position
        steady = head.z if self._eye_height is None else self._eye_height
        slack = _EYE_SLACK * size
        steady = clamp(
            lerp(head.z, steady, decay(STEP, _RISE_SECONDS)), head.z - slack, head.z + slack
        )
        self._eye_height = steady
        brow = at_height(head, steady + _EYE_RISE * size)
        eye = self._towards(head, brow + heading(state.look.yaw) * (_EYE_AHEAD * size), _EYE_LENS)
        distance = _EYE_SLACK * size
        return View(eye - rotation @ UP * distance, rotation, distance)

    def _wanted_distance(self, state: State) -> float:
        settings = self._context.settings
        if not settings.camera_rings or state.look.mode is not CameraMode.ORBIT:
            return settings.camera_distance
        # The parabola through the three rings.
        tilt = (
            2 * progress(state.look.pitch, settings.camera_pitch_min, settings.camera_pitch_max) - 1
        )
        low, middle, high = (
            settings.camera_distance_low,
            settings.camera_distance,
            settings.camera_distance_high,
        )
        return middle + tilt * (high - low) / 2 + tilt * tilt * ((high + low) / 2 - middle)

    def _from_outside(self, state: State, rotation: Quaternion) -> View:
        settings, feet = self._context.settings, state.position
        distance = self._wanted_distance(state)
        # Height trails behind, which smooths stairs, but the aim never leaves the body.
        slack = settings.camera_height * _TRAIL
        height = lerp(feet.z, self._height, decay(STEP, _RISE_SECONDS))
        self._height = clamp(height, feet.z - slack, feet.z + slack)
        focus = at_height(feet, self._height + settings.camera_height * self._tallness)
        framing = rotation @ Vector((settings.camera_offset_x, settings.camera_offset_y, 0.0))
        if not settings.camera_collision:
            return View(focus + framing, rotation, distance)

        focus = self._towards(self._towards(feet + UP * (slack * 0.4), focus), focus + framing)
        clear = self._clear_distance(focus, rotation, distance)
        self._distance = min(clear, lerp(clear, self._distance, decay(STEP, _RETREAT_SECONDS)))
        return View(focus, rotation, self._distance)

    def _towards(self, start: Vector, end: Vector, lenses: float = 1.0) -> Vector:
        """`end`, or as near to it as the level lets the lens go."""
        travel, margin = end - start, lenses * _LENS_RADIUS * self._context.settings.size
        if not travel.length:
            return end
        direction = travel.normalized()
        hit = self._context.world.trees.ray(start, direction, travel.length + margin)
        if hit and self._context.is_on_a_rail(hit.point):  # it is too thin to hide anything
            beyond = hit.point + direction * margin
            return (
                self._towards(beyond, end, lenses) if hit.distance + margin < travel.length else end
            )
        return start + direction * max(0.0, hit.distance - margin) if hit else end

    def _clear_distance(self, focus: Vector, rotation: Quaternion, distance: float) -> float:
        settings = self._context.settings
        radius, back = _LENS_RADIUS * settings.size, rotation @ UP
        clear = distance
        for across, up in _LENS_POINTS:
            eye = focus + rotation @ Vector((across * radius, up * radius, distance))
            clear = min(clear, (self._towards(focus, eye) - focus).dot(back) + 1e-5)
        return max(clear, radius * _NEAREST)
