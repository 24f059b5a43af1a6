"""Two-bone IK. All vectors are in the figure's space."""

import math

from mathutils import Quaternion, Vector

from ..geometry import FORWARD, RIGHT, angle_between, clamp
from .humanoid import HANDS, Limb
from .pose import Figure
from .skeleton import Skeleton

STRAIGHTEST = math.radians(2.0)  # a fully straight limb would have no direction to bend in
DEEPEST_BEND = math.radians(153.0)  # where the calf meets the thigh
_CLEAR_BEND = math.radians(10.0)  # a limb that is bent further shows its own hinge axis
_LONGEST_LEG = 0.985  # of its length: the heel lifts before the knee locks
_REACHED = 1e-3  # metres at size 1: a limb this near to its target is on it


def bend_for(skeleton: Skeleton, limb: Limb, distance: float) -> float:
    """The bend of the knee or elbow that puts the limb's ends `distance` apart."""
    upper, lower = skeleton.bone_lengths(limb)
    cosine = (distance * distance - upper * upper - lower * lower) / (2 * upper * lower)
    return math.acos(clamp(cosine, -1.0, 1.0))


def shortest(skeleton: Skeleton, limb: Limb) -> float:
    """The distance between a limb's ends at its deepest bend."""
    upper, lower = skeleton.bone_lengths(limb)
    return math.sqrt(upper * upper + lower * lower + 2 * upper * lower * math.cos(DEEPEST_BEND))


def reach(figure: Figure, limb: Limb, target: Vector, least_bend: float = 0.0) -> bool:
    """Brings the wrist or ankle to `target`, and says whether it got there.

    The knee or elbow keeps pointing the way it did, and the hand or foot keeps its rotation.
    """
    root, middle, end = figure.positions[limb.upper : limb.end + 1]
    wanted = target - root
    bend = clamp(
        bend_for(figure.skeleton, limb, wanted.length), max(least_bend, STRAIGHTEST), DEEPEST_BEND
    )

    hinge = figure.rotations[limb.upper] @ limb.hinge
    crease = (middle - root).cross(end - middle)
    if crease.dot(hinge) >= 0.0 and angle_between(middle - root, end - middle) > _CLEAR_BEND:
        hinge = crease  # captured joints do not bend exactly about the T-pose's axis
    flex = _flex(middle - root, end - middle, hinge.normalized(), bend)
    swing = (middle - root + flex @ (end - middle)).rotation_difference(wanted)

    figure.rotations[limb.upper] = swing @ figure.rotations[limb.upper]
    figure.rotations[limb.lower] = swing @ flex @ figure.rotations[limb.lower]
    _lay_out(figure, limb)
    return (figure.positions[limb.end] - target).length < figure.skeleton.size * _REACHED


def _flex(upper: Vector, lower: Vector, hinge: Vector, bend: float) -> Quaternion:
    """The turn about `hinge` that leaves the bones at `bend`, even if they lean along it."""
    lean = upper.dot(hinge) * lower.dot(hinge)
    sine, cosine = upper.cross(lower).dot(hinge), upper.dot(lower) - lean
    wanted = (upper.length * lower.length * math.cos(bend) - lean) / (math.hypot(sine, cosine) or 1)
    turn = max(math.acos(clamp(wanted, -1.0, 1.0)), STRAIGHTEST)
    return Quaternion(hinge, turn - math.atan2(sine, cosine))


def swivel(figure: Figure, limb: Limb, angle: float) -> None:
    """Swings the knee or elbow about the line between the limb's ends."""
    axis = figure.positions[limb.end] - figure.positions[limb.upper]
    _turn_limb(figure, limb, Quaternion(axis, angle))


def swing(figure: Figure, limb: Limb, point: Vector, target: Vector) -> None:
    """Turns a whole limb about its root, so that `point` on it moves towards `target`."""
    root = figure.positions[limb.upper]
    _turn_limb(figure, limb, (point - root).rotation_difference(target - root))


def _turn_limb(figure: Figure, limb: Limb, turn: Quaternion) -> None:
    for joint in (limb.upper, limb.lower):
        figure.rotations[joint] = turn @ figure.rotations[joint]
    _lay_out(figure, limb)


def point_bend(figure: Figure, limb: Limb, direction: Vector) -> None:
    """Swivels a limb until its knee or elbow points as near to `direction` as it can."""
    axis = (figure.positions[limb.end] - figure.positions[limb.upper]).normalized()
    hinge = figure.rotations[limb.upper] @ limb.hinge
    current = axis.cross(hinge)
    swivel(figure, limb, math.atan2(current.cross(direction).dot(axis), current.dot(direction)))


def turn_end(figure: Figure, limb: Limb, rotation: Quaternion) -> None:
    """Sets the rotation of a hand, or of a foot with its toes."""
    if limb.is_leg:
        toes = figure.rotations[limb.end].conjugated() @ figure.rotations[limb.end + 1]
        figure.rotations[limb.end + 1] = rotation @ toes
    figure.rotations[limb.end] = rotation
    _lay_out(figure, limb)


def touch(figure: Figure, limb: Limb, point: Vector) -> None:
    """Brings the palm or the sole to a point."""
    reach(figure, limb, figure.positions[limb.end] + point - figure.contact_point(limb))


def keep_hands(figure: Figure, other: Figure) -> None:
    """Puts both hands back where another figure has them."""
    for hand in HANDS:
        turn_end(figure, hand, other.rotations[hand.end])
        reach(figure, hand, other.positions[hand.end])


def stand_on_ball(figure: Figure, foot: Limb, ball: Vector, weight: float) -> None:
    """Lifts the heel until the leg can reach the ball's spot."""
    skeleton, rotation = figure.skeleton, figure.rotations[foot.end]
    instep, leg = -(rotation @ skeleton.contact_offset(foot)), figure.positions[foot.upper] - ball
    longest = skeleton.limb_length(foot) * _LONGEST_LEG
    if (leg - instep).length > longest:
        cosine = (leg.length_squared + instep.length_squared - longest**2) / leg.length
        widest = math.acos(clamp(cosine / (2 * instep.length), -1.0, 1.0))
        lift = max(0.0, angle_between(instep, leg) - widest) * weight
        turn_end(figure, foot, Quaternion(instep.cross(leg), lift) @ rotation)


def level_toes(figure: Figure, foot: Limb, weight: float) -> None:
    """Bends toes that point down towards the level."""
    toes = figure.rotations[foot.end + 1]
    if (dip := -math.asin(clamp((toes @ FORWARD).z, -1.0, 1.0))) > 0.0:
        figure.rotations[foot.end + 1] = toes @ Quaternion(RIGHT, dip * weight)


def _lay_out(figure: Figure, limb: Limb) -> None:
    positions, offsets = figure.positions, figure.skeleton.offsets
    for joint in range(limb.lower, limb.end + (2 if limb.is_leg else 1)):
        positions[joint] = positions[joint - 1] + figure.rotations[joint - 1] @ offsets[joint]
