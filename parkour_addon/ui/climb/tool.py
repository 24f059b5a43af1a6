"""The Climb tool in the toolbar: passes the mouse's events to a gesture."""

from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Event, Operator, UILayout, WorkSpaceTool
from mathutils import Matrix

from ...core.errors import ParkourError
from ...scene.data.access import current_scene
from ...scene.data.editable import edit_problem
from ..common.access import interface_scale, redraw_viewports, window_manager
from ..common.operators import Result
from ..common.polls import allowed, mode_problem
from . import gesture
from .pointing import PICK_RADIUS, Lens, Pixel, Target, target_at
from .settings import ui_settings
from .survey import Survey, current_survey, survey_of

TOOL = "parkour.climb"

_DEFAULT_TOOL = "builtin.select_box"
_NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "TIMER")


def tool_is_active(context: Context) -> bool:
    if context.mode != "OBJECT" or context.workspace is None:
        return False
    tool: Any = context.workspace.tools.from_space_view3d_mode("OBJECT")
    return bool(tool and tool.idname == TOOL)


class ToolOperator(Operator):
    @classmethod
    def poll(cls, context: Context) -> bool:
        if context.region_data is None:
            return allowed(cls, "Use the Climb tool in a 3D Viewport")
        return allowed(cls, mode_problem(context, "OBJECT") or edit_problem(current_scene()))


class PARKOUR_OT_climb_hover(ToolOperator):
    """Show where a click would put a climb point"""

    bl_idname = "parkour.climb_hover"
    bl_label = "Preview Climb Point"
    bl_options = {"INTERNAL"}

    seen_at: ClassVar[tuple[int, int] | None] = None  # the mouse, while there is a preview

    def invoke(self, context: Context, event: Event) -> Result:
        survey = current_survey()
        target = target_at(survey, _lens(context, survey), _pixel(event))
        _show(context, survey, gesture.hover_preview(survey, target, _options()))
        PARKOUR_OT_climb_hover.seen_at = (event.mouse_x, event.mouse_y) if target else None
        return {"PASS_THROUGH"}


class PARKOUR_OT_climb_leave(Operator):
    """Hide the preview when the mouse leaves the viewport, which tells the tool nothing"""

    bl_idname = "parkour.climb_leave"
    bl_label = "End Climb Preview"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return PARKOUR_OT_climb_hover.seen_at is not None

    def invoke(self, context: Context, event: Event) -> Result:
        if PARKOUR_OT_climb_hover.seen_at != (event.mouse_x, event.mouse_y):
            PARKOUR_OT_climb_hover.seen_at = None
            survey_of(context.scene, context.view_layer).show_preview([], None)
            redraw_viewports()
        return {"PASS_THROUGH"}


class PARKOUR_OT_climb_draw(ToolOperator):
    """Click a ledge to place a climb point. Drag from one point to another to link them"""

    bl_idname = "parkour.climb_draw"
    bl_label = "Place or Link Climb Points"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        extend: bool
    else:
        extend: BoolProperty(
            name="Extend", description="Keep what is selected", options={"SKIP_SAVE"}
        )

    def invoke(self, context: Context, event: Event) -> Result:
        survey = current_survey()
        start = target_at(survey, _lens(context, survey), _pixel(event))
        if start is None:
            return {"PASS_THROUGH"}
        self._start, self._pressed_at = start, _pixel(event)
        assert context.window_manager and context.workspace
        context.workspace.status_text_set("Release on a point or a ledge to link   |   Esc: Cancel")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if event.type.startswith(_NAVIGATION):
            return {"PASS_THROUGH"}
        if event.type in ("ESC", "RIGHTMOUSE", "WINDOW_DEACTIVATE"):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self.cancel(context)
            return self._finish(self._end(context, event))
        if event.type == "MOUSEMOVE":
            survey = current_survey()
            origin, direction = _lens(context, survey).ray(_pixel(event))
            loose_end = origin + direction * (self._start.point.position - origin).dot(direction)
            end = self._end(context, event)
            preview = gesture.drag_preview(survey, self._start, end, loose_end, _options())
            _show(context, survey, preview)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        _show(context, current_survey(), gesture.GesturePreview([]))
        if context.workspace:
            context.workspace.status_text_set(None)

    def _end(self, context: Context, event: Event) -> Target | None:
        survey, pixel = current_survey(), _pixel(event)
        lens = _lens(context, survey)
        travel = max(abs(now - then) for now, then in zip(pixel, self._pressed_at, strict=True))
        return self._start if travel < lens.pick_radius / 2 else target_at(survey, lens, pixel)

    def _finish(self, end: Target | None) -> Result:
        survey = current_survey()
        if end is None:
            return {"CANCELLED"}
        try:
            if gesture.is_click(survey, self._start, end):
                gesture.click(survey, self._start, _options(), self.extend)
            elif refusal := gesture.drag(survey, self._start, end, _options()):
                self.report({"WARNING"}, f"Linked, but it cannot be climbed yet. {refusal}")
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        survey.forget_network()
        return {"FINISHED"}


