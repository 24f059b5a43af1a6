"""A city of blocks, for the tests and the benchmarks of large levels. Used in a window too."""

import math
import random

import bmesh
import bpy
from mathutils import Matrix

SPACING = 6.0


def add_city(objects, cuts=0, shared=False):
    """A floor, and blocks of 12 * (cuts + 1)^2 triangles. The streets x = 0 and y = 0 are clear.

    Each block has a mesh of its own, unless they are `shared`.
    """
    chance, side = random.Random(objects), 2 * math.ceil(math.sqrt(objects) / 2)
    city = bpy.data.collections.new("City")
    paints = [bpy.data.materials.new("Paint") for _ in range(4)]
    for paint in paints:
        paint.diffuse_color = (chance.random(), chance.random(), chance.random(), 1)
    reach = side * SPACING + 20
    floor = bpy.data.objects.new("Floor", _box((reach, reach, 1), 0))
    floor.location.z = -1
    city.objects.link(floor)
    block = _box((3, 3, 1), cuts)
    block.materials.append(paints[0])
    for index in range(objects - 1):
        mesh = block
        if not shared:
            mesh = _named_copy(block, f"Block {index}")
            mesh.vertices[0].co.x -= chance.random() / 10
            mesh.materials[0] = chance.choice(paints)
        added = bpy.data.objects.new(f"Block {index}", mesh)
        x, y = ((place - side / 2 + 0.5) * SPACING for place in divmod(index, side))
        added.location, added.scale.z = (x, y, 0), chance.choice((0.6, 1.2, 2.0, 2.7))
        city.objects.link(added)
    if not shared:
        bpy.data.meshes.remove(block)
    bpy.context.scene.collection.children.link(city)
    bpy.context.view_layer.update()
    return city


def _named_copy(mesh, name):
    copy = mesh.copy()
    copy.name = name
    return copy


def _box(size, cuts):
    """It stands on its origin."""
    mesh, shape = bpy.data.meshes.new("Box"), bmesh.new()
    shape.loops.layers.uv.new("UVMap")
    matrix = Matrix.Diagonal((*size, 1)) @ Matrix.Translation((0, 0, 0.5))
    bmesh.ops.create_cube(shape, size=1, matrix=matrix, calc_uvs=True)
    bmesh.ops.subdivide_edges(shape, edges=shape.edges, cuts=cuts, use_grid_fill=True)
    shape.to_mesh(mesh)
    shape.free()
    return mesh
