"""Checks a level without playing it. It changes nothing in the scene."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.analysis.check.findings import Finding, FindingKind, area_of
from ...core.analysis.check.verdict import LevelGoal, Verdict, verdict_steps, what_stops
from ...core.errors import ParkourError
from ...core.progress import Steps, between, finished
from ...core.sim.inputs import STEP
from ..data.access import current_scene
from ..data.guards import finite_numbers
from ..routes.finder import Marker, RouteFinder, finder_for, target_of
from ..routes.finding import NoRoute, proof_steps
from ..routes.saved import SavedRoute, saved_routes
from .goals import goal_notices, read_goals


class CheckedGoal(NamedTuple):
    name: str
    forbidden: bool
    reached: bool
    passed: bool


class CheckedRoute(NamedTuple):
    name: str
    passed: bool
    seconds: float | None  # None if it is broken


class Report:
    """The level as it was when checked. Positions are in Blender units, and areas in m²."""

    def __init__(
        self,
        verdict: Verdict,
        findings: Sequence[Finding],
        goals: Sequence[CheckedGoal],
        routes: Sequence[CheckedRoute],
        metres_per_unit: float,
        notices: Sequence[str],
    ) -> None:
        self._reach, self._metres_per_unit = verdict.reach, metres_per_unit
        by_severity = sorted(findings, key=lambda each: tuple(FindingKind).index(each.kind))
        self.findings = tuple(each.scaled(1.0 / metres_per_unit) for each in by_severity)
        self.goals, self.routes, self.notices = tuple(goals), tuple(routes), tuple(notices)
        graph = self._reach.graph
        self.reachable_area = area_of(graph, self._reach.reached)
        self.unreachable_area = area_of(graph, self._reach.unreached)

    def __repr__(self) -> str:
        return f"<Report: {'passed' if self.passed else 'failed'}, findings: {len(self.findings)}>"

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    def reachable(self, position: Sequence[float] | Vector) -> bool:
        """Whether the character can come to stand with its feet here."""
        metres = Vector(finite_numbers("position", position, 3)) * self._metres_per_unit
        return self._reach.graph.node_at(metres) in self._reach.reached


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
    reached = goal.target.node in verdict.reach.reached
    passed = goal.target.node is not None and reached != goal.forbidden
    return CheckedGoal(goal.name, goal.forbidden, reached, passed)


def _proving(finder: RouteFinder, verdict: Verdict, route: SavedRoute) -> Steps[float | Finding]:
    """The route's seconds, or why it is broken."""
    scale, reach = finder.metres_per_unit, verdict.reach
    text = f"The route '{route.name}' no longer works: "
    position = reach.graph.nodes[reach.start].position
    broken = Finding(FindingKind.ROUTE_BROKEN, text, position, subject=route.name)
    if route.problem or route.goal is None:
        return broken._replace(text=text + route.problem.rstrip("."))
    markers = filter(None, (route.start, *route.waypoints, route.goal))
    places = [target_of(finder, each, "").node for each in markers]
    # If the route starts on reachable ground, the check gives the better explanation: it knows
    # every barrier, while a search knows only the last one that it met.
    if route.start is None or places[0] in reach.reached:
        for place in places:
            if place is not None and place < reach.count and place not in reach.reached:
                cause, position, name = what_stops(verdict.context, reach, verdict.barriers, place)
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
