"""Reads a character's Actions as clips with travel and plants, and measures them."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import bpy

from ...core.animation.body_fitting import needs_fitting
from ...core.animation.built_in import built_in_clip, from_the_reference, on_skeleton
from ...core.animation.cache import ClipCache
from ...core.animation.clip import Clip, Plant, Surface, joined
from ...core.animation.humanoid import LIMBS
from ...core.animation.plants import with_detected_plants
from ...core.animation.retarget import retarget
from ...core.animation.skeleton import REFERENCE, Skeleton
from ...core.animation.track import Track
from ...core.animation.windows import Window
from ...core.errors import ParkourError
from ...core.moves import MOVES
from ...core.rigging.slots import ClipSlot, Verdict, recognise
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
    """Its clips are on its `skeleton`, and `fitted` makes one ready for the character."""

    def __init__(self, rig: bpy.types.Object, rest: RestPose, frames_per_second: float) -> None:
        self._rig, self.rest, self.rate = rig, rest, frames_per_second
        self._read: dict[bpy.types.Action, Clip] = {}
        self.cache = caches.of(ClipCache)
        self.skeleton = self.cache.known_skeleton(rest.skeleton)

    def studying(self, actions: Iterable[bpy.types.Action | None]) -> "ClipReader":
        """The reader that finds the contacts, trims and windows of these Actions best.

        Short arms or a round belly would hide them, so for such a body they are found on the
        reference figure. Stored plants belong to a move that has been fitted to the body already.
        """
        is_captured = all(each and not clip_properties(each).plants for each in actions)
        return self._reference if is_captured and needs_fitting(self.skeleton) else self

    @cached_property
    def _reference(self) -> "ClipReader":
        return _ReferenceReader(self._rig, self.rest, self.rate)

    def fitted(self, clip: Clip) -> Clip:
        return clip

    def sampled(self, action: bpy.types.Action) -> Clip:
        return sample_action(action, self._rig, self.rest, self.rate)

    def built_in(self, name: str) -> Clip:
        return self.cache.get(on_skeleton, built_in_clip(name), self.skeleton)

    def whole(self, action: bpy.types.Action) -> Clip:
        if action not in self._read:
            clip = self.sampled(action)
            if clip_properties(action).plants:
                clip = self.cache.get(_with_plants, clip, _stored_plants(action, clip.duration))
            else:
                clip = self.cache.get(with_travel_and_plants, clip, self.skeleton)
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

    def as_gait(self, action: bpy.types.Action, slot: ClipSlot) -> Clip:
        """A stored speed above 0 replaces the measured one."""
        gait, speed = self.measured_gait(action, slot), clip_properties(action).speed
        if slot.has_stride and speed > 0.0:
            return self.cache.get(_at_speed, gait, speed * self.skeleton.size)
        return gait

    def measured_gait(self, action: bpy.types.Action, slot: ClipSlot) -> Clip:
        reader = self.studying([action])
        return reader.fitted(self.cache.get(slot.prepare, reader.whole(action), reader.skeleton))

    def gaits(self, notices: list[str]) -> dict[str, Clip]:
        """A clip that cannot serve adds to `notices`, and the built-in one plays."""
        stored = character_clips(self._rig)
        notices += version_notices(f"The clip list of {self._rig.name}", stored)
        gaits = {}
        for slot in GAITS.values():
            gaits[slot.id] = self.built_in(slot.built_in)
            if (action := stored.gait(slot)) is None:
                if slot.extends and stored.gait(GAITS[slot.extends.lower()]):
                    gaits[slot.id] = gaits[slot.extends]
                continue
            notices += version_notices(action.name, clip_properties(action))
            try:
                gaits[slot.id] = self.as_gait(action, slot)
            except ParkourError as error:
                notices.append(f"The built-in {label_for(slot.id)} plays instead. {error}")
        return gaits


class _ReferenceReader(ClipReader):
    def __init__(self, rig: bpy.types.Object, rest: RestPose, frames_per_second: float) -> None:
        super().__init__(rig, rest, frames_per_second)
        self._body, self.skeleton = self.skeleton, REFERENCE

    def sampled(self, action: bpy.types.Action) -> Clip:
        return self.cache.get(retarget, super().sampled(action), self._body, REFERENCE)

    def fitted(self, clip: Clip) -> Clip:
        return self.cache.get(from_the_reference, clip, self._body)


def _at_speed(gait: Clip, speed: float) -> Clip:
    return replace(gait, stride=speed * gait.duration)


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


def with_travel_and_plants(clip: Clip, skeleton: Skeleton) -> Clip:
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


def describe(reader: ClipReader, action: bpy.types.Action, verdict: Verdict | None = None) -> None:
    """Stores an Action's move, and its natural height and speed on the character.

    With no `verdict`, it is recognised as it is on the character.
    """
    stored, track = clip_properties(action), reader.studying([action]).track(action)
    slot, reason = verdict or recognise(action.name, track, MOVES.clip_slots)
    stored.move = stored.proposed = slot.id if slot else NO_SLOT
    stored.reason, stored.speed = reason, 0.0
    stored.height = slot.height(track) / track.skeleton.size if slot else 0.0
    if slot and slot.has_stride:
        with suppress(ParkourError):  # a review, or a run, says why it cannot serve
            cycle = reader.measured_gait(action, slot)
            stored.speed = cycle.stride / cycle.duration / reader.skeleton.size
    fields.stamp(stored)


def set_windows(action: ParkourAction, windows: Sequence[Window]) -> None:
    action.windows.clear()
    for window in windows:
        stored = action.windows.add()
        stored.limb, stored.target = window.limb, window.target.name
        stored.start, stored.end = window.start, window.end
        stored.offset, stored.weights = window.offset, window.weights
