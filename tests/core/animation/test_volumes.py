"""The volumes that are measured from a skin, on mannequins with parts added."""

import bpy
import pytest
from mathutils import Matrix, Quaternion, Vector

from parkour_addon import api
from parkour_addon.core.animation.humanoid import ROLES
from parkour_addon.core.animation.limb_colliders import trunk_spheres
from parkour_addon.core.animation.pose import Figure, Pose
from parkour_addon.core.animation.volumes import USUAL_VOLUMES
from parkour_addon.scene.rig.compiling import compile_rig
from support.move_scenes import record_move
from support.rigs import edit_bones
from support.skin_recording import SkinRecording


def skeleton_of(rig):
    return compile_rig(rig, bpy.context.scene).skeleton


def add_ball(rig, bone, centre, radii, is_skinned=False):
    """The mannequin stands at the origin in a T-pose, and faces +Y."""
    bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=3)
    ball = bpy.context.object
    ball.data.transform(Matrix.LocRotScale(centre, None, radii))
    ball.parent = rig
    if is_skinned:
        ball.vertex_groups.new(name=bone).add(range(len(ball.data.vertices)), 1.0, "REPLACE")
        ball.modifiers.new("Skin", "ARMATURE").object = rig
    else:
        ball.parent_type, ball.parent_bone = "BONE", bone
    bpy.context.view_layer.update()
    ball.matrix_world = Matrix.Identity(4)
    bpy.context.view_layer.update()
    return ball


def test_the_mannequin_and_a_rig_with_no_skin_have_the_usual_volumes():
    rig = api.add_character()
    assert skeleton_of(rig).volumes == USUAL_VOLUMES
    bpy.data.batch_remove(rig.children)
    assert skeleton_of(rig).volumes == USUAL_VOLUMES


@pytest.mark.parametrize("is_skinned", [False, True])
@pytest.mark.parametrize(
    ("bone", "centre", "radii"),
    [("head", (0, 0, 1.9), (0.35, 0.35, 0.35)), ("spine", (0, 0.1, 1.15), (0.4, 0.35, 0.3))],
)
def test_spheres_cover_a_big_head_or_belly_closely(bone, centre, radii, is_skinned):
    rig = api.add_character()
    ball = add_ball(rig, bone, centre, radii, is_skinned)
    skeleton = skeleton_of(rig)
    spheres = trunk_spheres(
        Figure(skeleton, Pose(skeleton.offsets[0], (Quaternion(),) * len(ROLES)))
    )
    outside = [min((v.co - at).length - r for at, r in spheres) for v in ball.data.vertices]
    assert max(outside) < 0.04
    assert max(at.y + radius for at, radius in spheres) < centre[1] + radii[1] + 0.04


def test_a_held_shield_a_cape_and_hair_on_bones_of_its_own_are_not_the_body():
    rig = api.add_character()

    def add_hair(bones):
        parent = bones["head"]
        for number in range(3):
            bone = bones.new(f"hair{number}")
            bone.head = parent.head + Vector((0.1, 0, 0.15))
            bone.tail, bone.parent = bone.head + Vector((0, 0, 0.1)), parent
            parent = bone

    edit_bones(rig, add_hair)
    add_ball(rig, "hair2", (0, -0.4, 1.9), (0.3, 0.3, 0.3), is_skinned=True)
    add_ball(rig, "left_hand", (-0.8, 0, 1.46), (0.1, 0.4, 0.4))
    add_ball(rig, "chest", (0, -0.3, 0.9), (0.4, 0.02, 0.6))
    assert skeleton_of(rig).volumes == USUAL_VOLUMES


@pytest.mark.parametrize("name", ["ClimbFromHang", "VaultOver", "Roll"])
def test_a_round_belly_changes_the_move_and_does_not_forbid_it(name):
    rig = api.add_character()
    add_ball(rig, "spine", (0, 0.1, 1.15), (0.3, 0.3, 0.3), is_skinned=True)
    recording, _ = record_move(rig, name, recorder=SkinRecording)
    assert name in {frame.action for frame in recording.frames}
    assert recording.worst(["depth"])["depth"][0] < 0.05
