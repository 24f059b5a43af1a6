"""Finding the bone for each role, on rigs that are built here."""

import math

import bpy
import pytest
from mathutils import Matrix, Quaternion, Vector

from parkour_addon import api
from parkour_addon.core.animation.humanoid import FINGER_ROLES, JOINT, ROLES, other_side
from parkour_addon.core.rigging.bone_names import name_tables
from parkour_addon.scene.rig.survey import map_armature
from support.rigs import (
    add_metarig,
    add_plain_mannequin,
    edit_bones,
    measure_armature,
    scramble_names,
)
from support.scene_parts import add_awkward_rig, rig_state

OWN_NAMES = {role: role for role in (*ROLES, *FINGER_ROLES)}
TABLES = {table.name: table for table in name_tables() if table.controls is None}


def by_structure(rig):
    old_names = scramble_names(rig)
    found = map_armature(rig)
    assert not found.convention
    return {role: old_names[bone] for role, bone in found.bones.items()}


def add_chain(bones, parent, *points):
    for point in points:
        bone = bones.new("extra")
        bone.head, bone.tail, bone.parent = (
            point,
            Vector(point) + Vector((0, 0, 0.05)),
            bones[parent],
        )
        parent = bone.name


@pytest.mark.parametrize("table", [name for name in TABLES if name != "Blender"])
def test_each_table_names_every_role_once(table):
    rig = add_plain_mannequin()
    spellings = TABLES[table].spellings
    names = {role: f"Hero:{spellings[role][0].upper()}.x" for role in spellings}
    for index, bone in enumerate(rig.data.bones):
        bone.name = names.get(bone.name, f"unnamed {index}")
    found = map_armature(rig)
    assert ({role: found.bones[role] for role in names}, *found[1:]) == (names, table, ())


@pytest.mark.smoke
@pytest.mark.parametrize("turn", [(0, 0), (0, 180), (90, 37), (-90, 90)])
def test_meaningless_names_map_in_any_armature_space(turn):
    rig = add_plain_mannequin()
    tilt, yaw = map(math.radians, turn)
    rig.data.transform(Matrix.Rotation(tilt, 4, "X") @ Matrix.Rotation(yaw, 4, "Z") * 100)
    assert by_structure(rig) == OWN_NAMES


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"without": ("upper_chest", "neck", "left_shoulder", "right_shoulder")},
        {"parents": {"left_upper_leg": "spine", "right_upper_leg": "spine"}},
        {"parents": {"left_shoulder": "neck", "right_shoulder": "neck"}},
    ],
)
def test_twist_bones_an_a_pose_and_other_hierarchies_map(shape):
    rig = add_awkward_rig(**shape)
    expected = api.bone_map(rig)
    assert by_structure(rig) == expected


def test_a_tail_wings_hair_a_skirt_and_a_sword_are_passed_over():
    def dress(bones):
        add_chain(bones, "hips", (0, 0.1, 0.95), (0, 0.4, 0.8), (0, 0.7, 0.6), (0, 1.1, 0.5))
        add_chain(bones, "right_hand", (-0.8, 0, 1.44))
        for x in (-1, 1):
            add_chain(
                bones, "chest", (0.1 * x, 0.1, 1.4), (0.35 * x, 0.3, 1.6), (0.9 * x, 0.4, 1.5)
            )
            add_chain(bones, "head", *((0.1 * x, 0.1, z) for z in (1.75, 1.5, 1.25, 1.0)))
            add_chain(bones, "hips", *((0.2 * x, 0, z) for z in (0.95, 0.7, 0.45, 0.2)))

    rig = add_plain_mannequin()
    edit_bones(rig, dress)
    assert by_structure(rig) == OWN_NAMES


def test_palm_bones_face_bones_and_a_long_neck_are_told_apart():
    rig = add_metarig("human")
    named = map_armature(rig).bones
    assert (named["left_index_proximal"], named["head"]) == ("f_index.01.L", "spine.006")
    assert by_structure(rig) == named


def test_a_long_back_is_shared_among_the_roles():
    def lengthen(bones):
        for child, height in (("upper_chest", 1.28), ("chest", 1.15)):
            bone = bones.new(f"below {child}")
            bone.head, bone.tail = (0, 0, height), (0, 0, height + 0.02)
            bones[child].use_connect = False
            bone.parent, bones[child].parent = bones[child].parent, bone

    rig = add_plain_mannequin()
    edit_bones(rig, lengthen)
    assert by_structure(rig) == OWN_NAMES


def test_without_toes_the_words_left_and_right_give_the_front():
    rig = add_awkward_rig(without=("left_toes", "right_toes"))  # faces +Y, against the custom
    for index, bone in enumerate(rig.data.bones):
        bone.name = f"joint{index}" + ("_L" if "left" in bone.name else "_R")
    assert measure_armature(rig, 1.0).yaw == pytest.approx(0, abs=1e-4)


def test_a_mirrored_rig_does_not_run_backwards():
    rig = add_plain_mannequin()
    rig.data.transform(Matrix.Diagonal((-1, 1, 1, 1)))
    assert map_armature(rig).bones == {role: other_side(role) for role in OWN_NAMES}


@pytest.mark.parametrize("roll", [-90, 90])
def test_a_hand_modelled_on_its_side_is_turned_palm_down(roll):
    turn = Quaternion((1, 0, 0), math.radians(roll))

    def roll_hand(bones):
        wrist = bones["left_hand"].head.copy()
        fingers = [(b, b.head.copy(), b.tail.copy()) for b in bones["left_hand"].children_recursive]
        for bone, head, tail in fingers:
            bone.head, bone.tail = wrist + turn @ (head - wrist), wrist + turn @ (tail - wrist)

    rig = add_plain_mannequin()
    edit_bones(rig, roll_hand)
    alignment = measure_armature(rig, 1.0).skeleton.alignments[JOINT["left_hand"]]
    # Character space is the mannequin's turned half round, so the same roll undoes it.
    assert math.degrees(alignment.rotation_difference(turn).angle) < 10


def test_measuring_stores_nothing():
    rig = add_plain_mannequin()
    before = rig_state(rig)
    assert measure_armature(rig, 1.0).skeleton.size == pytest.approx(1.0)
    assert rig_state(rig) == before
    assert not (rig.parkour.is_character or rig.parkour.bones or bpy.data.node_groups)


@pytest.mark.parametrize("animal", ["wolf", "cat", "horse", "basic_quadruped"])
def test_a_quadruped_is_refused(animal):
    rig = add_metarig(animal)
    with pytest.raises(api.ParkourError, match=r"metarig stands on four legs.*upright"):
        api.setup_character(rig)
    assert not (rig.parkour.is_character or bpy.data.node_groups)


def test_a_quadruped_with_a_humanoid_s_names_is_refused():
    def stoop(bones):
        pivot, turn = bones["spine"].head.copy(), Quaternion((1, 0, 0), math.radians(85))
        upper = [(b, b.head.copy(), b.tail.copy()) for b in bones["spine"].children_recursive]
        for bone, head, tail in upper:
            bone.head, bone.tail = pivot + turn @ (head - pivot), pivot + turn @ (tail - pivot)

    rig = add_plain_mannequin()
    edit_bones(rig, stoop)
    with pytest.raises(api.ParkourError, match="four legs"):
        api.setup_character(rig)


def test_a_fish_and_an_empty_armature_are_refused():
    bpy.ops.object.add(type="ARMATURE")
    for rig in (bpy.context.object, add_metarig("shark")):
        with pytest.raises(api.ParkourError, match=r"not recognised as a humanoid.*Map by Hand"):
            api.setup_character(rig)
