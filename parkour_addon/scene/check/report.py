"""What Check Level returns."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from mathutils import Vector

from ...core.analysis.check.areas import area_of
from ...core.analysis.check.findings import Finding, FindingKind
from ...core.analysis.check.verdict import Judgement, LevelGoal, Verdict
from ...core.geometry import flat, heading
from ...core.navigation.reach import Reachability
from ...core.navigation.routing import Route
from ...core.navigation.targets import RouteTarget, target_at
from ...core.progress import finished
from ...core.sim.inputs import Inputs
from ...core.sim.runner import Runner
from ..data.guards import finite_numbers
from ..data.units import scaled_frame, scaled_inputs
from ..routes.finder import RouteFinder
from ..run.take import Take

_ON_THE_GROUND = 1.5  # in steps: feet any further from the ground are not standing on it
_SETTLING = 24  # steps after a run, in which the pose comes to rest


class _GoalFields(NamedTuple):
    name: str
    forbidden: bool
    reached: bool
    passed: bool


class CheckedGoal(_GoalFields):
    """It unpacks as its four fields."""

    verdict: Reachability
    _play: Callable[[], Take | None]

    @cached_property
    def take(self) -> Take | None:
        """The run that reaches it, in the level as it was when checked."""
        return self._play()


class CheckedRoute(NamedTuple):
    name: str
    passed: bool
    seconds: float | None  # None if it is broken


class Report:
    """The level as it was when checked. Positions are in Blender units, and areas in m²."""

    def __init__(
        self,
        finder: RouteFinder,
        verdict: Verdict,
        findings: Sequence[Finding],
        goals: Sequence[LevelGoal],
        routes: Sequence[CheckedRoute],
        notices: Sequence[str],
    ) -> None:
        self._verdict, self._rest, self._scale = verdict, finder.rest, finder.metres_per_unit
        by_severity = sorted(findings, key=lambda each: tuple(FindingKind).index(each.kind))
        self.findings = tuple(each.scaled(1.0 / self._scale) for each in by_severity)
        self.goals = tuple(map(self._checked, goals, verdict.judgements))
        self.routes, self.notices = tuple(routes), tuple(notices)
        self.reachable_area = area_of(verdict.graph, verdict.reached)
        self.unreachable_area = area_of(verdict.graph, [*verdict.close, *verdict.missed])

    def __repr__(self) -> str:
        return f"<Report: {'passed' if self.passed else 'failed'}, findings: {len(self.findings)}>"

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    def reachable(self, position: Sequence[float] | Vector) -> bool:
        """Whether the character can come to stand with its feet here."""
        return self.verdict(position) is Reachability.REACHED

    def verdict(self, position: Sequence[float] | Vector) -> Reachability:
        """On standing with the feet here: "REACHED", "CLOSE_CALL" or "OUT_OF_REACH"."""
        target = self._target(position)
        return finished(self._verdict.reachability(target)) if target else Reachability.OUT_OF_REACH

    def take_to(self, position: Sequence[float] | Vector) -> Take | None:
        """The run that ends with the feet here; None unless that is reached."""
        target = self._target(position)
        return self._played(finished(self._verdict.judge(target)).route) if target else None

    def _target(self, position: Sequence[float] | Vector) -> RouteTarget | None:
        """As a goal's, except that a goal may float over its ground."""
        metres = Vector(finite_numbers("position", position, 3)) * self._scale
        target = target_at(self._verdict.explorer, metres, "")
        away, capsule = target.position - metres, self._verdict.context.capsule
        height = capsule.step_height * _ON_THE_GROUND + flat(away).length
        return target if abs(away.z) <= height else None

    def _checked(self, goal: LevelGoal, judgement: Judgement) -> CheckedGoal:
        reached = judgement.route is not None
        passed = goal.target.node is not None and reached != goal.forbidden
        checked = CheckedGoal(goal.name, goal.forbidden, reached, passed)
        checked.verdict = judgement.reachability
        checked._play = lambda: self._played(judgement.route)
        return checked

    def _played(self, route: Route | None) -> Take | None:
        if route is None:
            return None
        context, rest, scale = self._verdict.context, self._rest, self._scale
        position, facing = rest.placement.origin, heading(rest.yaw)
        runner = Runner(context.character, context.world, position, facing, context.network)
        inputs = [state.held for state in route.run.states()[1:]]
        inputs += [Inputs(crouch=bool(inputs) and inputs[-1].crouch)] * _SETTLING
        frames = [runner.frame, *map(runner.step, inputs)]
        return Take(
            tuple(scaled_inputs(each, 1.0 / scale) for each in inputs),
            tuple(scaled_frame(frame, 1.0 / scale) for frame in frames),
            rest.leg_length,
        )
