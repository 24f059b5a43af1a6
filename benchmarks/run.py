"""Prints every measured figure with its baseline, target and verdict. Arguments choose by name."""

import importlib
import os
import platform
import sys
import time
from pathlib import Path

import bpy

import parkour_addon

ONLY_WHEN_NAMED = {"skin_depth", "soak"}


def main(chosen: list[str]) -> int:
    paths = Path(__file__).parent.glob("[!_]*.py")
    names = sorted(path.stem for path in paths if path.stem != "run")
    if unknown := set(chosen) - set(names):
        print(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(names)}.")
        return 2
    parkour_addon.register()
    rows = [("Measure", "Result", "Baseline", "Target", "Verdict"), ("---",) * 5]
    for name in chosen or [each for each in names if each not in ONLY_WHEN_NAMED]:
        start = time.perf_counter()
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        found = importlib.import_module(f"benchmarks.{name}").run()
        rows += [(row.measure, row.result, row.baseline, row.target, row.verdict) for row in found]
        print(f"Measured {name} in {time.perf_counter() - start:.0f} s", flush=True)
    print(f"\nBlender {bpy.app.version_string}, {platform.machine()}, {os.cpu_count()} cores\n")
    widths = [max(len(row[column]) for row in rows) for column in range(5)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
    return 0


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang at interpreter exit once classes are registered
