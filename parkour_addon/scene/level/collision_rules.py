"""Decides which objects collide, with which tags, and which can move."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ..data.access import pose_bones, reachable
from ..data.objects import kit_of
from ..data.properties import (
    collection_properties,
    is_character,
    object_properties,
    scene_properties,
)
from ..data.rail_properties import is_rail
from ..data.swings import is_swing, is_swing_track
from .conventions import Hulls, find_cutters, find_hulls
from .evaluation import Piece


class Traits(NamedTuple):
    """What an object, with its collections, gives to its geometry and to all that it instances."""

    collides: bool
    of_character: bool
    moves: bool
    tags: tuple[str, ...]


class CollisionRules:
    def __init__(self, scene: bpy.types.Scene) -> None:
        # Blender finds an object's collections by searching them all, so index them once.
        self._holders: dict[Any, list[Any]] = defaultdict(list)
        for collection in (*bpy.data.collections, scene.collection):
            for member in (*collection.objects, *collection.children):
                self._holders[member].append(collection)
        self._bone_shapes = {
            bone.custom_shape
            for rig in filter(is_character, scene.objects)
            for bone in pose_bones(rig)
        }
        self._traits: dict[bpy.types.Object, Traits] = {}
        self._members: dict[bpy.types.Collection, list[bpy.types.Object]] = {}
        has_conventions = scene_properties(scene).collision_collection is None
        self._cutters = find_cutters() if has_conventions else set()
        # A hull that is switched off leaves its mesh to collide.
        self.hulls: Hulls = {
            hull: mesh
            for hull, mesh in (find_hulls(scene) if has_conventions else {}).items()
            if self.own_traits(hull).collides
        }

    def traits(self, piece: Piece) -> Traits:
        """Joins those of a piece's source with those of every object that instances it."""
        return self.joined_traits((piece.source, *self._instancers(piece)))

    def joined_traits(self, objects: Sequence[bpy.types.Object]) -> Traits:
        chain = [self.own_traits(each) for each in objects]
        return Traits(
            collides=all(each.collides for each in chain),
            of_character=any(each.of_character for each in chain),
            moves=any(each.moves for each in chain),
            tags=tuple(dict.fromkeys(tag for each in chain for tag in each.tags)),
        )

    def moves_only_with_owner(self, piece: Piece) -> bool:
        """Whether nothing inside an instance can move the piece."""
        chain = self._instancers(piece)
        if any(self.own_traits(each).moves for each in {piece.source, *chain} - {piece.owner}):
            return False
        # A level of instancing that no collection accounts for may come from a modifier.
        modifiers = (m for each in chain for m in each.modifiers if len(piece.path) >= len(chain))
        return not any(each.type in ("NODES", "PARTICLE_SYSTEM") for each in modifiers)

    def _instancers(self, piece: Piece) -> list[bpy.types.Object]:
        """Innermost first. Blender names only the outermost; the path numbers the rest."""
        chain = [piece.owner]
        for index in reversed(piece.path):
            if (collection := kit_of(chain[-1])) is None:
                break
            if collection not in self._members:
                self._members[collection] = list(collection.all_objects)
            chain += self._members[collection][index : index + 1]
        return chain[::-1]

    def own_traits(self, owner: bpy.types.Object) -> Traits:
        if owner not in self._traits:
            collections: list[Any] = reachable(owner, self._holders.__getitem__)[1:]
            marks: list[Any] = [object_properties(owner), *map(collection_properties, collections)]
            carriers = reachable(owner, _carriers_of)
            of_character = owner in self._bone_shapes or any(map(is_character, carriers))
            is_marker = owner in self._cutters or is_rail(owner)
            is_on = not is_marker and all(mark.collide for mark in marks)
            self._traits[owner] = Traits(
                collides=is_on and not of_character,
                of_character=of_character,
                moves=can_move(owner),
                tags=tuple(tag for mark in marks if (tag := mark.tag.strip())),
            )
        return self._traits[owner]


def _carriers_of(owner: bpy.types.Object) -> Iterator[bpy.types.Object | None]:
    yield owner.parent
    yield from (each.object for each in owner.modifiers if each.type == "ARMATURE")  # type: ignore[attr-defined]
    for constraint in owner.constraints:
        # A turret that only tracks the character is still part of the level.
        if constraint.type in ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS", "ARMATURE"):
            yield from constraint_targets(constraint)


def can_move(owner: bpy.types.Object) -> bool:
    return any(map(is_animated, movers_of(owner)))


def drivers_of(owner: bpy.types.Object) -> set[bpy.types.Object]:
    """The animated objects that move it. Two objects with the same ones move together."""
    return set(filter(is_animated, movers_of(owner)))


def movers_of(owner: bpy.types.Object) -> list[bpy.types.Object]:
    """The object itself, and all that it follows by parenting or by constraints."""
    return reachable(owner, _followed_by)


def is_simulated(owner: bpy.types.Object) -> bool:
    return owner.rigid_body is not None and owner.rigid_body.type == "ACTIVE"


def is_animated(owner: bpy.types.Object) -> bool:
    if is_simulated(owner):
        return True
    # A path is animated on its curve, not on its object.
    holders = (owner, owner.data) if owner.type == "CURVE" else (owner,)
    animations = (holder.animation_data for holder in holders)  # type: ignore[union-attr]
    return any(each and _is_more_than_a_swing(each) for each in animations)


def _is_more_than_a_swing(animation: Any) -> bool:
    has_action = animation.action and not is_swing(animation.action)
    return bool(has_action or animation.drivers) or not all(
        map(is_swing_track, animation.nla_tracks)
    )


def _followed_by(owner: bpy.types.Object) -> Iterator[bpy.types.Object | None]:
    yield owner.parent
    for constraint in owner.constraints:
        yield from constraint_targets(constraint)


def constraint_targets(constraint: bpy.types.Constraint) -> Iterator[bpy.types.Object | None]:
    return (getattr(each, "target", None) for each in getattr(constraint, "targets", (constraint,)))
