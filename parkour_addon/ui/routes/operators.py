"""Adds, edits, solves and removes routes."""

from typing import TYPE_CHECKING

from bpy.props import BoolProperty, IntProperty
from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.progress import Steps, between
from ...scene.data.access import current_scene
from ...scene.data.editable import edit_problem
from ...scene.rig.characters import find_character
from ...scene.rig.compiling import compile_rig
from ...scene.routes import saved
from ...scene.routes.results import solving
from ...scene.routes.saved import StoredRoute, scene_routes
from ...scene.run.take import Take
from ...scene.takes.store import keep_take
from ..climb.base import ClimbOperator
from ..common.jobs import JobOperator
from ..common.panels import counted
from ..common.selection import select_only

NO_CHARACTER = "Add a character first"

Solved = list[tuple[StoredRoute, Take | ParkourError]]


def character_of(context: Context) -> Object:
    """For operators whose poll has passed."""
    rig = find_character(context)
    assert rig is not None
    return rig


def _active() -> StoredRoute:
    stored = saved.active_route(current_scene())
    assert stored is not None
    return stored


def _route_problem() -> str | None:
    return None if saved.active_route(current_scene()) else "Add a route first"


class PARKOUR_OT_add_route(ClimbOperator):
    """Add a route from where the character stands to the 3D cursor, with an empty at each end"""

    bl_idname = "parkour.add_route"
    bl_label = "Add Route"

    @classmethod
    def problem(cls, context: Context) -> str | None:
        return None if find_character(context) else NO_CHARACTER

    def edit(self, context: Context) -> bool:
        scene = current_scene()
        start = compile_rig(character_of(context), scene).position
        goal = saved.add_route(scene, scene.cursor.location, start=start).goal
        select_only([goal] if goal else [])
        return True


class RouteOperator(ClimbOperator):
    @classmethod
    def problem(cls, context: Context) -> str | None:
        return _route_problem()


class PARKOUR_OT_remove_route(RouteOperator):
    """Remove the route, and the empties that were made for it. Its take is kept"""

    bl_idname = "parkour.remove_route"
    bl_label = "Remove Route"

    def edit(self, context: Context) -> bool:
        saved.remove_route(current_scene(), scene_routes(current_scene()).active_index)
        return True


class PARKOUR_OT_add_waypoint(RouteOperator):
    """Add a waypoint at the 3D cursor, as the last before the goal"""

    bl_idname = "parkour.add_waypoint"
    bl_label = "Add Waypoint"

    def edit(self, context: Context) -> bool:
        scene = current_scene()
        select_only([saved.add_waypoint(scene, _active(), scene.cursor.location)])
        return True


class PARKOUR_OT_change_waypoint(RouteOperator):
    """Remove the waypoint, or pass it earlier"""

    bl_idname = "parkour.change_waypoint"
    bl_label = "Change Waypoint"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        index: int
        earlier: bool
    else:
        index: IntProperty(name="Waypoint", description="Its place in the route, from 0", min=0)
        earlier: BoolProperty(
            name="Earlier",
            description="Swap it with the one before, instead of removing it",
            options={"SKIP_SAVE"},
        )

    @classmethod
    def description(cls, context: Context, properties: "PARKOUR_OT_change_waypoint") -> str:  # type: ignore[override]
        return "Pass this waypoint earlier" if properties.earlier else "Remove this waypoint"

    def edit(self, context: Context) -> bool:
        stored = _active()
        if self.index >= len(stored.waypoints):
            raise ParkourError(f"{stored.name} has {counted(len(stored.waypoints), 'waypoint')}.")
        if self.earlier:
            saved.require_writable(stored)
            stored.waypoints.move(self.index, max(0, self.index - 1))
        else:
            saved.remove_waypoint(stored, self.index)
        return True


class PARKOUR_OT_solve_route(JobOperator):
    """Find the route, prove it with the controller, and keep its run as a take"""

    bl_idname = "parkour.solve_route"
    bl_label = "Solve Route"
    bl_options = {"UNDO"}
    activity = "Finding the route"
    cancelled = "The search was cancelled"
    modes = ("OBJECT", "POSE")

    if TYPE_CHECKING:
        every: bool
    else:
        every: BoolProperty(
            name="All Routes", description="Solve every route of the scene", options={"SKIP_SAVE"}
        )

    @classmethod
    def problem(cls, context: Context) -> str | None:
        rig = find_character(context)
        return (_route_problem() or edit_problem(rig)) if rig else NO_CHARACTER

    def steps(self, context: Context) -> Steps[Solved]:
        routes = list(scene_routes(current_scene()).routes) if self.every else [_active()]
        return _solving_each(character_of(context), routes)

    def finish(self, context: Context, result: Solved) -> None:
        for stored, outcome in result:
            if isinstance(outcome, ParkourError):
                self.report({"WARNING"}, str(outcome))
            else:
                moves = counted(len(outcome.moves()), "move")
                self.report({"INFO"}, f"{stored.name} takes {outcome.duration:.1f} s, with {moves}")


def _solving_each(rig: Object, routes: list[StoredRoute]) -> Steps[Solved]:
    """A route that fails keeps its last take."""
    solved: Solved = []
    for done, stored in enumerate(routes):
        try:
            take = yield from between(
                done / len(routes), (done + 1) / len(routes), solving(rig, stored)
            )
        except ParkourError as error:
            solved.append((stored, error))
        else:
            keep_take(rig, take, stored.name, stored.uid)
            solved.append((stored, take))
    return solved


CLASSES = (
    PARKOUR_OT_add_route,
    PARKOUR_OT_remove_route,
    PARKOUR_OT_add_waypoint,
    PARKOUR_OT_change_waypoint,
    PARKOUR_OT_solve_route,
)
