"""Judges the level check against a test player, on the seeded levels from FIRST to LAST.

Run it from the checkout: `python -m tests.verdict_sweep 0 999`. Its status is 1 after a wrong
answer, or if too many goals are close calls.
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parent))  # as pytest does, for `support`

import bpy  # noqa: F401  (mathutils can only be imported after it)

import parkour_addon
from support.judge import MOST_CLOSE_CALLS, close_call_share, judge, played


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first seed")
    parser.add_argument("last", type=int, help="the last seed, which is included")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the player's results")
    parser.add_argument("--play-only", action="store_true", help="only fill the cache")
    parser.add_argument("--thin", action="store_true", help="levels with walls and beams too")
    parser.add_argument("--walls", action="store_true", help="levels for wall runs and wall jumps")
    parser.add_argument("--rails", action="store_true", help="levels with rails of every kind")
    options = parser.parse_args()
    if options.last < options.first:
        parser.error("the last seed comes before the first. Give the lower one first.")
    if options.play_only and options.cache is None:
        parser.error("--play-only has nowhere to keep its results. Add --cache DIR.")

    parkour_addon.register()
    kind = {"is_thin": options.thin, "has_walls": options.walls, "has_rails": options.rails}
    seeds, goals = range(options.first, options.last + 1), []
    if options.play_only:
        for seed in seeds:
            level, ways = played(seed, options.cache, **kind)
            print(f"Seed {seed}: {len(ways)} of {len(level.tops)} tops reached", flush=True)
        return 0
    for seed in seeds:
        for goal in judge(seed, options.cache, **kind):
            goals.append(goal)
            if goal.faults or goal.verdict == "CLOSE_CALL":
                print("WRONG" if goal.faults else "close", goal, flush=True)
    print_totals(len(seeds), goals)
    return int(any(goal.faults for goal in goals) or close_call_share(goals) >= MOST_CLOSE_CALLS)


def print_totals(levels, goals):
    missed = Counter(goal.verdict for goal in goals if not goal.way)
    print(f"{levels} levels, {len(goals)} goals; the player reached {len(goals) - missed.total()}")
    print(f"The other {missed.total()}:", ", ".join(f"{n} {v}" for v, n in sorted(missed.items())))
    print(f"Close calls: {close_call_share(goals):.1%} of those; under {MOST_CLOSE_CALLS:.0%} pass")
    print(f"Wrong answers: {sum(bool(goal.faults) for goal in goals)} goals")
    for fault, count in Counter(fault for goal in goals for fault in goal.faults).most_common():
        print(f"  {count:5} {fault}")


if __name__ == "__main__":
    status = main()
    sys.stdout.flush()
    os._exit(status)  # Blender 4.x can hang at interpreter exit once classes are registered
