"""The graph's ground is where the level's is, and its links are ones that the controller takes."""

import bmesh
import bpy
import numpy as np
import pytest

from parkour_addon import api
from parkour_addon.core.geometry import FORWARD, ZERO
from parkour_addon.core.navigation.ground import tiles
from parkour_addon.core.navigation.trials import begin_move, see_through
from parkour_addon.core.progress import finished
from parkour_addon.core.sim.controller import Controller
from parkour_addon.core.sim.site import Attempt
from parkour_addon.scene.routes.finder import finder_for
from support.blockout import block, character, floor, turn, turned


def graph_of(rig):
    return finished(finder_for(rig).explorer.graph())


def test_no_run_passes_through_a_thin_pole():
    floor(3)
    block((0.99, 1.01), (0.99, 1.01), (0, 4), "Pole")
    take = api.find_route(character(), (2, 2, 0))
    assert min((frame.position.xy - FORWARD.yy).length for frame in take.frames) > 0.25


def test_no_run_joins_two_storeys():
    floor(3)
    block((-2, 2), (-2, 2), (2.2, 2.4), "Deck")
    graph = graph_of(character())
    heights = graph.position[:, 2].round(1).tolist()
    runs = (link for node in range(graph.patches) for link in graph.runs(node))
    joined = {(heights[run.source], heights[run.target]) for run in runs}
    assert {(0, 0), (2.4, 2.4)} <= joined
    assert all(start == end for start, end in joined)


@pytest.mark.parametrize(("side", "degrees"), [(11, 0), (11, 31), (300, 0), (300, 31)])
def test_the_area_of_a_slab_is_found_however_large_it_is_and_wherever_it_lies(side, degrees):
    slab = block((-3, side - 3), (-4, side - 4), (-1, 0))
    turn([slab, block((1, 3), (1, 3), (0, 6))], degrees)
    report = api.check_level(character())
    assert report.reachable_area == pytest.approx(side * side - 4, abs=1.5 + side / 100)
    assert report.reachable(turned((side - 3.5, side - 4.5, 0), degrees))
    assert not report.reachable(turned((side - 2.5, side - 4.5, 0), degrees))


def test_a_gap_between_two_huge_slabs_is_seen():
    block((-200, 200), (-200, 90), (-1, 0))
    far = block((-200, 200), (99, 300), (-1, 0))
    rig = character()
    assert api.check_level(rig).verdict((0, 200, 0)) == "OUT_OF_REACH"
    far.location.y -= 6
    assert api.check_level(rig).verdict((0, 200, 0)) == "REACHED"


def test_an_edit_makes_again_only_the_tiles_that_it_touches():
    for index in range(8):
        block((index * 8 - 4, index * 8 + 4), (-3, 3), (-1, index * 0.1))
    crate, rig = block((2, 3), (1, 2), (0, 1)), character()
    before = graph_of(rig).atlas.tiles
    crate.location.x += 1
    after = graph_of(rig).atlas.tiles
    assert len(after) == len(before) >= 16
    assert 1 <= sum(new is not old for new, old in zip(after, before, strict=True)) <= 2


def test_a_level_past_the_limit_is_refused_before_any_tile_is_made(monkeypatch):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=60, y_subdivisions=60, size=700)
    hills = bmesh.new()
    hills.from_mesh(bpy.context.object.data)
    for vertex in hills.verts:
        vertex.co.z = np.sin(vertex.co.x / 20) * np.sin(vertex.co.y / 20)
    hills.to_mesh(bpy.context.object.data)
    monkeypatch.setattr(tiles.RasterTile, "steps", None)
    with pytest.raises(api.ParkourError, match=r"more than 256,000 m².*collision collection"):
        api.check_level(character())


def test_a_jump_that_is_held_for_a_catch_takes_one_step_of_a_stair():
    floor(8)
    for step in range(8):
        block((-1.5, 1.5), (1 + step * 0.6, 8), (0, 0.4 * (step + 1)), "Stair")
    controller = Controller(finder_for(character()).explorer.context, ZERO, FORWARD)
    attempt = Attempt(controller.start.mode.node(), FORWARD, "jump", running=True, catches=True)
    outcome = see_through(controller, begin_move(controller, attempt), attempt)
    assert outcome.action == "StepUp"
    assert outcome.end.position.z == pytest.approx(0.4, abs=0.01)
