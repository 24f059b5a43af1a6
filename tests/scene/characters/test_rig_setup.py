"""Set Up Character: placing, the floor, refusals and the operators."""

import math

import bpy
import pytest
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.ui.rig.operators import should_offer_setup
from support.blockout import block, floor, hold
from support.rigs import add_metarig, add_plain_mannequin, edit_bones, lowest_skin, measure_armature
from support.scene_parts import add_box, add_object, bone_matrices, key_slide

ops = bpy.ops.parkour


def activate(obj):
    bpy.context.view_layer.objects.active = obj
    return obj


def remodel(rig, matrix):
    """Moves the bones and the skin inside their objects."""
    for part in (rig, *rig.children):
        part.data.transform(matrix)


def vault_path(rig):
    api.setup_character(rig, location=(0, -3, 0), facing=(0, 1))
    names, path = api.bone_map(rig), []
    with api.Simulation(rig) as sim:
        for _ in range(12):
            hold(sim, 0.15, move=(0, 1), jump=True)
            sim.show()
            bones = bone_matrices(rig)
            path += [bones[names[role]].translation for role in ("head", "left_hand", "right_toes")]
        assert any(frame.action for frame in sim.take().frames)
    return path


@pytest.mark.parametrize("trap", ["centimetres", "applied", "empties", "keyed", "origin at hips"])
def test_any_transform_gives_the_same_world_path(trap):
    floor()
    block((-2, 2), (0, 0.4), (0, 1))
    expected, rig = vault_path(add_plain_mannequin()), add_plain_mannequin()
    stored = Matrix.Rotation(-math.pi / 2, 4, "X") @ Matrix.Scale(100, 4)
    if trap in ("centimetres", "applied"):
        remodel(rig, stored)
        rig.matrix_world = Matrix.Rotation(1, 4, "Z") @ stored.inverted()
    if trap == "applied":
        bpy.ops.object.select_all(action="DESELECT")
        for part in (activate(rig), *rig.children):
            part.select_set(True)
        bpy.ops.object.transform_apply()
    elif trap == "empties":
        remodel(rig, stored)
        rig.parent, outer = add_object("Inner", location=(1, 2, 3)), add_object("Outer")
        rig.parent.parent, rig.parent.scale, outer.scale = outer, (0.005,) * 3, (2, 2, 2)
        rig.parent.rotation_euler.x, outer.rotation_euler.z = math.pi / 2, 2
    elif trap == "keyed":
        key_slide(rig, (5, 5, 0), (5, 5, 0))
    elif trap == "origin at hips":
        remodel(rig, Matrix.Translation((0.3, 0.1, -1)))
    assert max((a - b).length for a, b in zip(vault_path(rig), expected, strict=True)) < 0.002


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_a_keyed_object_stays_where_it_was_put(mode):
    rig = add_plain_mannequin()
    rig.rotation_mode = mode
    key_slide(rig, (5, 5, 1), (5, 5, 1))
    for name in ("rotation_euler", "rotation_quaternion"):
        rig.keyframe_insert(name)
    api.setup_character(rig, location=(1, 2, 3), facing=(1, 0))
    bpy.context.scene.frame_set(5)
    rest = measure_armature(rig, 1.0)
    assert (*rest.position, rest.yaw) == pytest.approx((1, 2, 3, -math.pi / 2), abs=1e-4)


@pytest.mark.smoke
def test_location_and_facing_each_leave_the_other_alone():
    rig = add_plain_mannequin()
    rig.location = (4, 0, 0)
    for arguments, expected in (
        ({}, (4, 0, 0, 0, -1)),
        ({"facing": (1, 0)}, (4, 0, 0, 1, 0)),
        ({"location": (0, 1, 2)}, (0, 1, 2, 1, 0)),
    ):
        assert api.setup_character(rig, **arguments) is rig
        with api.Simulation(rig) as sim:
            assert (*sim.frame.position, *sim.frame.facing) == pytest.approx(expected, abs=1e-4)
    assert bpy.context.scene.parkour.character == rig


