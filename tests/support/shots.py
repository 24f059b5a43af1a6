"""A chase down a street with a fence, and ways to read a shot from the evaluated armatures."""

import math

import bpy
import numpy as np
from mathutils import Quaternion, Vector

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from support.blockout import block, floor


def street(fence=16):
    """A hero at the origin and a chaser behind it, both facing along +Y."""
    floor(60)
    api.set_tag(block((-60, 60), (fence, fence + 0.1), (0, 1), "Fence"), "Fence")
    hero, chaser = (api.add_character((0, y, 0), (0, 1)) for y in (0, -5))
    hero.name, chaser.name = "Hero", "Chaser"
    return hero, chaser


def wave(rig, frames=36, name="Wave"):
    """An Action, not assigned, in which the right hand goes over the head and the knees bend."""
    bones = rig.pose.bones
    for frame, share in ((1, 0), (frames // 3, 1), (frames * 2 // 3, 1), (frames + 1, 0)):
        for side, sign in (("left", -1), ("right", 1)):
            lift = -1.2 + 2.5 * share * (side == "right")
            turn_in_the_world(rig, f"{side}_upper_arm", (0, sign, 0), lift, frame)
            turn_in_the_world(rig, f"{side}_upper_leg", (1, 0, 0), -0.9 * share * (sign > 0), frame)
    action = rig.animation_data.action
    action.name, action.use_fake_user = name, True
    rig.animation_data_clear()
    for bone in bones:
        bone.matrix_basis.identity()
    return action


def turn_in_the_world(rig, name, axis, angle, frame):
    bone = rig.pose.bones[name]
    rest = bone.bone.matrix_local.to_quaternion()
    bone.rotation_quaternion = rest.conjugated() @ Quaternion(axis, angle) @ rest
    bone.keyframe_insert("rotation_quaternion", frame=frame)


def curves_of(action):
    return curve_sets(action)[0]


def head_of(rig, bone="head"):
    return rig.matrix_world @ rig.pose.bones[bone].head


def gaze_of(rig):
    """The mannequin is modelled facing -Y."""
    bone = rig.pose.bones["head"]
    turn = bone.matrix.to_3x3() @ bone.bone.matrix_local.to_3x3().inverted()
    return rig.matrix_world.to_3x3() @ turn @ Vector((0, -1, 0))


def degrees_off(rig, point):
    return math.degrees(gaze_of(rig).angle(Vector(point) - head_of(rig)))


def each_frame(first, last, read):
    values = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        values.append(read())
    return np.array(values)


def replayed(rig, take, read):
    """`read` after each step of the take's inputs."""
    first, values = take.frames[0], []
    with api.Simulation(rig, start=(first.position, first.facing)) as sim:
        for inputs in take.inputs:
            sim.step(*inputs)
            sim.show()
            values.append(read())
    return values


def path_of(take):
    return np.array([frame.position[:] for frame in take.frames])


def speeds_of(take):
    return np.array([frame.velocity.xy.length for frame in take.frames])


def nearest_step(take, point):
    return int(np.linalg.norm(path_of(take) - point, axis=1).argmin())


def arrival(path, near=0.02):
    """The first row from which it stays this near to its last."""
    return int(np.flatnonzero(np.linalg.norm(path - path[-1], axis=1) > near)[-1]) + 1


def least_gap(first, second):
    one, other = path_of(first), path_of(second)
    steps = np.arange(max(len(one), len(other)))
    gaps = one[steps.clip(max=len(one) - 1)] - other[steps.clip(max=len(other) - 1)]
    return np.linalg.norm(gaps, axis=1).min()


def moves_in(take):
    return [name for _, name in take.moves()]
