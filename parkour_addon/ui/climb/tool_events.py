"""What the Climb tool's operators share: the mouse's ray, and showing a preview."""

from bpy.types import Context, Event
from mathutils import Matrix

from ..common.access import hide_prompt, interface_scale
from ..common.operators import (
    NAVIGATION,
    ModalOperator,
    ParkourOperator,
    Result,
    editable_scene,
    need,
    object_mode,
)
from ..common.viewport import Ray
from .pointing import PICK_RADIUS, Lens, Pixel
from .survey import NOTHING, Drawing, Survey, current_survey


class ToolOperator(ParkourOperator):
    needs = [
        need(lambda context: context.region_data, "Use the Climb tool in a 3D Viewport"),
        object_mode,
        editable_scene,
    ]


class GestureOperator(ToolOperator, ModalOperator):
    """Lasts from a press of the mouse button until the gesture is finished or given up."""

    bl_options = {"UNDO", "INTERNAL"}

    def follow(self, context: Context, event: Event) -> Result:
        raise NotImplementedError

    def modal(self, context: Context, event: Event) -> Result:
        if event.type.startswith((*NAVIGATION, "TIMER")):
            return {"PASS_THROUGH"}
        if event.type in ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"):
            self.cancel(context)
            return {"CANCELLED"}
        return self.follow(context, event)

    def cancel(self, context: Context) -> None:
        show_preview(context, current_survey(), NOTHING)
        hide_prompt(context.window)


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
