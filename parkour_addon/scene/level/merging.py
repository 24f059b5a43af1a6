"""Joins many evaluated meshes into one that Blender draws the same."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix
from numpy.typing import NDArray

from .evaluation import read_array, read_corners, read_positions, transformed

# For each type of attribute: the property that holds its values, their type and their number.
_FIELDS: dict[str, tuple[str, Any, int]] = {
    "BOOLEAN": ("value", np.bool_, 1),
    "INT": ("value", np.int32, 1),
    "INT32_2D": ("value", np.int32, 2),
    "FLOAT": ("value", np.float32, 1),
    "FLOAT2": ("vector", np.float32, 2),
    "FLOAT_VECTOR": ("vector", np.float32, 3),
    "FLOAT_COLOR": ("color", np.float32, 4),
    "BYTE_COLOR": ("color_srgb", np.float32, 4),
}
_HAS_NORMAL_ATTRIBUTE = bpy.app.version >= (4, 5, 0)


class AttributeLayer(NamedTuple):
    name: str
    data_type: str
    domain: str


_POSITIONS = AttributeLayer("position", "FLOAT_VECTOR", "POINT")
_EDGES = AttributeLayer(".edge_verts", "INT32_2D", "EDGE")
_CORNERS = AttributeLayer(".corner_vert", "INT", "CORNER")
_CORNER_EDGES = AttributeLayer(".corner_edge", "INT", "CORNER")
_SLOTS = AttributeLayer("material_index", "INT", "FACE")
_NORMALS = AttributeLayer("custom_normal", "FLOAT_VECTOR", "CORNER")
_READ_APART = (_POSITIONS.name, _SLOTS.name, _NORMALS.name)


class Layout(NamedTuple):
    """Meshes can be joined if theirs are equal."""

    layers: tuple[AttributeLayer, ...]
    uv_maps: tuple[str, str]  # the active one, and the one that materials use
    colours: tuple[str, str]
    has_own_normals: bool


class MeshData(NamedTuple):
    """All that is drawn of one mesh, in its own space."""

    layout: Layout
    positions: NDArray[np.float32]
    edges: NDArray[np.int32]
    face_starts: NDArray[np.int32]
    corners: NDArray[np.int32]
    corner_edges: NDArray[np.int32]
    slots: NDArray[np.int32] | None  # each face's material; None if all have the first
    normals: NDArray[np.float32] | None  # of the corners, if they are custom
    values: tuple[NDArray[Any], ...]  # for each layer


class PlacedMesh(NamedTuple):
    surface: MeshData
    matrix: Matrix
    materials: tuple[bpy.types.Material | None, ...]


def read_surface(mesh: Any) -> MeshData:
    attributes = mesh.attributes
    layers = sorted(
        AttributeLayer(each.name, each.data_type, each.domain)
        for each in attributes
        if each.name[0] != "." and each.name not in _READ_APART and each.data_type in _FIELDS
    )
    uv_maps = ("", "")
    if maps := mesh.uv_layers[:]:
        rendered = next((each for each in maps if each.active_render), maps[0])
        uv_maps = ((mesh.uv_layers.active or rendered).name, rendered.name)
    colours = (attributes.active_color_name, attributes.default_color_name)
    has_normals = mesh.has_custom_normals
    return MeshData(
        Layout(tuple(layers), uv_maps, colours, has_normals),
        read_positions(mesh),
        _read(attributes[_EDGES.name]),
        read_array(mesh.polygons, "loop_start", np.int32),
        read_corners(mesh),
        _read(attributes[_CORNER_EDGES.name]),
        _read(slots) if (slots := attributes.get(_SLOTS.name)) else None,
        read_array(mesh.corner_normals, "vector", np.float32, 3) if has_normals else None,
        tuple(_read(attributes[layer.name]) for layer in layers),
    )


def _read(attribute: Any) -> NDArray[Any]:
    return read_array(attribute.data, *_FIELDS[attribute.data_type])


def fill_mesh(mesh: Any, parts: Sequence[PlacedMesh]) -> None:
    """`mesh` is empty, and the parts have one layout. None of their matrices may mirror."""
    surfaces = [part.surface for part in parts]
    positions = np.concatenate([transformed(each.positions, matrix) for each, matrix, _ in parts])
    vertex_counts = [len(each.positions) for each in surfaces]
    edge_counts = [len(each.edges) for each in surfaces]
    corner_counts = [len(each.corners) for each in surfaces]
    face_starts = _renumbered([each.face_starts for each in surfaces], corner_counts)

    mesh.vertices.add(len(positions))
    mesh.edges.add(sum(edge_counts))
    mesh.loops.add(sum(corner_counts))
    mesh.polygons.add(len(face_starts))
    mesh.polygons.foreach_set("loop_start", face_starts)
    _write(mesh, _POSITIONS, positions)
    _write(mesh, _EDGES, _renumbered([each.edges for each in surfaces], vertex_counts))
    _write(mesh, _CORNERS, _renumbered([each.corners for each in surfaces], vertex_counts))
    _write(mesh, _CORNER_EDGES, _renumbered([each.corner_edges for each in surfaces], edge_counts))
    _write(mesh, _SLOTS, np.concatenate(list(_slots(mesh, parts))))
    layout = surfaces[0].layout
    for index, layer in enumerate(layout.layers):
        _write(mesh, layer, np.concatenate([each.values[index] for each in surfaces]))
    _choose_layers(mesh, layout)
    mesh.update()
    if layout.has_own_normals:
        _write_normals(mesh, parts)


def _renumbered(indices: Sequence[NDArray[np.int32]], counts: Sequence[int]) -> NDArray[np.int32]:
    """`counts` says how many things each array's indices point into."""
    firsts = np.cumsum([0, *counts[:-1]]).tolist()
    return np.concatenate([each + first for each, first in zip(indices, firsts, strict=True)])


def _write(mesh: Any, layer: AttributeLayer, values: NDArray[Any]) -> None:
    attribute = mesh.attributes.get(layer.name) or mesh.attributes.new(*layer)
    attribute.data.foreach_set(_FIELDS[layer.data_type][0], values.ravel())


def _slots(mesh: Any, parts: Sequence[PlacedMesh]) -> Iterator[NDArray[np.int32]]:
    numbers: dict[bpy.types.Material | None, int] = {}
    for surface, _, materials in parts:
        own = [numbers.setdefault(each, len(numbers)) for each in materials or (None,)]
        if surface.slots is None:
            yield np.full(len(surface.face_starts), own[0], dtype=np.int32)
        else:
            yield np.array(own, dtype=np.int32).take(surface.slots, mode="clip")
    for material in numbers:
        mesh.materials.append(material)


def _choose_layers(mesh: Any, layout: Layout) -> None:
    if all(name in mesh.uv_layers for name in layout.uv_maps):
        mesh.uv_layers.active = mesh.uv_layers[layout.uv_maps[0]]
        mesh.uv_layers[layout.uv_maps[1]].active_render = True
    mesh.attributes.active_color_name, mesh.attributes.default_color_name = layout.colours


def _write_normals(mesh: Any, parts: Sequence[PlacedMesh]) -> None:
    normals = np.concatenate(
        [
            surface.normals @ np.array(matrix.to_3x3().inverted_safe(), dtype=np.float32)
            for surface, matrix, _ in parts
            if surface.normals is not None
        ]
    )
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    if _HAS_NORMAL_ATTRIBUTE:
        _write(mesh, _NORMALS, normals)
    else:
        mesh.normals_split_custom_set(normals.tolist())
