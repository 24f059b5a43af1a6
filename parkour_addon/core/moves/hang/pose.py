"""The body's shape on a wall: hanging still, and letting the feet go where there is no wall."""

from collections.abc import Iterator

from mathutils import Quaternion, Vector

from ...animation import ik
from ...animation.built_in import built_in_clip
from ...animation.clip import Clip
from ...animation.humanoid import FEET, HANDS, HANGING_LEGS, HEAD, LEG_JOINTS, Limb
from ...animation.mass import centre_of_mass
from ...animation.pins import Pin, hold
from ...animation.pose import Figure, Pose
from ...animation.retarget import retarget
from ...animation.skeleton import REFERENCE, Skeleton
from ...animation.track import Track
from ...collision.protocol import ground_or_end
from ...features.hang import BRACED_HIPS, FREE_HIPS, Hang
from ...geometry import RIGHT, ZERO, Placement, at_height, yaw_rotation
from ...sim.context import CharacterContext

_SWAY = 0.08  # the share of a move's own trunk and legs that stays when the feet hang free
_OPEN_HAND = 0.1  # the curl of fingers that lie on a wall


def placement_of(hang: Hang) -> Placement:
    return Placement(hang.point.position, hang.yaw)


def hang_position(context: CharacterContext, hang: Hang) -> Vector:
    """Where the feet are."""
    if hang.feet:
        return hang.feet
    if hang.footholds:
        return at_height(hang.hips, min(foothold.z for foothold in hang.footholds))
    return ground_or_end(context.world.trees, hang.hips, HANGING_LEGS * hang.size)


def holds_of(hang: Hang) -> dict[Limb, Vector]:
    """In world space."""
    feet = zip(FEET, hang.footholds or (), strict=False)
    return dict(zip(HANDS, hang.grips, strict=True)) | dict(feet)


def hang_pins(hang: Hang) -> Iterator[Pin]:
    """In the hang's own frame."""
    for limb, point in holds_of(hang).items():
        yield hold(limb, placement_of(hang).to_local(point))


def resting_pose(clip: Clip, skeleton: Skeleton, hang: Hang, clock: float) -> Pose:
    """In the hang's own frame. Clips share no origin, so it is hung by its hands."""
    pose = clip.sample(clock % clip.duration)
    figure = Figure(skeleton, pose)
    hands = figure.contact_point(HANDS[0]).lerp(figure.contact_point(HANDS[1]), 0.5)
    grips = placement_of(hang).to_local(hang.grips[0].lerp(hang.grips[1], 0.5))
    pose = open_hands(pose, hang.has_lip)._replace(hips=pose.hips + grips - hands)
    return leaning(pose, grips, hang.lean)


def leaning(pose: Pose, hands: Vector, lean: float) -> Pose:
    """With the feet tipped out from the wall."""
    turn = Quaternion(RIGHT, -lean)
    return pose.placed(hands - turn @ hands, turn) if lean else pose


def open_hands(pose: Pose, has_lip: bool) -> Pose:
    """Fingers cannot close over a plain wall."""
    curls = (min(pose.curls[0], _OPEN_HAND), min(pose.curls[1], _OPEN_HAND))
    return pose if has_lip else pose._replace(curls=curls)


def hanging_pose(hang: Hang, skeleton: Skeleton) -> Pose:
    """The built-in hang, in world space."""
    clip = built_in_clip("hang_free" if hang.freedom else "hang_braced")
    pose = resting_pose(retarget(clip, REFERENCE, skeleton), skeleton, hang, 0.0)
    figure = Figure(skeleton, pose.placed(hang.point.position, yaw_rotation(hang.yaw)))
    for limb, point in holds_of(hang).items():
        ik.touch(figure, limb, point)
    return figure.pose()


def braced_hips(track: Track, sample: int, hang: Hang) -> Vector:
    """In world space: where a clip's hips go when its hands are on the hang's grips."""
    hands = sum((track.contact_from_hips(hand, sample) for hand in HANDS), ZERO) / 2
    return hang.grips[0].lerp(hang.grips[1], 0.5) - yaw_rotation(hang.yaw) @ hands


def shoulder_sag(braced: Figure, free: Pose) -> Vector:
    """How far the shoulders move when the feet let go of the wall."""
    hanging = Figure(braced.skeleton, with_feet_free(braced.pose(), free, braced.skeleton, 1.0))
    return (
        sum((hanging.positions[arm.upper] - braced.positions[arm.upper] for arm in HANDS), ZERO) / 2
    )


def centre_sag(braced: Figure, free: Pose, freedom: float) -> Vector:
    """How far the centre of mass moves when the feet let go of the wall."""
    hanging = with_feet_free(braced.pose(), free, braced.skeleton, freedom)
    return centre_of_mass(Figure(braced.skeleton, hanging)) - centre_of_mass(braced)


def with_feet_free(pose: Pose, free: Pose, skeleton: Skeleton, freedom: float) -> Pose:
    """A braced pose, with the body swung in under the hands. The hands stay where they are."""
    if freedom <= 0.0:
        return pose
    braced, share = Figure(skeleton, pose), freedom * (1.0 - _SWAY)
    rotations = tuple(
        own.slerp(hanging, share) if joint < HEAD or joint in LEG_JOINTS else own
        for joint, (own, hanging) in enumerate(zip(pose.rotations, free.rotations, strict=True))
    )
    hips = pose.hips + (FREE_HIPS - BRACED_HIPS) * (freedom * skeleton.size)
    figure = Figure(skeleton, Pose(hips, rotations, pose.curls))
    ik.keep_hands(figure, braced)
    return figure.pose()
