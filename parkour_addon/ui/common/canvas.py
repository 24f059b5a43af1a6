"""Text and rounded boxes in a region's pixels, following the interface's scale."""

import math

import blf
import gpu
from gpu_extras.batch import batch_for_shader

from .access import built_in_shader, interface_scale

Color = tuple[float, float, float, float]

BACKGROUND: Color = (0.07, 0.07, 0.08, 0.88)
TEXT: Color = (0.95, 0.95, 0.95, 1.0)
WARNING: Color = (1.0, 0.76, 0.32, 1.0)

_FONT = 0
_FONT_SIZE = 12
_CORNER_SEGMENTS = 6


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

    def text(self, text: str, left: float, middle: float, color: Color) -> None:
        baseline = middle - _FONT_SIZE * 0.36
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
