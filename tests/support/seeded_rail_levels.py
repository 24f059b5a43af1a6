"""Small random levels whose tops are joined by rails, with sizes on both sides of each limit."""

import math
import random

import bpy
from mathutils import Matrix, Vector

from parkour_addon import api
from support.rail_levels import RailLevel
from support.seeded_levels import FLOOR_MARGIN, LEAST_GAP, Level, Top, _add_solid, _floor_under

PROFILES = ("Parkour", "First Person", "Platformer", "Souls", "Parkour")
OUT = Vector((0.0, -1.0, 0.0))
HOLD_SPACING = 0.6
APART = 1.0  # metres between the ground plans of two pieces


class Piece:
    """Rails, holds and the tops that they lead to. It goes along +Y, from an edge at the origin."""

    def __init__(self, rng):
        self.rng, self.tops, self.rails, self.holds = rng, [], [], []

    def top(self, kind, near, z, x=0.0, half=None):
        half = half or (self.rng.uniform(1.0, 2.0), self.rng.uniform(1.0, 2.0))
        self.tops.append(Top(kind, Vector((x, near + half[1], z)), half))

    def upright(self, kind, x, wall, foot, top):
        if kind == "LADDER":
            self.rails.append(("ladder", top, foot, self.rng.uniform(0.24, 0.36), x, wall - 0.16))
        else:
            ends = ((x, wall - 0.1, z) for z in (foot, top))
            self.rails.append(("rail", "PIPE", *ends, 0.05, OUT))

    def either(self, usual, low, high):
        return self.rng.choice((usual, self.rng.uniform(low, high)))

    def tower(self, kind):
        """Its rail may start high, end short or be across a gap."""
        gap, foot = self.either(0.0, LEAST_GAP, 5.5), self.either(0.0, 1.0, 4.5)
        height = foot + self.rng.uniform(4.5, 6.0)
        self.top("Tower", gap, height)
        self.upright(kind, self.either(0.0, -0.6, 0.6), gap, foot, height - self.either(0, 0, 1.5))

    def ladder(self):
        self.tower("LADDER")

    def pipe(self):
        self.tower("PIPE")

    def chain(self):
        """Up one rail, along a row of holds, and up another that starts high."""
        rng, height = self.rng, self.rng.uniform(5.0, 6.0)
        first, second = rng.sample(("PIPE", "LADDER"), 2)
        self.upright(first, 0.0, 0.0, 0.0, height + 0.3)
        x, side = rng.uniform(0.7, 2.6), rng.choice((-1, 1))
        for _ in range(rng.choice((0, 2, 3))):
            self.holds.append(Vector((x * side, 0.0, height)))
            x += HOLD_SPACING
        x += rng.uniform(0.1, 2.0) * bool(self.holds)
        self.upright(second, x * side, 0.0, height - 1.5, height + 3.0)
        self.top("Tower", 0.0, height + 3.0, x * side / 2, (x / 2 + 1.0, 1.2))

    def bars(self):
        rng, y, z = self.rng, self.either(-0.3, 1.0, 4.8), self.rng.uniform(2.2, 3.0)
        for number in range(rng.randint(1, 3)):
            if number:
                y += rng.choice((0.5, rng.uniform(1.5, 4.0), rng.uniform(3.0, 5.0)))
                z += self.either(0.0, -1.0, 0.8)
            half, askew = rng.uniform(0.5, 1.5), self.either(0.0, -0.3, 0.3)
            ends = ((side * half, y + side * half * askew, z) for side in (-1, 1))
            self.rails.append(("rail", "BAR", *ends, 0.025))
        rise = z - 2.2 + rng.choice((rng.uniform(-1.0, 1.5), rng.uniform(-6.0, 0.0)))
        self.top("Landing", max(LEAST_GAP, y + rng.uniform(2.0, 5.5)), rise, self.either(0, -2, 2))

    def zip_line(self):
        """It passes over a platform, or beside it."""
        rng, length = self.rng, self.rng.uniform(14.0, 22.0)
        start = Vector((0.0, self.either(-0.8, -0.8, 2.0), rng.uniform(2.2, 3.3)))
        end = start + Vector((0.0, length, -length * rng.uniform(0.08, 0.4)))
        self.rails.append(("rail", "ZIP_LINE", start, end, 0.015))
        middle = start.lerp(end, rng.uniform(0.45, 0.65))
        half = (rng.uniform(0.6, 1.5), rng.uniform(0.6, 1.8))
        self.top("Platform", middle.y, middle.z - rng.uniform(4, 7), self.either(0, -2, 2), half)
        near = end.y + self.either(-2.0, 0.0, 7.0)
        self.top("Landing", near, end.z - rng.uniform(2.3, 4.5), half=(1.5, rng.uniform(1, 2.5)))

    def rope(self):
        """Over a gap, or before a wall."""
        rng, y = self.rng, self.either(-0.3, 1.0, 4.8)
        foot, length = rng.uniform(0.0, 2.2), rng.uniform(3.0, 6.0)
        self.rails.append(("rail", "ROPE", (0, y, foot), (0, y, foot + length), 0.02))
        if rng.random() < 0.25:
            self.top(
                "Tower", max(0.0, y + rng.uniform(0.3, 1.0)), foot + length - rng.uniform(0, 1)
            )
        else:
            rise = foot + rng.uniform(-4.0, length - 1.0)
            self.top("Landing", max(LEAST_GAP, y + rng.uniform(2, 8)), rise, self.either(0, -4, 4))

    def placed(self, matrix, yaw, first):
        return [
            Top(f"{top.name} {first + number}", matrix @ top.centre, top.half, yaw)
            for number, top in enumerate(self.tops)
        ]

    def plan(self, matrix, yaw):
        """The ground plan of all of it."""
        corners = [corner for top in self.tops for corner in top.corners()]
        left, right = min(-1.0, *(c.x for c in corners)), max(1.0, *(c.x for c in corners))
        far = max(c.y for c in corners)
        centre = matrix @ Vector(((left + right) / 2, far / 2, 0.0))
        return Top("", centre, ((right - left) / 2, far / 2), yaw)

    def build(self, matrix):
        level = RailLevel()
        bpy.data.objects.remove(level.solids.pop())  # its floor
        for method, *arguments in self.rails:
            getattr(level, method)(*arguments)
        bpy.context.view_layer.update()
        for each in (*level.solids, *level.points):
            each.matrix_world = matrix @ each.matrix_world
        row = [api.add_climb_point(matrix @ spot, matrix.to_3x3() @ OUT) for spot in self.holds]
        for index in range(1, len(row)):
            api.link(row[index - 1], row[index], "MOVE")


