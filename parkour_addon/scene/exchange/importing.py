"""Import: applies all of a file to the scene, or none of it."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.features.network import ClimbPoint, direction_between
from ..data.access import current_scene, current_view_layer
from ..data.guards import require_registered
from ..data.jobs import running_jobs
from ..data.rollback import all_or_nothing, change, new_collection, remember
from ..data.units import metres_per_unit
from ..features.editing import add_climb_point, in_world, place, remove_links
from ..features.placement import PLACEMENT
from ..features.properties import (
    AUTO,
    climb_properties,
    direction_name,
    is_editable,
    is_point,
    settle_all,
)
from ..features.reading import read_network
from ..rig.characters import find_character
from .actions import apply_actions
from .chains import require_short_chains
from .document import (
    Document,
    LinkEntry,
    PointEntry,
    is_same_direction,
    is_same_position,
    link_entries,
    read_document,
)
from .json_file import read_json
from .notices import Notices
from .places import apply_goals, apply_routes
from .rails import RailImport
from .tags import apply_tags

COLLECTION_NAME = "Imported Climb Points"


class ImportSummary(NamedTuple):
    points_added: int
    points_updated: int
    links_changed: int
    tags_changed: int
    actions_changed: int
    rails_added: int
    rails_updated: int
    goals_changed: int
    routes_added: int
    notices: tuple[str, ...]  # what the scene has no place for

    def __str__(self) -> str:
        counts = zip(self._fields, self[:-1], strict=False)
        changes = (f"{name.replace('_', ' ')}: {count:,}" for name, count in counts if count)
        return (", ".join(changes) or "No point, link, tag or action had to change").capitalize()


def import_json(path: str | os.PathLike[str], actions: bool = True) -> ImportSummary:
    """Adds the file's points, links, rails, tags and actions, and updates those that are here."""
    require_registered()
    if (scene := current_scene()).library:
        raise ParkourError(f"{scene.name} is linked from another file. Import in that file.")
    document = read_document(read_json(source := full_path(path)), actions)
    return apply_document(document, source, find_character(bpy.context), Notices())


def apply_document(
    document: Document, source: Path, rig: bpy.types.Object | None, notices: Notices
) -> ImportSummary:
    scene, view_layer = current_scene(), current_view_layer()
    require_short_chains(document)
    running_jobs.end_preview()
    points = PointImport(document, scene, view_layer, notices)
    rails = RailImport(document.rails, scene, points.network.rails, notices)
    try:
        with all_or_nothing() as undo:
            tags = apply_tags(document.tags, scene, notices, undo)
            changed = apply_actions(document, rig, notices, undo)
            rails.apply(undo, points.home)  # first, since a point may be parented to a rail
            points.apply(undo)
            counts = points.added, points.updated, points.links_changed, tags, changed
            goals = apply_goals(document.goals, scene, notices, undo)
            places = goals, apply_routes(document.routes, scene, undo)
            return ImportSummary(*counts, rails.added, rails.updated, *places, notices.sentences())
    except ParkourError as error:
        raise ParkourError(f"{source}: {error} Nothing was imported.") from error
    finally:
        view_layer.update()


def full_path(path: object) -> Path:
    """Understands Blender's // for the folder of the .blend."""
    text = os.fspath(path) if isinstance(path, os.PathLike) else path
    if not isinstance(text, str) or not text.strip() or "\0" in text:
        raise ParkourError(f"path is {path!r}. Give the path of a file.")
    return Path(bpy.path.abspath(text)).expanduser().absolute()


