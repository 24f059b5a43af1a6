"""Contact detection for a character's Actions and ParkourActions."""

from collections.abc import Sequence

import bpy

from ...core.animation.windows import Window
from ...core.errors import ParkourError
from ...core.moves.clip_slots import CLIP_SLOTS
from ...core.rigging.slots import ClipSlot, recognise
from ..data import fields
from ..data.access import current_scene
from ..data.parkour_action import ParkourAction
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig
from .properties import NO_SLOT, clip_properties
from .reading import ClipReader


def reader_for(rig: bpy.types.Object) -> ClipReader:
    scene = current_scene()
    return ClipReader(rig, compile_rig(rig, scene), frames_per_second(scene))


def describe(reader: ClipReader, action: bpy.types.Action, chosen: ClipSlot | None = None) -> None:
    """Stores an Action's natural height and speed, for the chosen slot or the recognised one."""
    stored, track = clip_properties(action), reader.track(action)
    slot, speed = chosen or recognise(action.name, track, CLIP_SLOTS), 0.0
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
