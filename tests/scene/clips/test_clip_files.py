"""Import Clips, on files that Blender's own exporters write."""

import shutil

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.characters import clip_review
from parkour_addon.scene.clips import importing, judging, sources
from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.data.parkour_action import content_of
from support.clips import (
    action_named,
    export,
    file_state,
    joint_paths,
    keyed_mannequin,
    play,
    start_afresh,
    widest_miss,
)
from support.rigs import add_metarig, edit_bones
from support.scene_parts import add_box, add_collection

SUFFIXES = (".fbx", ".glb", ".gltf", ".bvh")
FRAMES = 18
TIMES = [frame / 30 for frame in range(0, FRAMES + 1, 3)]


@pytest.fixture(scope="module")
def exported(tmp_path_factory, registered_addon):
    """A step up at 30 fps in each format, and where its joints go."""
    start_afresh(fps=30)
    folder, (rig, action) = tmp_path_factory.mktemp("clips"), keyed_mannequin("step_up")
    paths, frames = joint_paths(rig, TIMES), round(action.frame_range[1]) - 1
    action.use_frame_range, action.frame_start, action.frame_end = True, 1, frames + 1
    return {s: export(rig, folder / f"Kerb{s}") for s in SUFFIXES}, paths, frames / 30


@pytest.fixture
def rig(exported):
    """In a scene with settings that an importer overwrites."""
    start_afresh(fps=24)
    scene, layer, rig = bpy.context.scene, bpy.context.view_layer, api.add_character(facing=(0, -1))
    scene.frame_start, scene.frame_end, scene.frame_current = 5, 9, 7
    add_box("Crate", (4, 0, 0)).select_set(True)
    add_collection("Props")
    layer.active_layer_collection = layer.layer_collection.children["Props"]
    layer.objects.active = rig
    bpy.ops.object.mode_set(mode="POSE")
    return rig


def everything(rig):
    actions = [content_of(slot.action) for slot in rig.parkour.actions]
    return file_state(), actions, rig.parkour_clips.actions()


@pytest.mark.smoke
@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_30_fps_file_plays_the_same_at_24_and_leaves_only_its_action(exported, rig, suffix):
    files, expected, seconds = exported
    before = file_state()
    (clip,) = api.import_clips(rig, files[suffix])
    assert file_state() == before | {"actions": {"Kerb"}} | only_all_ids(before)
    assert (clip.frame_range[1] - clip.frame_range[0]) / 24 == pytest.approx(seconds, abs=0.02)
    assert clip.parkour.move == "STEP_UP"
    play(rig, clip)
    assert widest_miss(joint_paths(rig, TIMES), expected) < 0.03


def only_all_ids(before):
    """Blender 5 also lists every data-block in one collection."""
    return {"all_ids": before["all_ids"] | {"Kerb"}} if "all_ids" in before else {}


def fail_on_call(monkeypatch, owner, name, number):
    real, calls = getattr(owner, name), []

    def failing(*arguments):
        calls.append(real(*arguments))
        if len(calls) == number:
            raise ZeroDivisionError
        return calls[-1]

    monkeypatch.setattr(owner, name, failing)


