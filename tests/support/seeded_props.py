"""Seeded props: those that are rails, and those that only look like them.

Each stands on the ground at the origin. Its wall, if it has one, faces -Y at y = 0.
"""

import math
import random
from itertools import combinations, pairwise, product
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from parkour_addon import api
from parkour_addon.scene.features.rails import stored_rail
from support.blockout import floor
from support.prop_building import CONSTRUCTIONS, Box, Tube, build

PLOT, ROW = 40.0, 15  # metres for each prop, and props in a row


class Dice(random.Random):
    def __call__(self, low, high):
        return self.uniform(low, high)

    def chance(self, share=0.5):
        return self.random() < share

    def sides(self, square=0.3):
        return 4 if self.chance(square) else self.choice((5, 6, 8, 8, 12, 16, 24))


class Prop(NamedTuple):
    members: list
    kind: str | None = None
    line: tuple = ()  # the two ends of the rail that should be found
    normal: tuple | None = None


def spread(low, high, step):
    count = max(1, round((high - low) / step))
    return [low + (high - low) * index / count for index in range(count + 1)]


def wall(height, width=3.0):
    return Box((-width, width), (0, 2), (0, height))


def ladder(dice):
    style = dice.choice(("fixed", "fixed", "leaning", "leaning", "staples", "steps", "stilts"))
    width, spacing, count = dice(0.32, 0.9), dice(0.205, 0.395), dice.randint(4, 24)
    lean = math.radians(dice(5, 24.5)) if style in ("leaning", "steps") else 0.0
    count = max(count, 7) if style == "staples" else count
    length, off = spacing * (count + 0.5), dice(0.06, 0.3)
    way, height = Vector((0, math.sin(lean), math.cos(lean))), length * math.cos(lean)
    foot = Vector((0, -off - length * way.y, 0 if lean or dice.chance(0.7) else dice(0.3, 2.5)))
    thickness, sides, taper = dice(0.02, 0.06), dice.sides(0.4), dice(0, 0.15) * dice.chance(0.2)
    sloppy, top = dice(0, 0.012) * dice.chance(0.3), foot.z + height

    def at(along, side):
        half = width / 2 * (1 + taper * (1 - along / length))
        return foot + way * along + Vector((side * half, 0, 0))

    members, marks = [], [spacing * (index + 1) for index in range(count)]
    for mark in marks:
        left, right = (at(mark + dice(-sloppy, sloppy), side) for side in (-1, 1))
        if style == "staples":
            back = Vector((0, off + 0.05, 0))
            members.append(Tube([left + back, left, right, right + back], thickness, sides))
        elif style == "steps":
            members.append(Tube([left, right], 0.025, 4, 0.05 + thickness))
        else:
            members.append(Tube([left, right], thickness, sides))
    if style != "staples":
        stile, shape, beyond = (
            thickness + dice(0.005, 0.03),
            dice.sides(0.6),
            dice(0, 1) * (not lean),
        )
        depth = stile * dice(0.3, 1)
        for side in (-1, 1):
            members.append(Tube([at(0, side), at(length + beyond, side)], stile, shape, depth))
            for mark in spread(0.4, length - 0.2, 1.5) if style == "fixed" else ():
                start = at(mark, side)
                members.append(Tube([start, start + Vector((0, off + 0.02, 0))], 0.02, 4))
    if style == "stilts":
        members.append(Box((-1.5, 1.5), (0, 3), (top - 0.3, top)))
        members += [Box((x, x + 0.3), (2, 2.3), (0, top - 0.3)) for x in (-1.5, 1.2)]
    else:
        members.append(wall(top))
    for z in (
        spread(foot.z + 2.2, top, 0.9) if style == "fixed" and length > 4 and dice.chance() else ()
    ):
        arc = (math.radians(each) for each in range(0, 181, 30))
        hoop = [(width / 2 * math.cos(a), -off - 0.75 * math.sin(a), z) for a in arc]
        members.append(Tube(hoop, 0.04, 4, 0.008))
    return Prop(members, "LADDER", (at(marks[0], 0), at(marks[-1], 0)), (0, -1, 0))


