"""Works out what a run of Generate Climb Points will change, and changes nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import bpy

from ...core.collision.cached import ColliderMesh
from ...core.features.carrying import carried
from ...core.features.edges import EdgeFinder
from ...core.features.linking import Hangs, linking_reach, linking_steps
from ...core.features.network import ClimbPoint, Link, LinkKind, Network, direction_between, kd_tree
from ...core.features.placing import Spot, find_spots
from ...core.features.rail_finding.keeping_off import RailEdges
from ...core.features.rims import LONGEST_EDGE, has_endless_edge
from ...core.features.spacing_grid import ELBOW_ROOM, SpacingGrid
from ...core.features.succession import Former, successors
from ...core.progress import Steps, between
from ..data.fields import version_notices
from .generation_rail_plan import RailPlan
from .generation_record import MadeLink
from .generation_settings import generation_settings
from .generation_survey import GenerationSurvey
from .properties import is_freed

# Lengths are in metres, for a character of size 1.
_KIT_ROOM = 0.45  # no point is added this near to one that an instance brings
_SAME_PLACE, _SAME_NORMAL = 1e-3, 0.005  # a point that would change by less is left alone


class GenerationPlan:
    """Points are known by their ids. Those to be added have made-up ones until they exist."""

    def __init__(
        self,
        survey: GenerationSurvey,
        chosen: Collection[bpy.types.Object] | None,
        stale: Sequence[str] = (),
    ) -> None:
        """The `stale` points are mended too, and those that were generated bring their walls."""
        self.survey, self.rails = survey, RailPlan(survey)
        self.chosen = survey.chosen_earlier | set(chosen or ())
        self.snapped: dict[str, tuple[ClimbPoint, bpy.types.Object]] = {}  # the user's own
        self.added: dict[str, Spot] = {}
        self.updated: dict[str, Spot] = {}
        self.withheld: dict[str, Spot] = {}  # the places of points that were moved or deleted
        self.removed: set[str] = set()
        self.links: set[MadeLink] = set()  # all that the record is to hold
        self.new_links: list[MadeLink] = []
        self.stale_links: set[MadeLink] = set()
        self.unreachable = self.on_rim = 0
        self.notices = [*survey.level.notices, *survey.left_out.notices]
        self.notices += version_notices(survey.scene.name, generation_settings(survey.scene))

        self._size = survey.rules.settings.size
        self._is_whole_level = chosen is None
        self._stale = dict.fromkeys(uid for uid in stale if uid in survey.empties)
        walls = filter(None, map(survey.owners.get, self._stale))
        self._owners = self._usable(None if chosen is None else {*chosen, *walls})
        if len(self._stale) < len(stale):
            self.notices.append(
                "Some points that have lost their edge are in an instance or another file. "
                "Mend them there."
            )
        self._unmoved: set[str] = set()
        self.present = {point.id: point for point in survey.points}
        self._own = [uid for uid in survey.record.points if self._is_in_scope(uid)]

    def steps(self) -> Steps[None]:
        survey, level = self.survey, self.survey.level
        wanted = None if self._owners == set(level.owners) else self._owners
        meshes = level.meshes()
        self._name_endless_edges(meshes)
        settings = generation_settings(survey.scene)
        use_rim = settings.use_rim
        if settings.use_rails:
            yield from between(0.0, 0.08, self.rail_steps(meshes))
        coverage = survey.coverage._replace(
            left_out=survey.left_out.world,
            covers_rim=lambda collider: use_rim or level.owners[collider.index] in self.chosen,
            is_on_a_rail=RailEdges(self.rails.held, self._size).has,
        )
        search = find_spots(survey.rules, meshes, level.owners, wanted, survey.start, coverage)
        spots, self.on_rim = yield from between(0.08, 0.55, search)
        fresh = yield from between(0.55, 0.56, self._assign(spots))
        yield from between(0.56, 0.57, self._snap(meshes))
        yield from between(0.57, 0.58, self._add(fresh))
        yield from between(0.58, 1.0, self._link())

    def rail_steps(self, meshes: list[ColliderMesh]) -> Steps[None]:
        coverage = self.survey.coverage._replace(left_out=self.survey.left_out.world)
        return self.rails.steps(meshes, self._owners, self._is_whole_level, coverage)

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
        level = self.survey.level
        owners = set(level.owners if chosen is None else chosen)
        owners |= {mesh for hull, mesh in level.hulls.items() if mesh and hull in owners}
        flat = {each for each in owners if self.survey.matrices.of(each).determinant() == 0.0}
        self.notices += sorted(
            f"{each.name} has a scale of 0 on one axis, so it got no points. Apply its scale."
            for each in flat
        )
        return owners - flat

    def _is_in_scope(self, uid: str) -> bool:
        owner = self.survey.owners[uid]
        if owner is None or owner in self._owners:
            return owner is not None or self._is_whole_level or uid in self._stale
        # A wall that no longer collides loses its points; one that is only hidden keeps them.
        return self._is_whole_level and uid in self.present

    def _assign(self, spots: list[Spot]) -> Steps[list[Spot]]:
        """Gives the spots that no earlier point succeeds to."""
        formers = yield from self._formers(spots)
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
        return fresh

    def _formers(self, spots: list[Spot]) -> Steps[list[Former]]:
        """Also notes which points the user has not moved."""
        survey, places = self.survey, Network([spot.hang.point for spot in spots])
        walls: dict[object, list[str]] = defaultdict(list)
        for uid in self._own:
            walls[survey.owners[uid] or survey.record.points[uid].owner].append(uid)
        found: list[Former] = []
        for uids in walls.values():
            owner, empties = survey.owners[uids[0]], survey.empties
            there = [uid for uid in uids if uid in self.present and uid in empties]
            on_wall = [uid for uid in there if empties[uid].parent == owner]
            untouched, lost = survey.untouched(on_wall)
            present = {uid: self.present[uid] for uid in on_wall if uid not in lost}
            recorded = list(map(survey.former, uids))
            formers, unmoved = carried(recorded, present, untouched, places, self._size)
            self._unmoved |= unmoved | lost
            found += formers if owner else ()
            yield 0.0
        return found

    def _snap(self, meshes: list[ColliderMesh]) -> Steps[None]:
        """Puts the user's own stale points on the nearest edge, and removes those with none."""
        survey, owners, rules = self.survey, self.survey.level.owners, self.survey.rules
        finder = EdgeFinder(rules.capsule, rules.settings.slope_limit, self._size)
        for uid in self._stale:
            if uid in self.updated or uid in self.removed:
                continue
            parent = survey.empties[uid].parent
            own = [mesh for mesh in meshes if owners[mesh.collider.index] == parent]
            if edge := finder.nearest(self.present[uid], own or meshes):
                self.present[uid], collider = edge
                self.snapped[uid] = self.present[uid], owners[collider.index]
            else:
                self.removed.add(uid)
            yield 1.0

    def _add(self, fresh: list[Spot]) -> Steps[None]:
        survey = self.survey
        others = [
            point
            for point in self._near([spot.hang.point for spot in fresh], _KIT_ROOM * self._size)
            if point.id not in self.updated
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

    def _near(self, points: Sequence[ClimbPoint], reach: float) -> list[ClimbPoint]:
        """The present points that will stay, within reach of any of these."""
        tree = kd_tree([point.position for point in points])
        return [
            point
            for uid, point in (self.present.items() if points else ())
            if tree.find(point.position)[2] <= reach and uid not in self.removed
        ]

    def _follows(self, uid: str, spot: Spot) -> bool:
        if uid not in self.present or uid not in self.survey.empties:
            return False
        if uid in self._unmoved:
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
                edited = uid not in self._unmoved or survey.mount_was_changed(uid)
                if not (edited or is_freed(survey.empties[uid]) or uid in linked_by_hand):
                    yield uid

    def _link(self) -> Steps[None]:
        survey = self.survey
        found = {uid: spot.hang for uid, spot in (self.updated | self.added).items()}
        by_id = {uid: hang.point for uid, hang in found.items()}
        for uid in self.own_points:
            by_id.setdefault(uid, self.present[uid])
        # A run for one house leaves the rest of the town out of the search.
        for point in self._near(list(by_id.values()), linking_reach(survey.rules.settings)):
            by_id.setdefault(point.id, point)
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
            start, end = survey.points[link.source].id, survey.points[link.target].id
            source, target = indices.get(start), indices.get(end)
            is_cut = start in self.removed or end in self.removed
            if made and (is_cut or source in own or target in own):
                self.stale_links.add(made)
            elif source is not None and target is not None:
                yield link._replace(source=source, target=target)
        intact = {made for _, made in survey.links if made}
        self.links.update(intact - self.stale_links)
        for made in sorted(survey.record.links - intact):
            ends = (made.holder, made.target)
            if all(uid in survey.empties and uid not in self.removed for uid in ends):
                self.links.add(made)
                # A link that the user cut or changed keeps its inputs, or another would replace it.
                if all(uid in indices for uid in ends):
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
        return hang.point.mount or self.survey.rules.is_entry(hang)


def _named(uid: str, spot: Spot) -> Spot:
    return Spot(spot.hang._replace(point=spot.hang.point._replace(id=uid)), spot.owner)


def is_same_place(one: ClimbPoint, other: ClimbPoint, size: float) -> bool:
    is_near = (one.position - other.position).length < _SAME_PLACE * size
    return is_near and (one.normal - other.normal).length < _SAME_NORMAL
