"""Spheres that stand for the parts of a limb that can meet the level."""

from mathutils import Vector

from ..geometry import DOWN, FORWARD, UP
from . import humanoid
from .humanoid import HEAD, NECK, Limb
from .pose import Figure

Sphere = tuple[Vector, float]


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
        radius = 0.025 * size
        instep, toes = (point + rotation @ UP * radius for point in (ball, ball.lerp(tip, 0.7)))
        ends = [(heel, 0.0), (ball, 0.0), (tip, 0.0)]
        return [*ends, (instep, radius), (toes, radius), (joint, 0.04 * size)]
    curl = figure.curls[limb.sign > 0]
    tip = limb.along * (humanoid.FINGERTIPS_FROM_WRIST - 0.015 - 0.08 * curl) + DOWN * (0.08 * curl)
    points = (
        limb.along * 0.0,
        limb.along * 0.1,
        tip + FORWARD * 0.03,
        tip - FORWARD * 0.035,
        limb.along * 0.09 + FORWARD * 0.08,  # the thumb
    )
    return [(joint + rotation @ (point * size), humanoid.PALM_THICKNESS * size) for point in points]


def trunk_spheres(figure: Figure) -> list[Sphere]:
    """Along the spine, and the skull."""
    size = figure.skeleton.size
    skull = figure.positions[HEAD] + figure.rotations[HEAD] @ (UP * (0.09 * size))
    return [(point, 0.115 * size) for point in (*figure.positions[:NECK], skull)]


def bend_radius(figure: Figure, limb: Limb) -> float:
    """Of a knee or an elbow."""
    return (0.05 if limb.is_leg else 0.038) * figure.skeleton.size
