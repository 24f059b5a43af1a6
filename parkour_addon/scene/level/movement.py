"""Tells which objects can be somewhere else on another frame."""

from collections.abc import Iterator

import bpy


def can_move(owner: bpy.types.Object) -> bool:
    return any(map(is_animated, movers_of(owner)))


def movers_of(owner: bpy.types.Object) -> Iterator[bpy.types.Object]:
    """The object itself, and all that it follows by parenting or by constraints."""
    found = [owner]
    for current in found:
        yield current
        found += (each for each in dict.fromkeys(_followed_by(current)) if each not in found)


def is_simulated(owner: bpy.types.Object) -> bool:
    return owner.rigid_body is not None and owner.rigid_body.type == "ACTIVE"


def is_animated(owner: bpy.types.Object) -> bool:
    if is_simulated(owner):
        return True
    # A path is animated on its curve, not on its object.
    holders = (owner, owner.data) if owner.type == "CURVE" else (owner,)
    animations = (holder.animation_data for holder in holders)  # type: ignore[union-attr]
    return any(each and (each.action or each.nla_tracks or each.drivers) for each in animations)


def _followed_by(owner: bpy.types.Object) -> Iterator[bpy.types.Object]:
    if owner.parent is not None:
        yield owner.parent
    for constraint in owner.constraints:
        yield from constraint_targets(constraint)


def constraint_targets(constraint: bpy.types.Constraint) -> Iterator[bpy.types.Object]:
    for holder in getattr(constraint, "targets", (constraint,)):
        if (target := getattr(holder, "target", None)) is not None:
            yield target
