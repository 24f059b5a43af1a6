"""Turns a key-pose file into a Clip on the reference figure. docs/moves.md gives the format."""

import math
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from mathutils import Euler, Quaternion, Vector
from numpy.typing import ArrayLike

from ..arrays import Floats
from ..geometry import FORWARD, RIGHT, UP, clamp, progress
from . import humanoid, ik
from .clip import Clip, Plant, Surface, sample_times
from .humanoid import CHEST, HEAD, HIPS, LIMBS, NECK, ROLES, SPINE, UPPER_CHEST, Limb, other_side
from .limb_colliders import trunk_spheres
from .pose import Figure, Pose, local_rotations
from .skeleton import REFERENCE


class Curve:
    """Cubic between keys, and never overshooting them unless a key's slope is given.

    With a `period` the keys repeat; otherwise the curve holds its first and last values.
    """

    def __init__(
        self,
        keys: Mapping[float, ArrayLike],
        slopes: Mapping[float, ArrayLike] | None = None,
        period: float | None = None,
    ) -> None:
        cycles = (-period, 0.0, period) if period else (0.0,)
        spread = {round(time + shift, 6): time for shift in cycles for time in keys}
        self._times = sorted(spread)
        sources = [spread[time] for time in self._times]
        values = np.array([np.atleast_1d(keys[time]) for time in sources], dtype=float)
        all_slopes = _monotone_slopes(np.array(self._times), values)
        for index, time in enumerate(sources):
            if slopes and time in slopes:
                all_slopes[index] = slopes[time]
        # For so few numbers, plain floats are several times faster than arrays.
        self._values: list[list[float]] = values.tolist()
        spans = np.stack([values[:-1], values[1:], all_slopes[:-1], all_slopes[1:]], axis=-1)
        self._spans: list[list[list[float]]] = spans.tolist()

    def __call__(self, time: float) -> list[float]:
        index = bisect_right(self._times, time) - 1
        if not 0 <= index < len(self._spans):
            return self._values[max(index, 0)].copy()
        length = self._times[index + 1] - self._times[index]
        done = (time - self._times[index]) / length
        rest = 1.0 - done
        bow = length * done * rest
        return [
            start
            + (end - start) * done * done * (3.0 - 2.0 * done)
            + bow * (out * rest - into * done)
            for start, end, out, into in self._spans[index]
        ]


def _monotone_slopes(times: Floats, values: Floats) -> Floats:
    """Fritsch and Butland's: the weighted harmonic mean of the secants on each side of a key."""
    slopes = np.zeros_like(values)
    if len(times) < 3:
        return slopes
    spans = np.diff(times)[:, None]
    secants = np.diff(values, axis=0) / spans
    before, after = secants[:-1], secants[1:]
    early, late = 2 * spans[1:] + spans[:-1], spans[1:] + 2 * spans[:-1]
    np.divide(
        (early + late) * before * after,
        early * after + late * before,
        out=slopes[1:-1],
        where=before * after > 0,
    )
    return slopes


Table = Mapping[str, Any]

_GRAVITY = 9.81  # m/s², for the hips during a move's `flights`
_RELAXED_FOOT = Quaternion(RIGHT, math.radians(-22.0))  # a free foot hangs with its toes down
_RELAXED_CURL = 0.35  # of a fist, for a hand with no `curl` key
_TOE_SETTLE_SECONDS = 0.16  # over which toes bend before a plant, and straighten after it
_DEEPEST_TOE_BEND = 60.0  # degrees
_SHRUG = math.radians(24.0)  # how far the collarbone rises with the arm straight up
_SLOPE_SECONDS = 0.002  # the step over which a planted limb's velocity is measured


def compile_key_poses(name: str, table: Table) -> Clip:
    move = _MoveKeys(table)
    poses = tuple(move.pose(time) for time in sample_times(move.duration))
    plants = tuple(plant for limb in move.limbs for plant, _ in limb.plants)
    stride = move.speed * move.duration
    return Clip(name, poses, move.duration, REFERENCE.leg_length, plants, stride)


def _rotation(angles: Sequence[float]) -> Quaternion:
    """Degrees: tipped forward, tipped to the right, and turned to the left."""
    forward, right, left = (math.radians(angle) for angle in angles)
    return Euler((-forward, right, left), "YXZ").to_quaternion()


