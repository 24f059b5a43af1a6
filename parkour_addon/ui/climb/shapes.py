"""The layers that draw climb points, their links, and the body that hangs at one."""

import math
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ...core.animation.humanoid import FEET, HANDS, HEAD, HIPS, NECK, UPPER_CHEST
from ...core.animation.pose import Figure
from ...core.animation.skeleton import Skeleton
from ...core.features.hang import Hang
from ...core.features.network import ClimbPoint, Link, LinkKind
from ...core.features.rules import ClimbRules
from ...core.geometry import UP, at_height
from ...core.moves import hanging_pose
from ..common.canvas import Color
from ..common.painter import UPWARD, Layer, Points, as_points, filled

Corner = tuple[float, float, float]

TWO_WAY: Color = (0.20, 0.90, 0.35, 1.0)
ONE_WAY: Color = (0.80, 0.80, 0.82, 1.0)
NORMAL: Color = (0.20, 0.50, 1.0, 1.0)
POINT: Color = (1.0, 1.0, 1.0, 1.0)
MOUNT: Color = (1.0, 0.72, 0.10, 1.0)
ACTIVE: Color = (1.0, 0.63, 0.16, 1.0)
BROKEN: Color = (1.0, 0.28, 0.22, 1.0)
FITS: Color = (0.45, 0.85, 1.0, 0.6)
DOES_NOT_FIT: Color = (1.0, 0.28, 0.22, 0.65)

# Metres, for a character of size 1.
_LIFT = 0.06  # off the wall
_MARK = 0.075
_NORMAL_LENGTH = 0.25
_ARROW = 0.14
_SLIGHTEST_CORNER = 0.3  # the sine of the turn
_DASHES = np.linspace(0.0, 1.0, 18, dtype=np.float32).reshape(6, 3)[:, ::2].ravel()
_HALVES = np.array((0.0, 0.21, 0.21, 0.42, 0.58, 0.79, 0.79, 1.0), dtype=np.float32)

# The hanging body.
_NOTE_DROP = 0.15  # metres below the lowest joint, at size 1
_SIDES = 12
_CAP_RINGS = 4


def _pyramid(*base: Corner, tip: Corner) -> tuple[Corner, ...]:
    """Solid, so that a mark shows from every side. Corners are right, out of the wall and up."""
    return tuple(corner for side in pairwise((*base, base[0])) for corner in (*side, tip))


_DIAMOND = _pyramid((-1, 0, 0), (0, 0, -1), (1, 0, 0), (0, 0, 1), tip=(0, 0.8, 0))
_CROSS = ((-1, 0, -1), (1, 0, 1), (-1, 0, 1), (1, 0, -1))  # two lines
_SPIKE = _pyramid((-1.2, 0, -0.5), (1.2, 0, -0.5), (0, 0, 2), tip=(0, 1, -0.4))


def point_layers(
    points: Sequence[ClimbPoint], size: float, stale: Collection[str] = ()
) -> list[Layer]:
    """`stale` has the ids of the points that have lost their edge."""
    lost = _placements([point for point in points if point.id in stale], size)
    points = [point for point in points if point.id not in stale]
    places, normals = _placements(points, size)
    mounts = np.array([point.mount for point in points], dtype=bool)
    tips = places + normals * (_NORMAL_LENGTH * size)
    return filled(
        Layer("normals", np.stack((places, tips), axis=1), NORMAL, 2.0),
        Layer("points", _marks(_DIAMOND, places[~mounts], normals[~mounts], size), POINT),
        Layer("mounts", _marks(_SPIKE, places[mounts], normals[mounts], size), MOUNT),
        Layer("stale points", _marks(_CROSS, *lost, size * 1.3), BROKEN, 4.0),
    )


def ring_layer(point: ClimbPoint, size: float, color: Color = POINT) -> Layer:
    turns = np.repeat(np.linspace(0.0, 2 * np.pi, 25), 2)[1:-1]
    circle = [(2.4 * np.cos(turn), 0.0, 2.4 * np.sin(turn)) for turn in turns]
    return Layer("ring", _marks(circle, *_placements([point], size), size)[0], color, 2.0)


def link_layers(
    points: Sequence[ClimbPoint], links: Sequence[Link], size: float, weight: float = 1.0
) -> list[Layer]:
    """Move links are solid and hug the edge. Jump links are dashed, and arch out from the wall."""
    layers = []
    for kind in LinkKind:
        for two_way, color in ((True, TWO_WAY), (False, ONE_WAY)):
            chosen = [link for link in links if link.kind is kind and link.two_way == two_way]
            ends = _ends_of(points, chosen, size)
            name = f"{'two' if two_way else 'one'}-way {kind.name.lower()}"
            if kind is LinkKind.MOVE:
                line, width = ends.round_corner(), 3.0
            else:
                line, width = ends.arch(_DASHES), 1.6
            layers.append(Layer(name, line, color, width * weight))
            if not two_way:
                arrows = _arrows(line[:, -2], line[:, -1], ends.end_normal, size)
                layers.append(Layer(f"{name} arrows", arrows, color, 2.0 * weight))
    return filled(*layers)


