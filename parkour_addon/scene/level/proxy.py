"""The proxy level: a light scene that looks like a large one, for Play to show in its place.

After each pose Blender goes through every object in the view layer, hidden or not. The proxy
level has the character, the lights and what moves, and the rest merged into a few meshes.
"""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ..data.access import depsgraph_of
from ..data.guards import is_deleted
from ..data.properties import scene_properties
from .evaluation import Piece, once_per_mesh, pieces, triangle_count
from .merging import Layout, PlacedMesh, fill_mesh, read_surface
from .reading import Level
from .scratch import add_scratch_object, all_windows, new_scratch_scene, remove_scratch_scene

MOST_OBJECTS = 500  # beyond this, Blender's update costs more than the step does
_SETTINGS = (
    "unit_settings",
    "render",
    "display",
    "display.shading",
    "display_settings",
    "view_settings",
    "eevee",
    "eevee.ray_tracing_options",
    "cycles",
)
_HEAVY_OBJECT = 20_000  # triangles: such an object is slow to merge, and no slower to update
_MOST_MERGED = 3_000_000  # triangles, to bound the memory and the wait at the start
_MERGED_OBJECTS = 24  # about how many objects the merged meshes are dealt into
_NOT_MESHES = {"LIGHT", "LIGHT_PROBE", "VOLUME", "GPENCIL", "GREASEPENCIL", "CURVES", "POINTCLOUD"}
_OWN_SPACE_NODES = {"OBJECT_INFO", "VECT_TRANSFORM", "PARTICLE_INFO"}
_NOT_PROCEDURAL = {"TEX_IMAGE", "TEX_ENVIRONMENT", "TEX_SKY"}
# Blender turns a mirrored object's faces the right way out, so mirrored parts are merged into one.
_MIRROR = Matrix.Diagonal((-1.0, 1.0, 1.0, 1.0))

Colour = tuple[float, ...]


class Batch(NamedTuple):
    """What the parts of one merged object have in common."""

    layout: Layout
    colour: Colour | None  # the object's own, if the viewport shows it
    is_mirrored: bool


class ProxyPlan(NamedTuple):
    kept: list[bpy.types.Object]
    merged: list[tuple[Batch, list[PlacedMesh]]]


class ProxyLevel:
    """It does nothing in a small level. After `put_away` or a save, `show` builds it again."""

    def __init__(self, level: Level, rig: bpy.types.Object, space: Any) -> None:
        self._level, self._rig, self._space = level, rig, space
        self._scene: bpy.types.Scene | None = None
        self._is_wanted = (
            scene_properties(level.scene).use_stand_in
            and len(level.view_layer.objects) > MOST_OBJECTS
            and not level.timeline.needs_own_scene
            and not _has_local_view(space)  # a change of scene would end it
        )

    def show(self) -> bpy.types.Scene | None:
        """Puts the proxy level in the viewport's window, if there is to be one."""
        if self._scene is not None and is_deleted(self._scene):
            self._scene = None
        if self._scene is None and self._is_wanted:
            self._level.view_layer.update()
            plan = plan_proxy(self._level, self._space)
            self._is_wanted = len(plan.kept) < len(self._level.view_layer.objects) / 2
            if self._is_wanted:
                self._build(plan)
        return self._scene

    def put_away(self) -> None:
        scene, self._scene = self._scene, None
        if scene is not None:
            remove_scratch_scene(scene)

    def _build(self, plan: ProxyPlan) -> None:
        home, view_layer, rig = self._level.scene, self._level.view_layer, self._rig
        self._level.timeline.hold_frame()
        scene = self._scene = new_scratch_scene(f"{home.name} (Play)", home, view_layer)
        for settings in map(attrgetter, _SETTINGS):
            with suppress(AttributeError):  # Cycles may be off
                _copy_settings(settings(home), settings(scene))
        scene.world, scene.camera = home.world, home.camera
        scene_properties(scene).character = rig
        for batch, parts in plan.merged:
            merged = bpy.data.objects.new("Proxy Level", bpy.data.meshes.new("Proxy Level"))
            add_scratch_object(scene, merged)
            fill_mesh(merged.data, parts)
            if batch.is_mirrored:
                merged.scale.x = -1.0
            if batch.colour is not None:
                merged.color = batch.colour

        window = _window_of(self._space)
        # A viewport whose camera is not in the scene would forget it.
        cameras = [home.camera, *(each.camera for each in _viewports(window))]
        needed = {rig, *filter(None, cameras)} - set(plan.kept)
        for each in (*plan.kept, *needed):
            scene.collection.objects.link(each)
        shown_in = scene.view_layers[0]
        shown_in.material_override = view_layer.material_override
        shown_in.update()
        shown_in.objects.active = rig
        for each in needed:
            each.hide_set(not each.visible_get(view_layer=view_layer), view_layer=shown_in)
        if window is not None:
            window.scene = scene


def _copy_settings(source: Any, target: Any) -> None:
    for field in source.bl_rna.properties:
        if field.is_readonly or field.type in ("POINTER", "COLLECTION", "STRING"):
            continue
        if field.identifier == "wireframe_color_type":  # in a scene, reading it prints a warning
            continue
        value = getattr(source, field.identifier)
        if getattr(field, "is_array", False) or getattr(target, field.identifier) != value:
            with suppress(TypeError, AttributeError):  # it does not apply to the choices so far
                setattr(target, field.identifier, value)


def _window_of(space: Any) -> Any:
    return next((window for window in all_windows() if space in _viewports(window)), None)


def _viewports(window: Any) -> list[Any]:
    areas = window.screen.areas if window else ()
    return [space for area in areas for space in area.spaces if space.type == "VIEW_3D"]


def _has_local_view(space: Any) -> bool:
    return any(each.local_view for each in _viewports(_window_of(space)))


def plan_proxy(level: Level, space: Any) -> ProxyPlan:
    """For the shading that the viewport has now. The level's view layer must be up to date."""
    view_layer, looks = level.view_layer, _Looks(space.shading)
    depsgraph = depsgraph_of(view_layer)
    shown = {e for e in view_layer.objects if e.visible_get(view_layer=view_layer, viewport=space)}
    kept = {*level.unsteady, *_owners_of_other_things(depsgraph)}
    weights: Counter[bpy.types.Object] = Counter()
    parts: dict[bpy.types.Object, list[tuple[Batch, PlacedMesh]]] = defaultdict(list)
    surface_of = once_per_mesh(read_surface)
    for piece in pieces(depsgraph):
        if piece.owner not in shown or piece.owner in kept:
            continue
        weights[piece.owner] += triangle_count(piece.mesh)
        materials = piece.materials()
        if weights[piece.owner] > _HEAVY_OBJECT or not looks.can_merge(piece, materials):
            kept.add(piece.owner)
            continue
        surface, matrix = surface_of(piece), piece.matrix
        batch = Batch(surface.layout, looks.colour_of(piece), matrix.is_negative)
        part = PlacedMesh(surface, _MIRROR @ matrix if batch.is_mirrored else matrix, materials)
        parts[piece.owner].append((batch, part))

    batches: dict[Batch, list[PlacedMesh]] = defaultdict(list)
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
    return ProxyPlan(sorted(kept, key=lambda each: each.session_uid), list(_spread(batches)))


def _spread(batches: dict[Batch, list[PlacedMesh]]) -> Iterator[tuple[Batch, list[PlacedMesh]]]:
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
