"""Runs the controller at one fixture, with Jump pressed at each moment that can be the best."""

from collections.abc import Iterator
from itertools import product

from ...collision.cached import CachedWorld
from ...geometry import FORWARD, RIGHT, ZERO, Placement
from ...sim.context import Character, CharacterContext
from ...sim.controller import Controller
from ...sim.fixture import ON_TOP_SLACK, Fixture, rise_time, run_up, top_speed
from ...sim.inputs import STEP, Inputs, has_run_out
from ...sim.state import State

_HERE = Placement(ZERO, 0.0)
_STOPPED = 1e-3  # seconds: a step that covers less than this of the last one's speed has stopped
_MOST_STEPS = round(30 / STEP)
_SETTLING_SECONDS = 0.25
_LATE_STRIDE = 4  # steps between the presses that are tried in the grace time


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
        self._ahead = Inputs(move=(0.0, 1.0), shift=settings.shift_runs == runs_faster)

    def way(self) -> str | None:
        approach = list(self._approach())
        if self._is_done(approach[-1]):
            return "Walk"
        settings, moments = self._settings, self._moments(approach)
        presses = [self._ahead._replace(jump=True)]
        if settings.roll_lift > 0.0 or settings.roll_speed > top_speed(settings):
            presses.append(self._ahead._replace(dodge=True))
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
        distances = (min(settings.scan_reach, settings.edge_reach), unseen_edge, rise / 2, rise)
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
        settings, way = self._settings, None
        patience = _SETTLING_SECONDS + max(settings.jump_buffer, settings.landing_time)
        for _ in range(_MOST_STEPS):
            state = self._controller.advance(state, inputs)
            if (start := state.started) and (way is None or self._moves[start.trigger].traversal):
                way = start.name
            if self._is_done(state):
                return way or "Walk"
            if state.is_settled and not state.is_on_foot:
                return self._hop(state)
            patience -= STEP * state.is_on_foot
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
            return state.position.z < min(self._fixture.start.z, self._goal.z) / 2
        return is_low and "land" in state.events and state.position.y < 0.0
