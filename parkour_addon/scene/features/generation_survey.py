"""What Generate Climb Points starts from: the level, its points, and the record of earlier runs."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import bpy
from mathutils import Matrix, Vector

from ...core.features.network import ClimbPoint, Link
from ...core.features.rails import Rail
from ...core.features.succession import Former
from ...core.geometry import flat
from ..data.guards import is_deleted
from ..level.reading import read_level
from ..rig.characters import scene_character
from .generation_copies import adopt_copies
from .generation_record import (
    UNMOVED,
    MadeLink,
    basis_of,
    generated_collections,
    is_as_made,
    read_record,
)
from .generation_settings import chosen_coverage
from .left_out_faces import LeftOutFaces
from .placement import WorldMatrices
from .properties import climb_properties, is_editable, is_point, is_settled, settle_all
from .reading import climb_settings, read_network, rules_in
from .stale_points import stale_indices

_NO_LOCATION, _NO_ROTATION = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0)  # the two halves of a basis


class PresentLink(NamedTuple):
    link: Link
    made: MadeLink | None  # None unless it is still as it was generated


class GenerationSurvey:
    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.collections = generated_collections(scene, "record")
        self.record = read_record(self.collections)
        self.coverage = chosen_coverage(scene)
        self.level = read_level(scene, view_layer)
        self.left_out = LeftOutFaces(self.level)
        self.rules = rules_in(self.level.trees, climb_settings(scene))
        self.matrices = WorldMatrices()
        points = [each for each in scene.objects if is_point(each) and is_editable(each)]
        self.empties = {climb_properties(each).uid: each for each in points}
        has_shared_ids = len(self.empties) < len(points)
        if has_shared_ids or not all(is_settled(e, uid) for uid, e in self.empties.items()):
            settle_all()
            self.empties = {climb_properties(each).uid: each for each in points}
        self.named = {each.name_full: each for each in (*self.level.owners, *scene.objects)}
        walls = self._find_owners()
        # By point id. None if the object that the point was generated on is gone.
        self.owners = {uid: walls[made.owner] for uid, made in self.record.points.items()}
        self.chosen_earlier = {wall for name in self.record.chosen if (wall := walls.get(name))}
        adopt_copies(self.record, self.empties, self.owners)
        self.points: Sequence[ClimbPoint] = ()
        self.rails: Sequence[Rail] = ()
        self.instanced: set[str] = set()
        self.links: list[PresentLink] = []

    def read_points(self) -> None:
        self._read = found = read_network(self.scene, self.view_layer, self.rules)
        self.points, self.rails = found.network.points, found.network.rails
        pairs = zip(self.points, found.owners, strict=True)
        self.instanced = {point.id for point, owner in pairs if owner.instancer}
        for link, slot in zip(found.network.links, found.slots, strict=False):
            source, target = self.points[link.source].id, self.points[link.target].id
            made = MadeLink(source, target, link.kind.name, link.two_way)
            is_intact = made in self.record.links and source in self.empties
            if is_intact:
                stored = climb_properties(self.empties[source]).links[slot.row]
                is_intact = stored.generated and not stored.own_direction
            self.links.append(PresentLink(link, made if is_intact else None))

    def require_unchanged(self, *used: bpy.types.ID) -> None:
        """Before a plan is applied: the scene, the level and these must all still exist."""
        if any(map(is_deleted, (self.scene, *self.level.owners, *used))):
            raise ReferenceError("The plan refers to deleted data")

    def stale_ids(self) -> list[str]:
        return [self.points[index].id for index in sorted(stale_indices(self._read, self.rules))]

    @property
    def start(self) -> Vector | None:
        """Where the character stands, in metres."""
        rig = scene_character(self.scene)
        if rig is None:
            return None
        return self.matrices.of(rig).translation * self.level.metres_per_unit

    def former(self, uid: str) -> Former:
        made, owner, scale = self.record.points[uid], self.owners[uid], self.level.metres_per_unit
        matrix = self.matrices.of(owner) if owner else Matrix.Identity(4)
        normal = flat(Vector(made.normal) @ matrix.to_3x3().inverted_safe()).normalized()
        position = matrix @ Vector(made.position if owner else made.world_position)
        return Former(uid, owner, position * scale, normal, Vector(made.world_position) * scale)

    def untouched(self, uids: Sequence[str]) -> tuple[set[str], set[str]]:
        """Of one object's points: those whose own transform shows no edit, and those that lost it.

        Apply Transforms with the points selected clears their locations, their rotations or both.
        """
        bases = {uid: basis_of(self.empties[uid]) for uid in uids}
        all_unturned = all(math.dist(each[3:], _NO_ROTATION) < UNMOVED for each in bases.values())
        untouched, lost = set(), set()
        for uid, basis in bases.items():
            made = self.record.points[uid]
            if is_as_made(self.empties[uid], made):
                untouched.add(uid)
            elif basis[:3] == _NO_LOCATION:
                lost.add(uid)
            elif all_unturned and math.dist(basis[:3], made.basis[:3]) < UNMOVED:
                untouched.add(uid)
        return untouched, lost

    def mount_was_changed(self, uid: str) -> bool:
        return climb_properties(self.empties[uid]).mount != self.record.points[uid].mount

    def _find_owners(self) -> dict[str, bpy.types.Object | None]:
        """The parent of most of an object's points, which outlasts a rename, or its namesake."""
        parents: dict[str, Counter[bpy.types.Object | None]] = defaultdict(Counter)
        for uid, made in self.record.points.items():
            votes = parents[made.owner]
            if uid in self.empties:
                votes[self.empties[uid].parent] += 1
        named = self.named
        return {
            name: votes.most_common(1)[0][0]
            if votes and named.get(name) not in set(votes) - {None}
            else named.get(name)
            for name, votes in parents.items()
        }
