"""Searches the level's real walls for the chains of runs and jumps that might lead to one place.

It plays nothing. At every choice it assumes the best that a player could do, so a place that no
chain gets to is out of reach, and those that it finds are worth an attempt.
"""

import heapq
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from mathutils import Vector

from ...collision.protocol import ray_between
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
from ...sim.envelope import Flight
from ...sim.fixture import top_speed
from ...sim.settings import Settings
from .faces import HIPS_UP, Face, extent_of, face_towards, height_of, is_usable, steep_hit
from .paths import (
    LEAVING,
    LOWEST_ENTRY,
    PUSH_SECONDS,
    SHARPEST_BEND,
    VEER,
    Arch,
    run_length,
    run_up_rise,
)
from .settings import tuning

# Metres at size 1.
_STRIDE = 0.5  # between the places along a wall that are tried
_OUT = 0.5  # from a wall to a body that uses it
_RUNG, _RUNGS = 0.3, 7  # where a wall is too low for the best height, so many lower ones are tried
_CELL = 1.0  # of two launches in one cell that lead the same way, only the higher is followed
_BELOW = (
    2.5  # under a launch, or under the aim if that is lower: no wall is looked for further down
)
_GROUND_AHEAD = 3.0  # how far the ground is followed from the start, to find the take-off
_FAN = math.radians(11.25)  # between the rays that look for walls
_WAYS = [heading(index * _FAN) for index in range(round(math.tau / _FAN))]
_SLOPES = (0.0, 0.12, 0.3, 0.7)  # of those rays, down from the top of the flight
_MOST_LAUNCHES = 600  # in one search. After that it gives up, and rules nothing out.
_TIMES = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25, 0.1)  # shares of a flight at which it is compared
_SLOWEST = 0.7  # of the least speed: what a run at the steepest angle has left along the wall


class Visit(NamedTuple):
    """One wall of a chain."""

    feet: Vector  # where the body meets it
    outward: Vector
    seconds: float  # on the wall: 0 for a jump straight off it, and infinite for all that there is
    kicks: bool  # it is left with a wall jump
    is_up: bool = False  # it is run up


@dataclass(eq=False)
class Launch:
    """The start of a flight. Its velocity is between `slow` and `fast`, give or take `steering`."""

    feet: Vector
    take_off: Vector  # of the chain, from the ground
    slow: Vector
    fast: Vector
    steering: float
    lift: float
    lead: float = 0.0  # metres that it may have come already, in any direction
    visits: tuple[Visit, ...] = ()
    is_at_an_edge: bool = False  # the ground ends there
    can_run: bool = False
    walls: tuple[Face, ...] = ()  # that have been run along
    strain: float = (
        0.0  # how much of a perfect player's skill the chain has needed, about in metres
    )
    onward: dict[int, list["Launch"]] = field(default_factory=dict)  # by how far down it looked

    @property
    def jumps(self) -> int:
        return sum(visit.kicks for visit in self.visits)

    def apex(self, gravity: float) -> float:
        height: float = self.feet.z + max(0.0, self.lift) ** 2 / (2 * gravity)
        return height

    def seconds(self, gravity: float, height: float) -> float:
        """Until the feet come down past a height under the apex."""
        fall = self.lift**2 + 2 * gravity * (self.feet.z - height)
        return (self.lift + math.sqrt(max(0.0, fall))) / gravity

    def spare(self, spot: Vector, seconds: float) -> float:
        """By how much steering could take it past a spot in plan, at this time."""
        away, span = flat(spot - self.feet) - self.slow * seconds, (self.fast - self.slow) * seconds
        if span.length_squared:
            away -= span * clamp(away.dot(span) / span.length_squared, 0.0, 1.0)
        spare: float = self.steering * seconds + self.lead - away.length
        return spare


class Found(NamedTuple):
    spare: float  # metres
    launch: Launch | None  # the chain's last; None if the search gave up


class Able(NamedTuple):
    runs: bool
    runs_up: bool
    jumps: int


def sight(settings: Settings) -> float:
    """How far ahead a runner's scanner sees a wall."""
    return settings.scan_reach + top_speed(settings) * settings.scan_lead


def fastest(settings: Settings) -> float:
    """Of a wall jump out of a full run."""
    return math.hypot(top_speed(settings), tuning(settings).wall_jump_speed)


