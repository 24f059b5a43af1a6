"""Holds planted hands and feet on their spots, and keeps the other limbs out of the level."""

import math
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from mathutils import Quaternion, Vector

from ..geometry import ZERO, decay, ease, progress, yaw_rotation
from . import ik
from .clip import SAME_TIME
from .humanoid import HANDS, LIMBS, Limb
from .limb_colliders import bend_radius, end_spheres
from .pose import Figure

_SWIVEL_STEP = math.radians(3.0)  # between the angles that are tried for a knee or an elbow
_SWIVEL_RATE = math.radians(600.0)  # per second
_GIVES_WAY, _COMES_BACK = 1.5, 0.6  # of that rate: a joint dodges quickly, and returns slowly
_WIDEST_SWIVEL = math.radians(75.0)  # any further looks dislocated
_SWIVEL_COST = 0.2  # of the joint's radius: how much depth one radian of swivel must save
_OUTWARD_BIAS = 0.05  # radians: makes swinging outwards win a tie
_RETURN_SECONDS = 0.2  # in which a limb that gave way returns to the clip
_FURTHEST_PULL = 0.08  # metres at size 1: how far the body follows an arm towards its hold
_CLOSING = 0.8  # of a pin's weight: from here on, the hand is at its hold
_NO_DEPTH = 1e-4  # metres: a smaller overlap or detour is not worth solving
_GRAZE = 0.01  # of a limb's radius: a smaller overlap is left alone
_FOREARM = 0.8  # of the elbow's radius


class Pin(NamedTuple):
    limb: Limb
    start: float  # seconds since the move began
    end: float
    point: Vector
    tilt: Quaternion  # from the surface that the clip was made on to the real one
    yaw: float | None = None  # if given, the hand or foot keeps this yaw while the body turns
    # From where the clip has the limb to the point, on arriving and on leaving.
    arrival: Vector = ZERO
    departure: Vector = ZERO
    fade_in: float = 0.12
    fade_out: float = 0.18
    glide: bool = False  # fading draws the limb to the point, and does not shift the clip's path
    homes: bool = False  # it glides on the way in only
    rotation: Quaternion | None = None  # if given, the hand or foot has it, whatever the clip's

    def holds(self, time: float) -> bool:
        return self.start - SAME_TIME <= time <= self.end + SAME_TIME

    def weight(self, time: float) -> float:
        if time < self.start:
            return ease(progress(time, max(0.0, self.start - self.fade_in), self.start))
        return 1.0 if time <= self.end else ease(progress(time, self.end + self.fade_out, self.end))

    def turned(self, body_yaw: float, played: Quaternion) -> Quaternion:
        """The rotation of the hand or foot, from the one that the clip gives it."""
        turn = self.tilt if self.yaw is None else self.tilt @ yaw_rotation(self.yaw - body_yaw)
        return self.rotation or turn @ played


def hold(limb: Limb, point: Vector) -> Pin:
    """A pin with no end."""
    return Pin(limb, 0.0, math.inf, point, Quaternion())


class Solid(Protocol):
    def escape(self, point: Vector, radius: float, root: Vector) -> Vector:
        """The push that frees a sphere on the limb whose hip or shoulder is at `root`."""


