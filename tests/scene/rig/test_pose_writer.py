import dataclasses
import math

import bpy
import pytest
from mathutils import Matrix, Quaternion, Vector

from parkour_addon import api
from parkour_addon.core.animation.humanoid import JOINT, REFERENCE_JOINTS, ROLES
from parkour_addon.core.animation.pose import Figure
from parkour_addon.core.animation.skeleton import REFERENCE
from parkour_addon.core.geometry import yaw_of, yaw_rotation
from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.pose_writer import BoneSolver, PoseWriter
from support.scene_parts import add_awkward_rig, add_object, bone_matrices, random_frame

EVERY_MODE = ("XYZ", "QUATERNION", "ZXY", "AXIS_ANGLE", "YXZ")


def show(rig, frame):
    rest = compile_rig(rig, bpy.context.scene)
    PoseWriter(rig, BoneSolver(rig, rest)).write(frame)
    return rest


def assert_joints_arrive(rig, ignored=()):
    frame = random_frame(3)
    rest = show(rig, frame)
    bones, figure = bone_matrices(rig), Figure(rest.skeleton, frame.pose)
    turn = yaw_rotation(yaw_of(frame.facing))
    for role in set(ROLES) & set(rest.bones) - set(ignored):
        expected = frame.position + turn @ figure.positions[JOINT[role]]
        assert (bones[rest.bones[role]].translation - expected).length < 1e-4, role


@pytest.mark.smoke
def test_the_mannequin_is_the_reference_and_takes_a_pose():
    rig = api.add_character((1, 2, 3), (1, 1))
    rest = compile_rig(rig, bpy.context.scene)
    assert rest.position[:] == pytest.approx((1, 2, 3), abs=1e-5)
    assert rest.yaw == pytest.approx(-math.pi / 4)
    for measured, reference in zip(rest.skeleton.offsets, REFERENCE.offsets, strict=True):
        assert (measured - reference).length < 1e-5
    assert_joints_arrive(rig)
    assert rig.matrix_world.translation[:] == pytest.approx((3, -2, 1), abs=1e-5)


@pytest.mark.smoke
def test_an_a_pose_with_any_axes_and_modes_reaches_the_t_pose():
    rig = add_awkward_rig(modes=EVERY_MODE)
    rig.pose.bones["root"].location = rig.pose.bones["left_hand twist"].scale = (2, 2, 2)
    frame = random_frame(0, (0, 0, 0), 0)
    pose = frame.pose._replace(
        hips=REFERENCE_JOINTS["hips"], rotations=(Quaternion(),) * len(ROLES)
    )
    show(rig, dataclasses.replace(frame, pose=pose))
    bones = bone_matrices(rig)
    for role, bone in api.bone_map(rig).items():
        assert (bones[bone].translation - REFERENCE_JOINTS[role]).length < 1e-4, role
    assert_joints_arrive(rig)


def test_end_bones_turn_by_the_pose_from_their_aligned_rest():
    rig = add_awkward_rig(modes=EVERY_MODE)
    rig.data.bones['"head"'].use_inherit_rotation = False
    rig.data.bones['"hips"'].use_local_location = False
    at_rest, frame = bone_matrices(rig), random_frame(5, yaw=0)
    rest = show(rig, frame)
    bones, turns = bone_matrices(rig), Figure(REFERENCE, frame.pose).rotations
    for role, bone in rest.bones.items():
        joint = JOINT[role]
        expected = turns[joint] @ rest.skeleton.alignments[joint] @ at_rest[bone].to_quaternion()
        assert abs(expected.normalized().dot(bones[bone].to_quaternion())) > 1 - 1e-6, role
    assert_joints_arrive(rig)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("trap", ["centimetres", "parent", "mirrored", "tilted", "deltas", "hips"])
def test_any_object_transform_gives_the_same_skeleton_and_pose(trap, mode):
    stored = {
        "centimetres": Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Scale(100, 4),
        "parent": Matrix.Scale(0.25, 4),
        "hips": Matrix.Translation((0, 0.3, -0.98)),
    }.get(trap, Matrix())
    rig = add_awkward_rig(to_armature=stored)
    rig.rotation_mode = mode
    if trap == "parent":
        rig.parent = add_object("Holder", location=(5, 5, 5))
        rig.parent.scale, rig.parent.rotation_euler = (4, 4, 4), (0.3, 0.2, 1)
        bpy.context.view_layer.update()
    rig.matrix_world = Matrix.Rotation(1, 4, "Z") @ stored.inverted()
    if trap == "mirrored":
        rig.scale.x = -1
    elif trap == "tilted":
        rig.matrix_world = Matrix.Rotation(0.5, 4, "X")
    elif trap == "deltas":
        rig.delta_location, rig.delta_rotation_euler = (1, 2, 3), (0, 0, 1)
        rig.delta_rotation_quaternion = Quaternion((0, 0, 1), 2)
    scale = rig.scale.copy()
    assert rig.parkour.size == 1.0
    assert_joints_arrive(rig)
    assert rig.scale == scale


@pytest.mark.parametrize(
    "shape",
    [
        {"without": ("upper_chest",)},
        {"without": ("chest", "upper_chest", "left_toes", "right_toes")},
        {"without": ("chest", "neck", "left_shoulder", "right_shoulder")},
        {"parents": {"left_upper_leg": "spine", "right_upper_leg": "spine"}},
        {"parents": {"left_shoulder": "neck", "right_shoulder": "neck"}},
    ],
)
def test_limbs_arrive_on_rigs_with_fewer_bones_or_another_hierarchy(shape):
    neckless = "neck" in shape.get("without", ())
    assert_joints_arrive(add_awkward_rig(**shape), ignored=["head"] if neckless else [])


def test_each_hand_curls_its_own_fingers_towards_its_palm():
    rig = api.add_character()

    def fingertip_heights(curls):
        frame = random_frame(0, curls=curls)
        pose = frame.pose._replace(rotations=(Quaternion(),) * len(ROLES))
        show(rig, dataclasses.replace(frame, pose=pose))
        bones = bone_matrices(rig)
        return Vector([bones[f"{side}_middle_distal"].translation.z for side in ("left", "right")])

    flat = fingertip_heights((0, 0))
    assert (flat - fingertip_heights((0.6, 0)))[:] == pytest.approx((0.06, 0), abs=0.025)
    assert (flat - fingertip_heights((0, 0.6)))[:] == pytest.approx((0, 0.06), abs=0.025)
