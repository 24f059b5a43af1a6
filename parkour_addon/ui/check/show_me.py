"""Show Me: replays the run that gets to a goal, or to the 3D cursor."""

from typing import Any

from bpy.types import Context, Event, Object

from ...core.errors import ParkourError
from ...core.progress import Steps
from ...scene.check.checking import check_steps
from ...scene.data.access import current_scene
from ...scene.run.take import Take
from ..common import props
from ..common.access import parkour_operators
from ..common.active import rig_of
from ..common.jobs import JobOperator
from ..common.operators import Result, a_character
from ..play.viewport import paused_viewport
from ..takes.replay import Viewing, a_viewport_to_replay_in

_WHY_NOT = {
    "CLOSE_CALL": "is a close call: it may be possible, but no run was found",
    "OUT_OF_REACH": "is out of reach",
}


def take_steps(rig: Object, goal_name: str = "") -> Steps[tuple[Take, str]]:
    """The take and its title. With no name, it leads to the 3D cursor.

    The level is checked again, which is quick if it has not changed, so the run is never stale.
    """
    report, _ = yield from check_steps(rig)
    if not goal_name:
        spot = current_scene().cursor.location.copy()
        if take := report.take_to(spot):
            return take, "To the 3D Cursor"
        why = _WHY_NOT.get(report.verdict(spot), "has no run")
        raise ParkourError(f"The 3D cursor's place {why}. Put it on ground that is reached.")
    goal = next((each for each in report.goals if each.name == goal_name), None)
    if goal is None:
        raise ParkourError(f"There is no goal named '{goal_name}'. Choose one in the Goals panel.")
    if take := goal.take:
        return take, f"{'Shortcut to' if goal.forbidden else 'To'} {goal.name}"
    why = _WHY_NOT.get(goal.verdict, "has no run")
    raise ParkourError(f"'{goal.name}' {why}. Move it, or change the level there.")


class PARKOUR_OT_show_me(JobOperator):
    """Watch the character get there, in the viewport. Nothing is keyed or changed"""

    bl_label = "Show Me"
    bl_options = {"UNDO"}  # It always ends by cancelling, which leaves no step.
    activity = "Finding the run"
    cancelled = "Show Me was cancelled"
    needs = [*JobOperator.needs, a_character, a_viewport_to_replay_in]

    goal: str = props.text(
        "Goal", "The goal's name, or nothing for the 3D cursor's place", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        where = f"'{properties.goal}'" if properties.goal else "the 3D cursor"
        return f"Watch the character get to {where}. Nothing is keyed or changed"

    def execute(self, context: Context) -> Result:
        parkour_operators.show_me("INVOKE_DEFAULT", goal=self.goal)
        return {"CANCELLED"}

    def steps(self, context: Context) -> Steps[tuple[Take, str]]:
        self._viewing: Viewing | None = None
        paused_viewport(context)  # Playback would change the level under the check.
        return take_steps(rig_of(context), self.goal)

    def finish(self, context: Context, result: tuple[Take, str]) -> None:
        self._viewing = Viewing(rig_of(context), *result, *paused_viewport(context))

    def modal(self, context: Context, event: Event) -> Result:
        if self._viewing:
            return self._viewing.handle(event)
        result = super().modal(context, event)
        return {"RUNNING_MODAL"} if result == {"FINISHED"} else result

    def cancel(self, context: Context) -> None:
        super().cancel(context)
        if self._viewing:
            self._viewing.close()
