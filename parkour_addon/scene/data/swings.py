"""A rope's swing is held in its object's delta transform, which a run writes and a bake keys.

That only shows what the character did. So whatever reads the level takes the rope as it hangs at
rest, and does not count it as a moving platform.
"""

from typing import Any, NamedTuple

import bpy
from mathutils import Matrix, Quaternion, Vector

from ...core.sim.frame import Swing
from .caches import caches
from .channels import delta_rotation_of, rotation_of
from .curves import nla_strips
from .objects import has_plain_parent

# Custom properties of a baked Action: the deltas at rest, and the name of who swung on the rope.
REST, RIDER = "parkour_swing_rest", "parkour_swing_of"


class Deltas(NamedTuple):
    location: Vector
    rotation: Quaternion


class ShownSwings:
    """What a run or a replay has written, and not yet put back."""

    def __init__(self) -> None:
        self.swings: dict[str, Swing] = {}  # by the rope's id
        self.rests: dict[int, Deltas] = {}  # by the session_uid of the object that was turned


def is_swing(action: Any) -> bool:
    return action is not None and REST in action


def is_swing_track(track: Any) -> bool:
    return len(track.strips) > 0 and all(is_swing(strip.action) for strip in track.strips)


def baked_swing(owner: bpy.types.Object | None) -> Any:
    """The Action that swings it, if any. It is in a track if the object has an Action already."""
    animation: Any = owner and owner.animation_data
    if animation is None:
        return None
    actions = (each.action for each in (animation, *nla_strips(animation)))
    return next(filter(is_swing, actions), None)


def is_swung(owner: Any) -> bool:
    """It may be an evaluated object, here and below."""
    rests = caches.of(ShownSwings).rests
    return bool(baked_swing(owner) or (rests and owner.original.session_uid in rests))


def rest_deltas(owner: Any) -> Deltas:
    if rest := caches.of(ShownSwings).rests.get(owner.original.session_uid):
        return rest
    if action := baked_swing(owner):
        return Deltas(Vector(action[REST][:3]), Quaternion(action[REST][3:]))
    return Deltas(owner.delta_location.copy(), delta_rotation_of(owner))


def basis_with(owner: bpy.types.Object, deltas: Deltas) -> Matrix:
    location, rotation = owner.location + deltas.location, deltas.rotation @ rotation_of(owner)
    return Matrix.LocRotScale(location, rotation, owner.scale * owner.delta_scale)


def rest_basis(owner: bpy.types.Object) -> Matrix:
    """Its `matrix_basis`, without any swing."""
    return basis_with(owner, rest_deltas(owner)) if is_swung(owner) else owner.matrix_basis.copy()


def parent_space(owner: bpy.types.Object) -> Matrix:
    """What takes its `matrix_basis` into the world, as Blender last evaluated that."""
    parent = owner.parent
    if owner.constraints or not has_plain_parent(owner):
        return owner.matrix_world @ owner.matrix_basis.inverted_safe()
    return parent.matrix_world @ owner.matrix_parent_inverse if parent else Matrix.Identity(4)


def unswung(matrix: Matrix, owner: bpy.types.Object | None) -> Matrix:
    """Where something that goes with `owner`, and has this world matrix now, is at rest."""
    if owner is None or not is_swung(owner):
        return matrix
    rest, now = parent_space(owner) @ rest_basis(owner), owner.matrix_world
    # Its own matrix is given exactly, so that it is the same on every frame.
    return rest if matrix == now else rest @ now.inverted_safe() @ matrix
