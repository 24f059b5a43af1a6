"""Moves a bake's limbs from a control rig's FK controls to its IK controls."""

from collections.abc import Mapping, Sequence

import bpy
import numpy as np

from ...core.animation.humanoid import LIMBS, ROLES, other_side
from ...core.arrays import Floats
from ...core.progress import finished
from ...core.rigging.bone_names import IkLimb
from ..data.access import current_scene
from ..data.channels import LOCATION, SCALE, Channel
from ..data.curves import curves_in, nla_strips
from ..keys.gauge import Gauge, Reading, Tracks, gauge_for
from ..keys.sparse import TRAVEL, Motion
from ..keys.tracks import Track
from ..rig.ik_controls import (
    LimbSnapper,
    bones_to_read,
    controls_in,
    ik_constants,
    ik_controls_of,
    limb_switches,
)
from ..rig.rest_pose import RestPose, world_matrix
from ..run.own_animation import own_animation
from .plants import Plant

# How many times finer a held control is keyed, and whatever travels and carries it. Its curves
# then have to cancel that travel.
_HELD, _CARRYING = 20.0, 8.0
_POLE = 0.4  # a knee or an elbow moves by less than this share of its pole's move
_BENDS, _CORRECTIONS = 12, 5  # at which the squash of a limb is measured, and how often


