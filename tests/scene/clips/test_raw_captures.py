"""Long takes, and files whose skeletons have no usable rest pose."""

import math
import re
from itertools import pairwise

import bpy
import pytest
from mathutils import Euler, Quaternion, Vector

from parkour_addon import api
from support.blockout import block, floor, hold
from support.clips import export, joint_paths, keyed_mannequin, play, start_afresh, widest_miss
from support.rigs import lowest_skin, scramble_names


@pytest.fixture
def captures(test_data):
    return test_data / "clips" / "captures"


@pytest.mark.data
@pytest.mark.parametrize("name", ["0017_MonkeyVault001", "0017_SpeedVault001"])
def test_a_take_that_walks_turns_and_vaults_gives_vaults_that_cross_the_fence(captures, name):
    rig = api.add_character(location=(0, -5, 0))
    whole, *parts = clips = api.import_clips(rig, captures / f"{name}.bvh", use=True)
    assert (whole.name, whole.parkour.move, len(parts)) == (name, "NONE", 2)
    assert "VaultOver" in clips.changed
    floor()
    block((-2, 2), (0, 0.4), (0, 0.95))
    hips = []
    with api.Simulation(rig) as sim:
        for _ in range(180):
            if sim.step(move=(0, 1), jump=-1.6 < sim.frame.position.y < 0).action == "VaultOver":
                sim.show()
                hips.append(rig.matrix_world @ rig.pose.bones["hips"].head)
        assert sim.frame.position.y > 2 and sim.frame.position.z == pytest.approx(0, abs=0.01)
    if "Speed" in name:  # the other one stops dead on both feet, and rocks back as it does
        assert all(after.y > before.y for before, after in pairwise(hips))
    assert hips[0].y < 0 and hips[-1].y > 1
    assert min(at.z for at in hips if 0 < at.y < 0.4) > 1.0

    for part in parts:
        play(rig, part)
        first, last = joint_paths(rig, [0, 1.9])
        travel = last["hips"] - first["hips"]
        assert travel.y > 3 and abs(travel.x) < 0.4


@pytest.mark.data
def test_one_straight_stride_is_cut_from_a_jog_in_a_circle(captures):
    rig = api.add_character()
    _, stride = api.import_clips(rig, captures / "0005_Jogging001.bvh", use=True)
    assert rig.parkour_clips.run == stride
    floor()
    rig.parkour.run_speed = stride.parkour.speed
    heights = []
    with api.Simulation(rig) as sim:
        assert not sim.notices
        hold(sim, 1, move=(0, 1))
        for _ in range(60):
            sim.step(move=(0, 1))
            sim.show()
            heights.append(lowest_skin(rig))
    assert -0.03 < min(heights) < 0.01

    play(rig, stride)
    seconds = (stride.frame_range[1] - stride.frame_range[0]) / bpy.context.scene.render.fps
    first, last = joint_paths(rig, [0, seconds])
    assert 0.6 < seconds < 1.0 and widest_miss([last], [first]) < 0.12
    assert abs((last["hips"] - first["hips"]).x) < 0.05


def with_rows(source, path, change):
    head, motion = source.read_text().split("Frame Time:")
    rate, *rows = motion.strip().splitlines()
    rows = change(rows)
    head = re.sub(r"Frames:\s*\d+", f"Frames: {len(rows)}", head)
    path.write_text("\n".join([f"{head}Frame Time: {rate}", *rows, ""]))
    return path


@pytest.mark.data
@pytest.mark.parametrize(("name", "step"), [("Take 001", -1), ("Sword Dance", 1)])
def test_nothing_is_offered_from_a_take_played_backwards_or_named_as_no_move(
    captures, tmp_path, name, step
):
    source = captures / "0017_SpeedVault001.bvh"
    path = with_rows(source, tmp_path / f"{name}.bvh", lambda rows: rows[::step])
    assert {clip.parkour.move for clip in api.import_clips(api.add_character(), path)} == {"NONE"}


