"""A library override of a character, which is how studios share one."""

import bpy
import pytest
from buttons import furnished
from situations import all_overridden

from parkour_addon import api
from parkour_addon.scene.actions.sets import load_action_set
from parkour_addon.scene.takes.store import keep_take
from support.studio import Studio
from support.take_runs import record
from support.whole_file import differences, stored_values, whole_file


def reopened(studio):
    path = str(studio.folder / "shot.blend")
    for _ in range(2):  # each save compares the override with its library afresh
        bpy.ops.wm.save_as_mainfile(filepath=path)
        bpy.ops.wm.open_mainfile(filepath=path, load_ui=False)
    studio.rig = bpy.context.scene.objects["Mannequin"]
    return stored_values(studio.rig)


@pytest.mark.smoke
def test_a_plain_rig_can_be_set_up_in_its_override(tmp_path):
    def with_a_plain_rig(folder):
        studio = Studio(folder)
        studio.rig.property_unset("parkour")
        return studio

    studio = all_overridden(tmp_path, with_a_plain_rig)
    assert not studio.rig.parkour.is_character
    stored = stored_values(api.setup_character(studio.rig))
    assert reopened(studio) == stored
    studio.simulate()


@pytest.mark.smoke
def test_edits_to_an_overridden_character_are_saved(tmp_path):
    studio = all_overridden(tmp_path)
    character = studio.rig.parkour
    count, take = len(character.actions), record(studio.rig, steps=2)
    bpy.ops.parkour.swap_sides()
    bpy.ops.parkour.actions_restore()
    assert [slot.action.library for slot in character.actions] == [None] * count
    api.apply_profile(studio.rig, "Souls")
    character.metric_jump_height = 1.5
    for _ in range(4):
        bpy.ops.parkour.action_duplicate()
        studio.rig.parkour_clips.offer(bpy.data.actions.new("Clip"))
        keep_take(studio.rig, take, "Take")
    stored = stored_values(studio.rig)
    assert reopened(studio) == stored
    assert api.bone_map(studio.rig)["left_hand"] == "right_hand"


@pytest.mark.smoke
def test_links_added_to_an_overridden_point_are_saved(tmp_path):
    studio = all_overridden(tmp_path, furnished)
    first, *others = sorted(studio.wall.children, key=lambda point: point.name)
    for other in others[4:9]:
        api.link(first, other, two_way=False)
    name, stored = first.name, stored_values(first)
    reopened(studio)
    assert stored_values(bpy.context.scene.objects[name]) == stored


def test_what_an_override_cannot_do_is_explained(tmp_path):
    rig = all_overridden(tmp_path).rig
    (tmp_path / "one.toml").write_text('version = 1\naction = [{ name = "Only" }]')
    before = whole_file()
    with pytest.raises(RuntimeError, match="comes from a library"):
        bpy.ops.parkour.action_remove()
    with pytest.raises(RuntimeError, match="comes from a library"):
        bpy.ops.parkour.action_move(direction="DOWN")
    with pytest.raises(api.ParkourError, match="cannot shorten"):
        load_action_set(rig, tmp_path / "one.toml")
    rig.override_library.is_system_override = True
    with pytest.raises(api.ParkourError, match="not editable"):
        api.apply_profile(rig, "Souls")
    assert differences(before) == []
