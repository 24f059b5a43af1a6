"""Actions in the file: their travel, wherever it is keyed, and built-in moves made editable."""

import math
from itertools import pairwise

import bpy
import pytest
from mathutils import Matrix, Quaternion, Vector

from parkour_addon import api
from parkour_addon.core.preset_files import preset_names
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.data.curves import curve_sets
from support.attempts import attempt
from support.blockout import block, character, floor, hold
from support.clips import (
    action_named,
    curves_of,
    file_state,
    joint_paths,
    keyed_mannequin,
    play,
    widest_miss,
)
from support.motion_limits import Recording
from support.rigs import add_plain_mannequin, edit_bones, generate_rigify

HIPS = 'pose.bones["hips"].location'
TIMES = [0.0, 0.1, 0.2, 0.3, 0.4, 0.5]


@pytest.fixture
def keys_on_steps(empty_scene):
    """At this rate each key is also a sample of the clip, so paths can be compared closely."""
    empty_scene.render.fps = 60


def imported(action):
    """On another mannequin, which stands where the first does."""
    rig = api.add_character(facing=(0, -1))
    (clip,) = api.import_clips(rig, action)
    return rig, play(rig, clip)


def add_root(bones):
    root = bones.new("root")
    root.tail = (0, 0.3, 0)
    bones["hips"].parent = root


@pytest.mark.parametrize("carrier", ["hips", "root", "object"])
def test_travel_is_taken_from_the_hips_a_root_bone_or_the_object(keys_on_steps, carrier):
    source, action = keyed_mannequin("jump_up")
    expected = joint_paths(source, TIMES)
    if carrier != "hips":
        edit_bones(source, add_root)
        hips = curves_of(action, HIPS)
        frames = range(1, math.ceil(action.frame_range[1]) + 1)
        keys = [(frame, [curve.evaluate(frame) for curve in hips]) for frame in frames]
        owner = source if carrier == "object" else source.pose.bones["root"]
        for frame, location in keys:
            travel = Vector(location) - Vector(keys[0][1])
            owner.location = source.data.bones["hips"].matrix_local.to_3x3() @ travel
            owner.keyframe_insert("location", frame=frame)
        for curve, first in zip(hips, keys[0][1], strict=True):
            for key in curve.keyframe_points:
                key.co.y = key.handle_left.y = key.handle_right.y = first
    rig, clip = imported(action)
    assert clip.parkour.move == "JUMP_UP"
    assert widest_miss(joint_paths(rig, TIMES), expected) < 0.01


@pytest.mark.parametrize("form", ["applied", "not applied", "under empties"])
def test_an_armature_turned_90_degrees_at_a_hundredth_gives_the_same_path(keys_on_steps, form):
    source, action = keyed_mannequin("vault")
    expected = joint_paths(source, TIMES)
    odd, placing = (
        add_plain_mannequin(),
        Matrix.Rotation(math.pi / 2, 4, "X") @ Matrix.Scale(0.01, 4),
    )
    bpy.data.objects.remove(odd.children[0])
    if form != "applied":
        odd.data.transform(placing.inverted())
        odd.matrix_basis = placing
    if form == "under empties":
        odd.parent = bpy.data.objects.new("Holder", None)
        bpy.context.scene.collection.objects.link(odd.parent)
        odd.parent.matrix_basis, odd.matrix_basis = placing, Matrix()
    api.setup_character(odd)
    (clip,) = api.import_clips(odd, action)
    play(odd, clip)
    assert widest_miss(joint_paths(odd, TIMES), expected) < 0.02
    back, _ = imported(clip)
    assert widest_miss(joint_paths(back, TIMES), expected) < 0.02


def test_a_climb_that_moves_only_the_hips_keeps_its_rise():
    source = add_plain_mannequin()
    hips = source.pose.bones["hips"]
    for frame, rise in ((1, 0.0), (25, 1.7)):
        hips.location = hips.bone.matrix_local.to_3x3().inverted() @ Vector((0, 0, rise))
        hips.keyframe_insert("location", frame=frame)
    rig, _ = imported(source.animation_data.action)
    first, last = joint_paths(rig, [0, 1])
    assert (last["hips"] - first["hips"])[:] == pytest.approx((0, 0, 1.7), abs=0.005)


@pytest.mark.parametrize(("gait", "walks"), [("walk", True), ("run", False)])
def test_a_gait_in_place_gets_its_speed_and_its_bob_is_not_travel(gait, walks):
    source, action = keyed_mannequin(gait)
    made_at = action.parkour.speed
    bpy.data.objects.remove(source.children[0])
    rig = character((5, 0, 0))
    (clip,) = api.import_clips(rig, action, use=True)
    assert getattr(rig.parkour_clips, gait) == clip
    assert clip.parkour.speed == pytest.approx(made_at, rel=0.1)
    floor()
    with api.Simulation(rig) as sim:
        assert not sim.notices
        hold(sim, 1, move=(0, 1), shift=walks)
        recording = Recording(sim, rig)
        frames = hold(recording, 1.5, move=(0, 1), shift=walks)
    speed = rig.parkour.walk_speed if walks else rig.parkour.run_speed
    for before, after in pairwise(frames):
        assert (after.position - before.position)[:] == pytest.approx((0, speed / 60, 0), abs=1e-3)
    sways = [recording.head(i, "hips") - frame.position for i, frame in enumerate(frames)]
    assert 0.01 < max(each.z for each in sways) - min(each.z for each in sways) < 0.2
    assert max(each.xy.length for each in sways) < 0.15


