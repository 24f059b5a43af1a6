"""One small level, and each of Parkour's jobs done on it from start to end."""

import math

import bpy
from mathutils import Vector

from parkour_addon import api
from parkour_addon.scene.clips.importing import action_from_built_in
from parkour_addon.scene.exchange.importing import import_json
from parkour_addon.scene.run.preview import Preview, Request
from support.exchange_scenes import export_json
from support.scene_parts import add_box, bone_matrices


class Studio:
    """A corridor with a fence to vault, then a wall too high for anything but its holds."""

    def __init__(self, folder, origin=(0, 0, 0), metres_per_unit=1.0):
        self.folder, self._origin, self._unit = folder, Vector(origin), metres_per_unit
        bpy.context.scene.unit_settings.scale_length = metres_per_unit
        self.floor = self.add_box("Floor", (0, 3, -0.5), (2, 8, 1))
        self.fence = self.add_box("Fence", (0, 2, 0.5), (2, 0.1, 1))
        self.wall = self.add_box("Wall", (0, 6.25, 1.35), (2, 1.5, 2.7))
        api.set_tag(self.fence, "Fence")
        self.rig = api.add_character(self.at(0, 0, 0))

    def at(self, *metres):
        return (self._origin + Vector(metres)) / self._unit

    def in_metres(self, position):
        return position * self._unit - self._origin

    def add_box(self, name, centre, size):
        return add_box(name, self.at(*centre), Vector(size) / self._unit)

    def generate(self):
        points = api.generate_climb_points([self.wall])
        heights = [self.in_metres(point.matrix_world.translation).z for point in points]
        assert heights and all(abs(height - 2.7) < 0.01 for height in heights)

    def simulate(self):
        with api.Simulation(self.rig) as sim:
            for _ in range(75):
                sim.step(move=(0, 1), jump=0.9 < self.in_metres(sim.frame.position).y < 2)
            sim.show()
            hips = self._hips()
        take = sim.take()
        assert [name.split(".")[0] for _, name in take.moves()] == ["VaultFence"]
        assert hips.y > 2.5 and 0.5 < hips.z < 1.3
        return take

    def bake(self):
        take = self.simulate()
        action = api.bake(self.rig, take)
        bpy.context.scene.frame_set(math.ceil(action.frame_range[1]))
        assert (self._hips() - self.in_metres(take.frames[-1].position)).xy.length < 0.3
        bpy.context.scene.frame_set(bpy.context.scene.frame_start)

    def preview(self):
        preview = Preview(self.rig, Request(self.rig.parkour.actions[0].action))
        try:
            assert preview.problem == "" and preview.measures
        finally:
            preview.close()

    def route(self):
        take = api.find_route(self.rig, self.at(0, 6.3, 2.7))
        assert (self.in_metres(take.frames[-1].position) - Vector((0, 6.3, 2.7))).length < 0.3

    def check(self):
        report = api.check_level(self.rig, goals=[self.at(0, 6.3, 2.7)])
        assert report.passed and report.reachable(self.at(0, 4, 0))

    def exchange(self):
        export_json(self.folder / "level.json")
        assert not any(import_json(self.folder / "level.json")[:-1])

    def import_clip(self):
        (clip,) = api.import_clips(self.rig, action_from_built_in(self.rig, "backstep"))
        assert self.rig.parkour_clips.library[-1].action == clip

    def _hips(self):
        return self.in_metres(bone_matrices(self.rig)[api.bone_map(self.rig)["hips"]].translation)


JOBS = ("generate", "preview", "route", "check", "exchange", "import_clip", "bake")
