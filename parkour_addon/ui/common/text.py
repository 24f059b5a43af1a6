"""Sentences in a panel, which Blender would cut off rather than wrap."""

from typing import Any

from bpy.types import Context, UILayout

from .canvas import Canvas

_MARGINS = 44  # of the tabs, the panel and a box


def draw_paragraph(layout: UILayout, context: Context, text: str, icon: Any = "NONE") -> None:
    canvas = Canvas()
    assert context.region is not None
    width = context.region.width / canvas.scale - _MARGINS - (0 if icon == "NONE" else 20)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for row, line in enumerate(canvas.wrapped(text, width)):
        column.label(text=line, icon=icon if row == 0 or icon == "NONE" else "BLANK1")
