"""Checks a level without playing it. It changes nothing in the scene."""

from collections.abc import Sequence

import bpy

from ...core.climb.progress import Steps, between, finished
from ...core.routes.check_level import verdict_steps
from ..access import current_scene
from ..routes.finding import finder_for
from ..routes.saved import Marker, saved_routes
from .goals import goal_at, read_goals
from .report import Report


def check_level(
    rig: bpy.types.Object, goals: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> Report:
    """What the character can reach from where it stands, and whether goals and routes hold.

    `goals` and `forbidden` are objects or positions, on top of those that the scene marks.
    """
    return finished(check_steps(rig, goals, forbidden))


def check_steps(
    rig: bpy.types.Object, goals: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> Steps[Report]:
    finder, scene = finder_for(rig), current_scene()
    all_goals, routes = read_goals(scene, goals, forbidden), saved_routes(scene)
    ends = [goal_at(scene, route.goal) for route in routes if route.goal]
    body, start = finder.explorer.body, finder.start_place()
    graph = yield from between(0.0, 0.9, finder.whole_graph())
    verdict = yield from between(0.9, 1.0, verdict_steps(body, graph, start, all_goals, ends))
    return Report(body, verdict.reach, verdict.findings, finder.metres_per_unit, finder.notices)
