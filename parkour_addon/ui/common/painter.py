"""Sends layers to the GPU once, and draws them as often as asked."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix, Vector
from numpy.typing import NDArray

from .access import built_in_shader, drawn_region, interface_scale, redraw_viewports
from .canvas import Color

Points = NDArray[np.float32]  # (..., 3)

UPWARD = np.array((0.0, 0.0, 1.0), dtype=np.float32)

_NEARER = 0.002  # a share of the distance from the eye
_LONGEST_SENDING = 0.015  # seconds in one draw
_HIDDEN_OPACITY = 0.25
_OUTLINE: Color = (0.02, 0.02, 0.03, 0.8)
_OUTLINE_WIDTH = 1.5


class Layer(NamedTuple):
    """Pairs of vertices make lines of some width. With no width, threes make triangles."""

    name: str
    vertices: Points
    color: Color
    width: float = 0.0
    shades: NDArray[np.float32] | None = None  # of each vertex, from 0 to 1


def as_points(vectors: Iterable[Vector]) -> Points:
    return np.array([each[:] for each in vectors], dtype=np.float32).reshape(-1, 3)


def filled(*layers: Layer) -> list[Layer]:
    """Those that have anything to draw, each with its vertices in one list."""
    flattened = (layer._replace(vertices=layer.vertices.reshape(-1, 3)) for layer in layers)
    return [layer for layer in flattened if len(layer.vertices)]


@contextmanager
def drawn_nearer() -> Iterator[None]:
    """What is drawn inside looks the same, but does not fight with the level for depth."""
    view: Any = bpy.context.region_data
    if view.is_perspective:
        nearer = Matrix.Scale(1.0 - _NEARER, 4)
    else:
        nearer = Matrix.Translation((0.0, 0.0, _NEARER * view.view_distance))
    with gpu.matrix.push_pop():  # type: ignore[func-returns-value, attr-defined]
        gpu.matrix.load_matrix(nearer @ view.view_matrix)
        yield


class Picture:
    """Layers are in metres, and are drawn in Blender's units."""

    def __init__(self, layers: Sequence[Layer] = (), metres_per_unit: float = 1.0) -> None:
        self.layers = layers
        self._scale = 1.0 / metres_per_unit
        self._batches: list[tuple[Layer, Any, Any]] = []

    @property
    def is_sent(self) -> bool:
        return len(self._batches) == len(self.layers)

    def _send(self) -> None:
        """A huge picture arrives over several draws, so that none of them stalls the viewport."""
        deadline = time.perf_counter() + _LONGEST_SENDING
        for layer in self.layers[len(self._batches) :]:
            content = {"pos": np.ascontiguousarray(layer.vertices * self._scale, dtype=np.float32)}
            name = "POLYLINE_UNIFORM_COLOR" if layer.width else "UNIFORM_COLOR"
            if layer.shades is not None:
                name = "SMOOTH_COLOR"
                content["color"] = np.tile(np.float32(layer.color), (len(layer.shades), 1))  # type: ignore[arg-type]
                content["color"][:, :3] *= layer.shades[:, None]
            shader = built_in_shader(name)
            batch = batch_for_shader(shader, "LINES" if layer.width else "TRIS", content)
            self._batches.append((layer, shader, batch))
            if time.perf_counter() > deadline and not self.is_sent:
                bpy.app.timers.register(redraw_viewports)  # Blender ignores one asked in a draw.
                return

    def draw(self, through_walls: bool = False, opacity: float = 1.0) -> None:
        """What the level hides is left out, or else drawn faintly."""
        self._send()
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_mask_set(False)  # or a line would fight with its own rim
        if through_walls:
            gpu.state.depth_test_set("GREATER")
            for layer, shader, batch in self._batches:
                if layer.shades is None:
                    faint = (*layer.color[:3], _HIDDEN_OPACITY * opacity)
                    stroke(shader, batch, faint, layer.width)
        gpu.state.depth_test_set("LESS_EQUAL")
        for layer, shader, batch in self._batches:
            if layer.width:  # A dark rim keeps grey links clear of grey walls.
                stroke(shader, batch, _faded(_OUTLINE, opacity), layer.width + _OUTLINE_WIDTH)
        for layer, shader, batch in self._batches:
            if layer.shades is None:
                stroke(shader, batch, _faded(layer.color, opacity), layer.width)
            else:
                _draw_body(shader, batch)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")


def _faded(color: Color, opacity: float) -> Color:
    return (*color[:3], color[3] * opacity)


def stroke(shader: Any, batch: Any, color: Color, width: float) -> None:
    shader.bind()
    shader.uniform_float("color", color)
    if width:
        region = drawn_region()
        shader.uniform_float("viewportSize", (region.width, region.height))
        shader.uniform_float("lineWidth", width * interface_scale())
    batch.draw(shader)


def _draw_body(shader: Any, batch: Any) -> None:
    """Depth goes first, so that only the nearest surface is blended and the parts read as one."""
    gpu.state.depth_mask_set(True)
    gpu.state.color_mask_set(False, False, False, False)
    batch.draw(shader)
    gpu.state.color_mask_set(True, True, True, True)
    gpu.state.depth_mask_set(False)
    batch.draw(shader)
