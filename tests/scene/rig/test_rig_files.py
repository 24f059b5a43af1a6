"""Third-party rigs and a generated Rigify human, set up with no manual step and played."""

from collections import Counter
from itertools import groupby

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.pose_writer import BoneSolver, PoseWriter
from parkour_addon.scene.rig.survey import map_armature
from support.blockout import floor, hold
from support.rigs import (
    RIG_FILES,
    LimbGauge,
    bake_and_reopen,
    generate_rigify,
    import_model,
    import_rig,
    lowest_skin,
    run_scaled_course,
    scramble_names,
)
from support.scene_parts import bone_matrices, rig_state
from support.walls import Wall, grab, take

HANDS = ("left_hand", "right_hand")
DEFORM_BONES = {
    "left_hand": "DEF-hand.L",
    "right_hand": "DEF-hand.R",
    "left_foot": "DEF-foot.L",
    "right_foot": "DEF-foot.R",
}


@pytest.fixture(scope="module")
def rigify_file(tmp_path_factory, registered_addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    generate_rigify()
    path = str(tmp_path_factory.mktemp("rigify") / "human.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    return path


@pytest.fixture
def rigify(rigify_file):
    bpy.ops.wm.open_mainfile(filepath=rigify_file)
    return bpy.data.objects["rig"]


def users_work(rig):
    bones = [(bone.name, bone.matrix_local.copy(), bone.length) for bone in rig.data.bones]
    meshes = [[vertex.co[:] for vertex in mesh.vertices[:50]] for mesh in bpy.data.meshes]
    curves = [curve for a in bpy.data.actions for each in curve_sets(a) for curve in each]
    keys = [(c.data_path, len(c.keyframe_points), c.evaluate(2)) for c in curves]
    return (
        bones,
        meshes,
        keys,
        bpy.data.objects.keys(),
        [b.matrix_basis.copy() for b in rig.pose.bones],
    )


def hand_holds(frames):
    """For each move and hang in turn, the number of frames for which each hand is held."""
    stretches = groupby(frames, lambda frame: frame.action or frame.state)
    return [
        (name, Counter(c.limb for frame in each for c in frame.contacts if c.limb in HANDS))
        for name, each in stretches
        if name not in ("GROUND", "AIR")
    ]


@pytest.fixture(scope="module")
def mannequin_holds(registered_addon):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    holds = hand_holds(course_and_climb(api.add_character()))
    assert sum(bool(hands) for _, hands in holds) >= 12
    return holds


def course_and_climb(rig):
    """The frames of the demo course, then of a wall whose lowest holds leave the feet free."""
    size = rig.parkour.size
    frames = list(run_scaled_course(rig).frames)
    for part in list(bpy.context.scene.collection.children[-1].all_objects):
        bpy.data.objects.remove(part)
    wall = Wall(size)
    wall.block((-3, 4), (0, 3), (2.45, 3.8))
    start, beside = wall.hold(0, 2.7, width=2.2), wall.point(0.7, 2.7, y=-0.1)
    across, top = wall.hold(2.2, 2.7), wall.point(2.2, 3.8, mount=True)
    api.link(start, beside, "MOVE")
    api.link(beside, across)
    api.link(across, top)
    api.setup_character(rig, location=(0, -0.6 * size, 0))
    with api.Simulation(rig) as sim:
        grab(sim)
        take(sim, move=(1, 0))
        for move in ((1, 0), (0, 1), (0, 1)):
            take(sim, move=move, jump=True)
        assert sim.frame.position.z == pytest.approx(3.8 * size, abs=0.01)
        frames += sim.take().frames
    api.setup_character(rig, location=(0, 0, 0))
    return frames


def assert_completes_the_course(rig, mannequin_holds, aliases=None):
    frames, size = course_and_climb(rig), rig.parkour.size
    holds = hand_holds(frames)
    assert [name for name, _ in holds] == [name for name, _ in mannequin_holds]
    # A hold that is out of reach is dropped, so a miss would show only as a shorter hold.
    for (name, hands), (_, expected) in zip(holds, mannequin_holds, strict=True):
        for hand, count in expected.items():
            assert hands[hand] >= count / 2, f"{hand} in {name}"

    gauge = LimbGauge(rig, aliases)
    with api.Simulation(rig) as sim:
        assert not sim.notices
        writer = PoseWriter(rig, BoneSolver(rig, compile_rig(rig, bpy.context.scene)))
        for frame in (frame for frame in frames if frame.contacts):
            writer.write(frame)
            for limb, target in frame.contacts:
                miss = (gauge.point(limb) - target).length
                assert miss < 0.02 * size, f"{limb} in {frame.action or frame.state}"


def assert_feet_meet_the_floor(rig):
    size = rig.parkour.size
    with api.Simulation(rig) as sim:
        for inputs in ({}, {"move": (0, 1), "shift": True}, {"move": (0, 1)}):
            hold(sim, 0.7, **inputs)
            heights = []
            for _ in range(16):
                hold(sim, 0.05, **inputs)
                sim.show()
                heights.append(lowest_skin(rig) / size)
            assert -0.03 < min(heights) < 0.005, inputs


@pytest.mark.data
@pytest.mark.parametrize("name", RIG_FILES)
def test_a_rig_is_set_up_untouched_and_completes_the_course(test_data, mannequin_holds, name):
    rig = import_rig(test_data, name)
    before = users_work(rig)
    api.setup_character(rig, location=(0, 0, 0), facing=(0, 1))
    assert users_work(rig) == before

    ground = floor()
    assert_feet_meet_the_floor(rig)
    bpy.data.objects.remove(ground)
    assert_completes_the_course(rig, mannequin_holds)

    named, old_names = api.bone_map(rig), scramble_names(rig)
    assert {role: old_names[bone] for role, bone in map_armature(rig).bones.items()} == named
    assert ("left_index_distal" in named) == (name not in ("knight", "cesium"))


@pytest.mark.data
def test_a_model_with_no_armature_is_refused(test_data):
    import_model(test_data / "rigs" / "kenney_blocky_no_elbows.glb")
    for part in bpy.data.objects:
        with pytest.raises(api.ParkourError, match=r"is not an armature.*rig the model"):
            api.setup_character(part)


@pytest.mark.data
@pytest.mark.parametrize("prefix", ["mixamorig:", "mixamorig1:", "mixamorig_", ""])
def test_any_mixamo_prefix_maps_by_name_and_plays(test_data, prefix):
    rig = import_rig(test_data, "soldier")
    for bone in rig.data.bones:
        bone.name = prefix + bone.name.partition(":")[2]
    assert map_armature(rig).convention == "Mixamo"
    floor()
    api.setup_character(rig, facing=(1, 0))
    with api.Simulation(rig) as sim:
        hold(sim, 1, move=(0, 1))
        sim.show()
        assert bone_matrices(rig)[f"{prefix}LeftHand"].translation.x > 3


def switches(rig):
    return {
        (bone.name, name): value
        for bone in rig.pose.bones
        for name, value in bone.items()
        if isinstance(value, float)
    }


@pytest.mark.slow
def test_rigify_completes_the_course_and_is_given_back(rigify, mannequin_holds):
    bones = rigify.pose.bones
    bones["root"].location = bones["chest"].location = bones["hand_tweak.L"].location = (0, 0.2, 0)
    bones["thigh_parent.R"]["FK_limb_follow"] = 1.0
    api.setup_character(rigify, location=(0, 0, 0), facing=(0, 1))
    before = rig_state(rigify), switches(rigify)
    with api.Simulation(rigify) as sim:
        sim.show()
        assert switches(rigify) != before[1]
    assert (rig_state(rigify), switches(rigify)) == before
    assert_completes_the_course(rigify, mannequin_holds, DEFORM_BONES)


@pytest.mark.smoke
def test_a_rigify_bake_keys_controls_and_switches_and_plays_without_the_add_on(rigify, tmp_path):
    (curves,) = curve_sets(bake_and_reopen(rigify, tmp_path))
    paths = {curve.data_path for curve in curves}
    assert 'pose.bones["thigh_parent.R"]["IK_FK"]' in paths
    assert not [path for path in paths if any(kind in path for kind in ("DEF-", "MCH-", "ORG-"))]


@pytest.mark.data
def test_a_bake_of_a_keyed_import_plays_without_the_add_on(test_data, tmp_path):
    rig = import_rig(test_data, "biped")
    imported = rig.animation_data.action
    assert bake_and_reopen(rig, tmp_path) != imported
    assert imported.users
