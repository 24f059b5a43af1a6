"""Prints every measured figure beside its target. Arguments choose benchmarks by name."""

import importlib
import os
import platform
import sys
from pathlib import Path

import bpy

import parkour_addon


def main(chosen: list[str]) -> int:
    names = sorted(path.stem for path in Path(__file__).parent.glob("*.py") if path.stem != "run")
    if unknown := set(chosen) - set(names):
        print(f"No benchmark is called {', '.join(unknown)}. Choose from: {', '.join(names)}.")
        return 2
    parkour_addon.register()
    rows = [("Measure", "Result", "Target"), ("---", "---", "---")]
    for name in chosen or names:
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        rows += importlib.import_module(f"benchmarks.{name}").run()
    print(f"\nBlender {bpy.app.version_string}, {platform.machine()}, {os.cpu_count()} cores\n")
    widths = [max(len(row[column]) for row in rows) for column in range(3)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        print(f"| {' | '.join(cells)} |")
    return 0


if __name__ == "__main__":
    status = main(sys.argv[1:])
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang at interpreter exit once classes are registered