def _mirrored_entry(entry: Table, shift: float) -> dict[str, Any]:
    """A key or contact for the other side of the body, half a cycle later."""
    mirrored: dict[str, Any] = {}
    for name, value in entry.items():
        if name in LIMBS:
            mirrored[other_side(name)] = _mirrored_entry(value, shift)
        elif name in ("hips", "at", "reach", "bend"):
            mirrored[name] = [-value[0], value[1], value[2]]
        elif name in ("pelvis", "chest", "head", "turn"):
            mirrored[name] = [value[0], -value[1], -value[2]]
        elif name in ("time", "start", "end"):
            mirrored[name] = value + shift
        else:
            mirrored[name] = other_side(value) if name == "limb" else value
    return mirrored


class _MoveKeys:
    """A file's keys as curves. A loop plays in place, so its ground slides back at `speed`."""

    def __init__(self, table: Table) -> None:
        self.duration: float = table["seconds"]
        self.speed: float = table.get("speed", 0.0)
        self.tumbles: bool = table.get("tumbles", False)
        self.period = self.duration if table.get("loop") else None
        self.keys: list[Table] = list(table["key"])
        self.contacts: list[Table] = list(table.get("contacts", ()))
        if table.get("alternate"):
            self.keys += [_mirrored_entry(key, self.duration / 2) for key in self.keys]
            self.contacts += [_mirrored_entry(entry, self.duration / 2) for entry in self.contacts]
        self.hips = self._hips_curve(table.get("flights", ()))
        self.pelvis, self.chest, self.head = (
            Curve(self.channel(name), period=self.period) for name in ("pelvis", "chest", "head")
        )
        self._joints: dict[float, list[Vector]] = {}
        self.limbs = [_LimbKeys(self, limb) for limb in LIMBS.values()]

    def channel(self, name: str) -> dict[float, Any]:
        return {key["time"]: key[name] for key in self.keys if name in key}

    def _hips_curve(self, flights: Sequence[Sequence[float]]) -> Curve:
        keys = self.channel("hips")
        slopes = self.channel("hips_velocity")
        for start, end in flights:
            # A cubic with these slopes is exactly the parabola of a free fall.
            mean = (Vector(keys[end]) - Vector(keys[start])) / (end - start)
            lift = UP * (_GRAVITY * (end - start) / 2)
            slopes[start], slopes[end] = (mean + lift)[:], (mean - lift)[:]
        return Curve(keys, slopes, self.period)

    def trunk(self, time: float) -> Figure:
        pelvis, chest, head = (_rotation(c(time)) for c in (self.pelvis, self.chest, self.head))
        rotations = [pelvis] * len(ROLES)
        rotations[SPINE] = pelvis.slerp(chest, 0.35)
        rotations[CHEST] = pelvis.slerp(chest, 0.7)
        rotations[UPPER_CHEST] = chest
        rotations[NECK] = chest.slerp(head, 0.5)
        rotations[HEAD] = head
        for hand in humanoid.HANDS:
            rotations[hand.upper - 1 : hand.end + 1] = [chest] * 4
        return Figure(REFERENCE, Pose(Vector(self.hips(time)), local_rotations(rotations)))

    def root_of(self, limb: Limb, time: float) -> Vector:
        if time not in self._joints:
            self._joints[time] = self.trunk(time).positions
        return self._joints[time][limb.upper]

    def pose(self, time: float) -> Pose:
        figure = self.trunk(time)
        self._joints[time] = figure.positions.copy()
        for limb in self.limbs:
            limb.solve(figure, time)
        left, right = (limb.curl(time)[0] for limb in self.limbs if not limb.limb.is_leg)
        figure.curls = (left, right)
        if self.tumbles:
            figure.shift(UP * max(0.0, *(r - point.z for point, r in trunk_spheres(figure))))
        return figure.pose()


