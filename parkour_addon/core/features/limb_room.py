"""The room that a climber's arms and legs need, which the spheres of the trunk do not cover."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mathutils import Vector

from ..geometry import FORWARD, constant, yaw_rotation
from .hang import Hang


class _Shape(NamedTuple):
    """The right side of a built-in hang at size 1: right, into the wall and up."""

    shoulder: Vector  # from between the hands
    elbow: Vector  # for hands that are together
    hip: Vector
    knee: Vector
    foot: Vector


_BRACED = _Shape(
    constant(0.18, -0.32, -0.43),
    constant(0.245, -0.16, -0.25),
    constant(0.09, -0.45, -0.97),
    constant(0.36, -0.16, -0.95),
    constant(0.14, -0.16, -1.3),
)
_FREE = _Shape(
    constant(0.18, -0.24, -0.5),
    constant(0.245, -0.135, -0.27),
    constant(0.1, -0.25, -1.05),
    constant(0.12, -0.1, -1.45),
    constant(0.1, -0.22, -1.95),
)
_ELBOW_SPREAD = 0.5  # how far an elbow follows its hand outwards
_WRIST = constant(0.0, -0.06, -0.05)  # from its grip
_ANKLE = constant(0.0, -0.08, -0.08)  # from its foothold
_LETTING_GO = 0.08  # how far the hands come off the wall between two hangs


class Chain(NamedTuple):
    """An arm or a leg."""

    root: Vector
    bend: Vector
    end: Vector


def limb_chains(hang: Hang) -> list[Chain]:
    """The left arm and leg, then the right, from the hips in the hang's own frame."""
    shape, size, back = _FREE if hang.freedom else _BRACED, hang.size, yaw_rotation(-hang.yaw)
    grips = [back @ (grip - hang.hips) for grip in hang.grips]
    centre = grips[0].lerp(grips[1], 0.5)
    chains = []
    for side, (sign, grip) in enumerate(zip((-1.0, 1.0), grips, strict=True)):
        scale = Vector((sign, 1.0, 1.0)) * size
        shoulder, elbow, hip, knee, foot = (centre + joint * scale for joint in shape)
        elbow += (grip - centre) * _ELBOW_SPREAD
        if hang.footholds:
            foot = back @ (hang.footholds[side] - hang.hips) + _ANKLE * size
        chains += [Chain(shoulder, elbow, grip + _WRIST * size), Chain(hip, knee, foot)]
    return chains


def placed(chains: Iterable[Chain], hips: Vector, yaw: float) -> list[Chain]:
    turn = yaw_rotation(yaw)
    return [Chain(hips + turn @ a, hips + turn @ b, hips + turn @ c) for a, b, c in chains]


def blended(start: list[Chain], end: list[Chain], share: float, size: float) -> Iterator[Chain]:
    lift = FORWARD * (-_LETTING_GO * size * min(1.0, 6 * share * (1 - share)))
    for index, (first, last) in enumerate(zip(start, end, strict=True)):
        root, bend, tip = (a.lerp(b, share) for a, b in zip(first, last, strict=True))
        yield Chain(root, bend, tip if index % 2 else tip + lift)
