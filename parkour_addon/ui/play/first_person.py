"""Keeps the head out of a first-person view."""

from bpy.types import Object
from mathutils import Vector

from ...scene.data.access import pose_bones
from ...scene.data.properties import object_properties

_SHRUNK = (0.001, 0.001, 0.001)


class HiddenHead:
    """Shrinking the bone takes hair and hats with it. A bake reads frames, and never sees this."""

    def __init__(self, rig: Object) -> None:
        self._rig = rig
        self._own_scale: Vector | None = None

    def set_hidden(self, is_hidden: bool) -> None:
        """Call it after each pose is written."""
        if not is_hidden and self._own_scale is None:
            return
        head = pose_bones(self._rig)[object_properties(self._rig).bones["head"].bone]
        if self._own_scale is None:
            self._own_scale = head.scale.copy()
        head.scale = _SHRUNK if is_hidden else self._own_scale
        if not is_hidden:
            self._own_scale = None
