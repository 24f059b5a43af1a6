"""Climb rules for a level that stands still, so that what they find at a point can be kept."""

from collections.abc import Hashable

from ..collision.capsule import Capsule, GroundContact
from ..refusal import Refusal
from .hang import Hang
from .mount_rules import NarrowTop
from .network import ClimbPoint, LinkKind
from .rules import ClimbRules, Passage
from .settings import ClimbSettings


class StillRules(ClimbRules):
    def __init__(self, capsule: Capsule, settings: ClimbSettings) -> None:
        super().__init__(capsule, settings)
        self._hangs: dict[Hashable, Hang | Refusal] = {}
        self._tops: dict[Hashable, GroundContact | Refusal] = {}
        self._narrow_tops: dict[Hashable, NarrowTop | Refusal] = {}
        self._passages: dict[Hashable, Passage | Refusal] = {}

    def hang(self, point: ClimbPoint) -> Hang | Refusal:
        if (key := _key(point)) not in self._hangs:
            self._hangs[key] = super().hang(point)
        return self._hangs[key]

    def top(self, hang: Hang) -> GroundContact | Refusal:
        if (key := _key(hang.point)) not in self._tops:
            self._tops[key] = super().top(hang)
        return self._tops[key]

    def narrow_top(self, hang: Hang) -> NarrowTop | Refusal:
        if (key := _key(hang.point)) not in self._narrow_tops:
            self._narrow_tops[key] = super().narrow_top(hang)
        return self._narrow_tops[key]

    def passage(self, start: Hang, end: Hang, kind: LinkKind) -> Passage | Refusal:
        if (key := (frozenset((_key(start.point), _key(end.point))), kind)) not in self._passages:
            self._passages[key] = super().passage(start, end, kind)
        way = self._passages[key]
        return way if isinstance(way, Refusal) else way._replace(start=start, end=end)


def _key(point: ClimbPoint) -> Hashable:
    return point.id, point.position[:], point.normal[:]
