"""The hanging body at one point: its shape, and whether it fits."""

import math
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.animation.humanoid import FEET, HANDS, HEAD, HIPS, NECK, UPPER_CHEST
from ...core.animation.pose import Figure
from ...core.animation.skeleton import Skeleton
from ...core.features.hang import Hang
from ...core.features.network import ClimbPoint
from ...core.features.rules import ClimbRules
from ...core.geometry import UP, at_height
from ...core.moves.hang.pose import hanging_pose
from ..common.canvas import Color
from ..common.painter import Layer, Points

FITS: Color = (0.45, 0.85, 1.0, 0.6)
DOES_NOT_FIT: Color = (1.0, 0.28, 0.22, 0.65)

_SIDES = 12
_CAP_RINGS = 4


class Ghost(NamedTuple):
    body: Layer
    fits: bool
    text: str
    label_position: Vector


def ghost_at(point: ClimbPoint, rules: ClimbRules, skeleton: Skeleton) -> Ghost:
    hang = rules.unchecked_hang(point)
    problem = _problem(hang, rules)
    text = problem or ("Fits, feet on the wall" if hang.footholds else "Fits, hanging free")
    figure = Figure(skeleton, hanging_pose(hang, skeleton))
    parts = [_capsule(*bone) for bone in _bones(figure, skeleton.size)]
    vertices, normals = (np.concatenate(each) for each in zip(*parts, strict=True))
    light = np.array((point.normal + UP * 0.8).normalized(), dtype=np.float32)
    color = DOES_NOT_FIT if problem else FITS
    body = Layer("ghost", vertices, color, shades=0.65 + 0.35 * normals @ light)
    lowest = min(joint.z for joint in figure.positions) - 0.15 * skeleton.size
    return Ghost(body, not problem, text, at_height(hang.hips, lowest))


def _problem(hang: Hang, rules: ClimbRules) -> str:
    if isinstance(refusal := rules.hang(hang.point), str):
        return str(refusal)
    if hang.collider is None:
        return "Nothing to hold: the point is off the wall"
    if hang.point.mount and isinstance(refusal_above := rules.top(hang), str):
        return str(refusal_above)
    return ""


def _bones(figure: Figure, size: float) -> list[tuple[Vector, Vector, float, float]]:
    """Each part's two ends, and its radius at each."""
    at = figure.positions
    crown = figure.rotations[HEAD] @ UP * size
    bones = [
        (at[HIPS], at[UPPER_CHEST], 0.125, 0.145),
        (at[NECK], at[HEAD], 0.05, 0.05),
        (at[HEAD] + crown * 0.06, at[HEAD] + crown * 0.1, 0.09, 0.1),
        (at[HANDS[0].upper], at[HANDS[1].upper], 0.06, 0.06),
    ]
    for limb in (*HANDS, *FEET):
        upper, middle, end = (0.085, 0.06, 0.042) if limb.is_leg else (0.055, 0.043, 0.032)
        tip = at[limb.end + 1] if limb.is_leg else figure.contact_point(limb)
        bones += [
            (at[limb.upper], at[limb.lower], upper, middle),
            (at[limb.lower], at[limb.end], middle, end),
            (at[limb.end], tip, end, 0.04),
        ]
    return [(start, end, first * size, last * size) for start, end, first, last in bones]


def _capsule(start: Vector, end: Vector, first: float, last: float) -> tuple[Points, Points]:
    """Triangles, and the normal at each vertex."""
    cap = np.linspace(0.0, math.pi / 2, _CAP_RINGS)
    pitch = np.concatenate((cap - math.pi / 2, cap))[:, None]
    turn = np.linspace(0.0, math.tau, _SIDES + 1)[None, :]
    ball = np.broadcast_arrays(
        np.cos(pitch) * np.cos(turn), np.cos(pitch) * np.sin(turn), np.sin(pitch)
    )
    normals = np.stack(ball, axis=-1) @ np.array(UP.rotation_difference(end - start).to_matrix()).T
    centres = np.repeat((start[:], end[:]), _CAP_RINGS, axis=0)[:, None]
    radii = np.repeat((first, last), _CAP_RINGS)[:, None, None]
    return _triangles(centres + normals * radii), _triangles(normals)


def _triangles(grid: Points) -> Points:
    a, b, c, d = grid[:-1, :-1], grid[:-1, 1:], grid[1:, 1:], grid[1:, :-1]
    corners: Points = np.stack((a, b, c, a, c, d), axis=2).astype(np.float32)
    return corners.reshape(-1, 3)