class LimbSolver:
    """Lives for one move, because a limb that gave way has to come back gradually."""

    def __init__(self, solid: Solid, pins: Sequence[Pin]) -> None:
        self.solid = solid
        self.use(pins)
        self._swivels = dict.fromkeys(LIMBS, 0.0)
        self._detours = dict.fromkeys(LIMBS, ZERO)

    def use(self, pins: Sequence[Pin]) -> None:
        self._pins = {name: [pin for pin in pins if pin.limb.name == name] for name in LIMBS}

    def solve(self, figure: Figure, time: float, yaw: float, step: float) -> None:
        """`figure` is in the pins' frame, turned by `yaw`."""
        for hand in HANDS:
            self._hang_on(figure, hand, time, yaw)
        for limb in LIMBS.values():
            if self._pin(figure, limb, time, yaw):
                self._clear_bend(figure, limb, step)
                self._detours[limb.name] = ZERO
            else:
                self._go_round(figure, limb, time, step)

    def _held(self, limb: Limb, time: float) -> Pin | None:
        return next((pin for pin in self._pins[limb.name] if pin.holds(time)), None)

    def _hang_on(self, figure: Figure, hand: Limb, time: float, yaw: float) -> None:
        """A blend can leave a hold just out of reach. The body then follows the arm."""
        if held := self._held(hand, time):
            skeleton, rotation = figure.skeleton, held.turned(yaw, figure.rotations[hand.end])
            wrist = held.point - rotation @ skeleton.contact_offset(hand)
            arm = wrist - figure.positions[hand.upper]
            if (shortfall := arm.length - skeleton.limb_length(hand)) > 0.0:
                figure.shift(arm.normalized() * min(shortfall, _FURTHEST_PULL * skeleton.size))

    def _go_round(self, figure: Figure, limb: Limb, time: float, step: float) -> None:
        """Starts from the last detour, so a hand slides up a face and never jumps to the top."""
        played = figure.positions[limb.end]
        coming = (pin.weight(time) for pin in self._pins[limb.name] if time < pin.start)
        keep = decay(step, _RETURN_SECONDS) * (1.0 - max(coming, default=0.0))
        detour = self._detours[limb.name] * keep
        if detour.length > _NO_DEPTH:
            ik.reach(figure, limb, played + detour)
        self._clear_bend(figure, limb, step)
        near = figure.positions[limb.end]
        self._clear_end(figure, limb)
        # A hand that closes round its hold overlaps it, and must not shy from it at the last.
        gliding = (p.weight(time) for p in self._pins[limb.name] if p.glide and time < p.start)
        if closed := progress(max(gliding, default=0.0), _CLOSING, 1.0) * (not limb.is_leg):
            ik.reach(figure, limb, figure.positions[limb.end].lerp(near, closed))
        self._detours[limb.name] = figure.positions[limb.end] - played

    def _pin(self, figure: Figure, limb: Limb, time: float, yaw: float) -> bool:
        pins, held = self._pins[limb.name], self._held(limb, time)
        near = [held] if held else [pin for pin in pins if pin.weight(time) > 0.0]
        if not near:
            return False
        point = played = figure.contact_point(limb)
        rotation = figure.rotations[limb.end]
        for pin in near:
            weight = pin.weight(time)
            shift = pin.arrival if time < pin.start else pin.departure
            glides = pin.glide or (pin.homes and time < pin.start)
            point = point + (pin.point - played if glides else shift) * weight
            rotation = rotation.slerp(pin.turned(yaw, rotation), weight)
        ik.turn_end(figure, limb, rotation)
        offset = rotation @ figure.skeleton.contact_offset(limb)
        ik.reach(figure, limb, (held.point if held else point) - offset)
        return held is not None

    def _clear_end(self, figure: Figure, limb: Limb) -> None:
        """Moves a free hand or foot until it, and the shin or forearm, are out of the level."""
        radius = bend_radius(figure, limb) * (1.0 if limb.is_leg else _FOREARM)
        for _ in range(4):
            root, middle, end = figure.positions[limb.upper : limb.end + 1]
            bone = [middle.lerp(end, share) for share in (0.0, 0.2, 0.4, 0.6)]
            pushes = [(self.solid.escape(point, radius, root), point) for point in bone]
            deepest, point = max(pushes, key=lambda pair: pair[0].length_squared)
            if deepest.length > radius * _GRAZE:
                ik.swing(figure, limb, point, point + deepest)
            push = ZERO
            for point, size in end_spheres(figure, limb):
                push = push + self.solid.escape(point + push, size, root)
            if push.length > radius * _GRAZE:
                ik.reach(figure, limb, figure.positions[limb.end] + push)
            elif deepest.length <= radius * _GRAZE:
                return

    def _clear_bend(self, figure: Figure, limb: Limb, step: float) -> None:
        """Swings a knee or an elbow outwards, by the least that takes it out of the level."""
        radius = bend_radius(figure, limb)
        root, middle, end = figure.positions[limb.upper : limb.end + 1]

        def depth(angle: float) -> float:
            bend = root + Quaternion(end - root, angle) @ (middle - root)
            points = (bend, bend.lerp(end, 0.35), bend.lerp(root, 0.35))
            return max(self.solid.escape(point, radius, root).length for point in points)

        previous = self._swivels[limb.name]
        most = _SWIVEL_RATE * step
        angle = math.copysign(max(0.0, abs(previous) - most * _COMES_BACK), previous)
        if depth(angle) > _NO_DEPTH:
            count = round(most * _GIVES_WAY / _SWIVEL_STEP)
            options = [previous + index * _SWIVEL_STEP for index in range(-count, count + 1)]
            outward = (-limb.sign if limb.is_leg else limb.sign) * _OUTWARD_BIAS
            allowed = (option for option in options if abs(option) <= _WIDEST_SWIVEL)
            efforts = sorted((radius * _SWIVEL_COST * abs(a - outward), a) for a in allowed)
            best = (math.inf, angle)
            for effort, option in efforts:
                if effort > best[0]:  # none of the rest can win, however clear it is
                    break
                best = min(best, (depth(option) + effort, option))
            angle = best[1]
        self._swivels[limb.name] = angle
        if angle:
            ik.swivel(figure, limb, angle)
