"""Rigs as people download them: odd names, missing ends, and constraints of their own."""

from itertools import pairwise

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.animation.humanoid import FINGER_ROLES, ROLES, other_side
from parkour_addon.scene.rig.survey import map_armature
from parkour_addon.ui.rig.picking import Picking
from support.blockout import block, floor, hold
from support.disguises import Disguise
from support.rigs import (
    add_metarig,
    add_plain_mannequin,
    bake_and_reopen,
    edit_bones,
    import_rig,
    lowest_skin,
    run_scaled_course,
)
from support.scene_parts import add_object, bone_matrices, rig_state

SIDES = ("left", "right")


def disguised_mannequin(seed=0):
    return Disguise(add_plain_mannequin(), {role: role for role in ROLES}, seed)


def assert_maps(disguise, convention):
    found = map_armature(disguise.rig)
    assert (disguise.errors(found.bones), found.convention, found.doubts) == ({}, convention, ())
    return found.bones


def copy_bone(bones, source, name, parent):
    bone = bones.new(name)
    bone.head, bone.tail, bone.roll = bones[source].head, bones[source].tail, bones[source].roll
    bone.parent = parent and bones[parent]
    return bone


@pytest.mark.data
@pytest.mark.parametrize("name", ["mixamo", "soldier"])
def test_mixamo_names_with_counters_and_end_bones_on_the_origin_map_and_play(test_data, name):
    rig = import_rig(test_data, name)
    count = len((plain := map_armature(rig)).bones)
    disguise = Disguise(rig, plain.bones, seed=1)
    disguise.lost_ends()
    assert sum(bone.head_local.length == 0 for bone in rig.data.bones) > 10
    disguise.rename(lambda index, name, _role: f"{name}_0{index}")
    assert len(assert_maps(disguise, "Mixamo")) == count
    assert run_scaled_course(api.setup_character(rig, (0, 0, 0), (0, 1))).moves()


@pytest.mark.parametrize("pattern", ["{kanji}{word}", "{word}.{letter}"])
@pytest.mark.parametrize("seed", range(3))
def test_mmd_names_with_twin_tails_longer_than_the_arms_map(pattern, seed):
    disguise = disguised_mannequin(seed)
    disguise.twin_tails()
    disguise.japanese(pattern)
    assert_maps(disguise, "MMD")
    disguise.nameless()
    assert_maps(disguise, "")


def test_an_mmd_model_is_played_through_the_leg_bones_that_carry_its_skin():
    def rebuild(bones):
        centre = copy_bone(bones, "left_lower_leg", "センター", None)
        for name in ("hips", "spine"):
            bones[name].use_connect, bones[name].parent = False, centre
        for side in SIDES:
            parent = "hips"
            for part in ("upper_leg", "lower_leg", "foot"):
                parent = copy_bone(bones, f"{side}_{part}", f"bare {side}_{part}", parent).name

    disguise = disguised_mannequin()
    rig = disguise.rig
    edit_bones(rig, rebuild)
    bare = {b.name.removeprefix("bare "): b for b in rig.data.bones if b.name.startswith("bare")}
    bare = {role: rig.data.bones.find(bone.name) for role, bone in bare.items()}
    disguise.japanese("{kanji}{word}")
    for role, index in bare.items():
        name = disguise.truth[role]
        rig.data.bones[name].name = disguise.truth[role] = f"{name}D"
        rig.data.bones[index].name = name
    assert_maps(disguise, "MMD")
    floor()
    bones = api.bone_map(api.setup_character(rig, (0, 0, 0), (0, 1)))
    with api.Simulation(rig) as sim:
        hold(sim, 1, move=(0, 1), crouch=True)
        sim.show()
        at = {role: bone_matrices(rig)[bone].translation for role, bone in bones.items()}
        assert (at["spine"] - at["hips"]).length == pytest.approx(0.1, abs=0.005)
        assert lowest_skin(rig) == pytest.approx(0, abs=0.03)


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize("ends", [["hand"], ["foot"], ["hand", "foot"]], ids="+".join)
def test_a_limb_with_no_hand_or_foot_plays_with_the_end_of_its_bone(ends, is_named):
    disguise = disguised_mannequin()
    for end in ends:
        disguise.cut_off(end)
    if not is_named:
        disguise.nameless()
    rig = api.setup_character(disguise.rig, (0, -3, 0), (0, 1))
    assert disguise.errors(api.bone_map(rig)) == {}
    floor()
    block((-2, 2), (0, 3), (0, 2.2))
    misses = {}
    with api.Simulation(rig) as sim:
        assert not sim.notices
        for _ in range(200):
            frame = sim.step(move=(0, sim.frame.position.z < 2.1), jump=sim.frame.position.z < 1)
            sim.show()
            for limb, target in frame.contacts:
                side, _, end = limb.partition("_")
                if end in ends:
                    lower = disguise.truth[f"{side}_lower_{'arm' if end == 'hand' else 'leg'}"]
                    tail = rig.matrix_world @ rig.pose.bones[lower].tail
                    misses.setdefault(end, []).append((tail - target).length)
        assert frame.position.z == pytest.approx(2.2, abs=0.01)
    # A wrist is a palm's thickness above its hold, and an ankle a shoe's height above the floor.
    assert {end: max(each) < {"hand": 0.03, "foot": 0.09}[end] for end, each in misses.items()} == (
        dict.fromkeys(ends, True)
    )


