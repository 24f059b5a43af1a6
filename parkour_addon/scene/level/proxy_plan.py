"""Decides which of a level's objects a stand-in merges, and which it must show as they are."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy

from ..data.access import depsgraph_of
from .evaluation import Piece, pieces, triangle_count
from .merging import Layout, Part, Surface, read_surface
from .reading import Level

_HEAVY_OBJECT = 20_000  # triangles: Blender's update costs the same for any object
_MOST_MERGED = 3_000_000
_MERGED_OBJECTS = 24
_NOT_MESHES = {"LIGHT", "LIGHT_PROBE", "VOLUME", "GPENCIL", "GREASEPENCIL", "CURVES", "POINTCLOUD"}
_OWN_SPACE_NODES = {"OBJECT_INFO", "VECT_TRANSFORM", "PARTICLE_INFO"}
_NOT_PROCEDURAL = {"TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_SKY"}

Colour = tuple[float, ...]


class Batch(NamedTuple):
    """What the parts of one merged object have in common."""

    layout: Layout
    colour: Colour | None  # the object's own, if the viewport shows it


class StandInPlan(NamedTuple):
    kept: list[bpy.types.Object]
    merged: list[tuple[Batch, list[Part]]]


def plan_stand_in(level: Level, space: Any) -> StandInPlan:
    """For the shading that the viewport has now. The level's view layer must be up to date."""
    view_layer, looks = level.view_layer, _Looks(space.shading)
    depsgraph = depsgraph_of(view_layer)
    shown = {e for e in view_layer.objects if e.visible_get(view_layer=view_layer, viewport=space)}
    kept = {*level.unsteady, *_owners_of_other_things(depsgraph)}
    weights: Counter[bpy.types.Object] = Counter()
    parts: dict[bpy.types.Object, list[tuple[Batch, Part]]] = defaultdict(list)
    surfaces: dict[int | None, Surface] = {}
    for piece in pieces(depsgraph):
        if piece.owner not in shown or piece.owner in kept:
            continue
        weights[piece.owner] += triangle_count(piece.mesh)
        materials = _materials_of(piece)
        if weights[piece.owner] > _HEAVY_OBJECT or not looks.can_merge(piece, materials):
            kept.add(piece.owner)
            continue
        if piece.shape is None or piece.shape not in surfaces:
            surfaces[piece.shape] = read_surface(piece.mesh)
        part = Part(surfaces[piece.shape], piece.matrix, materials)
        parts[piece.owner].append((Batch(part.surface.layout, looks.colour_of(piece)), part))

    batches: dict[Batch, list[Part]] = defaultdict(list)
    merged = 0
    for owner in sorted((each for each in parts if each not in kept), key=weights.__getitem__):
        merged += weights[owner]
        if merged > _MOST_MERGED:
            kept.add(owner)
            continue
        for batch, part in parts[owner]:
            batches[batch].append(part)
    kept &= shown
    for instancer in [each for each in kept if each.instance_type in ("VERTS", "FACES")]:
        kept.update(instancer.children)
    return StandInPlan(sorted(kept, key=lambda each: each.session_uid), list(_spread(batches)))


def _spread(batches: dict[Batch, list[Part]]) -> Iterator[tuple[Batch, list[Part]]]:
    """Blender outlines objects, so neighbours should seldom be merged into the same one."""
    total = sum(map(len, batches.values()))
    for batch, parts in batches.items():
        random.Random(0).shuffle(parts)
        count = min(len(parts), max(1, _MERGED_OBJECTS * len(parts) // total))
        yield from ((batch, parts[first::count]) for first in range(count))


def _owners_of_other_things(depsgraph: Any) -> Iterator[bpy.types.Object]:
    for instance in depsgraph.object_instances:
        shown = instance.object
        if shown.type in _NOT_MESHES or (shown.type == "EMPTY" and shown.data):  # an image
            yield (instance.parent if instance.is_instance else shown).original


def _materials_of(piece: Piece) -> tuple[Any, ...]:
    materials = [each and each.original for each in piece.mesh.materials]
    for index, slot in enumerate(piece.source.material_slots[: len(materials)]):
        if slot.link == "OBJECT":
            materials[index] = slot.material
    return tuple(materials)


class _Looks:
    def __init__(self, shading: Any) -> None:
        self._is_lit = shading.type in ("MATERIAL", "RENDERED")
        is_wire = shading.type == "WIREFRAME"
        self._colouring = shading.wireframe_color_type if is_wire else shading.color_type
        self._needs_own_space: dict[Any, bool] = {None: False}

    def colour_of(self, piece: Piece) -> Colour | None:
        if self._is_lit or self._colouring not in ("OBJECT", "VERTEX"):
            return None
        return piece.source.color[:]

    def can_merge(self, piece: Piece, materials: tuple[Any, ...]) -> bool:
        if not all(map(self._is_plain, {piece.source, piece.owner})):
            return False
        return not (self._is_lit and any(self._reads_object(m and m.node_tree) for m in materials))

    def _is_plain(self, owner: Any) -> bool:
        if owner.display_type != "TEXTURED" or owner.show_wire or owner.show_in_front:
            return False
        if owner.modifiers and any(
            m.type in ("ARMATURE", "PARTICLE_SYSTEM") for m in owner.modifiers
        ):
            return False
        is_usual = owner.visible_camera and owner.visible_shadow and not owner.is_holdout
        return is_usual or not self._is_lit

    def _reads_object(self, tree: Any) -> bool:
        """Whether a shader would change if its object's transform were applied."""
        if tree not in self._needs_own_space:
            self._needs_own_space[tree] = any(map(self._node_reads_object, tree.nodes))
        return self._needs_own_space[tree]

    def _node_reads_object(self, node: Any) -> bool:
        if not any(output.is_linked for output in node.outputs):
            return False
        if node.type == "GROUP":
            return self._reads_object(node.node_tree)
        if node.type == "ATTRIBUTE":
            return bool(node.attribute_type != "GEOMETRY")
        if node.type == "TEX_COORD":
            return any(node.outputs[name].is_linked for name in ("Generated", "Object", "Normal"))
        if node.type.startswith("TEX_") and node.type not in _NOT_PROCEDURAL:
            return not any(each.is_linked for each in node.inputs if each.identifier == "Vector")
        return node.type in _OWN_SPACE_NODES
