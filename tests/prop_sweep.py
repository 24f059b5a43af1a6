"""Judges Generate's rails on the seeded props: python -m tests.prop_sweep FIRST LAST"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))  # as pytest does, for `support`

import bpy

import parkour_addon
from support.seeded_props import outcomes

AT_ONCE = 100  # props in one scene
LEAST_FOUND, MOST_TAKEN = 0.95, 0.02


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int)
    parser.add_argument("last", type=int)
    options = parser.parse_args()
    parkour_addon.register()
    seeds, results = range(options.first, options.last + 1), []
    for first in range(0, len(seeds), AT_ONCE):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        results += outcomes(seeds[first : first + AT_ONCE])
    wrong = [each for each in results if not each.is_right]
    for each in wrong:
        print("WRONG", *each[:3], [rail.kind.name for rail in each.found])
    failures = Counter(each.maker for each in wrong)
    for maker, count in Counter(each.maker for each in results).items():
        print(f"{maker}: {count - failures[maker]} of {count} right")
    rails = sum(each.is_rail for each in results)
    missed = sum(each.is_rail for each in wrong)
    others, taken = len(results) - rails, len(wrong) - missed
    print(f"Found: {rails - missed} of {rails}. Taken for a rail: {taken} of {others}")
    return int(rails - missed < LEAST_FOUND * rails or taken > MOST_TAKEN * others)


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang at interpreter exit once classes are registered
