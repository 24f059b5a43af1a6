"""The buttons of the sidebar and the Add menu, pressed without a window."""

import bpy
import pytest

import parkour_addon
from parkour_addon import api
from support.play_state import handler_counts

ops = bpy.ops.parkour
LIST_OPERATORS = ["action_add", "action_duplicate", "action_remove", "action_move"]
NOTHING_TO_UNDO = {
    *("review_clips", "cancel_review", "preview_clip"),
    # They only call other operators, which take their own steps.
    *("offer_character", "offer_setup", "play_from_here", "resume", "take_over"),
    # It follows an edit, and undoing that edit starts it again.
    "update_routes",
    # They change files or the preferences.
    *("actions_preset_add", "actions_preset_remove", "actions_save", "export_json"),
    *("export_gltf", "clear_key", "edit_controls", "reset_controls"),
    # They only show or select something.
    *("action_select", "climb_check", "climb_hover", "climb_leave", "hold_cursor"),
    *("check_level", "clear_check", "preview", "preview_end", "preview_view", "show_frame"),
}
PART_OPERATORS = ["clip_add", "clip_remove", "clip_move", "window_add", "window_remove"]


@pytest.fixture
def character():
    return api.add_character().parkour


def names(character):
    return [slot.action.name for slot in character.actions]


def registered_names():
    return sorted(name for name in dir(bpy.types) if "parkour" in name.lower())


@pytest.mark.smoke
def test_disabling_leaves_nothing_behind_and_enabling_brings_it_all_back():
    def snapshot():
        menu = [entry.__module__ for entry in bpy.types.VIEW3D_MT_add._dyn_ui_initialize()]
        return registered_names(), dir(ops), menu, handler_counts()

    enabled = snapshot()
    assert "PARKOUR_PT_play" in registered_names()
    parkour_addon.unregister()
    try:
        types, operators, menu, _ = snapshot()
        assert (types, operators) == ([], [])
        assert not [module for module in menu if "parkour" in module]
        assert not hasattr(bpy.context.window_manager, "parkour")
    finally:
        parkour_addon.register()
    assert snapshot() == enabled


@pytest.mark.smoke
def test_the_add_menu_puts_a_character_and_the_course_at_the_cursor(empty_scene):
    ops.add_demo_course()
    at_origin = [obj.location.copy() for obj in empty_scene.collection.children[0].objects]
    empty_scene.cursor.location = (3, -4, 5)
    ops.add_demo_course()
    ops.add_character()
    moved = empty_scene.collection.children[1].objects
    for before, obj in zip(at_origin, moved, strict=True):
        assert (obj.location - before)[:] == pytest.approx((3, -4, 5), abs=1e-4)
    rig = bpy.context.view_layer.objects.active
    assert rig.parkour.is_character
    assert rig.location[:] == (3, -4, 5)
    assert bpy.context.selected_objects == [rig]


@pytest.mark.smoke
@pytest.mark.parametrize("how", ["EXEC_DEFAULT", "INVOKE_DEFAULT"])
def test_play_in_the_background_names_the_alternative(character, how):
    with pytest.raises(RuntimeError, match=r"needs a window.*api\.Simulation"):
        ops.play(how)


def test_every_operator_has_a_tooltip_and_an_undo_step():
    assert [name for name in dir(ops) if not getattr(ops, name).get_rna_type().description] == []
    without_undo = {name for name in dir(ops) if "UNDO" not in getattr(ops, name).bl_options}
    assert without_undo == NOTHING_TO_UNDO


@pytest.mark.parametrize("name", [*LIST_OPERATORS, "actions_restore"])
def test_list_buttons_say_that_there_is_no_character(name):
    with pytest.raises(RuntimeError, match="no character"):
        getattr(ops, name)()


@pytest.mark.parametrize("name", LIST_OPERATORS[1:] + PART_OPERATORS)
def test_buttons_say_that_no_action_is_selected(character, name):
    character.actions.clear()
    with pytest.raises(RuntimeError, match="Select an action"):
        getattr(ops, name)()


@pytest.mark.parametrize("name", ["play", "add_character", "add_demo_course"])
def test_buttons_say_that_edit_mode_is_in_the_way(name):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    with pytest.raises(RuntimeError, match="Switch to Object Mode"):
        getattr(ops, name)()


def test_a_linked_action_says_why_it_cannot_change_and_its_copy_can(character, tmp_path):
    path = str(tmp_path / "moves.blend")
    bpy.data.libraries.write(path, {character.actions[0].action})
    with bpy.data.libraries.load(path, link=True) as (available, linked):
        linked.node_groups = available.node_groups
    character.actions[0].action = linked.node_groups[0]
    with pytest.raises(RuntimeError, match="linked from another file"):
        ops.clip_add()
    ops.action_duplicate()
    assert ops.clip_add() == {"FINISHED"}


@pytest.mark.smoke
def test_a_duplicate_is_independent_and_sits_below_its_original(character):
    original = character.actions[0].action
    original_id, speed = original.action_id, original.clips[0].speed
    ops.action_duplicate()
    duplicate = character.actions[1].action
    assert character.active_action_index == 1
    assert (duplicate.obstacle_tag, len(duplicate.windows)) == (
        original.obstacle_tag,
        len(original.windows),
    )
    assert duplicate.use_fake_user
    duplicate.clips[0].speed = speed + 1
    assert original.clips[0].speed == speed
    assert original.action_id == original_id != duplicate.action_id


def test_add_move_and_remove_keep_the_selection_on_the_action(character):
    first, *rest = names(character)
    ops.action_add()
    assert names(character) == [first, "Action", *rest]
    ops.action_move(direction="UP")
    assert ops.action_move(direction="UP") == {"CANCELLED"}
    assert names(character) == ["Action", first, *rest]
    while ops.action_move(direction="DOWN") == {"FINISHED"}:
        pass
    assert names(character) == [first, *rest, "Action"]
    ops.action_remove()
    assert names(character) == [first, *rest]
    assert character.active_action_index == len(rest)


def test_an_action_can_be_added_to_an_empty_list(character):
    while character.actions:
        ops.action_remove()
    ops.action_add()
    assert (names(character), character.active_action_index) == (["Action"], 0)


def test_restoring_brings_the_defaults_back_and_keeps_edited_actions_in_the_file(character):
    bands = [(slot.action.height_min, slot.action.height_max) for slot in character.actions]
    edited = character.actions[0].action
    edited.height_max = 9.0
    ops.action_move(direction="DOWN")
    ops.action_add()
    ops.actions_restore()
    assert [(slot.action.height_min, slot.action.height_max) for slot in character.actions] == bands
    assert edited.height_max == 9.0


def test_clips_and_windows_are_added_moved_and_removed(character):
    ops.action_add()
    action = character.actions[character.active_action_index].action
    ops.clip_add()
    action.clips[0].built_in, action.clips[1].built_in = "first", "second"
    ops.clip_move(index=1, direction="UP")
    assert [clip.built_in for clip in action.clips] == ["second", "first"]
    assert ops.clip_move(index=2, direction="UP") == {"CANCELLED"}
    ops.clip_remove(index=0)
    assert [clip.built_in for clip in action.clips] == ["first"]

    ops.window_add()
    ops.window_add()
    action.windows[0].limb = "left_foot"
    ops.window_remove(index=1)
    assert [window.limb for window in action.windows] == ["left_foot"]
    with pytest.raises(RuntimeError, match="only 1"):
        ops.window_remove(index=1)
