"""The mannequin is the figure that the built-in moves were made for."""

import bmesh
import bpy
import pytest
from mathutils import Quaternion, Vector

from parkour_addon.core.animation import humanoid
from parkour_addon.scene.characters.mannequin import build_mannequin

ROUNDING = 1e-5


@pytest.fixture
def rig(empty_scene):
    return build_mannequin(empty_scene.collection)


def flesh(rig, *roles):
    """The evaluated vertices that these bones move, or all of them."""
    skin = rig.children[0].evaluated_get(bpy.context.evaluated_depsgraph_get())
    groups = {skin.vertex_groups[role].index for role in roles}
    return [v.co.copy() for v in skin.data.vertices if not roles or v.groups[0].group in groups]


def extent(points, axis):
    values = [getattr(point, axis) for point in points]
    return min(values), max(values)


@pytest.mark.smoke
def test_it_is_a_closed_figure_of_1_8_m_within_3000_triangles(rig):
    assert extent(flesh(rig), "z") == pytest.approx((0, 1.8), abs=ROUNDING)
    mesh = bmesh.new()
    mesh.from_mesh(rig.children[0].data)
    assert len(mesh.calc_loop_triangles()) <= 3000
    assert all(edge.is_contiguous for edge in mesh.edges)
    assert mesh.calc_volume(signed=True) > 0.05


def test_its_bones_are_the_humanoid_facing_minus_y(rig):
    bones = rig.data.bones
    assert set(bones.keys()) == {*humanoid.ROLES, *humanoid.FINGER_ROLES}
    for role, (x, y, z) in humanoid.REFERENCE_JOINTS.items():
        assert bones[role].head_local[:] == pytest.approx((-x, -y, z), abs=ROUNDING)
    assert {bone.rotation_mode for bone in rig.pose.bones} == {"QUATERNION"}


def test_every_bone_moves_its_own_flesh(rig):
    for bone in rig.pose.bones:
        before = flesh(rig, bone.name)
        bone.rotation_quaternion = Quaternion((1, 0, 0), 1.0)
        moved = [(a - b).length for a, b in zip(before, flesh(rig, bone.name), strict=True)]
        assert max(moved) > 0.005, bone.name
    assert all(len(vertex.groups) == 1 for vertex in rig.children[0].data.vertices)


@pytest.mark.parametrize("side", ["left", "right"])
def test_soles_and_palms_are_where_the_moves_plant_them(rig, side):
    sole = [point for point in flesh(rig, f"{side}_foot", f"{side}_toes") if point.z < ROUNDING]
    assert extent(sole, "y") == pytest.approx((-0.195, 0.06), abs=ROUNDING)

    wrist = rig.data.bones[f"{side}_hand"].head_local
    fingers = [role for role in humanoid.FINGER_ROLES if role.startswith(side)]
    hand = [point - wrist for point in flesh(rig, f"{side}_hand", *fingers)]
    assert extent(hand, "z")[0] == pytest.approx(-humanoid.PALM_THICKNESS, abs=ROUNDING)
    assert max(abs(p.x) for p in hand) == pytest.approx(humanoid.FINGERTIPS_FROM_WRIST, abs=0.001)


@pytest.mark.parametrize(
    ("role", "radius"),
    [
        ("upper_arm", 0.06),
        ("lower_arm", 0.042),
        ("upper_leg", 0.08),
        ("lower_leg", 0.055),
    ],
)
def test_limbs_are_no_thicker_than_the_moves_allow(rig, role, radius):
    bone = rig.data.bones[f"left_{role}"]
    for point in flesh(rig, bone.name):
        x, _, z = bone.matrix_local.inverted() @ point
        assert Vector((x, z)).length <= radius + ROUNDING


def test_trunk_and_head_are_no_deeper_than_the_moves_allow(rig):
    trunk = flesh(rig, "hips", "spine", "chest", "upper_chest")
    assert max(abs(point.y) for point in trunk) <= 0.11 + ROUNDING
    centre = rig.data.bones["head"].head_local + Vector((0, 0, 0.09))
    assert max((point - centre).length for point in flesh(rig, "head")) <= 0.11 + ROUNDING


def test_building_keeps_the_selection_and_shares_materials(rig, empty_scene):
    bpy.context.view_layer.objects.active = rig
    rig.select_set(True)
    hidden = bpy.data.collections.new("Hidden")
    empty_scene.collection.children.link(hidden)
    hidden.hide_viewport = True

    second = build_mannequin(hidden)

    assert second.users_collection == (hidden,)
    assert len(second.data.bones) == len(rig.data.bones)
    assert (bpy.context.active_object, bpy.context.selected_objects) == (rig, [rig])
    assert len(bpy.data.materials) == 2