def test_arms_that_are_named_for_the_wrong_sides_are_put_right_with_a_warning():
    disguise = disguised_mannequin()
    of_an_arm = ("shoulder", "arm", "hand")
    disguise.rename(lambda _, name, __: other_side(name) if name.endswith(of_an_arm) else name)
    found = map_armature(disguise.rig)
    assert not disguise.errors(found.bones) and found.doubts


def test_one_missing_hand_leaves_the_other_mapped():
    disguise = disguised_mannequin()
    disguise.cut_off("hand", ["right"])
    assert "left_index_distal" in assert_maps(disguise, "VRM")
    disguise.nameless()
    assert "left_index_distal" in assert_maps(disguise, "")


def test_vrm_0_thumbs_are_not_shifted():
    rig = add_plain_mannequin()
    for side in SIDES:
        rig.data.bones[f"{side}_thumb_proximal"].name = f"{side}_thumb_intermediate"
        rig.data.bones[f"{side}_thumb_metacarpal"].name = f"{side}_thumb_proximal"
    bones = map_armature(rig).bones
    assert [bones[role] for role in FINGER_ROLES[:3]] == [
        f"left_thumb_{part}" for part in ("proximal", "intermediate", "distal")
    ]


@pytest.mark.parametrize("evidence", ["names", "skin"])
def test_the_head_is_found_above_three_neck_bones(evidence):
    def lengthen(bones):
        parent = "neck"
        for name, share in (("neck02", 0.33), ("neck03", 0.66)):
            bone = copy_bone(bones, "neck", name, parent)
            bone.head, parent = bones["neck"].head.lerp(bones["head"].head, share), name
        bones["head"].use_connect, bones["head"].parent = False, bones[parent]

    disguise = disguised_mannequin()
    edit_bones(disguise.rig, lengthen)
    kept = {"neck": "neck01", "neck02": "neck02", "neck03": "neck03", "head": "head"}
    if evidence == "names":
        bpy.data.objects.remove(disguise.skins[0])
    disguise.rename(lambda index, name, _: (evidence == "names" and kept.get(name)) or f"b{index}")
    assert_maps(disguise, "")


@pytest.mark.data
def test_a_metahuman_s_five_spine_bones_share_the_roles(test_data):
    def lengthen(bones):
        top = bones["spine_03"]
        children, parent = top.children[:], top.name
        for name, share in (("spine_04", 0.3), ("spine_05", 0.6)):
            bone = copy_bone(bones, top.name, name, parent)
            bone.head, parent = top.head.lerp(bones["neck_01"].head, share), name
        for child in children:
            child.use_connect, child.parent = False, bones[parent]

    edit_bones(rig := import_rig(test_data, "unreal"), lengthen)
    bones = map_armature(rig).bones
    assert [bones[role] for role in ROLES[1:4]] == ["spine_01", "spine_03", "spine_05"]


def test_names_that_do_not_fit_the_body_give_way_with_a_warning_until_it_is_accepted(caplog):
    disguise = disguised_mannequin()
    shifted = {"shoulder": "upper_arm", "upper_arm": "collar"}
    names = {f"{side}_{old}": f"{side}_{new}" for side in SIDES for old, new in shifted.items()}
    names |= {"left_lower_arm": "left_hand", "left_hand": "left_lower_arm"}
    disguise.rename(lambda _index, name, _role: names.get(name, name))
    floor()
    rig = api.setup_character(disguise.rig)
    assert disguise.errors(api.bone_map(rig)) == {}
    assert "names do not fit its body" in caplog.text
    with api.Simulation(rig) as sim:
        assert "names do not fit its body" in sim.notices[0]
    bpy.ops.parkour.accept_bones()
    with api.Simulation(rig) as sim:
        assert not sim.notices


@pytest.mark.parametrize("kind", ["wolf", "shark", "bird", "human"])
def test_map_by_hand_is_never_refused_and_starts_from_what_was_found(kind):
    rig = add_metarig(kind)
    for _ in range(2):
        assert bpy.ops.parkour.setup_character(by_hand=True) == {"FINISHED"}
        assert rig.parkour.is_character
        assert api.bone_map(rig) == map_armature(rig, allow_animals=True).bones
    assert kind not in ("wolf", "human") or "left_upper_leg" in api.bone_map(rig)


def test_picking_asks_for_the_gaps_and_fills_the_other_side():
    rig = api.setup_character(add_metarig("basic_human"))
    for role in ("head", "left_hand", "right_hand"):
        rig.parkour.bones[role].bone = ""
    picking = Picking(rig)
    try:
        assert picking.waiting == ["head", "left_hand", "right_hand"]
        picking.take(None)
        picking.take("forearm.L")
        assert "left_lower_arm" not in picking.bones
        picking.go_back()
        picking.take("hand.L")
        assert (picking.bones["right_hand"], picking.waiting) == ("hand.R", [])
        assert picking.bones["left_lower_arm"] == "forearm.L"
    finally:
        picking.close()