@pytest.mark.parametrize(
    ("owner", "stage", "number"),
    [
        *((sources, name, 2) for name in ("_run_importer", "clip_rest", "sample_action")),
        *((importing, name, 2) for name in ("retarget", "describe")),
        (judging, "normalised", 2),
        (importing, "add_keys", 150),
        (clip_review, "assignment_of", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_at_any_stage_leaves_nothing(exported, rig, monkeypatch, owner, stage, number):
    before = everything(rig)
    fail_on_call(monkeypatch, owner, stage, number)
    with pytest.raises(ZeroDivisionError):
        api.import_clips(rig, [exported[0][".bvh"], exported[0][".glb"]], use=True)
    assert everything(rig) == before


@pytest.mark.smoke
def test_every_bad_file_is_named_and_nothing_is_imported(exported, rig, tmp_path):
    causes = {"gone.fbx": "no such file", "notes.txt": "not an FBX"}
    (tmp_path / "notes.txt").touch()
    for suffix, whole in exported[0].items():
        for name, content in (("empty", b""), ("cut", whole.read_bytes()[:900])):
            (tmp_path / f"{name}{suffix}").write_bytes(content)
            causes[f"{name}{suffix}"] = "Export"
    (tmp_path / "text.fbx").write_text("; FBX 7.4.0 project file\nFBXHeaderExtension: {\n}\n")
    causes["text.fbx"] = "ASCII"
    before = everything(rig)
    with pytest.raises(api.ParkourError) as refusal:
        api.import_clips(rig, [exported[0][".fbx"], *(tmp_path / name for name in causes)])
    lines = dict(line.split(": ", 1) for line in str(refusal.value).splitlines()[:-1])
    assert lines.keys() == causes.keys()
    assert [name for name, cause in causes.items() if cause not in lines[name]] == []
    assert everything(rig) == before
    with pytest.raises(api.ParkourError, match="3 is not a clip"):
        api.import_clips(rig, [3])


@pytest.mark.parametrize(("column", "word"), [(0, "nan"), (4, "NaN"), (10, "-inf"), (-1, "-nan")])
def test_a_capture_with_a_lost_value_is_refused_by_its_line(exported, rig, tmp_path, column, word):
    lines = exported[0][".bvh"].read_text().splitlines()
    values = lines[-5].split()
    values[column] = word
    lines[-5] = " ".join(values)
    (path := tmp_path / "Lost.bvh").write_text("\n".join(lines))
    before = everything(rig)
    with pytest.raises(api.ParkourError, match=f'Lost.bvh: Line {len(lines) - 4} has "{word}"'):
        api.import_clips(rig, path)
    assert everything(rig) == before


@pytest.mark.parametrize("channel", ["location", "rotation_quaternion"])
def test_an_action_with_a_key_that_is_no_number_is_refused(channel):
    rig, action = keyed_mannequin("run")
    curves = (each for listed in curve_sets(action) for each in listed)
    curve = next(each for each in curves if each.data_path == f'pose.bones["hips"].{channel}')
    curve.keyframe_points[5].co.y = float("nan")
    with pytest.raises(api.ParkourError, match="not a number"):
        api.import_clips(rig, action)


def test_a_file_with_no_moving_humanoid_is_refused(tmp_path):
    def save(name):
        bpy.ops.export_scene.fbx(filepath=str(tmp_path / f"{name}.fbx"))
        return tmp_path / f"{name}.fbx"

    add_box("Crate", (0, 0, 0))
    causes = {save("crate"): "no armature"}
    wolf = add_metarig("basic_quadruped")
    causes[save("wolf")] = "four legs"
    bpy.data.objects.remove(wolf)
    rig = api.add_character()
    causes[save("statue")] = "no animation"
    bpy.data.batch_remove([rig, *rig.children])
    rig, _ = keyed_mannequin("hang_braced")
    bpy.data.objects.remove(rig.children[0])
    bpy.context.scene.frame_set(7)
    causes[export(rig, tmp_path / "posed.fbx")] = "no rest pose"
    edit_bones(rig, lambda bones: setattr(bones["left_foot"].head, "z", 0.2))  # another skeleton
    for path, cause in causes.items():
        with pytest.raises(api.ParkourError, match=f"{path.name}: .*{cause}"):
            api.import_clips(rig, path)


def test_the_buttons_import_a_folder_and_put_its_clips_to_use(exported, rig, tmp_path):
    for name in ("Kerb.BVH", "Stufe hoch é.bvh"):
        shutil.copy(exported[0][".bvh"], tmp_path / name)
    (tmp_path / "licence.txt").touch()
    bpy.ops.parkour.import_clips(directory=str(tmp_path))
    clips, step = rig.parkour_clips, action_named(rig, "StepUp")
    assert [clip.name for clip in clips.actions()] == ["Kerb", "Stufe hoch é"]
    assert step.clips[0].source == "BUILT_IN"

    other = api.add_character(location=(3, 0, 0))
    bpy.context.scene.parkour.character = bpy.context.view_layer.objects.active = rig
    bpy.ops.parkour.use_clips()
    step = rig.parkour.actions[rig.parkour.active_action_index].action
    assert step.clips[0].action.name == "Kerb"
    assert action_named(other, "StepUp").clips[0].source == "BUILT_IN"
    bpy.ops.parkour.use_clips(only_active=True)
    assert step.clips[0].action.name == "Stufe hoch é"

    clips.actions()[1].parkour.height = 9
    bpy.ops.parkour.measure_clip()
    assert 0.3 < clips.actions()[1].parkour.height < 0.8
    bpy.ops.parkour.unlist_clip()
    assert [clip.name for clip in clips.actions()] == ["Kerb"]
    assert step.clips[0].action.name == "Stufe hoch é"
