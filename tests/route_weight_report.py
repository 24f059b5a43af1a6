"""Prints the limits that routed runs break, by motion, or the centre of mass in some frames."""

import argparse
import os
import sys
from pathlib import Path

import bpy

import parkour_addon
from support import routed_runs, weight
from support.motion_limits import LIMITS
from weight_report import trace


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("level", choices=("demo", "rooftops", "district"))
    parser.add_argument("routes", nargs="*", help='parts of names in the district, as "to tower"')
    parser.add_argument("--model", default="mannequin", help="or mixamo, or unreal")
    parser.add_argument("--trace", action="store_true", help="position, velocity, acceleration")
    options = parser.parse_args()
    parkour_addon.register()
    bpy.data.batch_remove(bpy.data.objects)
    data = Path(os.environ.get("PARKOUR_TEST_DATA", ""))
    rig, parts = routed_runs.runner(data, options.model), options.routes or [""]
    if options.level == "district":
        runs = routed_runs.over_the_district(rig, data, lambda name: any(p in name for p in parts))
    else:
        runs = [(options.level, routed_runs.over_a_course(rig, options.level))]
    for name, recording in runs:
        print(f"{name}: limited on {weight.limited_share([recording]):.1%} of the frames")
        slack = 1 if options.model == "mannequin" else 2
        broken = recording.broken_by_motion((*LIMITS, *weight.WEIGHT), slack)
        for (limit, motion), (value, index, part) in sorted(broken.items(), key=lambda e: e[1][1]):
            print(f"  frame {index:4}  {motion:28} {limit:12} {value:7.3f}  {part}", flush=True)
        if options.trace:
            trace(recording)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # bpy can hang on the way out
