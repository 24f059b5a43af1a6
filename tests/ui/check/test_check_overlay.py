"""What the overlay and the panel say of a result."""

import math
import re

import bpy
import numpy as np
import pytest
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.analysis.check.findings import FindingKind
from parkour_addon.ui.check import nearby_moves
from parkour_addon.ui.check.legend import legend_entries, status_of
from parkour_addon.ui.check.nearby_moves import Focus
from parkour_addon.ui.check.panels import _ROWS
from parkour_addon.ui.check.result import result_for
from parkour_addon.ui.check.settings import check_settings
from parkour_addon.ui.check.summary import goal_summary, headline
from support.blockout import block
from support.check_levels import goal, lane


def checked():
    bpy.ops.parkour.check_level()
    return result_for(bpy.context.scene)


def proved(result, centre, radius=10, view="a view"):
    """The lines of each group and family, once the view's moves are all proved."""
    moves = result.moves
    moves.look_at(view, Focus(Vector(centre), radius))
    moves.work(math.inf)
    moves.publish()
    assert not moves.has_work
    pictures = moves.pictures.items()
    return {(group, e.name): e.vertices for group, picture in pictures for e in picture.layers}


def area_of(corners):
    a, b, c = corners.reshape(-1, 3, 3).transpose(1, 0, 2)
    return np.abs(np.cross(b - a, c - a)[:, 2]).sum() / 2


def test_each_kind_of_ground_is_filled_where_it_is():
    lane()
    block((-1.5, 1.5), (7, 9), (-1, 8), "Tower")
    block((-1.5, 1.5), (-5, -1), (-7, -6), "Pit")
    goal("Secret", (0, 6, 2.1), forbidden=True)
    result = checked()
    ground = {layer.name: layer.vertices for layer in result.ground.layers}
    wanted = {"Reached": ({0, 2}, 24), "Out of reach": ({8}, 6), "No way out": ({-6}, 12)}
    for name, (heights, area) in wanted.items():
        assert set(np.round(ground[name][:, 2])) == heights
        assert area_of(ground[name]) == pytest.approx(area, rel=0.5)
    assert {"Fails the check", "Shortcut"} <= {layer.name for layer in result.findings.layers}


def test_moves_are_drawn_by_family_at_their_edges():
    lane()
    block((-1.5, 1.5), (9.5, 13), (-1, 2.1), "Far")
    result = checked()
    assert result.moves.pictures == {}
    lines = proved(result, (0, 3, 0))
    climb = lines["edges", "Over"]
    on_the_wall = climb[np.abs(climb[:, 1:] - (3, 2.2)).max(axis=1) < 0.15]
    assert np.ptp(on_the_wall[:, 0]) > 2
    assert lines["take_offs", "Drop"][:, 2].min() > 1.8
    arcs = lines["jumps", "Jump"]
    assert arcs[(arcs[:, 1] > 7.5) & (arcs[:, 1] < 9), 2].max() > 2.4


def test_moves_are_proved_round_each_view_once_and_stay_when_it_moves_on():
    block((-1, 1), (-1, 80), (-1, 0), "Floor")
    for y in (3, 38, 75):
        block((-1, 1), (y, y + 0.15), (0, 1), "Fence")
    api.add_character()
    result = checked()

    def fences(lines):
        return {y for y in (3, 38, 75) if (np.abs(lines["edges", "Over"][:, 1] - y) < 1).any()}

    first = proved(result, (0, 3, 0))
    assert 3 in fences(first) and 75 not in fences(first)
    result.moves.look_at("a view", Focus(Vector((0, 4, 0)), 10))
    assert not result.moves.has_work
    assert fences(proved(result, (0, 75, 0), view="another")) >= {3, 75}
    everything = proved(result, (0, 40, 0), radius=50)
    assert fences(everything) == {3, 38, 75}
    again = proved(result, (0, 0, 0), radius=200)
    assert {key: len(again[key]) for key in again} == {k: len(v) for k, v in everything.items()}


def test_the_last_results_moves_fill_in_until_the_new_ones_are_proved():
    lane()
    first = checked()
    proved(first, (0, 3, 0))
    second = checked()
    assert second.moves.earlier == first.moves.pictures != {}
    proved(second, (0, 3, 0))
    assert second.moves.earlier == {}


def test_a_fault_in_proving_is_kept_for_the_panel(monkeypatch):
    lane()
    result = checked()
    monkeypatch.setattr(nearby_moves, "edges_near", lambda *_: 1 / 0)
    assert proved(result, (0, 3, 0)) == {}
    assert "ZeroDivisionError" in result.moves.problem


def test_the_legend_lists_what_is_switched_on():
    lane()
    result, settings = checked(), check_settings()
    ground = ["Reached", "No way out", "Close call", "Out of reach"]
    names = [style.name for style, _ in legend_entries(result)]
    assert names[:9] == [*ground, "Over", "Under", "Climb", "Jump", "Drop"]
    switches = ("show_edges", "show_take_offs", "show_findings")
    try:
        for name in switches:
            setattr(settings, name, False)
        assert [style.name for style, _ in legend_entries(result)] == ground
    finally:
        for name in switches:
            settings.property_unset(name)


def test_the_headline_says_passed_only_with_no_trap():
    lane()
    assert status_of(checked()).text == "Passed"
    block((-1.5, 1.5), (-5, -1), (-7, -6), "Pit")
    result = checked()
    assert result.report.passed
    assert status_of(result).text == "1 trap"
    goal("Secret", (0, 6, 2.1), forbidden=True)
    result = checked()
    assert status_of(result).text == "Failed"
    result.is_out_of_date = True
    assert status_of(result).text == "Out of date"


def test_each_goal_has_its_verdict_and_whether_that_is_wanted():
    rig = lane()
    block((-1.5, 1.5), (7, 9), (-1, 8), "Tower")
    for name, spot in {"Low": (0, 6, 2.1), "High": (0, 8, 8), "Lost": (40, 0, 0)}.items():
        goal(name, spot)
        goal(f"Not {name}", spot, forbidden=True)
    report = api.check_level(rig)
    assert {each.name: tuple(goal_summary(report, each)) for each in report.goals} == {
        "Low": ("Reached", "CHECKMARK"),
        "Not Low": ("Reached", "CANCEL"),
        "High": ("Out of Reach", "CANCEL"),
        "Not High": ("Out of Reach", "CHECKMARK"),
        "Lost": ("Misplaced", "CANCEL"),
        "Not Lost": ("Misplaced", "CANCEL"),
    }


def test_a_close_call_is_drawn_and_told_with_its_margin(close_call):
    _, spot = close_call
    flag = goal("Flag", spot, forbidden=True)
    for is_forbidden, icon, words in ((True, "ERROR", "close call"), (False, "CANCEL", "Failed")):
        flag.parkour_goal.forbidden = is_forbidden
        result = checked()
        report, summary = result.report, goal_summary(result.report, result.report.goals[0])
        margin = max(each.margin or 0 for each in report.findings if each.subject == "Flag")
        amount, unit = re.fullmatch(r"Close Call, ([\d.]+) (c?m)", summary.text).groups()
        assert float(amount) / (100 if unit == "cm" else 1) == pytest.approx(margin, abs=0.01)
        assert summary.icon == icon
        assert words in headline(report).text
    (roof,) = (each.vertices for each in result.ground.layers if each.name == "Close call")
    assert np.abs(roof[:, 2] - spot[2]).max() < 0.1


def test_every_kind_of_finding_has_its_row():
    assert set(_ROWS) == set(FindingKind)
