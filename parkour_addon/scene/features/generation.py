"""Generate Climb Points: finds the level's ledges, and puts linked points along them."""

from collections.abc import Iterable
from contextlib import ExitStack
from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.features.placing import Spot
from ...core.progress import Steps, between, finished
from ..data.access import current_scene, current_view_layer, reachable
from ..data.guards import is_deleted, require_changeable, require_registered
from ..data.rollback import all_or_nothing, change, new_block, remember
from .editing import add_climb_point, place, remove_links
from .generation_plan import GenerationPlan, is_same_place
from .generation_survey import (
    GenerationSurvey,
    MadeLink,
    MadePoint,
    Record,
    basis_of,
    generated_collections,
    write_record,
)
from .placement import PLACEMENT
from .properties import climb_properties

COLLECTION_NAME = "Climb Points"


class Summary(NamedTuple):
    points: list[bpy.types.Object]  # the chosen objects' generated points, old and new
    added: int
    moved: int
    removed: int
    withheld: int  # places left alone, because the user moved or deleted their points
    unreachable: int  # left out, because the character could never get onto them
    notices: tuple[str, ...]

    def __str__(self) -> str:
        return ". ".join((self._counts(), *(notice.rstrip(".") for notice in self.notices)))

    def _counts(self) -> str:
        if not (self.points or self.removed or self.withheld or self.unreachable):
            return "Found no ledges. A ledge needs a level top, and room to hang beneath it"
        counts = {
            "added": self.added,
            "moved": self.moved,
            "removed": self.removed,
            "left as you edited them": self.withheld,
            "left out as unreachable": self.unreachable,
        }
        changes = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        noun = "point" if len(self.points) == 1 else "points"
        return f"{len(self.points):,} climb {noun}: {changes or 'all in place'}"


def generate_climb_points(
    objects: Iterable[bpy.types.Object] | None = None,
) -> list[bpy.types.Object]:
    """Makes `objects`, or the whole level, climbable, and returns their generated points.

    Points and links that were added, moved, changed or deleted by hand stay that way.
    """
    return finished(generation_steps(objects)).points


def generation_steps(objects: Iterable[bpy.types.Object] | None = None) -> Steps[Summary]:
    """Yields progress from 0 to 1. Only the last step changes the scene, so closing it cancels."""
    require_registered()
    scene, view_layer = current_scene(), current_view_layer()
    require_changeable(scene)
    chosen = None if objects is None else _checked(objects)
    _require_included(scene, view_layer)
    yield 0.0
    try:
        survey = GenerationSurvey(scene, view_layer)
        yield 0.02
        survey.read_points()
        plan = GenerationPlan(survey, chosen)
        yield from between(0.04, 0.95, plan.steps())
        changes, kept = Changes(plan), (*plan.own_points, *plan.added)
        changes.apply()
    except ReferenceError:
        raise ParkourError(
            "Part of the scene was deleted or undone while climb points were being generated, "
            "so nothing was changed. Generate them again."
        ) from None
    view_layer.update()
    return Summary(
        points=[changes.empties[uid] for uid in kept],
        added=len(plan.added),
        moved=changes.moved,
        removed=len(plan.removed),
        withheld=len(plan.withheld),
        unreachable=plan.unreachable,
        notices=tuple(plan.notices),
    )


def _checked(objects: object) -> set[bpy.types.Object]:
    given = [objects] if isinstance(objects, bpy.types.Object) else objects
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ParkourError(f"objects is {objects!r}. Pass a list of objects, or None for all.")
    chosen = set()
    for each in given:
        if not isinstance(each, bpy.types.Object) or is_deleted(each):
            raise ParkourError(f"objects holds {each!r}. Pass only objects that still exist.")
        chosen.add(each)
    return chosen


def _require_included(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
    layers = reachable(view_layer.layer_collection, lambda layer: layer.children)
    included = {layer.collection for layer in layers if not layer.exclude}
    for collection in generated_collections(scene):
        if collection not in included:
            raise ParkourError(
                f"{collection.name} is excluded from the view layer, so its points cannot be "
                "updated. Tick it in the Outliner."
            )


class Changes:
    def __init__(self, plan: GenerationPlan) -> None:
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
                collections.append(new_block(bpy.data.collections, undo, COLLECTION_NAME))
                survey.scene.collection.children.link(collections[0])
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

    def _add_points(self, collections: list[bpy.types.Collection], undo: ExitStack) -> None:
        added: list[bpy.types.Object] = []
        undo.callback(bpy.data.batch_remove, added)
        for key, (hang, owner) in self._plan.added.items():
            point, position = hang.point, hang.point.position / self._scale
            empty = add_climb_point(position, point.normal, point.mount, owner, collections[0])
            added.append(empty)
            self.empties[key] = empty

    def _update_points(self, undo: ExitStack) -> None:
        survey = self._survey
        for uid, spot in self._plan.updated.items():
            empty, point = self.empties[uid], spot.hang.point
            if not is_same_place(self._plan.present[uid], point, survey.rules.settings.size):
                remember(empty, undo, *PLACEMENT)
                place(empty, point.position / self._scale, point.normal)
                self.moved += 1
            if survey.mount_was_changed(uid):
                self._chosen_mounts.add(uid)
            else:
                change(climb_properties(empty), "mount", point.mount, undo)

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
            mount = points[key].mount if key in self._chosen_mounts else placed.hang.point.mount
            points[self._uid(key)] = self._made(placed, basis_of(self.empties[key]), mount)
        links = {
            made._replace(holder=self._uid(made.holder), target=self._uid(made.target))
            for made in plan.links
        }
        return Record(points, links)

    def _uid(self, key: str) -> str:
        return climb_properties(self.empties[key]).uid

    def _made(self, placed: Spot, basis: tuple[float, ...], mount: bool) -> MadePoint:
        point, owner = placed.hang.point, placed.owner
        matrix, position = self._survey.matrices.of(owner), point.position / self._scale
        local, normal = matrix.inverted_safe() @ position, point.normal @ matrix.to_3x3()
        return MadePoint(owner.name_full, local[:], normal[:], position[:], basis, mount)
