import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from parkour_addon import api
from parkour_addon.scene.data import curves
from parkour_addon.scene.keys.gauge import Gauge
from parkour_addon.scene.level import evaluation
from parkour_addon.scene.rig.pose_writer import BoneSolver
from parkour_addon.scene.run.take import Take
from parkour_addon.scene.takes import bake
from support.scene_parts import add_awkward_rig, add_object, key_slide
from support.take_runs import (
    controls,
    file_state,
    furthest,
    key_count,
    played,
    record,
    record_shown,
)


def awkward_rig():
    """With a root bone, turned and at scale 0.01 as an import leaves it, under a scaled parent."""
    placed = Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4)
    rig = add_awkward_rig(to_armature=placed.inverted(), modes=("XYZ", "AXIS_ANGLE", "QUATERNION"))
    rig.parent = add_object("Holder", location=(1, -0.5, 0))
    rig.parent.scale, rig.matrix_basis = (2, 2, 2), Matrix.Scale(0.5, 4) @ placed
    rig.data.bones["root"].use_local_location = False
    rig.data.bones['"head"'].use_inherit_rotation = False
    return rig


@pytest.mark.smoke
@pytest.mark.parametrize("root", ["hips", "root"])
def test_root_motion_on_a_bone_gives_the_same_run_from_a_still_object(rig, empty_scene, root):
    rig = awkward_rig() if root == "root" else rig
    empty_scene.render.fps = 30
    take, shown = record_shown(rig)
    start = rig.matrix_world.copy()
    api.bake(rig, take)
    empty_scene.frame_set(40)  # The earlier bake has carried the object off.
    action = api.bake(rig, take, root_motion="BONE")
    assert furthest(played(rig, action), shown[::2]) < 1e-3
    assert np.allclose(rig.matrix_world, start, atol=1e-3)
    travelled = rig.matrix_world @ rig.pose.bones[root].head - take.frames[-1].position
    assert travelled.xy.length < 0.2 < (take.frames[-1].position - take.frames[0].position).length


@pytest.mark.parametrize(("kind", "root_motion"), [("mannequin", "OBJECT"), ("awkward", "BONE")])
def test_reduced_keys_stay_within_the_tolerance(rig, empty_scene, kind, root_motion):
    rig = awkward_rig() if kind == "awkward" else rig
    empty_scene.render.fps = 60
    take, shown = record_shown(rig)
    counts = [key_count(api.bake(rig, take, root_motion=root_motion))]
    for tolerance in (0.002, 0.02):
        rig.data.pose_position = "REST"  # A gauge that kept this would see no error at all.
        action = api.bake(rig, take, root_motion=root_motion, tolerance=tolerance)
        assert tolerance / 2 < furthest(played(rig, action), shown) <= tolerance
        counts.append(key_count(action))
    assert counts[0] > counts[1] > counts[2]
    assert counts[2] < counts[0] / 2


def test_each_move_has_a_marker_on_the_frame_where_it_starts(rig, empty_scene):
    empty_scene.frame_start, empty_scene.render.fps = 101, 30
    with api.Simulation(rig) as sim:
        frames = [sim.step(**controls(sim, step)) for step in range(120)]
        frames += [sim.step(jump=True) for _ in range(20)]
    vault = 1 + next(index for index, frame in enumerate(frames) if frame.action)
    jump = 1 + next(index for index, frame in enumerate(frames) if frame.state == "AIR")
    action = api.bake(rig, sim.take(), name="Über 跳")
    assert action.name == "Über 跳"
    assert [marker.name for marker in action.pose_markers] == ["VaultFence", "Jump"]
    found = [marker.frame for marker in action.pose_markers]
    assert found == pytest.approx([101 + vault / 2, 101 + jump / 2], abs=0.5)
    assert not api.bake(rig, sim.take(), markers=False).pose_markers


def test_the_camera_sees_what_the_player_saw_and_leaves_the_scenes_own_active(rig, empty_scene):
    empty_scene.render.fps = 30
    take = record(rig)
    api.bake(rig, take, name="Run", camera=True)
    added = empty_scene.camera
    assert added.name == "Run Camera"
    for step in (0, 50, 120):
        empty_scene.frame_set(1 + step // 2)
        view = take.frames[step].view
        seen = added.matrix_world.inverted() @ view.focus
        assert seen[:] == pytest.approx((0, 0, -view.distance), abs=1e-3)
        assert abs(added.matrix_world.col[0].z) < 1e-4  # The horizon is level.
    api.bake(rig, take, camera=True)
    assert (empty_scene.camera, len(bpy.data.cameras)) == (added, 2)


@pytest.mark.parametrize(
    "option",
    [{"root_motion": "HIPS"}, {"name": 3}, *({"tolerance": t} for t in (-1, math.nan, "1", True))],
)
def test_a_bad_option_is_named(rig, option):
    with pytest.raises(api.ParkourError, match=next(iter(option))):
        api.bake(rig, None, **option)


def test_a_bake_past_the_end_of_the_timeline_is_refused(rig, empty_scene):
    take = record(rig, 30)
    empty_scene.frame_start = 1_048_570
    with pytest.raises(api.ParkourError, match="Lower the scene's Start"):
        api.bake(rig, take)


def animate_awkwardly(rig):
    """Two Actions, one on a soloed track that is being tweaked, and the rest position shown."""
    key_slide(rig, (1, -0.5, 0), (9, 0, 0))
    animation = rig.animation_data
    track = animation.nla_tracks.new()
    track.strips.new("Slide", 1, animation.action).select = True
    animation.action = None
    key_slide(rig, (1, -0.5, 0), (0, 9, 0))
    animation.action_blend_type, animation.action_influence = "ADD", 0.5
    track.is_solo = track.select = True
    animation.nla_tracks.active = track
    rig.data.pose_position = "REST"


STAGES = {
    "solving": (BoneSolver, "solve", 5),
    "making the gauge": (evaluation, "depsgraph_of", 1),
    "reducing": (Gauge, "_evaluated", 8),
    "the empty Action": (curves, "new_curve_holder", 1),
    "keying": (bake, "add_keys", 9),
    "markers": (Take, "moves", 1),
    "the camera": (curves, "assign", 1),
    "assigning": (curves, "assign", 2),
}


@pytest.mark.parametrize("user", ["still", "animated", "tweaking"])
@pytest.mark.parametrize("sparse", [False, True])
def test_an_error_at_any_stage_leaves_the_file_as_it_was(rig, monkeypatch, user, sparse):
    take = record(rig, 15)
    if user != "still":
        animate_awkwardly(rig)
    if user == "tweaking":
        rig.animation_data.use_tweak_mode = True
        assert rig.animation_data.use_tweak_mode
    bpy.context.view_layer.update()
    before = file_state(rig)
    for stage, (owner, name, call) in STAGES.items():
        real, calls = getattr(owner, name), []

        def failing(*arguments, real=real, calls=calls, call=call):
            result = real(*arguments)
            calls.append(result)
            if len(calls) == call:
                raise MemoryError
            return result

        with monkeypatch.context() as patch, pytest.raises(MemoryError):
            patch.setattr(owner, name, failing)
            api.bake(rig, take, tolerance=0.01, camera=True, sparse=sparse)
        assert file_state(rig) == before, stage

    steps = bake.baking(rig, take, bake.BakeOptions(tolerance=0.01, sparse=sparse))
    while next(steps) < 0.2:
        pass
    steps.close()
    assert file_state(rig) == before
