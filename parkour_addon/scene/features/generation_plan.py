"""Works out what a run of Generate Climb Points will change, and changes nothing."""

from collections.abc import Collection, Iterator

import bpy

from ...core.collision.cached import ColliderMesh
from ...core.features.linking import Hangs, linking_steps
from ...core.features.network import ClimbPoint, Link, LinkKind, Network, direction_between
from ...core.features.placing import Spot, find_spots
from ...core.features.rims import LONGEST_EDGE, has_endless_edge
from ...core.features.spacing_grid import ELBOW_ROOM, SpacingGrid
from ...core.features.succession import successors
from ...core.progress import Steps, between
from .generation_survey import GenerationSurvey, MadeLink

# Lengths are in metres, for a character of size 1.
_KIT_ROOM = 0.45  # no point is added this near to one that an instance brings
_SAME_PLACE, _SAME_NORMAL = 1e-3, 0.005  # a point that would change by less is left alone


class GenerationPlan:
    """Points are known by their ids. Those to be added have made-up ones until they exist."""

    def __init__(
        self, survey: GenerationSurvey, chosen: Collection[bpy.types.Object] | None
    ) -> None:
        self.survey = survey
        self.added: dict[str, Spot] = {}
        self.updated: dict[str, Spot] = {}
        self.withheld: dict[str, Spot] = {}  # the places of points that were moved or deleted
        self.removed: set[str] = set()
        self.links: set[MadeLink] = set()  # all that the record is to hold
        self.new_links: list[MadeLink] = []
        self.stale_links: set[MadeLink] = set()
        self.unreachable = 0
        self.notices = list(survey.level.notices)

        self._size = survey.rules.settings.size
        self._is_whole_level = chosen is None
        self._owners = self._usable(chosen)
        self.present = {point.id: point for point in survey.points}
        self._own = [uid for uid in survey.record.points if self._is_in_scope(uid)]

    def steps(self) -> Steps[None]:
        survey, level = self.survey, self.survey.level
        wanted = None if self._owners == set(level.owners) else self._owners
        meshes = level.meshes()
        self._name_endless_edges(meshes)
        search = find_spots(survey.rules, meshes, level.owners, wanted, survey.start)
        spots = yield from between(0.0, 0.55, search)
        yield from between(0.55, 0.58, self._assign(spots))
        yield from between(0.58, 1.0, self._link())

    @property
    def own_points(self) -> list[str]:
        """The generated points of the chosen objects that were there before and will stay."""
        return [uid for uid in self._own if uid in self.present and uid not in self.removed]

    def _name_endless_edges(self, meshes: list[ColliderMesh]) -> None:
        size, owners = self.survey.rules.settings.size, self.survey.level.owners
        chosen = (mesh for mesh in meshes if owners[mesh.collider.index] in self._owners)
        if endless := next((mesh for mesh in chosen if has_endless_edge(mesh, size)), None):
            self.notices.append(
                f"Edges over {LONGEST_EDGE * size:,.0f} m long, as on {endless.collider.name}, "
                "get no points. Subdivide any that should."
            )

    def _usable(self, chosen: Collection[bpy.types.Object] | None) -> set[bpy.types.Object]:
        owners = set(self.survey.level.owners if chosen is None else chosen)
        flat = {each for each in owners if self.survey.matrices.of(each).determinant() == 0.0}
        self.notices += sorted(
            f"{each.name} has a scale of 0 on one axis, so it got no points. Apply its scale."
            for each in flat
        )
        return owners - flat

    def _is_in_scope(self, uid: str) -> bool:
        owner = self.survey.owner_of(uid)
        if owner is None or owner in self._owners:
            return owner is not None or self._is_whole_level
        # A wall that no longer collides loses its points; one that is only hidden keeps them.
        return self._is_whole_level and uid in self.present

    def _assign(self, spots: list[Spot]) -> Steps[None]:
        survey = self.survey
        formers = [survey.former(uid, each) for uid in self._own if (each := survey.owner_of(uid))]
        heirs = yield from successors(formers, spots, self._size)
        fresh = []
        for index, spot in enumerate(spots):
            uid = heirs.get(index)
            if uid is None:
                fresh.append(spot)
            elif self._follows(uid, spot):
                self.updated[uid] = _named(uid, spot)
            else:
                self.withheld[uid] = _named(uid, spot)
            yield 1.0
        self.removed = set(self._abandoned())

        others = [
            point
            for uid, point in self.present.items()
            if uid not in self.updated and uid not in self.removed
        ]
        grids = (
            SpacingGrid(ELBOW_ROOM * self._size, others),
            SpacingGrid(_KIT_ROOM * self._size, (p for p in others if p.id in survey.instanced)),
        )
        for index, spot in enumerate(fresh):
            point = spot.hang.point
            if not any(grid.is_near(point.position, point.normal) for grid in grids):
                self.added[f"new {index}"] = _named(f"new {index}", spot)
            yield 1.0

    def _follows(self, uid: str, spot: Spot) -> bool:
        """Blender rewrites a child's transform when its parent's is applied: that is no edit."""
        if uid not in self.present or uid not in self.survey.empties:
            return False
        if not self.survey.was_moved(uid):
            return True
        has_parent = self.survey.empties[uid].parent == spot.owner
        return has_parent and is_same_place(self.present[uid], spot.hang.point, self._size)

    def _abandoned(self) -> Iterator[str]:
        """Points whose ledge is gone, unless the user has put work into them."""
        survey = self.survey
        linked_by_hand = {
            survey.points[end].id
            for link, made in survey.links
            if made is None
            for end in (link.source, link.target)
        }
        for uid in self._own:
            if uid in self.present and uid in survey.empties and uid not in self.updated:
                edited = survey.was_moved(uid) or survey.mount_was_changed(uid)
                if not edited and uid not in linked_by_hand:
                    yield uid

    def _link(self) -> Steps[None]:
        survey = self.survey
        found = {uid: spot.hang for uid, spot in (self.updated | self.added).items()}
        by_id = {uid: hang.point for uid, hang in found.items()}
        for uid, point in self.present.items():
            if uid not in self.removed:
                by_id.setdefault(uid, point)
        # By place, so that a second run breaks ties just as the first did.
        points = sorted(by_id.values(), key=self._place_order)
        indices = {point.id: index for index, point in enumerate(points)}
        own = {indices[uid] for uid in (*self.own_points, *self.added)}
        storable = own | {index for uid, index in indices.items() if uid in survey.empties}
        yield 0.0

        existing = list(self._fixed_links(points, indices, own))
        hangs: Hangs = {indices[uid]: hang for uid, hang in found.items()}
        yield 0.0

        def allowed(a: int, b: int) -> bool:
            return (a in own or b in own) and a in storable and b in storable

        search = linking_steps(survey.rules, Network(points, existing), allowed, hangs)
        links = yield from between(0.0, 0.95, search)
        yield from between(0.95, 1.0, self._drop_unreachable(Network(points, existing + links)))

        for link in links:
            way = link.reversed() if link.two_way and link.source not in own else link
            ends = points[way.source].id, points[way.target].id
            if all(uid in self.added or uid in self.present for uid in ends):
                self._want(MadeLink(*ends, way.kind.name, way.two_way))

    def _place_order(self, point: ClimbPoint) -> tuple[float, ...]:
        return tuple(round(each / self._size, 2) for each in point.position.zyx[:])

    def _fixed_links(
        self, points: list[ClimbPoint], indices: dict[str, int], own: set[int]
    ) -> Iterator[Link]:
        """The links that this run must work round. All others are stale until they are wanted."""
        survey = self.survey
        for link, made in survey.links:
            source, target = (
                indices.get(survey.points[end].id) for end in (link.source, link.target)
            )
            if source is None or target is None or (made and (source in own or target in own)):
                self.stale_links.update([made] if made else [])
            else:
                yield link._replace(source=source, target=target)
        intact = {made for _, made in survey.links}
        for made in sorted(survey.record.links - self.stale_links):
            ends = (made.holder, made.target)
            if all(uid in survey.empties and uid not in self.removed for uid in ends):
                self.links.add(made)
                # A link that the user cut or changed keeps its inputs, or another would replace it.
                if made not in intact and all(uid in indices for uid in ends):
                    source, target = (indices[uid] for uid in ends)
                    direction = direction_between(points[source], points[target])
                    yield Link(source, target, LinkKind[made.kind], direction, made.two_way)
            else:
                self.stale_links.add(made)

    def _want(self, made: MadeLink) -> None:
        backwards = made._replace(holder=made.target, target=made.holder)
        for same in (made, backwards) if made.two_way else (made,):
            if same in self.stale_links:
                self.stale_links.remove(same)
                self.links.add(same)
                return
        self.links.add(made)
        self.new_links.append(made)

    def _drop_unreachable(self, network: Network) -> Steps[None]:
        """Leaves out the new points that the character could never get onto."""
        reached: set[int] = set()
        for first, point in enumerate(network.points):
            if first not in reached and (point.id not in self.added or self._is_entry(point.id)):
                network.spread(first, reached)
            yield first / len(network.points)
        for index in set(range(len(network.points))) - reached:
            del self.added[network.points[index].id]
            self.unreachable += 1

    def _is_entry(self, uid: str) -> bool:
        hang = self.added[uid].hang
        return hang.point.mount or self.survey.rules.ground_below(hang) is not None


def _named(uid: str, spot: Spot) -> Spot:
    return Spot(spot.hang._replace(point=spot.hang.point._replace(id=uid)), spot.owner)


def is_same_place(one: ClimbPoint, other: ClimbPoint, size: float) -> bool:
    is_near = (one.position - other.position).length < _SAME_PLACE * size
    return is_near and (one.normal - other.normal).length < _SAME_NORMAL
