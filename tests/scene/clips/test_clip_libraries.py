"""Third-party clips: recognised, measured, and played over the demo course."""

import shutil

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.clips.properties import GAITS
from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.pose_writer import BoneSolver, PoseWriter
from support.blockout import actions_in, floor
from support.clip_labels import MIXAMO
from support.clips import action_named, file_state, joint_paths, play, start_afresh, widest_miss
from support.rigs import LimbGauge, import_model, import_rig, run_scaled_course

pytestmark = pytest.mark.data

MOVES = {name: move for name, move in MIXAMO.items() if name != "Big Jump"}


@pytest.fixture(scope="module")
def library(test_data, tmp_path_factory, registered_addon):
    """Opens a file in which a rig has every clip. Also gives the file's state round the import."""
    folder, states = tmp_path_factory.mktemp("library"), {}

    def opened(name):
        path = str(folder / f"{name}.blend")
        if name not in states:
            start_afresh()
            rig = api.setup_character(import_rig(test_data, name), (0, 0, 0), (0, 1))
            bpy.context.scene.render.fps, rig.name = 24, "Rig"
            before = file_state()
            api.import_clips(rig, sorted((test_data / "clips" / "mixamo").glob("*.fbx")))
            states[name] = before, file_state()
            bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path)
        return bpy.data.objects["Rig"], states[name]

    return opened


def test_files_whose_actions_share_a_name_give_named_clips_and_nothing_else(library, test_data):
    rig, (before, after) = library("mixamo")
    names = {path.stem for path in (test_data / "clips" / "mixamo").glob("*.fbx")}
    assert len(names) > 20 and after["actions"] - before["actions"] == names
    for kind in ("objects", "armatures", "meshes", "materials", "images", "timing", "poses"):
        assert after[kind] == before[kind]
    clips = {clip.name: clip for clip in rig.parkour_clips.actions()}
    assert {name: clips[name].parkour.move for name in MOVES} == MOVES
    for name, seconds, rise in (("StepUp", 1.37, 0.61), ("JumpUp", 2.17, 1.03)):
        first, last = clips[name].frame_range
        assert (last - first) / 24 == pytest.approx(seconds, abs=0.01)
        assert clips[name].parkour.height == pytest.approx(rise, abs=0.05)


@pytest.mark.parametrize("rig_name", ["mixamo", "unreal"])
def test_detection_agrees_with_windows_tuned_in_an_engine(library, rig_name):
    rig, _ = library(rig_name)
    for name, trim, limb, end in (
        ("StepUp", (0, 41), "right_foot", 0.45),
        ("JumpUp", (8, 47), "right_foot", 0.40),
        ("ClimbUp", (7, 54), "right_hand", 0.29),
        ("VaultFence", (4, 35), "left_hand", 0.317),
    ):
        action, clip = action_named(rig, name), bpy.data.actions[name]
        frames = (clip.frame_range[1] - clip.frame_range[0]) / 24 * 30
        action.clips.clear()
        entry = action.clips.add()
        entry.source, entry.action = "ACTION", clip
        entry.trim_start, entry.trim_end = (frame / frames for frame in trim)
        bpy.ops.parkour.detect_contacts()
        assert action.windows[0].limb == limb
        assert action.windows[0].end == pytest.approx(end, abs=0.05), name

    entry.action, before = bpy.data.actions["Idle"], action.windows[0].end
    with pytest.raises(RuntimeError, match="No hand or foot comes to rest"):
        bpy.ops.parkour.detect_contacts()
    assert action.windows[0].end == before


@pytest.mark.parametrize("rig_name", ["mixamo", "unreal"])
def test_the_course_completes_with_imported_clips(library, rig_name):
    rig, _ = library(rig_name)
    bpy.ops.parkour.use_clips()
    actions = {slot.action.name: slot.action for slot in rig.parkour.actions}
    kept = {name for name, action in actions.items() if action.clips[0].source == "BUILT_IN"}
    assert kept == {  # not in the library
        *("Ladder", "Pipe", "Bar", "ZipLine", "Rope"),
        *("LandingRoll", "Roll", "Backstep", "Crouch", "Slide", "Balance", "Sidle", "ClimbOver"),
        *("MountOver", "OverToHang", "MountLedge", "LedgeToHang"),
        *("KongVault", "AirMantle", "Eject"),
        *("WallRun", "WallRunUp", "WallJump"),
    }
    unfilled = {move.id for move in GAITS.values() if not rig.parkour_clips.gait(move)}
    assert unfilled == {
        *("SPRINT", "START", "STOP", "PIVOT", "LADDER_TOP"),
        "CROUCH_WALK",
        "BALANCE_WALK",
        "BALANCE_ACROSS",
        "SIDLE_WALK",
        "POST_LANDING",
    }
    left, right = actions["HangHopLeft"], actions["HangHopRight"]
    assert left.clips[0].action == right.clips[0].action
    assert (left.mirror, right.mirror) == ("ALWAYS", "NEVER")

    frames = run_scaled_course(rig).frames
    held = {f.action for f in frames if any("hand" in limb for limb, _ in f.contacts)}
    assert held >= {"VaultFence", "ClimbUp", "HangHopUp", "ClimbFromHang"}
    assert held & {"IdleToHang", "AirCatch"}  # the route takes the quicker way onto the tower
    assert len(set(actions_in(frames))) >= 12
    gauge, misses = LimbGauge(rig), []
    with api.Simulation(rig) as sim:
        assert not sim.notices
        writer = PoseWriter(rig, BoneSolver(rig, compile_rig(rig, bpy.context.scene)))
        for frame in (frame for frame in frames if frame.contacts):
            writer.write(frame)
            for limb, target in frame.contacts:
                misses.append(((gauge.point(limb) - target).length, limb, frame.action or ""))
    assert max(misses)[0] < 0.02 * rig.parkour.size, max(misses)


