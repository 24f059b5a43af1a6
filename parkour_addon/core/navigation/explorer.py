"""Owns what navigation knows about one level, and takes over what still holds after an edit."""

from collections.abc import Hashable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..arrays import Bools, Floats, Ints
from ..collision.capsule import LEVEL_ROUNDING
from ..errors import ParkourError
from ..features.network import Network
from ..features.rail_rules import Stretch
from ..features.rail_tops import RailTop
from ..features.rails import Rail
from ..geometry import FORWARD, ZERO
from ..progress import Steps, between
from ..sim.actions import Stance
from ..sim.context import CharacterContext
from ..sim.controller import Controller
from ..sim.inputs import STEP, Inputs
from ..sim.mode import NavNode
from ..sim.state import RESPAWN, State
from .bridges import Bridges
from .crossings import Bound
from .graph import Graph
from .ground.atlas import Atlas
from .ground.tile import Shape
from .ground.tiles import Tiles
from .ground.triangles import Level
from .memo import Memo
from .pairs import KnownPairs, Pairs
from .places import Places
from .reach import Reach
from .sites import Surveyor
from .trials import Trials

_LONGEST_FALL = 10.0  # seconds
_SMALLEST_CELL = 0.06  # metres at size 1


class _Known(NamedTuple):
    tiles: Tiles
    memo: Memo
    network: Network
    holds: Floats  # the position and the normal of each hold
    areas: Ints  # for each hold, the first of those that it is freely climbed to and from
    lowest: float


class Explorer:
    """Work that is cancelled between two yields is kept, and is not done again."""

    def __init__(self, context: CharacterContext, earlier: "Explorer | None" = None) -> None:
        """`earlier` is for the same character, in the level as it was before an edit."""
        # Envelopes, and all that was found with them, depend on the rails.
        if earlier and earlier.context.network.rails != context.network.rails:
            earlier = None
        self.context: CharacterContext = context
        self.shape = _shape_of(context)
        self._controller = Controller(context.coarse(), ZERO, FORWARD)
        self.places = Places(self._controller.context)
        self.walker = self.places.walker
        self.bounds: list[Bound] = (
            earlier.bounds
            if earlier
            else [
                Bound(move, each) for move in context.moves.values() for each in move.reach(context)
            ]
        )
        self._known: _Known | None = earlier._known if earlier else None
        self._pairs: KnownPairs = earlier._pairs if earlier else {}
        self._is_read = False
        self._whole: Graph | None = None
        self._surveyor: Surveyor | None = None
        self._reach: tuple[int, Reach] | None = None
        self._choices: dict[CharacterContext, Explorer] = {}

    def choosing(self, use: tuple[str, ...], avoid: tuple[str, ...]) -> "Explorer":
        """For the character with other moves first, or left out. Its links are its own."""
        if (context := self.context.choosing(use, avoid)) is self.context:
            return self
        if context not in self._choices:
            self._choices[context] = Explorer(context)
        return self._choices[context]

    @property
    def skies(self) -> list[str]:
        """The names of the shells far round the level, which are left out. Read a graph first."""
        return self._known.tiles.level.skies if self._known else []

    def graph(self, window: Floats | None = None) -> Steps[Graph]:
        """Of the whole level, or of at least the part in a (2, 2) window."""
        if self._whole:
            return self._whole
        known = yield from between(0.0, 0.05, self._read())
        atlas = Atlas(self.shape, (yield from between(0.05, 0.95, known.tiles.steps(window))))
        yield from between(0.95, 1.0, atlas.steps())
        trials = Trials(self._controller, known.memo)
        graph = Graph(self.places, trials, known.memo, atlas, known.holds, known.areas)
        if window is None:
            self._whole = graph
        return graph

    def surveyor(self, graph: Graph) -> Surveyor:
        if self._surveyor is None or self._surveyor.graph is not graph:
            self._surveyor = Surveyor(graph)
        return self._surveyor

    def reach(self, graph: Graph, start: int) -> Steps[Reach]:
        """From a node of the whole graph. The last one is kept, so routes agree with the check."""
        if self._reach and self._reach[0] == graph.area[start]:
            return self._reach[1]
        return (yield from self.new_reach(graph, start))

    def new_reach(self, graph: Graph, start: int) -> Steps[Reach]:
        """It owes nothing to the questions that were asked before."""
        is_usable = np.ones(graph.count, bool)
        if start < graph.patches:
            is_usable[: graph.patches] = graph.atlas.air == graph.atlas.air[start]
        reach = Reach((yield from self.bridges(graph, is_usable)), [area := int(graph.area[start])])
        self._reach = area, reach
        return reach

    def bridges(self, graph: Graph, is_usable: Bools) -> Steps[Bridges]:
        if len(self._pairs) > graph.count:  # most are of the level as it once was
            self._pairs.clear()
        pairs = Pairs(graph, self.bounds, is_usable, self._pairs)
        yield from pairs.steps()
        return Bridges(graph, self.bounds, pairs)

    def start_in(self, graph: Graph, node: NavNode) -> int:
        """The graph's node for a body that stands or hangs, even where it is only wedged."""
        index = graph.index_of(node)
        if index is None and graph.patches:
            distances = np.linalg.norm(graph.atlas.position - node.position[:], axis=1)
            index = (
                int(distances.argmin()) if distances.min() < self.context.capsule.height else None
            )
        if index is None:
            raise ParkourError(
                f"The character starts on '{node.name}', where there is no ground to walk on. "
                "Move it onto open ground."
            )
        return index

    def landed(self, position: Vector, facing: Vector = FORWARD) -> State | None:
        """Where a character that starts at `position` comes to stand; None if it never does."""
        controller = Controller(self.context, position, facing)
        state = controller.start
        for _ in range(round(_LONGEST_FALL / STEP)):
            if state.is_settled or RESPAWN in state.events:
                break
            state = controller.advance(state, Inputs())
        return state if state.is_settled and RESPAWN not in state.events else None

    def _read(self) -> Steps[_Known]:
        earlier, context = self._known, self.context
        if earlier and self._is_read:
            return earlier
        level = yield from Level.steps(
            context.world.solids(), self.shape, earlier and earlier.tiles.level
        )
        yield 1.0
        network, lowest, memo = context.network, context.world.lowest or 0.0, Memo()
        if earlier and earlier.network is network and not context.world.has_movers:
            holds = earlier.holds
        else:
            holds = _holds_of(context)
            yield 1.0
        # A fall that left the level may now land, if the level goes deeper.
        if earlier and lowest >= earlier.lowest:
            moved = _changed_holds(earlier, network, holds)
            yield 1.0
            if moved is not None:
                changes = np.concatenate((level.changes_since(earlier.tiles.level), moved))
                memo = yield from earlier.memo.after(_with_rails(context, changes))
        areas = yield from _areas_of(self.places.context, memo)
        fall = np.array([level.lowest - level.highest])
        spans = (
            b.envelope.reach(np.maximum(fall, b.envelope.rises[0]))
            for b in self.bounds
            if not b.envelope.crawls
        )
        flight = max((float(span[0]) for span in spans), default=0.0)
        tiles = Tiles(level, self.shape, holds[:, 0], flight, earlier and earlier.tiles)
        if not self._is_read or self._known is None:
            self._known, self._is_read = _Known(tiles, memo, network, holds, areas, lowest), True
        return self._known


