"""Action sets, as people save, type and mistype them."""

import os

import bpy
import pytest

from parkour_addon import api
from parkour_addon.scene.actions.sets import ACTION_SETS, load_action_set, save_action_set
from parkour_addon.scene.data.parkour_action import content_of
from parkour_addon.scene.data.preset_folder import PresetFolder

SET = """\
version = 1

[[action]]
name = "First"
clips = [{ built_in = "step_up" }]

[[action]]
id = "studio.low"
name = "Low True Vault"
trigger = "OBSTACLE"
height = [0.5, 1.0]
depth = [0.1, inf]
finish = "BEYOND"
turn_to_obstacle = false # it's quicker
clips = [{ built_in = "vault", speed = 2.0, trim = [0.1, 1.0] }]
windows = [{ limb = "left_hand", start = 0.1, end = 0.4, offset = [0.0, 0.08, 0.0] }]
"""


@pytest.fixture
def rig():
    return api.add_character()


@pytest.fixture
def user_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(PresetFolder, "user_folder", tmp_path / "user")
    return tmp_path / "user"


def listed(rig):
    return [(slot.action.name, content_of(slot.action)) for slot in rig.parkour.actions]


def written(folder, content):
    path = folder / "set.toml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def shouted(text):
    return text.upper().replace("LOW TRUE VAULT", "Low True Vault").replace("FIRST", "First")


