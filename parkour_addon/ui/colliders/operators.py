"""The buttons beside a doubtful collider."""

from typing import Any

from bpy.types import Context

from ...core.errors import ParkourError
from ...scene.data.access import current_scene, current_view_layer
from ...scene.level.decisions import keep_solid, stop_colliding
from ...scene.level.reading import Level
from ..common import props
from ..common.operators import Result, SceneCommand
from .view import view_for

_STOP = "Stop this from colliding, so that the character passes through it"
_KEEP = "This is meant to collide: stop pointing it out"


class PARKOUR_OT_settle_doubt(SceneCommand):
    """Stop a doubtful collider from colliding, or keep it solid and stop pointing it out"""

    bl_label = "Settle Doubtful Collider"
    bl_options = {"UNDO", "INTERNAL"}

    subject: str = props.text(
        "Collider", "Its name in the list, or empty for all of them", options={"SKIP_SAVE"}
    )
    keep: bool = props.switch("Keep Solid", _KEEP, options={"SKIP_SAVE"})

    @classmethod
    def description(cls, _context: Context, properties: Any) -> str:
        if properties.keep:
            return _KEEP
        return _STOP if properties.subject else "Stop everything in the list from colliding"

    def run(self, context: Context) -> Result | None:
        # The list may be a moment behind the scene.
        level = Level(current_scene(), current_view_layer())
        doubts = [each for each in level.doubts if self.subject in ("", each.name)]
        if not doubts:
            what = f"'{self.subject}' is not" if self.subject else "Nothing is"
            raise ParkourError(f"{what} doubtful. Level > What Collides lists what is.")
        (keep_solid if self.keep else stop_colliding)(level, doubts)
        if view := view_for(context.scene):
            view.read()
        return None
