"""Generate: finds the level's rails and ledges, and puts linked points along the ledges."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.features.network import ClimbPoint
from ...core.features.placing import Spot
from ...core.progress import Steps, between, finished
from ..data.access import current_scene, current_view_layer, reachable
from ..data.guards import is_deleted, is_live, require_changeable, require_registered
from ..data.rollback import all_or_nothing, change, new_collection, remember
from .editing import add_named_point, place, remove_links
from .generation_groups import Groups, emptied_groups, groups_in
from .generation_plan import GenerationPlan, is_same_place
from .generation_rails import RailChanges
from .generation_record import (
    MadeLink,
    MadePoint,
    Record,
    basis_of,
    generated_collections,
    write_record,
)
from .generation_survey import GenerationSurvey
from .placement import PLACEMENT
from .properties import StoredLink, climb_properties

COLLECTION_NAME = "Climb Points"


class RailSummary(NamedTuple):
    curves: list[bpy.types.Object]  # the chosen objects' generated rails, old and new
    added: int
    moved: int
    removed: int
    withheld: int

    def __str__(self) -> str:
        """Empty if there is nothing to tell."""
        changes = _listed(_edit_counts(self))
        noun = "rail" if len(self.curves) == 1 else "rails"
        text = f"{len(self.curves):,} {noun}: {changes or 'all in place'}"
        return text if self.curves or changes else ""


class Summary(NamedTuple):
    points: list[bpy.types.Object]  # the chosen objects' generated points, old and new
    added: int
    moved: int
    removed: int
    withheld: int  # places left alone, because the user moved or deleted their points
    unreachable: int  # left out, because the character could never get onto them
    on_rim: int  # left out, because they are on the world's outer rim
    notices: tuple[str, ...]
    rails: RailSummary

    def __str__(self) -> str:
        notices = (notice.rstrip(".") for notice in self.notices)
        return ". ".join(filter(None, (self._counts(), str(self.rails), *notices)))

    def _counts(self) -> str:
        if not (self.points or self.changes):
            return (
                "Found no ledges. A ledge needs a level top and room to hang beneath it, "
                "and the Generation settings must not leave it out"
            )
        noun = "point" if len(self.points) == 1 else "points"
        return f"{len(self.points):,} climb {noun}: {self.changes or 'all in place'}"

    @property
    def changes(self) -> str:
        counts = {
            "left out as unreachable": self.unreachable,
            "left out on the world's outer rim": self.on_rim,
        }
        return _listed(_edit_counts(self) | counts)


def _edit_counts(summary: Summary | RailSummary) -> dict[str, int]:
    return {
        "added": summary.added,
        "moved": summary.moved,
        "removed": summary.removed,
        "left as you edited them": summary.withheld,
    }


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def generate_climb_points(
    objects: Iterable[bpy.types.Object] | None = None, grouped: bool = False
) -> list[bpy.types.Object]:
    """Makes `objects`, or the whole level, climbable, and returns their generated points.

    It makes their rails too, unless the scene's Rails setting is off.
    Points and links that were added, moved, changed or deleted by hand stay that way. If they are
    `grouped`, each object's points get a collection of their own, in this run and all later ones.
    """
    return finished(generation_steps(objects, grouped)).points


def generate_rails(objects: Iterable[bpy.types.Object] | None = None) -> list[bpy.types.Object]:
    """Finds the rails of `objects`, or of the whole level, and returns their generated curves.

    Rails that were added, moved, changed or deleted by hand stay that way. No point is changed.
    """
    require_registered()
    chosen = None if objects is None else _checked(objects)
    scene, view_layer = _changeable_scene()
    survey = GenerationSurvey(scene, view_layer)
    survey.read_points()
    plan = GenerationPlan(survey, chosen)
    finished(plan.rail_steps(survey.level.meshes()))
    changes = RailChanges(plan.rails)
    with all_or_nothing() as undo:
        unwanted = changes.apply(False, undo)
    if unwanted:
        bpy.data.batch_remove(unwanted)
    view_layer.update()
    return changes.curves


def generation_steps(
    objects: Iterable[bpy.types.Object] | None = None, grouped: bool = False
) -> Steps[Summary]:
    """Yields progress from 0 to 1. Only the last step changes the scene, so closing it cancels."""
    require_registered()
    chosen = None if objects is None else _checked(objects)
    return (yield from _steps(lambda survey: GenerationPlan(survey, chosen), grouped))


def mending_steps() -> Steps[Summary]:
    """Puts the points that have lost their edge back on one, and removes those that have none.

    A wall with such a generated point is generated again, and no other.
    """
    return _steps(lambda survey: GenerationPlan(survey, (), survey.stale_ids()))


def _steps(
    plan_for: Callable[[GenerationSurvey], GenerationPlan], grouped: bool = False
) -> Steps[Summary]:
    scene, view_layer = _changeable_scene()
    yield 0.0
    try:
        survey = GenerationSurvey(scene, view_layer)
        yield 0.02
        survey.read_points()
        plan = plan_for(survey)
        yield from between(0.04, 0.95, plan.steps())
        changes, kept = Changes(plan), (*plan.own_points, *plan.added)
        changes.apply(grouped)
    except ReferenceError:
        raise ParkourError(
            "Part of the scene was deleted or undone while climb points were being generated, "
            "so nothing was changed. Generate them again."
        ) from None
    view_layer.update()
    rail_edits = plan.rails.added, plan.rails.moved, plan.rails.removed, plan.rails.withheld
    return Summary(
        points=[changes.empties[uid] for uid in kept],
        added=len(plan.added),
        moved=changes.moved,
        removed=len(plan.removed),
        withheld=len(plan.withheld),
        unreachable=plan.unreachable,
        on_rim=plan.on_rim,
        notices=tuple(plan.notices),
        rails=RailSummary(changes.rails.curves, *map(len, rail_edits)),
    )


def _changeable_scene() -> tuple[bpy.types.Scene, bpy.types.ViewLayer]:
    scene, view_layer = current_scene(), current_view_layer()
    require_changeable(scene)
    _require_included(view_layer, generated_collections(scene, "record"), "points")
    _require_included(view_layer, generated_collections(scene, "rails"), "rails")
    return scene, view_layer


def _checked(objects: object) -> set[bpy.types.Object]:
    given = [objects] if isinstance(objects, bpy.types.Object) else objects
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise ParkourError(f"objects is {objects!r}. Pass a list of objects, or None for all.")
    chosen = set()
    for each in given:
        if not is_live(each, bpy.types.Object):
            raise ParkourError(f"objects holds {each!r}. Pass only objects that still exist.")
        chosen.add(each)
    return chosen


def _require_included(
    view_layer: bpy.types.ViewLayer, roots: list[bpy.types.Collection], noun: str
) -> None:
    layers = reachable(view_layer.layer_collection, lambda layer: layer.children)
    included = {layer.collection for layer in layers if not layer.exclude}
    for collection in (*roots, *groups_in(roots)):
        if collection not in included:
            raise ParkourError(
                f"{collection.name} is excluded from the view layer, so its {noun} cannot be "
                "updated. Tick it in the Outliner."
            )


class Changes:
    def __init__(self, plan: GenerationPlan) -> None:
        self._plan, self._survey = plan, plan.survey
        self._scale = plan.survey.level.metres_per_unit
        self.empties = dict(plan.survey.empties)
        self.moved, self.rails = 0, RailChanges(plan.rails)
        self._chosen_mounts: set[str] = set()

    def apply(self, grouped: bool) -> None:
        plan, survey = self._plan, self._survey
        collections, walls = list(survey.collections), filter(None, set(survey.owners.values()))
        survey.require_unchanged(*collections, *survey.empties.values(), *walls)
        removed = {self.empties[uid] for uid in plan.removed}
        with all_or_nothing() as undo:
            if plan.added and not collections:
                collections.append(new_collection(COLLECTION_NAME, survey.scene.collection, undo))
            groups = Groups(collections, undo, grouped)
            self._tidy(groups, undo)
            self._add_points(groups, undo)
            self._update_points(undo)
            self._snap_points(undo)
            self._add_links(undo)
            self._remove_stale_links(undo)
            unwanted = [*removed, *emptied_groups(collections, removed)]
            unwanted += self.rails.apply(grouped, undo)
            write_record(self._record(), collections)
        if unwanted:
            bpy.data.batch_remove(unwanted)

    def _tidy(self, groups: Groups, undo: ExitStack) -> None:
        survey = self._survey
        for uid, empty in survey.empties.items():
            if uid not in self._plan.removed:
                change(climb_properties(empty), "copied_from", "", undo)
                if owner := survey.owners.get(uid):
                    groups.tidy(empty, owner, survey.record.points[uid].owner)

    def _add_points(self, groups: Groups, undo: ExitStack) -> None:
        added: list[bpy.types.Object] = []
        undo.callback(bpy.data.batch_remove, added)
        for key, (hang, owner) in self._plan.added.items():
            empty = add_named_point(hang.point, self._scale, owner, True, groups.of(owner))
            added.append(empty)
            self.empties[key] = empty

    def _update_points(self, undo: ExitStack) -> None:
        survey = self._survey
        for uid, spot in self._plan.updated.items():
            empty, point = self.empties[uid], spot.hang.point
            if not is_same_place(self._plan.present[uid], point, survey.rules.settings.size):
                self._move(empty, point, undo)
            if not (stored := climb_properties(empty)).is_property_set("needs_edge"):
                undo.callback(stored.property_unset, "needs_edge")
                stored.needs_edge = True
            if survey.mount_was_changed(uid):
                self._chosen_mounts.add(uid)
            else:
                change(climb_properties(empty), "mount", point.mount, undo)

    def _snap_points(self, undo: ExitStack) -> None:
        for uid, (point, wall) in self._plan.snapped.items():
            if self.empties[uid].parent is None:
                remember(self.empties[uid], undo, *PLACEMENT)
                change(self.empties[uid], "parent", wall, undo)
            self._move(self.empties[uid], point, undo)

    def _move(self, empty: bpy.types.Object, point: ClimbPoint, undo: ExitStack) -> None:
        remember(empty, undo, *PLACEMENT)
        place(empty, point.position / self._scale, point.normal)
        self.moved += 1

    def _add_links(self, undo: ExitStack) -> None:
        for holder, target, kind, two_way in self._plan.new_links:
            links = climb_properties(self.empties[holder]).links
            if holder not in self._plan.added:
                undo.callback(links.remove, len(links))
            added = links.add()
            added.target, added.kind, added.generated = self.empties[target], kind, True
            added.two_way = two_way

    def _remove_stale_links(self, undo: ExitStack) -> None:
        stale, removed, points = self._plan.stale_links, self._plan.removed, self._survey.points
        holders = {made.holder for made in stale}
        links = (link for link, _ in self._survey.links)
        holders.update(points[e.source].id for e in links if points[e.target].id in removed)

        def is_unwanted(uid: str, link: StoredLink) -> bool:
            if link.target is None:
                return link.generated
            made = MadeLink(uid, climb_properties(link.target).uid, link.kind, link.two_way)
            return made.target in removed or (link.generated and made in stale)

        for uid in holders & self.empties.keys():
            holder = self.empties[uid]
            unwanted = [each for each in climb_properties(holder).links if is_unwanted(uid, each)]
            remember(climb_properties(holder), undo, "links")
            remove_links(holder, unwanted)

    def _record(self) -> Record:
        plan, survey = self._plan, self._survey
        points, names = {}, {each: each.name_full for each in set(survey.owners.values()) if each}
        for uid, made in survey.record.points.items():
            owner = survey.owners[uid]
            if uid not in plan.removed and (owner or uid in self.empties):
                name = names[owner] if owner else made.owner
                points[uid] = made if name == made.owner else made._replace(owner=name)
        for uid, placed in plan.withheld.items():
            points[uid] = self._made(placed, points[uid].basis, points[uid].mount)
        ids = {key: climb_properties(self.empties[key]).uid for key in plan.added}
        for key, placed in (plan.updated | plan.added).items():
            mount = points[key].mount if key in self._chosen_mounts else placed.hang.point.mount
            points[ids.get(key, key)] = self._made(placed, basis_of(self.empties[key]), mount)
        links = plan.links.difference(plan.new_links) | {
            MadeLink(ids.get(holder, holder), ids.get(target, target), kind, two_way)
            for holder, target, kind, two_way in plan.new_links
        }
        chosen = {each.name_full for each in plan.chosen if not is_deleted(each)}
        return Record(points, links, chosen & {made.owner for made in points.values()})

    def _made(self, placed: Spot, basis: tuple[float, ...], mount: bool) -> MadePoint:
        point, owner = placed.hang.point, placed.owner
        matrix, position = self._survey.matrices.of(owner), point.position / self._scale
        local, normal = matrix.inverted_safe() @ position, point.normal @ matrix.to_3x3()
        return MadePoint(owner.name_full, local[:], normal[:], position[:], basis, mount)
