"""The mannequin's bones and body as plain geometry, in character space and metres.

Every part is a closed tube through cross-sections. The built-in moves are made against this
body, so it stays within the measurements in `humanoid`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from math import cos, pi, sin, tau
from typing import NamedTuple

from mathutils import Vector

from ...core.animation import humanoid
from ...core.animation.humanoid import PARENTS, REFERENCE_JOINTS, ROLES, other_side
from ...core.geometry import DOWN, FORWARD, RIGHT, UP, ZERO

Outline = Sequence[tuple[float, float]]  # across and to the front, each from -1 to 1


class Tone(IntEnum):
    BODY = 0
    JOINT = 1


class RestBone(NamedTuple):
    role: str
    parent: str | None
    head: Vector
    tail: Vector


class CrossSection(NamedTuple):
    """A cut across a part, and how far its surface is from its axis. A width of 0 is a tip."""

    distance: float
    half_width: float
    front: float
    back: float
    role: str | None = None  # the bone that moves it, if not the part's own
    arch: float = 0.0  # how much further along the axis the middle of its front lies


@dataclass(frozen=True)
class Tube:
    role: str
    origin: Vector
    along: Vector
    front: Vector
    outline: Outline
    sections: Sequence[CrossSection]
    tone: Tone = Tone.BODY

    def ring(self, section: CrossSection) -> list[Vector]:
        centre = self.origin + self.along * section.distance
        centre += self.front * ((section.front - section.back) / 2)
        if not section.half_width:
            return [centre]
        across = self.front.cross(self.along) * section.half_width
        ahead = self.front * ((section.front + section.back) / 2)
        arch = self.along * section.arch
        return [
            centre + across * side + ahead * forth + arch * (1 - abs(side)) * (forth > 0)
            for side, forth in self.outline
        ]


def _round(sides: int) -> Outline:
    return [(-sin(tau * index / sides), cos(tau * index / sides)) for index in range(sides)]


def _symmetric(*half: tuple[float, float]) -> Outline:
    """Completes an outline from one half, given from front to back."""
    return [(-side, forth) for side, forth in half] + [point for point in half[::-1] if point[0]]


def _sections(*rows: tuple[float, float, float, float]) -> list[CrossSection]:
    return [CrossSection(*row) for row in rows]


_CHEST = _symmetric(
    (0, 0.93), (0.42, 1), (0.82, 0.7), (1, 0), (0.84, -0.66), (0.42, -1), (0, -0.92)
)
_PELVIS = _symmetric(
    (0, 1), (0.5, 0.88), (0.88, 0.5), (1, 0), (0.86, -0.62), (0.44, -1), (0, -0.86)
)
_PALM = _symmetric((0.5, 1), (1, 0.35), (1, -0.45), (0.6, -1))
_FOOT = _symmetric((0.38, 1), (0.84, 0.35), (1, -0.55), (0.85, -1))

_WRIST = REFERENCE_JOINTS["right_hand"]
# the root from the wrist, the direction, the three bones' lengths and the radius
_FINGERS = {
    "thumb": ((0.018, 0.018, -0.002), (0.75, 0.66, 0), (0.04, 0.032, 0.028), 0.0135),
    "index": ((0.095, 0.031, -0.003), (1, 0.07, 0), (0.038, 0.026, 0.022), 0.0105),
    "middle": ((0.097, 0.0105, -0.003), (1, 0, 0), (0.041, 0.029, 0.023), 0.0108),
    "ring": ((0.094, -0.0105, -0.003), (1, -0.06, 0), (0.038, 0.027, 0.022), 0.0103),
    "little": ((0.088, -0.03, -0.003), (1, -0.15, 0), (0.031, 0.021, 0.019), 0.0095),
}
_TIPS = {
    "head": UP * humanoid.CROWN_FROM_HEAD,
    "left_hand": RIGHT * -0.09,
    "right_hand": RIGHT * 0.09,
    "left_toes": FORWARD * humanoid.TOE_LENGTH,
    "right_toes": FORWARD * humanoid.TOE_LENGTH,
}


def _mirrored(vector: Vector) -> Vector:
    return Vector((-vector.x, vector.y, vector.z))


def _finger_bones(finger: str) -> Iterator[RestBone]:
    root, direction, lengths, _ = _FINGERS[finger]
    roles = [role for role in humanoid.FINGER_ROLES if role.startswith(f"right_{finger}")]
    parent, head = "right_hand", _WRIST + Vector(root)
    for role, length in zip(roles, lengths, strict=True):
        tail = head + Vector(direction).normalized() * length
        yield RestBone(role, parent, head, tail)
        parent, head = role, tail


def bones() -> Iterator[RestBone]:
    """Parents come before their children."""
    for joint, (role, parent) in enumerate(zip(ROLES, PARENTS, strict=True)):
        head = REFERENCE_JOINTS[role]
        tail = head + _TIPS[role] if role in _TIPS else REFERENCE_JOINTS[ROLES[joint + 1]]
        yield RestBone(role, ROLES[parent] if parent >= 0 else None, head, tail)
    for finger in _FINGERS:
        for bone in _finger_bones(finger):
            yield bone
            left_parent = other_side(bone.parent or "")
            yield RestBone(
                other_side(bone.role), left_parent, *map(_mirrored, (bone.head, bone.tail))
            )


def _ball(role: str, along: Vector, radius: float, sides: int, bands: int) -> Tube:
    angles = [pi * band / bands for band in range(bands + 1)]
    widths = [0.0, *(radius * sin(angle) for angle in angles[1:-1]), 0.0]
    sections = [
        CrossSection(-radius * cos(angle), width, width, width)
        for angle, width in zip(angles, widths, strict=True)
    ]
    return Tube(role, REFERENCE_JOINTS[role], along, FORWARD, _round(sides), sections, Tone.JOINT)


def _segment(
    role: str, along: Vector, sides: int, *rows: tuple[float, float, float, float]
) -> Tube:
    return Tube(role, REFERENCE_JOINTS[role], along, FORWARD, _round(sides), _sections(*rows))


def _trunk() -> Iterator[Tube]:
    pelvis = _sections(
        (0.865, 0.025, 0.028, 0.04),
        (0.915, 0.085, 0.07, 0.094),
        (0.975, 0.158, 0.088, 0.108),
        (1.03, 0.148, 0.088, 0.092),
        (1.07, 0.122, 0.08, 0.074),
    )
    yield Tube("hips", ZERO, UP, FORWARD, _PELVIS, pelvis)
    waist = [
        CrossSection(1.02, 0.122, 0.074, 0.07, "hips"),
        CrossSection(1.115, 0.11, 0.078, 0.058),
        CrossSection(1.21, 0.118, 0.078, 0.062, "chest"),
        CrossSection(1.28, 0.1, 0.07, 0.05, "chest"),
    ]
    yield Tube("spine", ZERO, UP, FORWARD, _round(12), waist, Tone.JOINT)
    ribs = [
        CrossSection(1.155, 0.124, 0.092, 0.074, "chest", arch=0.075),
        CrossSection(1.24, 0.143, 0.095, 0.086, "chest", arch=0.025),
        CrossSection(1.315, 0.156, 0.094, 0.098, arch=0.01),
        CrossSection(1.34, 0.164, 0.11, 0.102, arch=0.01),
        CrossSection(1.42, 0.17, 0.102, 0.102),
        CrossSection(1.49, 0.156, 0.06, 0.078),
        CrossSection(1.548, 0.054, 0.046, 0.054, arch=-0.03),
    ]
    yield Tube("upper_chest", ZERO, UP, FORWARD, _CHEST, ribs)
    badge = _sections((0.085, 0.03, 0.03, 0.03), (0.108, 0.024, 0.024, 0.024))
    yield Tube("upper_chest", UP * 1.405, FORWARD, DOWN, _round(3), badge, Tone.JOINT)
    neck = [
        CrossSection(1.49, 0.046, 0.04, 0.044, "upper_chest"),
        CrossSection(1.56, 0.039, 0.04, 0.04),
        CrossSection(1.64, 0.042, 0.044, 0.04, "head"),
    ]
    yield Tube("neck", ZERO, UP, FORWARD, _round(8), neck, Tone.JOINT)


def _head() -> Iterator[Tube]:
    skull = _sections(
        (1.588, 0.02, 0.036, -0.005),
        (1.602, 0.042, 0.066, 0.015),
        (1.635, 0.063, 0.086, 0.05),
        (1.675, 0.074, 0.093, 0.082),
        (1.72, 0.078, 0.094, 0.096),
        (1.76, 0.068, 0.078, 0.083),
        (1.788, 0.04, 0.044, 0.049),
        (1.8, 0, 0, 0),
    )
    yield Tube("head", ZERO, UP, FORWARD, _round(14), skull)
    visor = _sections(
        (1.672, 0.066, 0.096, 0.06),
        (1.695, 0.074, 0.102, 0.06),
        (1.722, 0.076, 0.1, 0.06),
    )
    yield Tube("head", ZERO, UP, FORWARD, _round(14), visor, Tone.JOINT)


def _right_arm() -> Iterator[Tube]:
    # Inside the chest at rest, this keeps a shrugged shoulder attached.
    collar = _segment("right_shoulder", RIGHT, 6, (0, 0.04, 0.04, 0.04), (0.14, 0.03, 0.026, 0.026))
    yield replace(collar, tone=Tone.JOINT)
    yield _ball("right_upper_arm", RIGHT, 0.054, 10, 5)
    yield _segment(
        "right_upper_arm", RIGHT, 10,
        (0.008, 0.055, 0.055, 0.055),
        (0.055, 0.057, 0.056, 0.056),
        (0.125, 0.044, 0.047, 0.046),
        (0.19, 0.042, 0.047, 0.043),
        (0.268, 0.033, 0.034, 0.034),
    )  # fmt: skip
    yield _ball("right_lower_arm", RIGHT, 0.038, 8, 5)
    yield _segment(
        "right_lower_arm", RIGHT, 8,
        (0.02, 0.032, 0.033, 0.033),
        (0.075, 0.038, 0.042, 0.04),
        (0.17, 0.027, 0.031, 0.03),
        (0.251, 0.018, 0.023, 0.023),
    )  # fmt: skip
    wrist = _sections(
        (-0.022, 0.02, 0.015, 0.015), (0, 0.026, 0.02, 0.018), (0.02, 0.02, 0.013, 0.013)
    )
    yield Tube("right_hand", _WRIST, RIGHT, UP, _round(8), wrist, Tone.JOINT)
    palm = _sections(
        (0.011, 0.024, 0.015, 0.015),
        (0.045, 0.039, 0.017, humanoid.PALM_THICKNESS),
        (0.085, 0.043, 0.012, humanoid.PALM_THICKNESS),
        (0.1, 0.039, 0.007, 0.013),
    )
    yield Tube("right_hand", _WRIST, RIGHT, UP, _PALM, palm)
    yield from map(_finger, _FINGERS)


def _finger(finger: str) -> Tube:
    *_, lengths, radius = _FINGERS[finger]
    first, second, third = _finger_bones(finger)

    def section(distance: float, taper: float, role: str) -> CrossSection:
        return CrossSection(distance, radius * taper, radius * taper, radius * taper, role)

    sections = [
        section(-0.008, 1.05, "right_hand"),
        section(lengths[0], 1.0, first.role),
        section(lengths[0] + lengths[1], 0.92, second.role),
        section(sum(lengths) - 0.005, 0.78, third.role),
        section(sum(lengths), 0, third.role),
    ]
    along = (first.tail - first.head).normalized()
    return Tube(first.role, first.head, along, UP, _round(5), sections)


def _right_leg() -> Iterator[Tube]:
    yield _ball("right_upper_leg", DOWN, 0.072, 8, 5)
    yield _segment(
        "right_upper_leg", DOWN, 10,
        (0.025, 0.068, 0.068, 0.068),
        (0.1, 0.077, 0.08, 0.078),
        (0.24, 0.066, 0.074, 0.064),
        (0.402, 0.046, 0.049, 0.044),
    )  # fmt: skip
    yield _ball("right_lower_leg", DOWN, 0.052, 10, 5)
    yield _segment(
        "right_lower_leg", DOWN, 10,
        (0.028, 0.043, 0.044, 0.043),
        (0.09, 0.051, 0.044, 0.054),
        (0.16, 0.05, 0.04, 0.055),
        (0.3, 0.032, 0.031, 0.035),
        (0.41, 0.026, 0.028, 0.028),
    )  # fmt: skip
    yield _ball("right_foot", DOWN, 0.035, 8, 4)
    # The foot's axis lies on the floor, so its sections give a half width and a height.
    under_ankle = RIGHT * REFERENCE_JOINTS["right_foot"].x
    foot = _sections(
        (-humanoid.HEEL_FROM_ANKLE, 0.02, 0.042, 0),
        (-0.04, 0.032, 0.064, 0),
        (0.035, 0.037, 0.076, 0),
        (0.122, 0.047, 0.042, 0),
    )
    yield Tube("right_foot", under_ankle, FORWARD, UP, _FOOT, foot)
    hinge = [
        CrossSection(0.118, 0.044, 0.039, -0.002, "right_foot"),
        CrossSection(0.135, 0.044, 0.036, -0.002),
    ]
    yield Tube("right_toes", under_ankle, FORWARD, UP, _FOOT, hinge, Tone.JOINT)
    toes = _sections((0.13, 0.047, 0.039, 0), (0.172, 0.042, 0.031, 0), (0.195, 0.024, 0.018, 0))
    yield Tube("right_toes", under_ankle, FORWARD, UP, _FOOT, toes)


def parts() -> Iterator[Tube]:
    yield from _trunk()
    yield from _head()
    for part in (*_right_arm(), *_right_leg()):
        yield part
        sections = [cut._replace(role=other_side(cut.role or part.role)) for cut in part.sections]
        yield replace(
            part,
            role=other_side(part.role),
            origin=_mirrored(part.origin),
            along=_mirrored(part.along),
            sections=sections,
        )


def tube_faces(rings: Sequence[Sequence[int]]) -> Iterator[Sequence[int]]:
    """Outward faces that join rings of vertex indices, and close both ends."""
    for near, far in pairwise(rings):
        for index in range(max(len(near), len(far))):
            corners = ((near, index), (near, index + 1), (far, index + 1), (far, index))
            yield list(dict.fromkeys(ring[corner % len(ring)] for ring, corner in corners))
    yield from (cap for cap in (rings[0][::-1], rings[-1]) if len(cap) > 1)
