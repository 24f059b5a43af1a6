"""Holds the cursor for mouse look.

Blender holds it for as long as an operator that asks for it runs. Play outlasts a switch to a
camera with a free cursor, so the holding is an operator of its own, on top of Play's.
"""

from typing import ClassVar

from bpy.types import Context, Event

from ...scene.data.jobs import running_jobs
from ..common.access import window_manager
from ..common.operators import ParkourOperator, Result
from ..common.polls import need
from .session import PlaySession


def is_hold_wanted() -> bool:
    session = running_jobs.find(PlaySession)
    return session is not None and not session.has_free_cursor


class PARKOUR_OT_hold_cursor(ParkourOperator):
    """Keep the cursor in the viewport while the mouse turns Play's camera"""

    bl_label = "Hold Cursor"
    bl_options = {"INTERNAL", "BLOCKING", "GRAB_CURSOR"}
    needs = [need(lambda _: is_hold_wanted(), "Only Play holds the cursor")]

    is_running: ClassVar[bool] = False

    def invoke(self, context: Context, event: Event) -> Result:
        PARKOUR_OT_hold_cursor.is_running = True
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Result:
        if is_hold_wanted():
            return {"PASS_THROUGH"}
        self.cancel(context)
        return {"CANCELLED", "PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        PARKOUR_OT_hold_cursor.is_running = False