@pytest.mark.parametrize("carrier", ["hips", "object"])
def test_a_spin_of_360_degrees_turns_steadily_all_the_way(carrier):
    source = add_plain_mannequin()
    hips = source.pose.bones["hips"]
    hips.keyframe_insert("scale", frame=1)
    owner, up = source, Vector((0, 0, 1))
    if carrier == "hips":
        owner, up = hips, hips.bone.matrix_local.to_3x3().inverted() @ up
    owner.rotation_mode = "QUATERNION"
    for frame in range(25):
        owner.rotation_quaternion = Quaternion(up, math.tau * frame / 24)
        owner.keyframe_insert("rotation_quaternion", frame=frame + 1)
    rig, _ = imported(source.animation_data.action)
    paths = joint_paths(rig, [step / 96 for step in range(97)])
    arms = [(joints["left_hand"] - joints["right_hand"]).xy for joints in paths]
    turns = [math.degrees(after.angle_signed(before)) for before, after in pairwise(arms)]
    assert sum(turns) == pytest.approx(360, abs=1)
    assert min(turns) > 0 and max(turns) < 7


@pytest.mark.slow
def test_an_action_keyed_on_ik_controls_is_read_as_blender_plays_it():
    source = generate_rigify("basic_human")
    torso = source.pose.bones["torso"]
    for frame, drop in ((1, 0.0), (13, -0.4)):
        torso.location.z = drop
        torso.keyframe_insert("location", frame=frame)
    rig = api.add_character(facing=(0, -1))
    before = file_state()
    (clip,) = api.import_clips(rig, source.animation_data.action)
    play(rig, clip)
    standing, squatting = joint_paths(rig, [0, 0.5])
    assert 0.3 < standing["hips"].z - squatting["hips"].z < 0.42
    assert (standing["left_foot"] - squatting["left_foot"]).length < 0.02
    after = file_state()
    assert all(after[kind] == before[kind] for kind in ("objects", "scenes", "armatures"))


def test_an_action_that_cannot_be_a_clip_is_refused():
    rig, crate = api.add_character(), block((0, 1), (0, 1), (0, 1))
    for frame in (1, 9):
        crate.keyframe_insert("location", frame=frame)
    with pytest.raises(api.ParkourError, match="No armature in this file has the bones"):
        api.import_clips(rig, crate.animation_data.action)
    for frame, cause in ((1, "one frame long"), (100_000, "lasts 4167 s")):
        rig.pose.bones["hips"].keyframe_insert("location", frame=frame)
        with pytest.raises(api.ParkourError, match=cause):
            api.import_clips(rig, rig.animation_data.action)


@pytest.mark.smoke
def test_a_built_in_move_becomes_an_action_that_plays_the_same_and_follows_edits():
    rig, solids = character(), [floor(), block((-2, 2), (0, 3), (0, 2.0))]
    bpy.context.scene.render.fps = 30

    def climb():
        recording = attempt(rig, solids, "standing", after=0)
        assert recording.frames[-1].position.z == pytest.approx(2.0, abs=0.01)
        recording.check(["contact", "slide"])
        return recording

    built_in, action = climb(), action_named(rig, "ClimbUp")
    bpy.ops.parkour.clip_to_action()
    assert {clip.source for clip in action.clips} == {"ACTION"}
    for clip in action.clips:
        (curves,) = curve_sets(clip.action)
        keys = [key for curve in curves for key in curve.keyframe_points]
        moving = sum(len(curve.keyframe_points) > 1 for curve in curves)
        assert {key.interpolation for key in keys} == {"BEZIER", "LINEAR"} and moving > 40
        assert (
            sum(key.interpolation == "BEZIER" for key in keys)
            < 0.4 * moving * clip.action.frame_range[1]
        )
        assert "BREAKDOWN" in {key.type for key in keys}
    keyed = climb()
    # A move's timing is fitted to its clip in whole steps, so coarser keys may gain or lose one.
    lag = len(built_in.frames) - len(keyed.frames)
    assert abs(lag) <= 1
    for step in range(1, len(keyed.frames) - 1):
        heads = (built_in.head(step + each, "head") for each in (0, lag))
        assert min((keyed.head(step, "head") - head).length for head in heads) < 0.03

    last, head = action.clips[-1].action, rig.pose.bones["head"]
    bpy.ops.parkour.edit_clip_keys(action=last.name)
    for frame in [
        key.co.x
        for key in curves_of(last, head.path_from_id("rotation_quaternion"))[0].keyframe_points
    ]:
        head.rotation_quaternion = Quaternion((0, 1, 0), 1.0)
        head.keyframe_insert("rotation_quaternion", frame=frame)
    rig.animation_data.action = None
    turned, straight = (run.poses[-5]["head"].to_quaternion() for run in (climb(), keyed))
    assert 2 * math.acos(abs(turned.dot(straight))) == pytest.approx(1.0, abs=0.25)


def test_every_built_in_move_can_be_keyed_and_every_gait_replaced_by_its_copy():
    rig = character()
    floor()
    for gait in ("idle", "walk", "run", "fall", "land", "hang_braced", "hang_free"):
        bpy.ops.parkour.clip_to_action(gait=gait)
        assert getattr(rig.parkour_clips, gait).parkour.move == gait.upper()
    with api.Simulation(rig) as sim:
        assert not sim.notices
        assert hold(sim, 1, move=(0, 1))[-1].position.y > 4
    made = [action_from_built_in(rig, name) for name in preset_names("moves")]
    assert all(curves_of(action, HIPS) for action in made)
    rig.parkour_clips.run = rig.parkour_clips.idle
    with api.Simulation(rig) as sim:
        assert sim.notices[0].startswith('The built-in Run plays instead. "Idle" covers no ground')
