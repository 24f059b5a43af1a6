"""Spheres that stand for the parts of a limb that can meet the level."""

from mathutils import Vector

from ..geometry import DOWN, FORWARD, UP
from . import humanoid
from .humanoid import HEAD, NECK, Limb
from .pose import Figure

Sphere = tuple[Vector, float]

# Radii in metres, for a character of size 1. With the offsets below they follow the mannequin.
_TRUNK, _KNEE, _ELBOW, _ANKLE, _FOOT = 0.115, 0.05, 0.038, 0.04, 0.025
_SKULL_ABOVE_HEAD = 0.09  # from the head's joint to the skull's centre
_FIST = 0.08  # how far the fingertips draw back, and down, as the hand closes


def sole_points(figure: Figure, foot: Limb) -> tuple[Vector, Vector, Vector]:
    """The heel, the ball and the tip of the toes."""
    skeleton = figure.skeleton
    ankle, rotation = figure.positions[foot.end], figure.rotations[foot.end]
    heel = ankle + rotation @ skeleton.heel_offset(foot)
    ball = ankle + rotation @ skeleton.contact_offset(foot)
    toes = figure.rotations[foot.end + 1] @ (FORWARD * skeleton.toe_length)
    return heel, ball, ball + toes


def end_spheres(figure: Figure, limb: Limb) -> list[Sphere]:
    """Of a hand or a foot."""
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
        limb.along * 0.1,
        tip + FORWARD * 0.03,
        tip - FORWARD * 0.035,
        limb.along * 0.09 + FORWARD * 0.08,  # the thumb
    )
    return [(joint + rotation @ (point * size), humanoid.PALM_THICKNESS * size) for point in points]


def skull_centre(figure: Figure) -> Vector:
    above = UP * (_SKULL_ABOVE_HEAD * figure.skeleton.size)
    return figure.positions[HEAD] + figure.rotations[HEAD] @ above


def trunk_spheres(figure: Figure) -> list[Sphere]:
    """Along the spine, and the skull."""
    radius = _TRUNK * figure.skeleton.size
    return [(point, radius) for point in (*figure.positions[:NECK], skull_centre(figure))]


def bend_radius(figure: Figure, limb: Limb) -> float:
    """Of a knee or an elbow."""
    return (_KNEE if limb.is_leg else _ELBOW) * figure.skeleton.size
