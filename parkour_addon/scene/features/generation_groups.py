"""Names generated points and rails after their object, and gives each object's a collection."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy

from ..data import fields
from ..data.access import is_local
from ..data.rollback import change, new_collection
from .editing import POINT_NAME, named_after
from .generation_record import generation_properties


def groups_in(roots: Sequence[bpy.types.Collection]) -> list[bpy.types.Collection]:
    children = (child for root in roots for child in root.children)
    return [each for each in children if is_local(each) and generation_properties(each).is_group]


class Groups:
    """Each change tells `undo` how to take it back."""

    def __init__(
        self,
        roots: Sequence[bpy.types.Collection],
        undo: ExitStack,
        is_wanted: bool,
        plural: str = "Points",
    ) -> None:
        """Older scripts look for the points in the root, so groups begin only when wanted."""
        self._roots, self._undo, self._plural = roots, undo, plural
        groups = groups_in(roots)
        self._is_on = is_wanted or bool(groups)
        self._homes = {point: home for home in (*roots, *groups) for point in home.objects}
        # A copy joins its original's group, after it. So the first point tells whose group it is.
        firsts = ((next(iter(group.objects), None), group) for group in reversed(groups))
        self._groups = {first.parent: group for first, group in firsts if first}

    def of(self, owner: bpy.types.Object) -> bpy.types.Collection:
        if not self._is_on:
            return self._roots[0]
        if owner not in self._groups:
            name = named_after(owner.name_full, self._plural)
            group = self._groups[owner] = new_collection(name, self._roots[0], self._undo)
            stored = generation_properties(group)
            stored.is_group = True
            fields.stamp(stored)
        return self._groups[owner]

    def tidy(
        self,
        point: bpy.types.Object,
        owner: bpy.types.Object,
        earlier_name: str,
        noun: str = "Point",
    ) -> None:
        """Catches up with a renamed or copied owner. The user's names and collections stay."""
        self._rename(point, noun, owner, earlier_name)
        if (home := self._homes.get(point)) is None or not self._is_on:
            return
        group = self.of(owner)
        self._rename(group, self._plural, owner, earlier_name)
        if home != group:
            if point.name not in group.objects:
                group.objects.link(point)
                self._undo.callback(group.objects.unlink, point)
            home.objects.unlink(point)
            self._undo.callback(home.objects.link, point)

    def _rename(
        self, block: bpy.types.ID, noun: str, owner: bpy.types.Object, earlier_name: str
    ) -> None:
        stem, _, number = block.name.rpartition(".")
        stem = stem if number.isdigit() else block.name
        wanted = named_after(owner.name_full, noun)
        if stem != wanted and stem in (POINT_NAME, named_after(earlier_name, noun)):
            change(block, "name", wanted, self._undo)


def emptied_groups(
    roots: Sequence[bpy.types.Collection], removed: set[bpy.types.Object]
) -> list[bpy.types.Collection]:
    """Those that will hold nothing once these points are removed."""
    return [e for e in groups_in(roots) if not e.children and removed.issuperset(e.objects)]
