"""The bases of Parkour's operators, and what an operator can need before its button works."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from bpy.types import Context, Event, Operator, UILayout

from ...core.errors import ParkourError
from ...scene.data.access import current_scene
from ...scene.data.fields import Declared
from ...scene.data.guards import edit_problem
from ...scene.data.jobs import running_jobs
from ...scene.data.properties import object_properties
from ...scene.rig.characters import find_character
from .access import parkour_operators, redraw_viewports, window_manager
from .active import active_action

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
Need = Callable[[Context], str | None]  # returns why it is not met, for the tooltip

# The beginnings of the event types that move the view.
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF")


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


class ParkourOperator(Declared, Operator):
    """A subclass named `PARKOUR_OT_play` is `bpy.ops.parkour.play`."""

    needs: list[Need] = []  # the first that is not met disables the button, and says why
    layout: UILayout

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if cls.__name__.startswith("PARKOUR_OT_"):
            cls.bl_idname = cls.__name__.replace("PARKOUR_OT_", "parkour.")

    @classmethod
    def poll(cls, context: Context) -> bool:
        for need in cls.needs:
            if problem := need(context):
                cls.poll_message_set(problem)
                return False
        return True

    def attempt(self, work: Callable[..., Result | None], *arguments: Any) -> Result:
        """Work that returns None has finished. A ParkourError is reported, and cancels."""
        try:
            return work(*arguments) or {"FINISHED"}
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def warn(self, notices: Iterable[str]) -> None:
        for notice in notices:
            self.report({"WARNING"}, notice)


class Command(ParkourOperator):
    """Does all of its work at once, in `run`."""

    def execute(self, context: Context) -> Result:
        result = self.attempt(self.run, context)
        redraw_viewports()
        return result

    def run(self, context: Context) -> Result | None:
        raise NotImplementedError


class SceneCommand(Command):
    """Changes the scene, in one undo step."""

    bl_options = {"REGISTER", "UNDO"}
    needs = [no_job, object_mode, editable_scene]


class ModalOperator(ParkourOperator):
    """Gets the window's events in `modal`, unless `begin` returns a result of its own."""

    def invoke(self, context: Context, event: Event) -> Result:
        return self.attempt(self.go_modal, context, event)

    def begin(self, context: Context, event: Event) -> Result | None:
        raise NotImplementedError

    def go_modal(self, context: Context, event: Event) -> Result:
        if result := self.begin(context, event):
            return result
        window_manager().modal_handler_add(self)
        return {"RUNNING_MODAL"}


def call_operator(name: str, *arguments: Any, **properties: Any) -> None:
    """Runs `parkour.<name>`, and raises any error that it reports as a ParkourError."""
    try:
        getattr(parkour_operators, name)(*arguments, **properties)
    except RuntimeError as error:  # This is how an operator's report reaches its caller.
        raise ParkourError(str(error).removeprefix("Error: ").strip()) from None
