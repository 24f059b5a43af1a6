import math

import bpy
import pytest

from parkour_addon import api
from parkour_addon.core.animation.built_in import built_in_clip
from parkour_addon.core.animation.pose import Figure
from parkour_addon.scene.characters.compiling import compile_character
from parkour_addon.scene.clips.sampling import sample_action
from parkour_addon.scene.data.parkour_action import new_action
from support.scene_parts import add_awkward_rig, add_box, add_floor, rig_state


@pytest.fixture
def rig():
    add_floor()
    return api.add_character()


def compiled(rig, name):
    actions = compile_character(rig, bpy.context.scene).character.actions
    return next(action for action in actions if action.name == name)


def add_action(rig, *clips):
    action = rig.parkour.actions.add().action = new_action("Own")
    for values in clips:
        entry = action.clips.add()
        for name, value in values.items():
            setattr(entry, name, value)
    return action


@pytest.mark.smoke
def test_the_default_character_starts_without_a_notice(rig):
    with api.Simulation(rig) as sim:
        assert sim.notices == ()


def test_every_problem_is_named_at_once_and_nothing_changes(rig):
    vault = bpy.data.node_groups["VaultFence"]
    vault.height_min = 3
    vault.clips[0].trim_start = vault.clips[0].trim_end = 0.5
    vault.windows[0].start, vault.windows[0].end = 0.8, 0.2
    rig.parkour.bones["left_hand"].bone = ""
    rig.data.bones["right_foot"].name = "renamed"
    rig.parkour.capsule_radius = 1
    rig.parkour.run_speed = math.nan
    before = rig_state(rig)
    with pytest.raises(api.ParkourError) as refusal:
        api.Simulation(rig)
    for words in (
        "VaultFence: its height runs from 3.00 down to 1.50",
        "VaultFence: clip 1 is trimmed from 0.50 to 0.50",
        "VaultFence: window 1 runs from 0.80 to 0.20",
        "no bone mapped for its left hand",
        'no bone named "right_foot"',
        "wider than it is high",
        "no valid Run Speed",
    ):
        assert words in str(refusal.value)
    assert rig_state(rig) == before


@pytest.mark.parametrize(("scale", "words"), [(0, "scale of zero"), (math.nan, "not a number")])
def test_an_unusable_scale_is_named(rig, scale, words):
    rig.scale.y = scale
    with pytest.raises(api.ParkourError, match=words):
        api.Simulation(rig)


def test_only_a_posable_character_starts(rig, empty_scene):
    for wrong, words in ((None, "not an object"), (rig.children[0], "not a Parkour character")):
        with pytest.raises(api.ParkourError, match=words):
            api.Simulation(wrong)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    with pytest.raises(api.ParkourError, match="Edit Mode"):
        api.Simulation(rig)
    bpy.ops.object.mode_set(mode="OBJECT")
    empty_scene.collection.objects.unlink(rig)
    with pytest.raises(api.ParkourError, match="not in the scene"):
        api.Simulation(rig)


def test_doubtful_set_ups_start_with_a_notice_each(rig):
    rig.scale.x = 1.3
    rig.pose.bones["head"].driver_add("rotation_quaternion", 1)
    rig.parkour.actions.add()
    rig.parkour.format_version = 99
    with api.Simulation(rig) as sim:
        notices = " ".join(sim.notices)
    for words in ("unevenly", "Drivers on head", "empty row", "newer Parkour"):
        assert words in notices
    assert rig.parkour.format_version == 99


@pytest.mark.parametrize("fault", ["unknown", "no action", "foreign action", "no clips"])
def test_a_missing_clip_gives_a_notice_and_a_refusal_that_names_it(rig, fault):
    box = add_box("Box", (0, 2.2, 1), (3, 3, 2))
    clips = bpy.data.node_groups["ClimbUp"].clips
    if fault == "unknown":
        clips[0].built_in = "no such move"
    elif fault == "no clips":
        clips.clear()
    else:
        clips[0].source = "ACTION"
    if fault == "foreign action":
        box.keyframe_insert("location")
        clips[0].action = box.animation_data.action
    with api.Simulation(rig) as sim:
        assert [notice.split(".")[0] for notice in sim.notices] == ["ClimbUp cannot play"]
        refusal = sim.step(jump=True).refusal
    assert (refusal.rule, refusal.action) == ("clip", "ClimbUp")


def test_variants_join_the_shared_clips_and_lengths_grow_with_size(rig):
    move = bpy.data.node_groups["VaultFence"].clips[0].built_in
    action = add_action(
        rig,
        {"built_in": move, "height": 2, "speed": 2},
        {"built_in": move, "height": 1},
        {"built_in": move, "trim_start": 0.75},
    )
    action.height_min = 0.5
    action.windows.add().offset = (0, 0.1, 0)
    rig.scale = (2, 2, 2)
    own, whole = compiled(rig, "Own"), built_in_clip(move)
    assert [variant.height for variant in own.variants] == [2, 4]
    durations = [variant.clip.duration / whole.duration for variant in own.variants]
    assert durations == pytest.approx([1.25, 0.75])
    assert own.variants[0].clip.poses[0].hips.z == pytest.approx(whole.poses[0].hips.z * 2)
    assert own.height == (1, math.inf)
    assert own.windows[0].offset.y == pytest.approx(0.2)


@pytest.mark.smoke
@pytest.mark.parametrize("kind", ["mannequin", "awkward"])
def test_a_keyed_action_samples_back_to_the_motion_that_was_keyed(rig, empty_scene, kind):
    if kind == "awkward":
        rig = add_awkward_rig(modes=("XYZ", "AXIS_ANGLE", "QUATERNION"))
    empty_scene.render.fps = 60
    with api.Simulation(rig) as sim:
        frames = [sim.frame] + [sim.step(move=(0, 1)) for _ in range(40)]
    keyed = api.bake(rig, sim.take())
    rig.animation_data.action = None
    rig.location, rig.rotation_euler.z = (5, 5, 0), 1
    add_action(rig, {"source": "ACTION", "action": keyed})
    before = rig_state(rig), empty_scene.frame_current
    rest = compile_character(rig, empty_scene).rest
    skeleton, clip = rest.skeleton, sample_action(keyed, rig, rest, 60)
    assert compiled(rig, "Own").variants[0].clip.duration == clip.duration
    assert (rig_state(rig), empty_scene.frame_current) == before
    assert clip.duration == pytest.approx(40 / 60)
    for frame, pose in zip(frames, clip.poses, strict=True):
        joints = (Figure(skeleton, each).positions for each in (frame.pose, pose))
        for played, sampled in zip(*joints, strict=True):
            assert (frame.position + played - sampled).length < 1e-3
        assert pose.curls == pytest.approx(
            frame.pose.curls if kind == "mannequin" else (0, 0), abs=1e-3
        )
