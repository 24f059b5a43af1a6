"""The core works in metres and seconds; Blender works in its own units and in frames."""

from dataclasses import replace

import bpy

from ...core.sim.frame import Frame
from ...core.sim.inputs import Inputs


def metres_per_unit(scene: bpy.types.Scene) -> float:
    units = scene.unit_settings
    return 1.0 if units.system == "NONE" else units.scale_length


def frames_per_second(scene: bpy.types.Scene) -> float:
    return scene.render.fps / scene.render.fps_base


def scaled_inputs(inputs: Inputs, scale: float) -> Inputs:
    """The same inputs with their points multiplied."""

    def scaled(point: tuple[float, float, float] | None) -> tuple[float, float, float] | None:
        return point and (point[0] * scale, point[1] * scale, point[2] * scale)

    return inputs._replace(goal=scaled(inputs.goal), gaze=scaled(inputs.gaze))


def scaled_frame(frame: Frame, scale: float) -> Frame:
    """The same frame with every length multiplied."""
    if scale == 1.0:
        return frame
    view = frame.view
    return replace(
        frame,
        position=frame.position * scale,
        velocity=frame.velocity * scale,
        contacts=tuple(each._replace(target=each.target * scale) for each in frame.contacts),
        swings=tuple(each._replace(anchor=each.anchor * scale) for each in frame.swings),
        view=view._replace(focus=view.focus * scale, distance=view.distance * scale),
        pose=frame.pose._replace(hips=frame.pose.hips * scale),
    )
