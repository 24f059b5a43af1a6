"""Gives each copy of a climb point its own id, and no link that was only its original's.

Blender copies an id and links with the rest of an object, and tells no one.
"""

import uuid
from collections.abc import Iterable

import bpy

from ..data import fields
from .properties import climb_properties, is_editable, is_point

# The session_uid of the object that holds each id, so that most checks need no search.
_holders: dict[str, int] = {}


def give_id(point: bpy.types.Object) -> None:
    stored = climb_properties(point)
    stored.uid = uuid.uuid4().hex
    fields.stamp(stored)
    _holders[stored.uid] = point.session_uid


def settle(objects: Iterable[bpy.types.Object]) -> None:
    """Quick, unless one of these is a point that has not been seen before."""
    for each in objects:
        if _is_own_point(each) and _holders.get(climb_properties(each).uid) != each.session_uid:
            settle_all()
            return


def settle_all() -> None:
    """The oldest holder of an id keeps it."""
    originals: dict[str, bpy.types.Object] = {}
    _holders.clear()
    for point in sorted(filter(_is_own_point, bpy.data.objects), key=lambda p: p.session_uid):
        uid = climb_properties(point).uid
        if uid in originals:
            _drop_shared_links(point, originals[uid])
        if uid in originals or not uid:
            give_id(point)
        else:
            originals[uid], _holders[uid] = point, point.session_uid


def _is_own_point(candidate: bpy.types.Object) -> bool:
    return is_point(candidate) and not candidate.override_library and is_editable(candidate)


def _drop_shared_links(copy: bpy.types.Object, original: bpy.types.Object) -> None:
    """Blender has already turned the links between points that were copied together."""
    shared = {link.target for link in climb_properties(original).links}
    links = climb_properties(copy).links
    for index in reversed(range(len(links))):
        if links[index].target in shared:
            links.remove(index)


def after_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    changed = (update.id and update.id.original for update in depsgraph.updates)
    settle(each for each in changed if isinstance(each, bpy.types.Object))
