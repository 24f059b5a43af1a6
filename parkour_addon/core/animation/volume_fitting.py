"""Covers a skin with a few spheres for each part of the body."""

import math
from collections.abc import Sequence

import numpy as np
from mathutils import Quaternion, Vector
from numpy.typing import NDArray

from ..arrays import Floats
from .humanoid import FEET, HANDS, HEAD, HIPS, LIMBS, NECK, PARENTS, Limb
from .limb_colliders import TRUNK_RADIUS, trunk_colliders
from .pose import Figure, Pose
from .skeleton import Skeleton
from .volumes import BoneSphere, Spheres, Volumes

Joints = NDArray[np.int_]

# Metres at size 1.
_OVERHANG = 0.025  # how far a sphere may stand out from the skin's convex hull
_UNCOVERED, _BAREST = 0.015, 0.025  # how far skin should stand out from the spheres, and may
# How far the skin of an ordinary adult gets from its bones. Within these, the mannequin's spheres
# serve, since they are fewer and the moves were made with them.
_USUAL_TRUNK, _USUAL_HEAD, _USUAL_ARM, _USUAL_SHIN = 0.25, 0.19, 0.11, 0.13
_USUAL_BULGE = 0.04  # of the mannequin's own skin from its spheres, in front and behind
_FLANKS = 0.08  # from the middle: beyond this, the arms keep the trunk from the level
_USUAL_HAND = 0.21  # from the wrist to the fingertips
_USUAL_PALM, _USUAL_FOOT = 0.055, 0.1  # down from the wrist's line, and to the side of the ankle
_THIN_PALM = 0.03  # a palm that is no thicker than this is placed as the mannequin's is
_DROOP = 0.025  # how far a thumb or a fingertip may hang below a planted palm
_PALM_REACH = 0.12  # from the wrist
_SKULL = np.array((0.0, 0.02, 0.09))  # from the head's joint

_MOST_SPHERES = {"trunk": 14, "thigh": 5, "head": 16, "limb": 4, "end": 16}
_GROWTHS = 4  # of one sphere, each towards the furthest vertex
_FEWEST_POINTS = 8  # fewer vertices have no shape
_MOST_POINTS = 500  # of one part, besides those on its hull
_DEPTHS = (0.15, 0.3, 0.45, 0.6, 0.75, 0.9)  # of the way from the middle to the hull
_STRAY = 2  # per cent of a part's skin may lie further out, as a strap or a lock of hair does


def _directions(count: int) -> Floats:
    """Evenly spread over a sphere, on a Fibonacci spiral."""
    up = np.linspace(-1.0, 1.0, count)
    around, level = np.arange(count) * math.pi * (3 - math.sqrt(5)), np.sqrt(1 - up * up)
    return np.column_stack([level * np.cos(around), level * np.sin(around), up])


_DIRECTIONS = _directions(160)
_THIGHS = [foot.upper for foot in FEET]
_TRUNK = [*range(HEAD), *(hand.upper - 1 for hand in HANDS)]


def fit_volumes(skeleton: Skeleton, offsets: Floats, joints: Joints) -> Volumes:
    """Each vertex is given by the joint that moves it most, and its T-pose offset from that."""
    skin = _Skin(skeleton, offsets, joints)
    trunk: Spheres = ()
    head: Spheres = ()
    if skin.girth(_TRUNK, 2) > _USUAL_TRUNK * skeleton.size:
        # A sphere that covered both a thigh and the belly would swing out where there is no skin.
        for thigh in (each for each in _THIGHS if len(skin.of([each])) >= _FEWEST_POINTS):
            trunk += skin.spheres([thigh], _MOST_SPHERES["thigh"])
        trunk += skin.spheres(_TRUNK, _MOST_SPHERES["trunk"])
    from_skull = np.linalg.norm(skin.of([HEAD]) - _SKULL * skeleton.size, axis=1)
    if _outermost(from_skull) > _USUAL_HEAD * skeleton.size:
        head = skin.spheres([HEAD], _MOST_SPHERES["head"])
    limbs = tuple(skin.limb_spheres(limb) for limb in LIMBS.values())
    ends = tuple(skin.end_spheres(limb) for limb in LIMBS.values())
    droop = -skin.of([HANDS[0].end])[:, 2].min(initial=0.0)
    palm = max(skin.palm(HANDS[0]), droop - _DROOP * skeleton.size if ends[0] else 0.0)
    hand = np.abs(skin.of([HANDS[0].end])[:, 0]).max(initial=0.0).item()
    return Volumes(
        trunk,
        head,
        limbs,
        ends,
        knee=skin.bend_radius(FEET[0]) if limbs[2] else 0.0,
        elbow=skin.bend_radius(HANDS[0]) if limbs[0] else 0.0,
        palm=palm if palm > _THIN_PALM * skeleton.size else 0.0,
        long_hand=hand if hand > _USUAL_HAND * skeleton.size else 0.0,
        fuller_trunk=() if trunk else skin.fuller_trunk(),
    )


