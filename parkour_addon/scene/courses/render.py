"""Quick Workbench renders of a scene: a video, and a labelled contact sheet."""

from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import bpy
import numpy as np
from numpy.typing import NDArray

from ..data.materials import linear_colour
from ..data.units import frames_per_second

_SKY = "#B9DCF7"
_EXPOSURE = 0.45  # stops
_DRAFT_FRAME_RATE = 2
_JPEG_QUALITY = 80
_SHEET_COLUMNS = 4
_SHEET_GAP = 3  # pixels round each picture

Picture = NDArray[np.float32]  # rows from the top, of red, green, blue and alpha


class Shot(NamedTuple):
    frame: int
    label: str


def set_up_daylight(scene: bpy.types.Scene) -> None:
    assert scene.view_settings and scene.display and scene.display.shading
    scene.render.engine = "BLENDER_WORKBENCH"  # type: ignore[assignment]
    scene.view_settings.view_transform = "Standard"  # type: ignore[assignment]
    scene.view_settings.exposure = _EXPOSURE
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = [channel / 2**_EXPOSURE for channel in linear_colour(_SKY)]
    scene.display.render_aa = "FXAA"
    scene.display.light_direction = (0.38, 0.8, 0.46)  # here Y is up
    scene.display.shading.show_backface_culling = True
    shade_like_daylight(scene.display.shading)


def shade_like_daylight(shading: bpy.types.View3DShading) -> None:
    shading.studio_light = "paint.sl"
    shading.show_specular_highlight = False
    shading.show_shadows = True
    shading.shadow_intensity = 0.4
    shading.background_type = "WORLD"


def render_video(
    scene: bpy.types.Scene, path: Path, report: Callable[[float], None], draft: bool
) -> None:
    """Renders the scene's frame range as H.264."""
    render = scene.render
    if draft:
        scene.frame_step = max(1, round(frames_per_second(scene) / _DRAFT_FRAME_RATE))
        render.fps, render.fps_base = _DRAFT_FRAME_RATE, 1.0
    _set_format(render.image_settings, "VIDEO", "FFMPEG")
    assert render.ffmpeg
    render.ffmpeg.format = "MPEG4"
    render.ffmpeg.codec = "H264"
    render.ffmpeg.constant_rate_factor = "HIGH"
    render.filepath = str(path)

    def after_frame(*_: object) -> None:
        report((scene.frame_current - scene.frame_start) / (scene.frame_end - scene.frame_start))

    bpy.app.handlers.render_post.append(after_frame)
    try:
        bpy.ops.render.render(animation=True, scene=scene.name)
    finally:
        bpy.app.handlers.render_post.remove(after_frame)
    report(1.0)


def render_sheet(
    scene: bpy.types.Scene, shots: Sequence[Shot], path: Path, report: Callable[[float], None]
) -> None:
    """Renders each shot with its label, and lays them out in rows in one PNG."""
    pictures = []
    for shot in shots:
        scene.frame_set(shot.frame)
        pictures.append(render_picture(scene, shot.label))
        report(len(pictures) / len(shots))
    write_picture(in_rows(pictures), path)


def render_picture(scene: bpy.types.Scene, label: str = "") -> Picture:
    render = scene.render
    _set_format(render.image_settings, "IMAGE", "PNG")
    _stamp_only_the_note(render)
    render.use_stamp, render.stamp_note_text = bool(label), label
    with TemporaryDirectory() as folder:
        render.filepath = str(Path(folder) / "shot.png")
        bpy.ops.render.render(write_still=True, scene=scene.name)
        return _read_pixels(render.filepath)


def in_rows(pictures: Sequence[Picture], columns: int = _SHEET_COLUMNS) -> Picture:
    border = ((_SHEET_GAP, _SHEET_GAP), (_SHEET_GAP, _SHEET_GAP), (0, 0))
    tiles = [np.pad(picture, border, constant_values=1.0) for picture in pictures]
    tiles += [np.ones_like(tiles[0])] * (-len(tiles) % columns)
    starts = range(0, len(tiles), columns)
    return np.vstack([np.hstack(tiles[start : start + columns]) for start in starts])


def write_picture(pixels: Picture, path: Path) -> None:
    """As a JPEG if the name says so, and otherwise as a PNG."""
    height, width, _ = pixels.shape
    image: Any = bpy.data.images.new(path.name, width, height)
    image.pixels.foreach_set(pixels[::-1].ravel())
    image.file_format = "JPEG" if path.suffix == ".jpg" else "PNG"
    image.save(filepath=str(path), quality=_JPEG_QUALITY)
    bpy.data.images.remove(image)


def _set_format(settings: Any, media_type: str, file_format: str) -> None:
    if hasattr(settings, "media_type"):  # from Blender 5
        settings.media_type = media_type
    settings.file_format = file_format


def _stamp_only_the_note(render: bpy.types.RenderSettings) -> None:
    for name in dir(render):
        if name.startswith("use_stamp_"):
            setattr(render, name, name == "use_stamp_note")
    render.stamp_font_size = max(9, render.resolution_y // 18)
    render.stamp_foreground = (1.0, 1.0, 1.0, 1.0)
    render.stamp_background = (0.01, 0.015, 0.03, 0.9)


def _read_pixels(path: str) -> Picture:
    image: Any = bpy.data.images.load(path)
    width, height = image.size
    pixels = np.empty((height, width, 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    bpy.data.images.remove(image)
    return pixels[::-1]