def rounded(points, radius):
    """With each corner cut by an arc."""
    points, line = list(map(Vector, points)), [Vector(points[0])]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        cut = min(radius, (corner - before).length * 0.45, (after - corner).length * 0.45)
        start, end = (corner + (each - corner).normalized() * cut for each in (before, after))
        line += [start.lerp(corner, t).lerp(corner.lerp(end, t), t) for t in spread(0, 1, 0.25)]
    return [*line, points[-1]]


def pipe(dice):
    style = dice.choice(("wall", "wall", "offset", "offset", "corner", "pole", "gutter", "pair"))
    thickness, height, sides = dice(0.042, 0.245), dice(2.1, 10), dice.sides(0.25)
    y = -thickness / 2 - (dice(0.03, 0.25) if sides == 4 or dice.chance(0.8) else 0.0)
    lean = math.tan(math.radians(dice(0, 19))) * (style in ("wall", "pole")) * dice.chance(0.4)
    low = dice(0.1, 0.4) * (style in ("offset", "gutter")) * dice.chance()
    points = [(0, y, low), (lean * height, y, low + height)]
    members = [] if style == "pole" else [wall(low + height + dice(-0.3, 0.5), 5)]
    if style == "offset":
        z, shift = low + height * dice(0.3, 0.7), dice(0.15, 0.5)
        x, out = dice.choice(((shift, y), (-shift, y), (0, y - shift / 2)))
        rise = min(shift * dice.choice((0, 0.6, 1, 1.5)), height * 0.2)
        points = [points[0], (0, y, z), (x, out, z + rise), (x, out, low + height)]
    line = rounded(points, thickness * 1.5) if dice.chance() else points
    pieces = [line]
    if len(line) == 2 and dice.chance(0.4):
        joints = [Vector(line[0]).lerp(line[1], t) for t in spread(0, 1, dice(0.8, 2) / height)]
        pieces = list(pairwise(joints))
    members += [Tube(each, thickness, sides) for each in pieces]
    if low:
        members.append(Tube([points[0], (0, y - 0.15, low - 0.08)], thickness, sides))
    for start, end in (
        pairwise(map(Vector, points)) if style != "pole" and dice.chance(0.75) else ()
    ):
        way, length = (end - start).normalized(), (end - start).length
        for along in spread(0.3, length - 0.3, dice(0.9, 2)) if length > 1 else ():
            at = start + way * along
            members.append(Tube([at, at + way * dice(0.03, 0.12)], thickness + 0.025, sides))
            members.append(Tube([at + way * 0.02, (at.x, 0.02, at.z + 0.02)], 0.025, 4))
    if style == "corner":
        members.append(Box((-y, 3), (-3, 0), (0, height)))
    if style == "gutter":
        members.append(Tube([(-4, y, low + height), (4, y, low + height)], 0.14, 8))
        members.append(Box((-5, 5), (y - 0.2, 2), (low + height + 0.07, low + height + 0.25)))
    if style == "pair":
        x = thickness + dice(0.05, 0.5)
        members.append(Tube([(x, y, 0), (x, y, height)], thickness, sides))
    return Prop(members, "PIPE", (points[0], points[-1]), None if style == "pole" else (0, -1, 0))


def bar(dice):
    style = dice.choice(
        ("posts", "posts", "alley", "flagpole", "hung", "bent", "floating", "monkey")
    )
    thickness, length, height = dice(0.032, 0.145), dice(0.65, 4), dice(2.15, 5)
    sides, rise = dice.sides(0.25), math.tan(math.radians(dice(0, 14))) * dice.chance(0.3)
    start, end = Vector((0, 0, height)), Vector((0, -length, height + rise * length))
    members, ends = [Tube([start, end], thickness, sides)], (start, end)
    if style == "posts":
        post, shape, over = thickness * dice(1.4, 2.5), dice.sides(0.5), dice(0.03, 0.4)
        for at, out in ((start, post * 0.4), (end, -post * 0.4)):
            members.append(Tube([(0, at.y + out, 0), (0, at.y + out, at.z + over)], post, shape))
    elif style in ("alley", "flagpole"):
        members.append(wall(height + 2))
        members += [Box((-3, 3), (-length - 1, -length), (0, height + 2))] * (style == "alley")
    elif style == "hung":
        members.append(Box((-2, 2), (-length - 1, 1), (end.z + 0.6, end.z + 0.9)))
        hangers = (start.lerp(end, t) for t in spread(0.05, 0.95, 1.5 / length))
        members += [Tube([at, (0, at.y, end.z + 0.6)], 0.02, 6) for at in hangers]
    elif style == "bent":
        frame = [(0, 0.15, 0), (0, 0.15, height), end - Vector((0, 0.15, 0)), (0, end.y - 0.15, 0)]
        members = [Tube(rounded(frame, 0.15), thickness, max(sides, 6))]
    elif style == "monkey":
        step = Vector((dice(0.35, 0.6), 0, 0))
        members = [Tube([start + step * i, end + step * i], thickness, sides) for i in range(-3, 4)]
        members += [Tube([at - step * 3.5, at + step * 3.5], thickness + 0.02, 8) for at in ends]
    return Prop(members, "BAR", ends)


