"""Proves links across the gaps between areas, and notes the close calls where it cannot."""

import math
from collections import defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..progress import Steps
from ..refusal import Rule, shown_length
from ..sim.envelope import Crossing, Envelope
from ..sim.move import Move
from ..sim.site import Attempt
from .crossings import Bound, Crossings, Sighting
from .gaps import Gap, Gaps
from .graph import Graph
from .links import NavLink
from .pairs import Pairs
from .trials import Failure, Trial, key_of
from .variations import miss, varied

_LOOKS = 5.0  # metres at size 1: how far from a crossing its run-ups go
_WALKED = 1.0  # metres at size 1: a gap this short may be a crack, or a step that the cells missed
_MOST_SIGHTINGS = 2  # of one gap, that are searched thoroughly
_VARIATIONS = 20  # in one round
# These may not hold a step to the side.
_LOCAL_RULES = (
    Rule.PATH,
    Rule.ANGLE,
    Rule.WIDTH,
    Rule.ROOM_ON_TOP,
    Rule.ROOM_BEYOND,
    Rule.HEADROOM,
)


class CloseCall(NamedTuple):
    margin: float  # metres by which the envelope spans the crossing
    move: str
    name: str  # of the object or the climb point that it leads to
    position: Vector

    def __str__(self) -> str:
        if not self.margin:  # the search gave up
            return (
                f"no run was found onto '{self.name}', but not every {self.move} could be ruled out"
            )
        spare = shown_length(self.margin)
        return (
            f"no run was found onto '{self.name}', but a perfect {self.move} has {spare} to spare"
        )


class NearMiss(NamedTuple):
    distance: float  # by which it missed
    attempt: Attempt
    aim: Vector  # as it was before any variation
    source: int  # a node
    move: Move


@dataclass(slots=True)
class Progress:
    """What the attempts at one gap have come to."""

    # 1 once the likeliest attempts have failed, 2 once all have, and more for rounds of variations.
    effort: int = 0
    nearest: NearMiss | None = None  # of the free leaps
    promising: frozenset[int] = frozenset()  # the bounds that a thorough search should try
    has_led_on: bool = False  # an attempt ended in its target, or beside it
    call: CloseCall | None = None  # if a player might succeed where the attempts have not