KINDS = (Piece.ladder, Piece.bars, Piece.zip_line, Piece.chain, Piece.rope, Piece.pipe, Piece.bars)


def build(seed):
    """Into the current scene, which should be empty."""
    rng, profile = random.Random(f"rails {seed}"), PROFILES[seed % len(PROFILES)]
    shift = Vector((rng.uniform(-60, 60), rng.uniform(-60, 60), rng.uniform(-10, 10)))
    half = (rng.uniform(1.8, 2.5), rng.uniform(1.8, 2.5))
    tops = [Top("Start", shift, half, rng.uniform(0.0, math.tau))]
    facing = rng.uniform(0.0, math.tau)
    rig = api.add_character(location=shift, facing=(math.cos(facing), math.sin(facing)))
    api.apply_profile(rig, profile)
    rig.parkour.run_speed *= rng.uniform(0.8, 1.3)
    rig.parkour.jump_height *= rng.uniform(0.7, 1.3)

    plans = []
    while len(plans) < 3:
        piece, parent = Piece(rng), rng.choice([tops[0], *tops])
        (rng.choice(KINDS) if plans else KINDS[seed % len(KINDS)])(piece)
        side = rng.randrange(4)
        frame = parent._replace(yaw=parent.yaw + side * math.pi / 2)
        edge = frame.at(0.0, parent.half[1 - side % 2])
        matrix = Matrix.Translation(edge) @ Matrix.Rotation(frame.yaw, 4, "Z")
        plan = piece.plan(matrix, frame.yaw)
        others = [each for each, own in plans if parent not in own]
        if all(plan.gap_to(each) >= APART for each in (*tops, *others) if each is not parent):
            piece.build(matrix)
            plans.append((plan, own := piece.placed(matrix, frame.yaw, len(tops))))
            tops += own

    has_floor = rng.random() < 0.2
    base = min(top.centre.z for top in tops) - rng.uniform(3.0, 5.0)
    for top in tops:
        _add_solid(top, base)
    goals, floor = [top.centre.copy() for top in tops], None
    if has_floor:
        tops.append(floor := _floor_under(tops, base))
        _add_solid(floor, base - 1.0)
        goals.append(floor.at(*(FLOOR_MARGIN / 2 - half for half in floor.half)))
    bpy.context.view_layer.update()
    return Level(rig, goals, tops, floor, profile)