def hem(skeleton: Skeleton) -> float:
    """The middle of the thighs. What hangs from the trunk below this height is cloth."""
    return sum(skeleton.t_pose_position(j).z for j in (FEET[0].upper, FEET[0].lower)) / 2


def _outermost(distances: Floats) -> float:
    return float(np.percentile(distances, 100 - _STRAY)) if len(distances) >= _FEWEST_POINTS else 0


class _Skin:
    def __init__(self, skeleton: Skeleton, offsets: Floats, joints: Joints) -> None:
        self._skeleton, self._size = skeleton, skeleton.size
        self._origins = np.array([skeleton.t_pose_position(j)[:] for j in range(len(PARENTS))])
        heights = offsets[:, 2] + self._origins[joints, 2]
        # A cape or a skirt that hangs past the thighs, and hair past the shoulders, would give way.
        hangs = np.isin(joints, _TRUNK) & (heights < hem(skeleton))
        hangs |= (joints == HEAD) & (heights < self._origins[HANDS[0].upper, 2])
        self._offsets, self._joints = offsets[~hangs], joints[~hangs]

    def of(self, joints: Sequence[int]) -> Floats:
        chosen: Floats = self._offsets[np.isin(self._joints, joints)]
        return chosen

    def girth(self, joints: Sequence[int], axis: int) -> float:
        """How far the skin gets from bones that run along this axis."""
        return _outermost(np.linalg.norm(np.delete(self.of(joints), axis, axis=1), axis=1))

    def bend_radius(self, limb: Limb) -> float:
        across = np.delete(self.of([limb.lower]), 2 if limb.is_leg else 0, axis=1)
        return float(np.median(np.linalg.norm(across, axis=1))) if len(across) else 0.0

    def palm(self, hand: Limb) -> float:
        skin = self.of([hand.end])
        # The thumb and the fingers may be modelled drooping.
        is_palm = (np.abs(skin[:, 0]) < _PALM_REACH * self._size) & (skin[:, 1] < 0.0)
        return _outermost(-skin[is_palm, 2])

    def fuller_trunk(self) -> Spheres:
        """Each sphere grows only towards the skin that stands out, as a seat or a pack does."""
        size, usual, spheres = self._size, TRUNK_RADIUS * self._size, []
        t_pose = Pose(self._skeleton.t_pose_position(HIPS), tuple(Quaternion() for _ in PARENTS))
        colliders = trunk_colliders(Figure(self._skeleton, t_pose))
        for joint in range(NECK):
            skin, centre, radius = self.of([joint]), np.zeros(3), usual
            places = skin + self._origins[joint]
            bare = np.min([np.linalg.norm(places - at[:], axis=1) - r for at, r in colliders], 0)
            stands_out = (bare > _USUAL_BULGE * size) & (np.abs(skin[:, 0]) < _FLANKS * size)
            if len(skin := skin[stands_out]):
                for _ in range(_GROWTHS):
                    way = max(skin - centre, key=np.linalg.norm)
                    reach = float(np.linalg.norm(way))
                    growth = max(0.0, reach - radius - _UNCOVERED * size) / 2
                    centre, radius = centre + way * (growth / reach), radius + growth
            spheres.append(BoneSphere(joint, Vector(centre.tolist()).freeze(), radius))
        # The mannequin's own shoulders stand out from the last, so that does not make a trunk full.
        return tuple(spheres) if any(sphere.radius > usual for sphere in spheres[:-1]) else ()

    def limb_spheres(self, limb: Limb) -> Spheres:
        joints = [limb.lower] if limb.is_leg else [limb.upper, limb.lower]
        usual = _USUAL_SHIN if limb.is_leg else _USUAL_ARM
        is_usual = self.girth([limb.lower], 2 if limb.is_leg else 0) <= usual * self._size
        return () if is_usual else self.spheres(joints, _MOST_SPHERES["limb"] * len(joints))

    def end_spheres(self, limb: Limb) -> Spheres:
        joints = [limb.end, limb.end + 1] if limb.is_leg else [limb.end]
        if limb.is_leg:
            is_usual = _outermost(np.abs(self.of(joints)[:, 0])) <= _USUAL_FOOT * self._size
        else:
            is_usual = self.palm(limb) <= _USUAL_PALM * self._size
        # Hands and feet rest on the level, so their spheres stand out no further than the skin.
        return () if is_usual else self.spheres(joints, _MOST_SPHERES["end"], overhang=0.0)

    def spheres(self, joints: Sequence[int], most: int, overhang: float = _OVERHANG) -> Spheres:
        owners = self._joints[np.isin(self._joints, joints)]
        points = self.of(joints) + self._origins[owners]
        spheres = []
        for centre, radius, covered in _cover(points, most, overhang * self._size, self._size):
            joint = int(np.bincount(owners[covered]).argmax())
            offset = Vector(centre - self._origins[joint]).freeze()
            spheres.append(BoneSphere(joint, offset, radius))
        return tuple(sorted(spheres, key=lambda sphere: sphere.radius))