def broken_layers(
    points: Sequence[ClimbPoint], links: Sequence[Link], size: float, weight: float = 1.0
) -> list[Layer]:
    """A link that cannot be taken is snapped in the middle, with a bar across each loose end."""
    ends = _ends_of(points, links, size)
    line = ends.arch(_HALVES)
    facing = ends.start_normal + ends.end_normal + UPWARD * 1e-3
    bar = _unit(np.cross(ends.end - ends.start, facing)) * (_MARK * size)
    left, right = line[:, len(_HALVES) // 2 - 1], line[:, len(_HALVES) // 2]
    bars = np.stack((left - bar, left + bar, right - bar, right + bar), axis=1)
    return filled(Layer("broken", np.concatenate((line, bars), axis=1), BROKEN, 2.0 * weight))


def _ends_of(points: Sequence[ClimbPoint], links: Sequence[Link], size: float) -> "_Ends":
    return _Ends(
        *_placements([points[link.source] for link in links], size),
        *_placements([points[link.target] for link in links], size),
    )


class _Ends(NamedTuple):
    start: Points
    start_normal: Points
    end: Points
    end_normal: Points

    def corner(self) -> Points:
        """Where the two edges meet; halfway, on a straight wall."""
        travel, along = self.end - self.start, np.cross(UPWARD, self.start_normal)
        turn = (along * self.end_normal).sum(axis=1, keepdims=True)
        is_corner = np.abs(turn) > _SLIGHTEST_CORNER
        reach = (travel * self.end_normal).sum(axis=1, keepdims=True) / np.where(is_corner, turn, 1)
        is_corner &= np.abs(reach) <= np.linalg.norm(travel, axis=1, keepdims=True)
        meeting = self.start + along * reach + travel * UPWARD / 2
        corner: Points = np.where(is_corner, meeting, self.start + travel / 2)
        return corner

    def round_corner(self) -> Points:
        corner = self.corner()
        return np.stack((self.start, corner, corner, self.end), axis=1)

    def arch(self, shares: NDArray[np.float32]) -> Points:
        length = np.linalg.norm(self.end - self.start, axis=1, keepdims=True)
        middle = (self.start + self.end) / 2
        rise = (self.start_normal + self.end_normal) * 0.06 + UPWARD * 0.1
        bow = self.corner() - middle + rise * length
        share = shares[None, :, None]
        line = self.start[:, None] + (self.end - self.start)[:, None] * share
        arch: Points = line + bow[:, None] * (4 * share * (1 - share))
        return arch


def _placements(points: Sequence[ClimbPoint], size: float) -> tuple[Points, Points]:
    places = as_points(point.position for point in points)
    normals = as_points(point.normal for point in points)
    return places + normals * (_LIFT * size), normals


def _marks(shape: Sequence[Corner], places: Points, normals: Points, size: float) -> Points:
    axes = np.stack(
        (np.cross(UPWARD, normals), normals, np.broadcast_to(UPWARD, normals.shape)), axis=1
    )
    centres = places + normals * (0.01 * size)  # in front of the links
    marks: Points = centres[:, None] + np.array(shape, dtype=np.float32) @ axes * (_MARK * size)
    return marks


def _arrows(before: Points, end: Points, normals: Points, size: float) -> Points:
    along = _unit(end - before)
    tip = end - along * (_MARK * size)
    back = tip - along * (_ARROW * size)
    side = _unit(np.cross(along, normals + UPWARD * 1e-3)) * (_ARROW * size / 2)
    return np.stack((tip, back + side, tip, back - side), axis=1)


def _unit(vectors: Points) -> Points:
    unit: Points = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)
    return unit


class Note(NamedTuple):
    text: str
    position: Vector  # in metres
    is_warning: bool = False

    @property
    def icon(self) -> str:
        return "ERROR" if self.is_warning else "CHECKMARK"


def ghost_at(
    point: ClimbPoint, rules: ClimbRules, skeleton: Skeleton, is_stale: bool = False
) -> tuple[Layer, Note]:
    """The hanging body, and whether it fits."""
    hang = rules.unchecked_hang(point)
    problem = "Not used: it has lost its edge" if is_stale else _problem(hang, rules)
    text = problem or ("Fits, feet on the wall" if hang.footholds else "Fits, hanging free")
    figure = Figure(skeleton, hanging_pose(hang, skeleton))
    body = ghost_layer(figure, point.normal, fits=not problem)
    lowest = min(joint.z for joint in figure.positions) - _NOTE_DROP * skeleton.size
    return body, Note(text, at_height(hang.hips, lowest), bool(problem))


def ghost_layer(figure: Figure, lit_from: Vector, fits: bool) -> Layer:
    parts = [_capsule(*bone) for bone in _bones(figure, figure.skeleton.size)]
    vertices, normals = (np.concatenate(each) for each in zip(*parts, strict=True))
    light = np.array((lit_from + UP * 0.8).normalized(), dtype=np.float32)
    color = FITS if fits else DOES_NOT_FIT
    return Layer("ghost", vertices, color, shades=0.65 + 0.35 * normals @ light)


def _problem(hang: Hang, rules: ClimbRules) -> str:
    if isinstance(refusal := rules.hang(hang.point), str):
        return str(refusal)
    if hang.collider is None:
        return "Nothing to hold: the point is off the wall"
    if hang.point.mount and (refusal_above := rules.mount_refusal(hang)):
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
