"""Draws a preview: its obstacle, paths, targets and report, and the timeline's windows."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
import gpu
from bpy.types import SpaceDopeSheetEditor
from gpu_extras.batch import batch_for_shader
from mathutils import Vector
from mathutils.geometry import intersect_ray_tri

from ...core.analysis.preview.dimensions import DEPTH, EXTENT
from ...core.geometry import UP
from ...core.sim.fixture import BOX_FACES, Box
from ...scene.data.guards import is_deleted
from ...scene.data.jobs import running_jobs
from ...scene.run.preview import Preview
from ..common.access import built_in_shader, drawn_region
from ..common.canvas import Canvas
from ..common.hooks import Hooks
from ..common.sketch import HEIGHT, TARGET, Label, Pen, Sketch, ball, segments
from .card import FAULT, draw_card
from .report import report_of

ORIGINAL = Pen((1.0, 0.55, 0.25, 0.95), 2.0)
MATCHED = Pen((0.35, 0.80, 1.0, 1.0), 3.0)
DIMENSION_PENS = {EXTENT: HEIGHT, DEPTH: HEIGHT._replace(color=(1.0, 0.5, 0.85, 1.0))}
_LEGEND = {"Original": ORIGINAL, "Matched": MATCHED, "Targets": TARGET}
_MEASURE_WIDTH = 1.5
_OBSTACLE = Vector((0.42, 0.52, 0.66))
_REFUSED = Vector((0.5, 0.48, 0.47))
_HOLD = Vector((0.85, 0.88, 0.92))
_LIGHT = Vector((0.35, -0.5, 0.8)).normalized()
_HALVES = ((0, 1, 2), (0, 2, 3))  # of a face
_WINDOW_FILL = (0.12, 0.5, 0.25, 0.85)
_WHITE = (1.0, 1.0, 1.0, 1.0)
_OPACITY, _OPACITY_IN_THE_WAY = 0.8, 0.3
# Metres at size 1.
_TARGET_RADIUS = 0.05
_LABEL_SHIFT = 0.22
_BODY_HEIGHT, _WAIST = 1.8, 1.0
_ROW = 24  # interface units from the foot of the region, for the windows


def add(hooks: Hooks) -> None:
    hooks.overlay(_draw_in_the_scene, _draw_over_the_scene)
    hooks.drawing(_draw_windows, "POST_PIXEL", SpaceDopeSheetEditor)


def sketch_of(preview: Preview) -> Sketch:
    lines: dict[Pen, list[Vector]] = {}
    labels = []
    for name, dimension in preview.dimensions.items():
        if dimension.handle:
            origin, way = dimension.handle
            end, pen = origin + way * (dimension.value * preview.size), DIMENSION_PENS[name]
            lines[pen._replace(width=_MEASURE_WIDTH)] = [origin, end]
            place = origin.lerp(end, 0.5)
            if name == DEPTH:  # It can be shorter than its label, which would then hide the arrow.
                place = end + (way * 2.0 - UP) * (_LABEL_SHIFT * preview.size)
            labels.append(Label(place, f"{dimension.label} {dimension.value:.2f} m", pen.color))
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


def points_of_interest(preview: Preview) -> list[Vector]:
    """In Blender units: all that a view of the whole preview has to show."""
    feet = [frame.position for frame in preview.run.frames] if preview.run else []
    feet = feet or [preview.rig.matrix_world.translation * preview.metres_per_unit]
    body = [point + UP * (up * preview.size) for point in feet for up in (0.0, _BODY_HEIGHT)]
    drawn = [point for points in sketch_of(preview).lines.values() for point in points]
    return [*drawn, *(point / preview.metres_per_unit for point in body)]


def shown_preview() -> Preview | None:
    preview = running_jobs.find(Preview)
    if preview is None or preview.is_taken_away() or is_deleted(preview.request.action):
        return None
    return preview if bpy.context.scene == preview.scene else None


def _draw_in_the_scene() -> None:
    if (preview := shown_preview()) is None:
        return
    if setting := preview.setting:
        scale = 1.0 / preview.metres_per_unit
        waist = preview.rig.matrix_world.translation + UP * (_WAIST * preview.size * scale)
        color = _REFUSED if preview.problem or preview.objections else _OBSTACLE
        _draw_boxes(setting.boxes, color, scale, waist)
        _draw_boxes(setting.holds, _HOLD, scale, waist)
    sketch_of(preview).draw_lines()


def _hides(faces: Sequence[Sequence[Vector]], point: Vector) -> bool:
    view: Any = bpy.context.region_data
    camera = view.view_matrix.inverted()
    towards = camera.translation - point if view.is_perspective else camera.col[2].xyz
    triangles = ([face[index] for index in half] for face in faces for half in _HALVES)
    return any(intersect_ray_tri(a, b, c, towards, point) for a, b, c in triangles)


def _draw_boxes(boxes: Sequence[Box], color: Vector, scale: float, subject: Vector) -> None:
    """A little transparent, so that a limb inside one still shows, and more before the subject."""
    shader = built_in_shader("UNIFORM_COLOR")
    gpu.state.depth_test_set("LESS_EQUAL")
    gpu.state.face_culling_set("BACK")
    gpu.state.blend_set("ALPHA")
    for box in boxes:
        faces = [[box[index] * scale for index in face] for face in BOX_FACES]
        opacity = _OPACITY_IN_THE_WAY if _hides(faces, subject) else _OPACITY
        for corners in faces:
            normal = (corners[1] - corners[0]).cross(corners[2] - corners[1]).normalized()
            shaded = color * (0.8 + 0.35 * normal.dot(_LIGHT))
            shader.uniform_float("color", (*shaded[:], opacity))
            batch_for_shader(shader, "TRIS", {"pos": corners}, indices=_HALVES).draw(shader)
    gpu.state.blend_set("NONE")
    gpu.state.face_culling_set("NONE")
    gpu.state.depth_test_set("NONE")


def _draw_over_the_scene() -> None:
    if (preview := shown_preview()) is None:
        return
    sketch_of(preview).draw_labels()
    draw_card(report_of(preview), _LEGEND if preview.run else {})


def _draw_windows() -> None:
    if (preview := shown_preview()) is None or (run := preview.run) is None:
        return
    canvas = Canvas()
    view: Any = drawn_region().view2d

    def place_of(step: float) -> float:
        return float(view.view_to_region(preview.frame_of(step), 0, clip=False)[0] / canvas.scale)

    windows = sorted(preview.action.windows, key=lambda window: window.end)
    for window, arrival in zip(windows, run.arrivals, strict=False):
        left, right = (place_of(run.step_of(at)) for at in (window.start, window.end))
        width, name = max(2.0, right - left - 1), arrival.limb.replace("_", " ").title()
        canvas.box(left, _ROW, (width, 16), _WINDOW_FILL, radius=1)
        if canvas.width_of(name) + 8 < width:
            canvas.text(name, left + 4, _ROW, _WHITE)
    for measure in preview.measures:
        if measure.is_broken:
            canvas.box(place_of(measure.step) - 2, _ROW, (4, 22), FAULT, radius=1)
