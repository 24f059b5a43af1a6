"""What production levels hold besides walls: cutters, hulls, grass, leaves and skies."""

import math
import random

import bpy
from mathutils import Euler, Vector

from support.blockout import block
from support.scene_parts import add_object


def add_mesh(name, points, faces, collection=None):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    return add_object(name, mesh, collection=collection)


def add_quads(name, quads, collection=None):
    faces = [range(first, first + 4) for first in range(0, 4 * len(quads), 4)]
    return add_mesh(name, [point for quad in quads for point in quad], faces, collection)


def add_solid(name, x, y, z, build):
    """A "box", a "bevelled" one, or single-sided "planes": its front and its top."""
    if build == "planes":
        front = [(x[0], y[0], z[0]), (x[1], y[0], z[0]), (x[1], y[0], z[1]), (x[0], y[0], z[1])]
        return add_quads(name, [front, [*front[:1:-1], (x[1], y[1], z[1]), (x[0], y[1], z[1])]])
    solid = block(x, y, z, name)
    if build == "bevelled":
        bevel = solid.modifiers.new("Bevel", "BEVEL")
        bevel.width, bevel.segments = 0.02, 2
    return solid


def cut(wall, operand):
    boolean = wall.modifiers.new("Boolean", "BOOLEAN")
    if isinstance(operand, bpy.types.Collection):
        boolean.operand_type, boolean.collection = "COLLECTION", operand
    else:
        boolean.object = operand
    return boolean


def move_to(collection, *objects):
    for each in objects:
        for holder in each.users_collection:
            holder.objects.unlink(each)
        collection.objects.link(each)
    return collection


def linked(collection, folder):
    """Moves it to a library, and gives it back linked."""
    path = str(folder / "kit.blend")
    bpy.data.libraries.write(path, {collection})
    name = collection.name
    bpy.data.batch_remove([*collection.all_objects, collection])
    with bpy.data.libraries.load(path, link=True) as (_, loaded):
        loaded.collections = [name]
    return loaded.collections[0]


def add_blade(kind, height=0.45):
    """In a collection outside the scene, standing on its origin."""
    kit, half = bpy.data.collections.new("Plants"), 0.02 if kind in ("cone", "stalk") else 0.15
    if kind in ("card", "tuft"):
        ways = [(half, 0), (0, half)][: 1 + (kind == "tuft")]
        quads = [[(-x, -y, 0), (x, y, 0), (x, y, height), (-x, -y, height)] for x, y in ways]
        return add_quads("Blade", quads, kit)
    foot = [(-half, -half, 0), (half, -half, 0), (half, half, 0), (-half, half, 0)]
    if kind == "cone":
        faces = [(3, 2, 1, 0), *((i, (i + 1) % 4, 4) for i in range(4))]
        return add_mesh("Blade", [*foot, (0, 0, height)], faces, kit)
    sides = [(i, (i + 1) % 4, (i + 1) % 4 + 4, i + 4) for i in range(4)]
    top = [(x, y, height) for x, y, _ in foot]
    return add_mesh("Blade", [*foot, *top], [(3, 2, 1, 0), (4, 5, 6, 7), *sides], kit)


def scatter(ground, source, as_instance, is_turned=True, density=25.0):
    """By geometry nodes, over the ground's faces, which stay."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for direction in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=direction, socket_type="NodeSocketGeometry")
    kinds = ("DistributePointsOnFaces", "ObjectInfo", "InstanceOnPoints", "JoinGeometry")
    points, info, instances, join = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    first, last = map(tree.nodes.new, ("NodeGroupInput", "NodeGroupOutput"))
    points.inputs["Density"].default_value = density
    info.inputs["Object"].default_value = source
    info.inputs["As Instance"].default_value = as_instance
    tree.links.new(first.outputs[0], points.inputs["Mesh"])
    tree.links.new(points.outputs["Points"], instances.inputs["Points"])
    tree.links.new(info.outputs["Geometry"], instances.inputs["Instance"])
    tree.links.new(instances.outputs[0], join.inputs[0])
    tree.links.new(first.outputs[0], join.inputs[0])
    tree.links.new(join.outputs[0], last.inputs[0])
    if is_turned:
        turn = tree.nodes.new("FunctionNodeRandomValue")
        turn.data_type = "FLOAT_VECTOR"
        next(e for e in turn.inputs if e.name == "Max" and e.enabled).default_value = (
            0,
            0,
            math.tau,
        )
        tree.links.new(next(e for e in turn.outputs if e.enabled), instances.inputs["Rotation"])
    ground.modifiers.new("Scatter", "NODES").node_group = tree


def add_sheet(name, x, y, z=0.0):
    return add_quads(name, [[(x[0], y[0], z), (x[1], y[0], z), (x[1], y[1], z), (x[0], y[1], z)]])


def leaf_cards(centre, reach, side, count):
    chance, quads = random.Random(2), []
    for _ in range(count):
        middle = Vector(centre) + Vector([chance.uniform(-each, each) for each in reach])
        turn = Euler([chance.uniform(0, math.tau) for _ in range(3)]).to_matrix()
        corners = ((-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0))
        quads.append([middle + turn @ Vector(each) * side / 2 for each in corners])
    return quads


def add_sky(radius=100):
    bpy.ops.mesh.primitive_uv_sphere_add(radius=radius)
    bpy.context.object.name = "Backdrop"
    return bpy.context.object
