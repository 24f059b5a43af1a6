"""Keys, the mouse and real time become one input for each fixed step."""

import math
import random
from itertools import pairwise

import bpy
import pytest

from parkour_addon.core.sim.inputs import STEP, Inputs
from parkour_addon.ui.controls.bindings import DEFAULT_BINDINGS, PAD_BUTTONS, Control
from parkour_addon.ui.controls.feel import DEGREES_PER_PIXEL, Feel, past_dead_zone
from parkour_addon.ui.play.clock import StepClock
from parkour_addon.ui.play.player_input import PlayerInput


@pytest.fixture
def device():
    return PlayerInput(DEFAULT_BINDINGS, Feel())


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
        ("V", Inputs(switch_camera=True)),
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


def test_losing_focus_drops_held_keys_and_waiting_taps(device):
    device.press("W")
    device.inputs(1)
    device.press("SPACE")
    device.release_keyboard()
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
    assert set(keys) - PAD_BUTTONS.keys() <= set(
        bpy.types.Event.bl_rna.properties["type"].enum_items.keys()
    )


@pytest.mark.parametrize("dead_zone", [0.0, 0.15, 0.5])
@pytest.mark.parametrize("degrees", [0, 20, 45, 200])
def test_a_stick_keeps_its_direction_and_rises_from_its_dead_zone_to_full(dead_zone, degrees):
    x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    sticks = [past_dead_zone((x * n / 100, y * n / 100), dead_zone) for n in range(142)]
    pushes = [math.hypot(*stick) for stick in sticks]
    assert max(pushes[: round(dead_zone * 100) + 1]) < 1e-9
    assert all(-1e-9 < after - before < 0.09 for before, after in pairwise(pushes))
    assert pushes[100:] == pytest.approx([1] * 42)
    assert all(right * y == pytest.approx(up * x) for right, up in sticks)
