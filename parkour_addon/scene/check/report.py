"""What `api.check_level` returns."""

from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from ...core.analysis.check.findings import Finding, FindingKind, area_of
from ...core.analysis.check.verdict import Verdict
from ..data.arguments import finite_numbers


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
        by_gravity = sorted(findings, key=lambda each: tuple(FindingKind).index(each.kind))
        self.findings = tuple(each.scaled(1.0 / metres_per_unit) for each in by_gravity)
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
        return self._reach.graph.place_at(metres) in self._reach.reached
