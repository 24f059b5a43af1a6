"""Baking a minute of play on 65 bones, against the same keys made with `keyframe_insert`."""

from dataclasses import replace

import bpy

from benchmarks._measuring import (
    FRESH_REPEATS,
    Figure,
    at_most,
    no_target,
    repeated,
    timed,
    times_row,
)
from parkour_addon import api
from parkour_addon.scene.courses.building import add_course, course_waypoints
from parkour_addon.scene.courses.demo import run_course
from parkour_addon.scene.data.curves import curve_sets
from parkour_addon.scene.rig.compiling import compile_rig
from parkour_addon.scene.rig.pose_writer import BoneSolver, PoseWriter
from parkour_addon.scene.takes.store import keep_take, read_take

SECONDS, RATE, BONES = 60, 60, 65
BASELINE_PART = 60


def add_rig():
    """The mannequin, with a bone added at the end of each finger, as Mixamo's rigs have."""
    rig = bpy.context.view_layer.objects.active = api.add_character()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    for leaf in [bone for bone in bones if not bone.children][: BONES - len(bones)]:
        end = bones.new(f"{leaf.name}_end")
        end.head, end.tail, end.parent = leaf.tail, leaf.tail + leaf.vector / 2, leaf
    bpy.ops.object.mode_set(mode="OBJECT")
    assert len(rig.data.bones) == BONES
    return rig


def record(rig, seconds=SECONDS):
    """The demo's run, and then circles until the time is up."""
    inputs = run_course(rig, course_waypoints()).inputs[: seconds * 60]
    with api.Simulation(rig) as simulation:
        for held in inputs:
            simulation.step(**held._asdict())
        for _ in range(seconds * 60 - len(inputs)):
            simulation.step(move=(0, 1), look=(4, 0))
    return simulation.take()


def insert_keys(rig, take, frames):
    """The usual way: pose, then key each property that changes. It makes the same keys."""
    solver = BoneSolver(rig, compile_rig(rig, bpy.context.scene))
    writer = PoseWriter(rig, solver)
    keyed = [(rig.pose.bones[e.bone] if e.bone else rig, e.name) for e in solver.channels]
    for frame in frames:
        writer.write(take.frame_at(frame / RATE))
        for owner, name in keyed:
            owner.keyframe_insert(name, frame=1 + frame)


def baseline_seconds(rig, take):
    """An insert slows steadily as its curve grows, so the middle frames have the average cost."""
    count = SECONDS * RATE // BASELINE_PART
    first = (SECONDS * RATE - count) // 2
    api.bake(rig, replace(take, frames=take.frames[:first]))
    return timed(insert_keys, rig, take, range(first, first + count))[0] * BASELINE_PART


def keys_in(action):
    return sum(len(curve.keyframe_points) for curves in curve_sets(action) for curve in curves)


def run():
    add_course()
    bpy.context.scene.render.fps = RATE
    rig = add_rig()
    take = record(rig)
    baseline = Figure([baseline_seconds(rig, take) for _ in range(FRESH_REPEATS)], "s")
    baking, full = repeated(api.bake, rig, take)
    keys = keys_in(full)
    keeping, kept = repeated(keep_take, rig, take, "Take")
    reading, _ = repeated(read_take, kept)
    size = len(kept.recording["parkour_take"]) / 1e6
    inserting = f"keyframe_insert (the middle 1/{BASELINE_PART}, scaled up)"
    return [
        at_most(f"Baking {SECONDS} s at {RATE} fps on {BONES} bones, {keys:,} keys", baking, 2),
        times_row("The same bake, against the usual way", baking, inserting, baseline, 1 / 20),
        no_target(f"Keeping that take, in {size:.2f} MB", keeping),
        no_target("Reading it", reading),
    ]
