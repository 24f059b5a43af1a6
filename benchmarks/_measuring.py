"""What the benchmarks share."""

import importlib
import json
import math
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[1]
REPEATS, FRESH_REPEATS = 5, 3  # in one Blender, and each in a new one
_STATUS = Path("/proc/self/status")


class Figure(NamedTuple):
    """Every sample of one measure. None is ever left out."""

    samples: Sequence[float]
    unit: str

    @property
    def median(self):
        return statistics.median(self.samples)

    def __str__(self):
        middle, low, high = map(_digits, (self.median, min(self.samples), max(self.samples)))
        return f"{middle} {self.unit} ({low} to {high})"

    def in_milliseconds(self):
        return Figure([seconds * 1000 for seconds in self.samples], "ms")


def _digits(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


class Row(NamedTuple):
    measure: str
    result: str
    target: str
    baseline: str = ""
    is_met: bool | None = None

    @property
    def verdict(self):
        if self.is_met is None:
            return "not measured" if self.target else "no target"
        return "met" if self.is_met else "missed"


def at_most(measure, figure, limit, baseline=""):
    return Row(
        measure, str(figure), f"at most {limit:g} {figure.unit}", baseline, figure.median <= limit
    )


def no_target(measure, figure, baseline=""):
    return Row(measure, str(figure), "", baseline)


def not_measured(measure, reason):
    return Row(measure, reason, "see the benchmark")


def times_row(measure, figure, change, baseline, limit=None):
    """The ratio of the medians. `change` names the one thing that the baseline has otherwise."""
    ratio = figure.median / baseline.median if baseline.median else math.inf
    row = no_target(measure, f"{figure}: {_digits(ratio)}x", f"{change}: {baseline}")
    if limit is None or math.isnan(ratio):
        return row._replace(target=f"at most {limit:g}x" if limit else "")
    return row._replace(
        target=f"at most {limit:g}x", is_met=figure.median <= baseline.median * limit
    )


def growth_rows(measure, large, change, small, limit):
    """`large` and `small` each have a time and a memory."""
    parts = zip(("time", "memory"), large, small, strict=True)
    return [times_row(f"{measure}: {what}", new, change, old, limit) for what, new, old in parts]


def test_data():
    folder = os.environ.get("PARKOUR_TEST_DATA")
    return Path(folder) if folder else None


def timed(work, *arguments, **options):
    """The seconds of wall time that it took, and its result."""
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def repeated(work, *arguments, **options):
    """The figure for its seconds, and its last result."""
    runs = [timed(work, *arguments, **options) for _ in range(REPEATS)]
    return Figure([seconds for seconds, _ in runs], "s"), runs[-1][1]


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


def fresh_figures(units, work, *arguments):
    """A figure for each number that `work` returns, over runs that each have a new Blender."""
    runs = [in_a_new_blender(work, *arguments) for _ in range(FRESH_REPEATS)]
    return [Figure(each, unit) for each, unit in zip(zip(*runs, strict=True), units, strict=True)]


if __name__ == "__main__":
    import bpy

    import parkour_addon

    module, name, given = json.loads(sys.argv[1])
    parkour_addon.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    answer = getattr(importlib.import_module(module), name)(*given)
    print(f"\nResult: {json.dumps(answer)}", flush=True)
    os._exit(0)
