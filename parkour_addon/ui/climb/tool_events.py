"""What the Climb tool's operators share: the mouse's ray, and showing a preview."""

from bpy.types import Context, Event
from mathutils import Matrix

from ..common.access import interface_scale
from ..common.operators import ParkourOperator, editable_scene, need, object_mode
from ..common.viewport import Ray
from .pointing import PICK_RADIUS, Lens, Pixel
from .survey import Drawing, Survey


class ToolOperator(ParkourOperator):
    needs = [
        need(lambda context: context.region_data, "Use the Climb tool in a 3D Viewport"),
        object_mode,
        editable_scene,
    ]


def pixel_of(event: Event) -> Pixel:
    return event.mouse_region_x, event.mouse_region_y


def lens_of(context: Context, survey: Survey) -> Lens:
    region, view = context.region, context.region_data
    assert region and view
    to_clip = view.perspective_matrix @ Matrix.Scale(1.0 / survey.metres_per_unit, 4)
    return Lens(to_clip, (region.width, region.height), PICK_RADIUS * interface_scale())


def mouse_ray(context: Context, survey: Survey, event: Event) -> Ray:
    return lens_of(context, survey).ray(pixel_of(event))


def show_preview(context: Context, survey: Survey, preview: Drawing) -> None:
    if preview.picture.layers or survey.preview.picture.layers:
        survey.preview = preview
        if context.area:
            context.area.tag_redraw()
