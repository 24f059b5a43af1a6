"""A rooftop district as a level designer builds one: generated points, and no tags."""

import runpy

import bpy
import pytest

from parkour_addon import api
from support.blockout import character

pytestmark = [pytest.mark.data, pytest.mark.slow]


@pytest.fixture
def district(test_data):
    scene = runpy.run_path(str(test_data.parent / "scenes" / "district.py"))
    scene["build"]()
    rig = character(scene["START"])
    api.generate_climb_points()
    return rig, scene["START"], scene["GOALS"]


def test_the_ladder_the_drainpipe_the_cable_and_the_bars_are_its_only_rails(district):
    rails = [each for each in bpy.data.objects if each.parkour_rail.is_rail]
    assert sorted((each.parent.name, each.parkour_rail.kind) for each in rails) == [
        *[("Bars", "BAR")] * 3,
        ("Cable", "ZIP_LINE"),
        ("Drainpipe", "PIPE"),
        ("Rungs", "LADDER"),
    ]
    assert all(child in rails for each in rails for child in each.parent.children)


def test_every_goal_has_a_route_and_all_but_the_zip_lines_island_have_one_back(district):
    rig, start, goals = district
    for name, goal in goals.items():
        for here, there in ((start, goal), (goal, start))[: 1 if "zip line" in name else 2]:
            rig.location = here
            end = api.find_route(rig, there).frames[-1]
            assert end.state == "GROUND"
            assert end.position[:] == pytest.approx(there, abs=0.3)


@pytest.mark.parametrize("profile", ["Parkour", "Freerunner"])
def test_the_check_reaches_them_and_finds_no_trap_but_that_island(district, profile):
    rig, _, goals = district
    api.apply_profile(rig, profile)
    # Where a goal is, a player need not get out again, so traps are sought without the goals.
    report = api.check_level(rig)
    (trap,) = (finding for finding in report.findings if finding.kind == "TRAP")
    assert "North Island" in str(trap)
    assert all(map(report.reachable, goals.values()))
