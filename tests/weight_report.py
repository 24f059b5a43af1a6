"""Prints the worst weight of each move across its band, or the centre of mass in every frame."""

import argparse
import os
import sys
from pathlib import Path

import bpy
import numpy as np

import parkour_addon
from parkour_addon import api
from support import weight
from support.motion_limits import LIMITS
from support.move_scenes import CASES, MOVES, record_move
from support.rigs import set_up_without_skin


def trace(recording):
    path, speeds = weight.centres(recording), weight.velocities(recording)
    changes = {index: change for index, change, _ in weight.accelerations(recording)}
    for index, frame in enumerate(recording.frames[:-1]):
        rows = (path[index], speeds[index], changes.get(index, np.zeros(3)))
        numbers = " | ".join(" ".join(f"{value:6.2f}" for value in row) for row in rows)
        held = " ".join(contact.limb for contact in frame.contacts)
        touch = held or ("touches" if weight.touches(recording, index) else "")
        limited = f" limited: {recording.limited[index][:3]}" if recording.limited[index] else ""
        print(f"{index:3} {frame.action or frame.mode:12} {numbers} {touch}{limited}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="MOVE")
    parser.add_argument("--trace", action="store_true", help="position, velocity, acceleration")
    parser.add_argument("--share", type=float, help="only this place in the band, from 0 to 1")
    parser.add_argument("--mirrored", action="store_true", help="with --share")
    parser.add_argument("--model", default="mannequin", help="or mixamo, or unreal")
    options = parser.parse_args()
    parkour_addon.register()
    bpy.data.batch_remove(bpy.data.objects)
    data, is_own = Path(os.environ.get("PARKOUR_TEST_DATA", "")), options.model == "mannequin"
    rig = api.add_character() if is_own else set_up_without_skin(data, options.model)
    for name in options.names or MOVES:
        for case in CASES if options.share is None else [(options.share, options.mirrored)]:
            recording, level = record_move(rig, name, *case, inertia=True)
            broken = recording.broken((*LIMITS, *weight.WEIGHT), slack=1 if is_own else 2)
            limited = {index: joints[0] for index, joints in enumerate(recording.limited) if joints}
            print(name, *case, broken or "", f"limited: {limited}" if limited else "", flush=True)
            if options.trace:
                trace(recording)
            bpy.data.batch_remove(level)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # bpy can hang on the way out
