"""Rebinding keys, in a package that has no entry in the preferences."""

import runpy
from pathlib import Path

import bpy
import pytest

from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.ui.controls import preferences
from parkour_addon.ui.controls.bindings import DEFAULT_BINDINGS, Control


def hints_of(player):
    return {hint.label: hint.keys for hint in player.session.hints().status_bar()}


@pytest.mark.smoke
def test_the_defaults_are_stored_and_every_key_is_hinted(play, controls):
    assert not preferences.has_preferences()
    assert preferences.wanted_bindings() == DEFAULT_BINDINGS
    assert (
        " ".join(hints_of(play()).values()) == "Esc Enter WASD Mouse Space F C Ctrl Shift R V P T O"
    )


@pytest.mark.parametrize("layout", ["ESDF", "ZQSD", "WASD"])
def test_play_and_its_hints_follow_a_layout(play, controls, layout):
    controls.jump_key = "J"
    bpy.ops.parkour.reset_controls(to=layout)
    player = play()
    for key, move in zip(layout, [(0, 1), (-1, 0), (0, -1), (1, 0)], strict=True):
        player.session.press(key)
        player.wait(0.25)
        player.session.release(key)
        assert player.inputs[-1] == Inputs(move=move)
    assert hints_of(player).items() >= {("Move", layout), ("Leave", "Esc"), ("Jump", "Space")}
    assert (f"{layout} + Space", "Hop") in player.session.hints().for_moves("HANG")
    assert player.session.new_notices() == ()


def test_a_conflict_is_named_and_the_key_does_one_thing(play, controls):
    controls.right_key = "F"
    player = play()
    assert player.session.new_notices() == ("F is set for Right and Drop. Only Right gets it",)
    player.session.press("F")
    player.wait(0.25)
    assert player.inputs[-1] == Inputs(move=(1, 0))
    assert "Drop" not in hints_of(player)


@pytest.mark.parametrize(
    ("leave", "key", "keycap"),
    [("TAB", "TAB", "Tab"), ("W", "W", "W"), ("NONE", "ESC", "Esc"), ("MOUSEMOVE", "ESC", "Esc")],
)
def test_there_is_always_a_way_out_and_it_is_shown(play, controls, leave, key, keycap):
    controls.leave_key, controls.jump_key = leave, "ESC"
    player = play()
    assert player.session.hints().way_out()[0] == (keycap, "Leave")
    player.tap(key)
    assert player.session.way_out_chosen is Control.LEAVE


def test_clearing_a_key_leaves_the_other_and_the_two_resets_are_separate(play, controls):
    controls.jump_button, controls.move_dead_zone = "PAD_RIGHTSHOULDER", 0.3
    bpy.ops.parkour.clear_key(slot="forward_key")
    assert hints_of(play())["Move"] == "↑ASD"
    assert controls.format_version == 1
    bpy.ops.parkour.reset_controls(to="ZQSD")
    assert controls.jump_button == "PAD_RIGHTSHOULDER"
    bpy.ops.parkour.reset_controls(to="GAMEPAD")
    assert (controls.forward_key, controls.jump_button) == ("Z", "PAD_A")
    assert controls.move_dead_zone == pytest.approx(0.15)


def test_the_shift_hint_says_what_shift_does(play, rig):
    rig.parkour.shift_runs = True
    assert hints_of(play())["Run"] == "Shift"


@pytest.mark.smoke
@pytest.mark.parametrize("name", ["blender_default", "industry_compatible_data"])
def test_the_shortcuts_are_free_in_blenders_own_keymaps(name):
    folder = Path(bpy.utils.system_resource("SCRIPTS", path="presets/keyconfig/keymap_data"))
    data = runpy.run_path(str(folder / f"{name}.py"))
    near = ("Window", "Screen", "Frames", "3D View", "3D View Generic", "Object Mode", "Pose")
    theirs = {
        (event["type"], *(bool(event.get(key)) for key in ("ctrl", "shift", "alt")))
        for keymap, _, content in data["generate_keymaps"](data["Params"]())
        for _, event, _ in content["items"]
        if keymap in near
    }
    items = bpy.context.window_manager.keyconfigs.addon.keymaps["3D View"].keymap_items
    ours = {(e.type, e.ctrl, e.shift, e.alt) for e in items if e.idname.startswith("parkour.")}
    assert len(ours) == 2 and len(theirs) > 100
    assert not ours & theirs
