"""Adds, edits, solves and removes routes."""

from typing import Any

from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.progress import Steps
from ...scene.data.access import current_scene, present
from ...scene.data.guards import edit_problem
from ...scene.data.route_properties import StoredRoute, scene_routes
from ...scene.data.units import frames_per_second
from ...scene.rig.characters import is_playable
from ...scene.rig.compiling import compile_rig
from ...scene.routes import saved
from ...scene.takes.route_strips import release_strip
from ...scene.takes.shots import Solved, solving_shot
from ..common import props
from ..common.active import rig_of, select_only
from ..common.jobs import JobOperator
from ..common.operators import SceneCommand, a_character, need
from ..common.panels import counted
from .watching import note_outcomes

_USUAL_DELAY = 1.5  # seconds


def chosen_route() -> StoredRoute:
    """For operators and panels whose poll has found one."""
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
        select_only([saved.add_waypoint(scene, chosen_route(), scene.cursor.location)])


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
        stored = chosen_route()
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
        lambda context: edit_problem(_runner(chosen_route(), rig_of(context))),
    ]

    every: bool = props.switch(
        "All Routes", "Solve every route of the scene", options={"SKIP_SAVE"}
    )

    def steps(self, context: Context) -> Steps[Solved]:
        routes = list(scene_routes(current_scene()).routes) if self.every else [chosen_route()]
        return solving_shot(routes, rig_of(context))

    def finish(self, context: Context, result: Solved) -> None:
        note_outcomes(result)
        for stored, outcome in result:
            if isinstance(outcome, ParkourError):
                self.report({"WARNING"}, str(outcome))
            else:
                moves = counted(len(outcome.moves()), "move")
                self.report({"INFO"}, f"{stored.name} takes {outcome.duration:.1f} s, with {moves}")
                self.warn(outcome.notices)


class PARKOUR_OT_add_follower(SceneCommand):
    """Add a route on which this character runs after another"""

    bl_label = "Add Follower"
    needs = [
        *SceneCommand.needs,
        a_character,
        need(lambda context: _others(rig_of(context)), "Add another character to follow"),
    ]

    def run(self, context: Context) -> None:
        scene, rig = current_scene(), rig_of(context)
        others, last = _others(rig), saved.active_route(scene)
        leader = last.character if last and last.character in others else others[0]
        stored = saved.add_route(scene, None, name=f"{rig.name} Follows", character=rig)
        stored.leader, stored.delay = leader, round(_USUAL_DELAY * frames_per_second(scene))


def _others(rig: Object) -> list[Object]:
    scene = current_scene()
    return [each for each in scene.objects if each != rig and is_playable(each, scene)]


class PARKOUR_OT_new_route_strip(RouteOperator):
    """Mute the strip that you have edited, and let Auto Update keep a new one"""

    bl_label = "New Strip"
    needs = [*RouteOperator.needs, a_character]

    def run(self, context: Context) -> None:
        release_strip(_runner(stored := chosen_route(), rig_of(context)), stored)
        current_scene().update_tag()
