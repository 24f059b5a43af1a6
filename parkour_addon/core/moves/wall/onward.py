"""Finds the walls that one flight can get to, and every way off each of them."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

from mathutils import Vector

from ...geometry import (
    DOWN,
    UP,
    ZERO,
    angle_between,
    at_height,
    clamp,
    flat,
    heading,
    lift_for,
    right_of,
    yaw_of,
)
from ...sim.context import CharacterContext
from ...sim.fixture import top_speed
from .faces import HIPS_UP, Face, extent_of, face_towards, is_usable, low_wall, steep_hit
from .launches import Able, Launch, Visit, is_in_sight, longest_leg, sight
from .paths import (
    GATHERING_SECONDS,
    KICK_SECONDS,
    LEAVING,
    LOWEST_ENTRY,
    SHARPEST_BEND,
    VEER,
    Arch,
    push_seconds,
    run_length,
    run_up_rise,
)
from .settings import tuning

# Metres at size 1.
_STRIDE = 0.5  # between the places along a wall that are tried
_OUT = 0.5  # from a wall to a body that uses it
_PUSHED_OUT, _FURTHEST_OUT = 0.25, 0.75  # from there, by the time that a wall jump is in the air
_RUNG, _RUNGS = 0.3, 7  # where a wall is too low for the best height, so many lower ones are tried
_CELL = 1.0  # of two launches in one cell that lead the same way, only the higher is followed
_GROUND_AHEAD = 3.0  # how far the ground is followed from the start, to find the take-off
_WALL_STRAIN, _ANGLE_STRAIN = 0.5, 2.0  # of each wall, and of each radian past an easy angle
_EASY_ANGLE = 0.6  # of the steepest at which a run starts
_FAN = math.radians(11.25)  # between the rays that look for walls
_WAYS = [heading(index * _FAN) for index in range(round(math.tau / _FAN))]
_SLOPES = (0.0, 0.12, 0.3, 0.7)  # of those rays, down from the top of the flight
_MOMENTS = 12  # of a flight, at which it is asked whether it has come to a wall
_SLOWEST = 0.7  # of the least speed: what a run at the steepest angle has left along the wall


class _Arrival(NamedTuple):
    place: int  # the index of its face, in the wall's line
    feet: Vector
    take_off: Vector  # of the flight
    is_at_an_edge: bool
    strain: float


class _Entry(NamedTuple):
    """The start of a run."""

    arrival: _Arrival
    speed: float  # along the wall


class _Passing(NamedTuple):
    """A run, at one place on its wall."""

    entry: _Entry
    length: float
    height: float  # of the feet
    seconds: float  # at full speed
    lift: float


def cell_of(launch: Launch, size: float) -> tuple[float, ...]:
    x, y = (value // (_CELL * size) for value in launch.feet[:2])
    return x, y, round(yaw_of(launch.fast) / (_FAN * 3)), launch.jumps, launch.can_run


class Onward:
    """A first launch that `is_on_foot` moves on to where its ground ends. One from a hold gets
    only to the spots that it `allows`.
    """

    def __init__(
        self,
        context: CharacterContext,
        able: Able,
        is_on_foot: bool,
        allows: Callable[[Vector, Face], bool],
    ) -> None:
        self._context, self._able = context, able
        self._is_on_foot, self._allows = is_on_foot, allows
        self._settings = settings = tuning(context.settings)
        self._size, self._gravity = settings.size, settings.gravity
        self._speed, self._leg = top_speed(settings), longest_leg(settings, able.runs)

    def of(self, launch: Launch, lowest: float) -> list[Launch]:
        """From each wall that the flight can get to before its feet are down to `lowest`."""

        def merit(each: Launch) -> tuple[float, float]:
            ahead = each.feet.dot(each.fast.normalized())
            return round(each.apex(self._gravity), 1), ahead - each.strain

        best: dict[tuple[float, ...], Launch] = {}
        for line in self._walls_seen(launch, lowest):
            for each in self._off(launch, line, lowest):
                key = cell_of(each, self._size)
                best[key] = max(best.get(key, each), each, key=merit)
        return list(best.values())

    def _walls_seen(self, launch: Launch, lowest: float) -> Iterator[list[Face]]:
        """Each as a line of faces, a stride apart."""
        context, seen, apex = self._context, list[Face](), launch.apex(self._gravity)
        speed = launch.fast.length + launch.steering
        reach = speed * launch.seconds(self._gravity, lowest) + max(0.0, launch.lead) + self._size
        reach += _GROUND_AHEAD * self._size * (self._is_on_foot and not launch.visits)
        hips, world = launch.feet + UP * (HIPS_UP * self._size), context.capsule.world
        roof = world.ray(hips, UP, apex - launch.feet.z + context.capsule.radius)
        hips.z += roof.distance - context.capsule.radius if roof else apex - launch.feet.z
        ways = self._fan(launch)
        for slope in _SLOPES:
            length = min(reach, (apex - lowest) / slope if slope else reach) * math.hypot(1, slope)
            for way in ways:
                hit = steep_hit(context, hips, (way - UP * slope).normalized(), length, False)
                if hit is None:
                    continue
                face = Face.of(hit)
                is_new = not any(self._is_beside(face, each) for each in seen)
                if is_new and is_usable(context, face):
                    line = self._line(face, launch.feet, reach + self._leg * launch.can_run / 2)
                    seen += line
                    yield line

    def _is_beside(self, face: Face, other: Face) -> bool:
        is_near = (face.point.xy - other.point.xy).length <= _STRIDE * self._size
        return is_near and face.outward.dot(other.outward) > SHARPEST_BEND

    def _fan(self, launch: Launch) -> list[Vector]:
        """The ways that it can be steered."""
        if launch.steering >= launch.slow.length:
            return _WAYS
        slow, fast = launch.slow.normalized(), launch.fast.normalized()
        middle = (slow + fast).normalized()
        spread = angle_between(middle, fast) + math.asin(launch.steering / launch.slow.length)
        least = math.cos(min(math.pi, spread + _FAN))
        return [way for way in _WAYS if way.dot(middle) > least]

    def _line(self, seed: Face, centre: Vector, reach: float) -> list[Face]:
        """Both ways from a seed, in the order of `right_of` their normals."""
        size, sides = self._size, []
        most = reach * 2 / (_STRIDE * size)  # a round wall never ends
        for sign in (-1.0, 1.0):
            face, side = seed, list[Face]()
            while flat(face.point - centre).length < reach and len(side) < most:
                onward = right_of(face.outward) * (sign * _STRIDE)
                origin = face.point + (face.outward * _OUT + onward) * size
                hit = steep_hit(self._context, origin, -face.outward, _OUT * size * 2)
                if hit is None or flat(hit.normal).normalized().dot(face.outward) < SHARPEST_BEND:
                    break
                face = Face.of(hit)
                if not is_usable(self._context, face):
                    break
                side.append(face)
            sides.append(side)
        return [*reversed(sides[0]), seed, *sides[1]]

    def _feet_at(self, face: Face, height: float) -> Vector:
        back = (height + HIPS_UP * self._size - face.point.z) * math.tan(face.lean)
        return at_height(face.point + face.outward * (_OUT * self._size - back), height)

    def _usable_height(self, face: Face, best: float, lowest: float) -> float | None:
        """The highest for the feet, up to `best`, at which there is wall beside them."""
        rung, hips = _RUNG * self._size, HIPS_UP * self._size
        for height in (best - rung * index for index in range(_RUNGS)):
            if height < lowest - rung:
                break
            feet = self._feet_at(face, height)
            if found := face_towards(self._context, feet, -face.outward, _OUT * self._size * 2):
                if self._context.capsule.world.ray(feet + UP * hips, DOWN, hips - rung):
                    return None
                return height + (extent_of(self._context, found, rung) if height < best else 0.0)
        return None

    def _taking_off(self, launch: Launch, towards: Vector) -> tuple[Vector, bool]:
        """The last of the ground on the way to a spot, and whether the ground ends there."""
        if launch.visits or not self._is_on_foot:
            return launch.feet, False
        capsule, away, spot = self._context.capsule, flat(towards - launch.feet), launch.feet
        way, step = away.normalized() * capsule.radius, capsule.step_height
        for _ in range(int(min(away.length, _GROUND_AHEAD * self._size) / capsule.radius)):
            if (ground := capsule.ground(spot + way + UP * step, step * 2)) is None:
                return spot + way / 2, True
            spot = ground.point
        return spot, False

    def _arrivals(self, launch: Launch, line: list[Face], lowest: float) -> Iterator[_Arrival]:
        gravity, settings = self._gravity, self._settings
        latest = launch.seconds(gravity, lowest)
        slack = settings.wall_run_reach + self._context.capsule.radius - _OUT * self._size
        slack += _STRIDE * self._size / 2
        farthest = (launch.fast.length + launch.steering) * latest + launch.lead + slack
        farthest += _GROUND_AHEAD * self._size * (not launch.visits)
        for index, face in enumerate(line):
            spot = self._feet_at(face, launch.feet.z)
            is_before = (launch.feet - spot).dot(face.outward) > -_OUT * self._size
            if not is_before or flat(spot - launch.feet).length > farthest:
                continue
            leaving = min(launch.slow.dot(face.outward), launch.fast.dot(face.outward))
            if leaving - launch.steering > self._fastest_leaving(launch, face, spot):
                continue
            if not (launch.visits or self._allows(spot, face)):
                continue
            feet, is_at_an_edge = self._taking_off(launch, spot)
            times = (latest * step / _MOMENTS for step in range(1, _MOMENTS + 1))
            shifted = spot + launch.feet - feet
            late = next((t for t in times if launch.spare(shifted, t) + slack >= 0.0), None)
            if late is None:
                continue
            time = max(late - latest / _MOMENTS / 2, launch.lift / gravity, 0.0)
            best = feet.z + (launch.lift - gravity * time / 2) * time
            height = self._usable_height(face, best, lowest)
            if height is not None and is_in_sight(
                self._context, launch, self._feet_at(face, height)
            ):
                yield _Arrival(
                    index, self._feet_at(face, height), feet, is_at_an_edge, best - height
                )

    def _fastest_leaving(self, launch: Launch, face: Face, spot: Vector) -> float:
        """A wall jump takes the body out of reach of its own wall, so it has to come back."""
        reach = self._settings.wall_jump_reach + self._context.capsule.radius
        is_pushed = bool(launch.visits) and launch.visits[-1].kicks
        out = (launch.feet - spot).dot(face.outward) + (_OUT + _PUSHED_OUT) * self._size
        return 0.0 if is_pushed and out > reach else LEAVING * self._size

    def _off(self, launch: Launch, line: list[Face], lowest: float) -> Iterator[Launch]:
        """Every way off one wall."""
        settings, speed = self._settings, launch.fast.length + launch.steering
        # Steering bends a flight, so it may meet the wall more squarely or less than its line does.
        bend = math.asin(min(1.0, settings.air_control)) + _FAN / 2
        entries: dict[int, list[_Entry]] = {-1: [], 1: []}
        for arrival in self._arrivals(launch, line, lowest):
            face = line[arrival.place]
            start = arrival.take_off if arrival.is_at_an_edge else launch.feet
            way = flat(arrival.feet - start).normalized()
            across = way.dot(right_of(face.outward))
            sign, angle = 1 if across >= 0.0 else -1, math.acos(min(1.0, abs(across)))
            along = min(self._speed, speed * math.cos(max(0.0, angle - bend)))
            if launch.jumps < self._able.jumps:
                back = speed * math.sin(bend) if angle + bend > math.pi / 2 else 0.0
                visit, speeds = (
                    Visit(arrival.feet, face.outward, 0.0, True),
                    (-back * sign, along * sign),
                )
                yield self._kicked(launch, arrival, visit, face, arrival.feet, speeds)
                yield from self._run_up(launch, arrival, face)
            is_faced = angle - bend <= settings.wall_run_angle
            is_faced = is_faced and way.dot(face.outward) < math.sin(VEER + bend)
            if launch.can_run and is_faced and self._can_enter(launch, arrival, face):
                steep = max(0.0, angle - settings.wall_run_angle * _EASY_ANGLE)
                strain = arrival.strain + steep * _ANGLE_STRAIN * self._size
                entries[sign].append(_Entry(arrival._replace(strain=strain), along))
        for sign, found in entries.items():
            if any(low_wall(self._context, line[e.arrival.place]) is None for e in found):
                yield from self._runs(launch, line, sign, found)

    def _can_enter(self, launch: Launch, arrival: _Arrival, face: Face) -> bool:
        deepest = LOWEST_ENTRY * self._settings.wall_run_height + _RUNG * self._size / 2
        is_fresh = not any(face.is_same(other, _OUT * self._size) for other in launch.walls)
        return is_fresh and bool(arrival.feet.z >= arrival.take_off.z - deepest)

    def _next(self, launch: Launch, arrival: _Arrival, visit: Visit, feet: Vector) -> Launch:
        take_off = launch.take_off if launch.visits else arrival.take_off
        onward = Launch(feet, take_off, ZERO, ZERO, self._settings.air_control * self._speed, 0.0)
        onward.visits, onward.walls = (*launch.visits, visit), launch.walls
        onward.is_at_an_edge = launch.is_at_an_edge if launch.visits else arrival.is_at_an_edge
        onward.strain = launch.strain + arrival.strain + _WALL_STRAIN * self._size
        return onward

    def _kicked(
        self,
        launch: Launch,
        arrival: _Arrival,
        visit: Visit,
        face: Face,
        feet: Vector,
        along: tuple[float, float],
    ) -> Launch:
        settings, onward = self._settings, self._next(launch, arrival, visit, feet)
        out, kept = face.outward * settings.wall_jump_speed, 1.0 - settings.air_control
        onward.slow, onward.fast = ((out + right_of(face.outward) * each) * kept for each in along)
        onward.lift = lift_for(self._gravity, settings.wall_jump_height)
        # The push lasts longer than the part of a free flight that it stands for.
        fastest = max(map(abs, along))
        seconds = GATHERING_SECONDS + push_seconds(settings) if visit.seconds else KICK_SECONDS
        onward.lead = math.hypot(fastest * seconds, _FURTHEST_OUT * self._size)
        onward.can_run = self._able.runs
        return onward

    def _run_up(self, launch: Launch, arrival: _Arrival, face: Face) -> Iterator[Launch]:
        context, settings, ground = self._context, self._settings, arrival.take_off
        if launch.visits or not (self._is_on_foot and self._able.runs_up):
            return
        if face.distance_from(ground) > sight(settings) or flat(
            arrival.feet - ground
        ).length > sight(settings):
            return
        foot = face_towards(context, self._feet_at(face, ground.z), -face.outward, self._size)
        top = foot and HIPS_UP * self._size + extent_of(context, foot, settings.wall_run_up_height)
        if foot and top and top > settings.wall_height_min:
            feet = self._feet_at(face, ground.z + run_up_rise(context, top))
            visit = Visit(arrival.feet, face.outward, math.inf, True, is_up=True)
            aside = self._speed * math.sin(settings.wall_run_up_angle) / 2
            yield self._kicked(
                launch, arrival._replace(strain=0.0), visit, face, feet, (-aside, aside)
            )

    def _passing(self, entry: _Entry, length: float) -> _Passing | None:
        """As high as it can be there. A slower run has its peak nearer to its start."""
        settings, arrival = self._settings, entry.arrival
        whole = run_length(settings, entry.speed, settings.wall_run_time)
        if not 0.0 < length <= whole + _STRIDE * self._size:
            return None
        arch = Arch.of(settings, arrival.feet.z - arrival.take_off.z)
        soonest = min(1.0, length / whole) * settings.wall_run_time
        latest = max(soonest, length / (settings.wall_run_speed * _SLOWEST))
        height = arrival.feet.z + arch.at(clamp(arch.lift / arch.gravity, soonest, latest))
        return _Passing(entry, length, height, soonest, arch.lift - arch.gravity * soonest)

    def _runs(
        self, launch: Launch, line: list[Face], sign: int, entries: list[_Entry]
    ) -> Iterator[Launch]:
        """From each place on the wall, as high as the best entry gets there."""
        settings, stride = self._settings, _STRIDE * self._size
        slowest, kept = settings.wall_run_speed * _SLOWEST, 1.0 - settings.air_control

        def merit(each: _Passing) -> tuple[float, float]:
            return round(each.height - each.entry.arrival.strain / 4, 1), each.length

        for index, face in enumerate(line):
            runs = (self._passing(e, (index - e.arrival.place) * sign * stride) for e in entries)
            if (run := max(filter(None, runs), key=merit, default=None)) is None:
                continue
            height = self._usable_height(face, run.height, run.height - settings.wall_run_height)
            if height is None:
                continue
            (arrival, speed), feet = run.entry, self._feet_at(face, height)
            arrival = arrival._replace(strain=arrival.strain + run.height - height)
            visit = Visit(arrival.feet, line[arrival.place].outward, run.seconds, False)
            off, along = self._next(launch, arrival, visit, feet), right_of(face.outward) * sign
            off.slow, off.fast = along * (slowest * kept), along * (speed * kept)
            off.lift, off.lead, off.walls = run.lift, stride / 2, (*launch.walls, face)
            yield off
            if launch.jumps < self._able.jumps:
                visit, speeds = visit._replace(kicks=True), (slowest * sign, speed * sign)
                kicked = self._kicked(launch, arrival, visit, face, feet, speeds)
                kicked.walls = off.walls
                yield kicked
