"""Takes a level's animated colliders through a run, whose first step is the scene's start frame.

That is where a bake begins too, so a baked run and the platforms' own keys agree.
"""

import math
from collections.abc import Mapping
from typing import Any

import bpy
from mathutils import Matrix

from ...core.collision.cached import CachedWorld
from ..data.access import depsgraph_of
from ..data.channels import read_transform, write_transform
from ..data.guards import is_deleted
from ..data.units import frames_per_second
from .collision_rules import is_animated, is_simulated
from .evaluation import pieces
from .scratch import add_scratch_object, new_scratch_scene, remove_scratch_scene
from .store import PlacedShape

_SAME_SHAPE = 1e-4  # a smaller change of scale, as a share of the size, rebuilds no tree
_ROUNDING = 1e-6  # frames: keeps 2.9999999 from becoming a subframe of frame 2


def _rigid(matrix: Matrix, scale: float = 1.0) -> Matrix:
    location, rotation, _ = matrix.decompose()
    return Matrix.LocRotScale(location * scale, rotation, None)


class Mover:
    def __init__(self, placed: PlacedShape, owner: bpy.types.Object) -> None:
        self.placed, self.owner = placed, owner
        self._first = self._last = placed.matrix
        self._to_start = _rigid(placed.matrix, placed.metres_per_unit).inverted_safe()
        self._stretch = _stretch_of(placed.matrix)

    def follow(self, matrix: Matrix, trees: CachedWorld) -> None:
        placed = self.placed
        if matrix == self._last or not math.isfinite(
            matrix.determinant() + matrix.translation.length
        ):
            return
        self._last, stretch = matrix, _stretch_of(matrix)
        trees.move(placed.collider, _rigid(matrix, placed.metres_per_unit) @ self._to_start)
        change = max(row.length for row in (stretch - self._stretch).row)
        if change > _SAME_SHAPE * stretch.median_scale:
            self._stretch = stretch
            trees.reshape(placed._replace(matrix=_rigid(self._first) @ stretch.to_4x4()).mesh())


def _stretch_of(matrix: Matrix) -> Matrix:
    """Its scale and shear."""
    return _rigid(matrix).to_3x3().transposed() @ matrix.to_3x3()


class Timeline:
    """In a level with nothing animated it does nothing. `put_away` undoes all that it does."""

    def __init__(
        self,
        scene: bpy.types.Scene,
        view_layer: bpy.types.ViewLayer,
        trees: CachedWorld,
        movers: Mapping[tuple[int, tuple[int, ...]], Mover],
    ) -> None:
        self._scene, self._view_layer, self._trees, self._movers = scene, view_layer, trees, movers
        self._owners = list(dict.fromkeys(mover.owner for mover in movers.values()))
        self._start, self._rate = scene.frame_start, frames_per_second(scene)
        self._frame = float(self._start)
        # Rigid bodies move only in the scene whose world holds them.
        self.needs_own_scene = any(map(is_simulated, self._owners))
        self._simulated = self._start - 1
        self._scratch: bpy.types.Scene | None = None
        self._originals: dict[int, int] = {}  # for the copies in the scratch scene
        self._users_frame: HeldFrame | None = None

    def go_to(self, seconds: float) -> None:
        """Moves the colliders, and not what the user sees."""
        if not self._movers:
            return
        self._frame = self._start + seconds * self._rate
        if self.needs_own_scene:
            self._simulate()
            view_layer = self._view_layer
        else:
            scratch = self._ready_scratch()
            set_frame(scratch, self._frame)
            view_layer = scratch.view_layers[0]
        found = {}
        for piece in pieces(depsgraph_of(view_layer)):
            uid, path = piece.key
            found[self._originals.get(uid, uid), path] = piece.matrix
        self._trees.halt()
        for key, matrix in found.items():
            if mover := self._movers.get(key):
                mover.follow(matrix, self._trees)

    def show(self, scene: bpy.types.Scene | None = None) -> None:
        """Puts the level's scene, or another that shows its objects, on the colliders' frame."""
        if self._movers:
            self.hold_frame()
            set_frame(scene or self._scene, self._frame)

    def hold_frame(self) -> None:
        """Notes what `put_away` puts back. Call it before another scene shows these objects."""
        self._users_frame = self._users_frame or HeldFrame(self._scene)

    def put_away(self) -> None:
        """The colliders stay where they are, and the run may go on."""
        self._trees.halt()
        scratch, self._scratch = self._scratch, None
        held, self._users_frame = self._users_frame, None
        if scratch is not None:
            remove_scratch_scene(scratch)
        if held is not None:
            held.restore()

    def _simulate(self) -> None:
        """Blender simulates whole frames, in order, and finds the rest between them."""
        self.hold_frame()
        while self._simulated < self._frame:
            self._simulated += 1
            set_frame(self._scene, self._simulated)
        self.show()

    def _ready_scratch(self) -> bpy.types.Scene:
        """A frame change costs little here, and never reaches the objects that the user has."""
        if self._scratch is None or is_deleted(self._scratch):
            self._scratch = new_scratch_scene("Parkour Platforms", self._scene, self._view_layer)
            for owner in (each for each in self._owners if not is_deleted(each)):
                if owner.hide_viewport:  # Blender would not evaluate it
                    add_scratch_object(self._scratch, copy := owner.copy())
                    copy.hide_viewport = False
                    self._originals[copy.session_uid] = owner.session_uid
                else:
                    self._scratch.collection.objects.link(owner)
        return self._scratch


def set_frame(scene: bpy.types.Scene, frame: float) -> None:
    whole = math.floor(frame + _ROUNDING)
    scene.frame_set(whole, subframe=max(0.0, frame - whole))


class HeldFrame:
    """A scene's frame, and what a change of frame would lose: poses that are not keyed yet."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene, self._camera = scene, scene.camera  # markers can switch it
        self._frame = scene.frame_float
        self._transforms = {
            each: [read_transform(part) for part in _parts_of(each)]
            for each in scene.objects
            if is_animated(each)
        }

    def restore(self) -> None:
        if is_deleted(self._scene) or not (
            self._transforms or self._scene.frame_float != self._frame
        ):
            return
        set_frame(self._scene, self._frame)
        if self._scene.camera != self._camera and not (self._camera and is_deleted(self._camera)):
            self._scene.camera = self._camera
        for owner, transforms in self._transforms.items():
            parts = () if is_deleted(owner) else _parts_of(owner)
            for part, transform in zip(parts, transforms, strict=False):
                if read_transform(part) != transform:
                    write_transform(part, transform)


def _parts_of(owner: bpy.types.Object) -> list[Any]:
    return [owner, *(owner.pose.bones if owner.pose else ())]
