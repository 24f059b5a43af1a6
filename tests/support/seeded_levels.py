"""Small random levels whose gaps and heights lie on both sides of what the character can do."""

import math
import random
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from parkour_addon import api
from support.buildings import without
from support.scene_parts import add_box

PROFILES = ("Parkour", "First Person", "Platformer", "Souls", "Click to Move")
THIN_PROFILES = ("Parkour", "Freerunner", "Platformer", "Parkour", "Souls")
THIN_KINDS = ("Wall", "Beam")  # across the way from the top before it, and along it
KINDS = ("Platform", "Post", "Slab", "Ledge")
WALL_KINDS = ("Along", "Across", "Between", "High")

# Metres.
WALL_HEIGHT = 14.0  # over the start
LEAST_GAP = 0.7  # wider than the body, so that a floor can be walked all round every piece
FLOOR_MARGIN = 5.0  # round the pieces: room for a run-up from any side
LEAST_HEIGHT = 0.5  # of a top over the floor: more than a step
RAISED_HANDS = 2.2  # from the feet to about the highest hold that is caught
MANTLE = 1.2  # and to the highest top that is climbed from the air
HOLD_SPACING = 0.6

GAP_SHARES = (0.25, 1.35)  # of the length of a late jump


class Top(NamedTuple):
    """A level rectangle to stand on. `name` is its object's."""

    name: str
    centre: Vector
    half: tuple[float, float]
    yaw: float = 0.0

    def at(self, x, y):
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.centre + Vector((x * cos - y * sin, x * sin + y * cos, 0.0))

    def local(self, point):
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        x, y = point.x - self.centre.x, point.y - self.centre.y
        return x * cos + y * sin, y * cos - x * sin

    def nearest(self, point, inset=0.0):
        """Its nearest point that is `inset` from the rim, or as far in as there is room."""
        limits = (max(0.0, half - inset) for half in self.half)
        pairs = zip(self.local(point), limits, strict=True)
        return self.at(*(max(-limit, min(limit, value)) for value, limit in pairs))

    def distance(self, point):
        """Seen from above."""
        x, y = self.local(point)
        return math.hypot(max(0.0, abs(x) - self.half[0]), max(0.0, abs(y) - self.half[1]))

    def corners(self):
        x, y = self.half
        return [self.at(-x, -y), self.at(x, -y), self.at(x, y), self.at(-x, y)]

    def gap_to(self, other):
        """Seen from above, and 0 if they overlap."""
        if not (self._has_a_side_clear_of(other) or other._has_a_side_clear_of(self)):
            return 0.0
        return min(*map(self.distance, other.corners()), *map(other.distance, self.corners()))

    def _has_a_side_clear_of(self, other):
        spans = zip(*map(self.local, other.corners()), strict=True)
        return any(min(s) > h or max(s) < -h for s, h in zip(spans, self.half, strict=True))


class Level(NamedTuple):
    rig: bpy.types.Object
    goals: list[Vector]  # one on each top
    tops: list[Top]  # the start's comes first
    floor: Top | None  # the last of the tops, unless they stand in a void
    profile: str
    walls: tuple[Top, ...] = ()  # too high to get onto, and there to run along and jump off


def build(seed, is_thin=False, mantles=True, has_walls=False):
    """Into the current scene, which should be empty. If it `is_thin`, it has walls and beams."""
    if has_walls:
        return _build_with_walls(seed)
    rng = random.Random(seed)
    profiles, kinds = (THIN_PROFILES, KINDS + THIN_KINDS) if is_thin else (PROFILES, KINDS)
    profile = profiles[seed % len(profiles)]
    turn = rng.uniform(0.0, math.tau)
    shift = Vector((rng.uniform(-60, 60), rng.uniform(-60, 60), rng.uniform(-10, 10)))
    start = Top("Start", shift, (rng.uniform(1.2, 2.5), rng.uniform(1.2, 2.5)), turn)

    facing = rng.uniform(0.0, math.tau)
    rig = api.add_character(location=shift, facing=(math.cos(facing), math.sin(facing)))
    api.apply_profile(rig, profile)
    if not mantles:
        without(rig, "AirMantle")
    rig.parkour.run_speed *= rng.uniform(0.7, 1.4)
    rig.parkour.jump_height *= rng.uniform(0.6, 1.5)

    floor_height = shift.z - rng.uniform(1.5, 6.0) if rng.random() < 0.4 else None
    tops, count = [start], rng.randint(4, 6)
    while len(tops) < count:
        top = _next_top(rng, rig.parkour, tops, kinds, MANTLE * mantles)
        is_over_floor = floor_height is None or top.centre.z >= floor_height + LEAST_HEIGHT
        if is_over_floor and all(top.gap_to(other) >= LEAST_GAP for other in tops):
            tops.append(top)

    base = min(top.centre.z for top in tops) - 4.0 if floor_height is None else floor_height
    solids = [_add_piece(rng, top, base) for top in tops]
    goals = [top.centre.copy() for top in tops]
    floor = None
    if floor_height is not None:
        floor = _floor_under(tops, floor_height)
        _add_solid(floor, floor_height - 1.0)
        goals.append(floor.at(*(FLOOR_MARGIN / 2 - half for half in floor.half)))

    bpy.context.view_layer.update()
    ledges = [pair for pair in zip(tops, solids, strict=True) if pair[0].name.startswith("Ledge")]
    if is_thin:
        api.generate_climb_points(solids)
    elif ledges and rng.random() < 0.5:
        api.generate_climb_points([solid for _, solid in ledges])
    else:
        for top, solid in ledges:
            _add_holds(rng, top, solid)
    return Level(rig, goals, [*tops, floor] if floor else tops, floor, profile)


