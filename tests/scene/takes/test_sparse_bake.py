"""Sparse bakes, judged on the evaluated bones of each frame."""

import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.takes.store import keep_take
from support.rigs import LimbGauge, run_scaled_course, set_up_without_skin
from support.scene_parts import add_awkward_rig, add_floor
from support.take_runs import bone_ends, furthest, key_count, played, record


def keys_of(action, bone):
    """The frames and types of each of the bone's curves that moves."""
    curves = (curve for curve in curve_sets(action)[0] if curve.group.name == bone)
    keys = (tuple((round(key.co.x), key.type) for key in curve.keyframe_points) for curve in curves)
    return {each for each in keys if len(each) > 1}


def assert_is_sparse_over_the_course(rig):
    take, scene = run_scaled_course(rig), bpy.context.scene
    bpy.data.batch_remove([each for each in bpy.data.objects if each.type == "MESH"])
    scene.render.fps, scene.render.fps_base = 24, 1  # the fewer frames, the more need a key
    dense = api.bake(rig, take)
    true = played(rig, dense)
    action = api.bake(rig, take, sparse=True, tolerance=0.02)
    assert key_count(action) <= 0.15 * key_count(dense)
    assert max(len(curve.keyframe_points) for curve in curve_sets(action)[0]) <= 0.4 * len(true)
    assert furthest(played(rig, action), true) <= 0.02

    gauge, misses = LimbGauge(rig), []
    for index, frame in enumerate(take.frames[::5]):
        scene.frame_set(1 + 2 * index)
        misses += [(gauge.point(limb) - target).length for limb, target in frame.contacts]
    assert len(misses) > 300
    assert max(misses) <= 0.02


def test_the_mannequins_run_over_the_course_is_sparse_and_stays_planted():
    assert_is_sparse_over_the_course(api.add_character())


@pytest.mark.data
def test_a_mixamo_rigs_run_over_the_course_is_sparse_and_stays_planted(test_data):
    assert_is_sparse_over_the_course(set_up_without_skin(test_data, "mixamo"))


@pytest.mark.smoke
def test_a_limb_shares_bezier_keys_on_its_contacts_and_extremes(rig, empty_scene):
    take = record(rig, 200)
    true = played(rig, api.bake(rig, take))
    action = api.bake(rig, take, sparse=True)
    assert 0.01 < furthest(played(rig, action), true) <= 0.02
    moving = [curve for curve in curve_sets(action)[0] if len(curve.keyframe_points) > 1]
    assert {key.interpolation for curve in moving for key in curve.keyframe_points} == {"BEZIER"}
    (leg,) = set().union(
        *(keys_of(action, f"left_{b}") for b in ("upper_leg", "lower_leg", "foot"))
    )
    assert {kind for _, kind in leg} == {"KEYFRAME", "EXTREME", "BREAKDOWN"}

    gauge, names = LimbGauge(rig), [marker.name for marker in action.pose_markers]
    assert "VaultFence" in names and any(name.endswith(" Hand") for name in names)
    steps = [marker.frame for marker in action.pose_markers if marker.name == "Plant Left Foot"]
    assert len(steps) >= 3
    for frame in steps:
        empty_scene.frame_set(frame)
        assert (frame, "KEYFRAME") in leg
        assert abs(gauge.point("left_foot").z) < 0.02
    assert not api.bake(rig, take, sparse=True, markers=False).pose_markers


def test_the_curves_do_not_swing_out_between_frames(rig, empty_scene):
    """Motion blur, and an engine, show what is between them."""
    take = record(rig)
    halfway = []
    for sparse in (False, True):
        api.bake(rig, take, sparse=sparse)
        halfway.append([])
        for frame in range(1, 49):
            empty_scene.frame_set(frame, subframe=0.5)
            halfway[-1].append(bone_ends(rig))
    ends = played(rig, rig.animation_data.action)
    stride = np.linalg.norm(np.diff(ends, axis=0), axis=-1).max()
    assert furthest(*np.array(halfway)) < stride / 4


@pytest.mark.parametrize("root_motion", ["OBJECT", "BONE"])
def test_any_rotation_mode_and_unit_scale_keeps_the_usual_tolerance(empty_scene, root_motion):
    empty_scene.unit_settings.scale_length = 0.5
    add_floor()
    rig = add_awkward_rig(modes=("XYZ", "AXIS_ANGLE", "QUATERNION"))
    take, allowed = record(rig, 90), 0.02 * rig.parkour.size / 0.5
    true = played(rig, api.bake(rig, take, root_motion=root_motion))
    action = api.bake(rig, take, root_motion=root_motion, sparse=True)
    assert allowed / 2 < furthest(played(rig, action), true) <= allowed


@pytest.mark.parametrize("strip", [False, True])
def test_it_blends_out_of_the_users_animation_as_a_dense_bake_does(rig, empty_scene, strip):
    take, arm, shown = record(rig), rig.pose.bones["right_upper_arm"], []
    for frame in (1, 20):
        arm.rotation_quaternion, arm.location = (1, frame / 20, 0, 0), (0, frame / 200, 0)
        arm.keyframe_insert("rotation_quaternion", frame=frame)
        arm.keyframe_insert("location", frame=frame)
    for sparse in (False, True):
        action = api.bake(rig, take, start_frame=20, strip=strip, blend=8, sparse=sparse)
        shown.append([empty_scene.frame_set(frame) or bone_ends(rig) for frame in range(1, 75)])
    dense, sparse = np.array(shown)
    assert furthest(dense[:20], sparse[:20]) < 1e-4
    assert furthest(dense, sparse) <= 0.02
    assert min(marker.frame for marker in action.pose_markers) >= 20
    assert max(len(curve.keyframe_points) for curve in curve_sets(action)[0]) < 25


def test_the_button_bakes_sparsely_and_explains_a_rig_without_ik(rig):
    take = record(rig)
    keep_take(rig, take, "Run")
    bpy.context.view_layer.objects.active = rig
    bpy.ops.parkour.bake_take(sparse=True)
    usual = rig.animation_data.action
    assert key_count(usual) == key_count(api.bake(rig, take, sparse=True))
    bpy.ops.parkour.bake_take(sparse=True, sparse_tolerance=0.005)
    assert key_count(rig.animation_data.action) > key_count(usual)
    with pytest.raises(RuntimeError, match=r"no IK controls.*Bake with IK off"):
        bpy.ops.parkour.bake_take(ik=True)