@pytest.mark.smoke
@pytest.mark.parametrize(
    "content",
    [
        SET,
        SET.encode("utf-8-sig"),
        SET.encode("utf-16"),
        SET.replace("\n", "\r\n"),
        shouted(SET),
        SET.replace("OBSTACLE", "obstacle").replace("false", "False"),
        SET.replace(".0,", ",").replace(".0]", "]"),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "upper", "mixed", "integers"],
)
def test_a_file_reads_the_same_however_it_was_saved(rig, tmp_path, content):
    load_action_set(rig, written(tmp_path, content))
    assert [name for name, _ in listed(rig)] == ["First", "Low True Vault"]
    action = rig.parkour.actions[1].action
    clip, window = action.clips[0], action.windows[0]
    assert (action.height_min, action.height_max, action.depth_max) == (0.5, 1.0, 0.0)
    assert (action.finish, action.turn_to_obstacle) == ("BEYOND", False)
    assert (clip.built_in, clip.speed, window.limb) == ("vault", 2.0, "left_hand")
    assert [clip.trim_start, *window.offset] == pytest.approx([0.1, 0, 0.08, 0])


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("version = 1", "version = 2\nnews = 1", '"version" is 2, so a newer Parkour saved it'),
        ("version = 1", "", '"version" is missing'),
        ("version = 1", "version = true", '"version" is true'),
        ("height =", "hieght =", 'action 2 (Low True Vault): "hieght" is not a known key. Write'),
        ("height =", "Height = [0, 1]\nheight =", '"Height" is given again'),
        ("[0.5, 1.0]", "[1.5, 1.0]", '"height" runs from 1.5 down to 1'),
        ("[0.5, 1.0]", "[0,5, 1,0]", '"height" is [0, 5, 1, 0]. Give it as 2 numbers'),
        ("[0.5, 1.0]", "[0.5, 150]", '"height" goes above 100 m'),
        ("[0.5, 1.0]", "[0.5, nan]", '"height" is [0.5, NaN]'),
        ("[0.5, 1.0]", f"[0.5, {10**400}]", '"height" '),
        ("2.0", '"2.0"', 'clip 1: "speed" is "2.0". Give it as a number from 0.05 to 10'),
        ("2.0", "true", '"speed" is true'),
        ("2.0", "11", '"speed" is 11'),
        ("false", "0", '"turn_to_obstacle" is 0. Give it as true or false'),
        ("BEYOND", "OVER", '"finish" is "OVER". Give it as one of "ON_TOP", "BEYOND"'),
        ('"vault"', '"../vault"', '"built_in" is "../vault"'),
        ('built_in = "vault"', 'action = "Mine"', "this .blend has no such Action"),
        ('built_in = "vault",', "", '"built_in" is missing'),
        ("end = 0.4", "end = 0.1", 'window 1: "end" is 0.1'),
        ("[0.1, 1.0]", "[1, 0.1]", '"trim" runs from 1 to 0.1'),
        ("Low True Vault", "First", '"name" is also an earlier'),
        ("Low True Vault", "é" * 32, '"name" is 64 bytes long'),
        ('name = "Low True Vault"', "", 'action 2: "name" is missing'),
        ('"BEYOND"', "BEYOND", "Correct the line: finish = BEYOND"),
        ("[0.5, 1.0]", "[" * 5000, "nests its brackets or keys too deeply"),
        ("[{ limb", "[" + "{}, " * 32 + "{ limb", '"windows" has 33 entries'),
        ("quicker", "x" * 1_000_000, "over 1,000,000 bytes"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_whole_with_its_name_key_and_cause(rig, tmp_path, old, new, words):
    before, count = listed(rig), len(bpy.data.node_groups)
    with pytest.raises(api.ParkourError) as refusal:
        load_action_set(rig, written(tmp_path, SET.replace(old, new)))
    assert "set.toml" in str(refusal.value)
    assert words in str(refusal.value)
    assert (listed(rig), len(bpy.data.node_groups)) == (before, count)


def test_a_folder_a_missing_file_and_another_encoding_are_refused(rig, tmp_path):
    latin = written(tmp_path, SET.replace("First", "Höhe").encode("cp1252"))
    for path, words in (
        (tmp_path, "not a file"),
        (tmp_path / "no", "not a file"),
        (latin, "line 4"),
    ):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.parkour.actions_load(filepath=str(path))


@pytest.mark.smoke
def test_a_saved_set_gives_the_same_actions_in_another_file(rig, tmp_path):
    action = rig.parkour.actions[0].action
    action.name, action.blend_time, action.height_max = 'Mý "vault" \\ 跳', 1 / 3, 0
    action.clips[0].speed = 0  # the least that it can be
    action.clips[0].source, action.clips[0].built_in = "ACTION", ""
    action.clips[0].action = bpy.data.actions.new("Keyed")
    before, ids = listed(rig), [slot.action.action_id for slot in rig.parkour.actions]
    bpy.ops.parkour.actions_save(filepath=str(tmp_path / "mine.toml"))

    for each in list(bpy.data.node_groups):
        bpy.data.node_groups.remove(each)
    for _ in range(2):
        bpy.ops.parkour.actions_load(filepath=str(tmp_path / "mine.toml"))
    assert listed(rig) == before
    assert [slot.action.action_id for slot in rig.parkour.actions] == ids
    assert len(bpy.data.node_groups) == len(before)


def test_a_set_that_was_edited_as_text_updates_the_same_actions(rig, tmp_path):
    path, climb = tmp_path / "mine.toml", bpy.data.node_groups["ClimbUp"]
    bpy.ops.parkour.actions_save(filepath=str(path))
    names, known = bpy.data.node_groups.keys(), climb.action_id
    head, found, rest = path.read_text().partition('name = "ClimbUp"')
    path.write_text(head + found + rest.replace("2.5]", "2.75]", 1))
    bpy.ops.parkour.actions_load(filepath=str(path))
    assert (climb.height_max, climb.action_id) == (2.75, known)
    assert climb in [slot.action for slot in rig.parkour.actions]
    assert bpy.data.node_groups.keys() == names


def test_a_set_can_be_added_to_the_list(rig, tmp_path):
    before = listed(rig)
    bpy.ops.parkour.actions_load(filepath=str(written(tmp_path, SET)), replace=False)
    assert listed(rig)[:-2] == before


def test_a_save_that_fails_leaves_the_old_file(rig, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = written(tmp_path, SET)
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(api.ParkourError, match="No space left"):
        save_action_set(rig, path)
    monkeypatch.undo()
    bpy.ops.parkour.action_add()  # with no move chosen, which could not be loaded again
    with pytest.raises(api.ParkourError, match=r"action 2 \(Action\), clip 1"):
        save_action_set(rig, path)
    assert (path.read_text(), list(tmp_path.iterdir())) == (SET, [path])


def test_user_presets_are_saved_replaced_and_removed_by_name(rig, user_folder):
    for name in ("Studio", "studio"):
        bpy.ops.parkour.actions_preset_add(name=name)
    assert ACTION_SETS.users() == {"Studio": user_folder / "Studio.toml"}
    for name, words in (("Default", "comes with Parkour"), ("../up", "cannot name"), (" ", "name")):
        with pytest.raises(RuntimeError, match=words):
            bpy.ops.parkour.actions_preset_add(name=name)
    with pytest.raises(RuntimeError, match="not one of your presets"):
        bpy.ops.parkour.actions_preset_remove(name="default")
    bpy.ops.parkour.actions_preset_remove(name="STUDIO")
    assert not list(user_folder.iterdir())
