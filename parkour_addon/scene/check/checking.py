"""Checks a level without playing it. It changes nothing in the scene."""

from collections.abc import Sequence
from typing import NamedTuple

import bpy

from ...core.analysis.check.findings import Finding, FindingKind
from ...core.analysis.check.verdict import Verdict
from ...core.errors import ParkourError
from ...core.navigation.reach import Reachability
from ...core.navigation.targets import RouteTarget
from ...core.navigation.timing import Clock
from ...core.progress import Steps, between, finished, without_long_pauses
from ...core.sim.inputs import STEP
from ..data.access import current_scene
from ..level.doubts import DoubtKind
from ..level.missing import require_whole_level
from ..routes.finder import Marker, RouteFinder, finder_steps, target_of
from ..routes.finding import NoRoute, proving, starting
from ..routes.saved import SavedRoute, saved_routes
from ..routes.waypoints import targets_of
from .goals import goal_notices, read_goals
from .report import CheckedRoute, Report


class _Route(NamedTuple):
    """A saved route, with its markers read."""

    name: str
    problem: str
    start: RouteTarget | None
    targets: list[RouteTarget]


def check_level(
    rig: bpy.types.Object, goals: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> Report:
    """What the character can reach from where it stands, and whether goals and routes hold.

    `goals` and `forbidden` are objects or positions, on top of those that the scene marks. A level
    that has lost a linked part is refused.
    """
    return finished(check_steps(rig, goals, forbidden))[0]


def check_steps(
    rig: bpy.types.Object, goals: Sequence[Marker] = (), forbidden: Sequence[Marker] = ()
) -> Steps[tuple[Report, Verdict]]:
    """The verdict is in metres, and has what an overlay needs.

    The scene is read at the start, so it may change while the rest of the steps are taken.
    """
    return without_long_pauses(_checking(rig, goals, forbidden))


def _checking(
    rig: bpy.types.Object, goals: Sequence[Marker], forbidden: Sequence[Marker]
) -> Steps[tuple[Report, Verdict]]:
    require_whole_level(current_scene())
    finder, scene = (yield from between(0.0, 0.05, finder_steps(rig))), current_scene()
    controller, explorer = finder.controller(), finder.explorer
    all_goals = read_goals(finder, scene, goals, forbidden)
    routes, notices = [], [*finder.notices, *goal_notices(scene)]
    for saved in saved_routes(scene):
        if saved.leader:  # it has no way of its own
            continue
        if saved.character is None or saved.character == rig:
            routes.append(_read(finder, saved))
        else:
            notices.append(
                f"The route '{saved.name}' was not checked, because {saved.character.name} runs "
                "it. Check the level with that character too."
            )
    verdict = Verdict(explorer, (yield from between(0.05, 0.5, explorer.graph())), controller)
    ends = [route.targets[-1] for route in routes if route.targets]
    yield from between(0.5, 0.9, verdict.steps(all_goals, ends))
    findings, checked = list(verdict.findings), []
    for done, route in enumerate(routes):
        shares = (0.9 + 0.1 * each / len(routes) for each in (done, done + 1))
        outcome = yield from between(next(shares), next(shares), _proving(finder, verdict, route))
        if isinstance(outcome, Finding):
            findings.append(outcome)
            checked.append(CheckedRoute(route.name, False, None))
        else:
            checked.append(CheckedRoute(route.name, True, outcome))
    notices += (
        f"'{name}' lies far outside the rest of the level, so it was taken for a sky and not "
        "checked. Turn its Collide off, and Play leaves it out too."
        for name in explorer.skies
        if not any(
            doubt.kind is DoubtKind.SKY and name in doubt.colliders for doubt in finder.doubts
        )
    )
    return Report(finder, verdict, findings, all_goals, checked, notices), verdict


def _read(finder: RouteFinder, route: SavedRoute) -> _Route:
    start = target_of(finder, route.start, "the start") if route.start else None
    try:
        targets = targets_of(finder, route.waypoints, route.goal) if route.goal else []
    except ParkourError as error:
        return _Route(route.name, str(error), start, [])
    return _Route(route.name, route.problem, start, targets)


def _proving(finder: RouteFinder, verdict: Verdict, route: _Route) -> Steps[float | Finding]:
    """The route's seconds, or why it is broken."""
    scale, text = finder.metres_per_unit, f"The route '{route.name}' no longer works: "
    position = verdict.controller.start.position
    broken = Finding(FindingKind.ROUTE_BROKEN, text, position, subject=route.name)
    if route.problem or not route.targets:
        return broken._replace(text=text + route.problem.rstrip("."))
    # From reached ground, a marker that is missed is explained as a goal is.
    if (
        route.start is None
        or (yield from verdict.reachability(route.start)) is Reachability.REACHED
    ):
        for target in route.targets:
            if (
                target.node
                and not target.direction.is_guide
                and (yield from verdict.reachability(target)) is not Reachability.REACHED
            ):
                cause, position, name = yield from verdict.what_stops(target)
                return broken._replace(text=text + cause, position=position, obstacle=name)
    try:
        placed, controller = None, verdict.controller
        if route.start:
            placed, controller = starting(finder, route.start, route.targets[0].position)
        proof = yield from proving(finder, route.targets, placed, controller, Clock(0, 1.0))
    except NoRoute as error:
        position = (error.obstacle_position or error.closest) * scale
        name, path = error.obstacle or "", tuple(each * scale for each in error.path)
        return Finding(broken.kind, text + error.reason, position, name, route.name, path)
    except ParkourError as error:
        return broken._replace(text=text + str(error).rstrip("."))
    return round(len(proof.inputs) * STEP, 2)