class ClimbTool(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = TOOL
    bl_label = "Climb"
    bl_description = "Click a ledge to place a climb point.\nDrag between points to link them"
    bl_icon = "ops.gpencil.primitive_polyline"
    bl_cursor = "CROSSHAIR"
    bl_keymap = (
        ("parkour.climb_draw", {"type": "LEFTMOUSE", "value": "PRESS"}, None),
        (
            "parkour.climb_draw",
            {"type": "LEFTMOUSE", "value": "PRESS", "shift": True},
            {"properties": [("extend", True)]},
        ),
        ("parkour.climb_hover", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
    )

    @staticmethod
    def draw_settings(context: Context, layout: UILayout, tool: Any) -> None:
        settings = ui_settings()
        layout.label(text="Link:")
        layout.row().prop(settings, "kind", expand=True)
        layout.prop(settings, "two_way")
        layout.prop(settings, "auto_mount")


def _options() -> gesture.Options:
    settings = ui_settings()
    return gesture.Options(settings.kind, settings.two_way, settings.auto_mount)


def _pixel(event: Event) -> Pixel:
    return event.mouse_region_x, event.mouse_region_y


def _lens(context: Context, survey: Survey) -> Lens:
    region, view = context.region, context.region_data
    assert region and view
    to_clip = view.perspective_matrix @ Matrix.Scale(1.0 / survey.metres_per_unit, 4)
    return Lens(to_clip, (region.width, region.height), PICK_RADIUS * interface_scale())


def _show(context: Context, survey: Survey, preview: gesture.GesturePreview) -> None:
    if preview.layers or survey.preview.picture.layers:
        survey.show_preview(*preview)
        if context.area:
            context.area.tag_redraw()


def _put_down() -> None:
    """A workspace would go on naming the tool, and have no working left button."""
    for window in window_manager().windows:
        with bpy.context.temp_override(window=window):
            if not bpy.app.background and tool_is_active(bpy.context):
                bpy.ops.wm.tool_set_by_id(name=_DEFAULT_TOOL, space_type="VIEW_3D")
    for workspace in bpy.data.workspaces:  # These set up their tool when they are next shown.
        tool: Any = workspace.tools.from_space_view3d_mode("OBJECT")
        if tool and tool.idname == TOOL:
            tool.idname = _DEFAULT_TOOL


def register() -> None:
    bpy.utils.register_tool(ClimbTool, separator=True)
    if keys := window_manager().keyconfigs.addon:
        keymap = keys.keymaps.new(name="Window")
        keymap.keymap_items.new("parkour.climb_leave", "MOUSEMOVE", "ANY", any=True)


def unregister() -> None:
    _put_down()
    bpy.utils.unregister_tool(ClimbTool)
    keys = window_manager().keyconfigs.addon
    keymap = keys and keys.keymaps.get("Window")
    if keymap and (item := keymap.keymap_items.get("parkour.climb_leave")):
        keymap.keymap_items.remove(item)


CLASSES = (PARKOUR_OT_climb_hover, PARKOUR_OT_climb_leave, PARKOUR_OT_climb_draw)
