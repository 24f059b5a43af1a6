"""The moves that the overlay draws. Proving them all is slow, so it starts where the user looks."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...core.analysis.check.drawing import TakenEdge, edges_near
from ...core.analysis.check.verdict import Verdict
from ...core.sim.site import Family
from ..common.jobs import lasting
from ..common.painter import Layer, Picture, Points
from .background import explained
from .palette import FAMILIES
from .shapes import MOVE_WIDTHS, move_lines

_SLACK = 1.25  # how much more than the view is proved, so that a small pan needs no new work
_DISORDER = 8.0  # metres at size 1: edges come a tile at a time, so only roughly nearest first
_PLACES = 3  # decimals of a metre, within which two edges are the same


class Focus(NamedTuple):
    """What a viewport looks at, as a sphere in metres."""

    centre: Vector
    radius: float

    def holds(self, other: "Focus") -> bool:
        return (other.centre - self.centre).length + other.radius <= self.radius


class NearbyMoves:
    """What has been proved stays drawn when the view moves on."""

    def __init__(self, verdict: Verdict, metres_per_unit: float) -> None:
        self.problem = ""
        self.pictures: dict[str, Picture] = {}  # by group
        # Those of the result before, which fill in until the view's own moves are proved.
        self.earlier: dict[str, Picture] = {}
        self._verdict, self._metres_per_unit = verdict, metres_per_unit
        self._views: dict[Hashable, Focus] = {}  # the one that moved last comes last
        self._proved: list[Focus] = []
        self._proving: tuple[Focus, Iterator[list[TakenEdge]]] | None = None
        self._seen: set[Hashable] = set()
        self._lines: dict[tuple[str, Family], list[Points]] = defaultdict(list)
        self._changed: set[str] = set()  # groups

    @property
    def has_work(self) -> bool:
        return self._wanted() is not None

    def look_at(self, view: Hashable, focus: Focus) -> None:
        if self._views.get(view) != focus:
            self._views.pop(view, None)
            self._views[view] = focus

    def work(self, seconds: float) -> None:
        """It reads no Blender data, and never raises. `publish` shows what it has found."""
        try:
            for _ in lasting(seconds):
                if (wanted := self._wanted()) is None:
                    break
                self._step(wanted)
        except Exception as error:
            self.problem = explained(error)

    def publish(self) -> bool:
        """Says whether there is anything new to draw."""
        is_new = bool(self._changed)
        while self._changed:
            group, layers = self._changed.pop(), []
            for family, style in FAMILIES.items():
                if lines := self._lines.get((group, family)):
                    lines[:] = [np.concatenate(lines)]
                    layers.append(Layer(style.name, lines[0], style.color, MOVE_WIDTHS[group]))
            # The legend's first is drawn on top.
            self.pictures[group] = Picture(layers[::-1], self._metres_per_unit)
        if self.earlier and not self.has_work:
            self.earlier, is_new = {}, True
        return is_new

    def _wanted(self) -> Focus | None:
        views = () if self.problem else reversed(self._views.values())
        return next((v for v in views if not any(each.holds(v) for each in self._proved)), None)

    def _step(self, wanted: Focus) -> None:
        if self._proving is None or not self._proving[0].holds(wanted):
            wider = Focus(wanted.centre, wanted.radius * _SLACK)
            self._proving = wider, edges_near(self._verdict, wanted.centre)
        focus, batches = self._proving
        edges = next(batches, None)
        away = [(at - focus.centre).xy.length for edge in edges or () for at in self._add(edge)]
        far = focus.radius + _DISORDER * self._verdict.context.settings.size
        if edges is None or min(away, default=0.0) > far:
            self._proved.append(focus)
            self._proving = None

    def _add(self, edge: TakenEdge) -> tuple[Vector, ...]:
        """Gives the points that it is drawn between."""
        points = (*edge.ends, *(edge.flight or ()))
        key = (edge.family, edge.is_take_off, *(each.to_tuple(_PLACES) for each in points))
        if key not in self._seen:
            self._seen.add(key)
            for group, lines in move_lines(edge, self._verdict.context.settings.size):
                self._lines[group, edge.family].append(lines)
                self._changed.add(group)
        return points
