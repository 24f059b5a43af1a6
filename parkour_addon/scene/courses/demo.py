"""The demo: the mannequin's run over the rooftops, as a .blend, a video and a contact sheet."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, groupby
from math import radians
from pathlib import Path
from typing import Any, NamedTuple, Self

import bpy
import numpy as np
from mathutils import Euler, Vector
from numpy.typing import NDArray

from ...core.errors import ParkourError
from ...core.geometry import UP, right_of
from ...core.progress import finished
from ...core.sim.frame import Frame
from ..data.access import current_scene, current_view_layer
from ..data.units import frames_per_second
from ..routes.finding import route_steps
from ..run.take import Take
from ..takes.bake import bake
from . import render
from .building import add_course, add_runner, course_waypoints
from .render import Shot

Report = Callable[[str, float], None]  # a stage, and how much of it is done
_View = tuple[float, float, float]

COURSE = "rooftops"
_FRAME_RATE = 24
_VIDEO_SIZE, _SHOT_SIZE, _DRAFT_SIZE = (512, 288), (480, 360), (192, 144)
_SHOT_LENS = 50.0
_PAUSES = (0.4, 1.0)  # seconds of standing, before and after the run
# Metres to the right of, ahead of and above the point looked at.
_BESIDE = (5.4, -1.6, 1.5)
_BEHIND = ((2.4, -5.0, 1.0), (0.0, -5.4, 1.2), (-2.4, -5.0, 1.0))  # in order of preference
_VIEWS = {  # for the moves that read better from somewhere else than beside
    "Slide": (5.0, 2.0, 0.2),  # low, to see under what it passes
    "WallRun": (3.4, -5.6, 1.5),  # along the wall, to see the body stand off it over the drop
    "WallRunUp": (5.6, -2.6, 0.6),
    "Balance": (4.6, -3.6, 3.2),  # from above, to see how thin the beam is, and the drop
    "Bar": (6.6, 1.4, 1.2),
    "Ladder": (4.6, -3.4, 0.9),
    "ZipLine": (5.2, 4.4, 1.3),  # from ahead, with the line running back to its mast
}
_LEAD = 0.8  # seconds before and after such a move, for which its view is kept
_LOOK_AHEAD = 0.7  # seconds before and after a frame in which its view should be clear
_BODY_ROOM = 1.0  # what is nearer to the aim than this may be the character itself
_AIM_HEIGHT, _AIM_AHEAD = 1.0, 0.4
_AIM_SMOOTHING, _HEADING_SMOOTHING, _SIDE_SMOOTHING = 0.18, 0.7, 0.5  # seconds
_LENS = 35.0


class DemoFiles(NamedTuple):
    blend: Path
    video: Path
    sheet: Path

    @classmethod
    def inside(cls, folder: Path) -> Self:
        suffixes = ("blend", "mp4", "png")
        return cls(*(folder / f"parkour-demo.{suffix}" for suffix in suffixes))


def write_demo(files: DemoFiles, report: Report, draft: bool = False) -> None:
    """Replaces the open file with the demo, so it is for a Blender of its own."""
    report("Running the course", 0.0)
    scene, frames = _stage_run()
    report("Running the course", 1.0)
    try:
        bpy.ops.wm.save_as_mainfile(filepath=str(files.blend), compress=True)
        if draft:
            scene.render.resolution_x, scene.render.resolution_y = _DRAFT_SIZE
        render.render_video(scene, files.video, partial(report, "Rendering the video"), draft)
        _write_sheet(scene, frames, files.sheet, partial(report, "Rendering the sheet"), draft)
    except RuntimeError as error:
        raise ParkourError(
            f"Blender could not write the demo: {str(error).strip()}. "
            f"Check that {files.blend.parent} can be written to and has room."
        ) from error


def _stage_run() -> tuple[bpy.types.Scene, list[Frame]]:
    """Returns the scene, and the character at each of its frames."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, view_layer = current_scene(), current_view_layer()
    scene.render.fps = _FRAME_RATE
    scene.render.resolution_x, scene.render.resolution_y = _VIDEO_SIZE
    scene.sync_mode = "FRAME_DROP"
    render.set_up_daylight(scene)
    add_course(COURSE)
    rig = add_runner(COURSE)
    take = run_course(rig, course_waypoints(COURSE))
    bake(rig, take)

    frames = [
        take.frame_at(index / _FRAME_RATE) for index in range(int(take.duration * _FRAME_RATE))
    ]
    scene.frame_end = scene.frame_start + len(frames) - 1
    for name, first, _ in _moves(frames):
        scene.timeline_markers.new(name, frame=scene.frame_start + first)
    add_following_camera(scene, frames)
    scene.frame_set(scene.frame_start)
    view_layer.objects.active = rig
    _set_up_viewport()
    return scene, frames


def _set_up_viewport() -> None:
    for area in bpy.data.screens["Layout"].areas:
        space = area.spaces.active
        if isinstance(space, bpy.types.SpaceView3D) and space.region_3d:
            space.show_region_ui = True
            space.clip_start = 0.1
            overlay = space.overlay
            overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = False
            overlay.show_cursor = overlay.show_relationship_lines = False
            render.shade_like_daylight(space.shading)
            view = space.region_3d
            view.view_location = (1.0, 5.0, 0.6)
            view.view_rotation = Euler((radians(76), 0.0, radians(16))).to_quaternion()
            view.view_distance = 13.0


