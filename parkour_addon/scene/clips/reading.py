"""Reads a character's Actions as clips with travel and plants, ready for a run."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...core.animation.cache import cached
from ...core.animation.clip import Clip, Plant, Surface, joined
from ...core.animation.humanoid import LIMBS
from ...core.animation.locomotion import Gaits, built_in_gaits
from ...core.animation.plants import with_detected_plants
from ...core.animation.skeleton import Skeleton
from ...core.animation.track import Track
from ...core.errors import ParkourError
from ...core.rigging.gaits import as_gait
from ...core.rigging.slots import CARRIED, GAITS, ON_A_WALL, Move
from ...core.rigging.steadying import steadied
from ...core.rigging.travel import with_travel, without_travel
from ...core.rigging.wall_fit import fitted_to_wall
from ..data.fields import label_for, version_notices
from ..rig.rest_pose import RestPose
from .properties import character_clips, clip_properties
from .sampling import sample_action


class ClipReader:
    def __init__(self, rig: bpy.types.Object, rest: RestPose, frames_per_second: float) -> None:
        self._rig, self._rest, self._rate = rig, rest, frames_per_second
        self._read: dict[bpy.types.Action, Clip] = {}

    def whole(self, action: bpy.types.Action) -> Clip:
        if action not in self._read:
            skeleton, stored = self._rest.skeleton, clip_properties(action).plants
            clip = sample_action(action, self._rig, self._rest, self._rate)
            if stored:
                clip = cached(_with_plants, clip, _stored_plants(action, clip.duration))
            else:
                clip = cached(with_detected_plants, cached(with_travel, clip, skeleton), skeleton)
            self._read[action] = clip
        return self._read[action]

    def track(self, clip: Clip | bpy.types.Action) -> Track:
        return Track(clip if isinstance(clip, Clip) else self.whole(clip), self._rest.skeleton)

    def for_a_move(self, action: bpy.types.Action) -> Clip:
        """Stored plants come from a built-in move, whose contacts are exact already."""
        clip, is_exact = self.whole(action), bool(clip_properties(action).plants)
        return clip if is_exact else cached(steadied, clip, self._rest.skeleton)

    def sequence(self, parts: Sequence[Clip], move: Move) -> Clip:
        """Joins trimmed clips. The floor of one that follows a climb is the obstacle's top."""
        return cached(_sequence, tuple(parts), move, self._rest.skeleton)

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
                own[move.name.lower()] = cached(as_gait, self.whole(action), skeleton, move, speed)
            except ParkourError as error:
                notices.append(f"The built-in {label_for(move.name)} plays instead. {error}")
        return replace(cached(built_in_gaits, skeleton), **own)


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
