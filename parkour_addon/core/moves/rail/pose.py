"""The body's shape on a rail. The clip shapes the trunk, and the rungs place the limbs."""

import math
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ...animation import ik
from ...animation.built_in import built_in_clip
from ...animation.clip import Clip
from ...animation.humanoid import FEET, HANDS, Limb
from ...animation.mass import centre_of_mass
from ...animation.pose import Figure, Pose
from ...animation.retarget import retarget
from ...animation.skeleton import REFERENCE, Skeleton
from ...features.grip import HIPS, LEVEL, Grip
from ...features.rail_rules import BAR_SPREAD, RailRules
from ...features.rail_tops import FOOT_SPREAD
from ...features.rails import Rail, RailKind
from ...features.rungs import Rungs
from ...geometry import (
    DOWN,
    RIGHT,
    UP,
    ZERO,
    angle_between,
    clamp,
    ease,
    progress,
    right_of,
    yaw_rotation,
)

# Metres at size 1.
_HANDS_TO_FEET = {RailKind.LADDER: 1.22, RailKind.PIPE: 1.15, RailKind.ROPE: 1.25}
_HAND_SPREAD, _HALF_HAND, _HALF_FOOT = 0.17, 0.06, 0.045
_LIFT = 0.1  # how far a hand or foot comes off the rail between two rungs
_ONE_BEHIND_THE_OTHER = 0.06  # of hands that slide
# From the hands of a climber at the foot of a rail, to the lowest place for a foot.
_TO_THE_FLOOR = {RailKind.LADDER: 1.32, RailKind.PIPE: 1.17, RailKind.ROPE: 1.5}
_CURL_BY_RADIUS = 0.021  # fingers close this far round a rail, divided by its radius
_FEWER_RUNGS = 0.35  # legs cope better with a rung too near than with one too far
_OVER_THE_TOP = math.radians(35.0)  # where a palm lies on a rung or a bar, up from its front
_TOES_UP = math.radians(76.0)  # of a foot on a pipe
_WRISTS = 0.5  # the share of a swing that the hands turn with
# The angles over which a swing becomes high: forwards, where the legs are up, and backwards.
_HIGH_SWINGS = ((math.radians(15.0), math.radians(75.0)), (math.radians(35.0), math.radians(90.0)))
_PIKED = 0.91  # of the distance from the bar to the centre of mass, with the legs up
_PIKE, _ARCH = 0.75, 0.3  # how far the legs go on with a swing, forwards and backwards


class Hold(NamedTuple):
    point: Vector  # of the palm or the sole, in world space
    is_planted: bool
    tilt: Quaternion = LEVEL  # added to the clip's rotation of the hand or foot


def holds_on(grip: Grip, rungs: Rungs, lowest: float, slide: float = 0.0) -> dict[Limb, Hold]:
    """`lowest` is the lowest place of the hands. `slide` goes from 0 to 1 as the hands loosen."""
    kind = grip.rail.kind
    if kind is RailKind.BAR:
        return {hand: _on_a_bar(grip, rungs, hand, slide) for hand in HANDS}
    if kind is RailKind.ZIP_LINE:
        return {hand: Hold(_sliding(grip, hand), False) for hand in HANDS}
    first = max(0, math.ceil(rungs.rung(lowest - _TO_THE_FLOOR[kind] * grip.size)))
    holds = {limb: _stepping(grip, rungs, limb, first) for limb in (*HANDS, *FEET)}
    if not slide:
        return holds
    return {
        limb: Hold(hold.point.lerp(_sliding(grip, limb), ease(slide)), False, hold.tilt)
        for limb, hold in holds.items()
    }


def _rungs_to_the_feet(grip: Grip, rungs: Rungs) -> int:
    return max(1, int(_HANDS_TO_FEET[grip.rail.kind] * grip.size / rungs.spacing + _FEWER_RUNGS))


def _over_the_top(grip: Grip) -> Vector:
    return (grip.normal * math.cos(_OVER_THE_TOP) + UP * math.sin(_OVER_THE_TOP)) * grip.rail.radius


