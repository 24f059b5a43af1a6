"""Runs the controller at one station, with Jump pressed at each moment that can be the best."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from mathutils import Vector
from numpy.typing import NDArray

from ...collision.cached import CachedWorld, ColliderMesh
from ...collision.protocol import Collider
from ...features.network import ClimbPoint, Link, LinkKind, Network, direction_between
from ...geometry import FORWARD
from ...sim.context import Character, CharacterContext
from ...sim.controller import Controller
from ...sim.inputs import STEP, Inputs
from ...sim.plan import Hanging
from ...sim.state import Airborne, Dodging, Grounded, State
from .stations import Block, Station, rise_time, run_up, top_speed

_QUADS = ((0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3))
_TRIANGLES = np.array([t for a, b, c, d in _QUADS for t in ((a, b, c), (a, c, d))], np.int32)
_MOST_STEPS = round(30 / STEP)
_SETTLING_SECONDS = 0.25
_LATE_STRIDE = 4  # steps between the presses that are tried in the grace time


class Bench:
    """One body, with each station in turn put before it: a body is slow to make."""

    def __init__(self, character: Character) -> None:
        self.character, self.settings = character, character.settings
        self._world = _ChangingWorld(())
        self._body = CharacterContext(character, self._world)

    def way_through(self, station: Station) -> str | None:
        """The action that does the station, or "Walk" or "Jump". None if nothing does."""
        self._world.change_to(_meshes(station, run_up(self.settings) * 4))
        self._body.network = _network(station)
        return _Trial(self._body, station).way()


class _ChangingWorld(CachedWorld):
    def change_to(self, meshes: list[ColliderMesh]) -> None:
        super().__init__(meshes)


class _Trial:
    def __init__(self, body: CharacterContext, station: Station) -> None:
        settings = body.settings
        self._station, self._settings = station, settings
        start = Vector((0.0, -run_up(settings), station.start_height))
        start.x = station.holds[0].x if station.holds else 0.0
        self._controller = Controller(body, start, FORWARD)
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
        state, grace = self._controller.start, self._settings.jump_grace
        for _ in range(_MOST_STEPS):
            yield state
            after = self._controller.advance(state, self._ahead)
            mode = after.mode
            is_late = isinstance(mode, Airborne) and mode.time >= grace - STEP / 2
            has_stopped = (after.position - state.position).length < state.velocity.length * 1e-3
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
            if "jump" in state.events:
                way = "Jump"
            elif state.action and not (way and isinstance(state.mode, Dodging)):
                way = state.action
            if self._is_done(state):
                return way or "Walk"
            if isinstance(state.mode, Hanging):
                return self._hop(state)
            patience -= STEP * isinstance(state.mode, Grounded)
            if patience < 0.0 or self._has_failed(state):
                break
        return None

    def _hop(self, state: State) -> str | None:
        links = self._controller.body.network.links
        if not links:
            return None
        state = self._controller.advance(state, Inputs())
        state = self._controller.advance(state, Inputs(move=links[0].direction, jump=True))
        way = state.action
        while state.action:
            state = self._controller.advance(state, Inputs())
        return way if self._is_done(state) else None

    def _is_done(self, state: State) -> bool:
        mode, (least_y, least_z) = state.mode, self._station.finish
        if isinstance(mode, Hanging):
            return mode.point == len(self._station.holds) - 1
        stands = isinstance(mode, Grounded | Dodging) and mode.footing is not None
        return stands and state.position.y >= least_y and state.position.z >= least_z

    def _has_failed(self, state: State) -> bool:
        """Down in a gap, or back on the floor before an obstacle."""
        is_low = state.position.z < self._settings.capsule_skin
        if self._station.start_height:
            return state.position.z < min(self._station.start_height, self._station.finish[1]) / 2
        return is_low and "land" in state.events and state.position.y < 0.0


def _meshes(station: Station, margin: float) -> list[ColliderMesh]:
    reach = margin + max(max(block.high) for block in station.blocks)
    floor = Block((-reach, -reach, -1.0), (reach, reach, 0.0))
    tagged = [(floor, ""), *((block, station.tag) for block in station.blocks)]
    return [
        ColliderMesh(Collider(index, "the station", (tag,)), _corners(block), _TRIANGLES)
        for index, (block, tag) in enumerate(tagged)
    ]


def _corners(block: Block) -> NDArray[np.float64]:
    return np.array(list(product(*zip(block.low, block.high, strict=True))), np.float64)


def _network(station: Station) -> Network:
    points = [ClimbPoint("", "the hold", hold, -FORWARD) for hold in station.holds]
    if len(points) < 2:
        return Network(points)
    return Network(points, [Link(0, 1, LinkKind.JUMP, direction_between(*points))])
