"""An SDL virtual pad drives a run, through the code that reads real ones."""

import math
import sys

import pytest
from mathutils import Vector

from parkour_addon.core.sim.inputs import Inputs
from parkour_addon.ui.controls import gamepad, sdl
from parkour_addon.ui.controls.bindings import PAD_BUTTONS, Control
from support.player import VirtualPad, add_box


@pytest.fixture
def plug_in():
    pads = []
    yield lambda: pads.append(VirtualPad()) or pads[-1]
    for pad in pads:
        pad.unplug()


@pytest.fixture
def pad(plug_in):
    return plug_in()


def view_angles(player):
    """Degrees to the right of +Y, and up."""
    ahead = player.frame.view.rotation @ Vector((0, 0, -1))
    return Vector((math.atan2(ahead.x, ahead.y), math.asin(ahead.z))) * math.degrees(1)


@pytest.mark.parametrize(
    ("stick", "velocity"),
    [
        ((0, 1), (0, 5)),
        ((0, 0.5), (0, 2.5)),
        ((-0.3, -0.4), (-1.5, -2)),
        ((1, 1), (5 / math.sqrt(2), 5 / math.sqrt(2))),
        ((0.1, 0.1), (0, 0)),
    ],
)
def test_the_left_stick_sets_direction_and_speed(pad, play, stick, velocity):
    player = play()
    pad.push("left", *stick)
    player.wait(0.75)
    assert player.frame.velocity.xy[:] == pytest.approx(velocity, abs=0.01)


@pytest.mark.smoke
def test_a_pad_vaults_and_is_unplugged_mid_run_with_nothing_stuck(pad, play):
    add_box((-2, 3, 0), (2, 3.2, 1))
    player = play()
    pad.push("left", 0, 1)
    pad.hold("a")
    player.wait(2)
    assert "exit:VaultOver" in player.events()
    pad.push("right", 1, 0)
    pad.hold("leftshoulder")
    player.wait(0.25)
    held = player.inputs[-1]
    assert (held.jump, held.shift, held.move[1], held.look[0] > 0) == (True, True, 1, True)

    pad.unplug()
    player.wait(1)
    assert player.inputs[-60:] == (Inputs(),) * 60
    assert player.frame.velocity.length < 0.01
    assert "disconnected" in player.session.readout.toast
    assert not player.session.hints().uses_pad
    player.run()
    assert player.frame.velocity.length == pytest.approx(5, abs=0.01)


def test_a_pad_can_be_plugged_in_again_and_again_during_a_run(plug_in, play):
    player = play()
    for _ in range(3):
        pad = plug_in()
        player.wait(0.25)
        assert player.session.readout.toast == "Virtual Controller connected"
        assert gamepad.connected_names() == ["Virtual Controller"]
        pad.push("left", 1, 0)
        player.wait(0.25)
        assert player.inputs[-1].move == (1, 0)
        pad.unplug()
        player.wait(0.25)
        assert player.inputs[-1] == Inputs()


def test_unplugging_one_pad_leaves_the_other_and_the_keyboard_held(plug_in, play):
    first, second, player = plug_in(), plug_in(), play()
    for pad in (first, second):
        pad.hold("leftshoulder")
    first.hold("b")
    player.session.press("F")
    second.push("left", 0, 1)
    player.wait(0.25)
    first.unplug()
    player.wait(0.25)
    assert player.inputs[-1] == Inputs(move=(0, 1), shift=True, drop=True)


@pytest.mark.parametrize(
    ("button", "field"),
    [
        ("a", "jump"),
        ("b", "drop"),
        ("x", "dodge"),
        ("y", "respawn"),
        ("rightstick", "switch_camera"),
    ],
)
def test_a_tap_between_two_draws_is_one_press(pad, play, button, field):
    player = play()
    pad.tap(button)
    player.wait(0.5)
    assert [inputs for inputs in player.inputs if inputs != Inputs()] == [Inputs(**{field: True})]


def test_presses_from_before_the_run_are_not_played(pad, play):
    play().session.close()
    pad.tap("back")
    assert play().session.way_out_chosen is None


def test_every_button_that_can_be_bound_is_heard(pad):
    pads = gamepad.Gamepads()
    pads.read()
    for button in PAD_BUTTONS:
        name = button.removeprefix("PAD_").lower()
        if name.endswith("trigger"):
            for amount in (0.3, 0.6, 0.45, 0.55, 0.4, 0):  # wavering is not a second press
                pad.pull(name, amount)
        else:
            pad.tap(name)
        assert pads.read().changes == [(button, True), (button, False)]
    pads.close()


@pytest.mark.parametrize("camera_inverts", [False, True])
@pytest.mark.parametrize(("invert_x", "invert_y"), [(False, False), (True, False), (False, True)])
def test_the_right_stick_turns_the_camera_with_an_inversion_of_its_own(
    pad, play, rig, controls, invert_x, invert_y, camera_inverts
):
    rig.parkour.camera_invert_x = rig.parkour.camera_invert_y = camera_inverts
    controls.pad_invert_x, controls.pad_invert_y = invert_x, invert_y
    controls.pad_look_speed = math.radians(100)
    player = play()
    before = view_angles(player)
    pad.push("right", 0.4, 0.3)
    player.wait(0.5)
    turn = (-20 if invert_x else 20, -15 if invert_y else 15)
    assert (view_angles(player) - before)[:] == pytest.approx(turn, abs=0.1)


def test_each_stick_has_its_own_dead_zone(pad, play, controls):
    controls.move_dead_zone, controls.look_dead_zone = 0.05, 0.4
    player = play()
    pad.push("left", 0, 0.12)
    pad.push("right", 0.35, 0)
    player.wait(0.25)
    assert player.inputs[-1].move == pytest.approx((0, 0.12), abs=1e-3)
    assert player.inputs[-1].look == (0, 0)


def test_hints_follow_the_device_used_last_and_a_rebound_button(pad, play, controls):
    controls.jump_button = "PAD_RIGHTTRIGGER"
    player = play()

    def hints():
        player.wait(0.25)
        return {hint.label: hint.keys for hint in player.session.hints().status_bar()}

    pad.push("left", 0.05, 0)  # drift
    assert hints()["Jump"] == "Space"
    pad.pull("righttrigger", 1)
    assert hints().items() >= {("Jump", "RT"), ("Leave", "Back / Esc"), ("Bake", "Enter")}
    assert player.inputs[-1].jump
    player.tap("W")
    assert hints()["Move"] == "WASD"
    pad.tap("back")
    player.wait(0.25)
    assert player.session.way_out_chosen is Control.LEAVE


@pytest.mark.parametrize(
    ("module", "cause"), [(None, "not installed"), ("raise OSError('bad ELF')", "bad ELF")]
)
def test_without_sdl_the_keyboard_works_and_the_cause_is_named(
    play, monkeypatch, tmp_path, module, cause
):
    sdl.unload()
    monkeypatch.setitem(sys.modules, "sdl2", None)
    if module:
        del sys.modules["sdl2"]
        (tmp_path / "sdl2.py").write_text(module)
        monkeypatch.syspath_prepend(tmp_path)
    try:
        player = play()
        player.run()
        assert player.frame.position.y > 4
        assert cause in sdl.load().problem
        assert gamepad.connected_names() == []
    finally:
        sdl.unload()
