"""Gaps in the height bands, and actions that can never win."""

import math

import pytest

from parkour_addon import api
from parkour_addon.core.analysis.bands import Gap, gaps, shadowed_actions
from parkour_addon.core.sim.actions import Band, Conditions, Finish
from parkour_addon.core.sim.settings import Settings
from parkour_addon.ui.editor.chart import shadowing_by_row
from support.blockout import block, character, floor

SETTINGS = Settings()


def over(name, low, high, **more):
    return Conditions(name, "OBSTACLE", Band(low, high), **more)


def test_gaps_are_the_heights_that_a_plain_block_gets_no_action_at():
    actions = [
        over("Step", 0.4, 0.8),
        over("Vault", 1.0, 1.2, tag="Fence"),
        over("Lost", 0.0, 3.0, has_clip=False),
        over("Climb", 1.5, 2.0),
        over("High", 2.001, 2.5),
    ]
    assert gaps(actions, "OBSTACLE", SETTINGS) == [
        Gap(Band(0.3, 0.4), False),
        Gap(Band(0.8, 1.0), False),
        Gap(Band(1.0, 1.2), True),
        Gap(Band(1.2, 1.5), False),
    ]
    drop = Conditions("Drop", "DROP", Band(0.0, 2.0), tag="ignored")
    assert gaps([drop], "DROP", SETTINGS) == [Gap(Band(2.0, math.inf), False)]


@pytest.mark.parametrize(
    ("last", "never_wins", "words"),
    [
        (over("X", 0.1, 1.5), True, "beaten by Low and High"),
        (over("X", 1.2, 1.2, tag="Fence"), True, "beaten by High"),
        (over("X", 0.5, 0.9, finish=Finish.BEYOND, depth=Band(0.6, 2)), False, "no room for Low"),
        (over("X", 0.0, 0.3), True, "up to 0.30 m are walked"),
        (over("X", 3.0, 2.0), True, "Min Height is above"),
        (over("X", 3.0, 4.0, depth=Band(0.0, 0.3)), True, "needs a depth of 0.50"),
        (over("X", 3.0, 4.0, has_clip=False), True, "clip is missing"),
        (over("X", 1.6, 2.0, tag=" crate"), True, "beaten by Crate"),
        (Conditions("X", "MOUNT", Band(5, 9)), True, "beaten by Mount"),
        (over("X", 1.0, 1.6), None, ""),
        (over("X", 0.5, 0.9, finish=Finish.BEYOND), None, ""),  # it has the thin ones to itself
        (Conditions("X", "DROP"), None, ""),
    ],
)
def test_an_action_is_flagged_only_if_nothing_is_left_for_it(last, never_wins, words):
    earlier = [
        over("Low", 0.3, 1.0),
        over("High", 1.0, 1.5),
        over("Crate", 1.5, 2.0, tag="Crate"),
        Conditions("Mount", "MOUNT", Band(0, 1)),
    ]
    *others, found = shadowed_actions([*earlier, last], SETTINGS)
    assert not any(others)
    assert (found and found.never_wins) == never_wins
    assert found is None or words in found.reason


def test_the_chart_agrees_with_the_controller():
    floor()
    block((-2, 2), (0, 3), (0, 1.2))
    rig = character((0, -0.5, 0))
    assert not any(shadowing_by_row(rig.parkour).values())
    names = [slot.action.name for slot in rig.parkour.actions]
    rig.parkour.actions[names.index("StepUp")].action.height_max = 1.5
    flagged = [names[row] for row, found in shadowing_by_row(rig.parkour).items() if found]
    assert flagged == ["JumpUp"]
    with api.Simulation(rig) as sim:
        assert sim.step(jump=True).action == "StepUp"
