"""What an operator can need. Each need returns why it is not met, for the button's tooltip."""

from collections.abc import Callable

from bpy.types import Context

from ...scene.data.access import current_scene
from ...scene.data.editable import edit_problem
from ...scene.data.jobs import running_jobs
from ...scene.data.properties import object_properties
from ...scene.rig.characters import find_character
from .active import active_action

Need = Callable[[Context], str | None]


def need(is_met: Callable[[Context], object], reason: str) -> Need:
    return lambda context: None if is_met(context) else reason


def in_mode(*modes: str) -> Need:
    return need(lambda context: context.mode in modes, "Switch to Object Mode first")


object_mode = in_mode("OBJECT")
object_or_pose_mode = in_mode("OBJECT", "POSE")
a_character = need(find_character, "Add a character first")
in_viewport = need(
    lambda context: context.area and context.area.type == "VIEW_3D", "Use this in a 3D Viewport"
)


def no_job(_context: Context) -> str | None:
    return running_jobs.refusal()


def editable_scene(_context: Context) -> str | None:
    return edit_problem(current_scene())


def editable_character(context: Context) -> str | None:
    """It is met if there is no character, so it follows a need for one."""
    rig = find_character(context)
    return edit_problem(object_properties(rig)) if rig else None


def editable_action(context: Context) -> str | None:
    action = active_action(context)
    return edit_problem(action) if action else "Select an action first"
