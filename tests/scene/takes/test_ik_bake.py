"""Bakes onto Rigify's IK controls, judged on the evaluated bones of each frame."""

import bpy
import numpy as np
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.keys.gauge import Gauge
from support.rigs import generate_rigify
from support.scene_parts import add_box, add_floor
from support.take_runs import bone_ends, file_state, furthest, played, record

CONTROLS = {
    f"{side}_{end}": f"{end}_ik.{side[0].upper()}"
    for side in ("left", "right")
    for end in ("hand", "foot")
}


@pytest.fixture
def rigify(empty_scene):
    rig = generate_rigify("basic_human")
    add_floor()
    api.set_tag(add_box("Fence", (1, 3, 0.5), (8, 0.1, 1)), "Fence")
    empty_scene.render.fps = 30
    return api.setup_character(rig, (1, -0.5, 0), (0.2, 1))


def place(rig, bone):
    evaluated = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return evaluated.matrix_world @ evaluated.pose.bones[bone].matrix


def shown(rig, frames):
    return np.array([bpy.context.scene.frame_set(frame) or bone_ends(rig) for frame in frames])


def worst_jerk(ends):
    return np.linalg.norm(np.diff(ends, 2, axis=0), axis=-1).max()


def plants_of(rig, take):
    """Each limb's frames in a row: the take's contacts, and a ball of the foot that stands."""
    planted = {limb: set() for limb in CONTROLS}
    for index, frame in enumerate(take.frames[::2]):
        for contact in frame.contacts:
            planted[contact.limb].add(1 + index)
    balls = {"left_foot": [], "right_foot": []}
    for frame in range(1, len(take.frames) // 2):
        bpy.context.scene.frame_set(frame)
        for limb, path in balls.items():
            path.append(place(rig, f"DEF-toe.{CONTROLS[limb][-1]}").translation[:])
    for limb, path in balls.items():
        stands = np.flatnonzero(np.linalg.norm(np.diff(path, axis=0), axis=1) < 0.002)
        planted[limb] |= {*(stands + 1), *(stands + 2)}
    return [
        (limb, run.tolist())
        for limb, frames in planted.items()
        if (ordered := sorted(frames))
        for run in np.split(np.array(ordered), np.flatnonzero(np.diff(ordered) > 1) + 1)
    ]


@pytest.mark.parametrize(("root_motion", "drift"), [("BONE", 1e-5), ("OBJECT", 0.005)])
def test_planted_controls_are_still_and_hold_the_limbs_when_the_torso_moves(
    rigify, empty_scene, root_motion, drift
):
    if root_motion == "OBJECT":
        for bone, mode in (("foot_ik.L", "XYZ"), ("hand_ik.L", "ZXY"), ("foot_ik.R", "AXIS_ANGLE")):
            rigify.pose.bones[bone].rotation_mode = mode
    take = record(rigify, 200)
    true = played(rigify, api.bake(rigify, take))
    plants = plants_of(rigify, take)
    assert len(plants) > 5 and any("hand" in limb for limb, _ in plants)
    action = api.bake(rigify, take, root_motion=root_motion, sparse=True, ik=True)
    assert furthest(played(rigify, action), true) <= 0.02 * rigify.parkour.size
    (curves,) = curve_sets(action)
    moving = {curve.group.name for curve in curves if len(curve.keyframe_points) > 1}
    assert moving >= {*CONTROLS.values(), "thigh_ik_target.L", "upper_arm_ik_target.R"}
    assert not moving & {"thigh_fk.L", "hand_fk.R"}

    for limb, frames in plants:
        control, places = CONTROLS[limb], []
        for frame in frames:
            empty_scene.frame_set(frame)
            places.append(place(rigify, control))
        assert max((each.translation - places[0].translation).length for each in places) < drift
        if "foot" in limb:
            assert np.ptp([each.to_3x3() for each in places], axis=0).max() < 10 * drift

        end, torso = f"DEF-{control.replace('_ik', '')}", rigify.pose.bones["torso"]
        before, own = [place(rigify, bone) for bone in (end, "DEF-spine")], torso.location.copy()
        for shift in ((0, 0, -0.1), (0.1, 0, 0), (0, 0, 0.1)):
            torso.location = own + Vector(shift)
            hips = place(rigify, "DEF-spine").translation - before[1].translation
            assert hips.length == pytest.approx(0.1, abs=0.005)
            assert (place(rigify, end).translation - before[0].translation).length < 0.002


def test_without_sparse_every_frame_follows_the_take_at_any_unit_scale(rigify, empty_scene):
    empty_scene.unit_settings.scale_length, rigify.scale = 0.5, (2, 2, 2)
    take = record(rigify, 60)
    true = played(rigify, api.bake(rigify, take))
    assert furthest(played(rigify, api.bake(rigify, take, ik=True)), true) * 0.5 < 0.01


@pytest.mark.parametrize("own", ["hand_ik.R", "upper_arm_fk.R"])
def test_it_blends_out_of_the_users_ik_or_fk_and_back_into_it(rigify, own):
    with api.Simulation(rigify) as sim:
        for step in range(60):
            sim.step(move=(0, 0.5 * (step < 25)))
    bones = rigify.pose.bones
    bones["upper_arm_parent.R"]["IK_FK"] = float("fk" in own)
    for frame, amount in ((1, 0.1), (10, 0.2), (60, 0.3)):
        bones[own].location.z, bones[own].rotation_quaternion = (
            amount * ("ik" in own),
            (1, amount, 0, 0),
        )
        for name in ("location", "rotation_quaternion"):
            bones[own].keyframe_insert(name, frame=frame)
    before = shown(rigify, range(1, 11))

    def reach():
        bpy.context.scene.frame_set(60)
        return (place(rigify, "root").inverted() @ place(rigify, "DEF-hand.R")).translation

    later = reach()
    place_in_scene = {"start_frame": 10, "strip": True, "blend": 8}
    api.bake(rigify, sim.take(), **place_in_scene, sparse=True, ik=True)
    after = shown(rigify, range(1, 46))
    assert furthest(after[:9], before[:9]) < 1e-4
    assert furthest(after[9], before[9]) < 0.015
    assert furthest(after[39], after[40]) < 0.015  # the run's last frame, and the next
    assert (reach() - later).length < (0.002 if "ik" in own else 0.15)  # FK goes with the chest
    api.bake(rigify, sim.take(), **place_in_scene)
    assert (reach() - later).length < (0.002 if "ik" in own else 0.15)
    fk = shown(rigify, range(1, 33))
    assert furthest(after[17:32], fk[17:]) <= 0.02 * rigify.parkour.size
    assert worst_jerk(after[7:19]) < 1.2 * worst_jerk(fk[7:19])
    assert worst_jerk(after[31:]) < worst_jerk(fk[7:19])


def test_an_error_or_a_missing_control_leaves_the_file_as_it_was(rigify, monkeypatch):
    take = record(rigify, 20)
    bpy.context.view_layer.update()
    before, real, calls = file_state(rigify), Gauge.read, []

    def failing(*arguments):
        if not calls.pop():
            raise MemoryError
        return real(*arguments)

    for passing in (0, 6, 8, 13):
        calls[:] = [False] + [True] * passing
        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr(Gauge, "read", failing)
            api.bake(rigify, take, start_frame=5, blend=3, sparse=True, ik=True)
        assert file_state(rigify) == before
    rigify.data.bones["foot_ik.L"].name = "boot"
    with pytest.raises(api.ParkourError, match=r'no bone "foot_ik\.L".*Bake with IK off'):
        api.bake(rigify, take, ik=True)
