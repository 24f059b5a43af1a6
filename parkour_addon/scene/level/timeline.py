"""Takes a level's animated colliders through a run, from the scene's start frame or the run's own.

That is where its bake begins too, so a baked run and the platforms' own keys agree.
"""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Matrix

from ...core.collision.cached import CachedWorld, is_identical
from ..data.access import depsgraph_of, present
from ..data.channels import read_transform, restore_transform
from ..data.guards import is_deleted
from ..data.units import frames_per_second
from .collision_rules import is_animated, is_simulated
from .evaluation import pieces
from .keyed_motion import Box, KeyedMotion, KeyedMotions, box_around
from .scratch import add_scratch_object, new_scratch_scene, remove_scratch_scene
from .store import PlacedShape

_SAME_SHAPE = 1e-4  # a smaller change of scale, as a share of the size, rebuilds no tree
_ROUNDING = 1e-6  # frames: keeps 2.9999999 from becoming a subframe of frame 2
_SWEEP_SLACK = 0.05  # metres: Blender works in single precision
_NO_GROWTH: tuple[tuple[int, ...], ...] = ((0, 0, 0),) * 3
_Key = tuple[int, tuple[int, ...]]  # a piece's


def _rigid(matrix: Matrix, scale: float = 1.0) -> Matrix:
    location, rotation, _ = matrix.decompose()
    return Matrix.LocRotScale(location * scale, rotation, None)


class Motion(NamedTuple):
    """How to find a moving collider's matrix on another frame."""

    key: _Key  # of the piece that it follows; with an empty path, any object will do
    relative: Matrix | None  # its matrix in that piece's space; None if it is that piece
    offset: Matrix | None  # its matrix in its owner's space; None if that may change


