"""Draws built-in moves as contact sheets, plots their centre of mass, and prints their limits.

It plays the scenes of the motion tests, so what it shows is what they measure.
"""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import bpy
import numpy as np

import parkour_addon
from parkour_addon import api
from parkour_addon.scene.courses import render
from support import drawing, weight
from support.frame_pictures import VIEWS, FramePictures
from support.motion_limits import LIMITS, Recording
from support.move_scenes import MOVES, record_move
from support.rigs import import_character
from support.skin_recording import SkinRecording

ROWS_ON_A_SHEET = 4  # more would be too small to read on a screen
PLOT_HEIGHT = 220  # pixels
OURS, REFERENCE = (0.85, 0.0, 0.1), (0.1, 0.35, 0.85)


class Drawn(NamedTuple):
    rows: list[list[render.Picture]]  # one for each view
    times: np.ndarray  # seconds from the start of the action
    centres: np.ndarray
    flights: list[tuple[float, float]]


def main(arguments: Sequence[str] | None = None) -> int:
    options = parser().parse_args(arguments)
    if unknown := set(options.names) - set(MOVES):
        print(f"No move is called {', '.join(unknown)}. Choose from: {', '.join(MOVES)}.")
        return 2
    if options.rig and not options.rig.is_file():
        print(f"There is no file {options.rig}. Give --rig an FBX or glTF file.")
        return 2
    options.output.mkdir(parents=True, exist_ok=True)
    try:
        for name in options.names or MOVES:
            runs = [play(name, options, ())]
            if options.reference:
                runs.append(play(name, options, options.reference))
            for number, sheet in enumerate(sheets(runs, options.columns), 1):
                path = options.output / f"{name}{f'-{number}' if options.every else ''}.jpg"
                opaque = np.pad(sheet, ((0, 0), (0, 0), (0, 1)), constant_values=1.0)
                render.write_picture(opaque.astype(np.float32), path.resolve())
                print(f"  {path}")
    except api.ParkourError as error:
        print(error)
        return 1
    return 0


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("dev.py moves", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="MOVE", help=f"{', '.join(MOVES)}; all of them by default")
    add("--share", type=float, default=0.5, help="0 is the bottom of the move's band, 1 its top")
    add("--mirrored", action="store_true", help="the other side, or a free hang")
    add("--acceleration", action="store_true", help="play with Acceleration on")
    add("--rig", type=Path, metavar="FILE", help="a character to use instead of the mannequin")
    add("--reference", nargs="+", type=Path, metavar="CLIP", help="files to play in the row below")
    add("--every", nargs="?", type=count, const=1, metavar="N", help="draw every frame, or Nth")
    add("--frames", nargs=2, type=int, metavar=("FIRST", "LAST"), help="draw only this part")
    add("--views", nargs="+", choices=VIEWS, default=["side", "quarter"])
    add("--columns", type=count, default=9)
    add("--zoom", type=count, default=1, help="how many times larger each picture is")
    add("--output", type=Path, default=Path("build/moves"), metavar="DIR")
    return parser


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("it must be 1 or more")
    return int(text)


def play(name: str, options: argparse.Namespace, clips: Sequence[Path]) -> Drawn:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = import_character(options.rig) if options.rig else api.add_character()
    if clips:
        api.import_clips(rig, clips, use=True)
    case = options.share, options.mirrored, options.acceleration
    recording, level = record_move(rig, name, *case, SkinRecording if options.rig else Recording)
    print_limits(f"{name}, reference" if clips else name, recording)
    frames, pictures = recording.frames, FramePictures(recording, level)
    start = next((index for index, frame in enumerate(frames) if frame.action), 0)
    times = (np.arange(len(frames)) - start) / 60
    first, last = np.clip(options.frames or (start - 2, len(frames)), 0, len(frames) - 1)
    if options.every:
        indices = range(first if options.frames else 0, last + 1, options.every)
    else:
        indices = np.linspace(first, last, options.columns).astype(int)
    tiles = []
    for index in indices:
        doing = "reference" if clips else frames[index].action or frames[index].mode
        label = f"{index}   {times[index]:.2f} s   {doing}"
        tiles.append(pictures.draw(index, options.views, label, options.zoom))
    flights = [(times[each[0]], times[each[-1]]) for each in weight.flights(recording)]
    return Drawn(list(map(list, zip(*tiles, strict=True))), times, pictures.centres, flights)


def sheets(runs: Sequence[Drawn], columns: int) -> Iterator[render.Picture]:
    """Each frame is above its other views and the reference's. The plots are on the first sheet."""
    rows = [row for view in zip(*(run.rows for run in runs), strict=True) for row in view]
    frames = list(zip_longest(*rows, fillvalue=np.ones_like(rows[0][0])))
    bands = [
        np.vstack(
            [render.in_rows(row, columns) for row in zip(*frames[i : i + columns], strict=True)]
        )
        for i in range(0, len(frames), columns)
    ]
    each = max(1, ROWS_ON_A_SHEET // len(rows))
    yield np.vstack([*bands[:each], plots(runs, bands[0].shape[1])])
    for index in range(each, len(bands), each):
        yield np.vstack(bands[index : index + each])


def plots(runs: Sequence[Drawn], width: int) -> render.Picture:
    speeds, heights = [], []
    for run, style in zip(runs, (("built-in", OURS), ("reference", REFERENCE)), strict=False):
        level_speeds = np.hypot(*np.diff(run.centres, axis=0)[:, :2].T) * 60
        speeds.append(drawing.Curve(*style, run.times[1:], level_speeds))
        heights.append(drawing.Curve(*style, run.times, run.centres[:, 2]))
    half, flights = width // 2, runs[0].flights
    speed = drawing.plot("Horizontal speed, m/s", speeds, half, PLOT_HEIGHT, flights)
    height = drawing.plot("Height, m", heights, width - half, PLOT_HEIGHT, flights)
    return np.hstack([speed, height])


def print_limits(title: str, recording: Recording) -> None:
    print(title)
    limits = LIMITS | weight.WEIGHT
    broken = recording.broken(limits)
    for limit, (value, frame, part) in recording.worst(limits).items():
        verdict = "OVER" if limit in broken else "ok"
        print(
            f"  {limit:12} {value:9.3f} of {limits[limit]:<7g} {verdict:5} frame {frame:<4}{part}"
        )


if __name__ == "__main__":
    parkour_addon.register()
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang at interpreter exit once classes are registered
