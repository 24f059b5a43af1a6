"""Generated networks on third-party levels, climbed by the real controller."""

import random
from collections import Counter

import bpy
import pytest

from parkour_addon import api
from parkour_addon.core.features.rail_rules import RailRules
from parkour_addon.scene.features.checking import find_problems
from parkour_addon.scene.features.reading import climb_rules
from support.blockout import block, character, floor
from support.known_ledges import RECTANGLE, building, network
from support.link_driving import LinkDriver, level_triangles
from support.real_levels import STARTS, import_level

SAMPLE = 500


def sampled_ways(links):
    chance = random.Random(0)
    sample = chance.sample(links, min(SAMPLE, len(links)))
    return [link.reversed() if link.two_way and chance.random() < 0.5 else link for link in sample]


@pytest.mark.data
@pytest.mark.slow
def test_the_character_can_take_the_generated_links(test_data):
    for name, start in STARTS.items():
        bpy.ops.wm.read_homefile(use_empty=True)
        import_level(test_data, name)
        rig = api.add_character(location=start)
        bpy.context.scene.parkour_generation.use_rim = True  # one of the levels has no other ledge
        api.generate_climb_points()
        problems = find_problems(bpy.context.scene, bpy.context.view_layer)
        assert [problem.text for problem in problems] == []

        driver = LinkDriver(rig)
        ways = sampled_ways(driver.network.links)
        assert len(ways) > 100
        failed = [(way, failure) for way in ways if (failure := driver.failure(way))]
        print(f"{name}: {len(ways) - len(failed)} of {len(ways)} links completed")
        points = driver.network.points
        failures = [f"{name} at {points[way.source].position}: {why}" for way, why in failed]
        assert len(failures) <= len(ways) * 0.01, "\n".join(failures)


@pytest.mark.data
@pytest.mark.parametrize("name", ["collision_world.glb", "recast_nav_test.obj"])
def test_a_second_run_on_a_real_level_changes_nothing(test_data, name):
    import_level(test_data, name)
    api.generate_climb_points()
    before = network()
    api.generate_climb_points()
    assert (network().points, network().links) == (before.points, before.links)


RAILS = {  # model-labelled, from renders of each
    "recast_nav_test.obj": {"PIPE": 3},
    "zdm2.glb": {"PIPE": 4, "BAR": 14},
}


@pytest.mark.data
@pytest.mark.parametrize("name", STARTS)
def test_real_levels_have_these_rails_and_a_body_fits_on_each(test_data, name):
    import_level(test_data, name)
    api.add_character(location=STARTS[name])
    curves = api.generate_rails()
    assert Counter(each.parkour_rail.kind for each in curves) == RAILS.get(name, {})
    climbing = climb_rules(bpy.context.scene, bpy.context.view_layer)
    rules = RailRules(climbing.capsule, climbing.settings)
    assert all(map(rules.stretches, network().rails))
    assert set(api.generate_rails()) == set(curves)


def test_the_driver_notices_a_body_in_the_level():
    floor()
    house, rig = building(RECTANGLE), character((-3, -3, 0))
    api.generate_climb_points([house])
    driver = LinkDriver(rig)
    assert [driver.failure(link) for link in driver.network.links[:3]] == [None] * 3
    block((-2, 6), (-2, 5), (1.9, 2.0))
    driver.level = level_triangles(rig)
    assert "enters the level" in driver.failure(driver.network.links[0])
