"""Finds each place where a climb point or rail occurs: in the scene, and in every instance."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import bpy
from mathutils import Matrix

from ...core.progress import Steps, finished, mapped
from ..data.objects import enabled_members, kit_of
from ..data.properties import scene_properties
from ..data.rail_properties import is_rail
from ..level.conventions import find_hulls
from .placement import WorldMatrices
from .properties import climb_properties, is_point

Placed = tuple[bpy.types.Object, Matrix]
POINTS_IN_A_SLICE = 250  # reading so many takes a few milliseconds


class Group(NamedTuple):
    """The points of the scene itself, or of one instance. Stored links stay within a group."""

    instancers: tuple[bpy.types.Object, ...]  # outermost first
    points: list[Placed]  # in world space
    rails: list[Placed]


class _Kit(NamedTuple):
    """What a collection gives to each of its instances."""

    points: list[Placed]
    rails: list[Placed]
    instancers: list[Placed]


def point_groups(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> list[Group]:
    return finished(point_group_steps(scene, view_layer))


def point_group_steps(
    scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer
) -> Steps[list[Group]]:
    """The scene's own group is first."""
    return _PointSearch(scene, view_layer).group_steps()


def _wall_of(point: bpy.types.Object) -> bpy.types.Object | None:
    parent = point.parent
    is_solid = parent is not None and (parent.type not in ("EMPTY", "ARMATURE") or kit_of(parent))
    return parent if is_solid else None


class _PointSearch:
    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self._view_layer, self._matrices = view_layer, WorldMatrices()
        only = scene_properties(scene).collision_collection
        self._colliding = dict.fromkeys(only.all_objects if only else ())
        # A hull that names no mesh collides even when hidden.
        hulls = {} if only else find_hulls(scene)
        self._barriers = {hull for hull, mesh in hulls.items() if mesh is None}
        self._kits: dict[bpy.types.Collection, _Kit] = {}
        self._in_kits: set[bpy.types.Object] = set()
        self._walls: dict[bpy.types.Object | None, bool | None] = {}  # whether each is present

    def group_steps(self) -> Steps[list[Group]]:
        objects = dict.fromkeys((*self._view_layer.objects, *self._colliding))
        empties = [each for each in objects if each.type == "EMPTY"]
        instancers = [each for each in empties if kit_of(each) and self._is_present(each)]
        instances = []
        for group in self._instances((), Matrix.Identity(4), self._placed(instancers)):
            instances.append(group)
            yield 0.0
        own = yield from mapped(self._own_point, empties, POINTS_IN_A_SLICE)
        rails = yield from mapped(self._own, list(filter(is_rail, objects)), POINTS_IN_A_SLICE)
        return [Group((), list(filter(None, own)), list(filter(None, rails))), *instances]

    def _is_present(self, obj: bpy.types.Object) -> bool:
        is_barrier = obj in self._barriers and obj not in self._in_kits
        return is_barrier or obj in self._colliding or obj.visible_get(view_layer=self._view_layer)

    def _own_point(self, empty: bpy.types.Object) -> Placed | None:
        return self._own(empty) if climb_properties(empty).is_point else None

    def _own(self, marker: bpy.types.Object) -> Placed | None:
        """Hiding a point or rail only tidies the view. It goes with its wall or kit's source."""
        if (parent := marker.parent) not in self._walls:
            wall = _wall_of(marker)
            self._walls[parent] = self._is_present(wall) if wall else None
        if (is_present := self._walls[parent]) is None:
            is_present = marker not in self._in_kits or self._is_present(marker)
        return (marker, self._matrices.of(marker)) if is_present else None

    def _placed(self, objects: Iterable[bpy.types.Object]) -> list[Placed]:
        return [(each, self._matrices.of(each)) for each in objects]

    def _kit(self, collection: bpy.types.Collection) -> _Kit:
        if collection not in self._kits:
            members, enabled = list(collection.all_objects), set(enabled_members(collection))
            self._in_kits.update(members)
            disabled = set(members) - enabled
            points = (each for each in members if is_point(each) and _wall_of(each) not in disabled)
            rails = (each for each in members if is_rail(each) and _wall_of(each) not in disabled)
            inner = (each for each in members if kit_of(each) and each in enabled)
            self._kits[collection] = _Kit(*map(self._placed, (points, rails, inner)))
        return self._kits[collection]

    def _instances(
        self, around: tuple[bpy.types.Object, ...], outer: Matrix, instancers: list[Placed]
    ) -> Iterator[Group]:
        for instancer, matrix in instancers:
            collection = kit_of(instancer)
            if collection is None or instancer in around:
                continue
            kit, chain = self._kit(collection), (*around, instancer)
            to_world = outer @ matrix @ Matrix.Translation(-collection.instance_offset)
            if kit.points or kit.rails:
                points = [(point, to_world @ own) for point, own in kit.points]
                yield Group(chain, points, [(rail, to_world @ own) for rail, own in kit.rails])
            yield from self._instances(chain, to_world, kit.instancers)
