"""Play From Here and Resume: Play, from somewhere else than where the character stands."""

from bpy.types import Context, Event

from ...core.errors import ParkourError
from ...scene.data.access import present
from ...scene.run.simulation import StartPlace
from ..common.access import hide_prompt, show_prompt
from ..common.active import rig_of
from ..common.operators import (
    NAVIGATION,
    Command,
    ModalOperator,
    Result,
    a_character,
    call_operator,
    in_viewport,
)
from ..common.viewport import ray_at, view_at
from .operators import PARKOUR_OT_play
from .starts import last_stop, start_along

_PROMPT = "Click: Play From This Ground  |  Esc: Cancel"


def _play(start: StartPlace) -> None:
    call_operator("play", "INVOKE_DEFAULT", location=start.position, facing=start.facing)


def _a_run_to_resume(context: Context) -> str | None:
    rig = rig_of(context)
    return None if last_stop(rig) else f"{rig.name} has no run to resume. Press Play first"


class PARKOUR_OT_play_from_here(ModalOperator):
    """Play from the ground under the mouse, or from the ground that you click next. \
The character keeps its place in the scene"""

    bl_label = "Play From Here"
    needs = [in_viewport, a_character, *PARKOUR_OT_play.needs]

    def begin(self, context: Context, event: Event) -> Result | None:
        # From a button or a menu, the mouse is not yet pointing at anything.
        is_shortcut = event.value == "PRESS" and event.type not in ("LEFTMOUSE", "RET")
        if is_shortcut and view_at(present(context.area), (event.mouse_x, event.mouse_y)):
            start = self._pick(context, event)
            return self.attempt(_play, start) if start else {"CANCELLED"}
        show_prompt(context.window, _PROMPT, "CROSSHAIR")
        return None

    def modal(self, context: Context, event: Event) -> Result:
        if event.type.startswith((*NAVIGATION, "MOUSEROTATE", "TIMER")):
            return {"PASS_THROUGH"}
        if event.value != "PRESS":
            return {"RUNNING_MODAL"}
        if event.type in ("ESC", "RIGHTMOUSE") or not self.poll(context):
            self.cancel(context)
            return {"CANCELLED"}
        if event.type == "LEFTMOUSE" and (start := self._pick(context, event)):
            self.cancel(context)
            return self.attempt(_play, start)
        return {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        hide_prompt(context.window)

    def _pick(self, context: Context, event: Event) -> StartPlace | None:
        area, pixel = present(context.area), (event.mouse_x, event.mouse_y)
        region, ray = view_at(area, pixel), ray_at(area, pixel)
        if region is None or region.data is None or ray is None:
            return None
        try:
            return start_along(rig_of(context), ray, region.data)
        except ParkourError as error:
            self.report({"WARNING"}, str(error))
            return None


class PARKOUR_OT_resume(Command):
    """Play from the ground where the last run stopped. \
The character keeps its place in the scene"""

    bl_label = "Resume"
    needs = [a_character, _a_run_to_resume, *PARKOUR_OT_play.needs]

    def run(self, context: Context) -> None:
        _play(present(last_stop(rig_of(context))))
