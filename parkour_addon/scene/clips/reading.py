"""Reads a character's Actions as clips with travel and plants, ready for a run."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...core.clips.gaits import as_gait
from ...core.clips.moves import CARRIED, GAITS, ON_A_WALL, Move
from ...core.clips.steadying import steadied
from ...core.clips.travel import with_travel, without_travel
from ...core.clips.wall_fit import fitted_to_wall
from ...core.errors import ParkourError
from ...core.motion.clip import Clip, Plant, Surface, joined
from ...core.motion.humanoid import LIMBS
from ...core.motion.locomotion import Gaits, built_in_gaits
from ...core.motion.memory import remembered
from ...core.motion.plants import with_detected_plants
from ...core.motion.skeleton import Skeleton
from ...core.motion.track import Track
from ..action_clips import sample_action
from ..fields import label_for, version_notices
from ..rest_pose import RestPose
from .properties import character_clips, clip_properties


class ClipReader:
    def __init__(self, rig: bpy.types.Object, rest: RestPose, frames_per_second: float) -> None:
        self._rig, self._rest, self._rate = rig, rest, frames_per_second
        self._read: dict[bpy.types.Action, Clip] = {}

    def whole(self, action: bpy.types.Action) -> Clip:
        if action not in self._read:
            skeleton, stored = self._rest.skeleton, clip_properties(action).plants
            clip = sample_action(action, self._rig, self._rest, self._rate)
            if stored:
                clip = remembered(_with_plants, clip, _stored_plants(action, clip.duration))
            else:
                clip = remembered(
                    with_detected_plants, remembered(with_travel, clip, skeleton), skeleton
                )
            self._read[action] = clip
        return self._read[action]

    def track(self, clip: Clip | bpy.types.Action) -> Track:
        return Track(clip if isinstance(clip, Clip) else self.whole(clip), self._rest.skeleton)

    def for_a_move(self, action: bpy.types.Action) -> Clip:
        """Stored plants come from a built-in move, whose contacts are exact already."""
        clip, is_exact = self.whole(action), bool(clip_properties(action).plants)
        return clip if is_exact else remembered(steadied, clip, self._rest.skeleton)

    def sequence(self, parts: Sequence[Clip], move: Move) -> Clip:
        """Joins trimmed clips. The floor of one that follows a climb is the obstacle's top."""
        return remembered(_sequence, tuple(parts), move, self._rest.skeleton)

    def gaits(self, notices: list[str]) -> Gaits:
        """A clip that cannot serve adds to `notices`, and the built-in one plays."""
        skeleton, stored = self._rest.skeleton, character_clips(self._rig)
        notices += version_notices(f"The clip list of {self._rig.name}", stored)
        own = {}
        for move in GAITS:
            if (action := stored.gait(move)) is None:
                continue
            notices += version_notices(action.name, clip_properties(action))
            speed = clip_properties(action).speed * skeleton.size
            try:
                own[move.name.lower()] = remembered(
                    as_gait, self.whole(action), skeleton, move, speed
                )
            except ParkourError as error:
                notices.append(f"The built-in {label_for(move.name)} plays instead. {error}")
        return replace(remembered(built_in_gaits, skeleton), **own)


def _sequence(parts: Sequence[Clip], move: Move, skeleton: Skeleton) -> Clip:
    whole = parts[0]
    for part in parts[1:]:
        if (step := whole.final_step) and step.surface is Surface.TOP:
            plants = (
                p._replace(surface=Surface.TOP) if p.surface is Surface.FLOOR else p
                for p in part.plants
            )
            part = replace(part, plants=tuple(plants))
        whole = joined([whole, part])
    if move in CARRIED:
        return without_travel(whole, skeleton)
    return fitted_to_wall(whole, skeleton) if move in ON_A_WALL else whole


def _with_plants(clip: Clip, plants: tuple[Plant, ...]) -> Clip:
    return replace(clip, plants=plants)


def _stored_plants(action: bpy.types.Action, duration: float) -> tuple[Plant, ...]:
    return tuple(
        Plant(LIMBS[each.limb], each.start * duration, each.end * duration, Surface[each.surface])
        for each in clip_properties(action).plants
        if each.limb and each.surface and each.start < each.end
    )