def _build_with_walls(seed):
    """For a Freerunner. Most tops need a wall, and about half are too far or too high even so."""
    rng = random.Random(f"walls {seed}")
    shift = Vector((rng.uniform(-60, 60), rng.uniform(-60, 60), rng.uniform(-10, 10)))
    start = Top("Start", shift, (rng.uniform(2, 3), rng.uniform(2, 3)), rng.uniform(0.0, math.tau))
    rig = api.add_character(location=shift)
    api.apply_profile(rig, "Freerunner")
    rig.parkour.run_speed *= rng.uniform(0.85, 1.25)
    rig.parkour.jump_height *= rng.uniform(0.8, 1.2)
    tops, walls = [start], []
    for side in rng.sample(range(4), 3):
        frame = start._replace(yaw=start.yaw + side * math.pi / 2)
        half = start.half[::-1] if side % 2 else start.half
        for _ in range(20):
            top, own = _past_walls(rng, frame._replace(half=half), len(tops))
            pairs = [(new, old) for new in (top, *own) for old in (*tops[1:], *walls)]
            if all(new.gap_to(old) >= LEAST_GAP for new, old in pairs):
                tops, walls = [*tops, top], [*walls, *own]
                break
    base = min(top.centre.z for top in tops) - 4.0
    solids = [_add_solid(each, base) for each in (*tops, *walls)]
    bpy.context.view_layer.update()
    for top, solid in zip(tops[1:], solids[1:], strict=False):
        if rng.random() < 0.3:
            _add_holds(rng, top, solid)
    return Level(rig, [top.centre.copy() for top in tops], tops, None, "Freerunner", tuple(walls))


def _past_walls(rng, frame, number):
    """A top beyond the frame's +Y side, and the walls that may lead to it."""
    (across, lip), side = frame.half, rng.choice((-1, 1))
    kind, half = rng.choice(WALL_KINDS), (rng.uniform(1.0, 2.0), rng.uniform(1.0, 2.0))
    face = side * rng.uniform(0.6, across)

    def wall(x, near, far, name):
        centre = frame.at(x, (near + far) / 2) + Vector((0.0, 0.0, WALL_HEIGHT))
        yaw = frame.yaw + rng.choice((0.0, rng.uniform(-0.06, 0.06)))
        return Top(f"{name} {number}", centre, (0.2, (far - near) / 2), yaw)

    if kind == "High":
        x, gap, rise, walls = 0.0, rng.uniform(0.0, 0.6), rng.uniform(2.6, 4.2), []
    elif kind == "Along":
        x, gap, rise = face - side * (half[0] + 0.3), rng.uniform(5, 19), rng.uniform(-2, 1.5)
        walls = [
            wall(
                face + side * 0.2, lip + rng.uniform(0, 2), lip + gap * rng.uniform(0.5, 1), "Wall"
            )
        ]
    elif kind == "Across":
        x, gap, rise = (
            face - side * (half[0] + rng.uniform(2, 7)),
            rng.uniform(3, 12),
            rng.uniform(0, 4),
        )
        walls = [wall(face + side * 0.2, lip, lip + rng.uniform(3, 8), "Wall")]
    else:
        width, gap, rise = rng.uniform(2, 4.5), rng.uniform(8, 26), rng.uniform(-1, 4.5)
        x, end = face - side * width / 2, lip + gap * rng.uniform(0.5, 0.9)
        walls = [
            wall(face + side * 0.2, lip, end, "Wall"),
            wall(face - side * (width + 0.2), lip + rng.uniform(1, 3), end, "Opposite"),
        ]
    centre = frame.at(x, lip + gap + half[1]) + Vector((0.0, 0.0, rise))
    return Top(f"{kind} {number}", centre, half, frame.yaw), walls


