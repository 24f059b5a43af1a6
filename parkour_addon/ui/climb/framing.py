"""Brings climb points into view."""

from collections.abc import Sequence

from bpy.types import Context, SpaceView3D
from mathutils import Vector

from ...core.geometry import UP
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.units import metres_per_unit
from ...scene.features.editing import is_point, placement_of
from ..common.access import redraw_viewports
from ..common.selection import select_only
from ..common.viewport import find_viewport

_DISTANCE = 6.0  # metres


def show_point(context: Context, name: str, position: Sequence[float]) -> None:
    """Looks at the point from outside its wall, since any other side may hide it."""
    obj = current_view_layer().objects.get(name)
    if obj and context.mode == "OBJECT":
        select_only([obj])
    space = find_viewport(context)
    if space is None or (view := space.region_3d) is None:
        return
    view.view_location = Vector(position)
    view.view_distance = _DISTANCE / metres_per_unit(current_scene())
    redraw_viewports()
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    if obj and is_point(obj):
        view.view_location, normal = placement_of(obj)
        if (view.view_rotation @ UP).dot(normal) < 0.3:
            view.view_rotation = (normal + UP * 0.35).to_track_quat("Z", "Y")


def hide_lines_to_parents(context: Context) -> None:
    """Blender draws one from every point to its wall's origin, and they bury the level."""
    if isinstance(context.space_data, SpaceView3D):
        context.space_data.overlay.show_relationship_lines = False