class _LimbKeys:
    """One limb. A free end is keyed from the limb's root, so it travels with the body."""

    def __init__(self, move: _MoveKeys, limb: Limb) -> None:
        self.move, self.limb = move, limb
        keys: dict[float, Table] = move.channel(limb.name)
        self.plants = [
            (Plant(limb, entry["start"], entry["end"], Surface(entry["on"])), Vector(entry["at"]))
            for entry in move.contacts
            if entry["limb"] == limb.name
        ]
        ends = [time for plant, _ in self.plants for time in (plant.start, plant.end)]

        def channel(name: str, default: Any) -> Curve:
            values = {time: key[name] for time, key in keys.items() if name in key}
            return Curve(values or {0.0: default}, period=move.period)

        self.turn = channel("turn", (0.0, 0.0, 0.0))
        self.bend = channel("bend", limb.bend[:])
        self.curl = channel("curl", _RELAXED_CURL)
        placed = {time: key for time, key in keys.items() if "reach" in key or "at" in key}
        # 1 where `turn` sets the end's rotation, and 0 where it hangs from the limb.
        aimed = {time: float("turn" in key or "at" in key) for time, key in placed.items()}
        self.aimed = Curve(aimed | dict.fromkeys(ends, 1.0), period=move.period)

        reaches = {
            time: key.get("reach") or self._from_root(time, Vector(key["at"]), True)
            for time, key in placed.items()
        }
        slopes = {}
        for plant, point in self.plants:
            for time, inward in ((plant.start, _SLOPE_SECONDS), (plant.end, -_SLOPE_SECONDS)):
                here, near = (self._planted_reach(t, plant, point) for t in (time, time + inward))
                reaches[time], slopes[time] = here[:], ((near - here) / inward)[:]
        self.reach = Curve(reaches, slopes, move.period)

    def _rotation(self, turn: Sequence[float]) -> Quaternion:
        """With no turn a foot stands flat, and a hand lies palm down with its fingers forward."""
        rotation = _rotation(turn)
        if self.limb.is_leg:
            return rotation
        return rotation @ Quaternion(UP, self.limb.sign * math.pi / 2)

    def _from_root(self, time: float, point: Vector, on_ground: bool) -> tuple[float, ...]:
        """The wrist or ankle, from the limb's root, that puts the palm or sole on `point`."""
        turn = self.turn(time)
        rotation = self._rotation(turn)
        offset = REFERENCE.contact_offset(self.limb)
        if self.limb.is_leg and on_ground and turn[0] < 0.0:
            # With its toes up a foot rocks on the heel, and not on the ball.
            heel = Vector((0.0, -humanoid.HEEL_FROM_ANKLE, offset.z))
            point, offset = point + heel - offset, heel
        root = self.move.root_of(self.limb, time)
        reach = point - rotation @ offset - root
        if self.move.tumbles:
            reach = _rotation(self.move.pelvis(time)).conjugated() @ reach
        return reach[:]

    def _planted_reach(self, time: float, plant: Plant, point: Vector) -> Vector:
        slid = point - FORWARD * (self.move.speed * (time - plant.start))
        return Vector(self._from_root(time, slid, plant.surface is not Surface.WALL))

    def _cycles(self, time: float) -> tuple[float, ...]:
        period = self.move.period
        return (time, time + period, time - period) if period else (time,)

    def solve(self, figure: Figure, time: float) -> None:
        limb = self.limb
        reach, toe_bend = Vector(self.reach(time)), 0.0
        turn = self.turn(time)
        for plant, point in self.plants:
            # The toes lie along the surface while the heel lifts off it.
            heel_lift = turn[0] + (90.0 if plant.surface is Surface.WALL else 0.0)
            for moment in self._cycles(time):
                if plant.start <= moment <= plant.end:
                    reach = self._planted_reach(moment, plant, point)
                settled = progress(plant.gap(moment), _TOE_SETTLE_SECONDS, 0.0)
                toe_bend = max(toe_bend, min(heel_lift, _DEEPEST_TOE_BEND) * settled)
        axes = figure.rotations[HIPS] if self.move.tumbles else Quaternion()
        reach = axes @ reach
        target = figure.positions[limb.upper] + reach
        if not limb.is_leg:
            _shrug(figure, limb, reach)
        ik.reach(figure, limb, target)
        ik.point_bend(figure, limb, axes @ Vector(self.bend(time)))

        hanging = figure.rotations[limb.lower] @ (_RELAXED_FOOT if limb.is_leg else Quaternion())
        aimed = clamp(self.aimed(time)[0], 0.0, 1.0)
        ik.turn_end(figure, limb, hanging.slerp(self._rotation(turn), aimed))
        if limb.is_leg:
            toes = Quaternion(RIGHT, math.radians(toe_bend))
            figure.rotations[limb.end + 1] = figure.rotations[limb.end] @ toes


def _shrug(figure: Figure, arm: Limb, reach: Vector) -> None:
    """The collarbone follows the hand a little, upwards and forwards."""
    chest = figure.rotations[UPPER_CHEST]
    direction = chest.conjugated() @ reach / REFERENCE.limb_length(arm)
    lift = _SHRUG * progress(direction.z, -0.4, 1.0) ** 2
    turn = Euler((0.0, -arm.sign * lift, arm.sign * _SHRUG * 0.5 * direction.y)).to_quaternion()
    collar = arm.upper - 1
    figure.rotations[collar] = chest @ turn
    offset = figure.rotations[collar] @ REFERENCE.offsets[arm.upper]
    moved = figure.positions[collar] + offset - figure.positions[arm.upper]
    for joint in (arm.upper, arm.lower, arm.end):
        figure.positions[joint] = figure.positions[joint] + moved