def cable(dice):
    length, slope = dice(5.3, 18), math.radians(dice(3.5, 44))
    run, drop, low = length * math.cos(slope), length * math.sin(slope), dice(2.3, 4)
    sag = dice(0, 0.05) * length * dice.chance(0.6)
    count = dice.choice((4, 8, 16, 40)) if sag else dice.choice((1, 1, 10))
    shares = spread(0, 1, 1 / count)
    points = [(0, -run * t, low + sag + drop * (1 - t) - 4 * sag * t * (1 - t)) for t in shares]
    thickness, top = dice(0.01, 0.078), low + sag + drop
    members = [Tube(points, thickness, dice.choice((3, 4, 6, 8, 12)))]
    if dice.chance():
        members.append(wall(top + 0.5))
    else:
        members.append(Box((-0.15, 0.15), (-0.1, 0.2), (0, top + 0.2)))
        members.append(Box((-1.5, 1.5), (-1, 2), (top - 2.7, top - 2.4)))
    members.append(Tube([(0, -run, 0), (0, -run, low + sag + 0.2)], 0.3, 12))
    for point, after in pairwise(points[1::4]) if dice.chance(0.25) else ():
        clamp = [point, Vector(point) + (Vector(after) - Vector(point)).normalized() * 0.08]
        members.append(Tube(clamp, thickness + 0.03, 6))
    return Prop(members, "ZIP_LINE", (points[0], points[-1]))


def rope(dice):
    thickness, length, low = dice(0.015, 0.078), dice(2.1, 9), dice(0.15, 2.5)
    out, wave, top = dice(0.45, 2.5), dice(0, 0.04) * dice.chance(0.4), low + length
    heights = spread(low, top, 0.25 if wave else length / dice.choice((1, 1, 8)))
    points = [(wave * math.sin(2 * (top - z)), -out, z) for z in heights]
    members, style = [Tube(points, thickness, dice.sides(0.15))], dice.choice(range(5))
    if style == 0:  # three strands, laid together
        pitch, radius = thickness * dice(4, 9), thickness / 4
        turns = [(z, math.tau * z / pitch) for z in spread(low, top, pitch / 6)]
        strands = (
            [(radius * math.cos(a + b), radius * math.sin(a + b) - out, z) for z, a in turns]
            for b in (0, math.tau / 3, -math.tau / 3)
        )
        members = [Tube(each, thickness / 2, 5) for each in strands]
    elif style == 1:
        knots = spread(low, top - 0.3, dice(0.35, 0.7)) if not wave else [low]
        x = points[0][0]
        members += [Tube([(x, -out, z), (x, -out, z + 0.08)], thickness * 2, 6) for z in knots]
    if dice.chance():
        members += [wall(top + 1), Box((-0.1, 0.1), (-out - 0.3, 0), (top, top + 0.2))]
    else:
        members.append(Box((-3, 3), (-out - 3, 0), (top, top + 0.3)))
    return Prop(members, "ROPE", (points[0], points[-1]))


