"""Contact detection for a character's Actions and ParkourActions."""

from collections.abc import Sequence

import bpy

from ...core.animation.windows import Window
from ...core.errors import ParkourError
from ...core.rigging import proposal as detection
from ...core.rigging.recognition import recognise
from ...core.rigging.slots import GAITS, Move, move_for
from ...core.sim.actions import Finish, Trigger
from ..data import fields
from ..data.access import current_scene
from ..data.parkour_action import ParkourAction
from ..data.units import frames_per_second
from ..rig.compiling import compile_rig
from .properties import clip_properties
from .reading import ClipReader


def reader_for(rig: bpy.types.Object) -> ClipReader:
    scene = current_scene()
    return ClipReader(rig, compile_rig(rig, scene), frames_per_second(scene))


def describe(reader: ClipReader, action: bpy.types.Action, move: Move | None = None) -> None:
    """Stores an Action's natural height and speed, for `move` or the one that it looks like."""
    stored, track = clip_properties(action), reader.track(action)
    try:
        found = detection.propose(track, move or recognise(action.name, track))
    except ParkourError:  # it looked like a gait, and has no whole stride
        if move:
            raise
        found = detection.propose(track, Move.NONE)
    stored.move, stored.height, stored.speed = found.move.name, found.height, found.speed
    fields.stamp(stored)


def wanted_move(action: ParkourAction) -> Move:
    """A trigger that only a newer release knows wants none."""
    if not action.trigger or not action.finish:
        return Move.NONE
    height = (action.height_min + max(action.height_min, action.height_max)) / 2
    move = move_for(Trigger[action.trigger], Finish[action.finish], height)
    return Move.NONE if move in GAITS else move


def set_windows(action: ParkourAction, windows: Sequence[Window]) -> None:
    action.windows.clear()
    for window in windows:
        stored = action.windows.add()
        stored.limb, stored.target = window.limb, window.target.name
        stored.start, stored.end = window.start, window.end
        stored.offset, stored.weights = window.offset, window.weights
