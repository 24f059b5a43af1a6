"""Keys, the mouse and real time become one input for each fixed step."""

import random
from itertools import pairwise

import bpy
import pytest

from parkour_addon.core.character.inputs import STEP, Inputs
from parkour_addon.ui.play.bindings import DEFAULT_BINDINGS, Control, all_hints, exit_hints
from parkour_addon.ui.play.clock import StepClock
from parkour_addon.ui.play.keyboard_mouse import DEGREES_PER_PIXEL, KeyboardAndMouse


@pytest.fixture
def device():
    return KeyboardAndMouse(DEFAULT_BINDINGS)


def presses(held):
    return sum(now and not before for before, now in pairwise([False, *held]))


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("W", Inputs(move=(0, 1))),
        ("S A", Inputs(move=(-1, -1))),
        ("UP_ARROW RIGHT_ARROW", Inputs(move=(1, 1))),
        ("DOWN_ARROW LEFT_ARROW", Inputs(move=(-1, -1))),
        ("W UP_ARROW D", Inputs(move=(1, 1))),
        ("A D", Inputs()),
        ("SPACE", Inputs(jump=True)),
        ("F", Inputs(drop=True)),
        ("C", Inputs(dodge=True)),
        ("LEFT_SHIFT", Inputs(shift=True)),
        ("RIGHT_SHIFT", Inputs(shift=True)),
        ("R", Inputs(respawn=True)),
        ("X", Inputs()),
    ],
)
def test_keys_count_for_as_long_as_they_are_held(device, keys, expected):
    for key in keys.split():
        device.press(key)
    assert device.inputs(3) == [expected] * 3
    for key in keys.split():
        device.release(key)
    assert device.inputs(1) == [Inputs()]


def test_a_control_is_held_until_its_last_key_is_released(device):
    device.press("W")
    device.press("UP_ARROW")
    device.inputs(1)
    device.release("W")
    assert device.inputs(1) == [Inputs(move=(0, 1))]


@pytest.mark.parametrize("taps", [1, 2, 5])
@pytest.mark.parametrize("steps_per_draw", [1, 2, 15])
def test_every_tap_between_two_draws_is_one_press(device, taps, steps_per_draw):
    for _ in range(taps):
        device.press("SPACE")
        device.release("SPACE")
    assert device.inputs(0) == []
    held = [step.jump for _ in range(12) for step in device.inputs(steps_per_draw)]
    assert presses(held) == taps
    assert not held[-1]


def test_letting_go_and_pressing_again_between_two_draws_is_a_fresh_press(device):
    device.press("SPACE")
    device.inputs(1)
    device.release("SPACE")
    device.press("SPACE")
    assert [step.jump for step in device.inputs(3)] == [False, True, True]


def test_auto_repeat_is_not_a_fresh_press(device):
    held = []
    for _ in range(5):
        device.press("SPACE")
        held += [step.jump for step in device.inputs(2)]
    assert held == [True] * 10


def test_releasing_all_drops_held_keys_and_waiting_taps(device):
    device.press("W")
    device.inputs(1)
    device.press("SPACE")
    device.release_all()
    assert device.inputs(2) == [Inputs()] * 2


def test_mouse_travel_is_shared_between_steps_and_used_once(device):
    device.move_mouse(30, -10)
    device.inputs(0)
    device.move_mouse(10, -10)
    share = pytest.approx((10 * DEGREES_PER_PIXEL, -5 * DEGREES_PER_PIXEL))
    assert [step.look for step in device.inputs(4)] == [share] * 4
    assert device.inputs(1) == [Inputs()]


@pytest.mark.parametrize("draws_per_second", [4, 24, 60, 144, 1000])
def test_there_are_sixty_steps_a_second_at_any_drawing_rate(draws_per_second):
    clock = StepClock()
    assert clock.steps_due(500.0) == 1
    times = (500.0 + draw / draws_per_second for draw in range(1, 10 * draws_per_second + 1))
    assert sum(map(clock.steps_due, times)) == 600


def test_a_jittery_sixty_hertz_display_gets_one_step_a_draw():
    clock, jitter = StepClock(), random.Random(1)
    times = [draw * STEP + jitter.uniform(-0.003, 0.003) for draw in range(300)]
    assert set(map(clock.steps_due, times)) == {1}


def test_a_stall_is_caught_up_by_half_a_second_and_the_rest_is_dropped():
    clock = StepClock()
    clock.steps_due(0.0)
    assert clock.steps_due(20.0) == 30
    assert clock.steps_due(20.0 + STEP) == 1


@pytest.mark.smoke
def test_each_key_is_a_blender_event_and_has_one_job():
    keys = [key for control in Control for key in DEFAULT_BINDINGS[control]]
    assert len(keys) == len(set(keys))
    assert set(keys) <= set(bpy.types.Event.bl_rna.properties["type"].enum_items.keys())


@pytest.mark.smoke
def test_hints_name_only_keys_that_do_something():
    hinted = [hint.keys for hint in all_hints(DEFAULT_BINDINGS)]
    assert hinted == ["Esc", "Enter", "WASD", "Mouse", "Space", "F", "Shift", "R", "O"]


def test_input_and_hints_follow_the_table():
    changes = {Control.FORWARD: ("Z",), Control.LEFT: ("Q",), Control.LEAVE: ("TAB",)}
    bindings = {**DEFAULT_BINDINGS, **changes}
    device = KeyboardAndMouse(bindings)
    device.press("Z")
    device.press("A")
    assert device.inputs(1) == [Inputs(move=(0, 1))]
    assert ("ZQSD", "Move") in all_hints(bindings)
    assert ("Tab", "Leave") in exit_hints(bindings)
