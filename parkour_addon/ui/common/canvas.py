"""Text and rounded boxes in a region's pixels, following the interface's scale."""

import math
from typing import Any

import blf
import bpy
import gpu
from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ...core.geometry import clamp
from .access import built_in_shader, drawn_region, interface_scale

Color = tuple[float, float, float, float]

BACKGROUND: Color = (0.07, 0.07, 0.08, 0.88)
TEXT: Color = (0.95, 0.95, 0.95, 1.0)
WARNING: Color = (1.0, 0.76, 0.32, 1.0)

_FONT = 0
_FONT_SIZE = 12
_BASELINE = 0.36  # below the middle of a line, as a share of the font's size
_CORNER_SEGMENTS = 6

# Interface units.
MARGIN = 12  # from the region's edge
PADDING = 12  # inside a bar
GAP = 6
BAR_HEIGHT = 32
LINE_HEIGHT = 17
LABEL_HEIGHT = 20
_NOTE_WIDTH = 340


class Canvas:
    """Lengths are in interface units: pixels at a resolution scale of 1."""

    def __init__(self) -> None:
        self.scale = interface_scale()
        blf.size(_FONT, _FONT_SIZE * self.scale)

    def width_of(self, text: str) -> float:
        size: tuple[float, float] = blf.dimensions(_FONT, text)  # type: ignore[func-returns-value, assignment]
        return size[0] / self.scale

    def wrapped(self, text: str, width: float) -> list[str]:
        lines: list[str] = []
        for word in text.split():
            if lines and self.width_of(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return lines

    def place_of(self, position: Vector) -> Vector | None:
        """Where a point of the scene is in the viewport, unless it is behind the view."""
        view: Any = bpy.context.region_data
        pixel = location_3d_to_region_2d(drawn_region(), view, position)
        return None if pixel is None else pixel / self.scale

    def uncovered_span(self) -> tuple[float, float]:
        """The viewport's left and right, less the toolbar and sidebar that float over it."""
        area, view = bpy.context.area, drawn_region()
        left, right = 0, view.width
        for region in area.regions if area else ():
            if region.type in ("TOOLS", "UI") and region.width > 1:
                if region.alignment == "LEFT":
                    left = max(left, region.x + region.width - view.x)
                else:
                    right = min(right, region.x - view.x)
        return left / self.scale, right / self.scale

    def label(self, text: str, centre: float, middle: float, color: Color) -> None:
        width = self.width_of(text)
        left = centre - width / 2
        self.box(left - GAP, middle, (width + 2 * GAP, LABEL_HEIGHT), BACKGROUND, radius=4)
        self.text(text, left, middle, color)

    def message(self, lines: list[str], centre: float, bottom: float, color: Color) -> None:
        width = max(map(self.width_of, lines)) + 2 * PADDING
        height = BAR_HEIGHT + (len(lines) - 1) * LINE_HEIGHT
        self.box(centre - width / 2, bottom + height / 2, (width, height), BACKGROUND)
        for row, line in enumerate(reversed(lines)):
            middle = bottom + BAR_HEIGHT / 2 + row * LINE_HEIGHT
            self.text(line, centre - self.width_of(line) / 2, middle, color)

    def note(self, text: str, position: Vector, is_warning: bool, rise: float = 0.0) -> None:
        """A message that hangs from a point of the scene, and keeps clear of the panels."""
        place, (left, right) = self.place_of(position), self.uncovered_span()
        if place is not None and left <= place.x <= right:
            lines = self.wrapped(text, _NOTE_WIDTH)
            reach = max(map(self.width_of, lines)) / 2 + PADDING + GAP
            centre = clamp(place.x, left + reach, right - reach)
            bottom = max(MARGIN, place.y + rise - BAR_HEIGHT - (len(lines) - 1) * LINE_HEIGHT)
            self.message(lines, centre, bottom, WARNING if is_warning else TEXT)

    def text(self, text: str, left: float, middle: float, color: Color) -> None:
        baseline = middle - _FONT_SIZE * _BASELINE
        blf.color(_FONT, *color)
        blf.position(_FONT, round(left * self.scale), round(baseline * self.scale), 0)
        blf.draw(_FONT, text)

    def box(
        self, left: float, middle: float, size: tuple[float, float], color: Color, radius: float = 6
    ) -> None:
        width, height = size
        inner_x, inner_y = width / 2 - radius, height / 2 - radius
        outline = []
        for quarter, (side, up) in enumerate(((1, 1), (-1, 1), (-1, -1), (1, -1))):
            for segment in range(_CORNER_SEGMENTS + 1):
                angle = (quarter + segment / _CORNER_SEGMENTS) * math.pi / 2
                x = left + width / 2 + side * inner_x + radius * math.cos(angle)
                y = middle + up * inner_y + radius * math.sin(angle)
                outline.append((x * self.scale, y * self.scale))
        fan = [(0, index, index + 1) for index in range(1, len(outline) - 1)]
        shader = built_in_shader("UNIFORM_COLOR")
        shader.uniform_float("color", color)
        gpu.state.blend_set("ALPHA")
        batch_for_shader(shader, "TRIS", {"pos": outline}, indices=fan).draw(shader)
        gpu.state.blend_set("NONE")
