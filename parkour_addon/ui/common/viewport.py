"""Finds a 3D Viewport, and what the mouse points at in it."""

from typing import NamedTuple

import bpy
from bpy.types import Area, Context, Object, Region, RegionView3D, SpaceView3D
from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector

from .access import redraw_viewports
from .active import select_only

Pixel = tuple[int, int]  # in a window


class Ray(NamedTuple):
    origin: Vector
    direction: Vector


def view_at(area: Area, pixel: Pixel) -> Region | None:
    """The view under a pixel, unless a panel or a header floats over it there."""
    regions = [region for region in area.regions if _holds(region, pixel)]
    return regions[0] if regions and all(each.type == "WINDOW" for each in regions) else None


def ray_at(area: Area, pixel: Pixel) -> Ray | None:
    region = view_at(area, pixel)
    if region is None:
        return None
    view: RegionView3D = region.data  # type: ignore[assignment]
    place = (pixel[0] - region.x, pixel[1] - region.y)
    return Ray(
        region_2d_to_origin_3d(region, view, place), region_2d_to_vector_3d(region, view, place)
    )


def _holds(region: Region, pixel: Pixel) -> bool:
    is_shown = region.width > 1 and region.height > 1
    across, up = pixel[0] - region.x, pixel[1] - region.y
    return is_shown and 0 <= across < region.width and 0 <= up < region.height


def shows_overlays() -> bool:
    """Whether the viewport that is being drawn has Show Overlays on."""
    space = bpy.context.space_data
    return isinstance(space, SpaceView3D) and space.overlay.show_overlays


def find_viewport(context: Context) -> SpaceView3D | None:
    """The 3D Viewport that the user is in, else the window's largest."""
    if isinstance(context.space_data, SpaceView3D):
        return context.space_data
    areas = context.window.screen.areas if context.window else ()
    largest_first = sorted(areas, key=lambda area: -area.width * area.height)
    spaces = (area.spaces.active for area in largest_first)
    return next((space for space in spaces if isinstance(space, SpaceView3D)), None)


def view_to_frame(context: Context, subject: Object | None) -> RegionView3D | None:
    """Selects the subject, and gives the view that the caller should turn to it."""
    if subject and context.mode == "OBJECT":
        select_only([subject])
    redraw_viewports()
    space = find_viewport(context)
    return space.region_3d if space else None
