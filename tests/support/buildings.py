"""Parts of buildings, in any of the ways that people model them, turned and given points."""

from itertools import product

import bpy
import pytest

from parkour_addon import api
from support.blockout import actions_in, character, floor, turn, turned
from support.dressing import add_quads, add_solid

FORWARD = {"move": (0, 1)}
ONWARD = {"move": (0, 1), "jump": True}
SIDES = ((0, 1, 3, 2), (4, 5, 7, 6), (0, 4, 5, 1), (2, 6, 7, 3), (1, 5, 7, 3))  # wound either way

every_build = pytest.mark.parametrize(
    ("build", "degrees"), [("box", 0), ("bevelled", 37), ("planes", -112)]
)


class Site:
    """It is built along +Y, and turned by `finish`. "planes" are loose, single-sided faces."""

    def __init__(self, build="box", degrees=0):
        self.build, self.degrees = build, degrees
        self.solids = [floor()]

    def solid(self, x, y, z, name="Wall"):
        if self.build == "planes":
            corners = list(product(x, y, z))
            solid = add_quads(name, [[corners[index] for index in side] for side in SIDES])
        else:
            solid = add_solid(name, x, y, z, self.build)
        self.solids.append(solid)
        return solid

    def roof(self, height, parapet, thickness, x=(-3, 3), y=(0, 6)):
        self.solid(x, y, (0, height), "House")
        z, inner = (height, height + parapet), (y[0] + thickness, y[1] - thickness)
        self.solid(x, (y[0], inner[0]), z, "Near Parapet")
        self.solid(x, (inner[1], y[1]), z, "Far Parapet")
        self.solid((x[0], x[0] + thickness), inner, z, "Left Parapet")
        self.solid((x[1] - thickness, x[1]), inner, z, "Right Parapet")

    def balcony(self, y, height, depth=1.2, half=1.5):
        """On a wall whose face is at `y + depth`, with a handrail on balusters."""
        rail = height + 1.0
        self.solid((-half, half), (y, y + depth), (height - 0.2, height), "Balcony")
        self.solid((-half, half), (y, y + 0.05), (rail - 0.05, rail), "Handrail")
        for index in range(int(half * 2 / 0.15) + 1):
            x = min(-half + index * 0.15, half - 0.03)
            self.solid((x, x + 0.03), (y + 0.01, y + 0.04), (height, rail - 0.05), "Baluster")
        for x in (-half, half - 0.05):
            self.solid((x, x + 0.05), (y + 0.05, y + depth), (height, rail), "Side Panel")

    def sills(self, face, heights):
        for height in heights:
            self.solid((-0.6, 0.6), (face - 0.12, face), (height - 0.1, height), "Sill")

    def finish(self, start, facing=0, points=True, profile=None, **settings):
        turn(self.solids, self.degrees)
        rig = character(self.at(*start), self.degrees + facing)
        if profile:
            api.apply_profile(rig, profile)
        for name, value in settings.items():
            setattr(rig.parkour, name, value)
        bpy.context.view_layer.update()
        if points:
            api.generate_climb_points()
        return rig

    def at(self, *point):
        return turned(point, self.degrees)

    def local(self, frame):
        return turned(frame.position, -self.degrees)

    def facing(self, frame):
        return turned(frame.facing, -self.degrees)


def names_in(take):
    return [name for _, name in take.moves()]


def moves_in(frames):
    """Without the hop that a first press of Jump is spent on."""
    return [name for name in actions_in(frames) if name != "Jump"]


def without(rig, *names):
    for index in reversed(range(len(rig.parkour.actions))):
        if rig.parkour.actions[index].action.name in names:
            rig.parkour.actions.remove(index)
    return rig
