"""Lines and labels that are drawn over everything, and are made afresh for each frame."""

from typing import NamedTuple

import gpu
from bpy.types import Region, RegionView3D
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from .access import built_in_shader, interface_scale
from .canvas import BACKGROUND, TEXT, Canvas, Color


class Pen(NamedTuple):
    color: Color
    width: float


HEIGHT = Pen((1.0, 0.86, 0.20, 1.0), 2.5)

TARGET = Pen((0.25, 1.0, 0.45, 1.0), 2.0)


class Label(NamedTuple):
    position: Vector
    text: str


class Sketch(NamedTuple):
    """In Blender units. Each pen's points pair up into line segments."""

    lines: dict[Pen, list[Vector]]
    labels: list[Label]


def draw_lines(region: Region, sketch: Sketch) -> None:
    """With no depth test: the rays start inside the body, and the body hides the obstacle."""
    shader = built_in_shader("POLYLINE_UNIFORM_COLOR")
    shader.uniform_float("viewportSize", (region.width, region.height))
    gpu.state.blend_set("ALPHA")
    for pen, points in sketch.lines.items():
        if points:
            shader.uniform_float("lineWidth", pen.width * interface_scale())
            shader.uniform_float("color", pen.color)
            batch_for_shader(shader, "LINES", {"pos": points}).draw(shader)
    gpu.state.blend_set("NONE")


def draw_labels(region: Region, view: RegionView3D, sketch: Sketch) -> None:
    canvas = Canvas()
    for label in sketch.labels:
        pixel = location_3d_to_region_2d(region, view, label.position)
        if pixel is not None:
            width = canvas.width_of(label.text)
            left, middle = pixel.x / canvas.scale - width / 2, pixel.y / canvas.scale
            canvas.box(left - 6, middle, (width + 12, 20), BACKGROUND, radius=4)
            canvas.text(label.text, left, middle, TEXT)