class Mover:
    """Where it is and its shape depend on its matrix alone, never on the steps that it skipped."""

    def __init__(self, placed: PlacedShape, owner: bpy.types.Object, motion: Motion) -> None:
        self.placed, self.owner = placed, owner
        self.key, self.relative, self.offset = motion
        self._to_start = _rigid(placed.matrix, placed.metres_per_unit).inverted_safe()
        self._stretch, self.displacement = _stretch_of(placed.matrix), Matrix.Identity(4)
        self._last, self._growth = placed.matrix, _NO_GROWTH

    def follow(self, matrix: Matrix, trees: CachedWorld) -> None:
        placed = self.placed
        if not is_identical(matrix, self._last) and math.isfinite(
            matrix.determinant() + matrix.translation.length
        ):
            self._last, self.displacement = matrix, Matrix.Identity(4)
            if not is_identical(matrix, placed.matrix):
                self.displacement = _rigid(matrix, placed.metres_per_unit) @ self._to_start
            self._reshape(_stretch_of(matrix), trees)
        trees.move(placed.collider, self.displacement)

    def _reshape(self, stretch: Matrix, trees: CachedWorld) -> None:
        unit = _SAME_SHAPE * (self._stretch.median_scale or 1.0)
        change = (stretch - self._stretch) * (1.0 / unit)
        growth = tuple(tuple(map(round, row[:])) for row in change.row)
        if growth != self._growth:
            self._growth, stretch = growth, self._stretch + Matrix(growth) * unit
            matrix = _rigid(self.placed.matrix) @ stretch.to_4x4()
            trees.reshape(self.placed._replace(matrix=matrix).mesh())

    def sweep(self, motion: KeyedMotion, offset: Matrix) -> Box:
        """All that it could ever cover, in metres, with the place where it was read."""
        _, (_, vertices, _), matrix, scale = self.placed
        finite = vertices[np.isfinite(vertices).all(axis=1)].astype(np.float64)
        own = (
            np.array([finite.min(axis=0), finite.max(axis=0)]) if len(finite) else np.zeros((2, 3))
        )
        both = np.concatenate([motion.sweep(box_around(own, offset)), box_around(own, matrix)])
        box = np.array([both.min(axis=0), both.max(axis=0)]) * scale
        return np.asarray(box + (_SWEEP_SLACK + np.abs(box) * _SAME_SHAPE) * [[-1.0], [1.0]])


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
        movers: Sequence[Mover],
    ) -> None:
        self._scene, self._view_layer, self._trees, self._movers = scene, view_layer, trees, movers
        self._owners = list(dict.fromkeys(mover.owner for mover in movers))
        self.start, self._rate = scene.frame_start, frames_per_second(scene)
        self._frame = self._frame_before = float(self.start)
        self._evaluated: list[Mover] | None = None  # None until the first step
        # Rigid bodies move only in the scene whose world holds them.
        self.needs_own_scene = any(map(is_simulated, self._owners))
        self.plays_along = False  # `show` changes the frame even if no collider moves
        self._simulated = self.start - 1
        self._scratch: bpy.types.Scene | None = None
        self._originals: dict[int, int] = {}  # for the copies in the scratch scene
        self._users_frame: HeldFrame | None = None

    def begin_on(self, frame: int) -> None:
        """Before the first step. Rigid bodies are still simulated from the scene's Start."""
        self.start = frame

    def go_to(self, seconds: float) -> None:
        """Moves the colliders, and not what the user sees."""
        if not self._movers:
            self._frame = self.start + seconds * self._rate
            return
        if self._evaluated is None:
            self._evaluated, self._frame_before = self._schedule(), self.start
        else:
            self._frame_before = self._frame
        self._frame = self.start + seconds * self._rate
        self._trees.tick()
        if self._evaluated:
            self._evaluate(self._evaluated)

    def _schedule(self) -> list[Mover]:
        """Leaves keyed movers for the trees to ask for. It returns those that need a depsgraph."""
        render, motions, others = self._scene.render, KeyedMotions(), []
        is_remapped = render.frame_map_old != render.frame_map_new
        for mover in self._movers:
            motion = None if is_remapped else motions.of(mover.owner)
            if motion is not None and (offset := mover.offset) is not None:
                sweep = mover.sweep(motion, offset)
                if np.isfinite(sweep).all():
                    catch_up = partial(self._catch_up, mover, motion, offset)
                    self._trees.schedule(mover.placed.collider, sweep, catch_up)
                    continue
            others.append(mover)
        self._owners = list(dict.fromkeys(mover.owner for mover in others))
        return others

    def _catch_up(self, mover: Mover, motion: KeyedMotion, offset: Matrix) -> None:
        try:
            frames = (self._frame_before, self._frame)
            matrices = [motion.matrix_at(_rounded(each)) @ offset for each in frames]
        except ReferenceError:  # it was deleted during the run, so it stops where it is
            self._trees.move(mover.placed.collider, mover.displacement)
            return
        for matrix in matrices:
            mover.follow(matrix, self._trees)

    def _evaluate(self, movers: Sequence[Mover]) -> None:
        if self.needs_own_scene:
            self._simulate()
            view_layer = self._view_layer
        else:
            scratch = self._ready_scratch()
            set_frame(scratch, self._frame)
            view_layer = scratch.view_layers[0]
        found, depsgraph = {}, depsgraph_of(view_layer)
        for piece in pieces(depsgraph):
            uid, path = piece.key
            found[self._originals.get(uid, uid), path] = piece.matrix
        if any(mover.key not in found for mover in movers):  # It may follow an empty.
            for each in depsgraph.objects:
                uid = present(each.original).session_uid
                found.setdefault((self._originals.get(uid, uid), ()), each.matrix_world.copy())
        for mover in movers:
            if (matrix := found.get(mover.key)) is not None:
                relative = mover.relative
                mover.follow(matrix if relative is None else matrix @ relative, self._trees)

    def show(self, scene: bpy.types.Scene | None = None) -> None:
        """Puts the level's scene, or another that shows its objects, on the colliders' frame."""
        if self._movers or self.plays_along:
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
    whole = math.floor(frame := _rounded(frame))
    scene.frame_set(whole, subframe=frame - whole)


def _rounded(frame: float) -> float:
    return max(frame, math.floor(frame + _ROUNDING))


class HeldFrame:
    """A scene's frame, and what a change of frame would lose: poses that are not keyed yet."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene, self._camera = scene, scene.camera  # markers can switch it
        self._frame = scene.frame_float
        self._transforms = {
            each: [read_transform(part) for part in posed_parts(each)]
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
            parts = () if is_deleted(owner) else posed_parts(owner)
            for part, transform in zip(parts, transforms, strict=False):
                restore_transform(part, transform)


def posed_parts(owner: bpy.types.Object) -> list[Any]:
    return [owner, *(owner.pose.bones if owner.pose else ())]
