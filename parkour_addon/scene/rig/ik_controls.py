"""Snaps a control rig's IK controls and poles to its limbs, as they are shown on each frame."""

from collections.abc import Mapping
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector
from numpy.typing import NDArray

from ...core.animation.blend import rotation_vector
from ...core.arrays import Floats
from ...core.errors import ParkourError
from ...core.geometry import ease
from ...core.rigging.bone_names import IkControls, IkLimb
from ..data.access import armature_of, pose_bones
from ..data.channels import LOCATION, Channel, RotationTrack, rotation_property
from .pose_writer import location_axes
from .rest_pose import world_matrix
from .survey import controls_of
from .switches import at_rest

# In lengths of the limb.
_POLE_DISTANCE = 0.6  # from the knee or the elbow
_STRAIGHT = 0.01  # a joint that stands out by less does not show which way the limb bends
_WRIST_PLAY = 0.018  # a planted wrist is held while the take has it this near
_BALL_PLAY = 0.03  # the same for the ball of a foot, where the pivot makes up the difference
_UNROLLING = 0.15  # seconds in which the pivot goes back to rest, before and after a plant

Hold = tuple[int, int]  # the first and the last frame
_Tracks = dict[Channel, NDArray[np.float32]]


def ik_controls_of(rig: bpy.types.Object) -> IkControls:
    """Refuses a rig that has none. A pivot or a toe control that it lacks is left out."""
    controls, bones = controls_of(rig), pose_bones(rig)
    remedy = "Bake with IK off, or use a generated Rigify rig."
    if controls is None or (ik := controls.ik) is None:
        raise ParkourError(f"{rig.name} has no IK controls that Parkour knows. {remedy}")
    limbs = {}
    for name, limb in ik.limbs.items():
        for bone in (limb.switchboard, *limb.joints, limb.control, limb.pole, limb.upper):
            if bone not in bones:
                raise ParkourError(f'{rig.name} has no bone "{bone}", which IK needs. {remedy}')
        pivot, toes = (bone if bone in bones else "" for bone in (limb.pivot, limb.toes))
        resting = tuple(bone for bone in limb.resting if bone in bones)
        limbs[name] = limb._replace(pivot=pivot, toes=toes, resting=resting)
    return ik._replace(limbs=limbs)


def controls_in(limb: IkLimb) -> list[str]:
    return [bone for bone in (limb.control, limb.pole, limb.upper, limb.pivot, limb.toes) if bone]


def ik_constants(rig: bpy.types.Object, ik: IkControls) -> _Tracks:
    """Every channel of the IK controls at rest, and the switches that turn them on."""
    bones = (bone for limb in ik.limbs.values() for bone in (*controls_in(limb), *limb.resting))
    rows = {channel: np.array([row], np.float32) for channel, row in at_rest(rig, bones).items()}
    return rows | limb_switches(rig, ik, ik.switches)


def limb_switches(
    rig: bpy.types.Object, ik: IkControls, values: Mapping[str, float | None]
) -> _Tracks:
    """Those of `values` that the limbs have. None stands for a limb's present value."""
    boards: list[Any] = [pose_bones(rig)[limb.switchboard] for limb in ik.limbs.values()]
    return {
        Channel(board.name, name): np.array([[board[name] if value is None else value]], np.float32)
        for board in boards
        for name, value in values.items()
        if name in board
    }


def bones_to_read(rig: bpy.types.Object, limb: IkLimb) -> list[str]:
    """Those whose matrices a `LimbSnapper` needs."""
    parents = (armature_of(rig).bones[bone].parent for bone in (limb.control, limb.pole))
    return [*limb.joints, *(parent.name for parent in parents if parent)]


