"""Reads a scene's colliders into trees, and keeps the animated ones on the current frame."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from ..core.world.cached import CachedWorld, ColliderMesh
from ..core.world.protocol import Collider
from .access import depsgraph_of
from .arguments import is_deleted
from .collision_rules import CollisionRules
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
        self.has_hidden_colliders = False
        self._movers: dict[tuple[int, tuple[int, ...]], _Mover] = {}
        self._frame = scene.frame_current_final

        view_layer.update()
        self.trees = CachedWorld(self._read())

    def _read(self) -> list[ColliderMesh]:
        rules = CollisionRules(self.scene)
        collection = scene_properties(self.scene).collision_collection
        members = None if collection is None else set(collection.all_objects)
        reader = _MeshReader(self.metres_per_unit)
        meshes = []
        seen: set[bpy.types.Object] = set()
        for piece in self._visible():
            self.visible_pieces += 1
            if rules.traits(piece.owner).of_character:
                self.skin_triangles += triangle_count(piece)
            self.sole_colliders.pop(piece.source, None)
            if (members is None or piece.owner in members) and (
                mesh := self._add(piece, rules, reader)
            ):
                meshes.append(mesh)
                if piece.source not in seen:
                    self.sole_colliders[piece.source] = mesh.collider
            seen.add(piece.source)

        if collection is not None:
            reader = _MeshReader(self.metres_per_unit)
            for piece in self._hidden(list(collection.all_objects)):
                if mesh := self._add(piece, rules, reader):
                    meshes.append(mesh)
                    self.has_hidden_colliders = True
            if not meshes:
                self.notices.append(
                    f"The collision collection {collection.name} holds nothing solid. "
                    "Put the level in it, or clear the setting."
                )
        return meshes

    def _is_visible(self, owner: bpy.types.Object) -> bool:
        return owner.visible_get(view_layer=self.view_layer)

    def _visible(self) -> Iterator[Piece]:
        found = pieces(depsgraph_of(self.view_layer))
        return (piece for piece in found if self._is_visible(piece.owner))

    def _hidden(self, candidates: list[bpy.types.Object]) -> Iterator[Piece]:
        if hidden := [each for each in candidates if not self._is_visible(each)]:
            with revealed(hidden, self.scene) as depsgraph:
                yield from pieces(depsgraph)
            self.view_layer.update()

    def _add(
        self, piece: Piece, rules: CollisionRules, reader: "_MeshReader"
    ) -> ColliderMesh | None:
        source, owner = rules.traits(piece.source), rules.traits(piece.owner)
        if not (source.collides and owner.collides and triangle_count(piece)):
            return None
        tags = tuple(dict.fromkeys(source.tags + owner.tags))
        collider = Collider(len(self.sources), piece.owner.name, tags)
        self.sources.append(piece.source)
        moves = source.moves or owner.moves
        if moves:
            to_start = self._rigid(piece.matrix).inverted_safe()
            self._movers[piece.key] = _Mover(collider, piece.owner, to_start)
        return ColliderMesh(collider, *reader.in_world(piece), animated=moves)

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
        for piece in itertools.chain(self._visible(), self._hidden(list(owners))):
            if mover := self._movers.get(piece.key):
                self.trees.move(mover.collider, self._rigid(piece.matrix) @ mover.to_start)


class _MeshReader:
    """Reads each evaluated mesh of one depsgraph once, however often it is instanced."""

    def __init__(self, metres_per_unit: float) -> None:
        self._scale = metres_per_unit
        self._meshes: dict[int, tuple[NDArray[np.float32], NDArray[np.int32]]] = {}

    def in_world(self, piece: Piece) -> tuple[NDArray[np.float64], NDArray[np.int32]]:
        mesh: bpy.types.Mesh = piece.evaluated.data  # type: ignore[assignment]
        address = mesh.as_pointer()
        if address not in self._meshes:
            self._meshes[address] = read_triangles(mesh)
        vertices, triangles = self._meshes[address]
        matrix = np.array(piece.matrix, dtype=np.float64) * self._scale
        with np.errstate(invalid="ignore", over="ignore"):  # the trees leave out what is not finite
            placed = vertices @ matrix[:3, :3].T + matrix[:3, 3]
        # Mirroring turns the winding inside out, and Blender shows it the right way round.
        return placed, triangles[:, ::-1] if piece.matrix.is_negative else triangles
