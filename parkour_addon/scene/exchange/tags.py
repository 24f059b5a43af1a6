"""The tags of a level's objects and collections, to and from a file."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from ..data.rollback import remember
from .document import TagEntry
from .notices import Notices


def tag_rows(scene: bpy.types.Scene) -> Iterator[dict[str, Any]]:
    for (kind, name), holder in sorted(_holders(scene).items()):
        tag, collide = holder.parkour.tag.strip(), holder.parkour.collide
        if tag or not collide:
            row = {kind: name, "tag": tag, "collide": collide}
            if kind == "collection":  # an engine has no collections
                row["objects"] = sorted(each.name for each in holder.all_objects)
            yield row


def apply_tags(
    entries: Sequence[TagEntry], scene: bpy.types.Scene, notices: Notices, undo: ExitStack
) -> int:
    """Returns how many it changed."""
    holders, changed = _holders(scene), 0
    for kind, name, tag, collide in entries:
        if (holder := holders.get((kind, name))) is None:
            notices.add("Not in the scene, so not tagged", name)
        elif ((stored := holder.parkour).tag.strip(), stored.collide) == (tag, collide):
            continue
        elif notices.may_change(stored, "not tagged"):
            remember(stored, undo, "tag", "collide", "format_version")
            stored.tag, stored.collide = tag, collide
            holder.update_tag()
            changed += 1
    return changed


def _holders(scene: bpy.types.Scene) -> dict[tuple[str, str], Any]:
    """Whatever can tag part of the scene. Local data wins a name that it shares with linked."""
    only = scene.parkour.collision_collection  # type: ignore[attr-defined]
    collections = [scene.collection, *filter(None, [only])]
    seen: dict[Any, str] = dict.fromkeys(collections, "collection")
    for collection in collections:
        seen.update(dict.fromkeys(collection.objects, "object"))
        instanced = (each.instance_collection for each in collection.objects)
        for inner in (*collection.children, *instanced):
            if inner is not None and inner not in seen:
                seen[inner] = "collection"
                collections.append(inner)
    linked_first = sorted(seen, key=lambda holder: holder.library is None)
    return {(seen[holder], holder.name): holder for holder in linked_first}
