"""Spheres that stand for the parts of the body that can meet the level.

They are the mannequin's, except for parts whose skin is bulkier: see `volumes.py`.
"""

from operator import attrgetter

from mathutils import Quaternion, Vector

from ..geometry import DOWN, FORWARD, UP, lerp
from . import humanoid
from .humanoid import HEAD, LIMBS, NECK, Limb
from .pose import Figure
from .skeleton import Skeleton
from .volumes import Spheres

Sphere = tuple[Vector, float]

# Radii in metres, for a character of size 1. With the offsets below they follow the mannequin.
TRUNK_RADIUS = 0.115
_KNEE, _ELBOW, _ANKLE, _FOOT = 0.05, 0.038, 0.04, 0.025
_SHOULDER, _HIP = 0.056, 0.075
_SKULL_ABOVE_HEAD = 0.09  # from the head's joint to the skull's centre
_FIST = 0.08  # how far the fingertips draw back, and down, as the hand closes
_FINGER_ARC = (1.35, 2.5)  # radians: from the knuckles to a finger's root and its tip, in a fist
_HEIGHT = attrgetter("z")
_LIMB_INDEX = {name: index for index, name in enumerate(LIMBS)}


def _placed(figure: Figure, spheres: Spheres) -> list[Sphere]:
    positions, rotations = figure.positions, figure.rotations
    return [(positions[joint] + rotations[joint] @ at, radius) for joint, at, radius in spheres]


def _curled(figure: Figure, hand: Limb, spheres: Spheres) -> Spheres:
    """The spheres beyond the knuckles go round an arc, as the fingers close."""
    knuckles, curl = figure.skeleton.volumes.knuckles, figure.curls[hand.sign > 0]
    if not (knuckles and curl):
        return spheres
    length, curled = max(at.x * hand.sign for _, at, _ in spheres) - knuckles, []
    for sphere in spheres:
        if (beyond := sphere.centre.x * hand.sign - knuckles) > 0.0:
            pivot = hand.along * knuckles
            turn = Quaternion(FORWARD * hand.sign, curl * lerp(*_FINGER_ARC, beyond / length))
            curled.append(sphere._replace(centre=pivot + turn @ (sphere.centre - pivot)))
        else:
            curled.append(sphere)
    return tuple(curled)


def sole_points(figure: Figure, foot: Limb) -> tuple[Vector, Vector, Vector]:
    """The heel, the ball and the tip of the toes."""
    skeleton = figure.skeleton
    ankle, rotation = figure.positions[foot.end], figure.rotations[foot.end]
    heel = ankle + rotation @ skeleton.heel_offset(foot)
    ball = ankle + rotation @ skeleton.contact_offset(foot)
    toes = figure.rotations[foot.end + 1] @ (FORWARD * skeleton.toe_length)
    tip = ball + toes
    # A big, round boot that is tilted touches the ground beyond those.
    for centre, radius in _placed(figure, skeleton.volumes.ends[_LIMB_INDEX[foot.name]]):
        lowest = centre + DOWN * radius
        if (centre - ball).dot(tip - heel) > 0.0:
            tip = min(tip, lowest, key=_HEIGHT)
        else:
            heel = min(heel, lowest, key=_HEIGHT)
    return heel, ball, tip


def end_spheres(figure: Figure, limb: Limb) -> list[Sphere]:
    """Of a hand or a foot."""
    if measured := figure.skeleton.volumes.ends[_LIMB_INDEX[limb.name]]:
        if not limb.is_leg:
            return _placed(figure, _curled(figure, limb, measured))
        return [*((point, 0.0) for point in sole_points(figure, limb)), *_placed(figure, measured)]
    size = figure.skeleton.size
    joint, rotation = figure.positions[limb.end], figure.rotations[limb.end]
    if limb.is_leg:
        heel, ball, tip = sole_points(figure, limb)
        radius = _FOOT * size
        instep, toes = (point + rotation @ UP * radius for point in (ball, ball.lerp(tip, 0.7)))
        ends = [(heel, 0.0), (ball, 0.0), (tip, 0.0)]
        return [*ends, (instep, radius), (toes, radius), (joint, _ANKLE * size)]
    curl = figure.curls[limb.sign > 0]
    length = humanoid.FINGERTIPS_FROM_WRIST - 0.015 - _FIST * curl
    tip = limb.along * length + DOWN * (_FIST * curl)
    points = (
        limb.along * 0.0,
        limb.along * 0.055 - FORWARD * 0.015,
        limb.along * 0.11,
        tip + FORWARD * 0.03,
        tip - FORWARD * 0.035,
        limb.along * 0.09 + FORWARD * 0.08,  # the thumb
    )
    skeleton = figure.skeleton
    scale = skeleton.volumes.long_hand / humanoid.FINGERTIPS_FROM_WRIST or skeleton.hand_size(limb)
    return [
        (joint + rotation @ (point * scale), humanoid.PALM_THICKNESS * size) for point in points
    ]


def usual_skull(figure: Figure) -> Vector:
    """Where the centre of an ordinary head would be."""
    above = UP * (_SKULL_ABOVE_HEAD * figure.skeleton.size)
    return figure.positions[HEAD] + figure.rotations[HEAD] @ above


def trunk_spheres(figure: Figure) -> list[Sphere]:
    """Of the trunk and the head. The skull's is last. A bulky body has more, and larger."""
    volumes, radius = figure.skeleton.volumes, TRUNK_RADIUS * figure.skeleton.size
    measured = _placed(figure, volumes.trunk or volumes.fuller_trunk)
    trunk = measured or [(at, radius) for at in figure.positions[:NECK]]
    return trunk + (_placed(figure, volumes.head) or [(usual_skull(figure), radius)])


def root_sphere(figure: Figure, limb: Limb) -> Sphere:
    """Of a shoulder or a hip. No turn of the limb can free it, so the trunk has to."""
    return figure.positions[limb.upper], (_HIP if limb.is_leg else _SHOULDER) * figure.skeleton.size


def trunk_colliders(figure: Figure) -> list[Sphere]:
    """All that only a move of the trunk can free."""
    return trunk_spheres(figure) + [root_sphere(figure, limb) for limb in LIMBS.values()]


def trunk_carriers(skeleton: Skeleton) -> list[int]:
    """The joint that moves each of `trunk_spheres`."""
    trunk, head = (
        [s.joint for s in part] for part in (skeleton.volumes.trunk, skeleton.volumes.head)
    )
    return (trunk or [*range(NECK)]) + (head or [HEAD])


def bulk_spheres(figure: Figure, limb: Limb) -> list[Sphere]:
    """Of a thick arm or shin. A limb that is as slim as the mannequin's has none."""
    return _placed(figure, figure.skeleton.volumes.limbs[_LIMB_INDEX[limb.name]])


def bend_radius(figure: Figure, limb: Limb) -> float:
    """Of a knee or an elbow."""
    volumes, size = figure.skeleton.volumes, figure.skeleton.size
    return (volumes.knee or _KNEE * size) if limb.is_leg else (volumes.elbow or _ELBOW * size)
