"""Works out where an Action's keys put an armature's bones, without playing it."""

import re
from collections.abc import Collection, Iterable, Mapping
from functools import cache

import bpy
from mathutils import Matrix, Vector

from ...core.errors import ParkourError
from ..data.access import armature_of, pose_bones
from ..data.channels import (
    LOCATION,
    REST_VALUES,
    SCALE,
    Channel,
    Transformable,
    as_quaternion,
    rotation_property,
)
from ..data.curves import all_curves, curve_sets

Curves = Mapping[tuple[str, int], bpy.types.FCurve]
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\](.*)')
_PREFIX = re.compile(r"^(?:.*[:|]|mixamorig\d*_?)", re.IGNORECASE)


def stem_of(bone: str) -> str:
    """Its name without the prefix that one download has and another lacks."""
    return _PREFIX.sub("", bone)


def keyed_bones(action: bpy.types.Action) -> set[str]:
    paths = (_BONE_PATH.match(curve.data_path) for curve in all_curves(action))
    return {bpy.utils.unescape_identifier(path[1]) for path in paths if path}


def curves_for(action: bpy.types.Action, rig: bpy.types.Object, bones: Collection[str]) -> Curves:
    """The curves of the slot that keys the most of this rig's bones, whatever their prefix."""
    names = [bpy.utils.escape_identifier(bone.name) for bone in armature_of(rig).bones]
    exact, by_stem = set(names), {stem_of(name): name for name in names}

    @cache
    def own_path(path: str) -> str:
        if (found := _BONE_PATH.match(path)) is None or found[1] in exact:
            return path
        return f'pose.bones["{by_stem.get(stem_of(found[1]), found[1])}"]{found[2]}'

    paths = {Channel(bone, name).data_path for bone in bones for name in REST_VALUES}

    def matches(curves: Iterable[bpy.types.FCurve]) -> int:
        return sum(own_path(curve.data_path) in paths for curve in curves)

    best = max(curve_sets(action), key=matches, default=[])
    if not matches(best):
        raise ParkourError(
            f'The Action "{action.name}" has no keys for the bones of {rig.name}. '
            "Choose one that is keyed on this armature, or retarget it with Import Action."
        )
    playing = (curve for curve in best if not curve.mute and not curve.is_empty)
    return {(own_path(curve.data_path), curve.array_index): curve for curve in playing}


class _KeyedTransform:
    """One bone's or object's own transform over time. What is not keyed is at rest."""

    def __init__(self, owner: Transformable, bone: str | None, curves: Curves) -> None:
        self._curves = {
            name: [curves.get((Channel(bone, name).data_path, i)) for i in range(len(values))]
            for name, values in REST_VALUES.items()
        }
        modes = (owner.rotation_mode, "QUATERNION", "XYZ", "AXIS_ANGLE")
        keyed = (mode for mode in modes if any(self._curves[rotation_property(mode)]))
        self._mode = next(keyed, owner.rotation_mode)
        self._unkeyed = REST_VALUES
        if bone is None:  # an object has no rest pose: it stays where it stands
            self._unkeyed = {name: getattr(owner, name)[:] for name in REST_VALUES}

    def _values(self, name: str, frame: float) -> list[float]:
        pairs = zip(self._curves[name], self._unkeyed[name], strict=True)
        return [unkeyed if curve is None else curve.evaluate(frame) for curve, unkeyed in pairs]

    def matrix(self, frame: float) -> Matrix:
        location, scale = self._values(LOCATION, frame), self._values(SCALE, frame)
        rotation = as_quaternion(self._values(rotation_property(self._mode), frame), self._mode)
        return Matrix.LocRotScale(Vector(location), rotation, Vector(scale))


class KeyedBones:
    """`leaders` gives the bone that each of a control rig's followers copies."""

    def __init__(self, rig: bpy.types.Object, curves: Curves, leaders: Mapping[str, str]) -> None:
        self._bones, self._leaders = armature_of(rig).bones, leaders
        self.object = _KeyedTransform(rig, None, curves)
        self._keyed = {b.name: _KeyedTransform(b, b.name, curves) for b in pose_bones(rig)}

    def matrices(self, names: Iterable[str], frame: float) -> dict[str, Matrix]:
        """In armature space, of these bones and their parents."""
        posed: dict[str, Matrix] = {}
        for name in names:
            self._posed(self._bones[name], frame, posed)
        return posed

    def _posed(self, bone: bpy.types.Bone, frame: float, posed: dict[str, Matrix]) -> Matrix:
        """The bone's matrix in armature space. `posed` holds those already worked out."""
        if bone.name not in posed and bone.name in self._leaders:
            leader = self._bones[self._leaders[bone.name]]
            carried = self._posed(leader, frame, posed) @ leader.matrix_local.inverted()
            posed[bone.name] = carried @ bone.matrix_local
        if bone.name not in posed:
            parent = {}
            if bone.parent is not None:
                parent = {
                    "parent_matrix": self._posed(bone.parent, frame, posed),
                    "parent_matrix_local": bone.parent.matrix_local,
                }
            own = self._keyed[bone.name].matrix(frame)
            posed[bone.name] = bone.convert_local_to_pose(own, bone.matrix_local, **parent)  # type: ignore[arg-type]
        return posed[bone.name]
