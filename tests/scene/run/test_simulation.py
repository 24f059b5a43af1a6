import math

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.data.curves import HAS_SLOTS
from support.scene_parts import (
    add_box,
    add_collection,
    add_floor,
    add_instance,
    bone_matrices,
    hide,
    key_slide,
    rig_state,
    widest_gap,
)


@pytest.fixture
def rig():
    add_floor()
    return api.add_character()


def run(sim, steps=30, **inputs):
    return [sim.step(move=(0, 1), **inputs) for _ in range(steps)]


def animate(rig):
    """Gives the rig an NLA strip and an Action, which both move it."""
    key_slide(rig, (0, 0, 0), (9, 0, 0))
    animation = rig.animation_data
    strip = animation.nla_tracks.new().strips.new("Strip", 1, animation.action)
    animation.action = None
    key_slide(rig, (0, 0, 0), (-9, 0, 0))
    rig.pose.bones["spine"].keyframe_insert("rotation_quaternion", frame=1)
    return strip


@pytest.mark.smoke
@pytest.mark.parametrize("kind", ["still", "animated", "tweaking", "resting"])
def test_an_error_in_the_block_leaves_the_rig_exactly_as_it_was(rig, kind):
    if kind in ("animated", "tweaking"):
        strip = animate(rig)
    if kind == "animated" and HAS_SLOTS:
        rig.animation_data.action_slot = rig.animation_data.action.slots.new("OBJECT", "Other")
    if kind == "tweaking":
        tracks = rig.animation_data.nla_tracks
        tracks.active, strip.select = tracks[0], True
        rig.animation_data.use_tweak_mode = True
        assert rig.animation_data.action == strip.action
    rig.data.pose_position = "REST" if kind == "resting" else "POSE"
    head = rig.pose.bones["head"]
    head.rotation_mode, head.rotation_euler, head.scale = "ZXY", (0.1, 7, 0.3), (1, 2, 1)
    looks, before = bone_matrices(rig), rig_state(rig)
    with pytest.raises(ZeroDivisionError), api.Simulation(rig) as sim:
        run(sim)
        sim.show()
        assert widest_gap(bone_matrices(rig), looks) > 1
        raise ZeroDivisionError
    assert rig_state(rig) == before
    assert widest_gap(bone_matrices(rig), looks) < 1e-6


@pytest.mark.smoke
def test_an_action_neither_fights_the_pose_nor_is_lost_in_a_save(rig, empty_scene, tmp_path):
    animate(rig)
    name = rig.animation_data.action.name
    with api.Simulation(rig) as sim:
        run(sim)
        sim.show()
        shown = bone_matrices(rig)
        empty_scene.frame_set(8)
        assert widest_gap(bone_matrices(rig), shown) < 1e-6
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "during.blend"), copy=True)
    with bpy.data.libraries.load(str(tmp_path / "during.blend")) as (saved, _):
        assert name in saved.actions


@pytest.mark.parametrize(
    "value", [(math.nan, 0), (0, math.inf), (1,), (0, 1, 0), None, 1, "ab", (1e300, 0), (1j, 0)]
)
@pytest.mark.parametrize("name", ["move", "look"])
def test_a_bad_input_is_refused_and_takes_no_step(rig, name, value):
    with api.Simulation(rig) as sim:
        with pytest.raises(api.ParkourError, match=f"{name} is .* 2 finite numbers"):
            sim.step(**{name: value})
        sim.step()
        assert (len(sim.take().inputs), len(sim.take().frames)) == (1, 2)


def test_a_closed_simulation_refuses_to_run_and_keeps_its_take(rig):
    with api.Simulation(rig) as sim:
        last = run(sim)[-1]
    rig.location.x = 4
    sim.close()
    assert rig.location.x == 4
    for use in (sim.step, sim.show, sim.insight, sim.__enter__):
        with pytest.raises(api.ParkourError, match="closed"):
            use()
    assert sim.take().frames[-1] is last


@pytest.mark.parametrize("loss", ["deleting", "loading"])
def test_losing_the_rig_during_a_run_is_reported(rig, loss):
    with pytest.raises(api.ParkourError, match="deleted"), api.Simulation(rig) as sim:
        if loss == "deleting":
            bpy.data.objects.remove(rig)
        else:
            bpy.ops.wm.read_homefile(use_empty=True)
        sim.show()


def test_a_centimetre_scene_gives_the_same_run_in_its_own_units(empty_scene):
    ends = []
    for unit in (1, 0.01):
        bpy.data.batch_remove(list(bpy.data.objects))
        empty_scene.unit_settings.scale_length = unit
        add_box("Floor", (0, 0, -0.5 / unit), [length / unit for length in (60, 60, 1)])
        rig = api.add_character((1 / unit, 0, 0))
        with api.Simulation(rig) as sim:
            frame = run(sim)[-1]
            sim.show()
            hand = bone_matrices(rig)["left_hand"].translation
        ends.append(
            [x * unit for v in (frame.position, frame.velocity, frame.view.eye, hand) for x in v]
        )
    assert ends[0][4] == pytest.approx(5, abs=0.05)
    assert ends[1] == pytest.approx(ends[0], abs=1e-3)


def test_scaling_the_object_scales_the_run(rig):
    rig.scale = (2, 2, 2)
    with api.Simulation(rig) as sim:
        assert run(sim)[-1].velocity.y == pytest.approx(10, abs=0.1)


@pytest.mark.smoke
@pytest.mark.parametrize("source", ["SCENE", "CACHED"])
@pytest.mark.parametrize("how", ["eye", "excluded", "unlinked"])
def test_a_level_of_instances_whose_source_collection_is_hidden(source, how):
    kit = add_collection("Kit")
    add_box("Block", (0, 0, -2), (4, 4, 4), kit)
    add_instance("Ground", kit, (10, 0, 0))
    add_instance("Ledge", kit, (10, 4, 1.2))
    add_instance("Wall", kit, (10, 8, 5))
    hide(kit, how)
    rig = api.add_character((10, -1, 0))
    rig.parkour.ray_source = source
    with api.Simulation(rig) as sim:
        assert sim.ray_source == source
        frames = run(sim, 300, jump=True)
    assert "JumpUp" in {frame.action for frame in frames}
    assert frames[-1].position.yz[:] == pytest.approx((6 - 0.27, 1.2), abs=0.03)


def test_a_door_that_has_slid_away_no_longer_blocks(rig):
    key_slide(add_box("Door", (0, 2, 2), (4, 0.2, 4)), (0, 2, 2), (8, 2, 2), frames=(25, 30))
    with api.Simulation(rig) as sim:
        assert run(sim, 60)[-1].position.y < 1.9
        assert run(sim, 60)[-1].position.y > 4
