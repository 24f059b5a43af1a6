"""What `api.check_level` returns."""

from collections.abc import Iterable, Sequence

from mathutils import Vector

from ...core.character.character import Body
from ...core.routes.check_reach import Reach
from ...core.routes.findings import Finding, FindingKind, area_of
from ..arguments import finite_numbers


class Report:
    """The level as it was when checked. Positions are in Blender units, and areas in m²."""

    def __init__(
        self,
        body: Body,
        reach: Reach,
        findings: Iterable[Finding],
        metres_per_unit: float,
        notices: Sequence[str],
    ) -> None:
        self._body, self._reach, self._metres_per_unit = body, reach, metres_per_unit
        by_gravity = sorted(findings, key=lambda each: tuple(FindingKind).index(each.kind))
        self.findings = tuple(each.scaled(1.0 / metres_per_unit) for each in by_gravity)
        self.notices = tuple(notices)
        self.reachable_area = area_of(reach.graph, reach.reached)
        self.unreachable_area = area_of(reach.graph, range(reach.count)) - self.reachable_area

    @property
    def passed(self) -> bool:
        return not any(finding.fails for finding in self.findings)

    def reachable(self, position: Sequence[float] | Vector) -> bool:
        """Whether the character can come to stand with its feet here."""
        metres = Vector(finite_numbers("position", position, 3)) * self._metres_per_unit
        return self._reach.graph.place_at(metres) in self._reach.reached