@pytest.mark.parametrize("rise", [-1.0, -0.04, 0.1])
def test_the_skin_gives_the_floor_wherever_the_origin_is(rise):
    rig = add_plain_mannequin()
    remodel(rig, Matrix.Translation((0, 0, rise)))
    for vertex in rig.children[0].data.vertices:  # platform soles
        vertex.co.z -= 0.07 * (vertex.co.z < rise + 0.02)
    floor()
    api.setup_character(rig, location=(0, 0, 0))
    assert lowest_skin(rig) == pytest.approx(0, abs=1e-4)
    with api.Simulation(rig) as sim:
        hold(sim, 0.5)
        sim.show()
        assert lowest_skin(rig) == pytest.approx(0, abs=0.005)


def test_a_skin_that_would_be_left_behind_is_named():
    rig = api.setup_character(add_plain_mannequin())
    (skin,) = rig.children
    skin.parent = None
    with api.Simulation(rig) as sim:
        assert any(f"{skin.name} will be left behind" in notice for notice in sim.notices)


def test_setting_up_again_keeps_edits_and_mends_a_broken_map():
    rig = api.setup_character(add_plain_mannequin())
    rig.parkour.run_speed, rig.parkour.bones["neck"].bone = 3.0, ""
    rig.parkour.actions.remove(0)
    count = len(rig.parkour.actions)
    assert "neck" not in api.bone_map(api.setup_character(rig))
    rig.data.bones["head"].name = "skull"
    assert api.bone_map(api.setup_character(rig))["head"] == "skull"
    assert (rig.parkour.run_speed, len(rig.parkour.actions)) == (3.0, count)


def test_bad_arguments_are_named_and_change_nothing():
    rig = add_plain_mannequin()
    for arguments, words in (
        (("rig",), "not an object"),
        ((rig.children[0],), f"Choose its armature, {rig.name}"),
        ((add_box("Crate", (0, 0, 0)),), "Crate is not an armature.*rig the model"),
        ((rig, (0, math.nan, 0)), "location"),
        ((rig, (1, 1, 1), (0, 0)), "facing"),
    ):
        with pytest.raises(api.ParkourError, match=words):
            api.setup_character(*arguments)
    assert not (rig.parkour.is_character or bpy.data.node_groups)
    assert rig.location == Vector()


def test_an_unmapped_hand_is_named_before_play_and_can_be_mapped():
    rig = api.setup_character(add_plain_mannequin())
    rig.parkour.bones["left_hand"].bone = ""
    with pytest.raises(api.ParkourError, match="no bone mapped for its left hand"):
        api.Simulation(rig)
    rig.parkour.bones["left_hand"].bone = "left_hand"
    api.Simulation(rig).close()


def test_a_rig_with_no_forearm_is_refused_by_the_api_and_left_to_finish_by_the_button():
    def amputate(bones):
        for bone in (*bones["right_lower_arm"].children_recursive, bones["right_lower_arm"]):
            bones.remove(bone)

    rig = add_plain_mannequin()
    edit_bones(rig, amputate)
    with pytest.raises(api.ParkourError, match=r"no bone was found for its right lower arm\."):
        api.setup_character(rig)
    assert not rig.parkour.is_character
    assert ops.setup_character() == {"FINISHED"}
    assert rig.parkour.bones["right_lower_arm"].bone == ""
    assert api.bone_map(rig)["right_upper_arm"] == "right_upper_arm"


def test_an_unknown_armature_can_be_mapped_by_hand():
    bpy.ops.object.armature_add()
    with pytest.raises(RuntimeError, match="not recognised"):
        ops.setup_character()
    ops.setup_character(by_hand=True)
    assert "left_upper_arm" in bpy.context.object.parkour.bones


def test_the_buttons_set_up_from_the_skin_swap_detect_and_reset_size():
    rig = add_plain_mannequin()
    rig.scale *= 2
    activate(rig.children[0])
    ops.setup_character()
    detected = api.bone_map(rig)
    ops.swap_sides()
    assert api.bone_map(rig)["left_hand"] == "right_hand"
    ops.detect_bones()
    assert api.bone_map(rig) == detected
    rig.parkour.size = 5
    ops.reset_size()
    assert rig.parkour.size == 2


def test_play_offers_to_set_up_a_humanoid_and_not_a_prop():
    api.add_character()
    for obj, expected in ((add_plain_mannequin(), True), (add_metarig("shark"), False)):
        activate(obj)
        assert should_offer_setup(bpy.context) is expected