class Bridges:
    """Whatever it proves is in `leaving` and `arriving`, by area."""

    def __init__(
        self,
        graph: Graph,
        bounds: Sequence[Bound],
        pairs: Pairs,
        dropped: Container[tuple[int, int, str]] = (),
    ) -> None:
        """Links whose keys are `dropped` failed when they were driven."""
        self.graph, self.usable, self._dropped = graph, pairs.usable, dropped
        self.pairs, self.crossings = pairs, Crossings(graph, bounds)
        self.leaving: dict[int, list[NavLink]] = defaultdict(list)
        self.arriving: dict[int, list[NavLink]] = defaultdict(list)
        self.proved: list[NavLink] = []
        self._crawls = [index for index, bound in enumerate(bounds) if bound.envelope.crawls]
        self.aids = [
            bound.move for bound in bounds if bound.envelope.is_aided and bound.move.extends_flights
        ]
        self.progress: dict[Gap, Progress] = defaultdict(Progress)
        self._is_possible: dict[Hashable, bool] = {}
        self.gaps = Gaps(graph, pairs)

    def add(self, link: NavLink) -> bool:
        source, target = self.graph.area[[link.source, link.target]].tolist()
        if is_kept := source != target and link.key not in self._dropped:
            self.proved.append(link)
            self.leaving[source].append(link)
            self.arriving[target].append(link)
        return is_kept

    def by_source(self) -> dict[int, list[NavLink]]:
        """The links that are proved so far, by the node that each leaves."""
        links: dict[int, list[NavLink]] = {}
        for link in self.proved:
            links.setdefault(link.source, []).append(link)
        return links

    def is_possible(self, gap: Gap) -> bool:
        """Whether the bound lets anything across. That costs rays, but no trial."""
        if (key := (gap.pairs, gap.join, gap.is_aided)) in self._is_possible:
            return self._is_possible[key]
        if gap.join is None:
            is_possible = any(
                self.crossings.sighting(*pair, aided=gap.is_aided) for pair in gap.pairs
            )
        else:
            is_possible = bool(self.graph.squeeze(*gap.pairs[0], gap.join)) or self._is_crawled(gap)
        self._is_possible[key] = is_possible
        return is_possible

    def is_open(self, gap: Gap, is_hopeful: bool = False) -> Steps[bool]:
        """Whether a player who got to its near side might get across, or surely would.

        The moves whose own rules decide are asked. If it `is_hopeful`, those that go down are not.
        """
        if not self.is_possible(gap):
            return False
        progress = self.progress[gap]
        # A crawlway is taken in one go from its mouth, so no later gap of it can be proved.
        is_mouth = self._is_crawled(gap) and not self.graph.is_crawlway(gap.pairs[0][0])
        proved = len(self.proved)
        while is_mouth and not is_hopeful and progress.effort < 2 and len(self.proved) == proved:
            yield from (0.0 for _ in self.prove(gap))
        if gap.join is not None or progress.has_led_on:
            return True
        for source, (crossing, margins) in self._sightings(gap, len(gap.pairs), not is_hopeful):
            for envelope in (self.crossings.bounds[index].envelope for index, _ in margins):
                is_fall = is_hopeful and envelope.flight and crossing.rise < 0.0
                if not envelope.is_ruled or envelope.from_hold or is_fall:
                    return True
            if self._walked(source, crossing, gap):
                return True
        while not progress.effort or (
            progress.effort == 1 and progress.promising and not progress.call
        ):
            for _ in self.prove(gap):
                if progress.has_led_on:
                    return True
                yield 0.0
        return progress.call is not None or progress.has_led_on

    def _is_crawled(self, gap: Gap) -> bool:
        atlas = self.graph.atlas
        if gap.join is None or not self._crawls:
            return False
        is_low = atlas.joins.room[gap.join] < atlas.shape.heights[-1]
        return bool(is_low) or any(map(self.graph.is_crawlway, gap.pairs[0]))

    def prove(self, gap: Gap) -> Iterator[NavLink | float | None]:
        """Makes the next greater effort. After each attempt it yields the new link, or None.

        While an attempt is under way, it yields numbers.
        """
        progress = self.progress[gap]
        yield from self._proposed(gap) if progress.effort < 2 else self._varied(gap)
        progress.effort += 1

    def _varied(self, gap: Gap) -> Iterator[NavLink | float | None]:
        progress = self.progress[gap]
        dice = Random(progress.effort)
        for _ in range(_VARIATIONS):
            best = progress.nearest
            assert best is not None
            attempt = varied(self.graph.places, best.attempt, dice)
            outcome = yield from self.graph.trials.of(attempt)
            self._note_miss(gap, best._replace(attempt=attempt), outcome)
            yield from self._linked(gap, best.source, attempt, outcome, best.move)

    def _proposed(self, gap: Gap) -> Iterator[NavLink | float | None]:
        progress = self.progress[gap]
        thorough = progress.effort > 0
        if gap.join is not None:
            link = self.graph.squeeze(*gap.pairs[0], gap.join)
            yield link if link and self.add(link) else None
        for source, sighting in self._sightings(gap, _MOST_SIGHTINGS if thorough else 1):
            if (
                not thorough
                and gap.join is None
                and (link := self._walked(source, sighting.crossing, gap))
            ):
                yield link if self.add(link) else None
            for index, margin in sighting.margins:
                if (
                    not thorough
                    or index in progress.promising
                    or not self.crossings.bounds[index].envelope.is_ruled
                ):
                    yield from self._attempted(gap, source, sighting.crossing, index, margin)

    def _sightings(
        self, gap: Gap, most: int, is_solid: bool = True
    ) -> Iterator[tuple[int, Sighting]]:
        if self._is_crawled(gap):
            yield from self._tunnels(gap)
        for pair in gap.pairs if gap.join is None else ():
            if most and (sighting := self.crossings.sighting(*pair, is_solid, gap.is_aided)):
                yield pair[0], sighting
                most -= 1

    def _walked(self, source: int, crossing: Crossing, gap: Gap) -> NavLink | None:
        size = self.graph.context.settings.size
        if crossing.start.contact is None or crossing.end.contact is None:
            return None
        target = gap.node_across(source)
        is_short = (crossing.edge - crossing.lip).length < _WALKED * size / 2
        return self.graph.walk(source, target, crossing.lip, False) if is_short else None

    def _attempted(
        self, gap: Gap, source: int, crossing: Crossing, index: int, margin: float
    ) -> Iterator[NavLink | float | None]:
        graph, (move, envelope) = self.graph, self.crossings.bounds[index]
        thorough, is_open = self.progress[gap].effort > 0, not envelope.is_ruled
        can_start = crossing.start.contact or crossing.start.point is not None
        can_start = can_start and (
            not crossing.start.is_low or move is graph.context.character.low_walk
        )

        def propose() -> Steps[list[Attempt]]:
            proposed = []
            for attempt in envelope.attempts(graph.places, crossing, thorough) if can_start else ():
                proposed.append(attempt)
                yield 0.0
            return proposed

        key, ends = (key_of(crossing), index, thorough), (crossing.lip, crossing.edge)
        looks = max(_LOOKS * graph.context.settings.size, envelope.looks)
        attempts = yield from graph.memo.recalling(key, propose, lambda _: ends, looks)
        is_promising = is_open or bool(attempts and envelope.flight and not envelope.to_hold)
        if is_open:
            label = self.aids[-1].label if envelope.is_aided else move.label
            self._doubt(gap, CloseCall(margin, label, crossing.end.name, crossing.edge))
        for attempt in attempts:
            if isinstance(outcome := (yield from graph.trials.of(attempt)), Failure):
                rules = [refusal.rule for refusal in outcome.refusals]
                is_promising |= attempt.script is not None and not rules
                is_promising |= any(rule in _LOCAL_RULES for rule in rules)
                has_room = Rule.PATH in rules and self._has_room(gap, source, crossing, envelope)
                for refusal in outcome.refusals if has_room else ():
                    action = refusal.action or move.label
                    self._doubt(gap, CloseCall(margin, action, crossing.end.name, crossing.edge))
            if is_open and attempt.script and attempt.script.mark:
                tried = NearMiss(math.inf, attempt, attempt.script.aim, source, move)
                self._note_miss(gap, tried, outcome)
            yield from self._linked(gap, source, attempt, outcome, move)
        if is_promising:
            self.progress[gap].promising |= {index}

    def _has_room(self, gap: Gap, source: int, crossing: Crossing, envelope: Envelope) -> bool:
        """A move that is blocked may work from another spot, but not if it is blocked by bars."""
        target = gap.node_across(source)
        return self.crossings.clearance(source, target, crossing).is_clear(envelope, True)

    def _linked(
        self, gap: Gap, source: int, attempt: Attempt, outcome: Trial | Failure, move: Move
    ) -> Iterator[NavLink | float | None]:
        graph, link = self.graph, None
        if isinstance(outcome, Trial):
            link = graph.link(source, attempt, outcome, move.label, move.traversal)
        if link:
            apart = math.dist(*graph.position[[link.target, gap.pairs[0][1]]].tolist())
            is_beside = apart < _WALKED * graph.context.settings.size
            self.progress[gap].has_led_on |= is_beside or int(graph.area[link.target]) == gap.target
        yield link if link and self.add(link) else None
        if link and link.target < graph.patches:
            yield from self._onwards(link.target, gap)

    def _note_miss(self, gap: Gap, tried: NearMiss, outcome: Trial | Failure) -> None:
        progress = self.progress[gap]
        if isinstance(outcome, Failure) and outcome.nearest is not None:
            distance = miss(outcome.nearest, tried.aim)
            if progress.nearest is None or distance <= progress.nearest.distance:
                progress.nearest = tried._replace(distance=distance)

    def _doubt(self, gap: Gap, call: CloseCall) -> None:
        progress = self.progress[gap]
        if progress.call is None or call.margin > progress.call.margin:
            progress.call = call

    def _onwards(self, landed: int, gap: Gap) -> Iterator[NavLink | float | None]:
        """A small top has several patches, and a jump at one may land on another."""
        graph, aim = self.graph, self.graph.position[gap.pairs[0][1]]
        if np.linalg.norm(graph.position[landed] - aim) < _WALKED * graph.context.settings.size:
            for other, join in graph.tight.pairs_of(landed):
                if (link := graph.squeeze(landed, other, join)) and self.add(link):
                    yield link

    def _tunnels(self, gap: Gap) -> Iterator[tuple[int, Sighting]]:
        atlas, (source, first) = self.graph.atlas, gap.pairs[0]
        assert gap.join is not None
        room = float(atlas.joins.room[gap.join]) - atlas.shape.lowest
        mouth = Vector(atlas.joins.via[gap.join])
        for crossing in self.gaps.crawls(gap, mouth):
            yield source, Sighting(crossing, tuple((index, room) for index in self._crawls))
        label = self.crossings.bounds[self._crawls[0]].move.label
        self._doubt(gap, CloseCall(room, label, self.graph.name(first), mouth))
