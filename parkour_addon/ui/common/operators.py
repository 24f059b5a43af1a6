"""The bases of Parkour's operators."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from bpy.types import Context, Operator, UILayout

from ...core.errors import ParkourError
from ...scene.data.fields import Declared
from .access import parkour_operators, redraw_viewports
from .polls import Need, editable_scene, no_job, object_mode

Result = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]

# The beginnings of the event types that move the view.
NAVIGATION = ("MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF")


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


def call_operator(name: str, *arguments: Any, **properties: Any) -> None:
    """Runs `parkour.<name>`, and raises any error that it reports as a ParkourError."""
    try:
        getattr(parkour_operators, name)(*arguments, **properties)
    except RuntimeError as error:  # This is how an operator's report reaches its caller.
        raise ParkourError(str(error).removeprefix("Error: ").strip()) from None
