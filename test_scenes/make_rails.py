"""Saves the fixtures for rails: `python -m test_scenes.make_rails`, with bpy 4.2."""

from pathlib import Path

import bpy

from parkour_addon import api
from parkour_addon.core.progress import finished
from parkour_addon.scene.data.fields import FORMAT_VERSION
from parkour_addon.scene.exchange.exporting import export_steps
from parkour_addon.scene.takes.store import keep_take
from test_scenes.make_scene import add_box, save_fixtures


def build() -> None:
    """One rail of each kind, with values away from their defaults, and a baked swing."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    add_box("Floor", (0, 0, -0.5), (40, 40, 1))
    wall = add_box("Wall", (0, 11.15, 2), (6, 2, 4))
    ladder = api.add_rail([(0, 10, 0), (0, 10, 4)], "LADDER", parent=wall)
    ladder.name, ladder.parkour_rail.width = "Ladder", 0.625
    pipe = api.add_rail([(3.1, 11, 0), (3.1, 11, 4)], "PIPE", parent=wall)
    pipe.name, pipe.parkour_rail.radius = "Pipe", 0.0625
    api.add_rail([(6, 0, 2.5), (8, 0, 2.5)], "BAR")
    api.add_rail([(-6, 10, 6), (-6, 5, 4), (-6, 0, 3)], "ZIP_LINE")
    hemp = add_box("Hemp", (0, 4, 3.5), (0.04, 0.04, 5))
    api.add_rail([(0, 4, 1), (0, 4, 6)], "ROPE", parent=hemp).name = "Rope"

    rig = api.add_character()
    with api.Simulation(rig) as sim:
        while sim.frame.action is None and sim.frame.position.y < 5:
            sim.step(move=(0, 1), jump=sim.frame.position.y > 1)
        for _ in range(40):
            sim.step()
    assert sim.frame.mode == "ROPE", "the character has missed the rope"
    keep_take(rig, sim.take(), "Swing")
    api.bake(rig, sim.take())


def write_files(folder: Path) -> None:
    finished(export_steps(folder / "gym.json", "UNREAL", False, version=2))
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "gym.blend"), compress=True)


if __name__ == "__main__":
    save_fixtures(f"rails_v{FORMAT_VERSION}", build, write_files)
