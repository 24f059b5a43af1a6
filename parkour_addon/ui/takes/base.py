"""What the operators on a take share."""

from contextlib import closing

from bpy.types import Context, Object, Operator

from ...core.errors import ParkourError
from ...core.progress import Result as Outcome
from ...core.progress import Steps
from ...scene.data.editable import edit_problem
from ...scene.data.jobs import running_jobs
from ...scene.rig.characters import find_character
from ...scene.takes.store import KeptTake, active_take, is_newer
from ..common.access import window_manager
from ..common.operators import Result
from ..common.polls import allowed, mode_problem

NEWER_TAKE = "A newer Parkour made this take. Update the add-on to use it"


def chosen_take(context: Context) -> tuple[Object, KeptTake]:
    """For operators whose poll has passed."""
    rig = find_character(context)
    kept = active_take(rig) if rig else None
    assert rig is not None and kept is not None
    return rig, kept


def list_problem(context: Context) -> str | None:
    rig = find_character(context)
    if rig is None or active_take(rig) is None:
        return "There is no take. Play and press Enter, or find a route"
    return running_jobs.refusal() or edit_problem(rig) or mode_problem(context, "OBJECT", "POSE")


def take_problem(context: Context) -> str | None:
    return list_problem(context) or (NEWER_TAKE if is_newer(chosen_take(context)[1]) else None)


def with_progress(steps: Steps[Outcome]) -> Outcome:
    """Runs long work to its end, with its progress on the mouse pointer."""
    manager, shown = window_manager(), 0
    manager.progress_begin(0, 100)
    try:
        with closing(steps):
            while True:
                if (percent := int(100 * next(steps))) != shown:
                    manager.progress_update(shown := percent)
    except StopIteration as end:
        outcome: Outcome = end.value
        return outcome
    finally:
        manager.progress_end()


class TakeOperator(Operator):
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        return allowed(cls, take_problem(context))

    def execute(self, context: Context) -> Result:
        try:
            self.act(context, *chosen_take(context))
        except ParkourError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def act(self, context: Context, rig: Object, kept: KeptTake) -> None:
        raise NotImplementedError
