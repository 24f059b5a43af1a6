"""Works out which rails a run of Generate will add, move and remove, and changes nothing."""

import math
import uuid
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from ...core.collision.cached import ColliderMesh
from ...core.features.coverage import Coverage
from ...core.features.rail_finding.lookup import RailLookup
from ...core.features.rail_finding.search import find_rails
from ...core.features.rail_lines import has_side
from ...core.features.rails import Rail, RailKind
from ...core.progress import Steps, between
from ..data.access import is_local
from ..data.guards import edit_problem
from ..data.rail_properties import is_rail, rail_properties
from .generation_rail_record import Line, MadeRail, read_rail_record, section_of
from .generation_record import UNMOVED, generated_collections
from .generation_survey import GenerationSurvey
from .rails import own_points, settle_rails, stored_rail

# Lengths are in metres, for a character of size 1.
_SAME_PLACE = 2e-3  # a rail that would change by less is left alone
_SAME_SIDE = math.cos(math.radians(1.0))
_FURTHEST_SHIFT = 1.5  # a rail that is found further from an earlier one is another
_DOUBLES = 0.2  # no rail is added this near to one that is there
_SAME_LENGTH = 0.01  # of its length: such a rail may be the same one, moved any distance


class RailSpot(NamedTuple):
    rail: Rail
    owner: bpy.types.Object


