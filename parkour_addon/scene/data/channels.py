"""The transform properties of objects and pose bones, in every rotation mode."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Euler, Quaternion, Vector

Transformable = bpy.types.Object | bpy.types.PoseBone

LOCATION, SCALE = "location", "scale"
QUATERNION, AXIS_ANGLE, EULER = "rotation_quaternion", "rotation_axis_angle", "rotation_euler"
ROTATIONS = (QUATERNION, AXIS_ANGLE, EULER)
REST_VALUES: dict[str, tuple[float, ...]] = {
    LOCATION: (0.0, 0.0, 0.0),
    QUATERNION: (1.0, 0.0, 0.0, 0.0),
    AXIS_ANGLE: (0.0, 0.0, 1.0, 0.0),
    EULER: (0.0, 0.0, 0.0),
    SCALE: (1.0, 1.0, 1.0),
}
_TRANSFORM = ("rotation_mode", *REST_VALUES)  # setting the mode rewrites the values, so it is first


class Channel(NamedTuple):
    bone: str | None  # None for the object itself
    name: str  # of the property
    constraint: str = ""  # whose property it is

    @property
    def data_path(self) -> str:
        escaped = bpy.utils.escape_identifier
        owners = [] if self.bone is None else [f'pose.bones["{escaped(self.bone)}"]']
        if self.constraint:
            owners.append(f'constraints["{escaped(self.constraint)}"]')
        elif self.is_switch:
            return f'{owners[0]}["{self.name}"]'
        return ".".join([*owners, self.name])

    @property
    def is_switch(self) -> bool:
        """True of a control rig's custom property, and of what turns a constraint off."""
        return self.name.removeprefix("delta_") not in REST_VALUES

    def read_switch(self, rig: Any) -> Any:
        """None if the rig has lost it. By its path, a menu would give its choice's name."""
        owner = self._owner(rig)
        if owner is None:
            return None
        return getattr(owner, self.name) if self.constraint else owner.get(self.name)

    def write_switch(self, rig: Any, value: float) -> None:
        """A switch may be a whole number or a tick box, and has to stay one."""
        if (old := self.read_switch(rig)) is None or old == (new := type(old)(value)):
            return
        if self.constraint:
            setattr(self._owner(rig), self.name, new)
        else:
            self._owner(rig)[self.name] = new

    def _owner(self, rig: Any) -> Any:
        owner = rig if self.bone is None else rig.pose.bones.get(self.bone)
        return owner.constraints.get(self.constraint) if owner and self.constraint else owner


def rotation_property(mode: str) -> str:
    return {"QUATERNION": QUATERNION, "AXIS_ANGLE": AXIS_ANGLE}.get(mode, EULER)


def as_quaternion(values: Sequence[float], mode: str) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(values).normalized()
    if mode == "AXIS_ANGLE":
        return Quaternion(values[1:], values[0])
    return Euler(values, mode).to_quaternion()


def rotation_of(owner: Transformable) -> Quaternion:
    mode = owner.rotation_mode
    return as_quaternion(getattr(owner, rotation_property(mode))[:], mode)


def delta_rotation_of(owner: bpy.types.Object) -> Quaternion:
    if owner.rotation_mode == "QUATERNION":
        return owner.delta_rotation_quaternion.normalized()
    if owner.rotation_mode == "AXIS_ANGLE":
        return Quaternion()
    return as_quaternion(owner.delta_rotation_euler[:], owner.rotation_mode)


class RotationTrack:
    """Gives successive rotations in one mode, each as near as it can be to the one before."""

    def __init__(self, mode: str, last: Sequence[float] = ()) -> None:
        """`last` are the values that the first rotation follows."""
        self.mode = mode
        self._quaternion = as_quaternion(last, mode) if last else Quaternion()
        self._euler = Euler(last, mode) if len(last) == 3 else Euler()

    def values(self, rotation: Quaternion) -> tuple[float, ...]:
        if self.mode not in ("QUATERNION", "AXIS_ANGLE"):
            self._euler = rotation.to_euler(self.mode, self._euler)
            return self._euler[:]
        if rotation.dot(self._quaternion) < 0.0:
            rotation = rotation * -1.0
        self._quaternion = rotation
        if self.mode == "QUATERNION":
            return rotation[:]
        # to_axis_angle() goes through acos, which loses small angles.
        axis = Vector(rotation[1:])
        angle = 2.0 * math.atan2(axis.length, rotation.w)
        return (angle, *(axis.normalized()[:] if axis.length > 0.0 else (0.0, 1.0, 0.0)))


def read_transform(owner: Transformable) -> dict[str, Any]:
    values = {name: getattr(owner, name) for name in _TRANSFORM}
    return {name: value if isinstance(value, str) else value[:] for name, value in values.items()}


def write_transform(owner: Transformable, transform: dict[str, Any]) -> None:
    for name, value in transform.items():
        setattr(owner, name, value)


def restore_transform(owner: Transformable, transform: dict[str, Any]) -> None:
    """Writes it only if it differs, since Blender takes any write for an edit."""
    if read_transform(owner) != transform:
        write_transform(owner, transform)
