"""The Climb tool in the toolbar: passes the mouse's events to a gesture."""

from typing import Any

import bpy
from bpy.types import Context, Event, UILayout, WorkSpaceTool

from ...scene.data.caches import caches
from ..common import props
from ..common.access import (
    redraw_viewports,
    show_prompt,
    window_manager,
)
from ..common.hooks import Hooks
from ..common.operators import (
    ParkourOperator,
    Result,
    need,
)
from . import gesture, rail_tool
from .pointing import Target, target_at
from .settings import drawn_rail_kind, ui_settings
from .survey import NOTHING, current_survey, survey_of
from .tool_events import GestureOperator, ToolOperator, lens_of, mouse_ray, pixel_of, show_preview

TOOL = "parkour.climb"

_DEFAULT_TOOL = "builtin.select_box"


def tool_is_active(context: Context) -> bool:
    if context.mode != "OBJECT" or context.workspace is None:
        return False
    tool: Any = context.workspace.tools.from_space_view3d_mode("OBJECT")
    return bool(tool and tool.idname == TOOL)


class Hover:
    pixel: tuple[int, int] | None = None  # of the mouse in its window, while there is a preview


class PARKOUR_OT_climb_hover(ToolOperator):
    """Show where a click would put a climb point, or the end of a rail"""

    bl_label = "Preview Climb Point"
    bl_options = {"INTERNAL"}

    def invoke(self, context: Context, event: Event) -> Result:
        survey = current_survey()
        if kind := drawn_rail_kind():
            preview = rail_tool.hover_preview(survey, mouse_ray(context, survey, event), kind)
        else:
            target = target_at(survey, lens_of(context, survey), pixel_of(event))
            preview = gesture.hover_preview(survey, target)
        show_preview(context, survey, preview)
        caches.of(Hover).pixel = None if preview is NOTHING else (event.mouse_x, event.mouse_y)
        return {"PASS_THROUGH"}


class PARKOUR_OT_climb_leave(ParkourOperator):
    """Hide the preview when the mouse leaves the viewport, which tells the tool nothing"""

    bl_label = "End Climb Preview"
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return caches.of(Hover).pixel is not None

    def invoke(self, context: Context, event: Event) -> Result:
        if caches.of(Hover).pixel != (event.mouse_x, event.mouse_y):
            caches.of(Hover).pixel = None
            survey_of(context.scene, context.view_layer).preview = NOTHING
            redraw_viewports()
        return {"PASS_THROUGH"}


class PARKOUR_OT_climb_draw(GestureOperator):
    """Click a ledge to place a climb point. Drag from one point to another to link them"""

    bl_label = "Place or Link Climb Points"
    needs = [*ToolOperator.needs, need(lambda _: not drawn_rail_kind(), "Set Add to Climb Points")]

    extend: bool = props.switch("Extend", "Keep what is selected", options={"SKIP_SAVE"})

    def begin(self, context: Context, event: Event) -> Result | None:
        survey = current_survey()
        start = target_at(survey, lens_of(context, survey), pixel_of(event))
        if start is None:
            return {"PASS_THROUGH"}
        self._start, self._pressed_at = start, pixel_of(event)
        show_prompt(context.window, "Release on a point or a ledge to link   |   Esc: Cancel")
        return None

    def follow(self, context: Context, event: Event) -> Result:
        if event.type == "LEFTMOUSE" and event.value == "RELEASE":
            self.cancel(context)
            end = self._end(context, event)
            return self.attempt(self._finish, end) if end else {"CANCELLED"}
        if event.type == "MOUSEMOVE":
            survey = current_survey()
            origin, direction = lens_of(context, survey).ray(pixel_of(event))
            loose_end = origin + direction * (self._start.point.position - origin).dot(direction)
            end = self._end(context, event)
            show_preview(context, survey, gesture.drag_preview(survey, self._start, end, loose_end))
        return {"RUNNING_MODAL"}

    def _end(self, context: Context, event: Event) -> Target | None:
        survey, pixel = current_survey(), pixel_of(event)
        lens = lens_of(context, survey)
        travel = max(abs(now - then) for now, then in zip(pixel, self._pressed_at, strict=True))
        return self._start if travel < lens.pick_radius / 2 else target_at(survey, lens, pixel)

    def _finish(self, end: Target) -> None:
        survey = current_survey()
        if gesture.is_click(survey, self._start, end):
            gesture.click(survey, self._start, self.extend)
        elif refusal := gesture.drag(survey, self._start, end):
            self.report({"WARNING"}, f"Linked, but it cannot be climbed yet. {refusal}")
        survey.forget_network()


class ClimbTool(WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = TOOL
    bl_label = "Climb"
    bl_description = (
        "Click a ledge to place a climb point.\nDrag between points to link them.\n"
        "Or choose a kind of rail, and click its two ends"
    )
    bl_icon = "ops.gpencil.primitive_polyline"
    bl_cursor = "CROSSHAIR"
    bl_keymap = (
        ("parkour.climb_draw_rail", {"type": "LEFTMOUSE", "value": "PRESS"}, None),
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
        layout.prop(settings, "draws")
        if drawn_rail_kind():
            return
        layout.label(text="Link:")
        layout.row().prop(settings, "kind", expand=True)
        layout.prop(settings, "two_way")
        layout.prop(settings, "auto_mount")


def _put_down() -> None:
    """Changes to Select Box. A workspace that kept a removed tool would ignore left clicks."""
    for window in window_manager().windows:
        with bpy.context.temp_override(window=window):
            if not bpy.app.background and tool_is_active(bpy.context):
                bpy.ops.wm.tool_set_by_id(name=_DEFAULT_TOOL, space_type="VIEW_3D")
    for workspace in bpy.data.workspaces:  # These set up their tool when they are next shown.
        tool: Any = workspace.tools.from_space_view3d_mode("OBJECT")
        if tool and tool.idname == TOOL:
            tool.idname = _DEFAULT_TOOL


def register(hooks: Hooks) -> None:
    bpy.utils.register_tool(ClimbTool, separator=True)
    hooks.undo.callback(bpy.utils.unregister_tool, ClimbTool)
    hooks.undo.callback(_put_down)
    hooks.shortcut(
        "Window", "EMPTY", "parkour.climb_leave", type="MOUSEMOVE", value="ANY", any=True
    )