def railing_along(dice, start, end):
    start, end, up = Vector(start), Vector(end), Vector((0, 0, 1))
    height, thickness, sides = dice(0.85, 1.25), dice(0.03, 0.07), dice.sides(0.5)
    length, style = (end - start).length, dice.choice(("balusters", "rails", "wires", "glass"))
    posts = [start.lerp(end, t) for t in spread(0, 1, dice(0.8, 2) / length)]
    bays = list(pairwise(posts)) if dice.chance(0.4) else [(start, end)]
    members = [Tube([at, at + up * height], thickness * 1.2, sides) for at in posts]
    levels = {"rails": dice.randint(2, 5), "wires": dice.randint(4, 8)}.get(style, 1)
    for (a, b), level in product(bays, range(1, levels + 1)):
        lift, thin = up * (height * level / levels), 0.25 if style == "wires" else 0.7
        members.append(Tube([a + lift, b + lift], thickness * (level == levels or thin), sides))
    for t in spread(0, 1, dice(0.1, 0.3) / length)[1:-1] if style == "balusters" else ():
        at = start.lerp(end, t)
        members.append(Tube([at, at + up * height], thickness / 2, sides))
    if style == "glass":
        members.append(Tube([start + up * height / 2, end + up * height / 2], 0.6, 4, 0.012))
    return members


def railing(dice):
    """Round a balcony, on its floor or fixed to its edge."""
    x, y, z = dice(0.6, 5), -dice(0.6, 2.5), dice.choice((0.2, dice(2.5, 7), dice(2.5, 7)))
    inset, style = dice.choice((0.08, 0.08, -0.04)), dice.random()
    corners = [(inset - x, 0, z), (inset - x, y + inset, z), (x - inset, y + inset, z)]
    members = [wall(z + 3, 6), Box((-x, x), (y, 0), (z - 0.2, z))]
    for start, end in pairwise([*corners, (x - inset, 0, z)]):
        members += railing_along(Dice(style), start, end)
    return Prop(members)


def fence(dice):
    style = dice.choice(("ranch", "pickets", "iron", "wire", "panels", "mesh"))
    height = dice(1, 1.8) if style == "ranch" else dice(1.2, 3.2)
    length, post, sides = dice(2, 12), dice(0.05, 0.16), dice.sides(0.5)
    posts = spread(0, length, dice(1.2, 3))
    members = [Tube([(x, 0, 0), (x, 0, height + 0.05)], post, sides) for x in posts]
    step = {"ranch": dice(0.25, 0.45), "wire": dice(0.2, 0.4)}.get(style, height - 0.3)
    thickness, y = 0.008 if style == "wire" else dice(0.03, 0.08), dice.choice((0, post / 2))
    for z in spread(0.25, height - 0.05, step) if style != "panels" else ():
        members.append(Tube([(0, y, z), (length, y, z)], thickness, sides))
    for x in spread(0, length, dice(0.12, 0.25))[1:-1] if style in ("pickets", "iron") else ():
        upright = [(x, y, 0.05), (x, y, height + 0.15)]
        members.append(Tube(upright, 0.04, 6) if style == "iron" else Tube(upright, 0.02, 4, 0.08))
    if style in ("panels", "mesh"):
        half = 0.001 if style == "mesh" else 0.015
        members += [Box(bay, (-half, half), (0.1, height - 0.05)) for bay in pairwise(posts)]
    return Prop(members)