def _holds_of(context: CharacterContext) -> Floats:
    network, stations = context.network, context.network.stations
    rows = [point.position[:] + point.normal[:] for point in network.points]
    for index in stations.indices:
        rail = stations[index].rail
        normal = context.rails.now(rail).normal if rail.kind.is_braced else ZERO
        rows.append(stations.position(context.world, index)[:] + normal[:])
    return np.array(rows).reshape(-1, 2, 3)


def _with_rails(context: CharacterContext, changes: Floats) -> Floats:
    """Adds the box of each rail that is near a change, since what blocks one part affects all."""
    boxes = [changes]
    for rail in context.network.rails:
        if move := context.character.rail_moves.get(rail.kind):
            line = np.array(rail.moved(context.rails.displacement(rail)).line)
            box, margin = np.array((line.min(0), line.max(0))), move.surroundings(context, rail)
            is_near = (changes[:, 0] <= box[1] + margin) & (changes[:, 1] >= box[0] - margin)
            boxes += [box[None]] if is_near[:, :2].all(axis=1).any() else []
    return np.concatenate(boxes)


def _areas_of(context: CharacterContext, memo: Memo) -> Steps[Ints]:
    stations = context.network.stations
    areas = np.arange(stations.indices.stop)
    for rail in context.network.rails:
        if rail.kind in context.rail_kinds and not context.moves.on_rail[rail.kind].is_one_way:
            own = stations.on(rail)
            line = rail.moved(context.rails.displacement(rail)).line
            parts = memo.recall(
                ("climbed", rail), partial(_climbed, context, rail), partial(_same, line), 0.0
            )
            for part in parts:
                inside = [index for index in own if part.holds(stations[index].along)]
                areas[inside] = inside[:1]
            yield 1.0
    return areas


def _same(points: Iterable[Vector], _: object) -> Iterable[Vector]:
    return points


def _climbed(context: CharacterContext, rail: Rail) -> list[Stretch]:
    """The parts of a rail that a body goes up and down. Going up, it leaves at a top."""
    tops = ((each, context.rails.top(rail, each)) for each in context.rails.stretches(rail))
    return [s._replace(high=top.along) if isinstance(top, RailTop) else s for s, top in tops]


def _changed_holds(earlier: _Known, network: Network, holds: Floats) -> Floats | None:
    """Boxes round the climb points that differ. None if the points are numbered in another way."""
    before, count = earlier.network, len(earlier.network.points)
    if [point.id for point in before.points] != [point.id for point in network.points[:count]]:
        return None

    def described(network: Network, index: int) -> Hashable:
        point = network.points[index]
        return point.name, point.mount, tuple(network.leaving(index))

    is_changed = np.ones(len(holds), bool)
    is_changed[:count] = (earlier.holds[:count] != holds[:count]).any(axis=(1, 2))
    if before is not network:
        is_changed[:count] |= np.array(
            [described(before, i) != described(network, i) for i in range(count)], bool
        )
    if len(holds) == len(earlier.holds):  # otherwise the stations have other numbers
        is_changed[count:] = (earlier.holds[count:] != holds[count:]).any(axis=(1, 2))
    points = np.concatenate(
        (earlier.holds[is_changed[: len(earlier.holds)], 0], holds[is_changed, 0])
    )
    return np.asarray(np.stack((points, points), axis=1))


def _shape_of(context: CharacterContext) -> Shape:
    settings, capsules, low_walk = context.settings, context.capsules, context.character.low_walk
    stances = (Stance.STANDING, *([low_walk.stance] if low_walk else []))
    return Shape(
        max(settings.capsule_radius / 2, _SMALLEST_CELL * settings.size),
        context.capsule.highest_step,
        float(np.cos(settings.slope_limit)) - LEVEL_ROUNDING,
        tuple(capsules[stance].height for stance in stances),
        min(capsule.height for capsule in capsules.values()),
    )