def longest_leg(settings: Settings, runs: bool) -> float:
    """From one wall jump to the next, if that is no lower than a wall run allows."""
    walls = tuning(settings)
    fall = walls.wall_jump_height + walls.wall_run_height * LOWEST_ENTRY
    lifts = lift_for(settings.gravity, walls.wall_jump_height) + lift_for(settings.gravity, fall)
    flight = fastest(settings) * (PUSH_SECONDS + lifts / settings.gravity) + 2 * settings.size
    return flight + runs * run_length(walls, top_speed(settings), walls.wall_run_time)


def first_launch(start: Vector, flight: Flight, can_run: bool) -> Launch:
    lead = flight.head_start + flight.speed * flight.grace
    feet = start + UP * flight.height
    return Launch(feet, start, ZERO, ZERO, flight.speed, flight.lift, lead, can_run=can_run)


class Chains:
    """`is_on_foot` says that the first launch may move on to where its ground ends."""

    def __init__(
        self,
        context: CharacterContext,
        able: Able,
        is_on_foot: bool,
        allows: Callable[[Vector], bool] = lambda _spot: True,
    ) -> None:
        self._context, self._able, self._is_on_foot, self._allows = (
            context,
            able,
            is_on_foot,
            allows,
        )
        self._settings = settings = tuning(context.settings)
        self._size, self._gravity, self._speed = (
            settings.size,
            settings.gravity,
            top_speed(settings),
        )
        self._leg = longest_leg(settings, able.runs)

    def to(self, first: Launch, aim: Vector, slack: float, jumps: bool) -> Iterator[Found]:
        """Chains whose feet get within `slack` of the aim, or over it: with `jumps` or without."""
        order, gravity = count(), self._gravity
        waiting, highest = [(0.0, next(order), first)], dict[tuple[float, ...], float]()
        depth = math.ceil(max(0.0, first.feet.z - aim.z) / (_BELOW * self._size))
        looked_at = 0
        while waiting and looked_at < _MOST_LAUNCHES:
            parent = heapq.heappop(waiting)[2]
            if depth not in parent.onward:
                parent.onward[depth] = self._onward(parent, depth)
            looked_at += 1 + len(parent.onward[depth])
            for launch in parent.onward[depth]:
                if (
                    bool(launch.jumps) == jumps
                    and (spare := self._spare(launch, aim, slack)) >= 0.0
                ):
                    yield Found(spare, launch)
                key, apex = self._cell(launch), launch.apex(gravity)
                if jumps and apex > highest.get(key, -math.inf) and self._may_lead(launch, aim):
                    highest[key] = apex
                    heapq.heappush(waiting, (flat(aim - launch.feet).length, next(order), launch))
        if waiting:
            yield Found(0.0, None)

    def _cell(self, launch: Launch) -> tuple[float, ...]:
        x, y = (value // (_CELL * self._size) for value in launch.feet[:2])
        return x, y, round(yaw_of(launch.fast) / (_FAN * 3)), launch.jumps, launch.can_run

    def _may_lead(self, launch: Launch, aim: Vector) -> bool:
        """Whether another wall could help, however well it stood."""
        settings, left = self._settings, self._able.jumps - launch.jumps
        if not (left or launch.can_run):
            return False
        peak = max(
            launch.apex(self._gravity), launch.feet.z + settings.wall_run_height * launch.can_run
        )
        top = peak + left * max(
            settings.wall_jump_height, settings.wall_run_height * self._able.runs
        )
        fall = math.sqrt(2 * max(0.0, top - aim.z) / self._gravity)
        farthest = self._leg * (left + launch.can_run) + fastest(settings) * (
            fall + launch.seconds(self._gravity, launch.feet.z)
        )
        return bool(top >= aim.z and flat(aim - launch.feet).length <= farthest)

    def _spare(self, launch: Launch, aim: Vector, slack: float) -> float:
        apex = launch.apex(self._gravity)
        if apex < aim.z:
            return -math.inf
        seconds = launch.seconds(self._gravity, aim.z)
        away = flat(aim - launch.feet).length - slack - launch.lead
        if away > (launch.fast.length + launch.steering) * seconds:
            return -math.inf
        spare = max(launch.spare(aim, seconds * share) for share in _TIMES) + slack
        is_clear = spare >= 0.0 and self._is_in_sight(launch, aim)
        return min(spare, apex - aim.z) if is_clear else -math.inf

    def _is_in_sight(self, launch: Launch, feet: Vector) -> bool:
        """From the start of the flight, from its top, or in a level line from there."""
        capsule, top = self._context.capsule, at_height(launch.feet, launch.apex(self._gravity))
        chest = UP * (capsule.height - capsule.radius)
        ends = ((launch.feet, feet), (top, feet), (top, at_height(feet, top.z)))
        return not all(ray_between(capsule.world, a + chest, b + chest) for a, b in ends)

    def _onward(self, launch: Launch, depth: int) -> list[Launch]:
        """From each wall that the flight can get to. It looks `depth` storeys further down."""
        best: dict[tuple[float, ...], Launch] = {}
        lowest = launch.feet.z - _BELOW * self._size * max(depth, 0.5)
        for line in self._walls_seen(launch, lowest):
            for each in self._off(launch, line, lowest):
                known = best.setdefault(key := self._cell(each), each)
                if self._merit(each) > self._merit(known):
                    best[key] = each
        return list(best.values())

    def _merit(self, launch: Launch) -> tuple[float, float]:
        return round(launch.apex(self._gravity), 1), launch.feet.dot(
            launch.fast.normalized()
        ) - launch.strain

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
                face = Face(hit.point, hit.normal, flat(hit.normal).normalized(), hit.collider)
                if is_usable(context, face) and not any(
                    self._is_beside(face, each) for each in seen
                ):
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
        for sign in (-1.0, 1.0):
            face, side = seed, list[Face]()
            while (
                flat(face.point - centre).length < reach and len(side) * _STRIDE * size < reach * 2
            ):
                origin = (
                    face.point
                    + (face.outward * _OUT + right_of(face.outward) * (sign * _STRIDE)) * size
                )
                hit = steep_hit(self._context, origin, -face.outward, _OUT * size * 2)
                if hit is None or flat(hit.normal).normalized().dot(face.outward) < SHARPEST_BEND:
                    break
                face = Face(hit.point, hit.normal, flat(hit.normal).normalized(), hit.collider)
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

    def _arrivals(self, launch: Launch, line: list[Face], lowest: float) -> Iterator["_Arrival"]:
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
            if leaving - launch.steering > LEAVING * self._size:
                continue
            if not (launch.visits or self._allows(spot)):
                continue
            feet, is_at_an_edge = self._taking_off(launch, spot)
            times = (latest * step / 12 for step in range(1, 13))
            shifted = spot + launch.feet - feet
            late = next((t for t in times if launch.spare(shifted, t) + slack >= 0.0), None)
            if late is None:
                continue
            time = max(late - latest / 24, launch.lift / gravity, 0.0)
            best = feet.z + (launch.lift - gravity * time / 2) * time
            height = self._usable_height(face, best, lowest)
            if height is not None and self._is_in_sight(launch, self._feet_at(face, height)):
                yield _Arrival(
                    index, self._feet_at(face, height), feet, is_at_an_edge, best - height
                )

    def _off(self, launch: Launch, line: list[Face], lowest: float) -> Iterator[Launch]:
        """Every way off one wall."""
        settings, can_jump = self._settings, launch.jumps < self._able.jumps
        speed = launch.fast.length + launch.steering
        # Steering bends a flight, so it may meet the wall more squarely or less than its line does.
        bend = math.asin(min(1.0, settings.air_control)) + _FAN / 2
        entries: dict[int, list[tuple[_Arrival, float, float]]] = {-1: [], 1: []}
        for arrival in self._arrivals(launch, line, lowest):
            face = line[arrival.place]
            way = flat(
                arrival.feet - (arrival.take_off if arrival.is_at_an_edge else launch.feet)
            ).normalized()
            across = way.dot(right_of(face.outward))
            sign, angle = 1 if across >= 0.0 else -1, math.acos(min(1.0, abs(across)))
            along = min(self._speed, speed * math.cos(max(0.0, angle - bend)))
            if can_jump:
                visit = Visit(arrival.feet, face.outward, 0.0, True)
                slow = (
                    0.0
                    if not launch.visits
                    else min(along, speed * math.cos(min(math.pi / 2, angle + bend * 2)))
                )
                slow = -speed * math.sin(bend) if angle + bend > math.pi / 2 else slow / 2
                yield self._kicked(
                    launch, arrival, visit, face, arrival.feet, (slow * sign, along * sign)
                )
                yield from self._run_up(launch, arrival, face)
            is_high = (
                arrival.feet.z
                >= arrival.take_off.z
                - LOWEST_ENTRY * settings.wall_run_height
                - _RUNG * self._size / 2
            )
            is_fresh = not any(face.is_same(other, _OUT * self._size) for other in launch.walls)
            is_faced = angle - bend <= settings.wall_run_angle and way.dot(face.outward) < math.sin(
                VEER + bend
            )
            if launch.can_run and is_high and is_fresh and is_faced:
                entries[sign].append((arrival, along, angle))
        for sign, found in entries.items():
            least = settings.wall_height_min
            if any(
                height_of(self._context, line[each[0].place], least) >= least * 0.99
                for each in found
            ):
                yield from self._runs(launch, line, sign, found)

    def _next(self, launch: Launch, arrival: "_Arrival", visit: Visit, feet: Vector) -> Launch:
        take_off = launch.take_off if launch.visits else arrival.take_off
        onward = Launch(feet, take_off, ZERO, ZERO, self._settings.air_control * self._speed, 0.0)
        onward.visits, onward.walls = (*launch.visits, visit), launch.walls
        onward.is_at_an_edge = launch.is_at_an_edge if launch.visits else arrival.is_at_an_edge
        onward.strain = launch.strain + arrival.strain + self._size / 2
        return onward

    def _kicked(
        self,
        launch: Launch,
        arrival: "_Arrival",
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
        onward.lead = onward.fast.length * PUSH_SECONDS / 2 + (1 - _OUT) * self._size / 2
        onward.can_run = self._able.runs
        return onward

    def _run_up(self, launch: Launch, arrival: "_Arrival", face: Face) -> Iterator[Launch]:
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

    def _runs(
        self,
        launch: Launch,
        line: list[Face],
        sign: int,
        entries: list[tuple["_Arrival", float, float]],
    ) -> Iterator[Launch]:
        """From each place on the wall, as high as the best entry gets there."""
        settings, stride = self._settings, _STRIDE * self._size
        slowest, longest = settings.wall_run_speed * _SLOWEST, settings.wall_run_time
        for index, face in enumerate(line):
            options = []
            for arrival, speed, angle in entries:
                length = (index - arrival.place) * sign * stride
                if not 0.0 < length <= run_length(settings, speed, longest) + stride:
                    continue
                arch = Arch.of(settings, arrival.feet.z - arrival.take_off.z)
                soonest = min(longest, length / run_length(settings, speed, longest) * longest)
                time = clamp(arch.lift / arch.gravity, soonest, max(soonest, length / slowest))
                height = arrival.feet.z + arch.at(time)
                strain = max(0.0, angle - settings.wall_run_angle * 0.6) * self._size * 2
                options.append(
                    (
                        round(height - strain / 4, 1),
                        length,
                        height,
                        soonest,
                        time,
                        arch,
                        speed,
                        arrival,
                        strain,
                    )
                )
            if not options:
                continue
            *_, height, soonest, time, arch, speed, arrival, strain = max(
                options, key=lambda option: option[:2]
            )
            if (
                usable := self._usable_height(face, height, height - settings.wall_run_height)
            ) is None:
                continue
            feet, along = self._feet_at(face, usable), right_of(face.outward) * sign
            arrival = arrival._replace(strain=arrival.strain + strain + height - usable)
            visit = Visit(arrival.feet, line[arrival.place].outward, soonest, False)
            off = self._next(launch, arrival, visit, feet)
            off.fast = along * (speed * (1.0 - settings.air_control))
            off.slow, off.lead = off.fast * (slowest / speed), stride / 2
            off.lift = max(arch.lift - arch.gravity * soonest, arch.lift - arch.gravity * time)
            off.walls = (*launch.walls, face)
            yield off
            if launch.jumps < self._able.jumps:
                speeds = slowest * sign, speed * sign
                kicked = self._kicked(
                    launch, arrival, visit._replace(kicks=True), face, feet, speeds
                )
                kicked.walls = off.walls
                yield kicked


class _Arrival(NamedTuple):
    place: int  # the index of its face, in the wall's line
    feet: Vector
    take_off: Vector  # of the flight
    is_at_an_edge: bool
    strain: float