def test_what_the_body_does_decides_the_move_whatever_the_name(test_data, tmp_path):
    names = ("Walk", "Run", "VaultFence", "ClimbUp", "Braced Hang Hop Up")
    for number, name in enumerate(names):
        shutil.copy(test_data / "clips" / "mixamo" / f"{name}.fbx", tmp_path / f"take{number}.fbx")
    clips = api.import_clips(api.add_character(), sorted(tmp_path.iterdir()))
    assert [clip.parkour.move for clip in clips] == [MOVES[name] for name in names]


def test_a_game_library_offers_its_plain_moves_and_not_its_gestures(test_data):
    import_rig(test_data, "deform")
    expected = {
        "Idle_Loop": "IDLE",
        "Sword_Idle": "IDLE",
        "Walk_Loop": "WALK",
        "Jog_Fwd_Loop": "RUN",
        "Sprint_Loop": "SPRINT",
        "Jump_Start": "JUMP",
        "Jump_Loop": "FALL",
        "Jump_Land": "LAND",
        "Roll": "ROLL",
        "Roll_RM": "ROLL",
        "Crouch_Fwd_Loop": "CROUCH_WALK",
        **dict.fromkeys(("Pistol_Aim_Up", "Sitting_Exit", "Push_Loop"), "NONE"),
    }
    rig = api.add_character(location=(5, 0, 0))
    clips = api.import_clips(rig, [bpy.data.actions[name] for name in expected], use=True)
    assert [clip.parkour.move for clip in clips] == list(expected.values())
    assert rig.parkour_clips.idle == clips[0]
    assert action_named(rig, "Roll").clips[0].action == clips[9]  # its root bone travels 5 m

    floor()
    with api.Simulation(rig) as sim:
        assert sim.step(move=(0, 1), dodge=True).action == "Roll"
        while (frame := sim.step(move=(0, 1))).action:
            sim.show()
            hips = rig.matrix_world @ rig.pose.bones["hips"].head
            assert (hips - frame.position).xy.length < 0.3


def test_a_capture_a_hundred_times_too_large_lands_on_the_characters_floor(test_data):
    rig = api.add_character()
    play(rig, *api.import_clips(rig, test_data / "clips" / "cmu_91_50.fbx"))
    for joints in joint_paths(rig, [0.1, 0.3]):
        assert 0.7 < joints["hips"].z < 1.1
        assert 0.0 < min(joints["left_foot"].z, joints["right_foot"].z) < 0.2


def test_any_mixamo_prefix_on_the_rig_plays_any_on_the_clip(test_data):
    def prefix_bones(armature, prefix):
        for bone in armature.data.bones:
            bone.name = prefix + bone.name.rpartition(":")[2].removeprefix("mixamorig_")

    rig = api.setup_character(import_rig(test_data, "soldier"), (0, 0, 0), (0, 1))
    before = set(bpy.data.objects)
    import_model(test_data / "clips" / "mixamo" / "StepUp.fbx")
    (source,) = (each for each in set(bpy.data.objects) - before if each.type == "ARMATURE")
    action, paths = source.animation_data.action, []
    rig.animation_data_clear()
    prefixes = ("mixamorig:", "mixamorig1:", "mixamorig_", "")
    for on_rig, on_clip in zip(prefixes, (*prefixes[1:], prefixes[0]), strict=True):
        prefix_bones(rig, on_rig)
        prefix_bones(source, on_clip)
        bpy.context.view_layer.objects.active = rig
        bpy.ops.parkour.detect_bones()
        play(rig, *api.import_clips(rig, action))
        paths.append(joint_paths(rig, [0, 0.6, 1.3]))
    assert paths[0][-1]["hips"].z - paths[0][0]["hips"].z > 0.5
    assert max(widest_miss(path, paths[0]) for path in paths) < 1e-3
