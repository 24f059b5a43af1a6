"""The moves for buildings, walls and rails, on a level that travels as one."""

from dataclasses import replace

import bpy
import pytest
from mathutils import Vector

from parkour_addon import api
from support.blockout import actions_in
from support.keyed_motion import key_steadily
from support.move_scenes import MOVES
from support.rail_levels import RailLevel
from support.scene_parts import add_object

NAMES = list(MOVES)[list(MOVES).index("Balance") :]


class Passenger:
    """Gives each frame as it looks from the platform."""

    def __init__(self, sim, platform):
        self.sim, self.platform, self.runner, self.frames = sim, platform, sim.runner, []

    def step(self, **inputs):
        frame = self.sim.step(**inputs)
        self.sim.show()
        self.frames.append(frame)
        return replace(frame, position=self.platform.matrix_world.inverted() @ frame.position)


def played(name, speed):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True, load_ui=False)
    wall, platform = RailLevel(), add_object("Platform")
    scene = MOVES[name](wall, 0.5, False)
    for each in (*wall.solids, *wall.points):
        each.parent = each.parent or platform  # a rail goes with its own mesh
    rig = api.add_character(scene.start, scene.facing)
    api.apply_profile(rig, scene.profile or "Parkour")
    if speed:
        key_steadily(platform, speed, seconds=20)
    with api.Simulation(rig) as sim:
        run = Passenger(sim, platform)
        scene.prepare(run)
        scene.play(run)
        return actions_in(run.frames), run.step().position


@pytest.mark.parametrize("name", NAMES)
def test_a_move_ends_on_a_travelling_level_where_it_does_on_a_still_one(name):
    (moves, end), (still_moves, still_end) = played(name, (1.5, -2, 0.3)), played(name, None)
    assert moves == still_moves and name in moves
    assert (end - Vector(still_end)).length < 0.15