def _from_the_rung(grip: Grip, limb: Limb) -> Vector:
    spread = min((FOOT_SPREAD if limb.is_leg else _HAND_SPREAD) * grip.size, grip.rail.width / 3)
    over = UP * grip.rail.radius if limb.is_leg else _over_the_top(grip)
    return right_of(-grip.normal) * (limb.sign * spread) + over


def spot_on_a_rung(grip: Grip, along: float, limb: Limb) -> Vector:
    return grip.at(along) + _from_the_rung(grip, limb)


def _stepping(grip: Grip, rungs: Rungs, limb: Limb, first: int) -> Hold:
    """Each foot moves with the opposite hand. One that has no rung hangs under the body."""
    rail, size = grip.rail, grip.size
    rung, lift = rungs.step(grip.along, (limb.sign > 0) != limb.is_leg)
    rung -= _rungs_to_the_feet(grip, rungs) * limb.is_leg
    side, back = (grip.tilt @ each for each in (right_of(-grip.normal) * limb.sign, grip.normal))
    if rail.kind is RailKind.LADDER:
        offset, away = _from_the_rung(grip, limb), back * (1.6 if limb.is_leg else 1.0)
    elif limb.is_leg and rail.kind is RailKind.PIPE:
        offset, away = back * rail.radius, back * 0.5 + side
    else:
        offset, away = side * (rail.radius + _HALF_FOOT * size * limb.is_leg), side * 0.6
    point = grip.at(rungs.along(max(rung, first * limb.is_leg))) + offset
    hanging = progress(rung, first, first - 1.0) * limb.is_leg
    point = point.lerp(grip.feet + side * (FOOT_SPREAD * size), hanging)
    tilt = LEVEL
    if rail.kind is RailKind.PIPE and limb.is_leg:
        tilt = Quaternion(right_of(grip.normal), _TOES_UP * hanging)
    elif rail.kind is RailKind.PIPE:  # a hand follows the pipe round its bends
        chord = rail.at(rungs.along(rung + 0.5)) - rail.at(rungs.along(rung - 0.5))
        tilt = (grip.frame()[1] @ UP).rotation_difference(chord)
    return Hold(point + away * (lift * _LIFT * size), not (lift or hanging), tilt)


def _sliding(grip: Grip, limb: Limb) -> Vector:
    rail, size = grip.rail, grip.size
    side = right_of(-grip.normal) * limb.sign
    half = rail.width / 2 + _HALF_HAND * size if rail.kind is RailKind.LADDER else rail.radius
    if limb.is_leg:
        spot = grip.at(max(0.0, grip.along - _TO_THE_FLOOR[rail.kind] * size + _LIFT * size))
        return spot + side * (half + _HALF_FOOT * size) + grip.normal * (_LIFT * size)
    out = grip.normal * (_HALF_HAND * size * (rail.kind is RailKind.LADDER))
    return grip.at(grip.along + limb.sign * _ONE_BEHIND_THE_OTHER * size) + side * half + out


def _on_a_bar(grip: Grip, rungs: Rungs, hand: Limb, slip: float) -> Hold:
    rail = grip.rail
    way = math.copysign(1.0, rail.tangent(grip.along).dot(right_of(-grip.normal)) * hand.sign)
    rung, lift = rungs.step(grip.along, way < 0.0)
    point = rail.at(clamp(rungs.along(rung) + way * BAR_SPREAD * grip.size, 0.0, rail.length))
    point += _over_the_top(grip) + grip.normal * (lift * _LIFT * grip.size / 2)
    # A hand that lets go slips down behind the bar, clear of the way that the body will fly.
    point += DOWN * (rail.radius * 2 * slip) + grip.normal * (rail.radius * math.sqrt(slip))
    return Hold(point, not (lift or slip), grip.tilt.conjugated().slerp(LEVEL, _WRISTS))