def _next_top(rng, settings, tops, kinds, mantle):
    """Beyond one side of an earlier top, with its own -Y side turned roughly towards that."""
    kind, parent = rng.choice(kinds), rng.choice([tops[0], *tops])
    if kind == "Post":
        half = (rng.choice((0.2, rng.uniform(0.2, 0.45))),) * 2
    elif kind in THIN_KINDS:
        half = (rng.uniform(1.0, 2.5), rng.uniform(0.06, 0.2))
        half = half if kind == "Wall" else half[::-1]
    else:
        half = (rng.uniform(0.6, 1.8), rng.uniform(0.4, 1.5))

    lifted = settings.jump_height + (RAISED_HANDS if kind == "Ledge" else mantle)
    if kind == "Ledge":
        rise = rng.uniform(0.8, lifted + 0.7)
    else:
        rise = rng.choice((rng.uniform(-3.5, 0.0), rng.uniform(-0.5, lifted + 0.6)))
    falls = (settings.jump_height, max(0.0, lifted - rise))
    seconds = settings.jump_grace + sum(math.sqrt(2 * fall / settings.gravity) for fall in falls)
    gap = max(LEAST_GAP, settings.run_speed * seconds * rng.uniform(*GAP_SHARES))

    side = rng.randrange(4)
    across, along = parent.half[::-1] if side % 2 else parent.half
    frame = parent._replace(yaw=parent.yaw + side * math.pi / 2)
    aside = rng.choice((0.0, rng.uniform(-1.0, 1.0) * (across + half[0] + 1.0)))
    centre = frame.at(aside, along + gap + half[1]) + Vector((0.0, 0.0, rise))
    askew = rng.choice((0.0, rng.uniform(-0.7, 0.7)))
    return Top(f"{kind} {len(tops)}", centre, half, frame.yaw + askew)


def _floor_under(tops, height):
    frame = tops[0]
    spans = list(zip(*(frame.local(c) for top in tops for c in top.corners()), strict=True))
    centre = frame.at(*((min(span) + max(span)) / 2 for span in spans))
    centre.z = height
    half = tuple((max(span) - min(span)) / 2 + FLOOR_MARGIN for span in spans)
    return Top("Floor", centre, half, frame.yaw)


def _add_piece(rng, top, base):
    """A slab floats or rests on a narrow pier. Everything else is solid down to `base`."""
    if not top.name.startswith(("Slab", "Beam")):
        return _add_solid(top, base)
    underside = top.centre.z - rng.uniform(0.05, 0.3)
    if rng.random() < 0.4:
        under = Vector((*top.centre.xy, underside))
        _add_solid(Top(f"Pier of {top.name}", under, (0.2, 0.2), top.yaw), base)
    return _add_solid(top, underside)


def _add_solid(top, bottom):
    height = top.centre.z - bottom
    solid = add_box(top.name, (0, 0, 0), (2 * top.half[0], 2 * top.half[1], height))
    solid.location = top.centre - Vector((0.0, 0.0, height / 2))
    solid.rotation_euler.z = top.yaw
    return solid


def _add_holds(rng, top, solid):
    """A row of mount points on the -Y side, and sometimes a hold under it to hop up from."""
    out = Matrix.Rotation(top.yaw, 3, "Z") @ Vector((0.0, -1.0, 0.0))
    count = rng.randint(1, int(2 * top.half[0] / HOLD_SPACING))
    spots = [top.at((i - (count - 1) / 2) * HOLD_SPACING, -top.half[1]) for i in range(count)]
    row = [api.add_climb_point(spot, out, mount=True, parent=solid) for spot in spots]
    for index in range(1, count):
        api.link(row[index - 1], row[index], "MOVE")
    if rng.random() < 0.3:
        under = spots[0] - Vector((0.0, 0.0, rng.uniform(0.8, 1.4)))
        api.link(api.add_climb_point(under, out, parent=solid), row[0], "JUMP")
