"""Tells grass and leaves from the parts of buildings, by their shapes.

Lengths are in metres, for a character of size 1.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .evaluation import transformed
from .parts import Part
from .store import LevelCache, Shape

_LONGEST_CARD = 2.5  # along a triangle's longest edge, which is a card's diagonal
_LARGEST_PLANT = 3.0  # across one that has only a few cards
_TALLEST_BLADE, _WIDEST_BLADE = 1.5, 0.5
_TALLEST_STALK, _THICKEST_STALK = 0.6, 0.06  # railings and posts are taller or thicker
_SLENDER = 3.0  # a blade is at least so many times as long as it is wide
_TAPER = 0.35  # of its width, that is left at its tip
_FEWEST = 8  # cards in a bush, or blades in a lawn
_MOST_COPIES, _MOST_TRIANGLES = 48, 5000  # that are measured
_SAME_WAY = math.cos(math.radians(3))
_BUILT_WAYS, _BUILT_SHARE = 3, 0.8  # so much of what is built faces one of so few ways
_FLAT = 0.98  # the Z of the normal of a card that lies as a floor does
_LEVEL = 1e-4  # of a card's height, between the ends of an edge that is level
_MIXER = np.array([1.0, math.pi, math.e**2])  # turns a position into one number, to weld by


def find_foliage(
    parts: Sequence[Part], sizes: NDArray[Any], scale: float, kept: LevelCache
) -> Iterator[int]:
    """Indices. `sizes` are of the boxes round the parts, and `scale` is the metres in a unit."""
    known, kept.loose_cards = kept.loose_cards, {}
    is_small = (sizes.max(axis=1) <= _LARGEST_PLANT).tolist()
    is_thin = (sizes <= (_WIDEST_BLADE, _WIDEST_BLADE, _TALLEST_BLADE)).all(axis=1).tolist()
    is_see_through = cache(_is_see_through)
    cards: dict[tuple[object, bool], list[int]] = defaultdict(list)
    blades: dict[object, list[int]] = defaultdict(list)
    counts = []
    for index, part in enumerate(parts):
        digest, source = part.shape.digest, part.source
        if (count := kept.loose_cards.get(digest)) is None:
            count = known[digest] if digest in known else _loose_cards(part.shape)
            kept.loose_cards[digest] = count
        counts.append(count)
        # One plane is often scaled into both floors and leaves, so each use is judged apart.
        use = digest, source if part.is_instance else None
        if count >= _FEWEST or (count and is_small[index]):
            materials = (slot.material for slot in source.material_slots)
            is_cut_out = any(is_see_through(each.node_tree) for each in materials if each)
            is_loose_leaf = count < _FEWEST and not part.is_instance
            cards[family_of(source.name) if is_loose_leaf else use, is_cut_out].append(index)
        elif is_thin[index]:
            blades[use].append(index)
    for (_, is_cut_out), indices in cards.items():
        if not is_cut_out and sum(counts[each] for each in indices) < _FEWEST:
            continue
        if _are_leaves(_sample(parts, indices), scale, is_cut_out):
            yield from (
                each
                for each in indices
                if is_cut_out or counts[each] >= _FEWEST or not _is_panel(parts[each], sizes[each])
            )
    for indices in blades.values():
        if len(indices) >= _FEWEST and _are_blades(_sample(parts, indices), scale):
            yield from indices


def family_of(name: str) -> str:
    """What the names of copies have in common."""
    return name.rstrip("0123456789 ._-")


def _is_panel(part: Part, size: NDArray[Any]) -> bool:
    """Whether it may be a piece of a wall or a ramp: placed by hand, and level along its foot."""
    if (part.is_instance and part.owner.type != "EMPTY") or _is_low(size):
        return False
    heights = np.sort(transformed(part.shape.vertices, part.matrix)[:, 2])
    return bool(heights[1] - heights[0] <= _LEVEL * (heights[-1] - heights[0]))


def _is_low(size: NDArray[Any]) -> bool:
    return bool(size[2] <= _TALLEST_STALK and size[:2].max() <= 2 * size[2])


def _sample(parts: Sequence[Part], indices: list[int]) -> list[Part]:
    return [parts[index] for index in indices[:: math.ceil(len(indices) / _MOST_COPIES)]]


def _loose_cards(shape: Shape) -> int:
    """A separate strip has two vertices more than it has triangles. A solid has far fewer."""
    if len(shape.vertices) <= len(shape.triangles):
        return 0
    # Importers split the vertices of a solid along its sharp edges.
    with np.errstate(invalid="ignore"):
        welded = len(set((shape.vertices @ _MIXER).tolist()))
    return max(0, (welded - len(shape.triangles) + 1) // 2)


def _is_see_through(shader: Any) -> bool:
    """Whether a texture cuts holes in it."""
    return shader is not None and any(
        (node.type == "BSDF_PRINCIPLED" and node.inputs["Alpha"].is_linked)
        or (node.type == "BSDF_TRANSPARENT" and node.outputs[0].is_linked)
        for node in shader.nodes
    )


def _are_leaves(copies: Sequence[Part], scale: float, is_cut_out: bool) -> bool:
    """Small cards that are no floor: cut out by a texture, or upright as grass, or every way up."""
    stride = math.ceil(sum(len(each.shape.triangles) for each in copies) / _MOST_TRIANGLES)
    some = ((e.shape.vertices[e.shape.triangles[::stride]], e.matrix) for e in copies)
    with np.errstate(invalid="ignore", over="ignore"):
        corners = np.concatenate([transformed(*each, np.float64) for each in some]) * scale
        edges = corners - np.roll(corners, 1, axis=1)
        normals = np.cross(edges[:, 0], edges[:, 1])
        areas = np.linalg.norm(normals, axis=1)
    if not (is_sound := np.isfinite(areas) & (areas > 0.0)).any():
        return False
    edges, normals = edges[is_sound], normals[is_sound] / areas[is_sound, None]
    shares = areas[is_sound] / areas[is_sound].sum()
    is_card = np.linalg.norm(edges, axis=2).max(axis=1) <= _LONGEST_CARD
    if shares[is_card & (np.abs(normals[:, 2]) < _FLAT)].sum() < 0.5:
        return False
    return is_cut_out or not _is_built(normals, shares) or _is_lawn(copies, scale)


def _is_built(normals: NDArray[Any], shares: NDArray[Any]) -> bool:
    """Walls, treads and tiles face only a few ways, however the whole is turned."""
    left = shares.copy()
    for _ in range(_BUILT_WAYS):
        left[np.abs(normals @ normals[left.argmax()]) > _SAME_WAY] = 0.0
    return bool(left.sum() <= 1.0 - _BUILT_SHARE)


def _is_lawn(copies: Sequence[Part], scale: float) -> bool:
    """Whether low cards that all face the same ways are scattered, unlike pickets or risers."""
    if len(copies) < _FEWEST or not copies[0].is_instance:
        return False
    size = np.ptp(transformed(copies[0].shape.vertices, copies[0].matrix), axis=0) * scale
    places = np.array([each.matrix.translation[:] for each in copies]) * scale
    # Pickets stand in a row, and risers in a sloping one.
    spread = np.linalg.svd(places[:, :2] - places[:, :2].mean(axis=0), compute_uv=False)[1]
    return _is_low(size) and bool(spread > _THICKEST_STALK * math.sqrt(len(copies)))


def _are_blades(copies: Sequence[Part], scale: float) -> bool:
    """Slender solids that come to a point, or that are too short and thin to be balusters."""
    vertices = copies[0].shape.vertices
    scaled = vertices * (np.median([e.matrix.to_scale()[:] for e in copies], axis=0) * scale)
    if not np.isfinite(scaled).all():
        return False
    size = np.ptp(scaled, axis=0)
    along = int(size.argmax())
    length, width = size[along], np.delete(size, along).max()
    rises = [abs(each.matrix.col[along].xyz.normalized().z) for each in copies]
    if length < _SLENDER * width or np.median(rises) < 0.5:  # Rungs and handles lie level.
        return False
    across, heights = np.delete(scaled, along, axis=1), scaled[:, along]
    ends = (heights >= heights.max() - 0.1 * length, heights <= heights.min() + 0.1 * length)
    is_pointed = min(np.ptp(across[each], axis=0).max() for each in ends) < _TAPER * width
    return bool(is_pointed or (width <= _THICKEST_STALK and _is_lawn(copies, scale)))
