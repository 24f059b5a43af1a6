"""On each third-party level, a spot that the check calls reachable gets a route."""

import random
from itertools import islice

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.judge import AT_THE_GOAL, route_miss
from support.level_player import fresh_controller
from support.real_levels import STARTS, import_level

GOALS, RAYS = 40, 4000
HEADROOM = 2.0  # metres over the level, so that rays also find its highest top


def spots_under_random_rays(seed):
    """The rays start at every height, so they find the floors under roofs too."""
    scene, depsgraph = bpy.context.scene, bpy.context.evaluated_depsgraph_get()
    meshes = (each for each in scene.objects if each.type == "MESH")
    corners = [each.matrix_world @ Vector(corner) for each in meshes for corner in each.bound_box]
    spans = [[min(values), max(values)] for values in zip(*corners, strict=True)]
    spans[2][1] += HEADROOM
    rng = random.Random(seed)
    origins = ([rng.uniform(*span) for span in spans] for _ in range(RAYS))
    hits = (scene.ray_cast(depsgraph, origin, (0, 0, -1)) for origin in origins)
    return [spot for is_hit, spot, *_ in hits if is_hit]


@pytest.mark.data
@pytest.mark.slow
@pytest.mark.parametrize("name", STARTS)
def test_every_goal_that_is_called_reachable_gets_a_route(test_data, name):
    import_level(test_data, name)
    spots = spots_under_random_rays(name)  # before there is a character for them to hit
    rig = api.add_character(location=STARTS[name])
    api.generate_climb_points()
    goals = list(islice(filter(api.check_level(rig).reachable, spots), GOALS))
    assert len(goals) == GOALS
    controller = fresh_controller(rig)
    misses = {goal.to_tuple(3): route_miss(rig, controller, goal) for goal in goals}
    assert {goal: miss for goal, miss in misses.items() if miss is None or miss > AT_THE_GOAL} == {}