def _write_sheet(
    scene: bpy.types.Scene,
    frames: Sequence[Frame],
    path: Path,
    report: Callable[[float], None],
    draft: bool,
) -> None:
    assert scene.display and scene.camera and isinstance(scene.camera.data, bpy.types.Camera)
    scene.render.resolution_x, scene.render.resolution_y = _DRAFT_SIZE if draft else _SHOT_SIZE
    scene.display.render_aa = "FXAA" if draft else "5"
    scene.camera.data.lens = _SHOT_LENS
    render.render_sheet(scene, _sheet_shots(frames, scene.frame_start), path, report)


def _moves(frames: Sequence[Frame]) -> Iterator[tuple[str, int, int]]:
    """Each action's name, first index and number of frames, with any ride or fall after it."""

    def named(before: str, frame: Frame) -> str:
        return frame.action or ("" if frame.state == "GROUND" else before)

    names = list(accumulate(frames, named, initial=""))[1:]
    for name, group in groupby(range(len(frames)), names.__getitem__):
        indices = list(group)
        if name:
            yield name, indices[0], len(indices)


def _sheet_shots(frames: Sequence[Frame], frame_start: int) -> list[Shot]:
    """The middle of each move, between the first strides and the finish."""
    moments = [(_FRAME_RATE, "Run")]
    moments += ((first + length // 2, name) for name, first, length in _moves(frames))
    moments.append((len(frames) - 1, "Finish"))
    return [
        Shot(frame_start + index, f"{name}   {index / _FRAME_RATE:.1f} s")
        for index, name in moments
    ]


def run_course(rig: bpy.types.Object, waypoints: Sequence[Vector]) -> Take:
    """Runs from where the rig stands to the last waypoint, and leaves the rig as it was."""
    return finished(route_steps(rig, waypoints[-1], list(waypoints[:-1]), pauses=_PAUSES))


def add_following_camera(scene: bpy.types.Scene, frames: Sequence[Frame]) -> bpy.types.Object:
    """`frames` holds the character at each of the scene's frames, from its first."""
    data = bpy.data.cameras.new("Run Camera")
    data.lens = _LENS
    data.display_size = 0.3
    data.clip_end = 300.0
    camera = bpy.data.objects.new("Run Camera", data)
    scene.collection.objects.link(camera)
    scene.camera = camera

    rate = frames_per_second(scene)
    path = _smoothed([frame.position for frame in frames], _AIM_SMOOTHING * rate)
    headings = _smoothed([frame.facing.to_3d() for frame in frames], _HEADING_SMOOTHING * rate)
    aheads = [heading.normalized() for heading in headings]
    aims = [feet + UP * _AIM_HEIGHT for feet in path]
    sides = _smoothed(list(_sides(scene, frames, aims, aheads)), _SIDE_SMOOTHING * rate)
    for index, (aim, ahead, side) in enumerate(zip(aims, aheads, sides, strict=True)):
        number, offset = scene.frame_start + index, _offset(side, ahead)
        camera.location = aim + ahead * _AIM_AHEAD + offset
        rotation = offset.to_track_quat("Z", "Y")
        camera.rotation_euler = rotation.to_euler("XYZ", camera.rotation_euler)
        camera.keyframe_insert("location", frame=number)
        camera.keyframe_insert("rotation_euler", frame=number)
    return camera


def _sides(
    scene: bpy.types.Scene,
    frames: Sequence[Frame],
    aims: Sequence[Vector],
    aheads: Sequence[Vector],
) -> Iterator[Vector]:
    """A run reads best from the side, and a climb from behind, unless the level is in the way."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    near = round(frames_per_second(scene) * _LOOK_AHEAD)

    @cache
    def is_hidden(index: int, side: _View) -> bool:
        offset = _offset(Vector(side), aheads[index])
        reach = offset.length - _BODY_ROOM
        cast: Any = scene.ray_cast
        return bool(cast(depsgraph, aims[index] + offset, -offset, distance=reach)[0])

    lead = round(frames_per_second(scene) * _LEAD)
    staged = {
        index: _VIEWS[name]
        for name, first, length in _moves(frames)
        if name in _VIEWS
        for index in range(first, first + length)
    }
    for index, frame in enumerate(frames):
        spell = range(max(0, index - near), min(len(frames), index + near), 2)
        sides: Sequence[_View] = _BEHIND if _is_on_a_wall(frame) else (_BESIDE, *_BEHIND)
        nearest = min(staged, key=lambda other: abs(other - index), default=None)
        if nearest is not None and abs(nearest - index) <= lead:
            sides = (staged[nearest], *sides)
        yield Vector(min(sides, key=lambda side: sum(is_hidden(i, side) for i in spell) // 2))


def _is_on_a_wall(frame: Frame) -> bool:
    return frame.state == "HANG" or any(word in (frame.action or "") for word in ("Hang", "Shimmy"))


def _offset(side: Vector, ahead: Vector) -> Vector:
    return right_of(ahead) * side.x + ahead * side.y + UP * side.z


def _smoothed(points: Sequence[Vector], width: float) -> list[Vector]:
    """A Gaussian blur over time, which follows without lag. `width` is in samples."""
    times = np.arange(len(points))
    weights: NDArray[np.float64] = np.exp(-0.5 * ((times[:, None] - times) / width) ** 2)
    blurred = weights @ np.array(points) / weights.sum(axis=1, keepdims=True)
    return [Vector(point) for point in blurred]
