"""Builds the traversal graph: all of it for a check, or only as far as a search asks."""

from collections.abc import Iterator, Sequence

from mathutils import Vector

from ..collision.capsule import GroundContact
from ..errors import ParkourError
from ..geometry import FORWARD, ZERO, flat
from ..progress import Steps
from ..refusal import Refusal
from ..sim.actions import Stance
from ..sim.context import CharacterContext
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.mode import NavNode
from ..sim.state import RESPAWN, State
from .graph import Graph, NavLink
from .ground import GroundNodes, Runs
from .low_ways import LowWays
from .sites import Found, Surveyor

MOST_NODES = 600_000
_SPACING = 0.5  # at size 1
_LONGEST_FALL = 10.0  # seconds
_NODES_IN_A_TILE = 64


class Explorer:
    """Work that is cancelled between two yields is kept, and carries on when asked for again."""

    def __init__(self, context: CharacterContext) -> None:
        self.context = context
        self.graph = Graph(context.capsule, _SPACING * context.settings.size)
        self.is_complete = False
        self._controller = Controller(context.coarse(), ZERO, FORWARD)
        self._standing = GroundNodes(context, self.graph, Stance.STANDING)
        self.walker = self._standing.walker
        self._runs = Runs(context, self.graph, self._standing)
        self._surveyor = Surveyor(self._controller, self.graph, self._runs)
        low_walk = context.character.low_walk
        self._low = LowWays(context, self.graph, low_walk) if low_walk else None
        self._explored = 0  # every node before this one

    def explore_all(self) -> Steps[Graph]:
        """Covers all the level's ground and climb points, whether or not they can be reached."""
        if not self.is_complete:
            tiles = self._standing.tiles(MOST_NODES // _NODES_IN_A_TILE * 8)
            if tiles is None:
                raise _too_large()
            share = 0.0
            for done, tile in enumerate(tiles):
                self._standing.cover(*tile)
                yield 0.1 * done / len(tiles)
            for point in range(len(self.context.network.points)):
                self.hang_at(point)
                yield 0.1
            for explored in self._explore_waiting():
                yield (share := max(share, 0.1 + 0.9 * explored))
            self.is_complete = True
        # A start or a goal that was looked up since may have added a node.
        for _ in self._explore_waiting():
            yield 1.0
        return self.graph

    def leaving(self, node: int) -> Sequence[NavLink]:
        """Like `Graph.leaving`, but explores the node first if that is still to do."""
        if not self.graph.is_explored(node):
            if len(self.graph.nodes) > MOST_NODES:
                raise _too_large()
            self.graph.set_leaving(node, list(self._links_from(node)))
        return self.graph.leaving(node)

    def landed(self, position: Vector, facing: Vector = FORWARD) -> State | None:
        """Where a character that starts at `position` comes to stand; None if it never does."""
        controller = Controller(self.context, position, facing)
        state = controller.start
        for _ in range(round(_LONGEST_FALL / STEP)):
            if state.is_settled or RESPAWN in state.events:
                break
            state = controller.advance(state, Inputs())
        return state if state.is_settled and RESPAWN not in state.events else None

    def node_of(self, state: State) -> int:
        """For a character that stands or hangs."""
        node = state.mode.node()
        assert node is not None
        return self.node_under(node.contact) if node.contact else self._hold(node)

    def node_under(self, contact: GroundContact) -> int:
        low_walk = self.context.character.low_walk
        if self._low and low_walk and self.context.is_low(contact.position, low_walk.stance):
            return self._low.nodes.node_of(contact)
        return self._standing.node_of(contact)

    def ground_near(self, point: Vector, slack: float) -> GroundContact | None:
        """Where the body fits on the ground there, upright or else low."""
        upright = self.walker.stand_near(point, slack)
        return upright or (self._low.nodes.walker.stand_near(point, slack) if self._low else None)

    def hang_at(self, point: int) -> int | Refusal:
        """The node of a climb point, or why no body can hang there."""
        hang = self._controller.context.climbing.hang(self.context.network.points[point])
        return hang if isinstance(hang, Refusal) else self._hold(NavNode.at(hang.point, point))

    def _hold(self, node: NavNode) -> int:
        assert node.point is not None
        known = self.graph.hang_at(node.point)
        return self.graph.add(node) if known is None else known

    def _explore_waiting(self) -> Iterator[float]:
        while self._explored < len(self.graph.nodes):
            self.leaving(self._explored)
            self._explored += 1
            yield self._explored / len(self.graph.nodes)

    def _links_from(self, node: int) -> Iterator[NavLink]:
        here = self.graph.nodes[node]
        runs, blocked = self._runs.leaving(node) if here.contact and not here.is_low else ([], [])
        yield from runs
        if self._low and here.contact:
            low, still_blocked = self._low.leaving(node, blocked, {run.target for run in runs})
            blocked = still_blocked if here.is_low else blocked
            yield from low
        for found in list(self._surveyor.leaving(node, blocked)):
            if (link := self._link(node, found)).target != node:
                yield link

    def _link(self, source: int, found: Found) -> NavLink:
        move, attempt, (end, seconds, start, traversal) = found
        target, nodes = self.node_of(end), self.graph.nodes
        run_up = flat(attempt.position - nodes[source].position).length
        seconds += run_up / self.context.settings.run_speed
        plan = start and start.state.mode.fitted
        obstacle = plan.anchor.collider if plan and end.is_on_foot else None
        traversal = traversal or move.traversal
        assert traversal is not None
        action, name = start.name if start else move.label, (obstacle or nodes[target]).name
        return NavLink(source, target, seconds, traversal, action, name, attempt)


def _too_large() -> ParkourError:
    return ParkourError(
        f"The level has room for more than {MOST_NODES:,} standing places. Shrink its ground "
        "plane, or choose a collision collection that holds only the part to play."
    )
