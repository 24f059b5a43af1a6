"""Reads a scene's colliders into trees."""

from collections.abc import Iterable

import bpy

from ...core.collision.cached import CachedWorld, ColliderMesh
from ...core.collision.protocol import Collider
from ...core.progress import Steps, finished
from ..data.caches import caches
from ..data.properties import scene_properties
from ..data.units import metres_per_unit
from .doubts import Doubt, sift
from .missing import missing_parts
from .parts import Part, Parts
from .store import LevelCache, PlacedShape, still_tree_steps
from .timeline import Mover, Timeline


def read_level(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> "Level":
    level = Level(scene, view_layer)
    finished(level.building_steps())
    return level


class Level:
    """`building_steps` adds the trees, and the hidden members of a collision collection."""

    trees: CachedWorld
    timeline: Timeline

    def __init__(
        self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer, exact: bool = True
    ) -> None:
        """`exact` is as for `Parts`."""
        self.scene, self.view_layer = scene, view_layer
        self.metres_per_unit = metres_per_unit(scene)
        self.parts: list[Part] = []  # what each collider is, by its index
        self.owners: list[bpy.types.Object] = []  # of each part
        self.shapes: list[PlacedShape] = []
        self.movers: list[Mover] = []
        self.doubts: list[Doubt] = []
        self._cache = caches.of(LevelCache)
        self._only = scene_properties(scene).collision_collection

        view_layer.update()
        read = self._read = Parts(scene, view_layer, self._cache, exact)
        self.notices = [*missing_parts(scene), *_stray_notices(read.strays)]
        self.hulls, self.unsteady = read.rules.hulls, read.unsteady
        self.skin_triangles, self.visible_pieces = read.skin_triangles, read.appearances.total()
        parts = read.found
        if self._only is None:  # What a user has put in a collision collection is meant to collide.
            parts, self.doubts = sift(parts, self.hulls, scene, self._cache)
        self._add(parts)
        self.sole_colliders = {  # of the objects that are seen just once
            part.source: placed.collider
            for part, placed in zip(self.parts, self.shapes, strict=True)
            if read.appearances[part.source] == 1
        }

    @property
    def has_hidden_colliders(self) -> bool:
        return self._read.has_hidden

    def moving_indices(self) -> set[int]:
        return {mover.placed.collider.index for mover in self.movers}

    def unread_members(self) -> list[bpy.types.Object]:
        """Those of the collision collection that have given no collider so far."""
        read = set(self.owners)
        return [e for e in (self._only.all_objects if self._only else ()) if e not in read]

    def add_hidden_members(self) -> None:
        """For a reader that wants every collider, and no trees."""
        if self._only is not None:
            self._add(self._read.hidden_members(self._only))

    def building_steps(self) -> Steps[None]:
        self.add_hidden_members()
        moving = self.moving_indices()
        still = [each for each in self.shapes if each.collider.index not in moving]
        self._cache.shapes = {each.shape.digest: each.shape for each in self.shapes}
        built = yield from still_tree_steps(still, self._cache)
        self.trees = CachedWorld(
            (self.shapes[index].mesh(animated=True) for index in sorted(moving)), built
        )
        self.timeline = Timeline(self.scene, self.view_layer, self.trees, self.movers)
        if self._only is not None and self.trees.lowest is None:
            self.notices.append(
                f"The collision collection {self._only.name} holds nothing solid. "
                "Put the level in it, or clear the setting."
            )

    def _add(self, parts: Iterable[Part]) -> None:
        for part in parts:
            collider = Collider(len(self.parts), part.owner.name, part.tags)
            placed = PlacedShape(collider, part.shape, part.matrix, self.metres_per_unit)
            if part.motion:
                self.movers.append(Mover(placed, part.owner, part.motion))
            self.parts.append(part)
            self.owners.append(part.owner)
            self.shapes.append(placed)

    def meshes(self) -> list[ColliderMesh]:
        """Of each collider, by its index."""
        return [each.mesh() for each in self.shapes]


def _stray_notices(strays: dict[bpy.types.Object, bpy.types.Object]) -> list[str]:
    """The first stands for all."""
    if not strays:
        return []
    hull, mesh = min((hull.name, mesh.name) for hull, mesh in strays.items())
    others = f" The same goes for {len(strays) - 1:,} more." if len(strays) > 1 else ""
    return [
        f"'{hull}' collides in place of '{mesh}', but lies apart from it or does not move with it. "
        f"Put it there and parent it, or rename it.{others}"
    ]
