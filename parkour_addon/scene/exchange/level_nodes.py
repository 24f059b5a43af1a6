"""Plain copies of what a level shows and what collides in it, for Blender's glTF exporter to write.

Left to itself, the exporter walks instances in its own way: it drops some, doubles others, and
brings back hidden ones. These come from the same evaluated geometry that the character runs on.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ..data.access import depsgraph_of
from ..data.rollback import new_collection
from ..level.collision_rules import CollisionRules
from ..level.conventions import find_cutters, is_hull
from ..level.evaluation import as_array, pieces
from ..level.parts import Part
from ..level.reading import Level

_SHEAR = 1e-5  # of the largest scale: less than this is rounding


class LevelNode(NamedTuple):
    source: bpy.types.Object  # the user's object that it stands for
    matrix: Matrix
    mesh: Any  # a copy, or None for an empty
    tags: tuple[str, ...]
    collide: bool = False
    visible: bool = True


def level_copies(
    level: Level,
    only: Collection[bpy.types.Object] | None,
    parents: Collection[bpy.types.Object],
    undo: ExitStack,
) -> dict[bpy.types.Object, LevelNode]:
    """Each object has a node, with what it instances as children. So has each of `parents`."""
    made: list[bpy.types.ID] = []
    undo.callback(bpy.data.batch_remove, made)
    rules, groups = CollisionRules(level.scene), defaultdict[Any, list[LevelNode]](list)
    for owner, node in _nodes(level, rules, only, made):
        groups[owner].append(node)
    home, copies = new_collection("Parkour Export", level.scene.collection, undo), {}
    for owner in dict.fromkeys((*groups, *parents)):
        nodes = groups[owner]
        if not nodes or nodes[0].source != owner:
            location, rotation, _ = owner.matrix_world.decompose()
            place = Matrix.LocRotScale(location, rotation, None)
            nodes.insert(0, LevelNode(owner, place, None, rules.own_traits(owner).tags))
        head = None
        for node in nodes:
            copy = _placed(node, head, made)
            home.objects.link(copy)
            head, copies[copy] = head or copy, node
    return copies


def _nodes(
    level: Level,
    rules: CollisionRules,
    only: Collection[bpy.types.Object] | None,
    made: list[bpy.types.ID],
) -> Iterator[tuple[bpy.types.Object, LevelNode]]:
    """What is seen, and then the colliders that are not, each with its object in the scene."""
    level.add_hidden_members()
    colliders: dict[Any, list[Part]] = defaultdict(list)
    for part in level.parts:
        colliders[part.source, as_array(part.matrix).tobytes()].append(part)
    cutters, meshes = find_cutters(), dict[Any, Any]()
    for piece in pieces(depsgraph_of(level.view_layer)):
        traits, source = rules.traits(piece), piece.source
        is_left_out = traits.of_character or source in cutters or is_hull(source)
        if (
            is_left_out
            or not piece.owner.visible_get()
            or not (only is None or piece.owner in only)
        ):
            continue
        if (key := (piece.shape, materials := piece.materials())) not in meshes:
            made.append(mesh := piece.mesh.copy())
            for slot, material in enumerate(materials):
                mesh.materials[slot] = material
            meshes[key] = mesh
        found = colliders[source, as_array(piece.matrix).tobytes()]
        collide = bool(found and found.pop())
        yield piece.owner, LevelNode(source, piece.matrix, meshes[key], traits.tags, collide)
    for part in (each for found in colliders.values() for each in found):
        if only is None or part.owner in only:
            if (digest := part.shape.digest) not in meshes:
                made.append(mesh := bpy.data.meshes.new("Collider"))
                mesh.from_pydata(part.shape.vertices.tolist(), [], part.shape.triangles.tolist())
                meshes[digest] = mesh
            node = LevelNode(part.source, part.matrix, meshes[digest], part.tags, True, False)
            yield part.owner, node


def _placed(
    node: LevelNode, head: bpy.types.Object | None, made: list[bpy.types.ID]
) -> bpy.types.Object:
    """A glTF node cannot shear, and one of no thickness cannot be a parent, so its mesh does."""
    mesh, local = node.mesh, head.matrix_basis.inverted() @ node.matrix if head else node.matrix
    _, rotation, scale = local.decompose()
    lost = as_array(Matrix.LocRotScale(local.translation, rotation, scale)) - as_array(local)
    sizes = np.abs(scale[:])
    if np.abs(lost).max() > _SHEAR * sizes.max() or sizes.min() <= _SHEAR * sizes.max():
        made.append(mesh := mesh.copy())
        mesh.transform(local.to_3x3().to_4x4())
        if local.is_negative:
            mesh.flip_normals()
        local = Matrix.Translation(local.translation)
    made.append(copy := bpy.data.objects.new(f"Parkour Node {len(made)}", mesh))
    copy.parent, copy.matrix_basis = head, local
    return copy
