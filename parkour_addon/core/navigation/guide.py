"""Leads a character that is being played to a clicked goal, searching a little in each step."""

import time
from collections import deque

from mathutils import Vector

from ..geometry import FORWARD, ZERO
from ..progress import Steps
from ..sim.context import CharacterContext
from ..sim.controller import Controller
from ..sim.inputs import Inputs
from ..sim.state import State
from .explorer import Explorer
from .pilot import Trace
from .routing import Blocked, Router
from .targets import target_at

_ASTRAY = 0.3  # at size 1
_MOST_RETRIES = 3


class Guide:
    """The character comes to rest while a route is searched for, since a proof needs its start."""

    def __init__(self, played: CharacterContext) -> None:
        self._context = CharacterContext(
            played.character, played.world.trees, played.network, posed=False
        )
        self._explorer = Explorer(self._context)
        self._controller = Controller(self._context, ZERO, FORWARD)
        self._goal, self._retries = ZERO, 0
        self._search: Steps[None] | None = None
        self._ahead: deque[State] = deque()  # each holds the inputs that lead to it
        self._expected: Vector | None = None
        self.blocked: Blocked | None = None  # news, for the player to take

    @property
    def is_busy(self) -> bool:
        return self._search is not None or bool(self._ahead)

    def stop(self) -> None:
        self._search = self._expected = None
        self._ahead.clear()

    def go_to(self, state: State, goal: Vector, retries: int = _MOST_RETRIES) -> None:
        self.stop()
        self._goal, self._retries = goal, retries
        if self._context.world.has_movers:
            self._explorer = Explorer(self._context, self._explorer)
        if state.is_on_foot and self._explorer.walker.is_open(state.position, goal):
            self._ahead.append(state._replace(held=Inputs(goal=(goal.x, goal.y, goal.z))))
            return
        router = Router(self._explorer, self._controller)
        if rest := router.halted(Trace(state)):
            self._ahead += rest.states()[1:]
            self._search = self._searching(router, rest)

    def think(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while self._search is not None and time.perf_counter() < deadline:
            if next(self._search, None) is None:
                self._search = None

    def inputs(self, state: State) -> Inputs | None:
        """For the next step. If a platform has carried the character off, it searches again."""
        size = self._context.settings.size
        if (
            self._ahead
            and self._expected
            and (state.position - self._expected).length > _ASTRAY * size
        ):
            self.stop()
            if self._retries:
                self.go_to(state, self._goal, self._retries - 1)
        if not self._ahead:
            return None
        step = self._ahead.popleft()
        self._expected = step.position
        return step.held

    def _searching(self, router: Router, rest: Trace) -> Steps[None]:
        target = target_at(self._explorer, self._goal, "the click")
        outcome = yield from router.route(rest, [target])
        self.blocked = outcome if isinstance(outcome, Blocked) else None
        if outcome.run:
            self._ahead += outcome.run.states(rest)
