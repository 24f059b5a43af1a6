"""The traversal graph: a node for each patch of ground and each hold.

Positions are in metres, in world space. Runs follow from the ground. Moves are added by whoever
needs them: `sites.py` for a route, and `bridges.py` for a verdict.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from mathutils import Vector

from ..arrays import Bools, Floats, Ints
from ..features.network import LinkKind
from ..features.rails import RailKind
from ..geometry import flat
from ..progress import finished
from ..refusal import Refusal
from ..sim.mode import NavNode
from ..sim.site import Attempt, Family, Mark, Traversal
from .ground.atlas import Atlas
from .links import RUNNING, NavLink
from .memo import Memo
from .places import Places
from .trials import Trial, Trials

_LOOKS = 2.0  # metres at size 1: how far round a place the capsule and a hang look
_LEAP = Traversal(1.5, is_aimed=False, mark=Mark.LIP, flies=True, family=Family.JUMP)


KINDS = 2 + len(RailKind)


def kind_of(is_hold: bool, rail: RailKind | None) -> int:
    """A number for the ground, one for climb points, and one for each kind of rail."""
    return 2 + list(RailKind).index(rail) if rail else int(is_hold)


class _Adjacency:
    def __init__(self, pairs: Ints, count: int) -> None:
        sources = pairs.T.ravel()
        self._order, self._pairs = np.argsort(sources, kind="stable"), len(pairs)
        self._targets = pairs.T[::-1].ravel()[self._order]
        self._first = np.append(0, np.cumsum(np.bincount(sources, minlength=count)))

    def of(self, node: int) -> list[int]:
        return list(
            dict.fromkeys(self._targets[self._first[node] : self._first[node + 1]].tolist())
        )

    def pairs_of(self, node: int) -> list[tuple[int, int]]:
        """Each neighbour, and the index of the pair that joins it."""
        rows = slice(self._first[node], self._first[node + 1])
        pairs = self._order[rows] % max(1, self._pairs)
        return list(zip(self._targets[rows].tolist(), pairs.tolist(), strict=True))


class Graph:
    """The patches come first, in the atlas's order, then the climb points, then the stations.

    An area is what can be left from anywhere once it has been entered anywhere: a region of sure
    ground, one tight patch, one hold, or the stations between which a body climbs freely. It goes
    by the index of its first node.
    """

    def __init__(
        self, places: Places, trials: Trials, memo: Memo, atlas: Atlas, holds: Floats, areas: Ints
    ) -> None:
        """`holds` has the position and the normal of each hold, and `areas` its area's first."""
        self.context, self.places, self.trials = places.context, places, trials
        self.memo, self.atlas = memo, atlas
        self.patches = len(atlas.area)
        self.count = self.patches + len(holds)
        self.first_station = self.patches + self.context.network.stations.first
        self.position = np.concatenate((atlas.position, holds[:, 0]))
        self.rim = np.concatenate((atlas.rim, holds[:, 0]))
        self.outward = np.concatenate((atlas.outward, holds[:, 1]))
        self.area = np.append(atlas.region, areas + self.patches)
        self._nodes: dict[int, NavNode | None] = {}
        self._patches_at: dict[tuple[float, ...], int | None] = {}

    @cached_property
    def sure(self) -> _Adjacency:
        return _Adjacency(self.atlas.joins.sure, self.count)

    @cached_property
    def tight(self) -> _Adjacency:
        return _Adjacency(self.atlas.joins.tight, self.count)

    @cached_property
    def climb_links(self) -> _Adjacency:
        """Whichever way they lead."""
        ends = [(link.source, link.target) for link in self.context.network.links]
        return _Adjacency(np.array(ends, np.intp).reshape(-1, 2) + self.patches, self.count)

    @property
    def shimmies(self) -> Ints:
        links = (k for k in self.context.network.links if k.two_way and k.kind is LinkKind.MOVE)
        return np.array([k[:2] for k in links], np.intp).reshape(-1, 2) + self.patches

    @cached_property
    def kinds(self) -> Ints:
        """For each node, its `kind_of`."""
        network, kinds = self.context.network, np.zeros(self.count, np.intp)
        kinds[self.patches :] = kind_of(True, None)
        for rail in network.rails:
            own = network.stations.on(rail)
            kinds[self.patches + own.start : self.patches + own.stop] = kind_of(True, rail.kind)
        return kinds

    def among(self, areas: Iterable[int]) -> Bools:
        """For each node, whether it is in one of these areas."""
        is_chosen = np.zeros(self.count, bool)
        is_chosen[list(areas)] = True
        return np.asarray(is_chosen[self.area])

    def node(self, index: int) -> NavNode | None:
        """Exactly where the body is there; None if it does not fit after all."""
        if index not in self._nodes:
            position, point = Vector(self.position[index]), index - self.patches

            def find() -> NavNode | None:
                found = self.places.hold(point) if point >= 0 else self.places.on_patch(position)
                return None if isinstance(found, Refusal) else found

            key, margin = (position[:], max(point, -1)), _LOOKS * self.context.settings.size
            self._nodes[index] = self.memo.recall(key, find, lambda _: [position], margin)
        return self._nodes[index]

    def is_crawlway(self, index: int) -> bool:
        """Whether a patch is too low to walk on in any stance."""
        is_low = index < self.patches and self.atlas.room[index] < self.atlas.shape.heights[-1]
        return bool(is_low) and self.node(index) is None

    def place(self, index: int) -> Vector:
        node = self.node(index)
        return node.position if node else Vector(self.position[index])

    def name(self, index: int) -> str:
        """Of the object underfoot, or of the climb point."""
        if node := self.node(index):
            return node.name
        touch = self.context.world.nearest(self.place(index), self.context.capsule.height)
        return touch.collider.name if touch else ""

    def index_of(self, node: NavNode) -> int | None:
        if node.point is not None:
            return self.patches + node.point
        if (position := node.position[:]) not in self._patches_at:
            self._patches_at[position] = self.atlas.patch_at(np.array(position))
        return self._patches_at[position]

    def runs(self, source: int) -> Iterator[NavLink]:
        stance, here = self.atlas.stance, self.position[source]
        targets = self.sure.of(source)
        lengths = np.linalg.norm(self.position[targets] - here, axis=1).tolist()
        for target, length in zip(targets, lengths, strict=True):
            yield self._run(source, target, length, bool(stance[source] or stance[target]))
        for target, join in self.tight.pairs_of(source):
            if target not in targets and (link := self.squeeze(source, target, join)):
                yield link

    def climbs(self, source: int) -> Iterator[NavLink]:
        """Along a rail, to the stations on either side that are in the same area."""
        node = self.node(source) if source >= self.patches else None
        if node is None or node.rail is None:
            return
        move = self.context.character.rail_moves[node.rail.kind]
        for target in (source - 1, source + 1):
            if 0 <= target < self.count and self.area[target] == self.area[source]:
                attempt = move.along_to(self.context, node, target - self.patches)
                trial = finished(self.trials.of(attempt))
                if isinstance(trial, Trial):
                    yield from filter(None, [self.link(source, attempt, trial, move.label, None)])

    def is_along_a_rail(self, source: int, target: int) -> bool:
        stations, first = self.context.network.stations, min(source, target) - self.patches
        is_next = abs(source - target) == 1 and first >= stations.first
        return is_next and stations[first].rail is stations[first + 1].rail

    def squeeze(self, source: int, target: int, join: int) -> NavLink | None:
        """The run through a tight join, if the body gets through."""
        is_low = bool(self.atlas.joins.room[join] < self.context.capsule.height)
        return self.walk(source, target, Vector(self.atlas.joins.via[join]), is_low)

    def walk(self, source: int, target: int, via: Vector, is_low: bool) -> NavLink | None:
        """The run between two nodes that are close: straight, or else by way of a point."""
        start, end = self.node(source), self.node(target)
        if start is None or end is None:
            return None
        is_low = is_low or start.is_low or end.is_low

        def find() -> int | None:
            ways = ([end.position], [via, end.position])
            return next((len(w) for w in ways if self.places.walks(start, w, is_low)), None)

        key = (start.position[:], via[:], end.position[:], is_low)
        margin = _LOOKS * self.context.settings.size
        if (legs := self.memo.recall(key, find, lambda _: [via], margin)) is None:
            return None
        length = (end.position - start.position).length
        link = self._run(source, target, length, is_low, start.guide or end.guide)
        return link._replace(via=via) if legs > 1 else link

    def _run(
        self, source: int, target: int, length: float, is_low: bool, guide: str = ""
    ) -> NavLink:
        settings, character = self.context.settings, self.context.character
        guides = (each for each in character.guided_walks if each.id == guide)
        if (move := character.low_walk if is_low else next(guides, None)) is None:
            return NavLink(source, target, length / settings.run_speed, RUNNING)
        action = self.context.character.first_playable(move.id)
        assert action is not None and move.traversal is not None
        speed = min(settings.run_speed, move.speed(settings))
        return NavLink(source, target, length / speed, move.traversal, action.name)

    def link(
        self, source: int, attempt: Attempt, trial: Trial, label: str, usual: Traversal | None
    ) -> NavLink | None:
        """The move that proposed the attempt gives the `label` and the `usual` traversal."""
        if (target := self.index_of(trial.end)) in (None, source):
            return None
        assert target is not None
        run_up = flat(attempt.position - Vector(self.position[source])).length
        return NavLink(
            source,
            target,
            trial.seconds + run_up / self.context.settings.run_speed,
            trial.traversal or usual or _LEAP,
            trial.action or label,
            trial.obstacle or trial.end.name,
            attempt,
            end=trial.end.position,
        )
