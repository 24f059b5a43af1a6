"""Sends layers to the GPU once, and draws them as often as asked."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from numpy.typing import NDArray

from .access import built_in_shader, drawn_region, interface_scale
from .canvas import Color

Points = NDArray[np.float32]  # (..., 3)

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


class Picture:
    """Layers are in metres, and are drawn in Blender's units."""

    def __init__(self, layers: Sequence[Layer] = (), metres_per_unit: float = 1.0) -> None:
        self.layers = layers
        self._scale = 1.0 / metres_per_unit

    @cached_property
    def _batches(self) -> list[tuple[Layer, Any, Any]]:
        batches = []
        for layer in self.layers:
            content = {"pos": np.ascontiguousarray(layer.vertices * self._scale, dtype=np.float32)}
            name = "POLYLINE_UNIFORM_COLOR" if layer.width else "UNIFORM_COLOR"
            if layer.shades is not None:
                name = "SMOOTH_COLOR"
                content["color"] = np.tile(np.float32(layer.color), (len(layer.shades), 1))  # type: ignore[arg-type]
                content["color"][:, :3] *= layer.shades[:, None]
            shader = built_in_shader(name)
            batch = batch_for_shader(shader, "LINES" if layer.width else "TRIS", content)
            batches.append((layer, shader, batch))
        return batches

    def draw(self, through_walls: bool = False) -> None:
        """What the level hides is left out, or else drawn faintly."""
        gpu.state.blend_set("ALPHA")
        gpu.state.depth_mask_set(False)  # or a line would fight with its own rim
        if through_walls:
            gpu.state.depth_test_set("GREATER")
            for layer, shader, batch in self._batches:
                if layer.shades is None:
                    faint = (*layer.color[:3], _HIDDEN_OPACITY)
                    stroke(shader, batch, faint, layer.width)
        gpu.state.depth_test_set("LESS_EQUAL")
        for layer, shader, batch in self._batches:
            if layer.width:  # A dark rim keeps grey links clear of grey walls.
                stroke(shader, batch, _OUTLINE, layer.width + _OUTLINE_WIDTH)
        for layer, shader, batch in self._batches:
            if layer.shades is None:
                stroke(shader, batch, layer.color, layer.width)
            else:
                _draw_body(shader, batch)
        gpu.state.depth_test_set("NONE")
        gpu.state.blend_set("NONE")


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
