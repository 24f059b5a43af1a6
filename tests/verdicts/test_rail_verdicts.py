"""The check on levels with rails: against a player, after edits, and in what it says."""

import json
import re
from itertools import groupby

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.check_levels import all_that_is_said, nothing_cached
from support.judge import AT_THE_GOAL, judge, route_miss
from support.level_player import fresh_controller
from support.low_places import export_json
from support.rail_levels import RailLevel
from support.scene_parts import add_box


def without_a_floor():
    level = RailLevel()
    bpy.data.objects.remove(level.solids.pop())
    level.block((-2, 2), (-4, 0), (-1, 0))
    return level


def a_swing(far, rise):
    level = without_a_floor()
    level.bar(3.0, 2.5)
    level.block((-2, 2), (3.0 + far, 6.0 + far), (rise - 1, rise))
    return level.finish(), Vector((0, 4.5 + far, rise))


@pytest.mark.slow
def test_no_verdict_is_wrong_on_seeded_levels_with_rails():
    goals = [goal for seed in (2, 3, 5, 7, 8, 13, 14) for goal in judge(seed, has_rails=True)]
    wrong = [str(goal) for goal in goals if goal.faults]
    assert not wrong, "\n".join(wrong)
    ways = " ".join(goal.way for goal in goals if goal.way)
    assert not [kind for kind in ("Ladder", "Pipe", "Bar", "Zip") if kind not in ways]
    assert any(goal.verdict == "OUT_OF_REACH" for goal in goals)


def test_a_landing_that_only_a_pumped_swing_gets_to_has_a_route():
    rig, goal = a_swing(4.9, -3.5)
    assert api.check_level(rig, goals=[goal]).goals[0].verdict == "REACHED"
    assert route_miss(rig, fresh_controller(rig), goal) <= AT_THE_GOAL


def test_a_landing_too_far_from_a_bar_is_refused_with_numbers():
    rig, goal = a_swing(4.9, 0.8)
    report = api.check_level(rig, goals=[goal])
    assert report.goals[0].verdict == "OUT_OF_REACH"
    said = " ".join(finding.text for finding in report.findings)
    assert re.search(r"4\.90 m from '[^']*Bar'; a jump from a swing allows 4\.00", said), said


def test_a_ladder_that_starts_too_high_is_refused_with_numbers():
    level = without_a_floor()
    level.house(9.0)
    level.ladder(9.0, foot=3.6)
    report = api.check_level(level.finish(), goals=[(0, 1.5, 9)])
    assert report.goals[0].verdict == "OUT_OF_REACH"
    said = " ".join(finding.text for finding in report.findings)
    assert re.search(r"Ladder' can be held \d\.\d\d m up; a grab allows", said), said


def test_after_each_edit_near_rails_the_check_equals_a_fresh_one():
    level = without_a_floor()
    level.house(9.0)
    level.ladder(9.0)
    cable = level.rail("ZIP_LINE", (0, 2.2, 11.3), (0, 20, 8), 0.015)
    level.block((-2, 2), (17, 23), (4, 5))
    rig, crate = level.finish(), add_box("Crate", (0, 0, 0), (1.6, 1.6, 1))
    goals, verdicts = [(0, 1, 9), (0, 20, 5)], []
    edits = (
        lambda: setattr(crate, "location", (0, -3, 0.5)),
        lambda: setattr(crate, "location", (0, -0.8, 6)),  # across the ladder
        lambda: setattr(crate, "location", (0, 11, 8.7)),  # across the zip line
        lambda: setattr(crate, "location", (0, -3, 0.5)),
        lambda: api.add_climb_point((2, 0, 2.4), (0, -1, 0)),  # the stations get other numbers
        lambda: setattr(cable, "location", cable.location + Vector((9, 0, 0))),
    )
    for number, edit in enumerate(edits):
        edit()
        bpy.context.view_layer.update()
        live = all_that_is_said(api.check_level(rig, goals=goals))
        with nothing_cached():
            assert live == all_that_is_said(api.check_level(rig, goals=goals)), number
        verdicts.append(live[2].count("REACHED"))
    assert [count for count, _ in groupby(verdicts)] == [2, 0, 1, 2, 1]


def test_exported_links_lead_onto_a_ladder_and_off_it(tmp_path):
    level = without_a_floor()
    level.house(6.0)
    level.ladder(6.0)
    level.finish()
    path = export_json(tmp_path / "level.json", traversal_links=True).path
    links = json.loads(path.read_text())["traversal_links"]
    ladder = [link for link in links if link["move"] != "JumpDown"]
    heights = [(link["start_position"][2], link["end_position"][2]) for link in ladder]
    assert any(start == 0 and 1 < end < 3 for start, end in heights), "onto its foot"
    assert any(start < 6 and end == 6 for start, end in heights), "off its top"
    assert any(start == 6 and 5 < end < 6 for start, end in heights), "onto its top"
    assert any(5 < start < 6 and end == 0 for start, end in heights), "a slide down it"
    assert len(ladder) < 12, "not one from every rung"