def add_ik(rig, kind):
    """The legs, the head and the object are all held where they rest."""

    def add_controls(bones):
        for side in SIDES:
            copy_bone(bones, f"{side}_foot", f"{side} control", None).use_deform = False
            helper = copy_bone(bones, f"{side}_foot", f"{side} helper", f"{side}_lower_leg")
            helper.use_deform = False

    edit_bones(rig, add_controls)
    bones = rig.pose.bones
    for side in SIDES:
        ik = bones[f"{side} helper" if kind == "helper" else f"{side}_lower_leg"].constraints.new(
            "IK"
        )
        ik.name, ik.target, ik.subtarget = 'Leg "IK"', rig, f"{side} control"
        ik.chain_count, ik.use_tail = 2, kind != "helper"
        turn = bones[f"{side}_foot"].constraints.new("COPY_ROTATION")
        turn.target, turn.subtarget, turn.influence = rig, ik.subtarget, 0.75
        if kind == "driven":
            ik.driver_add("influence").driver.expression = "1"
    bones["head"].constraints.new("DAMPED_TRACK").target = add_object("Sight", location=(9, 0, 0))
    rig.constraints.new("LIMIT_LOCATION").use_max_z = True


def constraint_state(rig):
    owners = (rig, *rig.pose.bones)
    return [(each.mute, each.influence) for owner in owners for each in owner.constraints]


def vault(rig):
    api.setup_character(rig, location=(0, -3, 0), facing=(0, 1))
    path = []
    with api.Simulation(rig) as sim:
        assert not sim.notices
        for _ in range(8):
            hold(sim, 0.15, move=(0, 1), jump=True)
            sim.show()
            path += [bone_matrices(rig)[role] @ Vector((0, 0.1, 0)) for role in ROLES]
    return path


@pytest.mark.parametrize("kind", ["plain", "helper", "driven"])
def test_a_rig_s_own_constraints_are_off_for_a_run_and_back_after_it(kind):
    floor()
    block((-2, 2), (0, 0.4), (0, 1))
    expected, rig = vault(add_plain_mannequin()), add_plain_mannequin()
    add_ik(rig, kind)
    api.setup_character(rig, location=(0, -3, 0), facing=(0, 1))
    before = constraint_state(rig), rig_state(rig)
    assert max((a - b).length for a, b in zip(vault(rig), expected, strict=True)) < 0.002
    assert (constraint_state(rig), rig_state(rig)) == before


@pytest.mark.parametrize("kind", [pytest.param("plain", marks=pytest.mark.smoke), "driven"])
def test_a_bake_keys_the_constraints_off_and_plays_without_the_add_on(kind, tmp_path):
    add_ik(rig := add_plain_mannequin(), kind)
    bake_and_reopen(rig, tmp_path)


def test_a_bake_in_the_middle_of_an_ik_animation_leaves_ik_on_before_it_and_blends():
    add_ik(rig := add_plain_mannequin(), "plain")
    for side in SIDES:  # IK cannot bend a leg that is dead straight
        rig.pose.bones[f"{side}_lower_leg"].rotation_quaternion = (1, 0.1, 0, 0)
    floor()
    api.setup_character(rig, location=(0, 0, 0), facing=(0, 1))
    with api.Simulation(rig) as sim:
        hold(sim, 1, move=(0, 1))
    control, scene = rig.pose.bones["left control"], bpy.context.scene
    control.location = control.bone.matrix_local.to_3x3().inverted() @ Vector((0, 0, 0.4))
    for frame in (1, 20):
        control.keyframe_insert("location", frame=frame)
    api.bake(rig, sim.take(), start_frame=20, strip=True, blend=8)
    ankles = []
    for frame in range(18, 30):
        scene.frame_set(frame)
        ankles.append(bone_matrices(rig)["left_foot"].translation.z)
    assert ankles[0] == pytest.approx(0.48, abs=0.01)
    assert max(abs(a - b) for a, b in pairwise(ankles)) < 0.2
    assert rig.pose.bones["left_lower_leg"].constraints[0].influence == 0


def test_a_deform_chain_that_copies_a_control_chain_plays():
    def add_controls(bones):
        for bone in [bones[role] for role in ROLES]:
            parent = bone.parent and f"CTL {bone.parent.name}"
            copy_bone(bones, bone.name, f"CTL {bone.name}", parent).use_deform = False

    floor()
    block((-2, 2), (0, 0.4), (0, 1))
    expected, rig = vault(add_plain_mannequin()), add_plain_mannequin()
    edit_bones(rig, add_controls)
    for role in ROLES:
        copying = rig.pose.bones[role].constraints.new("COPY_TRANSFORMS")
        copying.target, copying.subtarget = rig, f"CTL {role}"
    assert max((a - b).length for a, b in zip(vault(rig), expected, strict=True)) < 0.002
