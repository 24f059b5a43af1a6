"""Reads a scene's colliders into trees."""

from collections import Counter
from contextlib import closing

import bpy
from mathutils import Matrix

from ...core.collision.cached import CachedWorld, ColliderMesh
from ...core.collision.protocol import Collider
from ...core.progress import Steps, finished
from ..data.access import depsgraph_of
from ..data.caches import caches
from ..data.properties import scene_properties
from ..data.units import metres_per_unit
from .collision_rules import CollisionRules, Traits
from .evaluation import Piece, once_per_mesh, pieces, revealed, triangle_count
from .missing import missing_parts
from .store import LevelCache, PlacedShape, Shape, still_tree_steps
from .timeline import Mover, Timeline


def read_level(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> "Level":
    level = Level(scene, view_layer)
    finished(level.building_steps())
    return level


class Level:
    """It starts with the visible colliders. `building_steps` adds the hidden ones and the trees."""

    trees: CachedWorld
    timeline: Timeline

    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.metres_per_unit = metres_per_unit(scene)
        self.notices = missing_parts(scene)
        self.sources: list[bpy.types.Object] = []  # whose geometry each collider is, by its index
        self.owners: list[bpy.types.Object] = []  # the same, but the instancer of an instance
        self.shapes: list[PlacedShape] = []
        self.sole_colliders: dict[bpy.types.Object, Collider] = {}  # of objects seen just once
        self.unsteady: set[bpy.types.Object] = set()  # what moves, or is part of a character
        self.has_hidden_colliders = False
        self.skin_triangles = 0
        self._cache = caches.of(LevelCache)
        self.movers: dict[tuple[int, tuple[int, ...]], Mover] = {}

        view_layer.update()
        self._rules = CollisionRules(scene)
        self._read_visible(self._rules, scene_properties(scene).collision_collection)

    def building_steps(self) -> Steps[None]:
        if (only := scene_properties(self.scene).collision_collection) is not None:
            self._read_hidden(self._rules, only)
        moving = {mover.placed.collider.index for mover in self.movers.values()}
        still = [each for each in self.shapes if each.collider.index not in moving]
        self._cache.shapes = {each.shape.digest: each.shape for each in self.shapes}
        built = yield from still_tree_steps(still, self._cache)
        self.trees = CachedWorld(
            (self.shapes[index].mesh(animated=True) for index in sorted(moving)), built
        )
        self.timeline = Timeline(self.scene, self.view_layer, self.trees, self.movers)
        if only is not None and self.trees.lowest is None:
            self.notices.append(
                f"The collision collection {only.name} holds nothing solid. "
                "Put the level in it, or clear the setting."
            )

    def _read_visible(self, rules: CollisionRules, only: bpy.types.Collection | None) -> None:
        members = None if only is None else set(only.all_objects)
        shape_of = once_per_mesh(self._cache.shape_of)
        appearances: Counter[bpy.types.Object] = Counter()
        found = pieces(depsgraph_of(self.view_layer))
        for piece in (each for each in found if self._is_visible(each.owner)):
            appearances[piece.source] += 1
            traits = rules.traits(piece)
            if traits.of_character or traits.moves:
                self.unsteady.add(piece.owner)
            if traits.of_character:
                self.skin_triangles += triangle_count(piece.mesh)
            if traits.collides and (members is None or piece.owner in members):
                self._add(piece, traits, shape_of(piece))
        self.visible_pieces = appearances.total()
        self.sole_colliders = {
            source: placed.collider
            for source, placed in zip(self.sources, self.shapes, strict=True)
            if appearances[source] == 1
        }

    def _read_hidden(self, rules: CollisionRules, collection: bpy.types.Collection) -> None:
        if hidden := [each for each in collection.all_objects if not self._is_visible(each)]:
            shape_of = once_per_mesh(self._cache.shape_of)
            with revealed(hidden, self.scene) as depsgraph, closing(pieces(depsgraph)) as found:
                for piece in found:
                    if (traits := rules.traits(piece)).collides:
                        self._add(piece, traits, shape_of(piece))
                        self.has_hidden_colliders = True
            self.view_layer.update()

    def _is_visible(self, owner: bpy.types.Object) -> bool:
        return owner.visible_get(view_layer=self.view_layer)

    def _add(self, piece: Piece, traits: Traits, shape: Shape) -> None:
        collider = Collider(len(self.sources), piece.owner.name, traits.tags)
        self.sources.append(piece.source)
        self.owners.append(piece.owner)
        placed = PlacedShape(collider, shape, piece.matrix, self.metres_per_unit)
        if traits.moves:
            self.movers[piece.key] = Mover(placed, piece.owner, self._offset_of(piece))
        self.shapes.append(placed)

    def _offset_of(self, piece: Piece) -> Matrix | None:
        """Its matrix in its owner's space, if that never changes and can be known."""
        if not piece.path and piece.source == piece.owner:
            return Matrix.Identity(4)
        # A hidden object's own matrix is out of date.
        if not (self._is_visible(piece.owner) and self._rules.moves_only_with_owner(piece)):
            return None
        world = piece.owner.matrix_world
        return world.inverted() @ piece.matrix if world.determinant() else None

    def meshes(self) -> list[ColliderMesh]:
        """Of each collider, by its index."""
        return [each.mesh() for each in self.shapes]
