"""Carries out a plan, wholly or not at all."""

from contextlib import ExitStack

import bpy

from ..data.arguments import is_deleted
from ..data.rollback import all_or_nothing, remember
from .editing import add_climb_point, place, remove_links
from .generation_data import MadeLink, MadePoint, Record, basis_of, write_record
from .generation_plan import Placed, Plan, is_same_place
from .placement import PLACEMENT
from .properties import climb_properties

COLLECTION_NAME = "Climb Points"


class Changes:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._survey = plan, plan.survey
        self._scale = plan.survey.level.metres_per_unit
        self.empties = dict(plan.survey.empties)
        self.moved = 0
        self._chosen_mounts: set[str] = set()

    def apply(self) -> None:
        plan, survey = self._plan, self._survey
        self._require_unchanged()
        collections = list(survey.collections)
        removed = [self.empties[uid] for uid in plan.removed]
        with all_or_nothing() as undo:
            if plan.added and not collections:
                collections.append(self._add_collection(undo))
            self._add_points(collections, undo)
            self._update_points(undo)
            self._add_links(undo)
            self._remove_stale_links(undo)
            write_record(self._record(), collections)
        if removed:
            bpy.data.batch_remove(removed)

    def _require_unchanged(self) -> None:
        survey = self._survey
        used = (*survey.collections, *survey.level.owners, *survey.empties.values())
        if any(map(is_deleted, (survey.scene, *used, *filter(None, survey.owners.values())))):
            raise ReferenceError("The plan refers to deleted data")

    def _add_collection(self, undo: ExitStack) -> bpy.types.Collection:
        collection = bpy.data.collections.new(COLLECTION_NAME)
        undo.callback(bpy.data.collections.remove, collection)
        self._survey.scene.collection.children.link(collection)
        return collection

    def _add_points(self, collections: list[bpy.types.Collection], undo: ExitStack) -> None:
        added: list[bpy.types.Object] = []
        undo.callback(bpy.data.batch_remove, added)
        for key, (point, owner) in self._plan.added.items():
            position = point.position / self._scale
            added.append(
                add_climb_point(position, point.normal, point.mount, owner, collections[0])
            )
            self.empties[key] = added[-1]

    def _update_points(self, undo: ExitStack) -> None:
        survey = self._survey
        present = {point.id: point for point in survey.points}
        for uid, (point, _) in self._plan.updated.items():
            empty, stored = self.empties[uid], climb_properties(self.empties[uid])
            if not is_same_place(present[uid], point, survey.rules.settings.size):
                remember(empty, undo, *PLACEMENT)
                place(empty, point.position / self._scale, point.normal)
                self.moved += 1
            if survey.mount_was_changed(uid):
                self._chosen_mounts.add(uid)
            elif stored.mount != point.mount:
                remember(stored, undo, "mount")
                stored.mount = point.mount

    def _add_links(self, undo: ExitStack) -> None:
        for holder, target, kind, two_way in self._plan.new_links:
            links = climb_properties(self.empties[holder]).links
            if holder not in self._plan.added:
                undo.callback(links.remove, len(links))
            added = links.add()
            added.target, added.kind, added.generated = self.empties[target], kind, True
            added.two_way = two_way

    def _remove_stale_links(self, undo: ExitStack) -> None:
        stale = self._plan.stale_links
        for uid in {made.holder for made in stale} & self.empties.keys():
            holder = self.empties[uid]
            unwanted = [
                each
                for each in climb_properties(holder).links
                if each.generated
                and (
                    each.target is None
                    or MadeLink(uid, climb_properties(each.target).uid, each.kind, each.two_way)
                    in stale
                )
            ]
            remember(climb_properties(holder), undo, "links")
            remove_links(holder, unwanted)

    def _record(self) -> Record:
        plan, survey = self._plan, self._survey
        points = {}
        for uid, made in survey.record.points.items():
            owner = survey.owner_of(uid)
            if uid not in plan.removed and (owner or uid in self.empties):
                points[uid] = made._replace(owner=owner.name_full) if owner else made
        for uid, placed in plan.withheld.items():
            points[uid] = self._made(placed, points[uid].basis, points[uid].mount)
        for key, placed in (plan.updated | plan.added).items():
            mount = points[key].mount if key in self._chosen_mounts else placed.point.mount
            points[self._uid(key)] = self._made(placed, basis_of(self.empties[key]), mount)
        links = {
            made._replace(holder=self._uid(made.holder), target=self._uid(made.target))
            for made in plan.links
        }
        return Record(points, links)

    def _uid(self, key: str) -> str:
        return climb_properties(self.empties[key]).uid

    def _made(self, placed: Placed, basis: tuple[float, ...], mount: bool) -> MadePoint:
        point, owner = placed
        matrix, position = self._survey.matrices.of(owner), point.position / self._scale
        local, normal = matrix.inverted_safe() @ position, point.normal @ matrix.to_3x3()
        return MadePoint(owner.name_full, local[:], normal[:], position[:], basis, mount)