def middles_of(clip: Clip, skeleton: Skeleton) -> tuple[Vector, Vector]:
    """The spot between the hands, and the centre of mass, each over the whole loop.

    Clips share no origin, so each is hung by its hands.
    """
    figures = [Figure(skeleton, pose) for pose in clip.poses]
    points = [figure.contact_point(hand) for figure in figures for hand in HANDS]
    return sum(points, ZERO) / len(points), sum(map(centre_of_mass, figures), ZERO) / len(figures)


def centre_on(centre: Vector, grip: Grip, rungs: Rungs) -> Vector:
    """In world space, from the clip's mean, which is from its hands.

    It moves as the character's position does, so whatever follows gets the body's true speed.
    """
    kind = grip.rail.kind
    if kind.is_upright:
        centre = centre + UP * _raised(grip, rungs)
    if kind.is_braced:
        start, turn = grip.frame()
        return start + turn @ centre
    level = grip.hips + yaw_rotation(grip.yaw) @ (centre - HIPS[kind] * grip.size)
    if kind is not RailKind.BAR:
        return level
    # High in a swing, that would be further from the bar than the arms allow.
    down = grip.tilt @ DOWN
    high = ease(progress(angle_between(down, DOWN), *_HIGH_SWINGS[down.dot(grip.normal) > 0.0]))
    rod = level - grip.pivot
    return level.lerp(grip.pivot + rod.normalized() * (centre.length * _PIKED), high)


def _raised(grip: Grip, rungs: Rungs) -> float:
    """The hips make up half of what the rungs differ from the length of the body."""
    length = _HANDS_TO_FEET[grip.rail.kind] * grip.size
    return (length - _rungs_to_the_feet(grip, rungs) * rungs.spacing) / 2


def pose_on(
    clip: Clip, hands: Vector, grip: Grip, rungs: Rungs, clock: float, origin: Vector
) -> Pose:
    """In world axes, from `origin`. `hands` is the point of the clip that goes on the rail."""
    kind, (start, turn) = grip.rail.kind, grip.frame()
    if kind.is_upright:
        cycle = (rungs.rung(grip.along) - 0.5) / 2 % 1.0
        pose, hands = clip.sample(cycle * clip.duration), hands + DOWN * _raised(grip, rungs)
    else:
        pose = _with_the_swing(clip.sample(clock % clip.duration), grip)
    most = _CURL_BY_RADIUS * grip.size / (grip.rail.radius + _CURL_BY_RADIUS * grip.size / 4)
    curls = (min(pose.curls[0], most), min(pose.curls[1], most))
    return Pose(pose.hips - hands, pose.rotations, curls).placed(start - origin, turn)


def _with_the_swing(pose: Pose, grip: Grip) -> Pose:
    angle = math.asin(clamp(-(grip.tilt @ DOWN).dot(grip.normal), -1.0, 1.0))
    # A smooth join between the two shares, so that the legs do not jerk at the bottom.
    share = _ARCH + (_PIKE - _ARCH) * ease(progress(angle, -0.4, 0.4))
    rotations = list(pose.rotations)
    for foot in FEET:
        rotations[foot.upper] = Quaternion(RIGHT, angle * share) @ rotations[foot.upper]
    return pose._replace(rotations=tuple(rotations))


def rail_pose(rules: RailRules, rail: Rail, skeleton: Skeleton) -> Pose:
    """The built-in pose in the middle of a rail, in world space."""
    middle, rungs = rail.length / 2, rules.rungs(rail)
    along = rules.rest_near(rail, middle, rail.length)
    grip = rules.grip(rail, middle if along is None else along)
    clip = retarget(built_in_clip(rail.kind.lower()), REFERENCE, skeleton)
    figure = Figure(skeleton, pose_on(clip, middles_of(clip, skeleton)[0], grip, rungs, 0, ZERO))
    for limb, (point, *_) in holds_on(grip, rungs, 0.0).items():
        ik.touch(figure, limb, point)
    return figure.pose()
