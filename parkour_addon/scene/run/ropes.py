"""Turns the object of each rope about its anchor, as a frame's swings say."""

from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.features.rails import Rail, RailKind
from ...core.sim.frame import Swing
from ..data.caches import caches
from ..data.channels import LOCATION, RotationTrack, rotation_property
from ..data.guards import is_deleted
from ..data.rail_properties import is_rail, rail_properties
from ..data.swings import (
    Deltas,
    ShownSwings,
    baked_swing,
    basis_with,
    parent_space,
    rest_deltas,
)
from ..data.units import metres_per_unit
from ..features.placement import WorldMatrices
from ..features.rails import stored_rail
from ..level.collision_rules import can_move
from ..level.evaluation import read_positions, transformed

_KNOT = 0.15  # metres from a rope's surface, within which a knot or a hook is part of the rope


def swing_matrix(swing: Swing) -> Matrix:
    """From where the rope hangs at rest to where it is, in world space."""
    turn = swing.rotation.normalized().to_matrix().to_4x4()
    return Matrix.Translation(swing.anchor) @ turn @ Matrix.Translation(-swing.anchor)


class Rope:
    """What swings is the rail's parent if that is the rope alone, and otherwise its curve."""

    def __init__(self, curve: bpy.types.Object, rail: Rail, scale: float) -> None:
        parent = curve.parent
        self.owner = parent if parent and _is_the_rope_alone(parent, rail, scale) else curve
        self.rest = rest_deltas(self.owner)
        to_own = WorldMatrices().of(self.owner).inverted_safe()
        self._tip, self._anchor = (to_own @ (rail.line[end] / scale) for end in (0, -1))
        mode = self.owner.rotation_mode
        self.channels = f"delta_{LOCATION}", f"delta_{rotation_property(mode)}"
        self._still_space = None if can_move(self.owner) else parent_space(self.owner)
        self._track = RotationTrack(mode)

    def values(self, swing: Swing | None) -> tuple[tuple[float, ...], ...]:
        """For each of `channels`. Its parent must be where it is at the time of the swing."""
        deltas = self._deltas(swing) if swing else self.rest
        return deltas.location[:], self._track.values(deltas.rotation)

    def _deltas(self, swing: Swing) -> Deltas:
        """They are in the parent's space, which may be turned, scaled or mirrored."""
        space = (self._still_space or parent_space(self.owner)).to_3x3()
        basis = basis_with(self.owner, self.rest)
        anchor = basis @ self._anchor
        hanging = basis @ self._tip - anchor
        swung = space.inverted_safe() @ (swing.rotation.normalized() @ (space @ hanging))
        turn, origin = hanging.rotation_difference(swung), basis.translation
        shift = anchor + turn @ (origin - anchor) - origin
        return Deltas(self.rest.location + shift, turn @ self.rest.rotation)


def ropes_in(scene: bpy.types.Scene) -> dict[str, Rope]:
    """By their ids. A rope of an instance is left out, since turning it would turn every copy."""
    ropes, scale = {}, metres_per_unit(scene)
    for curve in filter(is_rail, scene.objects):
        if rail_properties(curve).kind == RailKind.ROPE:
            stored = stored_rail(curve, scale)
            if not stored.fault and can_swing((rope := Rope(curve, stored.rail(), scale)).owner):
                ropes[stored.uid] = rope
    return ropes


def can_swing(owner: bpy.types.Object) -> bool:
    """A linked object cannot be keyed, and Blender shows no delta of an axis and an angle."""
    return owner.library is None and owner.rotation_mode != "AXIS_ANGLE"


def _is_the_rope_alone(parent: Any, rail: Rail, scale: float) -> bool:
    if parent.type not in ("MESH", "CURVE") or len(parent.children) > 1:
        return False
    evaluated = parent.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = evaluated.to_mesh()
    try:
        own = read_positions(mesh) if mesh and mesh.vertices else np.empty((0, 3))
    finally:
        evaluated.to_mesh_clear()
    places = transformed(own, WorldMatrices().of(parent), np.float64) * scale
    gaps = np.full(len(places), np.inf)
    line = np.array([point[:] for point in rail.line])
    for start, span in zip(line, np.diff(line, axis=0), strict=False):
        shares = np.clip((places - start) @ span / (span @ span), 0.0, 1.0)
        gaps = np.minimum(gaps, np.linalg.norm(places - start - shares[:, None] * span, axis=1))
    return len(gaps) > 0 and bool(gaps.max() <= rail.radius + _KNOT)


class RopeWriter:
    """After `restore` it can go on writing."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self.ropes = ropes_in(scene)
        self._written: dict[Rope, int] = {}  # with its session_uid, which outlasts the object
        self._users_values = {rope: _present_values(rope) for rope in self.ropes.values()}

    def write(self, swings: Iterable[Swing]) -> None:
        """Call it after any change of frame, which puts a baked rope back on its keys."""
        shown = caches.of(ShownSwings)
        by_rope = shown.swings = {swing.rail: swing for swing in swings}
        for rail, rope in self.ropes.items():
            if is_deleted(rope.owner):
                continue
            if rail in by_rope or rope in self._written or baked_swing(rope.owner):
                uid = self._written[rope] = rope.owner.session_uid
                shown.rests[uid] = rope.rest
                _write(rope, rope.values(by_rope.get(rail)))

    def restore(self) -> None:
        shown = caches.of(ShownSwings)
        shown.swings = {}
        while self._written:
            rope, uid = self._written.popitem()
            shown.rests.pop(uid, None)
            if not is_deleted(rope.owner):
                _write(rope, self._users_values[rope])


def _present_values(rope: Rope) -> list[tuple[float, ...]]:
    return [getattr(rope.owner, name)[:] for name in rope.channels]


def _write(rope: Rope, values: Iterable[tuple[float, ...]]) -> None:
    for name, value in zip(rope.channels, values, strict=True):
        if getattr(rope.owner, name)[:] != value:
            setattr(rope.owner, name, value)
