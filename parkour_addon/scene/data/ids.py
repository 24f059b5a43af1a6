"""Keeps the id of each climb point and each rail its own.

Blender copies an id with the rest of an object, and tells no one. So the oldest holder of an id
keeps it, and each copy is given a new one.
"""

import uuid
from collections.abc import Callable, Iterable
from typing import Any

import bpy

from .caches import caches
from .fields import stamp
from .guards import edit_problem

Object = bpy.types.Object


def on_marking(stored: Any, _context: object) -> None:
    """For the switch that makes an object a climb point or a rail."""
    stamp(stored)
    if not stored.uid:
        stored.uid = uuid.uuid4().hex


class _Holders(dict["Ids", dict[str, int]]):
    """The session_uid of the object that holds each id, so that most checks need no search."""


class Ids:
    """Those of one kind of object. `stored_on` gives the group that has `uid` and `copied_from`."""

    def __init__(
        self, is_of_kind: Callable[[Object], bool], stored_on: Callable[[Object], Any]
    ) -> None:
        self._is_of_kind, self._stored_on = is_of_kind, stored_on

    def give(self, holder: Object) -> None:
        stored = self._stored_on(holder)
        stored.uid = uuid.uuid4().hex
        stamp(stored)
        self._holders()[stored.uid] = holder.session_uid

    def is_settled(self, holder: Object, uid: str) -> bool:
        """For an object whose id has been read already, which makes it several times quicker."""
        return self._holders().get(uid) == holder.session_uid or not self._is_own(holder)

    def are_settled(self, objects: Iterable[Object]) -> bool:
        """False if one of these is of the kind, and has not been seen before."""
        of_kind = filter(self._is_of_kind, objects)
        return all(self.is_settled(each, self._stored_on(each).uid) for each in of_kind)

    def own_objects(self) -> list[Object]:
        """All whose ids can be changed, oldest first."""
        return sorted(filter(self._is_own, bpy.data.objects), key=lambda each: each.session_uid)

    def settle(self, own: Iterable[Object]) -> list[tuple[Object, Object]]:
        """`own` is what `own_objects` gave. Returns each new copy with its original."""
        holders, originals, copies = self._holders(), dict[str, Object](), []
        holders.clear()
        for each in own:
            stored = self._stored_on(each)
            if (uid := stored.uid) in originals:
                stored.copied_from = stored.copied_from or uid
                copies.append((each, originals[uid]))
            if uid in originals or not uid:
                self.give(each)
            else:
                originals[uid], holders[uid] = each, each.session_uid
        return copies

    def _holders(self) -> dict[str, int]:
        return caches.of(_Holders).setdefault(self, {})

    def _is_own(self, candidate: Object) -> bool:
        is_ours = self._is_of_kind(candidate) and not candidate.override_library
        return is_ours and edit_problem(self._stored_on(candidate)) is None