class PointImport:
    """Making one changes nothing. `apply` tells `undo` how to take back each change."""

    def __init__(
        self,
        document: Document,
        scene: bpy.types.Scene,
        view_layer: bpy.types.ViewLayer,
        notices: Notices,
    ) -> None:
        self._document, self._scene, self._notices = document, scene, notices
        self._view_layer, self._scale = view_layer, metres_per_unit(scene)
        self._objects = {each.name: each for each in scene.objects}
        self._collection: bpy.types.Collection | None = None
        self.added = self.updated = self.links_changed = 0
        settle_all()
        self.network = network = read_network(scene, view_layer).network
        self._in_scene = set(scene.objects)  # an object's own list of collections is a search
        self._empties = self._own_points()
        # Those of instances, libraries and newer releases, which cannot be changed.
        self._fixed = {each.id: each for each in network.points if each.id not in self._empties}
        self._present_links = set(link_entries(network))

    def _own_points(self) -> dict[str, bpy.types.Object]:
        """The empties that have the file's ids, with deleted ones that a link keeps alive."""
        found = {}
        for empty in filter(is_point, bpy.data.objects):
            entry = self._document.points.get(climb_properties(empty).uid)
            if entry is None or empty.override_library or not is_editable(empty):
                continue
            if empty not in self._in_scene and empty.users_collection:
                raise entry.table.error(
                    "id",
                    f"belongs to {empty.name}, which is not in the scene {self._scene.name}. "
                    "Import in its scene, or delete it first",
                )
            found[entry.point.id] = empty
        return found

    def apply(self, undo: ExitStack) -> None:
        entries = self._document.points
        # A point may carry another, so the carrier is placed first.
        for point_id in sorted(self._empties, key=lambda each: _depth(self._empties[each])):
            self._update(self._empties[point_id], entries[point_id].point, undo)
        added: list[bpy.types.Object] = []
        undo.callback(bpy.data.batch_remove, added)
        for point_id, entry in entries.items():
            if fixed := self._fixed.get(point_id):
                if not _is_same_place(fixed, entry.point) or fixed.mount != entry.point.mount:
                    self._notices.add("Left in their instance, library or newer format", fixed.name)
            elif point_id not in self._empties:
                self._add(entry, added, undo)
        self._apply_links(undo)
        settle_all()

    def _add(self, entry: PointEntry, added: list[bpy.types.Object], undo: ExitStack) -> None:
        point, parent = entry.point, self._objects.get(entry.parent)
        if entry.parent and parent is None:
            self._notices.add("Not in the scene, so their points have no parent", entry.parent)
        position, collection = point.position / self._scale, self.home(undo)
        empty = add_climb_point(position, point.normal, point.mount, parent, collection)
        added.append(empty)
        climb_properties(empty).uid = point.id
        empty.name = point.name or empty.name
        self._empties[point.id] = empty
        self.added += 1

    def _update(self, empty: bpy.types.Object, point: ClimbPoint, undo: ExitStack) -> None:
        """Leaves alone what is already right, or Generate would take it for an edit."""
        stored, changed = climb_properties(empty), False
        if was_deleted := empty not in self._in_scene:
            objects = self.home(undo).objects
            objects.link(empty)
            undo.callback(objects.unlink, empty)
        if not _is_same_place(in_world(empty, self._scale), point):
            remember(stored, undo, "links")
            remember(empty, undo, *PLACEMENT)
            place(empty, point.position / self._scale, point.normal)
            changed = True
        changed |= change(stored, "mount", point.mount, undo)
        self.added += was_deleted
        self.updated += changed and not was_deleted

    def home(self, undo: ExitStack) -> bpy.types.Collection:
        if self._collection is None:
            layer = self._view_layer.layer_collection.children.get(COLLECTION_NAME)
            if layer and not layer.exclude and not layer.collection.library:
                self._collection = layer.collection
            else:
                self._collection = new_collection(COLLECTION_NAME, self._scene.collection, undo)
        return self._collection

    def _apply_links(self, undo: ExitStack) -> None:
        wanted: dict[str, list[LinkEntry]] = defaultdict(list)
        for link in self._document.links:
            if link.source in self._empties and link.target in self._empties:
                wanted[link.source].append(link)
            elif link not in self._present_links:
                name = self._document.points[link.source].point.name or link.source
                self._notices.add("Cannot be linked into an instance or a library", name)
        points = {empty: in_world(empty, self._scale) for empty in self._empties.values()}
        for holder, source in points.items():
            self._set_links(holder, wanted[source.id], points, undo)

    def _set_links(
        self,
        holder: bpy.types.Object,
        wanted: Sequence[LinkEntry],
        points: dict[bpy.types.Object, ClimbPoint],
        undo: ExitStack,
    ) -> None:
        """Links to points that the file does not have are kept."""
        links, source, missing = climb_properties(holder).links, points[holder], list(wanted)
        unwanted = []
        for stored in (each for each in links if each.target in points):
            end = points[stored.target]
            direction = stored.direction_for(source, end)
            present = LinkEntry(source.id, end.id, stored.kind, stored.two_way, direction)
            if present in missing:
                missing.remove(present)
            else:
                unwanted.append(stored)
        if not (unwanted or missing):
            return
        remember(climb_properties(holder), undo, "links")
        self.links_changed += len(
            {e.target for e in missing} | {points[e.target].id for e in unwanted}
        )
        remove_links(holder, unwanted)
        for link in missing:
            added, target = links.add(), self._empties[link.target]
            added.target, added.kind, added.two_way = target, link.kind, link.two_way
            follows = link.direction == direction_between(source, points[target])
            added.direction = AUTO if follows else direction_name(link.direction)
        holder.update_tag()


def _is_same_place(first: ClimbPoint, second: ClimbPoint) -> bool:
    is_near = is_same_position(first.position, second.position)
    return is_near and is_same_direction(first.normal, second.normal)


def _depth(empty: bpy.types.Object) -> int:
    return 0 if empty.parent is None else 1 + _depth(empty.parent)
