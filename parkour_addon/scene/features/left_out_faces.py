"""Reads the faces that a material or an attribute leaves out of Generate Climb Points."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.collision.cached import CachedWorld, ColliderMesh
from ...core.collision.protocol import Collider
from ..data.access import depsgraph_of
from ..level.evaluation import Piece, pieces, read_array, read_triangles, revealed, transformed
from ..level.reading import Level
from .generation_settings import generation_settings, material_properties

_KINDS: dict[str, Any] = {"BOOLEAN": bool, "INT": np.int32, "INT8": np.int32, "FLOAT": np.float32}


class LeftOutFaces:
    def __init__(self, level: Level) -> None:
        self._level = level
        self._attribute = generation_settings(level.scene).skip_attribute
        self._materials = {
            each for each in bpy.data.materials if material_properties(each).skip_climb_points
        }
        self._has_attribute = False
        self._unusable: set[str] = set()  # the names of objects whose attribute is of another kind
        meshes = list(self._meshes()) if self._attribute or self._materials else []
        self.world = CachedWorld(meshes) if meshes else None

    @property
    def notices(self) -> list[str]:
        if self._unusable:
            return [
                f"'{self._attribute}' on {min(self._unusable)} is not a face attribute of numbers, "
                "so it leaves nothing out. Convert it to Face and Boolean."
            ]
        if self._attribute and not self._has_attribute:
            return [
                f"No mesh has an attribute called '{self._attribute}', so it leaves nothing out. "
                "Check its spelling, or clear the setting."
            ]
        return []

    def _meshes(self) -> Iterator[ColliderMesh]:
        level = self._level
        owners = set(level.owners)
        hidden = [each for each in owners if not each.visible_get(view_layer=level.view_layer)]
        yield from self._of(depsgraph_of(level.view_layer), owners - set(hidden))
        if hidden:
            with revealed(hidden, level.scene) as depsgraph:
                yield from self._of(depsgraph, set(hidden))
            level.view_layer.update()

    def _of(
        self, depsgraph: bpy.types.Depsgraph, owners: set[bpy.types.Object]
    ) -> Iterator[ColliderMesh]:
        with closing(pieces(depsgraph)) as found:
            for piece in (each for each in found if each.owner in owners):
                is_left_out = self._by_material(piece) | self._by_attribute(piece)
                if is_left_out.any():
                    vertices, triangles = read_triangles(piece.mesh)
                    faces = read_array(piece.mesh.loop_triangles, "polygon_index", np.int32)
                    placed = transformed(vertices, piece.matrix, np.float64)
                    yield ColliderMesh(
                        Collider(0, piece.owner.name),
                        placed * self._level.metres_per_unit,
                        triangles[is_left_out[faces]],
                    )

    def _by_material(self, piece: Piece) -> NDArray[np.bool_]:
        is_left_out = np.array([each in self._materials for each in piece.materials()], dtype=bool)
        if not is_left_out.any():
            return np.zeros(len(piece.mesh.polygons), bool)
        # Blender draws a face whose slot is missing with the last one.
        slots = read_array(piece.mesh.polygons, "material_index", np.int32)
        return is_left_out.take(slots, mode="clip")

    def _by_attribute(self, piece: Piece) -> NDArray[np.bool_]:
        attribute: Any = piece.mesh.attributes.get(self._attribute) if self._attribute else None
        if attribute is not None:
            if attribute.domain == "FACE" and attribute.data_type in _KINDS:
                self._has_attribute = True
                return read_array(attribute.data, "value", _KINDS[attribute.data_type]).astype(bool)
            self._unusable.add(piece.owner.name)
        return np.zeros(len(piece.mesh.polygons), bool)
