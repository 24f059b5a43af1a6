"""Turns a level's colliders into layers to draw."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...scene.level.doubts import DoubtKind
from ...scene.level.evaluation import transformed
from ...scene.level.reading import Level
from ..common.canvas import Color
from ..common.painter import Layer

SOLID: Color = (0.1, 0.5, 1.0, 0.45)
HULL: Color = (0.75, 1.0, 0.8, 0.55)
DOUBTFUL: Color = (1.0, 0.58, 0.0, 0.75)

_LIGHT = np.array([0.3, -0.5, 0.81], dtype=np.float32)
_LAYER_TRIANGLES = 100_000  # so that sending one to the GPU does not stall the viewport
_SKY_TRIANGLES = 2000  # whose edges are drawn


def collider_layers(level: Level) -> list[Layer]:
    """In metres. Doubtful ones come last, so that what a wire volume holds shows through it."""
    kinds = {index: doubt.kind for doubt in level.doubts for index in doubt.indices}
    groups: dict[str, list[NDArray[Any]]] = {"solid": [], "hull": [], "doubtful": []}
    skies = []
    with np.errstate(invalid="ignore", over="ignore"):
        for index, part in enumerate(level.parts):
            placed = transformed(part.shape.vertices, part.matrix * level.metres_per_unit)
            corners = placed[part.shape.triangles]
            if kinds.get(index) is DoubtKind.SKY:  # Filled in, it would cover the whole view.
                some = corners[:: len(corners) // _SKY_TRIANGLES + 1]
                skies.append(
                    Layer("sky", some[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 3), DOUBTFUL, 1.0)
                )
            elif index in kinds:
                groups["doubtful"].append(corners)
            else:
                groups["hull" if part.source in level.hulls else "solid"].append(corners)
        colored = zip(groups.items(), (SOLID, HULL, DOUBTFUL), strict=True)
        return [*(e for (name, some), color in colored for e in _shaded(name, some, color)), *skies]


def _shaded(name: str, meshes: Sequence[NDArray[Any]], color: Color) -> Iterator[Layer]:
    """A hidden collider has no shading of its own to show its form."""
    everything = np.concatenate([np.empty((0, 3, 3), np.float32), *meshes])
    everything = everything[np.isfinite(everything).all(axis=(1, 2))]
    for first in range(0, len(everything), _LAYER_TRIANGLES):
        corners = everything[first : first + _LAYER_TRIANGLES]
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        lit = np.abs(normals @ _LIGHT) / np.maximum(np.linalg.norm(normals, axis=1), 1e-20)
        yield Layer(name, corners.reshape(-1, 3), color, shades=np.repeat(0.5 + 0.5 * lit, 3))
