"""What the check says about doors and vents."""

import bpy
import pytest

from parkour_addon import api
from support.blockout import block, character, turn, turned
from support.low_places import exported_links


def wall_with_an_opening(width, height, depth, degrees=0):
    block((-4, 4), (-4, 12), (-1, 0), "Floor")
    block((-9, -width / 2), (4, 4 + depth), (0, 6), "Jamb")
    block((width / 2, 9), (4, 4 + depth), (0, 6), "Jamb")
    block((-width / 2, width / 2), (4, 4 + depth), (height, 6), "Lintel")
    turn(list(bpy.data.objects), degrees)
    return character(degrees=degrees), turned((0, 11, 0), degrees)


@pytest.mark.parametrize("degrees", [0, 20])
@pytest.mark.parametrize(
    ("width", "height", "depth"), [(0.6, 2.1, 0.2), (0.9, 0.9, 3), (0.9, 1.15, 3), (2, 1.18, 4)]
)
def test_an_opening_that_the_body_fits_is_gone_through(width, height, depth, degrees):
    rig, goal = wall_with_an_opening(width, height, depth, degrees)
    report = api.check_level(rig)
    assert not [each for each in report.findings if each.kind == "CLOSE_CALL"]
    assert (report.take_to(goal).frames[-1].position - goal).length < 0.3


@pytest.mark.parametrize(
    ("width", "height", "depth", "words"),
    [
        (0.45, 2.1, 0.2, "is 9 cm too narrow for the body"),
        (0.9, 0.78, 3, "'Lintel' is 2 cm too low underneath for Slide"),
    ],
)
def test_an_opening_that_is_just_too_small_is_blamed(width, height, depth, words):
    rig, goal = wall_with_an_opening(width, height, depth)
    report = api.check_level(rig, goals=[goal])
    assert report.goals[0].verdict == "OUT_OF_REACH"
    assert words in report.findings[0].text


def test_a_run_that_only_brushes_an_overhang_is_no_exported_link(tmp_path):
    block((-4, 4), (-4, 8), (-1, 0))
    block((1.4, 3), (2, 5), (0, 4.5))
    block((0.5, 1.4), (2, 5), (0.9, 4.5))
    turn(list(bpy.data.objects), 21)
    character()
    assert exported_links(tmp_path, "") == []


def test_a_goal_on_deadly_ground_is_told_so():
    block((-2, 2), (-2, 2), (-1, 0))
    api.set_tag(block((-2, 2), (2, 6), (-1, 0)), "Kill")
    (finding,) = api.check_level(character(), goals=[(0, 4, 0)]).findings
    assert finding.kind == "GOAL_MISPLACED"
    assert "has the tag Kill" in finding.text
