"""Objects that only their own keys and their parents' move.

Such an object's matrix on any frame is worked out without evaluating a scene, and its keys give a
box that it never leaves. So it costs nothing while the character is away from that box.
"""

from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion
from numpy.typing import NDArray

from ..data.channels import LOCATION, ROTATIONS, SCALE, read_transform
from ..data.curves import assigned_curves
from ..data.objects import is_plainly_placed
from .evaluation import as_array

Box = NDArray[np.float64]  # the low corner and the high one

_CHANNELS = (LOCATION, *ROTATIONS, SCALE)
_UNBOUNDED = 1e9  # stands for infinity, which would make NaN when multiplied by zero
_OVERSHOOTING = ("BACK", "ELASTIC")
_NOISE_REACH = 2.0  # times its strength: Blender's noise lies near 0 to 1, but is not clamped


class KeyedMotion:
    """Get one from `KeyedMotions`. Unkeyed channels stay as they are when it is made."""

    def __init__(self, owner: bpy.types.Object, parent: "KeyedMotion | None") -> None:
        self._owner, self._parent = owner, parent
        self._to_parent = owner.matrix_parent_inverse.copy()
        self._transform = read_transform(owner)
        self._recent: dict[float, Matrix] = {}  # its children and its instances ask too
        self._ranges = {
            name: np.array([self._transform[name]] * 2, dtype=np.float64) for name in _CHANNELS
        }
        for curve in self._curves():
            self._ranges[curve.data_path][:, curve.array_index] = _range_of(curve)

    def _curves(self) -> list[bpy.types.FCurve]:
        """Found afresh each time, since Blender does not tell Python when it frees a curve."""
        return [
            each
            for each in assigned_curves(self._owner)
            if each.data_path in _CHANNELS
            and each.array_index < len(self._transform[each.data_path])
            and not (each.mute or each.is_empty or (each.group and each.group.mute))
        ]

    def matrix_at(self, frame: float) -> Matrix:
        """In world space. It raises ReferenceError if an object has been deleted."""
        if frame not in self._recent:
            values = {name: list(self._transform[name]) for name in _CHANNELS}
            for curve in self._curves():
                values[curve.data_path][curve.array_index] = curve.evaluate(frame)
            matrix = Matrix.LocRotScale(values["location"], self._rotation(values), values["scale"])
            if self._parent is not None:
                matrix = self._parent.matrix_at(frame) @ self._to_parent @ matrix
            self._recent = dict([*self._recent.items(), (frame, matrix)][-2:])
        return self._recent[frame]

    def _rotation(self, values: dict[str, Any]) -> Euler | Quaternion:
        mode = self._transform["rotation_mode"]
        if mode == "QUATERNION":
            return Quaternion(values["rotation_quaternion"]).normalized()
        if mode == "AXIS_ANGLE":
            angle, *axis = values["rotation_axis_angle"]
            return Quaternion(axis, angle)
        return Euler(values["rotation_euler"], mode)

    def sweep(self, box: Box) -> Box:
        """All that a box in the object's own space could ever cover, in world space."""
        ranges = self._ranges
        if all((ranges[name][0] == ranges[name][1]).all() for name in _CHANNELS[1:]):
            first = {name: ranges[name][0].tolist() for name in _CHANNELS}
            box = box_around(box, Matrix.LocRotScale(None, self._rotation(first), first["scale"]))
        else:
            radius = np.linalg.norm(np.abs(box).max(axis=0) * np.abs(ranges["scale"]).max(axis=0))
            box = np.array([[-radius] * 3, [radius] * 3])
        box = box + ranges["location"]
        return box if self._parent is None else self._parent.sweep(box_around(box, self._to_parent))


def box_around(box: Box, matrix: Matrix) -> Box:
    """The smallest that holds `box` once it is transformed."""
    rows = as_array(matrix)
    ends = box[:, None, :] * rows[:3, :3]
    return np.array([each.sum(axis=1) + rows[:3, 3] for each in (ends.min(0), ends.max(0))])


def _range_of(curve: Any) -> tuple[float, float]:
    """A Bezier segment stays between its keys and its handles."""
    keys, everything = curve.keyframe_points[:], (-_UNBOUNDED, _UNBOUNDED)
    if not keys or any(key.interpolation in _OVERSHOOTING for key in keys[:-1]):
        return everything
    values = [y for key in keys for y in (key.co.y, key.handle_left.y, key.handle_right.y)]
    low, high = min(values), max(values)
    if low < high and curve.extrapolation != "CONSTANT":
        return everything
    for modifier in curve.modifiers:
        if modifier.type == "NOISE" and modifier.blend_type != "MULTIPLY":
            reach = abs(modifier.strength) * _NOISE_REACH
            low, high = low - reach, high + reach
        elif modifier.type == "CYCLES":
            is_offset = "REPEAT_OFFSET" in (modifier.mode_before, modifier.mode_after)
            if is_offset and keys[0].co.y != keys[-1].co.y:
                return everything
        elif modifier.type != "STEPPED":
            return everything
    return low, high


class KeyedMotions:
    def __init__(self) -> None:
        self._known: dict[bpy.types.Object, KeyedMotion | None] = {}

    def of(self, owner: bpy.types.Object) -> KeyedMotion | None:
        """None if anything but keys has a say in where it is."""
        if owner not in self._known:
            parent = self.of(owner.parent) if owner.parent else None
            is_keyed = _has_only_keys(owner) and (parent is not None or owner.parent is None)
            self._known[owner] = KeyedMotion(owner, parent) if is_keyed else None
        return self._known[owner]


def _has_only_keys(owner: bpy.types.Object) -> bool:
    animation = owner.animation_data
    if not is_plainly_placed(owner) or (animation and (animation.drivers or animation.nla_tracks)):
        return False
    has_deltas = (
        any((*owner.delta_location[:], *owner.delta_rotation_euler[:]))
        or owner.delta_rotation_quaternion[:] != (1.0, 0.0, 0.0, 0.0)
        or owner.delta_scale[:] != (1.0, 1.0, 1.0)
    )
    paths = (curve.data_path for curve in assigned_curves(owner))
    return not has_deltas and all(e in (*_CHANNELS, "color") or e.startswith("[") for e in paths)