class IkBake:
    """A bake of its own chooses the controls' parents, and one `over` the user's keeps theirs.

    `travels` says whether the object does. If it stays, a control that has no parent stays too,
    and its curves are flat through a plant.
    """

    def __init__(
        self, rig: bpy.types.Object, rest: RestPose, rate: float, over: bool, travels: bool
    ) -> None:
        self._rig, self._rest, self._rate, self._is_carried = rig, rest, rate, over or travels
        self._ik = ik = ik_controls_of(rig)
        self._constants = ik_constants(rig, ik)
        chosen = ik.on_root if travels else ik.off_root
        self._parents = limb_switches(rig, ik, dict.fromkeys(chosen) if over else chosen)
        # Blender resets a keyed property on the frames where nothing keys it.
        keyed = _keyed_paths(rig)
        self._unkeyed = {each for each in self._parents if over and each.data_path not in keyed}
        self.bones = [bone for limb in ik.limbs.values() for bone in bones_to_read(rig, limb)]

    def ending(self, tracks: Tracks) -> dict[Channel, Track]:
        """What is to hold after the bake, if the rig's own animation goes on.

        FK and IK both have the last pose, so each limb can go back to the one that its user chose.
        """
        last = {channel: track[-1:] for channel, track in tracks.items()} | self._parents
        with gauge_for(self._rig, current_scene(), ()) as gauge:
            reading = finished(gauge.read(last, np.array([0]), self.bones))
            last |= self.moved(gauge, Motion(np.zeros(1), last, {}, {}, {}), reading, ()).tracks
        last |= limb_switches(self._rig, self._ik, dict.fromkeys(self._ik.switches))
        return {channel: last[channel] for channel in last if channel not in self._parents}

    def shown(self, tracks: Tracks, frames: range, is_blended: bool) -> Tracks:
        """The FK bake, with all else that the limbs and the controls' parents depend on."""
        if not is_blended:
            return {**tracks, **self._parents}
        # A blend fades out the rig's own IK, which stays as it is on the nearer end's frame.
        with own_animation(self._rig) as own:
            edges = []
            for frame in (frames[0], frames[-1]):
                shown = own.on(frame)
                edges.append({channel: shown.values(channel) for channel in self._constants})
        nearer = (np.arange(len(frames)) * 2 >= len(frames)).astype(np.intp)
        held = {c: np.array([edge[c] for edge in edges], np.float32)[nearer] for c in edges[0]}
        return {**held, **tracks, **self._parents}

    def moved(
        self, gauge: Gauge, motion: Motion, reading: Reading, plants: Sequence[Plant]
    ) -> Motion:
        """`reading` is of `motion`, and has the matrices of `bones`."""
        tracks = {c: track for c, track in motion.tracks.items() if c not in self._unkeyed}
        tracks, parts = tracks | self._constants, dict(motion.parts)
        contacts, strictness = dict(motion.contacts), dict[Channel, Floats]()
        any_held = np.zeros(len(motion.times), bool)
        for name, limb in self._sided_limbs().items():
            snapper = LimbSnapper(self._rig, limb, reading.matrices, reading.placements)
            own = (plant for plant in plants if plant.limb == name)
            holds = dict(snapper.hold_within(plant.first, plant.last) for plant in own)
            joints = range(LIMBS[name].upper, LIMBS[name].end + 1 + bool(limb.toes))
            replaced = {self._rest.bones.get(ROLES[joint]) for joint in joints} - {None}
            tracks = {each: tracks[each] for each in tracks if each.bone not in replaced}
            tracks |= (snapped := snapper.tracks(holds, self._rate))
            parts |= dict.fromkeys(controls_in(limb), name)
            edges = (edge for hold in holds if hold[0] < hold[1] for edge in hold)
            contacts[name] = [*contacts.get(name, ()), *edges]

            is_held = np.zeros(len(motion.times), bool)
            for first, last in holds:
                is_held[first : last + 1] = True
            any_held |= is_held
            strictness |= {
                c: np.where(is_held, _HELD, 1.0) for c in snapped if c.bone == limb.control
            }
            strictness[Channel(limb.pole, LOCATION)] = np.full(len(is_held), _POLE)
        tracks |= self._scales(gauge, tracks, reading)
        if self._is_carried:
            carrying = (each for each in tracks if not each.bone or parts.get(each.bone) == TRAVEL)
            strictness |= dict.fromkeys(carrying, np.where(any_held, _CARRYING, 1.0))
        return Motion(motion.times, tracks, parts, contacts, strictness)

    def _scales(self, gauge: Gauge, tracks: Tracks, true: Reading) -> dict[Channel, Track]:
        """Blender's stretchy IK squashes a bent limb, which moves a knee by over 2 cm.

        Rigify's own snapping scales the limb to make up for that, and so does this. The squash
        depends only on the bend, so a few frames give the scale for all.
        """
        limbs = {Channel(limb.upper, SCALE): limb for limb in self._ik.limbs.values()}
        shapes = {channel: _shape(limb, true) for channel, limb in limbs.items()}
        chosen = [
            np.abs(bends - wanted).argmin()
            for _, bends in shapes.values()
            for wanted in np.linspace(bends.min(), bends.max(), _BENDS)
        ]
        frames = np.unique(chosen)
        scales = {channel: np.ones((len(true.points), 3), np.float32) for channel in limbs}
        for _ in range(_CORRECTIONS):
            shown = finished(gauge.read({**tracks, **scales}, frames, self.bones))
            for channel, limb in limbs.items():
                scales[channel][frames] *= (shapes[channel][0][frames] / _shape(limb, shown)[0])[
                    :, None
                ]
        for channel, (lengths, bends) in shapes.items():
            # Lengths differ only in a blend, where the rig's own IK squashes the limb.
            known = frames[np.argsort(bends[frames])]
            shares = np.interp(bends, bends[known], scales[channel][known, 0] / lengths[known])
            scales[channel][:] = (shares * lengths)[:, None]
        return scales

    def _sided_limbs(self) -> Mapping[str, IkLimb]:
        """On a mirrored object, the bones that are named left are on the character's right."""
        if not world_matrix(self._rig).is_negative:
            return self._ik.limbs
        return {other_side(name): limb for name, limb in self._ik.limbs.items()}


def _keyed_paths(rig: bpy.types.Object) -> set[str]:
    if (animation := rig.animation_data) is None:
        return set()
    players = (animation, *nla_strips(animation))
    return {curve.data_path for each in players for curve in curves_in(each)}


def _shape(limb: IkLimb, reading: Reading) -> tuple[Floats, Floats]:
    """On each frame: the limb's length along its bones, and the angle by which it is bent."""
    bones = np.diff([reading.matrices[joint][:, :3, 3] for joint in limb.joints[:3]], axis=0)
    across, along = np.linalg.norm(np.cross(*bones), axis=1), (bones[0] * bones[1]).sum(axis=1)
    return np.linalg.norm(bones, axis=2).sum(axis=0), np.arctan2(across, along)
