"""Carries out what a user decides about doubtful colliders."""

from collections.abc import Sequence
from contextlib import ExitStack

import bpy

from ..data.access import is_local
from ..data.fields import stamp
from ..data.guards import edit_problem, require_changeable
from ..data.properties import collection_properties, object_properties
from ..data.rollback import all_or_nothing, new_collection, remember
from .conventions import without_copy_number
from .doubts import Doubt
from .reading import Level

_EXCLUDED = "No Collision"


def keep_solid(level: Level, doubts: Sequence[Doubt]) -> None:
    with all_or_nothing() as undo:
        for source in _sources(level, _indices(doubts)):
            _store(source, "doubtful", "KEEP", undo)


def stop_colliding(level: Level, doubts: Sequence[Doubt]) -> None:
    """Nothing else stops colliding: not the ground that scatters grass, nor the rest of a kit."""
    indices = _indices(doubts)
    others = [part for index, part in enumerate(level.parts) if index not in indices]
    needed = {each for part in others for each in (part.source, part.owner)}
    with all_or_nothing() as undo:
        for source in _sources(level, indices):
            if source in needed:
                _store(source, "doubtful", "IGNORE", undo)
            elif edit_problem(object_properties(source)):
                _exclude_by_collection(source, level.scene, undo)
            else:
                _store(source, "collide", False, undo)


def _indices(doubts: Sequence[Doubt]) -> set[int]:
    return {index for doubt in doubts for index in doubt.indices}


def _sources(level: Level, indices: set[int]) -> list[bpy.types.Object]:
    return list(dict.fromkeys(level.parts[index].source for index in sorted(indices)))


def _store(source: bpy.types.Object, name: str, value: object, undo: ExitStack) -> None:
    require_changeable(stored := object_properties(source))
    remember(stored, undo, name, "format_version")
    setattr(stored, name, value)
    stamp(stored)
    source.update_tag()


def _exclude_by_collection(
    source: bpy.types.Object, scene: bpy.types.Scene, undo: ExitStack
) -> None:
    """A linked object cannot be changed, but a local collection can hold it and switch it off."""
    require_changeable(scene)
    collection = next(filter(_is_for_excluding, scene.collection.children), None)
    if collection is None:
        collection = new_collection(_EXCLUDED, scene.collection, undo)
        # Otherwise the source of an instance would appear in the scene.
        collection.hide_viewport = collection.hide_render = True
        collection_properties(collection).collide = False
    collection.objects.link(source)
    undo.callback(collection.objects.unlink, source)


def _is_for_excluding(collection: bpy.types.Collection) -> bool:
    is_off = collection.hide_viewport and not collection_properties(collection).collide
    return is_off and is_local(collection) and without_copy_number(collection.name) == _EXCLUDED
