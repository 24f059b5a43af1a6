"""Finds a route and proves it. A step that the controller fails is dropped, and it looks again."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from ..progress import Steps, between
from ..refusal import Refusal, Rule
from ..sim.controller import Controller
from ..sim.state import State
from .explorer import Explorer
from .graph import NavLink
from .legs import Leg, Section, legs_of
from .obstruction import Obstruction, obstruction
from .pilot import Trace
from .proof import Failed, Proved, Prover
from .search import key_of, search
from .targets import RouteTarget

_MOST_DROPPED = 40
_LOOK_AROUND = 1500  # nodes searched for the closest point to a target that has no ground
_SEARCH_SHARE = 0.7  # of the progress


class Blocked(NamedTuple):
    """Why there is no route."""

    target: RouteTarget
    path: list[Vector]  # as far as the closest point
    obstruction: Obstruction | None
    run: Trace | None = None  # along the path, if the controller can follow it

    @property
    def reason(self) -> str:
        """A phrase that names the obstacle."""
        if self.obstruction is None:
            return "No move leads any nearer"
        refusal = self.obstruction.refusal
        name = f"'{refusal.obstacle}'"
        return str(refusal) if not refusal.obstacle or name in refusal else f"{name}: {refusal}"


class Router:
    def __init__(self, explorer: Explorer, controller: Controller, most: float = math.inf) -> None:
        """A search gives up after `most` nodes."""
        self._explorer, self._most = explorer, most
        self._prover = Prover(controller, explorer.walker)
        self.pilot = self._prover.pilot
        self._dropped: dict[tuple[int, int, str], NavLink] = {}
        self._proved: list[tuple[Leg, Leg | None, Proved]] = []

    def route(self, start: Trace, targets: Sequence[RouteTarget]) -> Steps[Trace | Blocked]:
        """From a character that stands or hangs, through the targets, to rest at the last."""
        assert start.state.is_settled
        first = self._explorer.node_of(start.state)
        sections: list[Section | None] = [None] * len(targets)
        self._proved.clear()
        while True:
            blocked = yield from between(0.0, _SEARCH_SHARE, self._search(first, targets, sections))
            legs = legs_of(
                self._explorer.graph, first, [section for section in sections if section]
            )
            outcome = yield from between(_SEARCH_SHARE, 1.0, self._drive(start, legs))
            if blocked and isinstance(outcome, Proved):
                path = [state.position for state in outcome.trace.states()]
                return blocked._replace(path=path, run=outcome.trace)
            if blocked:
                return blocked
            if isinstance(outcome, Proved):
                return outcome.trace
            link = outcome.link
            if link is None or len(self._dropped) >= _MOST_DROPPED:
                path = [start.state.position, *self._driven(), outcome.position]
                return Blocked(targets[-1], path, _failure(link, outcome.position))
            self._dropped[key_of(link)] = link
            sections = [
                None if section and link in section.links else section for section in sections
            ]

    def _search(
        self, first: int, targets: Sequence[RouteTarget], sections: list[Section | None]
    ) -> Steps[Blocked | None]:
        """Fills in the stages that are missing. If one is blocked, it becomes the last."""
        node, count = first, len(targets)
        for index, target in enumerate(targets):
            if sections[index] is None:
                most = _LOOK_AROUND if target.node is None else self._most
                steps = search(
                    self._explorer, node, target.node, target.position, self._dropped, most
                )
                way = yield from between(index / count, (index + 1) / count, steps)
                if way.end != target.node:
                    closest = self._explorer.graph.nodes[way.end].position
                    sections[index:] = [Section(way.links, closest)]
                    return self._blocked(first, sections, target)
                sections[index] = Section(way.links, target.position)
            assert target.node is not None
            node = target.node
        return None

    def _blocked(
        self, first: int, sections: Sequence[Section | None], target: RouteTarget
    ) -> Blocked:
        nodes = [first, *(link.target for section in sections if section for link in section.links)]
        path = [self._explorer.graph.nodes[node].position for node in nodes]
        if target.refusal:
            return Blocked(target, path, Obstruction(target.position, target.refusal))
        found = obstruction(self._explorer, nodes[-1], target.position)
        if found is None and self._dropped:
            link = list(self._dropped.values())[-1]
            found = _failure(link, self._explorer.graph.nodes[link.source].position)
        return Blocked(target, path, found)

    def _drive(self, start: Trace, legs: Sequence[Leg]) -> Steps[Proved | Failed]:
        """The legs that an earlier try began with are not driven again."""
        proved = Proved(start)
        for index, (leg, following) in enumerate(zip(legs, [*legs[1:], None], strict=True)):
            if index < len(self._proved) and self._proved[index][:2] == (leg, following):
                proved = self._proved[index][2]
                continue
            del self._proved[index:]
            share = index / len(legs)
            outcome = yield from between(share, share, self._prover.prove(proved, leg, following))
            if isinstance(outcome, Failed):
                return outcome
            self._proved.append((leg, following, proved := outcome))
        return proved

    def _driven(self) -> list[Vector]:
        states: list[State] = self._proved[-1][2].trace.states() if self._proved else []
        return [state.position for state in states]


def _failure(link: NavLink | None, position: Vector) -> Obstruction:
    move = link.action if link and link.action else "The run"
    where = f" at '{link.obstacle}'" if link and link.obstacle else ""
    text = f"{move}{where} looked possible, but failed when it was played"
    name = link.obstacle or None if link else None
    return Obstruction(position, Refusal(text, Rule.PATH, obstacle=name))
