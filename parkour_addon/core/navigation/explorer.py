"""Builds the traversal graph: all of it for a check, or only as far as a search asks."""

from collections.abc import Iterator, Sequence

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..errors import ParkourError
from ..geometry import FORWARD, ZERO, flat
from ..progress import Steps
from ..refusal import Refusal
from ..sim.context import CharacterContext
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.plan import Hanging
from ..sim.state import RESPAWN, Grounded, State
from .climbing import Climbing
from .graph import Graph, NavLink
from .ground_moves import Found, GroundMoves
from .runs import Runs
from .standing import GroundNodes
from .trials import is_settled

MOST_PLACES = 600_000
_SPACING = 0.5  # at size 1
_LONGEST_FALL = 10.0  # seconds
_PLACES_IN_A_TILE = 64


class Explorer:
    """Work that is cancelled between two yields is kept, and carries on when asked for again."""

    def __init__(self, body: CharacterContext) -> None:
        self.body = body
        self.graph = Graph(body.capsule, _SPACING * body.settings.size)
        self.is_complete = False
        self._controller = Controller(body.roughened(), ZERO, FORWARD)
        self._standing = GroundNodes(body, self.graph)
        self.walker = self._standing.walker
        self._runs = Runs(body, self.graph, self._standing)
        self._moves = GroundMoves(self._controller, self.graph, self._runs)
        self._climbing = Climbing(self._controller, self.graph, self._standing)
        self._explored = 0  # every place before this one

    def explore_all(self) -> Steps[Graph]:
        """Covers all the level's ground and climb points, whether or not they can be reached."""
        if not self.is_complete:
            tiles = self._standing.tiles(MOST_PLACES // _PLACES_IN_A_TILE * 8)
            if tiles is None:
                raise _too_large()
            share = 0.0
            for done, tile in enumerate(tiles):
                self._standing.cover(*tile)
                yield 0.1 * done / len(tiles)
            for point in range(len(self.body.network.points)):
                self._climbing.place_of(point)
                yield 0.1
            for explored in self._explore_waiting():
                yield (share := max(share, 0.1 + 0.9 * explored))
            self.is_complete = True
        # A start or a goal that was looked up since may have added a place.
        for _ in self._explore_waiting():
            yield 1.0
        return self.graph

    def leaving(self, place: int) -> Sequence[NavLink]:
        """Like `Graph.leaving`, but explores the place first if that is still to do."""
        if not self.graph.is_explored(place):
            if len(self.graph.places) > MOST_PLACES:
                raise _too_large()
            self.graph.set_leaving(place, list(self._links_from(place)))
        return self.graph.leaving(place)

    def landed(self, position: Vector, facing: Vector = FORWARD) -> State | None:
        """Where a character that starts at `position` comes to stand; None if it never does."""
        controller = Controller(self.body, position, facing)
        state = controller.start
        for _ in range(round(_LONGEST_FALL / STEP)):
            if is_settled(state) or RESPAWN in state.events:
                break
            state = controller.advance(state, Inputs())
        return state if is_settled(state) and RESPAWN not in state.events else None

    def place_of(self, state: State) -> int:
        """For a character that stands or hangs."""
        if isinstance(state.mode, Grounded):
            return self._standing.place_of(state.mode.footing)
        assert isinstance(state.mode, Hanging)
        place = self._climbing.place_of(state.mode.point)
        assert isinstance(place, int)
        return place

    def place_under(self, footing: GroundContact) -> int:
        return self._standing.place_of(footing)

    def hang_at(self, point: int) -> int | Refusal:
        """The place of a climb point, or why no body can hang there."""
        return self._climbing.place_of(point)

    def _explore_waiting(self) -> Iterator[float]:
        while self._explored < len(self.graph.places):
            self.leaving(self._explored)
            self._explored += 1
            yield self._explored / len(self.graph.places)

    def _links_from(self, place: int) -> Iterator[NavLink]:
        if self.graph.places[place].point is not None:
            for way in self._climbing.leaving(place):
                yield way if isinstance(way, NavLink) else self._link(place, way)
            return
        runs, blocked = self._runs.leaving(place)
        yield from runs
        for found in (*self._moves.leaving(place, blocked), *self._climbing.entries(place)):
            if (link := self._link(place, found)).target != place:
                yield link

    def _link(self, source: int, found: Found) -> NavLink:
        attempt, outcome = found
        target, places = self.place_of(outcome.end), self.graph.places
        run_up = flat(attempt.position - places[source].position).length
        seconds = outcome.seconds + run_up / self.body.settings.run_speed
        obstacle = outcome.obstacle or places[target].name
        return NavLink(source, target, seconds, outcome.kind, outcome.action, obstacle, attempt)


def _too_large() -> ParkourError:
    return ParkourError(
        f"The level has room for more than {MOST_PLACES:,} standing places. Shrink its ground "
        "plane, or choose a collision collection that holds only the part to play."
    )