def _cover(
    points: Floats, most: int, overhang: float, size: float
) -> list[tuple[Floats, float, Joints]]:
    """Spheres inside the points' hull, each with the indices of the points that it is there for.

    Each in turn is the one that most reduces how far the points stand out.
    """
    reaches = points @ _DIRECTIONS.T
    corners = np.unique(reaches.argmax(axis=0))
    kept = np.union1d(corners, np.arange(0, len(points), 1 + len(points) // _MOST_POINTS))
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    tips = np.concatenate([points[corners], (points[corners] + points[np.roll(corners, 1)]) / 2])
    centres = np.concatenate([[middle], *(middle + (tips - middle) * depth for depth in _DEPTHS)])
    radii = np.maximum(0.0, (reaches.max(axis=0) - centres @ _DIRECTIONS.T).min(axis=1)) + overhang
    squares = (centres**2).sum(axis=1)[:, None] + (points[kept] ** 2).sum(axis=1)
    distances = np.sqrt(np.maximum(0.0, squares - 2 * centres @ points[kept].T))
    misses = np.maximum(0.0, distances - radii[:, None] - _UNCOVERED * size) ** 3
    chosen, left = [int(radii.argmax())], misses[radii.argmax()]
    while len(chosen) < most and left.any():
        best = int(np.minimum(misses, left).sum(axis=1).argmin())
        if not (misses[best] < left).any():
            break
        chosen.append(best)
        left = np.minimum(left, misses[best])
    for order in (*range(len(chosen)),) * 2:  # an early choice may be poor beside the later ones
        others = misses[chosen[:order] + chosen[order + 1 :]].min(axis=0, initial=np.inf)
        if others.any():
            totals = np.minimum(misses, others).sum(axis=1)
            chosen[order] = int(np.where(totals <= totals.min(), radii, -1.0).argmax())
    nearest = (distances[chosen] - radii[chosen, None]).argmin(axis=0)
    spheres = []
    for order, each in enumerate(chosen):
        if (own := nearest == order).any():
            # Where spheres may stand out at all, a corner that is still bare makes them grow.
            needed = distances[each, own].max() - _BAREST * size if overhang else 0.0
            spheres.append((centres[each], float(max(radii[each], needed)), kept[own]))
    return spheres
