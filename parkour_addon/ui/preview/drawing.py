"""Draws a preview: its obstacle, the two paths and the targets, and the timeline's windows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
import gpu
from bpy.types import SpaceDopeSheetEditor
from gpu_extras.batch import batch_for_shader
from mathutils import Vector

from ...core.sim.fixture import BOX_FACES, Box
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common.access import built_in_shader, drawn_region
from ..common.canvas import Canvas
from ..common.hooks import Hooks
from ..common.sketch import HEIGHT, TARGET, Label, Pen, Sketch, ball, segments

ORIGINAL = Pen((1.0, 0.55, 0.25, 0.95), 2.0)
MATCHED = Pen((0.35, 0.80, 1.0, 1.0), 3.0)
_MEASURE = HEIGHT._replace(width=1.5)
_OBSTACLE = Vector((0.42, 0.52, 0.66))
_HOLD = Vector((0.85, 0.88, 0.92))
_LIGHT = Vector((0.35, -0.5, 0.8)).normalized()
_WINDOW_FILL = (0.12, 0.5, 0.25, 0.85)
_WHITE = (1.0, 1.0, 1.0, 1.0)
_TARGET_RADIUS = 0.05  # metres at size 1
_ROW = 24  # interface units from the foot of the region, for the legend and the windows


def add(hooks: Hooks) -> None:
    hooks.overlay(_draw_in_the_scene, _draw_over_the_scene)
    hooks.drawing(_draw_windows, "POST_PIXEL", SpaceDopeSheetEditor)


def sketch_of(preview: Preview) -> Sketch:
    lines: dict[Pen, list[Vector]] = {}
    labels = []
    if preview.setting and preview.setting.handle:
        origin, way = preview.setting.handle
        end = origin + way * (preview.extent * preview.size)
        lines[_MEASURE] = [origin, end]
        labels.append(Label(origin.lerp(end, 0.5), f"{preview.extent:.2f} m"))
    if run := preview.run:
        original, matched = run.original_path, run.matched_path
        lines[ORIGINAL] = [point for dash in list(pairwise(original))[::2] for point in dash]
        lines[MATCHED] = segments(matched)
        lines[TARGET] = [
            point
            for arrival in run.arrivals
            for point in ball(arrival.target, _TARGET_RADIUS * preview.size, sides=4)
        ]
    return Sketch(lines, labels).scaled(1.0 / preview.metres_per_unit)


def _shown() -> Preview | None:
    preview = running_jobs.find(Preview)
    is_here = preview and not preview.is_taken_away() and bpy.context.scene == preview.scene
    return preview if is_here else None


def _draw_in_the_scene() -> None:
    if preview := _shown():
        if preview.setting:
            _draw_boxes(preview.setting.boxes, _OBSTACLE, 1.0 / preview.metres_per_unit)
            _draw_boxes(preview.setting.holds, _HOLD, 1.0 / preview.metres_per_unit)
        sketch_of(preview).draw_lines()


def _draw_boxes(boxes: Sequence[Box], color: Vector, scale: float) -> None:
    """A little transparent, so that a limb inside one still shows."""
    shader = built_in_shader("UNIFORM_COLOR")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.face_culling_set("BACK")
    gpu.state.blend_set("ALPHA")
    for box in boxes:
        for face in BOX_FACES:
            corners = [box[index] * scale for index in face]
            normal = (corners[1] - corners[0]).cross(corners[2] - corners[1]).normalized()
            shaded = color * (0.8 + 0.35 * normal.dot(_LIGHT))
            shader.uniform_float("color", (*shaded[:], 0.8))
            halves = ((0, 1, 2), (0, 2, 3))
            batch_for_shader(shader, "TRIS", {"pos": corners}, indices=halves).draw(shader)
    gpu.state.blend_set("NONE")
    gpu.state.face_culling_set("NONE")
    gpu.state.depth_test_set("NONE")


def _draw_over_the_scene() -> None:
    if (preview := _shown()) is None:
        return
    sketch_of(preview).draw_labels()
    if preview.run:
        canvas, left = Canvas(), 70.0
        for pen, name in ((ORIGINAL, "Original"), (MATCHED, "Matched"), (TARGET, "Targets")):
            canvas.box(left, _ROW, (16, 4), pen.color, radius=2)
            canvas.text(name, left + 22, _ROW, _WHITE)
            left += canvas.width_of(name) + 40


def _draw_windows() -> None:
    if (preview := _shown()) is None or (run := preview.run) is None:
        return
    canvas = Canvas()
    windows = sorted(preview.action.windows, key=lambda window: window.end)
    for window, arrival in zip(windows, run.arrivals, strict=False):
        frames = (preview.frame_of(run.step_of(at)) for at in (window.start, window.end))
        view: Any = drawn_region().view2d
        left, right = (view.view_to_region(at, 0, clip=False)[0] / canvas.scale for at in frames)
        width, name = max(2.0, right - left - 1), arrival.limb.replace("_", " ").title()
        canvas.box(left, _ROW, (width, 16), _WINDOW_FILL, radius=1)
        if canvas.width_of(name) + 8 < width:
            canvas.text(name, left + 4, _ROW, _WHITE)
