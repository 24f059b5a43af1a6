"""What Generate Climb Points starts from: the level, its points, and the record of earlier runs.

The record is kept on the points' collection. Whatever differs from it is an edit by the user.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.features.network import ClimbPoint, Link
from ...core.features.rules import ClimbRules
from ...core.features.succession import Former
from ...core.geometry import flat
from ...core.sim.context import capsule_for
from ..data import fields
from ..data.access import is_local
from ..data.properties import is_character
from ..level.reading import read_level
from .placement import WorldMatrices
from .properties import climb_properties, is_editable, is_point
from .reading import climb_settings, read_network

_UNMOVED = 1e-5  # Blender units: what single precision alone can change
Numbers = tuple[float, ...]


class GenerationProperties(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    record: str = fields.hidden_text("Record", "The points and links that were generated, as JSON")


class MadePoint(NamedTuple):
    # A name, since a pointer would keep a deleted wall in the file. After a rename, the wall is
    # found as the parent of its points.
    owner: str
    position: Numbers  # in the owner's space
    normal: Numbers  # in the owner's space
    world_position: Numbers
    basis: Numbers  # the empty's own location and X axis
    mount: bool


class MadeLink(NamedTuple):
    holder: str  # point ids
    target: str
    kind: str
    two_way: bool


@dataclass
class Record:
    points: dict[str, MadePoint] = field(default_factory=dict)  # by id, deleted ones too
    links: set[MadeLink] = field(default_factory=set)


class PresentLink(NamedTuple):
    link: Link
    made: MadeLink | None  # None unless it is still as it was generated


class GenerationSurvey:
    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self.scene, self.view_layer = scene, view_layer
        self.collections = generated_collections(scene)
        self.record = read_record(self.collections)
        self.level = read_level(scene, view_layer)
        settings = climb_settings(scene)
        self.rules = ClimbRules(capsule_for(settings, self.level.trees), settings)
        self.matrices = WorldMatrices()
        self.empties = {
            climb_properties(each).uid: each
            for each in scene.objects
            if is_point(each) and is_editable(each)
        }
        self.owners = self._find_owners()  # by the name that the record knows them by
        self.points: Sequence[ClimbPoint] = ()
        self.instanced: set[str] = set()
        self.links: list[PresentLink] = []

    def read_points(self) -> None:
        found = read_network(self.scene, self.view_layer, self.rules)
        self.points = found.network.points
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

    @property
    def start(self) -> Vector | None:
        """Where the character stands, in metres."""
        rig = next(filter(is_character, self.scene.objects), None)
        if rig is None:
            return None
        return self.matrices.of(rig).translation * self.level.metres_per_unit

    def owner_of(self, uid: str) -> bpy.types.Object | None:
        """None if the object that the point was generated on is gone."""
        return self.owners[self.record.points[uid].owner]

    def former(self, uid: str, owner: bpy.types.Object) -> Former:
        made, matrix = self.record.points[uid], self.matrices.of(owner)
        scale = self.level.metres_per_unit
        normal = flat(Vector(made.normal) @ matrix.to_3x3().inverted_safe()).normalized()
        position = matrix @ Vector(made.position)
        return Former(uid, owner, position * scale, normal, Vector(made.world_position) * scale)

    def was_moved(self, uid: str) -> bool:
        empty = self.empties[uid]
        is_in_place = math.dist(basis_of(empty), self.record.points[uid].basis) < _UNMOVED
        return not is_in_place or empty.parent != self.owner_of(uid)

    def mount_was_changed(self, uid: str) -> bool:
        return climb_properties(self.empties[uid]).mount != self.record.points[uid].mount

    def _find_owners(self) -> dict[str, bpy.types.Object | None]:
        """The parent of most of an object's points, which outlasts a rename, or its namesake."""
        parents: dict[str, Counter[bpy.types.Object | None]] = defaultdict(Counter)
        for uid, made in self.record.points.items():
            votes = parents[made.owner]
            if uid in self.empties:
                votes[self.empties[uid].parent] += 1
        named = {each.name_full: each for each in self.level.owners}
        named.update((each.name_full, each) for each in self.scene.objects)
        return {
            name: votes.most_common(1)[0][0]
            if votes and named.get(name) not in set(votes) - {None}
            else named.get(name)
            for name, votes in parents.items()
        }


def _stored(collection: bpy.types.Collection) -> GenerationProperties:
    return collection.parkour_generated  # type: ignore[attr-defined, no-any-return]


def generated_collections(scene: bpy.types.Scene) -> list[bpy.types.Collection]:
    """There are several only after an append."""
    return [
        each
        for each in dict.fromkeys(scene.collection.children_recursive)
        if is_local(each) and _stored(each).record
    ]


def read_record(collections: list[bpy.types.Collection]) -> Record:
    record = Record()
    for collection in collections:
        stored = _stored(collection)
        if fields.is_newer(stored):
            raise ParkourError(
                f"{collection.name} was generated by a newer Parkour. Update the add-on, "
                "or delete that collection to start afresh."
            )
        try:
            data = json.loads(stored.record)
            for uid, (owner, *vectors, mount) in data["points"].items():
                position, normal, world, basis = (tuple(map(float, each)) for each in vectors)
                record.points[uid] = MadePoint(owner, position, normal, world, basis, mount)
            record.links.update(MadeLink(*each) for each in data["links"])
        except (ValueError, TypeError, KeyError, AttributeError):
            raise ParkourError(
                f"The record of what was generated in {collection.name} is damaged. "
                "Delete that collection to start afresh."
            ) from None
    return record


def write_record(record: Record, collections: list[bpy.types.Collection]) -> None:
    """Into the first collection."""
    text = json.dumps(
        {"points": record.points, "links": sorted(record.links)}, separators=(",", ":")
    )
    for index, stored in enumerate([_stored(collection) for collection in collections]):
        stored.record = "" if index else text
        fields.stamp(stored)


def basis_of(point: bpy.types.Object) -> Numbers:
    matrix = point.matrix_basis
    return (*matrix.translation[:], *matrix.col[0].xyz.normalized()[:])
