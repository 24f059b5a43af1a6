"""`parkour.play`: passes a window's events to a PlaySession."""

import time
import traceback
from typing import ClassVar

import bpy
from bpy.types import Action, Context, Event, Operator, Scene

from ...core.character.inputs import STEP
from ...core.errors import ParkourError
from ...scene.access import current_scene
from ...scene.characters import find_character
from ..access import parkour_operators, window_manager
from ..polls import allowed, mode_problem
from ..results import Result
from ..rig_operators import should_offer_setup
from ..window_settings import window_settings
from .bindings import Control, control_for
from .session import PlaySession
from .viewport import find_viewport
from .window import take_over_window


class PARKOUR_OT_play(Operator):
    """Run the character through the level with the keyboard and mouse"""

    bl_idname = "parkour.play"
    bl_label = "Play"
    bl_options = {"UNDO", "BLOCKING", "GRAB_CURSOR"}

    # Set for as long as Blender runs the operator, which is until the event after the run closes.
    is_running: ClassVar[bool] = False

    @classmethod
    def poll(cls, context: Context) -> bool:
        if cls.is_running:
            return allowed(cls, "Play is already running. Leave it first")
        if not bpy.app.background and find_viewport(context) is None:
            return allowed(cls, "Open a 3D Viewport to play in")
        return allowed(cls, mode_problem(context, "OBJECT", "POSE"))

    def execute(self, context: Context) -> Result:
        if bpy.app.background:
            message = "Play needs a window, and Blender is running in the background. "
            self.report({"ERROR"}, message + "Scripts drive the character with api.Simulation")
        else:
            parkour_operators.play("INVOKE_DEFAULT")
        return {"CANCELLED"}  # Finishing would store the played pose as an undo step.

    def invoke(self, context: Context, event: Event) -> Result:
        if should_offer_setup(context):
            parkour_operators.offer_setup("INVOKE_DEFAULT")
            return {"CANCELLED"}
        rig = find_character(context)
        if rig is None:
            return self._offer_character()
        window, space = context.window, find_viewport(context)
        assert window and space
        if window.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        try:
            self._session = PlaySession(rig, space)
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self._mouse: tuple[int, int] | None = None
        # Twice a step, so that no step waits long for its turn.
        self._timer = window_manager().event_timer_add(STEP / 2, window=window)
        PARKOUR_OT_play.is_running = True
        try:
            take_over_window(window, event, self._session)
        except Exception as error:
            return self._fail(context, error)
        if not self._session.viewport.can_see(rig):
            self.report({"WARNING"}, f"{rig.name} is hidden here. Unhide it, or leave Local View")
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        try:
            result = self._handle(event)
        except Exception as error:
            return self._fail(context, error)
        if result & {"FINISHED", "CANCELLED"}:
            self.cancel(context)
        return result

    def cancel(self, context: Context) -> None:
        """The way out. Blender calls it too, when a file is loaded or the window closes."""
        PARKOUR_OT_play.is_running = False
        window_manager().event_timer_remove(self._timer)
        self._session.close()

    def _handle(self, event: Event) -> Result:
        session = self._session
        if not session.is_open:
            return {"CANCELLED"}
        if event.type.startswith("TIMER"):
            session.advance(time.perf_counter())
            for notice in session.new_notices():
                self.report({"WARNING"}, notice)
            return {"PASS_THROUGH"}
        if event.type == "WINDOW_DEACTIVATE":
            session.keyboard_mouse.release_all()
            self._mouse = None
            return {"PASS_THROUGH"}
        if event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
            last_x, last_y = self._mouse or (event.mouse_x, event.mouse_y)
            session.keyboard_mouse.move_mouse(event.mouse_x - last_x, event.mouse_y - last_y)
            self._mouse = (event.mouse_x, event.mouse_y)
        elif event.value == "RELEASE":
            session.keyboard_mouse.release(event.type)
        elif event.value == "PRESS":
            session.keyboard_mouse.press(event.type)
            if not event.is_repeat:
                return self._command(control_for(event.type, session.bindings))
        return {"RUNNING_MODAL"}

    def _command(self, control: Control | None) -> Result:
        if control is Control.LEAVE:
            return {"CANCELLED"}
        if control is Control.BAKE:
            self.report({"INFO"}, _bake_report(self._session.bake(), current_scene()))
            return {"FINISHED"}
        if control is Control.OVERLAY:
            settings = window_settings()
            settings.show_overlay = not settings.show_overlay
        return {"RUNNING_MODAL"}

    def _offer_character(self) -> Result:
        if parkour_operators.offer_character.poll():
            parkour_operators.offer_character("INVOKE_DEFAULT")
        else:
            self.report({"ERROR"}, "This scene has no character. Add one in Object Mode")
        return {"CANCELLED"}

    def _fail(self, context: Context, error: Exception) -> Result:
        self.cancel(context)
        if isinstance(error, ParkourError):
            self.report({"ERROR"}, str(error))
        else:
            traceback.print_exception(error)
            self.report({"ERROR"}, f"Play stopped: {error!r}. The system console has the details")
        return {"CANCELLED"}


class PARKOUR_OT_offer_character(Operator):
    """Add a mannequin at the 3D cursor, and play"""

    bl_idname = "parkour.offer_character"
    bl_label = "No Character in This Scene"
    # Without UNDO: adding is a step of its own, taken before Play poses the rig.
    bl_options = {"INTERNAL"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, None if parkour_operators.add_character.poll() else "Use Object Mode")

    def invoke(self, context: Context, event: Event) -> Result:
        return window_manager().invoke_confirm(
            self, event, message="Add the mannequin at the 3D cursor?", confirm_text="Add and Play"
        )

    def execute(self, context: Context) -> Result:
        try:
            parkour_operators.add_character("EXEC_DEFAULT", True)
            parkour_operators.play("INVOKE_DEFAULT")
        except RuntimeError as error:  # This is how an operator's report reaches its caller.
            self.report({"ERROR"}, str(error).removeprefix("Error: ").strip())
            return {"CANCELLED"}
        return {"FINISHED"}


def _bake_report(action: Action, scene: Scene) -> str:
    first, last = round(action.frame_range.x), round(action.frame_range.y)
    report = f'Baked "{action.name}", frames {first} to {last}'
    if last > scene.frame_end:
        report += f". Raise the scene's End from {scene.frame_end} to see it all"
    return report


def register() -> None:
    if bpy.app.timers.is_registered(_unregister_once_ended):
        bpy.app.timers.unregister(_unregister_once_ended)
    else:
        bpy.utils.register_class(PARKOUR_OT_play)
    bpy.utils.register_class(PARKOUR_OT_offer_character)


def unregister() -> None:
    bpy.utils.unregister_class(PARKOUR_OT_offer_character)
    if PARKOUR_OT_play.is_running:
        # Blender lets go of the cursor only when the operator returns, so it stays for one event.
        bpy.app.timers.register(_unregister_once_ended, persistent=True)
    else:
        bpy.utils.unregister_class(PARKOUR_OT_play)


def _unregister_once_ended() -> float | None:
    if not PARKOUR_OT_play.is_registered:  # A reloaded add-on has replaced it.
        return None
    if PARKOUR_OT_play.is_running:
        return STEP
    bpy.utils.unregister_class(PARKOUR_OT_play)
    return None