@pytest.mark.parametrize("change", ["a zero frame first", "a third of it"])
def test_a_first_frame_at_rest_is_dropped_and_part_of_a_stride_is_no_run(tmp_path, change):
    def changed(rows):
        if change == "a third of it":
            return rows[: len(rows) // 3 + 1]
        return [" ".join("0" for _ in rows[0].split()), *rows]

    start_afresh()
    source = export(keyed_mannequin("run")[0], tmp_path / "Source.bvh")
    (clip,) = api.import_clips(
        api.add_character(), with_rows(source, tmp_path / "Run.bvh", changed)
    )
    assert clip.parkour.move == ("NONE" if change == "a third of it" else "RUN")


def along_x(source, path, rename=lambda name: name):
    """Writes the same motion with each joint turned, so that its first child lies along its X."""
    head, motion = source.read_text().split("MOTION")
    lines, joints, stack = head.splitlines(), [], []
    for index, line in enumerate(lines):
        word, *rest = line.split() or [""]
        if word in ("ROOT", "JOINT", "End"):
            joints.append({"parent": stack[-1] if stack else None, "axes": None, "order": None})
            stack.append(joints[-1])
            lines[index] = line if word == "End" else f"{word} {rename(rest[0])}"
        elif word == "OFFSET" and (parent := stack[-1]["parent"]):
            offset = Vector(map(float, rest))
            if parent["axes"] is None:
                parent["axes"] = Vector((1, 0, 0)).rotation_difference(offset)
            lines[index] = "OFFSET {} {} {}".format(*(parent["axes"].inverted() @ offset))
        elif word == "CHANNELS":
            stack[-1].update(count=int(rest[0]), order="".join(each[0] for each in rest[-3:]))
        elif word == "}":
            stack.pop()
    rows = motion.strip().splitlines()
    for index, row in enumerate(rows[2:], 2):
        values, at = list(map(float, row.split())), 0
        for joint in (each for each in joints if each["order"]):
            at, order = at + joint["count"], joint["order"]
            angles = dict(zip(order, map(math.radians, values[at - 3 : at]), strict=True))
            turn = Euler([angles[axis] for axis in "XYZ"], order[::-1]).to_quaternion()
            above = joint["parent"]["axes"] if joint["parent"] else Quaternion()
            turned = (above.inverted() @ turn @ (joint["axes"] or Quaternion())).to_euler(
                order[::-1]
            )
            values[at - 3 : at] = [math.degrees(getattr(turned, axis.lower())) for axis in order]
        rows[index] = " ".join(map(str, values))
    path.write_text("\n".join([*lines, "MOTION", *rows, ""]))
    return path


@pytest.mark.data
@pytest.mark.parametrize("names", ["kept", "lost"])
@pytest.mark.parametrize("name", ["0017_MonkeyVault001", "0017_SpeedVault001", "0005_Jogging001"])
def test_a_bvh_whose_offsets_run_along_x_gives_the_same_motion(captures, tmp_path, name, names):
    source, rig = captures / f"{name}.bvh", api.add_character()
    numbers = iter(range(99))
    rename = str if names == "kept" else lambda _name: f"j{next(numbers)}"
    odd = along_x(source, tmp_path / source.name, rename)
    results = []
    for path in (source, odd):
        clips = api.import_clips(rig, path)
        play(rig, clips[0])
        results.append(([clip.parkour.move for clip in clips], joint_paths(rig, range(6))))
    assert results[1][0] == results[0][0]
    # A whole take has no one heading, so the two are turned to go the same way.
    ways = ((paths[2]["hips"] - paths[0]["hips"]).xy.to_3d() for _, paths in results[::-1])
    turn = Vector.rotation_difference(*ways)
    turned = [{joint: turn @ at for joint, at in each.items()} for each in results[1][1]]
    assert widest_miss(turned, results[0][1]) < 0.1


@pytest.mark.parametrize("frame", [1, 4, 7, 10])
def test_a_run_with_no_mesh_exported_in_mid_stride_uses_the_rig_s_rest_pose(tmp_path, frame):
    start_afresh()
    source, _ = keyed_mannequin("run")
    times = [0, 0.1, 0.2, 0.3, 0.4, 0.5]
    expected = joint_paths(source, times)
    bpy.data.objects.remove(source.children[0])
    bpy.context.scene.frame_set(frame)
    path = export(source, tmp_path / "Run.fbx")
    rig = api.add_character(facing=(0, -1))
    (clip,) = api.import_clips(rig, path)
    play(rig, clip)
    assert clip.parkour.move == "RUN"
    assert widest_miss(joint_paths(rig, times), expected) < 0.01


def test_a_clip_with_no_mesh_for_another_rig_rests_as_on_a_frame_where_it_stands(tmp_path):
    start_afresh()
    source, _ = keyed_mannequin("step_up")
    times = [0, 0.15, 0.3, 0.45, 0.6]
    expected = joint_paths(source, times)
    bpy.data.objects.remove(source.children[0])
    bpy.context.scene.frame_set(7)
    path = export(source, tmp_path / "Step Up.fbx")
    rig = api.add_character(facing=(0, -1))
    scramble_names(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.parkour.detect_bones()
    (clip,) = api.import_clips(rig, path)
    play(rig, clip)
    assert clip.parkour.move == "STEP_UP"
    assert widest_miss(joint_paths(rig, times), expected) < 0.1
