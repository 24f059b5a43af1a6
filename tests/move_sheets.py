"""Renders built-in moves as contact sheets, and prints the motion limits measured on them.

It plays the scenes of the motion tests, so what it shows is what they measure.
"""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from math import radians
from pathlib import Path

import bpy
from mathutils import Euler, Vector

import parkour_addon
from parkour_addon import api
from parkour_addon.scene.courses import render
from parkour_addon.scene.data.materials import linear_colour
from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.pose_writer import BoneSolver, PoseWriter
from parkour_addon.scene.run.ropes import RopeWriter
from support.motion_limits import LIMITS, Recording
from support.move_scenes import MOVES, record_move

VIEWS = {"side": (89, 90), "quarter": (72, 40), "front": (75, 140)}  # tilt and turn, in degrees
TILE = (200, 250)
VIEW_HEIGHT = 2.6
PAINTS = ("#D5DBE3", "#7FA6D0", "#4F739B")  # the floor, the obstacle, and what is on or beyond it


def main() -> int:
    options = parser().parse_args()
    if unknown := set(options.names) - set(MOVES):
        print(f"No move is called {', '.join(unknown)}. Choose from: {', '.join(MOVES)}.")
        return 2
    parkour_addon.register()
    options.output.mkdir(parents=True, exist_ok=True)
    try:
        for name in options.names or MOVES:
            pictures = list(rows(name, options, ()))
            if options.reference:
                own, pictures = pictures, []
                for pair in zip(own, rows(name, options, options.reference), strict=True):
                    pictures += pair
            sheet = render.in_rows([tile for row in pictures for tile in row], options.columns)
            render.write_picture(sheet, (options.output / f"{name}.jpg").resolve())
    except api.ParkourError as error:
        print(error)
        return 1
    print(f"The sheets are in {options.output}")
    return 0


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("dev.py moves", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="MOVE", help=f"{', '.join(MOVES)}; all of them by default")
    add("--share", type=float, default=0.5, help="0 is the bottom of the move's band, 1 its top")
    add("--mirrored", action="store_true", help="the other side, or a free hang")
    add("--reference", nargs="+", type=Path, metavar="CLIP", help="files to play in the row below")
    add("--views", nargs="+", choices=VIEWS, default=["side", "quarter"])
    add("--columns", type=int, default=9)
    add("--output", type=Path, default=Path("build/moves"), metavar="DIR")
    return parser


def rows(
    name: str, options: argparse.Namespace, clips: Sequence[Path]
) -> Iterator[list[render.Picture]]:
    """A row of pictures for each view."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene, rig = bpy.context.scene, api.add_character()
    if clips:
        api.import_clips(rig, clips, use=True)
    recording, level = record_move(rig, name, options.share, options.mirrored)
    print_limits(f"{name}, reference" if clips else name, recording)
    camera = set_up_studio(scene, level)
    writer = PoseWriter(rig, BoneSolver(rig, compile_rig(rig, scene)))
    frames, ropes = recording.frames, RopeWriter(scene)
    first = next((max(0, i - 2) for i, frame in enumerate(frames) if frame.action), 0)
    steps = range(options.columns)
    indices = [first + (len(frames) - 1 - first) * step // steps[-1] for step in steps]
    for view in options.views:
        tilt, turn = VIEWS[view]
        camera.rotation_euler = Euler((radians(tilt), 0.0, radians(turn)))
        row = []
        for index in indices:
            writer.write(frames[index])
            ropes.write(frames[index].swings)
            back = camera.rotation_euler.to_quaternion() @ Vector((0.0, 0.0, 30.0))
            camera.location = recording.head(index, "spine") + back
            row.append(render.render_picture(scene, f"{(index - first) / 60:.2f} s"))
        yield row


def set_up_studio(scene: bpy.types.Scene, level: Sequence[bpy.types.Object]) -> bpy.types.Object:
    render.set_up_daylight(scene)
    scene.display.shading.show_shadows = False
    scene.display.shading.show_object_outline = True
    scene.render.resolution_x, scene.render.resolution_y = TILE
    solids = [each for each in level if each.type == "MESH"]
    for solid, colour in zip(solids, chain(PAINTS, repeat(PAINTS[-1])), strict=False):
        solid.data.materials.append(paint := bpy.data.materials.new(colour))
        paint.diffuse_color = (*linear_colour(colour), 1.0)
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", VIEW_HEIGHT
    scene.collection.objects.link(scene.camera)
    return scene.camera


def print_limits(title: str, recording: Recording) -> None:
    print(title)
    for limit, (value, _, part) in recording.worst().items():
        verdict = "OVER" if value > LIMITS[limit] else "ok"
        print(f"  {limit:12} {value:9.3f} of {LIMITS[limit]:<7g} {verdict:5} {part}")


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang at interpreter exit once classes are registered