def furniture(dice):
    style = dice.choice(
        ("table", "chair", "shelves", "rack", "bookcase", "drawers", "bed", "bench")
    )
    leg, sides = dice(0.03, 0.08), dice.sides(0.6)
    width, depth, height = {
        "table": (dice(0.6, 2.4), dice(0.6, 1.1), dice(0.45, 1.1)),
        "chair": (dice(0.38, 0.5), dice(0.38, 0.5), dice(0.85, 1.3)),
        "bed": (dice(0.9, 1.8), 2.0, dice(1.9, 2.3)),
        "bench": (dice(1, 2), 0.45, dice(0.8, 1)),
        "drawers": (dice(0.6, 1.2), 0.5, dice(0.9, 1.3)),
    }.get(style, (dice(0.5, 2), dice(0.25, 0.8), dice(1.5, 3)))
    corners = [(0, 0), (width, 0), (width, -depth), (0, -depth)]

    def board(z):
        return Box((0, width), (-depth, 0), (z - 0.025, z))

    def frame(z):
        ends = pairwise([*corners, corners[0]])
        return [Tube([(*a, z), (*b, z)], leg * 0.7, sides) for a, b in ends]

    is_seat, levels = style in ("chair", "bench"), spread(0.15, height, dice(0.22, 0.5))
    members = [
        Tube([(x, y, 0), (x, y, 0.45 if is_seat and y else height)], leg, sides) for x, y in corners
    ]
    if style == "table":
        members += [board(height), *frame(height - 0.06), *frame(0.2) * dice.chance()]
    elif is_seat:
        slats = spread(0.65, height - 0.03, dice(0.1, 0.24))
        members += [board(0.47), *frame(0.42), *frame(0.2) * dice.chance()]
        members += [Tube([(0, 0, z), (width, 0, z)], 0.04, 4, 0.02) for z in slats]
    elif style == "bed":
        members += [Box((0, width), (-depth, 0), (0.3, 0.6)), *frame(height - 0.03)]
    elif style == "drawers":
        half, y = dice(0.06, 0.25), -depth - 0.04
        handles = ([(width / 2 - half, y, z), (width / 2 + half, y, z)] for z in levels[:-1])
        members = [Box((0, width), (-depth, 0), (0, height)), *(Tube(e, 0.015) for e in handles)]
    else:
        if style == "bookcase":
            members = [Box((x - 0.02, x + 0.02), (-depth, 0), (0, height)) for x in (0, width)]
        members += [board(z) for z in levels]
        members += [each for z in levels for each in frame(z - 0.04)] * (style == "rack")
    return Prop(members + [Box((-2, 4), (0.08, 0.4), (0, 3.2))] * dice.chance())


def frame(dice):
    """Of a door or a window: in an opening, on a wall, or with its wall still to be built."""
    is_door, setting = dice.chance(0.4), dice.choice(("opening", "opening", "face", "free"))
    half, stock = dice(0.3, 1), dice(0.04, 0.12)
    low = 0 if is_door else dice(0.3, 4)
    top = low + (dice(2, 2.8) if is_door else dice(0.8, 2.8))
    y, depth = -stock / 2 if setting == "face" else dice(0.03, 0.2), stock * dice(0.7, 1.6)
    members = [
        Box((x - stock / 2, x + stock / 2), (y - depth / 2, y + depth / 2), (low, top))
        for x in (-half, half)
    ]
    for z in (top,) if is_door else (low, top):
        members.append(Tube([(-half - stock / 2, y, z), (half + stock / 2, y, z)], stock, 4, depth))
    if not is_door and dice.chance(0.7):
        bars = spread(low, top, dice(0.25, 0.7))[1:-1]
        members += [Tube([(-half, y, z), (half, y, z)], 0.03, 4) for z in bars]
        mullions = spread(-half, half, dice(0.3, 1))[1:-1]
        members += [Tube([(x, y, low), (x, y, top)], 0.04, 4) for x in mullions]
        members += [Box((-half, half), (y - 0.003, y + 0.003), (low, top))] * dice.chance(0.8)
    if setting == "face":
        members.append(wall(top + 1))
    elif setting == "opening":
        edge, thick = half + stock / 2, (0, dice(0.2, 0.4))
        members += [Box((x * edge, x * 3), thick, (0, top + 1)) for x in (-1, 1)]
        members.append(Box((-edge, edge), thick, (top + stock / 2, top + 1)))
        members += [Box((-edge, edge), thick, (0, low - stock / 2))] * (not is_door)
    return Prop(members)


def stairs(dice):
    count, rise, going, half = dice.randint(5, 26), dice(0.15, 0.24), dice(0.2, 0.32), dice(0.35, 1)
    style, members = dice.choice(("solid", "open", "open", "slats", "spiral")), []
    for index in range(1, count + 1):
        y, z = index * going, index * rise
        if style == "spiral":
            out = Vector((math.cos(index * 0.45), math.sin(index * 0.45), 0)) * (half + 0.5)
            at = Vector((0, 0, z))
            members.append(Tube([at, at + out], 0.04, 4, going))
            members.append(Tube([at + out, at + out + Vector((0, 0, 0.95))], 0.025))
        elif style == "slats":
            for offset in (0.05, going - 0.05):
                members.append(Tube([(-half, y + offset, z), (half, y + offset, z)], 0.04, 4, 0.09))
        else:
            members.append(
                Box((-half, half), (y, y + going), (0 if style == "solid" else z - 0.04, z))
            )
    if style == "spiral":
        turns = ((index * 0.45, index * rise + 0.95) for index in range(1, count + 1))
        helix = [((half + 0.5) * math.cos(a), (half + 0.5) * math.sin(a), z) for a, z in turns]
        newel = Tube([(0, 0, 0), (0, 0, count * rise + 1)], dice(0.1, 0.2), 12)
        return Prop([*members, Tube(helix, 0.04), newel])
    for x in (-half, half):
        start, end = (x, going, rise), (x, (count + 1) * going, (count + 1) * rise)
        members += [Tube([start, end], dice(0.1, 0.25), 4, 0.05)] * (style != "solid")
        if dice.chance(0.7):
            members += railing_along(dice, start, end)
        else:
            out = math.copysign(0.1, x)
            members.append(Box((x + out, x + 3 * out), (0, end[1]), (0, end[2] + 2)))
            members.append(
                Tube([Vector(each) + Vector((0, 0, 0.9)) for each in (start, end)], 0.045)
            )
    return Prop(members)


