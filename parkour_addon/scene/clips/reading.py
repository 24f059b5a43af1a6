"""Reads a character's Actions as clips with travel and plants, and measures them."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ...core.animation.built_in import built_in_clip, on_skeleton
from ...core.animation.cache import ClipCache
from ...core.animation.clip import Clip, Plant, Surface, joined
from ...core.animation.humanoid import LIMBS
from ...core.animation.plants import with_detected_plants
from ...core.animation.skeleton import Skeleton
from ...core.animation.track import Track
from ...core.animation.windows import Window
from ...core.errors import ParkourError
from ...core.moves import MOVES
from ...core.rigging.slots import ClipSlot, recognise
from ...core.rigging.steadying import steadied
from ...core.rigging.travel import with_travel
from ..data import fields
from ..data.access import current_scene
from ..data.caches import caches
from ..data.fields import label_for, version_notices
from ..data.parkour_action import ParkourAction, conditions_of
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig
from ..rig.rest_pose import RestPose
from .properties import GAITS, NO_SLOT, character_clips, clip_properties
from .sampling import sample_action


def wanted_slot(action: ParkourAction) -> ClipSlot | None:
    """What an action wants of its clip. A trigger that only a newer release knows wants none."""
    conditions = conditions_of(action)
    return MOVES[conditions.trigger].slot_for(conditions) if conditions else None


class ClipReader:
    def __init__(self, rig: bpy.types.Object, rest: RestPose, frames_per_second: float) -> None:
        self._rig, self.rest, self.rate = rig, rest, frames_per_second
        self._read: dict[bpy.types.Action, Clip] = {}
        self.cache = caches.of(ClipCache)
        self.skeleton = self.cache.known_skeleton(rest.skeleton)

    def built_in(self, name: str) -> Clip:
        return self.cache.get(on_skeleton, built_in_clip(name), self.skeleton)

    def whole(self, action: bpy.types.Action) -> Clip:
        if action not in self._read:
            clip = sample_action(action, self._rig, self.rest, self.rate)
            if clip_properties(action).plants:
                clip = self.cache.get(_with_plants, clip, _stored_plants(action, clip.duration))
            else:
                clip = self.cache.get(_with_travel_and_plants, clip, self.skeleton)
            self._read[action] = clip
        return self._read[action]

    def track(self, clip: Clip | bpy.types.Action) -> Track:
        return Track(clip if isinstance(clip, Clip) else self.whole(clip), self.skeleton)

    def for_a_move(self, action: bpy.types.Action) -> Clip:
        """Stored plants come from a built-in move, whose contacts are exact already."""
        clip, is_exact = self.whole(action), bool(clip_properties(action).plants)
        return clip if is_exact else self.cache.get(steadied, clip, self.skeleton)

    def sequence(self, parts: Sequence[Clip], slot: ClipSlot | None) -> Clip:
        """Joins trimmed clips. The floor of one that follows a climb is the obstacle's top."""
        return self.cache.get(_sequence, tuple(parts), slot, self.skeleton)

    def gaits(self, notices: list[str]) -> dict[str, Clip]:
        """A clip that cannot serve adds to `notices`, and the built-in one plays."""
        skeleton, stored = self.skeleton, character_clips(self._rig)
        notices += version_notices(f"The clip list of {self._rig.name}", stored)
        gaits = {}
        for slot in GAITS.values():
            gaits[slot.id] = self.built_in(slot.built_in)
            if (action := stored.gait(slot)) is None:
                if slot.extends and stored.gait(GAITS[slot.extends.lower()]):
                    gaits[slot.id] = gaits[slot.extends]
                continue
            notices += version_notices(action.name, clip_properties(action))
            speed = clip_properties(action).speed * skeleton.size
            try:
                gaits[slot.id] = self.cache.get(_as_gait, self.whole(action), skeleton, slot, speed)
            except ParkourError as error:
                notices.append(f"The built-in {label_for(slot.id)} plays instead. {error}")
        return gaits


def _as_gait(clip: Clip, skeleton: Skeleton, slot: ClipSlot, speed: float) -> Clip:
    """A `speed` above 0 replaces the measured one."""
    gait = slot.prepare(clip, skeleton)
    return replace(gait, stride=speed * gait.duration) if slot.has_stride and speed > 0.0 else gait


def _sequence(parts: Sequence[Clip], slot: ClipSlot | None, skeleton: Skeleton) -> Clip:
    whole = parts[0]
    for part in parts[1:]:
        if (step := whole.final_step) and step.surface is Surface.TOP:
            plants = (
                p._replace(surface=Surface.TOP) if p.surface is Surface.FLOOR else p
                for p in part.plants
            )
            part = replace(part, plants=tuple(plants))
        whole = joined([whole, part])
    return slot.prepare(whole, skeleton) if slot else whole


def _with_travel_and_plants(clip: Clip, skeleton: Skeleton) -> Clip:
    return with_detected_plants(with_travel(clip, skeleton), skeleton)


def _with_plants(clip: Clip, plants: tuple[Plant, ...]) -> Clip:
    return replace(clip, plants=plants)


def _stored_plants(action: bpy.types.Action, duration: float) -> tuple[Plant, ...]:
    return tuple(
        Plant(LIMBS[each.limb], each.start * duration, each.end * duration, Surface[each.surface])
        for each in clip_properties(action).plants
        if each.limb and each.surface and each.start < each.end
    )


def reader_for(rig: bpy.types.Object) -> ClipReader:
    scene = current_scene()
    return ClipReader(rig, compile_rig(rig, scene), frames_per_second(scene))


def describe(reader: ClipReader, action: bpy.types.Action, chosen: ClipSlot | None = None) -> None:
    """Stores an Action's natural height and speed, for the chosen slot or the recognised one."""
    stored, track = clip_properties(action), reader.track(action)
    slot, speed = chosen or recognise(action.name, track, MOVES.clip_slots), 0.0
    if slot and slot.has_stride:
        try:
            cycle = slot.prepare(track.clip, track.skeleton)
            speed = cycle.stride / cycle.duration
        except ParkourError:  # it looked like a gait, and has no whole stride
            if chosen:
                raise
            slot = None
    stored.move = slot.id if slot else NO_SLOT
    stored.height = slot.height(track) / track.skeleton.size if slot else 0.0
    stored.speed = speed / track.skeleton.size
    fields.stamp(stored)


def set_windows(action: ParkourAction, windows: Sequence[Window]) -> None:
    action.windows.clear()
    for window in windows:
        stored = action.windows.add()
        stored.limb, stored.target = window.limb, window.target.name
        stored.start, stored.end = window.start, window.end
        stored.offset, stored.weights = window.offset, window.weights
