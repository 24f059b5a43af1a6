"""Adds, edits, solves and removes routes."""

from typing import Any

from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.progress import Steps, between
from ...scene.data.access import current_scene, present
from ...scene.data.guards import edit_problem
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.rig.compiling import compile_rig
from ...scene.routes import saved
from ...scene.routes.saved import solving
from ...scene.run.take import Take
from ...scene.takes.store import keep_take
from ..common import props
from ..common.active import rig_of, select_only
from ..common.jobs import JobOperator
from ..common.operators import SceneCommand, a_character, need
from ..common.panels import counted

Solved = list[tuple[StoredRoute, Take | ParkourError]]


def _active() -> StoredRoute:
    return present(saved.active_route(current_scene()))


def _runner(stored: StoredRoute, selected: Object) -> Object:
    return saved.read_route(current_scene(), stored).character or selected


_a_route = need(lambda _: saved.active_route(current_scene()), "Add a route first")


class PARKOUR_OT_add_route(SceneCommand):
    """Add a route from where the character stands to the 3D cursor, with an empty at each end"""

    bl_label = "Add Route"
    needs = [*SceneCommand.needs, a_character]

    def run(self, context: Context) -> None:
        scene, rig = current_scene(), rig_of(context)
        start = compile_rig(rig, scene).position
        goal = saved.add_route(scene, scene.cursor.location, start=start, character=rig).goal
        select_only([goal] if goal else [])


class RouteOperator(SceneCommand):
    needs = [*SceneCommand.needs, _a_route]


class PARKOUR_OT_remove_route(RouteOperator):
    """Remove the route, and the empties that were made for it. Its take is kept"""

    bl_label = "Remove Route"

    def run(self, context: Context) -> None:
        saved.remove_route(current_scene(), scene_routes(current_scene()).active_index)


class PARKOUR_OT_add_waypoint(RouteOperator):
    """Add a waypoint at the 3D cursor, as the last before the goal"""

    bl_label = "Add Waypoint"

    def run(self, context: Context) -> None:
        scene = current_scene()
        select_only([saved.add_waypoint(scene, _active(), scene.cursor.location)])


class PARKOUR_OT_change_waypoint(RouteOperator):
    """Remove the waypoint, or pass it earlier"""

    bl_label = "Change Waypoint"
    bl_options = {"UNDO", "INTERNAL"}

    index: int = props.integer("Waypoint", "Its place in the route, from 0", min=0)
    earlier: bool = props.switch(
        "Earlier", "Swap it with the one before, instead of removing it", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return "Pass this waypoint earlier" if properties.earlier else "Remove this waypoint"

    def run(self, context: Context) -> None:
        stored = _active()
        if self.index >= len(stored.waypoints):
            raise ParkourError(f"{stored.name} has {counted(len(stored.waypoints), 'waypoint')}.")
        if self.earlier:
            saved.require_writable(stored)
            stored.waypoints.move(self.index, max(0, self.index - 1))
        else:
            saved.remove_waypoint(stored, self.index)


class PARKOUR_OT_solve_route(JobOperator):
    """Find the route, prove it with the controller, and keep its run as a take"""

    bl_label = "Solve Route"
    bl_options = {"UNDO"}
    activity = "Finding the route"
    cancelled = "The search was cancelled"
    needs = [
        *JobOperator.needs,
        a_character,
        _a_route,
        lambda context: edit_problem(_runner(_active(), rig_of(context))),
    ]

    every: bool = props.switch(
        "All Routes", "Solve every route of the scene", options={"SKIP_SAVE"}
    )

    def steps(self, context: Context) -> Steps[Solved]:
        routes = list(scene_routes(current_scene()).routes) if self.every else [_active()]
        return _solving_each(rig_of(context), routes)

    def finish(self, context: Context, result: Solved) -> None:
        for stored, outcome in result:
            if isinstance(outcome, ParkourError):
                self.report({"WARNING"}, str(outcome))
            else:
                moves = counted(len(outcome.moves()), "move")
                self.report({"INFO"}, f"{stored.name} takes {outcome.duration:.1f} s, with {moves}")


def _solving_each(selected: Object, routes: list[StoredRoute]) -> Steps[Solved]:
    """A route that fails keeps its last take."""
    solved: Solved = []
    for done, stored in enumerate(routes):
        rig = _runner(stored, selected)
        try:
            take = yield from between(
                done / len(routes), (done + 1) / len(routes), solving(rig, stored)
            )
            keep_take(rig, take, stored.name, stored.uid)
        except ParkourError as error:
            solved.append((stored, error))
        else:
            solved.append((stored, take))
    return solved
