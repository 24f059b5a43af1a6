"""Turns the demo's video into an animated WebP, which a README can show inline.

Run `python -m tools.demo_animation` after `parkour demo`, with the same --output.
"""

import os
import struct
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import bpy

from parkour_addon.cli.arguments import parse
from parkour_addon.cli.terminal import blender_output_to
from parkour_addon.scene.courses.demo import DemoFiles

_QUALITY = 15  # low, so that every frame of the run fits
_MOST_BYTES = 2_900_000
_ANIMATED, _OPAQUE = b"\x02\0\0\0", b"\x02"  # flags of the file, and of a frame


def write_animation(video: Path, path: Path) -> None:
    """Drops every second frame, as often as it takes to stay under 3 MB."""
    clip = bpy.data.movieclips.load(str(video))
    size, frame_rate = (clip.size[0], clip.size[1]), round(clip.fps)
    stills, milliseconds = _stills(video, size, frame_rate), 1000 / frame_rate
    while len(data := _animated(stills, size, round(milliseconds))) > _MOST_BYTES:
        stills, milliseconds = stills[::2], milliseconds * 2
    path.write_bytes(data)


def _stills(video: Path, size: tuple[int, int], frame_rate: int) -> list[bytes]:
    """Blender writes only still WebP files."""
    scene: Any = bpy.data.scenes.new("Animation")
    try:
        render, editor = scene.render, scene.sequence_editor_create()
        (render.resolution_x, render.resolution_y), render.fps = size, frame_rate
        render.dither_intensity, scene.view_settings.view_transform = 0.0, "Standard"
        settings = render.image_settings
        settings.file_format, settings.color_mode, settings.quality = "WEBP", "RGB", _QUALITY
        strips = editor.strips if hasattr(editor, "strips") else editor.sequences  # before 4.4
        strip = strips.new_movie("Run", str(video), 1, 1, fit_method="FIT")
        scene.frame_end = strip.frame_final_duration
        with TemporaryDirectory() as folder:
            render.filepath = str(Path(folder) / "#####")
            bpy.ops.render.render(animation=True, scene=scene.name)
            return [still.read_bytes() for still in sorted(Path(folder).iterdir())]
    finally:
        bpy.data.scenes.remove(scene)


def _animated(stills: Iterable[bytes], size: tuple[int, int], milliseconds: int) -> bytes:
    extent = _numbers(size[0] - 1, size[1] - 1)
    heading = _numbers(0, 0) + extent + _numbers(milliseconds) + _OPAQUE
    frames = (_chunk(b"ANMF", heading + _picture_chunk(still)) for still in stills)
    loop_for_ever = _chunk(b"ANIM", bytes(6))
    return _chunk(
        b"RIFF", b"WEBP" + _chunk(b"VP8X", _ANIMATED + extent) + loop_for_ever + b"".join(frames)
    )


def _picture_chunk(still: bytes) -> bytes:
    start = still.index(b"VP8 ")
    (length,) = struct.unpack_from("<I", still, start + 4)
    return _chunk(b"VP8 ", still[start + 8 : start + 8 + length])


def _chunk(name: bytes, content: bytes) -> bytes:
    return name + struct.pack("<I", len(content)) + content + bytes(len(content) % 2)


def _numbers(*values: int) -> bytes:
    return b"".join(value.to_bytes(3, "little") for value in values)


if __name__ == "__main__":
    video = DemoFiles.inside(parse(["demo", *sys.argv[1:]], "demo_animation").output).video
    with TemporaryFile("w") as log, blender_output_to(log):
        write_animation(video, video.with_suffix(".webp"))
    print(f"Animation:      {video.with_suffix('.webp')}", flush=True)
    os._exit(0)  # Blender 4.x can crash or hang at interpreter exit.
