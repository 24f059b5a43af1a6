"""The humanoid's roles, limbs and reference proportions.

Character space has its origin between the feet, with X to the right, Y forward and Z up. In the
T-pose every rotation is the identity: legs down, arms out, palms down.
"""

from dataclasses import dataclass
from functools import cache

from mathutils import Quaternion, Vector

from ..geometry import DOWN, FORWARD, RIGHT, constant

SIDES = (("left", -1.0), ("right", 1.0))

# role, parent and position in the T-pose of the 1.8 m reference figure
_TRUNK = (
    ("hips", None, (0.0, 0.0, 0.98)),
    ("spine", "hips", (0.0, 0.0, 1.08)),
    ("chest", "spine", (0.0, 0.0, 1.21)),
    ("upper_chest", "chest", (0.0, 0.0, 1.34)),
    ("neck", "upper_chest", (0.0, 0.0, 1.51)),
    ("head", "neck", (0.0, 0.0, 1.60)),
)
_RIGHT_SIDE = (
    ("shoulder", "upper_chest", (0.04, 0.0, 1.46)),
    ("upper_arm", "shoulder", (0.19, 0.0, 1.46)),
    ("lower_arm", "upper_arm", (0.48, 0.0, 1.46)),
    ("hand", "lower_arm", (0.745, 0.0, 1.46)),
    ("upper_leg", "hips", (0.095, 0.0, 0.94)),
    ("lower_leg", "upper_leg", (0.095, 0.0, 0.51)),
    ("foot", "lower_leg", (0.095, 0.0, 0.08)),
    ("toes", "foot", (0.095, 0.125, 0.025)),
)


def _joints() -> list[tuple[str, str | None, Vector]]:
    joints = [(role, parent, constant(*position)) for role, parent, position in _TRUNK]
    trunk = {role for role, _, _ in _TRUNK}
    for side, sign in SIDES:
        for role, parent, (x, y, z) in _RIGHT_SIDE:
            sided_parent = parent if parent in trunk else f"{side}_{parent}"
            joints.append((f"{side}_{role}", sided_parent, constant(sign * x, y, z)))
    return joints


_JOINTS = _joints()  # parents come before their children
ROLES = tuple(role for role, _, _ in _JOINTS)
JOINT = {role: index for index, role in enumerate(ROLES)}
PARENTS = tuple(-1 if parent is None else JOINT[parent] for _, parent, _ in _JOINTS)
REFERENCE_JOINTS = {role: position for role, _, position in _JOINTS}
OPTIONAL_ROLES = frozenset(
    ("chest", "upper_chest", "neck", "left_shoulder", "right_shoulder", "left_toes", "right_toes")
)
HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD = range(len(_TRUNK))

# The reference figure's skin, in metres from the nearest joint. The limb colliders follow it.
PALM_FROM_WRIST = 0.06
PALM_THICKNESS = 0.018
FINGERTIPS_FROM_WRIST = 0.19
HEEL_FROM_ANKLE = 0.06
TOE_LENGTH = 0.07
CROWN_FROM_HEAD = 0.20

HANGING_LEGS = 0.9  # metres at size 1, from the hips down to feet that hang free


def other_side(role: str) -> str:
    side, _, rest = role.partition("_")
    return {"left": f"right_{rest}", "right": f"left_{rest}"}.get(side, role)


@dataclass(frozen=True, slots=True, eq=False)
class Limb:
    name: str  # the role of its end: "left_hand"
    sign: float  # -1 on the left, 1 on the right
    is_leg: bool
    upper: int
    lower: int
    end: int
    along: Vector  # from its root to its end, in the T-pose
    bend: Vector  # where the knee or elbow points, in the T-pose
    hinge: Vector  # the axis that it bends about


def _limb(side: str, sign: float, is_leg: bool) -> Limb:
    name = f"{side}_foot" if is_leg else f"{side}_hand"
    end = JOINT[name]
    along, bend = (DOWN, FORWARD) if is_leg else (RIGHT * sign, -FORWARD)
    return Limb(name, sign, is_leg, end - 2, end - 1, end, along, bend, bend.cross(along))


LIMBS = {
    limb.name: limb
    for limb in (_limb(side, sign, is_leg) for is_leg in (False, True) for side, sign in SIDES)
}
HANDS = (LIMBS["left_hand"], LIMBS["right_hand"])
FEET = (LIMBS["left_foot"], LIMBS["right_foot"])
LEG_JOINTS = frozenset(joint for foot in FEET for joint in range(foot.upper, foot.end + 2))
LOWER_BODY = LEG_JOINTS | {HIPS}

# Fingers are optional, and follow one number for each hand: 0 is flat and 1 is a fist.
FINGERS = ("thumb", "index", "middle", "ring", "little")
_FINGER_BENDS = {  # radians, in a fist
    "thumb_metacarpal": 0.3,
    "thumb_proximal": 0.5,
    "thumb_distal": 0.7,
    **{
        f"{finger}_{bone}": bend
        for finger in FINGERS[1:]
        for bone, bend in (("proximal", 1.35), ("intermediate", 1.6), ("distal", 1.0))
    },
}
FINGER_ROLES = tuple(f"{side}_{role}" for side, _ in SIDES for role in _FINGER_BENDS)


def finger_rotation(role: str, curl: float) -> Quaternion:
    """A finger bone's rotation relative to its parent, in the axes of the T-pose."""
    axis, bend = finger_hinge(role)
    return Quaternion(axis, bend * curl)


@cache
def finger_hinge(role: str) -> tuple[Vector, float]:
    """The axis of that rotation, and its angle in a fist."""
    side, _, bone = role.partition("_")
    sign = dict(SIDES)[side]
    axis = Vector((-0.8, 0.6 * sign, 0.0)) if bone.startswith("thumb") else FORWARD * sign
    return axis, _FINGER_BENDS[bone]
