"""Stores the rails that a run of Generate has planned."""

from contextlib import ExitStack
from typing import Any

import bpy

from ...core.features.rails import RailKind
from ..data.rail_properties import rail_properties
from ..data.rollback import change, new_collection, remember
from .generation_groups import Groups, emptied_groups
from .generation_rail_plan import RailPlan, RailSpot
from .generation_rail_record import MadeRail, section_of, write_rail_record
from .placement import PLACEMENT
from .rails_editing import new_rail, rewrite_rail

COLLECTION_NAME = "Rails"


class RailChanges:
    def __init__(self, plan: RailPlan) -> None:
        self._plan, self._survey = plan, plan.survey
        self._scale = plan.survey.level.metres_per_unit
        self._record = dict(plan.record)
        self.curves: list[bpy.types.Object] = []  # those of the chosen objects, old and new

    def apply(self, grouped: bool, undo: ExitStack) -> list[bpy.types.ID]:
        """Returns what is to be deleted, which cannot be taken back and so has to come last."""
        plan, collections = self._plan, list(self._plan.collections)
        self._survey.require_unchanged(*collections, *plan.curves.values())
        if plan.added and not collections:
            collections.append(new_collection(COLLECTION_NAME, self._survey.scene.collection, undo))
        groups = Groups(collections, undo, grouped, "Rails")
        removed = {plan.curves[uid] for uid in plan.removed}
        lines = [curve.data for curve in (*removed, *(plan.curves[uid] for uid in plan.moved))]
        for uid, spot in (plan.following | plan.withheld).items():
            self._update(uid, spot, groups, undo)
        self.curves = [plan.curves[uid] for uid in plan.own]
        self.curves += [self._add(spot, groups, undo) for spot in plan.added]
        for uid in plan.removed | plan.forgotten:
            del self._record[uid]
        for uid in self._record.keys() & plan.curves.keys():
            change(rail_properties(plan.curves[uid]), "copied_from", "", undo)
        write_rail_record(self._record, collections, undo)
        unused = {e for e in lines if e and e.users <= sum(each.data == e for each in removed)}
        return [*removed, *unused, *emptied_groups(collections, removed)]

    def _add(self, spot: RailSpot, groups: Groups, undo: ExitStack) -> bpy.types.Object:
        added: list[Any] = []
        undo.callback(bpy.data.batch_remove, added)
        curve = new_rail(spot.rail, self._scale, spot.owner, groups.of(spot.owner))
        added += (curve, curve.data)
        self._record[rail_properties(curve).uid] = self._made(spot, curve)
        return curve

    def _update(self, uid: str, spot: RailSpot, groups: Groups, undo: ExitStack) -> None:
        curve, before = self._plan.curves.get(uid), self._record[uid]
        if curve and uid in self._plan.moved:
            remember(curve, undo, *PLACEMENT)  # a change of parent clears part of it
            change(curve, "parent", spot.owner, undo)
            rewrite_rail(curve, spot.rail, self._scale, undo)
            self._record[uid] = self._made(spot, curve)
        else:
            now = self._made(spot, None)
            self._record[uid] = before._replace(
                owner=now.owner, place=now.place, last_seen=now.last_seen
            )
        if curve and curve.parent == spot.owner:
            noun = RailKind(self._record[uid].kind).label.title()
            groups.tidy(curve, spot.owner, before.owner, noun)

    def _made(self, spot: RailSpot, curve: bpy.types.Object | None) -> MadeRail:
        inverse = self._survey.matrices.of(spot.owner).inverted_safe()
        points = [point / self._scale for point in spot.rail.line]
        place, line = tuple((inverse @ e)[:] for e in points), tuple(e[:] for e in points)
        section = section_of(curve) if curve else ()
        return MadeRail(spot.owner.name_full, spot.rail.kind.name, place, line, line, section)