class LimbSnapper:
    """Works with motions: the matrix that carries a bone from its rest to its pose."""

    def __init__(
        self,
        rig: bpy.types.Object,
        limb: IkLimb,
        matrices: Mapping[str, Floats],
        placements: Floats,
    ) -> None:
        """`matrices` are bones' in armature space, and `placements` the object's, on each frame."""
        self._rig, self._limb, self._bones = rig, limb, armature_of(rig).bones
        self._matrices, self._placements = matrices, placements
        self._heads = top, middle, end = [self._bones[n].head_local for n in limb.joints[:3]]
        self._length = (middle - top).length + (end - middle).length

    def hold_within(self, first: int, last: int) -> tuple[Hold, int]:
        """The frames of a plant on which the control can stay, and the one that says where."""
        placements = self._placements[first : last + 1]
        end, lowest = (
            (placements @ self._matrices[self._limb.joints[joint]][first : last + 1])[:, :3, 3]
            for joint in (2, -1 if self._limb.pivot else 2)
        )
        speeds = np.linalg.norm(np.gradient(end, axis=0), axis=1) if last > first else [0.0]
        anchor = int(np.argmin(speeds))
        play = _BALL_PLAY if self._limb.pivot else _WRIST_PLAY
        play *= self._length * world_matrix(self._rig).median_scale
        away = np.flatnonzero(np.linalg.norm(lowest - lowest[anchor], axis=1) > play)
        start = away[away < anchor].max(initial=-1) + 1
        stop = away[away > anchor].min(initial=len(end)) - 1
        return (first + int(start), first + int(stop)), first + anchor

    def tracks(self, holds: Mapping[Hold, int], rate: float) -> _Tracks:
        """The controls' channels. `holds` come from `hold_within`, in order of time."""
        limb, ends = self._limb, self._motions(self._limb.joints[2])
        controls = list(ends)
        tracks: _Tracks = {}
        for (first, last), anchor in holds.items():
            for frame in range(first, last + 1):
                back = np.linalg.solve(self._placements[frame], self._placements[anchor])
                held = Matrix(back.tolist()) @ ends[anchor]
                controls[frame] = held if limb.pivot else self._moved_to(ends[frame], held)
        if limb.pivot:
            self._unroll(controls, ends, list(holds), max(1, round(_UNROLLING * rate)))
            tracks |= self._channels(limb.pivot, controls, ends)
        if limb.toes:
            toes = self._channels(limb.toes, ends, self._motions(limb.joints[3]))
            tracks |= {channel: toes[channel] for channel in toes if channel.name != LOCATION}
        pole = Channel(limb.pole, LOCATION)
        tracks[pole] = self._channels(limb.pole, self._spaces(limb.pole), self._poles())[pole]
        return self._channels(limb.control, self._spaces(limb.control), controls) | tracks

    def _spaces(self, bone: str) -> list[Matrix]:
        parent = self._bones[bone].parent
        return (
            self._motions(parent.name) if parent else [Matrix.Identity(4)] * len(self._placements)
        )

    def _motions(self, bone: str) -> list[Matrix]:
        """Without scale: a limb that the rig's own IK has stretched is stretched again by ours."""
        from_rest = self._bones[bone].matrix_local.inverted()
        poses = (Matrix(rows).decompose() for rows in self._matrices[bone].tolist())
        return [Matrix.LocRotScale(place, turn, None) @ from_rest for place, turn, _ in poses]

    def _moved_to(self, motion: Matrix, held: Matrix) -> Matrix:
        """A hand has no pivot, so it keeps its own turn, or the fingers would leave the take."""
        return Matrix.Translation(held @ self._heads[2] - motion @ self._heads[2]) @ motion

    def _unroll(
        self, controls: list[Matrix], ends: list[Matrix], holds: list[Hold], frames: int
    ) -> None:
        """Between two holds, the control takes over the roll that the pivot has at their edges."""
        rest = self._bones[self._limb.pivot].matrix_local
        rolls = np.zeros((len(ends), 2, 3))
        for index, (first, last) in enumerate(holds):
            before = holds[index - 1][1] if index else -1
            after = holds[index + 1][0] if index + 1 < len(holds) else len(ends)
            for edge, way, room in ((first, -1, first - before), (last, 1, after - last)):
                roll = rest.inverted() @ controls[edge].inverted() @ ends[edge] @ rest
                whole = np.array((roll.translation[:], rotation_vector(roll.to_quaternion())[:]))
                for step in range(1, count := min(frames, room)):
                    rolls[edge + way * step] += whole * ease(1.0 - step / count)
        for frame in np.flatnonzero(rolls.any(axis=(1, 2))).tolist():
            shift, turn = rolls[frame].tolist()
            roll = Matrix.LocRotScale(shift, Quaternion(turn), None)
            controls[frame] = ends[frame] @ rest @ roll.inverted() @ rest.inverted()

    def _poles(self) -> list[Matrix]:
        """Straight out from the knee or elbow. A straight limb bends as its upper bone faces."""
        at_rest = self._bones[self._limb.pole].head_local
        facing = _across(at_rest, self._heads[0], self._heads[2]).normalized()
        places = (self._matrices[joint][:, :3, 3].tolist() for joint in self._limb.joints[:3])
        poles = []
        for upper, *joints in zip(self._motions(self._limb.joints[0]), *places, strict=True):
            top, middle, end = map(Vector, joints)
            nudged = middle + upper.to_3x3() @ facing * (self._length * _STRAIGHT)
            out = _across(nudged, top, end).normalized() * (self._length * _POLE_DISTANCE)
            poles.append(Matrix.Translation(middle + out - at_rest))
        return poles

    def _channels(self, name: str, parents: list[Matrix], motions: list[Matrix]) -> _Tracks:
        bone, mode = self._bones[name], pose_bones(self._rig)[name].rotation_mode
        head, to_own = bone.head_local, location_axes(bone).inverted()
        rest, track = bone.matrix_local.to_quaternion(), RotationTrack(mode)
        own = [parent.inverted() @ each for parent, each in zip(parents, motions, strict=True)]
        places = [(to_own @ (each @ head - head))[:] for each in own]
        turns = [track.values(rest.conjugated() @ each.to_quaternion() @ rest) for each in own]
        return {
            Channel(name, LOCATION): np.array(places, np.float32),
            Channel(name, rotation_property(mode)): np.array(turns, np.float32),
        }


def _across(point: Vector, start: Vector, end: Vector) -> Vector:
    """From the line between `start` and `end`, straight to `point`."""
    return point - start - (point - start).project(end - start)
