"""Measures the way from one node to another exactly, and says which envelopes span it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mathutils import Vector

from ..collision.protocol import ray_between
from ..geometry import FORWARD, UP, at_height, clamp, flat, right_of
from ..refusal import Refusal
from ..sim.actions import Stance
from ..sim.context import height_of
from ..sim.envelope import Crossing, Envelope
from ..sim.mode import NavNode
from ..sim.move import Move
from .clearance import CHEST, CLEAR, Clearance
from .graph import Graph
from .ground.tile import Mark
from .squeezes import too_low, too_narrow
from .trials import LOOKS

# Metres at size 1.
_PATCH = 0.4  # the most from the middle of a patch's rim to its ends


class Bound(NamedTuple):
    move: Move
    envelope: Envelope


class Sighting(NamedTuple):
    crossing: Crossing
    margins: tuple[tuple[int, float], ...]  # the index of each bound that spans it, and by how much


class Crossings:
    def __init__(self, graph: Graph, bounds: Sequence[Bound]) -> None:
        self.bounds, self._graph, self._context = bounds, graph, graph.context
        self._size, self._world = graph.context.settings.size, graph.context.world
        self._aided_looks = max([LOOKS * self._size, *(bound.envelope.looks for bound in bounds)])
        self._keys: dict[int, tuple[bytes, int]] = {}

    def sighting(
        self, source: int, target: int, is_solid: bool = False, aided: bool = False
    ) -> Sighting | None:
        """None if no move could take it. If it `is_solid`, a free flight needs room for a body."""
        graph, is_solid = self._graph, is_solid and not aided
        if is_solid:
            seen = self.sighting(source, target)
            if seen is None or all(self.bounds[i].envelope.is_ruled for i, _ in seen.margins):
                return seen
        visited: list[Vector] = []
        return graph.memo.recall(
            ("sighting", self.key(source), self.key(target), is_solid, aided),
            lambda: self._sighting(source, target, is_solid, aided, visited),
            lambda _: (Vector(graph.rim[source]), Vector(graph.rim[target]), *visited),
            self._aided_looks if aided else LOOKS * self._size,
        )

    def key(self, node: int) -> tuple[bytes, int]:
        if (key := self._keys.get(node)) is None:
            position, point = self._graph.position[node], max(-1, node - self._graph.patches)
            key = self._keys[node] = position.tobytes(), point
        return key

    def between(self, source: int, target: int) -> Crossing | None:
        """None if the body fits at neither end."""
        graph = self._graph
        if (end := graph.node(target)) is None or (start := self._start(source)) is None:
            return None
        lip, edge = Vector(graph.rim[source]), Vector(graph.rim[target])
        for _ in range(2):
            edge = self._nearest(target, lip)
            lip = self._nearest(source, edge)
        across, rise = flat(edge - lip), edge.z - lip.z
        inward, outward = -Vector(graph.outward[target]), Vector(graph.outward[source])
        is_underneath = (
            rise < -self._context.capsule.height and across.normalized().dot(outward) < -0.5
        )
        if is_underneath or across.length < CLEAR * self._size:
            ways = (inward, outward) if rise > 0.0 else (outward, inward)
            onward = flat(end.position - start.position)
            across = next((way for way in (*ways, onward) if way.length > 0.5), across)
        return Crossing(start, end, lip, edge, across.normalized() if across.length else FORWARD)

    def _start(self, source: int) -> NavNode | None:
        """A body that slides may leave from where none can stand."""
        graph = self._graph
        node = graph.node(source)
        if node is None and graph.is_crawlway(source):
            return NavNode(Vector(graph.position[source]), UP, "", is_low=True)
        return node

    def _nearest(self, node: int, point: Vector) -> Vector:
        """The place in a node that is nearest to a point, seen from above."""
        graph, reach = self._graph, _PATCH * self._size
        rim = Vector(graph.rim[node])
        if node >= graph.patches:
            return rim
        away = flat(point - rim)
        toward = away.normalized()
        probe = rim + toward * min(reach, away.length)
        touch = self._world.nearest(probe + UP * self._context.capsule.tolerance, reach * 1.5)
        if touch is None or abs(touch.point.z - rim.z) > self._context.capsule.step_height:
            return rim
        found, outward = touch.point, flat(probe - touch.point)
        if outward.length > self._context.capsule.tolerance:
            # Along a straight edge, to where the other point is square on.
            along = right_of(outward.normalized())
            probe += along * clamp((point - found).dot(along), -reach, reach)
            again = self._world.nearest(probe, outward.length + reach)
            is_level = again is not None and abs(again.point.z - found.z) < reach / 4
            found = again.point if again and is_level else found
        elif wall := ray_between(self._world, rim + UP * reach, found + UP * reach):
            found = at_height(wall.point, rim.z)
        return found if flat(point - found).length <= away.length + reach / 2 else rim

    def matching(self, crossing: Crossing) -> Iterator[tuple[int, Bound]]:
        """The bounds whose ends are of the crossing's kinds."""
        ends = crossing.start.point is not None, crossing.end.point is not None
        rails = tuple(node.rail and node.rail.kind for node in (crossing.start, crossing.end))
        for index, bound in enumerate(self.bounds):
            envelope = bound.envelope
            if (
                (envelope.from_hold, envelope.to_hold) == ends
                and envelope.rails == rails
                and not envelope.crawls
            ):
                yield index, bound

    def _sighting(
        self, source: int, target: int, is_solid: bool, aided: bool, visited: list[Vector]
    ) -> Sighting | None:
        """Adds to `visited` the places far from both ends that the answer depends on."""
        if (crossing := self.between(source, target)) is None:
            return None
        span = crossing.span
        if source < self._graph.patches and self._graph.atlas.marks[source] & Mark.CHUTE:
            span -= self._chute(crossing)
        margins, clearance = [], self.clearance(source, target, crossing)
        for index, (_, envelope) in self.matching(crossing):
            if envelope.is_aided != aided:
                continue
            length = span if envelope.flight else crossing.span
            if (margin := envelope.margin(self._context, crossing, length)) < 0.0:
                continue
            if not envelope.flight and (envelope.from_hold or envelope.to_hold):
                is_refused = envelope.explain and envelope.explain(self._context, crossing)
                margins += [] if is_refused else [(index, margin)]
            elif aided or clearance.is_clear(envelope, is_solid and not envelope.is_ruled):
                margins.append((index, margin))
            elif not envelope.is_ruled and (detour := clearance.detour(envelope, is_solid)):
                margin, way = detour
                if not margins:
                    facing = flat(way[0] - crossing.start.position).normalized()
                    crossing = crossing._replace(facing=facing, way=way)
                margins.append((index, margin))
        visited += clearance.visited
        return Sighting(crossing, tuple(margins)) if margins else None

    def _chute(self, crossing: Crossing) -> float:
        """How far from the lip a slope that is too steep to stand on carries the body."""
        capsule, spot, length = self._context.capsule, crossing.lip, 0.0
        while length + capsule.radius < crossing.span:
            above = spot + (crossing.facing + UP) * capsule.radius
            hit = self._world.ray(above, -UP, capsule.height)
            if hit is None or capsule.can_stand_on(hit.normal) or hit.point.z < crossing.edge.z:
                break
            spot, length = hit.point, length + capsule.radius
        return length

    def clearance(self, source: int, target: int, crossing: Crossing) -> Clearance:
        outward = [Vector(self._graph.outward[node]) for node in (source, target)]
        return Clearance(self._context, crossing, outward)

    def squeeze(self, crossing: Crossing) -> tuple[Vector, Refusal] | None:
        """An opening on the straight way between two floors, which is too low or too narrow."""
        context, first, last = self._context, crossing.start.position, crossing.end.position
        if not (crossing.start.contact and crossing.end.contact):
            return None
        if abs(crossing.rise) > context.capsule.highest_step:
            return None
        move = next((move for move, envelope in self.bounds if envelope.crawls), None)
        stance = Stance.LYING if move else Stance.STANDING
        if move is None and (low_walk := context.character.low_walk):
            move, stance = low_walk, low_walk.stance
        action = move and context.character.first_playable(move.id)
        needed, lift = height_of(context.settings, stance), UP * (CHEST * self._size)
        if not ray_between(self._world, first + lift, last + lift):
            return too_narrow(context, first + lift, last + lift)
        return too_low(context, first, last, needed, action.name if action else "the body")
