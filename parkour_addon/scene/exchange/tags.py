"""The tags of a level's objects and collections, to and from a file."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import bpy

from ..data.rollback import remember
from .document import TagEntry
from .notices import Notices


def tagged_holders(scene: bpy.types.Scene) -> Iterator[Any]:
    """The objects and collections that have a tag, or do not collide."""
    return filter(_is_marked, sorted(_holders(scene), key=lambda e: (_kind(e), e.name_full)))


def tag_rows(scene: bpy.types.Scene) -> Iterator[dict[str, Any]]:
    return (tag_row(e, name) for (_, name), e in sorted(_by_name(scene).items()) if _is_marked(e))


def tag_row(holder: Any, name: str) -> dict[str, Any]:
    stored = holder.parkour
    row = {_kind(holder): name, "tag": stored.tag.strip(), "collide": stored.collide}
    if "collection" in row:  # an engine has no collections
        row["objects"] = sorted(each.name for each in holder.all_objects)
    return row


def apply_tags(
    entries: Sequence[TagEntry], scene: bpy.types.Scene, notices: Notices, undo: ExitStack
) -> int:
    """Returns how many it changed."""
    holders, changed = _by_name(scene), 0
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


def _is_marked(holder: Any) -> bool:
    return bool(holder.parkour.tag.strip()) or not holder.parkour.collide


def _kind(holder: Any) -> str:
    return "collection" if isinstance(holder, bpy.types.Collection) else "object"


def _by_name(scene: bpy.types.Scene) -> dict[tuple[str, str], Any]:
    """Local data wins a name that it shares with linked."""
    linked_first = sorted(_holders(scene), key=lambda holder: holder.library is None)
    return {(_kind(holder), holder.name): holder for holder in linked_first}


def _holders(scene: bpy.types.Scene) -> list[Any]:
    """Whatever can tag part of the scene."""
    only = scene.parkour.collision_collection  # type: ignore[attr-defined]
    collections = [scene.collection, *filter(None, [only])]
    seen: dict[Any, None] = dict.fromkeys(collections)
    for collection in collections:
        seen.update(dict.fromkeys(collection.objects))
        instanced = (each.instance_collection for each in collection.objects)
        for inner in (*collection.children, *instanced):
            if inner is not None and inner not in seen:
                seen[inner] = None
                collections.append(inner)
    return list(seen)
