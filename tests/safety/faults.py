"""Makes a job fail at each of its stages, which are found by watching it run."""

import os
import sys
from collections import Counter
from contextlib import contextmanager
from pathlib import Path

import parkour_addon

PACKAGE = str(Path(parkour_addon.__file__).parent)
# What puts things back, and what Blender itself calls and swallows the errors of.
SPARED = {
    *("close", "__exit__", "restore", "put_away", "end_preview", "_give_rig_back"),
    *("after_update", "_after_update", "stamp", "_on_marking", "_read_size", "_read_id"),
    *("_read_direction", "_write_direction", "_on_change"),
}
# A stage is the first or the last call into a module, or with this set, into a function.
IS_THOROUGH = bool(os.environ.get("PARKOUR_THOROUGH"))


class Injected(Exception):
    pass


def _stage_of(frame):
    code = frame.f_code
    if not code.co_filename.startswith(PACKAGE) or code.co_name.startswith("<"):
        return None
    module = code.co_filename[len(PACKAGE) + 1 :]
    if module.startswith("core") or code.co_flags & 0x20:  # a generator's call is only its start
        return None
    while frame is not None:
        if frame.f_code.co_name in SPARED:
            return None
        frame = frame.f_back
    return f"{module}:{code.co_qualname}" if IS_THOROUGH else module


@contextmanager
def watching(failing=None):
    """Counts the calls into each stage. `failing` is a stage and the number of its call."""
    calls = Counter()

    def on_call(frame, _event, _argument):
        if stage := _stage_of(frame):
            calls[stage] += 1
            if (stage, calls[stage]) == failing:
                raise Injected(f"in {frame.f_code.co_qualname}")

    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield calls
    finally:
        sys.settrace(earlier)


def stages_of(job):
    with watching() as calls:
        job()
    return [(stage, number) for stage, count in calls.items() for number in sorted({1, count})]
