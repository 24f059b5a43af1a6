"""Props as lists of tubes and boxes, and the ways in which artists turn those into objects."""

import math
from itertools import pairwise
from typing import NamedTuple

import bmesh
import bpy
from mathutils import Matrix, Vector

from support.scene_parts import add_object

CONSTRUCTIONS = ("objects", "curves", "merged", "split", "union", "instance", "bevelled", "flipped")
_BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


class Tube(NamedTuple):
    """With four sides it is square, or `depth` by `thickness`."""

    points: list
    thickness: float
    sides: int = 8
    depth: float | None = None

    def geometry(self):
        points, count = list(map(Vector, self.points)), self.sides
        ways = [(end - start).normalized() for start, end in pairwise(points)]
        flat = ways[0].cross((0, 0, 1))
        one = flat.normalized() if flat.length > 0.6 else ways[0].cross((0, 1, 0)).normalized()
        other, radius = ways[0].cross(one), self.thickness / 2
        if count == 4:
            half = (self.depth or self.thickness) / 2
            outline = [(half, radius), (-half, radius), (-half, -radius), (half, -radius)]
        else:
            angles = (index * math.tau / count for index in range(count))
            outline = [(radius * math.cos(each), radius * math.sin(each)) for each in angles]
        ring, vertices = [points[0] + one * a + other * b for a, b in outline], []
        for point, way, after in zip(points[1:], ways, [*ways[1:], ways[-1]], strict=True):
            vertices += ring
            mitre = way + after
            ring = [each + way * ((point - each).dot(mitre) / way.dot(mitre)) for each in ring]
        faces = [
            (first + i, first + (i + 1) % count, first + count + (i + 1) % count, first + count + i)
            for first in range(0, len(vertices), count)
            for i in range(count)
        ]
        caps = [tuple(range(count))[::-1], tuple(range(len(vertices), len(vertices) + count))]
        return vertices + ring, faces + caps


class Box(NamedTuple):
    x: tuple
    y: tuple
    z: tuple

    def geometry(self):
        xs, ys, zs = map(sorted, self)
        return [Vector((x, y, z)) for x in xs for y in ys for z in zs], _BOX_FACES


def mesh_of(members, name="Prop"):
    vertices, faces = [], []
    for own, sides in (each.geometry() for each in members):
        faces += [[index + len(vertices) for index in face] for face in sides]
        vertices += own
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(vertices, [], faces)
    return mesh


def build(members, construction="merged", matrix=None, name="Prop"):
    """Returns the objects that are in the scene."""
    if construction in ("objects", "curves"):
        is_curved = construction == "curves"
        made = [_member(each, is_curved, name) for each in members]
    else:
        made = [add_object(name, mesh_of(members, name))]
        _finish(made[0], construction)
    if construction == "instance":
        kit = bpy.data.collections.new(name)
        for holder in made[0].users_collection:
            holder.objects.unlink(made[0])
        kit.objects.link(made[0])
        made = [add_object(name, None)]
        made[0].instance_type, made[0].instance_collection = "COLLECTION", kit
    for each in made:
        each.matrix_world = matrix or Matrix()
    return made


def _member(member, is_curved, name):
    if not (is_curved and isinstance(member, Tube) and member.sides != 4):
        return add_object(name, mesh_of([member], name))
    curve = bpy.data.curves.new(name, "CURVE")
    curve.dimensions, curve.bevel_depth = "3D", member.thickness / 2
    curve.bevel_resolution = max(0, member.sides // 2 - 2)
    spline = curve.splines.new("POLY")
    spline.points.add(len(member.points) - 1)
    for point, position in zip(spline.points, member.points, strict=True):
        point.co = (*position, 1)
    return add_object(name, curve)


def _finish(merged, construction):
    if construction == "union":
        modifier = merged.modifiers.new("Union", "BOOLEAN")
        modifier.operation, modifier.use_self = "UNION", True
        modifier.operand_type, modifier.collection = "COLLECTION", bpy.data.collections.new("None")
    elif construction == "bevelled":
        modifier = merged.modifiers.new("Bevel", "BEVEL")
        modifier.width, modifier.segments, modifier.angle_limit = 0.004, 2, math.radians(75)
    else:
        built = bmesh.new()
        built.from_mesh(merged.data)
        bmesh.ops.triangulate(built, faces=built.faces)
        if construction == "split":
            bmesh.ops.split_edges(built, edges=built.edges)
        if construction == "flipped":
            bmesh.ops.reverse_faces(built, faces=built.faces[:][::3])
        built.to_mesh(merged.data)
        built.free()
