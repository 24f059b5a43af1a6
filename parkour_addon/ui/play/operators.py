"""`parkour.play`: passes a window's events to a PlaySession."""

import time
import traceback
from typing import ClassVar

import bpy
from bpy.types import Action, Context, Event, Object, Scene
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.sim.inputs import STEP
from ...scene.data.access import current_scene
from ...scene.rig.characters import find_character
from ...scene.run.simulation import StartPlace
from ...scene.takes.openings import Opening, opening_of
from ..common import props
from ..common.access import parkour_operators, window_manager
from ..common.hooks import Hooks
from ..common.operators import (
    Command,
    ModalOperator,
    Result,
    call_operator,
    need,
    no_job,
    object_or_pose_mode,
)
from ..common.viewport import find_viewport
from ..controls.bindings import Control
from ..rig.operators import should_offer_setup
from .session import PlaySession
from .viewport import paused_viewport
from .window import BorrowedWindow, PARKOUR_OT_hold_cursor


class PARKOUR_OT_play(ModalOperator):
    """Run the character through the level with the keyboard and mouse, or a gamepad"""

    bl_label = "Play"
    bl_options = {"UNDO"}
    needs = [
        need(lambda _: not PARKOUR_OT_play.is_running, "Play is already running. Leave it first"),
        need(
            lambda context: bpy.app.background or find_viewport(context),
            "Open a 3D Viewport to play in",
        ),
        no_job,
        object_or_pose_mode,
    ]

    location: Vector = props.vector(
        "Location",
        "Start with the feet here, instead of where the character stands",
        subtype="TRANSLATION",
        options={"HIDDEN", "SKIP_SAVE"},
    )
    facing: Vector = props.vector(
        "Facing",
        "The direction on the ground to face when starting at Location",
        size=2,
        default=(0.0, 1.0),
        subtype="XYZ",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    take_over_at: float = props.number(
        "Take Over At",
        "Start from the selected take, this many seconds into it",
        min=0.0,
        options={"HIDDEN", "SKIP_SAVE"},
    )

    # Set for as long as Blender runs the operator, which is until the event after the run closes.
    is_running: ClassVar[bool] = False

    def execute(self, context: Context) -> Result:
        if bpy.app.background:
            message = "Play needs a window, and Blender is running in the background. "
            self.report({"ERROR"}, message + "Scripts drive the character with api.Simulation")
        else:
            given = filter(self.properties.is_property_set, ("location", "facing", "take_over_at"))
            parkour_operators.play(
                "INVOKE_DEFAULT", **{name: getattr(self, name) for name in given}
            )
        return {"CANCELLED"}  # Finishing would store the played pose as an undo step.

    def begin(self, context: Context, event: Event) -> Result | None:
        if should_offer_setup(context):
            parkour_operators.offer_setup("INVOKE_DEFAULT")
            return {"CANCELLED"}
        if (rig := find_character(context)) is None:
            if not parkour_operators.offer_character.poll():
                raise ParkourError("This scene has no character. Add one in Object Mode")
            parkour_operators.offer_character("INVOKE_DEFAULT")
            return {"CANCELLED"}
        window, space = paused_viewport(context)
        self._session = PlaySession(rig, space, self._start(rig))
        # Twice a step, so that no step waits long for its turn.
        self._timer = window_manager().event_timer_add(STEP / 2, window=window)
        PARKOUR_OT_play.is_running = True
        try:
            self._window = BorrowedWindow(window, event, self._session)
        except Exception as error:
            self._fail(error)
            self.cancel(context)
            return {"CANCELLED"}
        if not self._session.viewport.can_see_rig():
            self.report({"WARNING"}, f"{rig.name} is hidden here. Unhide it, or leave Local View")
        return None

    def modal(self, context: Context, event: Event) -> Result:
        try:
            if self._session.is_open:
                self._handle(event)
        except Exception as error:
            self._fail(error)
        # The cursor's holder sees the next event first, and ends. Then Play does.
        if not self._session.is_open and not PARKOUR_OT_hold_cursor.is_running:
            self.cancel(context)
            return {"FINISHED"} if self._session.kept_as else {"CANCELLED"}
        is_shared = event.type.startswith("TIMER") or event.type == "WINDOW_DEACTIVATE"
        return {"PASS_THROUGH"} if is_shared else {"RUNNING_MODAL"}

    def cancel(self, context: Context) -> None:
        """The way out. Blender calls it too, when a file is loaded or the window closes."""
        PARKOUR_OT_play.is_running = False
        window_manager().event_timer_remove(self._timer)
        self._session.close()
        if area := self._session.viewport.area():
            area.tag_redraw()  # Its Play button may have been drawn as disabled since the close.

    def _start(self, rig: Object) -> StartPlace | Opening | None:
        if self.properties.is_property_set("take_over_at"):
            return opening_of(rig, self.take_over_at)
        is_given = self.properties.is_property_set("location")
        return StartPlace(self.location.copy(), self.facing.copy()) if is_given else None

    def _handle(self, event: Event) -> None:
        session = self._session
        if event.type.startswith("TIMER"):
            session.advance(time.perf_counter())
            self.warn(session.new_notices())
            self._window.refresh()
        elif event.type == "WINDOW_DEACTIVATE":
            session.lose_focus()
            self._window.forget_mouse()
        elif event.type in ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE"):
            self._window.follow_mouse(event)
        elif event.value == "RELEASE":
            session.release(event.type)
        elif event.value in ("PRESS", "DOUBLE_CLICK"):
            session.press(event.type, event.is_repeat)
            if event.type.startswith("WHEEL"):  # It has no release.
                session.release(event.type)
        if session.way_out_chosen is Control.BAKE:
            action = session.bake()
            self.report({"INFO"}, _bake_report(session.kept_as, action, current_scene()))
        elif session.way_out_chosen is Control.LEAVE:
            session.close()

    def _fail(self, error: Exception) -> None:
        self._session.close()
        if isinstance(error, ParkourError):
            self.report({"ERROR"}, str(error))
        else:
            traceback.print_exception(error)
            self.report({"ERROR"}, f"Play stopped: {error!r}. The system console has the details")


class PARKOUR_OT_offer_character(Command):
    """Add a mannequin at the 3D cursor, and play"""

    bl_label = "No Character in This Scene"
    # Without UNDO: adding is a step of its own, taken before Play poses the rig.
    bl_options = {"INTERNAL"}
    needs = [need(lambda _: parkour_operators.add_character.poll(), "Use Object Mode")]

    def invoke(self, context: Context, event: Event) -> Result:
        return window_manager().invoke_confirm(
            self, event, message="Add the mannequin at the 3D cursor?", confirm_text="Add and Play"
        )

    def run(self, context: Context) -> None:
        call_operator("add_character", "EXEC_DEFAULT", True)
        call_operator("play", "INVOKE_DEFAULT")


def _bake_report(take: str, action: Action, scene: Scene) -> str:
    first, last = round(action.frame_range.x), round(action.frame_range.y)
    report = f'Kept "{take}" and baked "{action.name}", frames {first} to {last}'
    if last > scene.frame_end:
        report += f". Raise the scene's End from {scene.frame_end} to see it all"
    return report


def register(hooks: Hooks) -> None:
    hooks.classes(PARKOUR_OT_offer_character)
    if bpy.app.timers.is_registered(_unregister_once_ended):
        bpy.app.timers.unregister(_unregister_once_ended)
    else:
        bpy.utils.register_class(PARKOUR_OT_play)
        bpy.utils.register_class(PARKOUR_OT_hold_cursor)
    hooks.undo.callback(_unregister_play)


def _unregister_play() -> None:
    if PARKOUR_OT_play.is_running:
        # Blender lets go of the cursor only when the operator returns, so it stays for one event.
        bpy.app.timers.register(_unregister_once_ended, persistent=True)
    else:
        _unregister_once_ended()


def _unregister_once_ended() -> float | None:
    if not PARKOUR_OT_play.is_registered:  # A reloaded add-on has replaced it.
        return None
    if PARKOUR_OT_play.is_running:
        return STEP
    bpy.utils.unregister_class(PARKOUR_OT_hold_cursor)
    bpy.utils.unregister_class(PARKOUR_OT_play)
    return None
