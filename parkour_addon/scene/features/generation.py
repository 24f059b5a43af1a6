"""Generate Climb Points: finds the level's ledges, and puts linked points along them."""

import time
from collections.abc import Iterable
from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ...core.progress import Steps, between, finished
from ..data.access import current_scene, current_view_layer
from ..data.arguments import is_deleted
from ..data.editable import require_changeable
from ..data.registration import require_registered
from .generation_changes import Changes
from .generation_data import generated_collections
from .generation_plan import Plan
from .generation_survey import Survey

_SLICE = 0.03  # seconds


class Summary(NamedTuple):
    points: list[bpy.types.Object]  # the chosen objects' generated points, old and new
    added: int
    moved: int
    removed: int
    withheld: int  # places left alone, because the user moved or deleted their points
    unreachable: int  # left out, because the character could never get onto them
    links_added: int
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
    steps, due = _all_steps(objects), 0.0
    while True:
        try:
            share = next(steps)
        except StopIteration as end:
            summary: Summary = end.value
            return summary
        if time.perf_counter() >= due:
            yield share
            due = time.perf_counter() + _SLICE


def _all_steps(objects: Iterable[bpy.types.Object] | None) -> Steps[Summary]:
    require_registered()
    scene, view_layer = current_scene(), current_view_layer()
    require_changeable(scene)
    chosen = None if objects is None else _checked(objects)
    _require_included(scene, view_layer)
    yield 0.0
    try:
        survey = Survey(scene, view_layer)
        yield 0.02
        survey.read_points()
        plan = Plan(survey, chosen)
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
        links_added=len(plan.new_links),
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
    layers = [view_layer.layer_collection]
    for layer in layers:
        layers += layer.children
    included = {layer.collection for layer in layers if not layer.exclude}
    for collection in generated_collections(scene):
        if collection not in included:
            raise ParkourError(
                f"{collection.name} is excluded from the view layer, so its points cannot be "
                "updated. Tick it in the Outliner."
            )
