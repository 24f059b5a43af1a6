import dataclasses
import itertools
import json
import subprocess
import sys

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from support.scene_parts import (
    add_awkward_rig,
    add_box,
    add_floor,
    add_object,
    bone_matrices,
    key_slide,
    widest_gap,
)

READ_WITHOUT_ADDON = """
import bpy, json, os, sys
bpy.ops.wm.open_mainfile(filepath=sys.argv[1])
bpy.context.scene.frame_set(int(sys.argv[3]))
rig = bpy.data.objects[sys.argv[2]]
assert not hasattr(rig, "parkour")
print("HEADS", json.dumps({b.name: (rig.matrix_world @ b.head)[:] for b in rig.pose.bones}))
sys.stdout.flush()
os._exit(0)
"""


@pytest.fixture
def rig():
    add_floor()
    api.set_tag(add_box("Fence", (0, 3, 0.5), (4, 0.1, 1)), "Fence")
    return api.add_character()


def play(sim, rig, steps=120):
    """Vaults, then turns. Gives the evaluated bones at the start and after each step."""
    shown = []
    for step in range(steps + 1):
        if step:
            sim.step(move=(0, 1), look=(3 * (step > 90), 0), jump=True)
        sim.show()
        shown.append(bone_matrices(rig))
    return shown


@pytest.mark.smoke
@pytest.mark.parametrize(("rate", "kind"), [(60, "mannequin"), (24, "mannequin"), (30, "awkward")])
def test_the_bake_matches_the_run_within_a_millimetre(rig, empty_scene, rate, kind):
    if kind == "awkward":
        rig = add_awkward_rig(modes=("XYZ", "AXIS_ANGLE", "QUATERNION", "ZYX"))
        rig.parent = add_object("Holder")
        rig.parent.scale, rig.scale = (4, 4, 4), (0.25, 0.25, 0.25)
    empty_scene.render.fps, empty_scene.frame_start = rate, 10
    with api.Simulation(rig) as sim:
        shown = play(sim, rig)
    assert "VaultFence" in {frame.action for frame in sim.take().frames}
    action = api.bake(rig, sim.take())
    assert rig.animation_data.action == action
    assert action.frame_range[:] == (10, 10 + 2 * rate)
    assert empty_scene.render.fps == rate
    rig.pose.bones[0].scale = (2, 2, 2)  # a later edit of the pose must not leak into the bake
    for step, bones in enumerate(shown):
        if step * rate % 60 == 0:
            empty_scene.frame_set(10 + step * rate // 60)
            assert widest_gap(bone_matrices(rig), bones) < 1e-3, step


def test_frames_between_steps_are_interpolated(rig, empty_scene):
    empty_scene.render.fps = 24
    with api.Simulation(rig) as sim:
        frames = [sim.step(move=(0, -1)) for _ in range(60)]
    api.bake(rig, sim.take())
    empty_scene.frame_set(1 + 21)  # 52.5 steps
    assert (rig.location - frames[51].position.lerp(frames[52].position, 0.5)).length < 1e-4


@pytest.mark.smoke
@pytest.mark.parametrize("inside", [True, False])
def test_baking_keeps_the_users_action_and_earlier_bakes(rig, empty_scene, inside):
    key_slide(rig, (0, 0, 0), (9, 0, 0))
    own = rig.animation_data.action
    own.name = f"{rig.name} Run"
    empty_scene.render.fps = 60
    with api.Simulation(rig) as sim:
        play(sim, rig, 10)
        bakes = [api.bake(rig, sim.take())] if inside else []
        shown = play(sim, rig, 10)
        if inside:
            bakes.append(api.bake(rig, sim.take()))
    if not inside:
        bakes = [api.bake(rig, sim.take()) for _ in range(2)]
    assert rig.animation_data.action == bakes[-1]
    assert len({own, *bakes}) == 3
    assert own.users and bakes[0].users
    assert (own.name, own.frame_range[:]) == (f"{rig.name} Run", (1, 11))
    empty_scene.frame_set(21)
    assert widest_gap(bone_matrices(rig), shown[-1]) < 1e-3


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_rotations_stay_continuous_while_running_in_circles(rig, mode):
    rig.location.y, rig.rotation_mode = -9, mode
    with api.Simulation(rig) as sim:
        for _ in range(240):
            sim.step(move=(0, 1), look=(4, 0))
    (curves,) = curve_sets(api.bake(rig, sim.take()))
    for curve in curves:
        if "rotation" in curve.data_path:
            values = [key.co.y for key in curve.keyframe_points]
            assert all(abs(b - a) < 0.6 for a, b in itertools.pairwise(values)), curve.data_path
    turn = next(c for c in curves if c.data_path.startswith("rotation") and c.array_index == 2)
    assert mode == "QUATERNION" or abs(turn.evaluate(97) - turn.evaluate(1)) > 12


@pytest.mark.smoke
def test_a_saved_bake_plays_without_the_add_on(rig, tmp_path):
    with api.Simulation(rig) as sim:
        shown = play(sim, rig, 50)
    api.bake(rig, sim.take())
    path = str(tmp_path / "baked.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    command = [sys.executable, "-c", READ_WITHOUT_ADDON, path, rig.name, "21"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    heads = json.loads(output.partition("HEADS")[2].splitlines()[0])
    for name, matrix in shown[50].items():
        assert (Vector(heads[name]) - matrix.translation).length < 1e-3


def test_a_take_that_cannot_be_baked_changes_nothing(rig):
    with api.Simulation(rig) as sim:
        empty = sim.take()
        sim.step()
    for take, words in (
        (None, "not a take"),
        (empty, "empty"),
        (dataclasses.replace(sim.take(), version=2), "format version 2"),
        (dataclasses.replace(sim.take(), leg_length=2), "legs 2 long"),
    ):
        with pytest.raises(api.ParkourError, match=words):
            api.bake(rig, take)
    assert not bpy.data.actions
    assert rig.animation_data is None