class RailPlan:
    """Rails are known by their ids."""

    def __init__(self, survey: GenerationSurvey) -> None:
        self.survey = survey
        self.collections = generated_collections(survey.scene, "rails")
        self.record = read_rail_record(self.collections)
        self.added: list[RailSpot] = []
        self.following: dict[str, RailSpot] = {}  # the untouched ones that were found again
        self.moved: set[str] = set()  # those of them that must be written anew
        self.withheld: dict[str, RailSpot] = {}  # the places of those that were edited or deleted
        self.removed: set[str] = set()
        self.forgotten: set[str] = set()  # deleted by the user, and now their object is gone too
        self.own: list[str] = []  # those of the chosen objects that will stay

        rails = list(filter(is_rail, survey.scene.objects))
        settle_rails(rails)
        self.curves = {rail_properties(each).uid: each for each in rails if is_local(each)}
        self._scale, self._size = survey.level.metres_per_unit, survey.rules.settings.size
        self._adopt_copies()
        self._read: dict[str, Rail | None] = {}
        self._ladders: list[Rail] = []

    def steps(
        self,
        meshes: Sequence[ColliderMesh],
        owners: Collection[bpy.types.Object],
        is_whole_level: bool,
        coverage: Coverage,
    ) -> Steps[None]:
        survey, level = self.survey, self.survey.level
        wanted = {index for index, owner in enumerate(level.owners) if owner in owners}
        some = None if len(wanted) == len(level.owners) else wanted
        search = find_rails(level.trees, meshes, self._size, some, survey.start, coverage)
        found = yield from between(0.0, 0.9, search)
        spots = [RailSpot(each.rail, level.owners[each.colliders[0].index]) for each in found]
        spots = [each for each in spots if survey.matrices.of(each.owner).determinant() != 0.0]
        self._ladders = [each.rail for each in spots if each.rail.kind is RailKind.LADDER]
        heirs = yield from between(0.9, 0.95, self._successors(spots))
        for index, uid in heirs.items():
            self._succeed(uid, spots[index])
        for uid in self.record.keys() - heirs.values():
            if self._is_in_scope(uid, owners, is_whole_level):
                self._abandon(uid)
        fresh = [spot for index, spot in enumerate(spots) if index not in heirs]
        others = RailLookup(self._others() if fresh else (), self._size)
        for spot in fresh:
            if not others.doubles(spot.rail, _DOUBLES * self._size):
                self.added.append(spot)
            yield 1.0

    @property
    def held(self) -> list[Rail]:
        """All the rails that there will be, and any ladder whose rail the user has taken away."""
        spots = (*self.added, *self.following.values())
        return [*self._others(), *(each.rail for each in spots), *self._ladders]

    def _others(self) -> Iterator[Rail]:
        """Those that this run leaves as they are."""
        rails = self.survey.rails
        return (
            each for each in rails if not (each.id in self.removed or each.id in self.following)
        )

    def _present(self, uid: str) -> Rail | None:
        """None if it was deleted, or cannot be used."""
        if uid not in self._read:
            stored = stored_rail(self.curves[uid], self._scale) if uid in self.curves else None
            self._read[uid] = stored.rail() if stored and not stored.fault else None
        return self._read[uid]

    def _adopt_copies(self) -> None:
        """A rail that was copied with its object is generated too, with its original's edits."""
        originals = {}
        for uid, curve in self.curves.items():
            made = self.record.get(rail_properties(curve).copied_from)
            if made and uid not in self.record and curve.parent:
                original = self.curves.get(rail_properties(curve).copied_from)
                if curve.parent != (original.parent if original else self._named(made.owner)):
                    self.record[uid] = made._replace(owner=curve.parent.name_full)
                    originals[curve.parent.name_full] = made.owner
        deleted = [made for uid, made in self.record.items() if uid not in self.curves]
        for copy, name in originals.items():
            for made in (each for each in deleted if each.owner == name):
                self.record[uuid.uuid4().hex] = made._replace(owner=copy)

    def _named(self, name: str) -> bpy.types.Object | None:
        return self.survey.named.get(name)

    def _owners_of(self, uid: str) -> list[bpy.types.Object]:
        """Its namesake, and its parent, which outlasts a rename."""
        parent = self.curves[uid].parent if uid in self.curves else None
        return [each for each in (self._named(self.record[uid].owner), parent) if each]

    def _is_in_scope(
        self, uid: str, chosen: Collection[bpy.types.Object], is_whole_level: bool
    ) -> bool:
        owners, view_layer = self._owners_of(uid), self.survey.view_layer
        if any(each in chosen for each in owners):
            return True
        # An object that no longer collides loses its rails; one that is only hidden keeps them.
        return is_whole_level and all(each.visible_get(view_layer=view_layer) for each in owners)

    def _successors(self, spots: list[RailSpot]) -> Steps[dict[int, str]]:
        """From a spot's index to an earlier rail's id, one to one and nearest first."""
        indices = {spot.rail: index for index, spot in enumerate(spots)}
        lookup, searched = RailLookup(indices, self._size), {spot.owner for spot in spots}
        near, far = [], []
        for uid, made in self.record.items():
            owners = self._owners_of(uid)
            if owners and searched.isdisjoint(owners):
                continue
            # The rail of an object that is gone passes only to one that has taken its very place.
            reach = (_FURTHEST_SHIFT if owners else _SAME_PLACE) * self._size
            for rank, expected in enumerate(self._expected(uid, owners)):
                for rail in lookup.near(
                    expected.at(expected.length / 2), reach + expected.length / 2
                ):
                    is_own = not owners or spots[indices[rail]].owner in owners
                    if is_own and rail.kind.is_upright == expected.kind.is_upright:
                        gap = _gap(expected, rail)
                        cost = round(gap / self._size, 2), rank
                        near += [(cost, indices[rail], uid)] if gap <= reach else []
            far += [(uid, owners, self._in_metres(made, made.last_seen))] if owners else []
            yield 0.0
        heirs: dict[int, str] = {}
        settled = set()
        for _, index, uid in sorted(near):
            if index not in heirs and uid not in settled:
                heirs[index] = uid
                settled.add(uid)
        # After Apply Transforms, only its length tells which rail it was that the user deleted.
        for uid, owners, last in (each for each in far if each[0] not in settled):
            for index, (rail, owner) in enumerate(spots):
                is_same = owner in owners and index not in heirs and rail.kind is last.kind
                if is_same and math.isclose(last.length, rail.length, rel_tol=_SAME_LENGTH):
                    heirs[index] = uid
                    break
        return heirs

    def _expected(self, uid: str, owners: list[bpy.types.Object]) -> Iterator[Rail]:
        """Where it may be now, likeliest first. The last two are for after Apply Transforms."""
        made = self.record[uid]
        for owner in dict.fromkeys(owners):
            yield self._in_metres(made, made.place, self.survey.matrices.of(owner))
        if owners and (present := self._present(uid)):
            yield present
        yield self._in_metres(made, made.last_seen)

    def _in_metres(self, made: MadeRail, line: Line, matrix: Matrix | None = None) -> Rail:
        points = (Vector(each) if matrix is None else matrix @ Vector(each) for each in line)
        return Rail("", "", RailKind[made.kind], tuple(point * self._scale for point in points))

    def _succeed(self, uid: str, spot: RailSpot) -> None:
        curve, present = self.curves.get(uid), self._present(uid)
        self.own += [uid] if curve else []
        is_orphan = not self._owners_of(uid)
        if curve and (is_orphan or curve.parent == spot.owner) and self._is_untouched(uid, spot):
            self.following[uid] = spot
            is_right = present and self._is_same_rail(present, spot.rail)
            if is_orphan or not (is_right and self._is_as_written(uid)):
                self.moved.add(uid)
        else:
            self.withheld[uid] = spot

    def _abandon(self, uid: str) -> None:
        """What it was on is gone. It goes too, unless the user has put work into it."""
        if uid not in self.curves:
            self.forgotten |= set() if self._owners_of(uid) else {uid}
        elif self._has_its_parent(uid) and self._is_untouched(uid, None):
            self.removed.add(uid)
        else:
            self.own.append(uid)

    def _has_its_parent(self, uid: str) -> bool:
        return self._named(self.record[uid].owner) in (None, self.curves[uid].parent)

    def _is_untouched(self, uid: str, spot: RailSpot | None) -> bool:
        curve, made, present = self.curves[uid], self.record[uid], self._present(uid)
        stored = rail_properties(curve)
        if edit_problem(stored) or stored.kind != made.kind:
            return False
        if section_of(curve) != made.section or len(curve.data.splines) != 1:  # type: ignore[union-attr]
            return False
        if self._is_as_written(uid):
            return True
        # Apply Transforms changes a child's own numbers, and leaves it where it was in the world.
        places = [self._in_metres(made, made.last_seen).line]
        places += [spot.rail.line] if spot else []
        if not (present and any(self._is_same_line(present.line, each) for each in places)):
            return False
        was_applied_too = curve.matrix_basis.to_quaternion().angle < UNMOVED
        return was_applied_too or spot is None or _is_same_side(present, spot.rail)

    def _is_as_written(self, uid: str) -> bool:
        curve, written = self.curves[uid], list(map(Vector, self.record[uid].written))
        origin, basis = Matrix.Translation(written[0]), curve.matrix_basis
        is_unmoved = all(
            (a - b).length < UNMOVED for a, b in zip(basis.col, origin.col, strict=True)
        )
        line = [(basis @ each) * self._scale for each in own_points(curve)]
        return is_unmoved and self._is_same_line(line, [each * self._scale for each in written])

    def _is_same_line(self, one: Sequence[Vector], other: Sequence[Vector]) -> bool:
        """A bar has no first end."""

        def is_near(points: Sequence[Vector]) -> bool:
            gaps = ((a - b).length for a, b in zip(one, points, strict=True))
            return max(gaps) < _SAME_PLACE * self._size

        return len(one) == len(other) and (is_near(other) or is_near(other[::-1]))

    def _is_same_rail(self, one: Rail, other: Rail) -> bool:
        widening = abs(one.width - other.width) * (one.kind is RailKind.LADDER)
        is_as_thick = max(abs(one.radius - other.radius), widening) < _SAME_PLACE * self._size
        is_alike = one.kind is other.kind and is_as_thick and _is_same_side(one, other)
        return is_alike and self._is_same_line(one.line, other.line)


def _is_same_side(one: Rail, other: Rail) -> bool:
    return not has_side(one.kind) or one.normal.dot(other.normal) > _SAME_SIDE


def _gap(one: Rail, other: Rail) -> float:
    """From the middle of either to the other, so that a ladder that has grown is still near."""
    middles = ((each.at(each.length / 2), far) for each, far in ((one, other), (other, one)))
    return min((far.at(far.nearest(middle)) - middle).length for middle, far in middles)
