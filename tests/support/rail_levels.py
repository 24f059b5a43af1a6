"""Levels with real ladders, pipes, bars, cables and ropes, built along +Y and then turned."""

import bmesh
import bpy
import numpy as np
from mathutils import Matrix, Vector

from parkour_addon import api
from support.blockout import turned
from support.scene_parts import add_object
from support.walls import OUT, Wall

RUNG = 0.018  # its radius


class RailLevel(Wall):
    """Lengths are for a character of size 1."""

    def rods(self, ends, radius, name):
        built, mesh = bmesh.new(), bpy.data.meshes.new(name)
        for start, end in ((Vector(a) * self.size, Vector(b) * self.size) for a, b in ends):
            turn = (end - start).to_track_quat("Z", "Y")
            bmesh.ops.create_cone(
                built,
                cap_ends=True,
                segments=12,
                radius1=radius * self.size,
                radius2=radius * self.size,
                depth=(end - start).length,
                matrix=Matrix.LocRotScale(start.lerp(end, 0.5), turn, None),
            )
        built.to_mesh(mesh)
        built.free()
        self.solids.append(add_object(name, mesh))

    def rail(self, kind, start, end, radius, normal=None):
        if kind != "LADDER":
            self.rods([(start, end)], radius, kind.title())
        line = [Vector(each) * self.size for each in (start, end)]
        self.points.append(curve := api.add_rail(line, kind, normal, self.solids[-1]))
        curve.parkour_rail.radius = radius * self.size
        return curve

    def ladder(self, top, foot=0.0, spacing=0.3, x=0.0, y=-0.16, lean=0.0):
        """Its last rung is just under `top`. It gives the curve and the middles of the rungs."""
        heights = np.arange(top - 0.12, foot + 0.1, -spacing)[::-1]
        rungs = [Vector((x, y - lean * (top - z), z)) for z in heights]
        side, bottom = Vector((0.25, 0, 0)), Vector((x, y - lean * (top - foot), foot))
        sides = [(bottom + side * s, Vector((x, y, top)) + side * s) for s in (-1, 1)]
        self.rods([*sides, *((at - side, at + side) for at in rungs)], RUNG, "Rungs")
        return self.rail("LADDER", rungs[0], rungs[-1], RUNG, OUT), rungs

    def pipe(self, top, foot=0.0, x=0.0, radius=0.05):
        y = -radius - 0.05
        return self.rail("PIPE", (x, y, foot), (x, y, top), radius, OUT)

    def bar(self, y, z, half=1.2, radius=0.025):
        return self.rail("BAR", (-half, y, z), (half, y, z), radius)

    def house(self, height, parapet=0.0, half=2.5):
        """Its front is at y = 0, and `height` is that of the edge."""
        self.block((-half, half), (0, 3), (0, height - parapet))
        if parapet:
            self.block((-half, half), (0, 0.25), (height - parapet, height))

    def deck(self, y, height):
        self.block((-2, 2), y, (0, height))

    def finish(self, degrees=0.0, start=(0, -1.5, 0), facing=0.0, **settings):
        self.degrees = degrees
        return super().finish(degrees, start, facing, **settings)

    def at(self, *point):
        return turned(point, self.degrees) * self.size

    def local(self, point):
        return turned(point, -self.degrees) / self.size
