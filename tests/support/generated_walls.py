"""Walls to generate climb points on, in several builds, and a judge that reads only Blender."""

import math

import bmesh
import bpy
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from support.blockout import block
from support.known_ledges import ROOF, add_mesh, edit_mesh

BUILDS = ("plain", "bevelled", "single-sided")
# Length, depth and turn in degrees.
SHAPES = [(4.2, 3.0, 0), (6.5, 1.2, 37), (2.0, 2.0, 200)]


def add_wall(build, length, depth, degrees, name="Wall"):
    """Its origin is in its middle, away from the world's."""
    wall = block((-length / 2, length / 2), (-depth / 2, depth / 2), (0, ROOF), name)
    wall.location.xy, wall.rotation_euler.z = (3, 2), math.radians(degrees)
    if build == "bevelled":
        bevel(wall, 0.03, 2)
    if build == "single-sided":
        edit_mesh(wall, open_up)
    bpy.context.view_layer.update()
    return wall


def bevel(wall, width, segments):
    modifier = wall.modifiers.new("Bevel", "BEVEL")
    modifier.width, modifier.segments = width, segments


def open_up(shape):
    """Loose planes: a top and four sides, of which some face inwards."""
    bmesh.ops.delete(shape, geom=[f for f in shape.faces if f.normal.z < -0.99], context="FACES")
    bmesh.ops.split_edges(shape, edges=shape.edges)
    bmesh.ops.reverse_faces(shape, faces=list(shape.faces)[::2])


def add_plane(name, length, depth):
    corners = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    return add_mesh(name, [(x * length / 2, y * depth / 2, 0) for x, y in corners], [range(4)])


def shift_top(wall, metres):
    """As in Edit Mode."""
    to_world = wall.matrix_world.copy()
    rise = to_world.inverted().to_3x3() @ Vector((0, 0, metres))
    for vertex in wall.data.vertices:
        if (to_world @ vertex.co).z > 1:
            vertex.co += rise
    wall.data.update()
    bpy.context.view_layer.update()


def points_in_scene():
    bpy.context.view_layer.update()
    return [each for each in bpy.context.scene.objects if each.parkour_climb.is_point]


def off_the_top(points, wall, slack=0.04):
    """The names of those that are not on the wall, at its highest, and facing away from it."""
    shape = wall.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    vertices = [wall.matrix_world @ vertex.co for vertex in shape.vertices]
    tree = BVHTree.FromPolygons(vertices, [face.vertices[:] for face in shape.polygons])
    top = max(vertex.z for vertex in vertices)

    def is_on_edge(point):
        place, out = point.matrix_world.translation, -point.matrix_world.col[1].xyz.normalized()
        beside, behind = (place + out * step + Vector((0, 0, 1)) for step in (0.2, -0.2))
        down = Vector((0, 0, -1))
        has_drop = tree.ray_cast(behind, down)[0] and not tree.ray_cast(beside, down)[0]
        return has_drop and tree.find_nearest(place)[3] < 0.005 and top - place.z < slack

    return [point.name for point in points if not is_on_edge(point)]
