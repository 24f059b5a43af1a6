"""The action editor's menus, its family filter and its selected rows, without a window."""

import bpy
import pytest

from parkour_addon import api
from parkour_addon.core.moves import MOVES
from parkour_addon.core.preset_files import preset_names
from parkour_addon.core.sim.move import TriggerFamily
from parkour_addon.scene.data.parkour_action import ParkourAction
from parkour_addon.ui.editor.clip_names import clip_columns
from parkour_addon.ui.editor.clips_page import label_of
from parkour_addon.ui.editor.tab import editor_state, shown_rows

ops = bpy.ops.parkour


@pytest.fixture
def character():
    yield api.add_character().parkour
    state = editor_state()
    state.family, state.clip_index, state.window_index = "ALL", 0, 0


def listed(character):
    return [character.actions[row].action.name for row in sorted(shown_rows(character))]


def selected(character):
    return character.actions[character.active_action_index].action


def select(character, name):
    character.active_action_index = [row.action.name for row in character.actions].index(name)
    return selected(character)


@pytest.mark.smoke
def test_the_trigger_menu_has_every_trigger_once_under_its_familys_heading():
    columns = {}
    for item in ParkourAction.bl_rna.properties["trigger"].enum_items_static_ui:
        if item.identifier:
            columns[next(reversed(columns))].append(item.identifier)
        else:
            columns[item.name] = []
    assert list(columns) == [family.value for family in TriggerFamily]
    assert sorted(trigger for column in columns.values() for trigger in column) == sorted(MOVES)
    assert columns["Walls"] == ["WALL_JUMP", "WALL_RUN", "WALL_RUN_UP"]
    assert all(0 < len(column) <= 8 for column in columns.values())


def test_every_built_in_clip_is_in_the_menu_once_with_a_name_of_its_own():
    entries = [entry for column in clip_columns().values() for entry in column.items()]
    assert sorted(clip for clip, _ in entries) == preset_names("moves")
    assert len({name.label for _, name in entries}) == len(entries)


@pytest.mark.smoke
def test_a_clip_is_chosen_by_its_readable_name_and_stored_by_its_file_name(character):
    clip = select(character, "ClimbUp").clips[1]
    assert label_of(clip) == "High Reach"
    clip.source = "ACTION"
    assert label_of(clip) == ""
    ops.clip_choose(index=1, clip="kong")
    assert (clip.source, clip.built_in, label_of(clip)) == ("BUILT_IN", "kong", "Kong Vault")
    for arguments, words in (({"clip": "moonwalk"}, "no built-in move"), ({"index": 3}, "only 3")):
        with pytest.raises(RuntimeError, match=words):
            ops.clip_choose(**{"index": 1, **arguments})
    assert clip.built_in == "kong"
    clip.built_in = "moonwalk"
    assert label_of(clip) == "Unknown: moonwalk"


def test_a_family_lists_its_actions_and_the_buttons_work_within_it(character):
    assert len(listed(character)) == len(character.actions)
    editor_state().family = "RAILS"
    assert listed(character) == ["Ladder", "Pipe", "Bar", "ZipLine", "Rope"]
    assert selected(character).name == "Ladder"
    assert ops.action_move(direction="UP") == {"CANCELLED"}

    ops.action_add()
    assert selected(character).trigger == "CLIMB_LADDER"
    selected(character).trigger = "ROLL"
    assert "Action" in listed(character)
    select(character, "Ladder")
    assert "Action" not in listed(character)
    ops.action_move(direction="DOWN")  # past the hidden row too
    assert listed(character)[:2] == ["Pipe", "Ladder"]
    assert selected(character).name == "Ladder"

    editor_state().family = "OBSTACLES"
    ops.action_add()
    assert selected(character).trigger == "OBSTACLE"


@pytest.mark.smoke
def test_the_selected_clip_and_window_follow_the_buttons_and_stay_within_the_list(character):
    state, action = editor_state(), select(character, "ClimbUp")
    ops.clip_add()
    assert state.clip_index == 3
    ops.clip_move(index=3, direction="UP")
    assert (state.clip_index, action.clips[2].built_in) == (2, "")
    ops.window_add()
    assert state.window_index == 1
    ops.window_remove(index=1)
    assert state.window_index == 0
    select(character, "StepUp")
    assert state.clip_index == 0
