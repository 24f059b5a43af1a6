"""Checks a level without playing it. It changes nothing in the scene."""

from collections.abc import Sequence

import bpy

from ...core.analysis.check.findings import Finding, FindingKind
from ...core.analysis.check.goals import LevelGoal, what_stops
from ...core.analysis.check.verdict import Verdict, verdict_steps
from ...core.errors import ParkourError
from ...core.progress import Steps, between, finished
from ...core.sim.inputs import STEP
from ..data.access import current_scene
from ..routes.finder import RouteFinder, finder_for
from ..routes.finding import proof_steps
from ..routes.markers import Marker, target_of
from ..routes.no_route import NoRoute
from ..routes.saved import SavedRoute, saved_routes
from .goals import goal_notices, read_goals
from .report import CheckedGoal, CheckedRoute, Report


def check_level(
    rig: bpy.types.Object, goals: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> Report:
    """What the character can reach from where it stands, and whether goals and routes hold.

    `goals` and `forbidden` are objects or positions, on top of those that the scene marks.
    """
    return finished(check_steps(rig, goals, forbidden))[0]


def check_steps(
    rig: bpy.types.Object, goals: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> Steps[tuple[Report, Verdict]]:
    """The verdict is in metres, and has what an overlay needs."""
    finder, scene = finder_for(rig), current_scene()
    start, routes = finder.start_place(), saved_routes(scene)
    all_goals = read_goals(finder, scene, goals, forbidden)
    ends = [target_of(finder, route.goal, "the goal") for route in routes if route.goal]
    yield from between(0.0, 0.8, finder.whole_graph())
    verdict = yield from between(0.8, 0.9, verdict_steps(finder.explorer, start, all_goals, ends))
    findings, checked = list(verdict.findings), []
    for done, route in enumerate(routes):
        shares = (0.9 + 0.1 * each / len(routes) for each in (done, done + 1))
        outcome = yield from between(next(shares), next(shares), _proving(finder, verdict, route))
        if isinstance(outcome, Finding):
            findings.append(outcome)
            checked.append(CheckedRoute(route.name, False, None))
        else:
            checked.append(CheckedRoute(route.name, True, outcome))
    judged = [_checked(goal, verdict) for goal in all_goals]
    notices = (*finder.notices, *goal_notices(scene))
    report = Report(verdict, findings, judged, checked, finder.metres_per_unit, notices)
    return report, verdict


def _checked(goal: LevelGoal, verdict: Verdict) -> CheckedGoal:
    reached = goal.target.place in verdict.reach.reached
    passed = goal.target.place is not None and reached != goal.forbidden
    return CheckedGoal(goal.name, goal.forbidden, reached, passed)


def _proving(finder: RouteFinder, verdict: Verdict, route: SavedRoute) -> Steps[float | Finding]:
    """The route's seconds, or why it is broken."""
    scale, reach = finder.metres_per_unit, verdict.reach
    text = f"The route '{route.name}' no longer works: "
    position = reach.graph.places[reach.start].position
    broken = Finding(FindingKind.ROUTE_BROKEN, text, position, subject=route.name)
    if route.problem or route.goal is None:
        return broken._replace(text=text + route.problem.rstrip("."))
    markers = filter(None, (route.start, *route.waypoints, route.goal))
    places = [target_of(finder, each, "").place for each in markers]
    # From ground in reach the check knows every barrier, and a search only the last that it met.
    if route.start is None or places[0] in reach.reached:
        for place in places:
            if place is not None and place < reach.count and place not in reach.reached:
                cause, position, name = what_stops(verdict.body, reach, verdict.barriers, place)
                return broken._replace(text=text + cause, position=position, obstacle=name)
    try:
        proof = yield from proof_steps(finder, route.goal, route.waypoints, route.start)
    except NoRoute as error:
        position = (error.obstacle_position or error.closest) * scale
        name, path = error.obstacle or "", tuple(each * scale for each in error.path)
        return Finding(broken.kind, text + error.reason, position, name, route.name, path)
    except ParkourError as error:
        return broken._replace(text=text + str(error).rstrip("."))
    return round(len(proof.inputs) * STEP, 2)
