"""What the benchmarks share."""

import importlib
import json
import math
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
_STATUS = Path("/proc/self/status")


class Row(NamedTuple):
    measure: str
    result: str
    target: str
    baseline: str = ""


def timed(work, *arguments, **options):
    """The seconds that it took, and its result.

    Other programs inflate the clock's time, and Blender's spinning threads the CPU time, so the
    lesser of the two is nearest to the clock's time on an idle machine.
    """
    clock, cpu = time.perf_counter(), time.process_time()
    result = work(*arguments, **options)
    return min(time.perf_counter() - clock, time.process_time() - cpu), result


def megabytes(kind="VmRSS"):
    """The process's resident memory. Only Linux tells."""
    lines = _STATUS.read_text().splitlines() if _STATUS.exists() else []
    return next((int(line.split()[1]) / 1024 for line in lines if line.startswith(kind)), math.nan)


def measured(work, *arguments):
    """The seconds that it took, the megabytes that it added at the peak, and its result."""
    if _STATUS.exists():
        _STATUS.with_name("clear_refs").write_text("5")  # the peak starts again from here
    before = megabytes()
    seconds, result = timed(work, *arguments)
    return seconds, megabytes("VmHWM") - before, result


def in_a_new_blender(work, *arguments):
    """Its result, as JSON carries it. Nothing is cached there, and no freed memory is at hand."""
    call = json.dumps([work.__module__, work.__name__, arguments])
    command = [sys.executable, "-m", "benchmarks._measuring", call]
    output = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout
    return json.loads(output.rpartition("\nResult: ")[2].splitlines()[0])


if __name__ == "__main__":
    import bpy

    import parkour_addon

    module, name, given = json.loads(sys.argv[1])
    parkour_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    answer = getattr(importlib.import_module(module), name)(*given)
    print(f"\nResult: {json.dumps(answer)}", flush=True)
    os._exit(0)
