"""Reads a scene's colliders into trees, and keeps the animated ones on the current frame."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..core.world.cached import CachedWorld, ColliderMesh
from ..core.world.protocol import Collider
from .access import depsgraph_of
from .arguments import is_deleted
from .collision_rules import CollisionRules, Traits
from .evaluation import Piece, pieces, read_triangles, revealed, triangle_count
from .properties import scene_properties
from .units import metres_per_unit


class _Mover(NamedTuple):
    collider: Collider
    owner: bpy.types.Object
    to_start: Matrix  # undoes the place where its mesh was read


class Level:
    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.metres_per_unit = metres_per_unit(scene)
        self.notices: list[str] = []
        self.sources: list[bpy.types.Object] = []  # whose geometry each collider is, by its index
        self.sole_colliders: dict[bpy.types.Object, Collider] = {}  # of objects seen just once
        self.visible_pieces = 0
        self.skin_triangles = 0
        self._movers: dict[tuple[int, tuple[int, ...]], _Mover] = {}
        self._frame = scene.frame_current_final

        view_layer.update()
        rules, only = CollisionRules(scene), scene_properties(scene).collision_collection
        visible = self._read_visible(rules, only)
        hidden = [] if only is None else self._read_hidden(rules, only)
        self.has_hidden_colliders = bool(hidden)
        self.trees = CachedWorld(visible + hidden)
        if only is not None and self.trees.lowest is None:
            self.notices.append(
                f"The collision collection {only.name} holds nothing solid. "
                "Put the level in it, or clear the setting."
            )

    def _read_visible(
        self, rules: CollisionRules, only: bpy.types.Collection | None
    ) -> list[ColliderMesh]:
        members = None if only is None else set(only.all_objects)
        reader = _MeshReader(self.metres_per_unit)
        meshes = []
        appearances: Counter[bpy.types.Object] = Counter()
        for piece in self._visible():
            appearances[piece.source] += 1
            traits = rules.traits(piece)
            if traits.of_character:
                self.skin_triangles += triangle_count(piece.mesh)
            if traits.collides and (members is None or piece.owner in members):
                meshes.append(self._add(piece, traits, reader))
        self.visible_pieces = appearances.total()
        self.sole_colliders = {
            source: mesh.collider
            for source, mesh in zip(self.sources, meshes, strict=True)
            if appearances[source] == 1
        }
        return meshes

    def _read_hidden(
        self, rules: CollisionRules, collection: bpy.types.Collection
    ) -> list[ColliderMesh]:
        reader = _MeshReader(self.metres_per_unit)
        with self._hidden(collection.all_objects) as hidden:
            return [
                self._add(piece, traits, reader)
                for piece in hidden
                if (traits := rules.traits(piece)).collides
            ]

    def _is_visible(self, owner: bpy.types.Object) -> bool:
        return owner.visible_get(view_layer=self.view_layer)

    def _visible(self) -> Iterator[Piece]:
        found = pieces(depsgraph_of(self.view_layer))
        return (piece for piece in found if self._is_visible(piece.owner))

    @contextmanager
    def _hidden(self, candidates: Iterable[bpy.types.Object]) -> Iterator[Iterable[Piece]]:
        hidden = [each for each in candidates if not self._is_visible(each)]
        if not hidden:
            yield ()
            return
        with revealed(hidden, self.scene) as depsgraph, closing(pieces(depsgraph)) as found:
            yield found
        self.view_layer.update()

    def _add(self, piece: Piece, traits: Traits, reader: "_MeshReader") -> ColliderMesh:
        collider = Collider(len(self.sources), piece.owner.name, traits.tags)
        self.sources.append(piece.source)
        if traits.moves:
            to_start = self._rigid(piece.matrix).inverted_safe()
            self._movers[piece.key] = _Mover(collider, piece.owner, to_start)
        return ColliderMesh(collider, *reader.in_world(piece), animated=traits.moves)

    def _rigid(self, matrix: Matrix) -> Matrix:
        location, rotation, _ = matrix.decompose()
        return Matrix.LocRotScale(location * self.metres_per_unit, rotation, None)

    def follow_frame(self) -> None:
        """Moves the animated colliders, if the scene's frame has changed."""
        if not self._movers or self.scene.frame_current_final == self._frame:
            return
        self._frame = self.scene.frame_current_final
        self.view_layer.update()
        owners = {mover.owner for mover in self._movers.values() if not is_deleted(mover.owner)}
        self._move(self._visible())
        with self._hidden(owners) as hidden:
            self._move(hidden)

    def _move(self, found: Iterable[Piece]) -> None:
        for piece in found:
            if mover := self._movers.get(piece.key):
                self.trees.move(mover.collider, self._rigid(piece.matrix) @ mover.to_start)


class _MeshReader:
    """Reads each evaluated mesh of one depsgraph once, however often it is instanced."""

    def __init__(self, metres_per_unit: float) -> None:
        self._scale = metres_per_unit
        self._meshes: dict[int | None, tuple[NDArray[np.float32], NDArray[np.int32]]] = {}

    def in_world(self, piece: Piece) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        if piece.shape is None or piece.shape not in self._meshes:
            self._meshes[piece.shape] = read_triangles(piece.mesh)
        vertices, triangles = self._meshes[piece.shape]
        matrix = np.array(piece.matrix, dtype=np.float64) * self._scale
        with np.errstate(invalid="ignore", over="ignore"):  # the trees leave out what is not finite
            placed = vertices @ matrix[:3, :3].T + matrix[:3, 3]
        # Mirroring turns the winding inside out, and Blender shows it the right way round.
        return placed, triangles[:, ::-1] if piece.matrix.is_negative else triangles
