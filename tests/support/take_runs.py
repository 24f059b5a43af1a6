"""A short run with a vault and a turn, and the means to compare what becomes of it."""

import bpy
import numpy as np

from parkour_addon import api
from parkour_addon.scene.data.curves import curve_sets
from support.scene_parts import rig_state


def controls(sim, step):
    """The fence is at y = 3."""
    return {"move": (0, 1), "look": (3 * (step > 90), 0), "jump": 1.9 < sim.frame.position.y < 3}


def record(rig, steps=120):
    with api.Simulation(rig) as sim:
        for step in range(steps):
            sim.step(**controls(sim, step))
    return sim.take()


def record_shown(rig, steps=120):
    """The take, and the ends of the evaluated bones at the start and after each step."""
    with api.Simulation(rig) as sim:
        sim.show()
        shown = [bone_ends(rig)]
        for step in range(steps):
            sim.step(**controls(sim, step))
            sim.show()
            shown.append(bone_ends(rig))
    return sim.take(), np.array(shown)


def bone_ends(rig):
    """The head and tail of each deforming bone, in the world."""
    evaluated = rig.evaluated_get(bpy.context.evaluated_depsgraph_get())
    world, bones = evaluated.matrix_world, evaluated.pose.bones
    return np.array(
        [[(world @ b.head)[:], (world @ b.tail)[:]] for b in bones if b.bone.use_deform]
    )


def played(rig, action):
    """`bone_ends` on each frame of the assigned Action."""
    first, last = map(round, action.frame_range)
    ends = []
    for frame in range(first, last + 1):
        bpy.context.scene.frame_set(frame)
        ends.append(bone_ends(rig))
    return np.array(ends)


def furthest(first, second):
    return np.linalg.norm(first - second, axis=-1).max()


def key_count(action):
    return sum(len(curve.keyframe_points) for curves in curve_sets(action) for curve in curves)


def file_state(rig):
    scene, animation = bpy.context.scene, rig.animation_data
    kinds = ("objects", "cameras", "actions", "scenes", "texts", "armatures")
    return [
        rig_state(rig),
        [[(each.name, each.users) for each in getattr(bpy.data, kind)] for kind in kinds],
        (scene.camera, scene.frame_current, scene.frame_end, len(scene.timeline_markers)),
        animation and (animation.action_blend_type, [t.is_solo for t in animation.nla_tracks]),
    ]
