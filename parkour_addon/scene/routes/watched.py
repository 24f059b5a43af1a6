"""Where something that a character looks at is, at any time of its run."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.animation.humanoid import HEAD
from ...core.animation.pose import Figure
from ...core.errors import ParkourError
from ...core.geometry import yaw_of, yaw_rotation
from ..data.access import current_scene, frame_or_start
from ..data.guards import LAST_FRAME
from ..data.properties import is_character, object_properties
from ..data.units import frames_per_second
from ..level.collision_rules import can_move
from ..run.own_animation import own_animation
from ..run.take import Take, require_take
from .finder import Marker, RouteFinder, position_of

_BATCH = 48  # frames that are read at once, since each reading makes a scene of its own


class Running(NamedTuple):
    """Another character's run."""

    take: Take
    head_start: float = 0.0  # seconds by which it begins before the one that looks at it


def watcher(
    seen: Marker | Take | Running, finder: RouteFinder, start_frame: int | None
) -> Callable[[float], Vector]:
    """From seconds into the run, to a point in metres. A character is looked at in the face."""
    scale = finder.metres_per_unit
    if isinstance(seen, Take | Running):
        return _runner(seen if isinstance(seen, Running) else Running(seen), finder)
    still = position_of(seen, "the thing to look at") * scale
    if not (isinstance(seen, bpy.types.Object) and (can_move(seen) or is_character(seen))):
        return lambda _: still
    if seen == finder.rig:
        raise ParkourError(f"{seen.name} cannot look at itself. Choose something else to look at.")
    scene, head = current_scene(), object_properties(seen).bone_map().get("head")
    first, rate = frame_or_start(scene, start_frame), frames_per_second(scene)

    @cache
    def batch(number: int) -> list[Vector]:
        with own_animation(seen) as animation:
            frames = range(number * _BATCH, (number + 1) * _BATCH + 1)
            return [animation.on(min(frame, LAST_FRAME)).point(head) * scale for frame in frames]

    def at(time: float) -> Vector:
        number, rest = divmod(first + time * rate, _BATCH)
        points, index = batch(int(number)), math.floor(rest)
        return points[index].lerp(points[index + 1], rest - index)

    return at


def _runner(run: Running, finder: RouteFinder) -> Callable[[float], Vector]:
    """A take holds no skeleton, so the looker's own stands in, at the take's size."""
    require_take(run.take)
    skeleton, scale = finder.rest.skeleton, finder.metres_per_unit
    growth = run.take.leg_length * scale / skeleton.leg_length

    def at(time: float) -> Vector:
        frame = run.take.frame_at(time + run.head_start)
        neck = Figure(skeleton, frame.pose).positions[HEAD] - frame.pose.hips
        head = frame.pose.hips * scale + neck * growth
        return frame.position * scale + yaw_rotation(yaw_of(frame.facing)) @ head

    return at
