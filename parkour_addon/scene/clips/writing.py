"""Keys a clip into a new Action on a character's bones. The object itself is not keyed."""

import math
from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Quaternion

from ...core.animation.clip import Clip
from ...core.animation.pose import Pose
from ...core.geometry import FORWARD, ZERO
from ...core.sim.frame import Frame, View
from ..data import curves, fields
from ..data.curves import add_curves
from ..data.rollback import removed_on_error
from ..rig.pose_writer import solver_for
from ..rig.rest_pose import RestPose
from .properties import clip_properties

_FIRST_FRAME = 1.0


def write_clip(
    clip: Clip, rig: bpy.types.Object, rest: RestPose, scene_rate: float, key_rate: float
) -> bpy.types.Action:
    """It lasts as long at `scene_rate` as the clip does, with `key_rate` keys to a second."""
    count = max(1, math.ceil(clip.duration * key_rate - 1e-3))
    times = [*(index / key_rate for index in range(count)), clip.duration]
    solver = solver_for(rig, rest)
    rows = [solver.solve(_at_the_origin(clip.sample(time), rest)) for time in times]
    frames = [_FIRST_FRAME + time * scene_rate for time in times]

    with removed_on_error(bpy.data.actions.new(clip.name)) as action:
        holder = curves.new_curve_holder(action, rig)
        keys: dict[object, Sequence[Sequence[float]]]
        keys = dict(zip(solver.channels, zip(*rows, strict=True), strict=True))
        keys |= {channel: [constant] for channel, constant in solver.constants.items()}
        for channel in (*solver.channels, *solver.constants):
            if channel.bone is not None:
                add_curves(holder, channel, frames, np.array(keys[channel], dtype=np.float32))
        action.use_fake_user = True
        fields.stamp(clip_properties(action))
    return action


def _at_the_origin(pose: Pose, rest: RestPose) -> Frame:
    pose = pose._replace(hips=pose.hips / rest.metres_per_unit)
    view = View(ZERO, Quaternion(), 0.0)
    return Frame("ACTION", None, ZERO, FORWARD.xy, ZERO, (), (), None, view, pose)
