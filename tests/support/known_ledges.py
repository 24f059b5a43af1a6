"""Levels whose ledges are known, and measures of the network that is generated on them."""

import math
from itertools import pairwise

import bmesh
import bpy
from mathutils import Vector

from parkour_addon import api
from parkour_addon.core.features.network import LinkKind
from parkour_addon.scene.features.reading import read_network
from support.scene_parts import add_object

ROOF = 2.7
RECTANGLE = [(0, 0), (4.2, 0), (4.2, 3), (0, 3)]
L_SHAPE = [(0, 0), (6, 0), (6, 2.5), (2.5, 2.5), (2.5, 6), (0, 6)]


def regular(sides, radius):
    angles = (math.tau * index / sides for index in range(sides))
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]


def add_mesh(name, vertices, faces):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    return add_object(name, mesh)


def building(outline, height=ROOF, name="Building"):
    """From an anticlockwise outline of (x, y), or of (x, y, z) for a roof that is not level."""
    count = len(outline)
    vertices = [(x, y, 0) for x, y, *_ in outline] + roof_of(outline, height)[:-1]
    faces = [list(range(count))[::-1], list(range(count, 2 * count))]
    faces += [(i, (i + 1) % count, (i + 1) % count + count, i + count) for i in range(count)]
    return add_mesh(name, vertices, faces)


def roof_of(outline, height=ROOF):
    """A closed line."""
    return [Vector((*corner, height)[:3]) for corner in (*outline, outline[0])]


def edit_mesh(owner, change):
    shape = bmesh.new()
    shape.from_mesh(owner.data)
    change(shape)
    shape.to_mesh(owner.data)
    shape.free()
    owner.data.update()


def network():
    return read_network(bpy.context.scene, bpy.context.view_layer).network


def generated(*objects):
    api.generate_climb_points(objects)
    return network()


def distance_to(line, position):
    def to_segment(start, end):
        share = (position - start).dot(end - start) / (end - start).length_squared
        return (start.lerp(end, min(1, max(0, share))) - position).length

    return min(to_segment(Vector(start), Vector(end)) for start, end in pairwise(line))


def coverage(points, lines, size=1.0, slack=0.01):
    """The share of the lines' length that is within half the longest shimmy of a point on them."""
    covered = total = 0.0
    for line in lines:
        own = [p.position for p in points if distance_to(line, p.position) < slack * size]
        for start, end in pairwise(map(Vector, line)):
            count = math.ceil((end - start).length / (0.02 * size))
            for index in range(count):
                sample, share = start.lerp(end, (index + 0.5) / count), (end - start).length / count
                total += share
                covered += share * any((each - sample).length <= 0.35 * size for each in own)
    return covered / total


def strays(points, lines, slack=0.01):
    return [p.position for p in points if all(distance_to(e, p.position) > slack for e in lines)]


def shimmy_round(found, start=0):
    """The points passed by holding right, until they come round or end."""
    passed = [start]
    while links := found.links_for(passed[-1], (1, 0), LinkKind.MOVE):
        passed.append(links[0].target)
        if passed[-1] in passed[:-1]:
            break
    return passed


def is_one_ring(found):
    passed = shimmy_round(found)
    return passed[-1] == 0 and sorted(passed[1:]) == list(range(len(found.points)))
