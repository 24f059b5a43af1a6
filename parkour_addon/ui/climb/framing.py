"""Brings climb points into view."""

from collections.abc import Sequence

from bpy.types import Context, SpaceView3D
from mathutils import Vector

from ...core.geometry import UP
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.units import metres_per_unit
from ...scene.features.placement import placement_of
from ...scene.features.properties import is_point
from ..common.viewport import view_to_frame

_DISTANCE = 6.0  # metres
_GLANCING = 0.3  # the cosine of the angle to the wall's normal beyond which the view is turned
_SLOPE = 0.35  # of the turned view, which looks down a little so that the top shows


def show_point(context: Context, name: str, position: Sequence[float]) -> None:
    """Looks at the point from outside its wall, since any other side may hide it."""
    obj = current_view_layer().objects.get(name)
    if (view := view_to_frame(context, obj)) is None:
        return
    view.view_location = Vector(position)
    view.view_distance = _DISTANCE / metres_per_unit(current_scene())
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    if obj and is_point(obj):
        view.view_location, normal = placement_of(obj)
        if (view.view_rotation @ UP).dot(normal) < _GLANCING:
            view.view_rotation = (normal + UP * _SLOPE).to_track_quat("Z", "Y")


def hide_lines_to_parents(context: Context) -> None:
    """Blender draws one from every point to its wall's origin, and they bury the level."""
    if isinstance(context.space_data, SpaceView3D):
        context.space_data.overlay.show_relationship_lines = False