MAKERS = (ladder, pipe, bar, cable, rope, railing, fence, furniture, frame, stairs)


class Outcome(NamedTuple):
    seed: int
    maker: str
    construction: str
    is_rail: bool
    is_right: bool
    found: list


def add_prop(seed, place=(0, 0, 0)):
    dice = Dice(seed)
    prop = MAKERS[seed % len(MAKERS)](dice)
    # Blender takes seconds over the union of so many faces.
    is_heavy = sum(len(each.geometry()[1]) for each in prop.members) > 600
    construction = dice.choice([e for e in CONSTRUCTIONS if not (is_heavy and e == "union")])
    yaw = dice.choice((0, math.pi / 4, dice(0, math.tau), dice(0, math.tau)))
    shift = Vector((dice(-1, 1), dice(-1, 1), 0))
    matrix = Matrix.Translation(Vector(place) + shift) @ Matrix.Rotation(yaw, 4, "Z")
    build(prop.members, construction, matrix, f"Prop {seed}")
    return prop, construction, matrix


def outcomes(seeds):
    """Builds the props in an empty scene, generates its rails, and judges each prop."""
    floor(PLOT * (ROW + len(seeds) // ROW + 1))
    plots = [(index % ROW, index // ROW) for index in range(len(seeds))]
    built = [
        add_prop(seed, (x * PLOT, y * PLOT, 0)) for seed, (x, y) in zip(seeds, plots, strict=True)
    ]
    rails = {plot: [] for plot in plots}
    for curve in api.generate_rails():
        rail = stored_rail(curve, bpy.context.scene.unit_settings.scale_length).rail()
        rails[tuple(round(each / PLOT) for each in rail.at(rail.length / 2).xy)].append(rail)
    return [
        Outcome(
            seed,
            MAKERS[seed % len(MAKERS)].__name__,
            construction,
            bool(prop.kind),
            _is_right(prop, matrix, rails[plot]),
            rails[plot],
        )
        for seed, plot, (prop, construction, matrix) in zip(seeds, plots, built, strict=True)
    ]


def _is_right(prop, matrix, rails):
    """A rail of the right kind and side has both ends within 0.35 m of the true ones."""
    if prop.kind is None:
        return not rails
    ends = [matrix @ Vector(each) for each in prop.line]

    def matches(rail):
        own = (rail.line[0], rail.line[-1])
        orders = (own, own[::-1]) if prop.kind == "BAR" else (own,)
        is_there = any(
            all((a - b).length < 0.35 for a, b in zip(ends, e, strict=True)) for e in orders
        )
        faces = prop.normal is None or rail.normal.dot(matrix.to_3x3() @ Vector(prop.normal)) > 0.7
        return rail.kind == prop.kind and is_there and faces

    # A bar's posts may be climbed as pipes, and there may be several bars or pipes.
    allowed = {prop.kind, "PIPE"} if prop.kind == "BAR" else {prop.kind}
    middles = [each.at(each.length / 2) for each in rails]
    is_doubled = any((a - b).length < 0.08 for a, b in combinations(middles, 2))
    is_alone = len(rails) == 1 or prop.kind in ("BAR", "PIPE")
    return (
        any(map(matches, rails))
        and is_alone
        and not is_doubled
        and {e.kind for e in rails} <= allowed
    )
