"""A waypoint with a director's notes, and how those are read for one character."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.geometry import flat
from ...core.navigation.direction import Direction
from ...core.navigation.guide_points import GuideLine
from ...core.navigation.schedule import SPRINT
from ...core.navigation.targets import RouteTarget, target_at
from ...core.sim.settings import Settings
from ..clips.sampling import duration_of
from ..data.access import current_scene
from ..data.guards import finite_numbers, is_deleted, is_live, is_number
from ..data.rail_properties import is_rail
from ..data.units import frames_per_second
from ..features.placement import WorldMatrices
from ..features.rails import own_points
from ..run.notes import action_names, read_gesture
from ..run.take import Take
from .finder import Marker, RouteFinder, position_of, require_list, target_of
from .watched import Running, watcher

_LONGEST = 3600.0  # seconds: no take is longer
_FINE = 0.1  # metres between the points that a curve is read at
_LONGEST_CURVE = 5000.0  # metres


@dataclass(frozen=True)
class Waypoint:
    """A place on a route, and what the character does there. A curve is followed to its end.

    For the leg that ends here: `speed` is in m/s, or "walk", "jog", "run" or "sprint"; `use` and
    `avoid` are names of actions. Here: it stands for `wait` seconds, turned to `facing`, which is
    a direction or an object. It looks at `look_at`: an object, a position, or the head in a take
    that begins with this one. `clip` is an Action to play, and `arrive` is in seconds from the
    start of the run.
    """

    marker: Marker
    speed: float | str | None = None
    wait: float = 0.0
    facing: Marker | None = None
    look_at: Marker | Take | Running | None = None
    clip: bpy.types.Action | str | None = None
    arrive: float | None = None
    use: Sequence[str] = ()
    avoid: Sequence[str] = ()


def named_speeds(settings: Settings) -> dict[str, float]:
    walk, run = settings.walk_speed, settings.run_speed
    return {"walk": walk, "jog": (walk + run) / 2, "run": run, "sprint": run * SPRINT}


def is_path(marker: object) -> bool:
    """A rail is held, and not run along."""
    return is_live(marker, bpy.types.Object) and marker.type == "CURVE" and not is_rail(marker)


def path_points(curve: bpy.types.Object) -> list[Vector]:
    """In Blender units."""
    matrix = WorldMatrices().of(curve)
    return [matrix @ point for point in own_points(curve)]


def targets_of(
    finder: RouteFinder,
    waypoints: Sequence[Marker | Waypoint],
    goal: Marker | Waypoint,
    start_frame: int | None = None,
) -> list[RouteTarget]:
    require_list("waypoints", waypoints)
    roles = [*(f"waypoint {number + 1}" for number in range(len(waypoints))), "the goal"]
    targets = []
    for each, role in zip((*waypoints, goal), roles, strict=True):
        waypoint = each if isinstance(each, Waypoint) else Waypoint(each)
        marker = waypoint.marker
        *guides, end = (
            _along(finder, marker) if is_path(marker) else [target_of(finder, marker, role)]
        )
        try:
            direction = _direction(finder, waypoint, end.position, start_frame)
        except ParkourError as error:
            raise ParkourError(f"At {end.name}: {error}") from error
        targets += [guide._replace(direction=direction.as_guide()) for guide in guides]
        targets.append(end._replace(direction=direction))
    return targets


def _along(finder: RouteFinder, curve: Any) -> Iterator[RouteTarget]:
    corners = [point * finder.metres_per_unit for point in path_points(curve)]
    length = sum((end - start).length for start, end in pairwise(corners))
    if len(curve.data.splines) != 1 or not 0.0 < length <= _LONGEST_CURVE:
        raise ParkourError(
            f"A route cannot follow '{curve.name}', which has {len(curve.data.splines)} splines "
            f"and is {length:,.0f} m long. Draw it as one spline of up to {_LONGEST_CURVE:,.0f} m."
        )
    points = []
    for start, end in pairwise(corners):
        count = math.ceil((end - start).length / _FINE)
        points += [start.lerp(end, index / count) for index in range(count)]
    line = GuideLine(finder.explorer, [*points, corners[-1]], f"'{curve.name}'")
    yield from filter(None, [line.ground(0)])
    yield from (guide for _, guide in line.guides(0, len(points)))
    yield target_at(finder.explorer, corners[-1], f"the end of '{curve.name}'")


def _direction(
    finder: RouteFinder, waypoint: Waypoint, place: Vector, start_frame: int | None
) -> Direction:
    character, scale = finder.explorer.context.character, finder.metres_per_unit
    use = action_names("use", waypoint.use, character)
    avoid = action_names("avoid", waypoint.avoid, character)
    if both := [name for name in use if name in avoid]:
        raise ParkourError(f"{both[0]} is to be both used and avoided. Take it out of one.")
    clip, seconds = _clip(finder, waypoint.clip)
    return Direction(
        speed=_speed(waypoint.speed, character.settings),
        use=use,
        avoid=avoid,
        wait=_seconds("wait", waypoint.wait),
        facing=_facing(waypoint.facing, place / scale),
        gaze=None if waypoint.look_at is None else watcher(waypoint.look_at, finder, start_frame),
        clip=clip,
        clip_seconds=seconds,
        arrive=None if waypoint.arrive is None else _seconds("arrive", waypoint.arrive, -_LONGEST),
    )


def _speed(speed: Any, settings: Settings) -> float | None:
    named = named_speeds(settings)
    if isinstance(speed, str) and speed.lower() in named:
        return named[speed.lower()]
    if speed is None or is_number(speed):
        return None if speed is None else float(speed)
    raise ParkourError(f"speed is {speed!r}. Give it in m/s, or as one of: {', '.join(named)}.")


def _seconds(name: str, value: Any, least: float = 0.0) -> float:
    if not (is_number(value) and least <= value <= _LONGEST):
        raise ParkourError(f"{name} is {value!r}. Give it in seconds, from 0 to {_LONGEST:,.0f}.")
    return float(value)


def _facing(facing: Marker | None, place: Vector) -> Vector | None:
    if facing is None:
        return None
    if isinstance(facing, bpy.types.Object):
        way = flat(position_of(facing, "the object to face") - place)
    else:
        way = Vector((*finite_numbers("facing", facing, 2, 3)[:2], 0.0))
    if not way.length:
        raise ParkourError("facing has no direction along the ground. Give one such as (0, 1).")
    return way.normalized()


def _clip(finder: RouteFinder, clip: bpy.types.Action | str | None) -> tuple[str, float]:
    if clip is None:
        return "", 0.0
    if isinstance(clip, bpy.types.Action) and is_deleted(clip):
        raise ParkourError("Its clip was deleted. Give another Action.")
    name = clip.name if isinstance(clip, bpy.types.Action) else clip
    read_gesture(finder.rig, finder.rest, name)
    return name, duration_of(bpy.data.actions[name], frames_per_second(current_scene()))
