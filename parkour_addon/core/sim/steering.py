"""Turns the stick, the mouse and a clicked goal into where the body and the camera want to go."""

import math

from mathutils import Vector

from ..geometry import (
    NEGLIGIBLE,
    ZERO,
    clamp,
    decay,
    flat,
    heading,
    limited_turn,
    shortest_turn,
    yaw_of,
    yaw_rotation,
)
from .inertia import arrival_speed, lag, stopping_distance
from .inputs import STEP, Inputs
from .settings import CameraMode, Settings
from .state import Destination, Look, State

FASTEST_SPRINT = 1.5  # of Run Speed
_START_PITCH = math.radians(15.0)
_BLOCKED_SPEED = 0.1  # m/s at size 1
_GIVE_UP_SECONDS = 1.0  # of being blocked, after which a goal is dropped
_SETTLED_DRIVE = 1e-3  # of the walk speed: smoothing ends this near to the wanted velocity
_FACING_THE_CAMERA = math.radians(150.0)
_WIDEST_ON_A_WALL = math.radians(60.0)  # from square on: the orbit is still well clear of the wall
_WALL_SWING_DELAY, _WALL_SWING_SECONDS = 0.2, 0.5  # after the last look; and to settle
_WALL_SWING_SPEED = math.radians(180.0)  # per second: any faster is a lurch


def wanted_velocity(settings: Settings, state: State, most: float = math.inf) -> Vector:
    inputs = state.held
    speed = settings.run_speed if inputs.shift == settings.shift_runs else settings.walk_speed
    speed = min(settings.run_speed * FASTEST_SPRINT if inputs.sprint else speed, most)
    if state.goal:
        away = flat(state.goal.point - state.position)
        way = away.normalized()
        room = away.length - _coasting(settings, state, way)
        return way * min(speed, arrival_speed(room, settings.acceleration))
    stick = Vector((*inputs.move, 0.0))
    return yaw_rotation(state.look.yaw) @ stick * (speed / max(1.0, stick.length))


def goal_for(settings: Settings, state: State, way: Vector, speed: float) -> Vector:
    """The goal that asks for this speed, in a direction."""
    room = stopping_distance(speed, settings.acceleration)
    return state.position + way * (room + _coasting(settings, state, way) if speed else 0.0)


def _coasting(settings: Settings, state: State, way: Vector) -> float:
    """How far smoothing carries the body on. Only a body with inertia allows for it."""
    return max(0.0, state.velocity.dot(way)) * lag(settings) if settings.acceleration else 0.0


def next_goal(settings: Settings, state: State, inputs: Inputs) -> Destination | None:
    """A goal lasts until it is reached, the stick takes over, or the way is blocked."""
    goal = Destination(Vector(inputs.goal)) if inputs.goal is not None else state.goal
    if goal is None or any(inputs.move):
        return None
    is_blocked = state.velocity.length < _BLOCKED_SPEED * settings.size and state.is_on_foot
    blocked = goal.blocked + STEP if is_blocked else 0.0
    arrived = flat(goal.point - state.position).length < settings.capsule_skin
    return None if arrived or blocked > _GIVE_UP_SECONDS else Destination(goal.point, blocked)


def smoothed(settings: Settings, drive: Vector, wanted: Vector) -> Vector:
    after = wanted.lerp(drive, decay(STEP, settings.input_smoothing))
    if (most := settings.acceleration * STEP) and (change := after - drive).length > most:
        return drive + change * (most / change.length)
    return wanted if (after - wanted).length < settings.walk_speed * _SETTLED_DRIVE else after


def turned(settings: Settings, state: State, direction: Vector = ZERO, share: float = 1.0) -> float:
    """The body's yaw after one step of turning towards `direction`, or with the view."""
    if state.look.mode is CameraMode.FIRST_PERSON:
        return state.look.yaw
    if direction.length < NEGLIGIBLE:
        return state.yaw
    most = settings.turn_speed * STEP * share
    return state.yaw + limited_turn(state.yaw, yaw_of(direction), most)


def opening_look(settings: Settings, mode: CameraMode, yaw: float) -> Look:
    pitch = 0.0 if mode is CameraMode.FIRST_PERSON else _START_PITCH
    return Look(yaw, clamp(pitch, *_pitch_limits(settings, mode)), mode)


def looked(settings: Settings, state: State, inputs: Inputs) -> Look:
    look = state.look
    if inputs.switch_camera and not state.held.switch_camera:
        modes = list(CameraMode)
        mode = modes[(modes.index(look.mode) + 1) % len(modes)]
        return opening_look(
            settings, mode, state.yaw if mode is CameraMode.FIRST_PERSON else look.yaw
        )
    if look.mode is CameraMode.FIXED:
        return look
    right, up = inputs.look
    right *= -settings.camera_speed_x if settings.camera_invert_x else settings.camera_speed_x
    up *= -settings.camera_speed_y if settings.camera_invert_y else settings.camera_speed_y
    yaw = look.yaw - math.radians(right)
    idle = 0.0 if right or up else look.idle + STEP
    if look.mode is CameraMode.ORBIT and idle > settings.camera_swing_delay:
        yaw += _swing(settings, state, yaw)
    if look.mode is CameraMode.ORBIT and idle > _WALL_SWING_DELAY:
        yaw += _out_of_the_wall(settings, state, yaw)
    pitch = clamp(look.pitch - math.radians(up), *_pitch_limits(settings, look.mode))
    return Look(math.remainder(yaw, math.tau), pitch, look.mode, idle)


def _swing(settings: Settings, state: State, yaw: float) -> float:
    """Back behind the character, but not while it runs at the camera, which would spin for ever."""
    turn = shortest_turn(yaw, state.yaw)
    runs_at_camera = abs(turn) > _FACING_THE_CAMERA and state.velocity.dot(heading(state.yaw)) > 0.0
    # On a beam or a ledge, a swing would turn the stick away from the only way that there is.
    if not settings.camera_swings_back or runs_at_camera or state.mode.is_guided:
        return 0.0
    return turn * (1.0 - decay(STEP, settings.camera_swing_time))


def _out_of_the_wall(settings: Settings, state: State, yaw: float) -> float:
    """From behind the wall of a hang, the level would push the camera into the character."""
    if (facing := state.mode.wall_yaw) is None or not settings.camera_collision:
        return 0.0
    turn = shortest_turn(yaw, facing)
    excess = turn - clamp(turn, -_WIDEST_ON_A_WALL, _WIDEST_ON_A_WALL)
    most = _WALL_SWING_SPEED * STEP
    return clamp(excess * (1.0 - decay(STEP, _WALL_SWING_SECONDS)), -most, most)


def _pitch_limits(settings: Settings, mode: CameraMode) -> tuple[float, float]:
    if mode is CameraMode.FIRST_PERSON:
        return -settings.first_person_pitch, settings.first_person_pitch
    if mode is CameraMode.FIXED:
        return settings.fixed_camera_pitch, settings.fixed_camera_pitch
    return settings.camera_pitch_min, settings.camera_pitch_max
