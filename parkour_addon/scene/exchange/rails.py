"""Rails, to and from a file. One record serves every kind."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from ...core.features.rails import Rail
from ..data.guards import edit_problem
from ..data.rail_properties import is_rail, rail_properties
from ..data.units import metres_per_unit
from ..features.rails import settle_all_rails, stored_rail
from ..features.rails_editing import new_rail, rewrite_rail
from ..features.reading import Owner, SceneNetwork
from .axes import Axes
from .document import RailEntry, is_same_direction, is_same_position
from .notices import Notices

_SAME_LENGTH = 1e-5  # metres: above what a file's six decimals lose


def rail_rows(
    climbing: SceneNetwork, axes: Axes, parent_of: Callable[[Owner], str | None]
) -> Iterator[dict[str, Any]]:
    for rail, owner in zip(climbing.network.rails, climbing.rail_owners, strict=True):
        yield {
            "id": rail.id,
            "name": rail.name,
            "kind": rail.kind.name,
            "line": [axes.written_position(point) for point in rail.line],
            "normal": axes.written_direction(rail.normal),
            "radius": axes.written_length(rail.radius),
            "width": axes.written_length(rail.width),
            "parent": parent_of(owner),
        }


class RailImport:
    """Making one changes nothing. `apply` tells `undo` how to take back each change."""

    def __init__(
        self,
        entries: Sequence[RailEntry],
        scene: bpy.types.Scene,
        present: Sequence[Rail],
        notices: Notices,
    ) -> None:
        self._entries, self._notices, self._scale = entries, notices, metres_per_unit(scene)
        self._objects = {each.name: each for each in scene.objects}
        self.added = self.updated = 0
        self._present = {rail.id: rail for rail in present}
        settle_all_rails()
        curves = sorted(filter(is_rail, bpy.data.objects), key=lambda each: each.library is None)
        self._curves = {rail_properties(e).uid: e for e in curves if e.users_collection}
        for entry in entries:
            curve = self._curves.get(entry.rail.id)
            if curve and not curve.library and self._objects.get(curve.name) != curve:
                raise entry.table.error(
                    "id",
                    f"belongs to {curve.name}, which is not in the scene {scene.name}. "
                    "Import in its scene, or delete it first",
                )

    def apply(self, undo: ExitStack, home: Callable[[ExitStack], bpy.types.Collection]) -> None:
        for entry in self._entries:
            rail, curve = entry.rail, self._curves.get(entry.rail.id)
            if curve and not (curve.override_library or edit_problem(rail_properties(curve))):
                self._update(curve, rail, undo)
            elif (fixed := self._present.get(rail.id)) is None and (curve is None or curve.library):
                self._add(entry, home(undo), undo)
            elif fixed is None or not _is_same(fixed, rail):
                self._notices.add("Left in their instance, library or newer format", rail.name)

    def _add(self, entry: RailEntry, collection: bpy.types.Collection, undo: ExitStack) -> None:
        parent = self._objects.get(entry.parent)
        if entry.parent and parent is None:
            self._notices.add("Not in the scene, so their rails have no parent", entry.parent)
        curve = new_rail(entry.rail, self._scale, parent, collection)
        undo.callback(bpy.data.batch_remove, [curve, curve.data])
        rail_properties(curve).uid = entry.rail.id
        curve.name = entry.rail.name or curve.name
        self.added += 1

    def _update(self, curve: Any, rail: Rail, undo: ExitStack) -> None:
        """Leaves alone what is already right, or Generate would take it for an edit."""
        stored = stored_rail(curve, self._scale)
        if not stored.fault and _is_same(stored.rail(), rail):
            return
        rewrite_rail(curve, rail, self._scale, undo)
        self.updated += 1


def _is_same(first: Rail, second: Rail) -> bool:
    return (
        (first.kind, len(first.line)) == (second.kind, len(second.line))
        and all(map(is_same_position, first.line, second.line))
        and is_same_direction(first.normal, second.normal)
        and max(abs(first.radius - second.radius), abs(first.width - second.width)) <= _SAME_LENGTH
    )
