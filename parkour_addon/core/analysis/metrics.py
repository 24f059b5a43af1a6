"""Finds the limits of a character by trying them, since several moves can do one obstacle."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

from ..collision.cached import CachedWorld
from ..geometry import FORWARD, NEGLIGIBLE, RIGHT, ZERO, Placement
from ..sim.context import Character, CharacterContext
from ..sim.controller import Controller
from ..sim.fixture import ON_TOP_SLACK, Fixture, MetricsFamily, rise_time, run_up, top_speed
from ..sim.inputs import STEP, Inputs, has_run_out
from ..sim.mode import GROUND
from ..sim.state import State

# Lengths for a character of size 1.
_PRECISION = 0.05
_MARGIN = 0.1  # from the last that is done to the one that is shown as too much
_LEAST, _MOST = 0.1, 200.0


_CENTIMETRE = 0.01  # lengths are shown no more exactly, at any size

_HERE = Placement(ZERO, 0.0)
_STOPPED = 1e-3  # seconds: a step that covers less than this of the last one's speed has stopped
_MOST_STEPS = round(30 / STEP)
_SETTLING_SECONDS = 0.25
_LONGEST_SWING = 6.0  # seconds of pumping, after which a swing gets no higher
_LATE_STRIDE = 4  # steps between the presses that are tried in the grace time


class Exhibit(NamedTuple):
    length: float  # in metres, to the centimetre
    way: str | None  # None if it cannot be done
    fixture: Fixture


class Limits(NamedTuple):
    family: MetricsFamily
    exhibits: list[Exhibit]  # shortest first


def measure_character(character: Character, report: Callable[[float], None]) -> list[list[Limits]]:
    """By the rows of the course. `report` is told how much is done, from 0 to 1."""
    rows, share = defaultdict[str, list[Limits]](list), 0.0
    families = [family for move in character.moves.values() for family in move.metrics(character)]
    for done, family in enumerate(families, start=1):
        exhibits = _LimitSearch(character, family).exhibits()
        rows[family.row].append(Limits(family, exhibits))
        if family.then and (reached := [each.length for each in exhibits if each.way]):
            families += family.then(reached[-1])
        report(share := max(share, done / len(families)))
    return list(rows.values())


class _LimitSearch:
    def __init__(self, character: Character, family: MetricsFamily) -> None:
        size = character.settings.size
        self._family, self._margin = family, max(_CENTIMETRE, _MARGIN * size + family.play)
        traversals = {a.name: character.moves[a.trigger].traversal for a in character.actions}
        self._aimed = {name for name, each in traversals.items() if each and each.is_aimed}
        self._precision = max(_CENTIMETRE, _PRECISION * size)
        self._least, self._most = max(_CENTIMETRE, _LEAST * size), _MOST * size
        if family.from_height:  # the search always takes more to be harder
            self._most = family.from_height - character.settings.step_height
        self._most = family.searched or self._most
        self._way = cache(lambda length: way_through(character, family.build(self._real(length))))

    def _real(self, length: float) -> float:
        """Turns a length of the search into one of a fixture, and back."""
        top = _in_centimetres(self._family.from_height)
        return round(top - length, 2) if top else length

    def exhibits(self) -> list[Exhibit]:
        """Each mark that is done, and both sides of every limit, for bands can leave holes."""
        family = self._family
        marks = sorted({_in_centimetres(self._real(mark)) for mark in family.marks})
        seeds = list(marks)
        if family.guess is not None and family.guess > max(marks, default=-1.0):
            on_grid = round(family.guess / self._precision) * self._precision
            seeds.append(_in_centimetres(max(self._least, on_grid)))
        lengths = {mark for mark in marks if self._way(mark)}
        bounds = [self._least, *seeds, self._most]
        limits = {self._limit(*bounds[index : index + 3]) for index in range(len(seeds))}
        for limit in _distinct(sorted(filter(None, limits)), self._margin):
            lengths |= {self._sure(limit), *self._too_much(limit)}
        return [
            Exhibit(self._real(length), self._way(length), family.build(self._real(length)))
            for length in sorted(lengths or seeds[:1])
        ]

    def _limit(self, low: float, seed: float, high: float) -> float | None:
        """The most that is done, near `seed`. None if nothing changes between its neighbours."""

        def length(index: int) -> float:
            return _in_centimetres(seed + index * self._precision)

        is_done = bool(self._way(seed))
        same, other = 0, 1 if is_done else -1
        last = int(((high if is_done else low) - seed) / self._precision)
        while abs(same) < abs(last) and bool(self._way(length(other))) == is_done:
            same, other = other, min(other * 2, last, key=abs)
        if same == last:
            return None
        while abs(other - same) > 1:
            middle = (same + other) // 2
            if bool(self._way(length(middle))) == is_done:
                same = middle
            else:
                other = middle
        return length(min(same, other))

    def _sure(self, limit: float) -> float:
        """What can be done from any run-up, and not only from the one that was tried."""
        if self._way(limit) in self._aimed:
            return limit
        shorter = _in_centimetres(limit - self._family.play)
        return shorter if shorter >= self._least and self._way(shorter) else limit

    def _too_much(self, limit: float) -> list[float]:
        """Nothing where the hole between two bands is narrower than the margin."""
        length = _in_centimetres(min(limit + self._margin, self._most))
        return [] if self._way(length) else [length]


def _distinct(limits: list[float], margin: float) -> Iterator[float]:
    """Two searches can end at one limit, a hair apart. The higher stands for both."""
    for limit, following in zip(limits, [*limits[1:], math.inf], strict=False):
        if following - limit >= margin:
            yield limit


def _in_centimetres(length: float) -> float:
    """Rounded down, so that the end of a band stays inside it."""
    return math.floor(length * 100 + 0.01) / 100


def way_through(character: Character, fixture: Fixture) -> str | None:
    """The action that does the fixture, or "Walk" or "Jump". None if nothing does."""
    floor = run_up(character.settings) * 4 + max(max(block.high[:]) for block in fixture.blocks)
    world = CachedWorld(fixture.meshes(_HERE, 1.0, floor))
    context = CharacterContext(character, world, fixture.network(_HERE, 1.0), posed=False)
    return _FixtureTrial(context, fixture).way()


class _FixtureTrial:
    def __init__(self, context: CharacterContext, fixture: Fixture) -> None:
        assert fixture.goal is not None
        self._fixture, self._goal, self._moves = fixture, fixture.goal, context.moves
        self._settings = settings = context.settings
        side = RIGHT * fixture.holds[0].x if fixture.holds else ZERO
        start = fixture.start + side - FORWARD * run_up(settings)
        self._controller = Controller(context, start, FORWARD)
        runs_faster = settings.run_speed >= settings.walk_speed
        # A fixture that asks for Shift is walked at, whichever way round the profile has it.
        is_fast = settings.shift_runs == runs_faster
        self._ahead = Inputs(move=(0.0, 1.0), shift=is_fast != fixture.lead_in.shift)

    def way(self) -> str | None:
        approach = list(self._approach())
        if self._is_done(approach[-1]):
            return "Walk"
        settings, moments = self._settings, self._moments(approach)
        presses = [self._ahead._replace(jump=True)]
        if settings.roll_lift > 0.0 or settings.roll_speed > top_speed(settings):
            presses.append(self._ahead._replace(dodge=True))
        if self._fixture.during:
            presses = [self._fixture.during._replace(shift=self._ahead.shift)]
        ways = (self._after_press(state, press) for press, state in product(presses, moments))
        return next(filter(None, ways), None)

    def _approach(self) -> Iterator[State]:
        """With no button, for as long as a press of Jump could still do something."""
        state, in_air = self._controller.start, -STEP
        for _ in range(_MOST_STEPS):
            yield state
            after = self._controller.advance(state, self._ahead)
            in_air = -STEP if after.is_settled else in_air + STEP
            is_late = has_run_out(in_air, self._settings.jump_grace)
            has_stopped = (
                after.position - state.position
            ).length < state.velocity.length * _STOPPED
            if self._is_done(state) or is_late or has_stopped or after.action:
                return
            state = after

    def _moments(self, approach: list[State]) -> list[State]:
        settings, speed = self._settings, top_speed(self._settings)
        lead, rise = speed * settings.scan_lead, speed * rise_time(settings)
        unseen_edge = settings.edge_reach + lead + speed * STEP * 2
        nearer = (unseen_edge - speed * STEP * count for count in (1, 2))
        distances = [min(settings.scan_reach, settings.edge_reach), unseen_edge, rise / 2, rise]
        distances += nearer if settings.edge_guard else ()
        last = len(approach) - 1
        steps = [
            next((i for i, state in enumerate(approach) if state.position.y >= -distance), last)
            for distance in distances
        ]
        late = range(last, 0, -_LATE_STRIDE)
        past_the_lip = [step for step in late if approach[step].position.y > 0.0]
        steps[1:1] = [*late[:1], *past_the_lip]
        return [approach[step] for step in dict.fromkeys(steps)]

    def _after_press(self, state: State, inputs: Inputs) -> str | None:
        settings, way, is_aimed = self._settings, None, False
        patience = _SETTLING_SECONDS + max(settings.jump_buffer, settings.landing_time)
        swung, is_by_rail = 0.0, False
        for step in range(_MOST_STEPS):
            lets_go = abs((step + 1) * STEP - self._fixture.again) <= STEP / 2
            state = self._controller.advance(state, self._ahead if lets_go else inputs)
            if (start := state.started) and not is_by_rail:
                # A catch gives its name to a free jump, and not to a leap that was aimed at it.
                traversal = self._moves[start.trigger].traversal
                if way is None or (traversal and (traversal.is_aimed or not is_aimed)):
                    way, is_aimed = start.name, bool(traversal and traversal.is_aimed)
            if self._is_done(state):
                return way or "Walk"
            if (node := state.mode.node()) and node.rail:
                # Whatever led to a rail, the lane is about the rail. Jump would leave a ladder.
                move = self._controller.context.character.rail_moves[node.rail.kind]
                way = self._controller.context.character.triggered_by(move.id)[0].name
                is_by_rail, is_climbed = True, node.rail.kind.is_upright
                inputs = self._ahead._replace(jump=not is_climbed)
                if (swung := swung + STEP * (not is_climbed)) > _LONGEST_SWING:
                    break
            elif state.is_settled and not state.is_on_foot:
                return self._hop(state)
            is_stuck = state.name == GROUND and state.velocity.length < NEGLIGIBLE
            patience -= STEP * (is_stuck or (state.is_on_foot and not state.action))
            if patience < 0.0 or self._has_failed(state):
                break
        return None

    def _hop(self, state: State) -> str | None:
        links = self._controller.context.network.links
        if not links:
            return None
        state = self._controller.advance(state, Inputs())
        state = self._controller.advance(state, Inputs(move=links[0].direction, jump=True))
        way = state.action
        while state.action:
            state = self._controller.advance(state, Inputs())
        return way if self._is_done(state) else None

    def _is_done(self, state: State) -> bool:
        if holds := self._fixture.holds:
            node = state.mode.node()
            return node is not None and node.point == len(holds) - 1
        past = state.position - self._goal
        is_past = past.y >= 0.0 and past.z >= -ON_TOP_SLACK * self._settings.size
        return is_past and state.mode.contact is not None

    def _has_failed(self, state: State) -> bool:
        """Down in a gap, or back on the floor before an obstacle."""
        is_low = state.position.z < self._settings.capsule_skin
        if self._fixture.start.z:
            return (
                not state.mode.fitted
                and state.position.z < min(self._fixture.start.z, self._goal.z) / 2
            )
        return is_low and "land" in state.events and state.position.y < 0.0
