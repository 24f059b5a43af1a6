"""The World whose rays go into the live scene, and the choice between it and the cached one."""

from collections.abc import Callable
from typing import Any

import bpy
from mathutils import Vector

from ...core.collision.protocol import Collider, Hit, World
from ..data.access import depsgraph_of
from .reading import Level

# Beyond these, scene.ray_cast costs more than a step can spare.
_MOST_OBJECTS = 200
_MOST_SKIN_TRIANGLES = 5000

_STRIDE = 0.4  # in character sizes: enough to clear a body from its axis
_SAME_SURFACE = 1e-3  # metres between the scene's hit and the trees' on one surface


class SceneWorld:
    def __init__(self, level: Level, size: float) -> None:
        self._level = level
        self._cast: Callable[..., Any] = level.scene.ray_cast
        self._stride = _STRIDE * size
        # All but rays are answered by the trees.
        trees = self.trees = level.trees
        self.overlap, self.nearest = trees.overlap, trees.nearest
        self.displacement, self.last_motion = trees.displacement, trees.last_motion
        self.solids, self.is_under_everything = trees.solids, trees.is_under_everything
        self.possible_movers = trees.possible_movers
        self.has_movers, self.is_mover_near = trees.has_movers, trees.is_mover_near

    @property
    def lowest(self) -> float | None:
        return self.trees.lowest

    def ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        hit = self._still_ray(origin, direction, distance)
        # The scene has its animated colliders on the frame that is shown, not on the step's.
        nearer = self.trees.ray(origin, direction, distance) if self.has_movers else None
        return nearer if nearer and self.displacement(nearer.collider) is not None else hit

    def _still_ray(self, origin: Vector, direction: Vector, distance: float) -> Hit | None:
        level = self._level
        scale, depsgraph = level.metres_per_unit, depsgraph_of(level.view_layer)
        passed = 0.0
        while passed < distance:
            start = origin + direction * passed
            found, location, normal, _, source, _ = self._cast(
                depsgraph, start / scale, direction, distance=(distance - passed) / scale
            )
            if not found:
                return None
            point = location * scale
            reached = (point - origin).length
            collider = self._collider(source, point)
            if collider and self.displacement(collider) is None:
                behind = normal.dot(direction) > 0.0
                return Hit(point, -normal if behind else normal, reached, collider, behind)
            # scene.ray_cast has no filter, and a skin has many layers. Step over them all at
            # once, and ask the trees about that stretch, so that nothing solid in it is missed.
            passed = min(max(reached, passed) + self._stride, distance)
            if hit := self.trees.ray(origin, direction, min(passed + _SAME_SURFACE, distance)):
                return hit
        return None

    def _collider(self, source: bpy.types.Object, point: Vector) -> Collider | None:
        if collider := self._level.sole_colliders.get(source):
            return collider
        # Blender names only an instance's source; the trees know which instance is there.
        for touch in self.trees.overlap(point, _SAME_SURFACE):
            if self._level.parts[touch.collider.index].source == source:
                return touch.collider
        return None


def choose_ray_source(wanted: str, level: Level, interactive: bool) -> str:
    """Resolves the Ray Source setting to "SCENE" or "CACHED"."""
    if level.has_hidden_colliders:  # scene.ray_cast cannot see them
        return "CACHED"
    if wanted != "AUTO":
        return wanted
    is_blockout = (
        level.visible_pieces <= _MOST_OBJECTS and level.skin_triangles <= _MOST_SKIN_TRIANGLES
    )
    return "SCENE" if interactive and is_blockout else "CACHED"


def world_for(ray_source: str, level: Level, size: float) -> World:
    return SceneWorld(level, size) if ray_source == "SCENE" else level.trees
