"""Puts a character's clips in the place of the built-in ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from ...core.animation.plants import is_braced, is_hanging
from ...core.animation.windows import Window
from ...core.rigging.proposal import catch_trim, propose_trim, propose_windows
from ...core.rigging.recognition import ends_crouched
from ...core.rigging.slots import GAITS, ONTO, Move, named_move, plainness
from ...core.sim.actions import Trigger
from ..data.editable import require_changeable
from ..data.fields import is_newer, label_for
from ..data.parkour_action import ParkourAction
from ..data.properties import object_properties
from ..data.rollback import all_or_nothing, remember
from .analysis import reader_for, set_windows, wanted_move
from .properties import character_clips, offered_move
from .reading import ClipReader


class _Casting(NamedTuple):
    """What one action will play."""

    parts: list[tuple[bpy.types.Action, tuple[float, float]]]  # with their trims
    windows: tuple[Window, ...]
    mirror: str | None  # None keeps the action's own rule


def use_clips(rig: bpy.types.Object, clips: Sequence[bpy.types.Action] | None = None) -> list[str]:
    """Returns the names of the moves that changed. After an error, none has.

    Without `clips`, all of the character's are offered, and only built-in clips give way.
    """
    stored, reader = character_clips(rig), reader_for(rig)
    require_changeable(stored, object_properties(rig))
    offered = stored.actions() if clips is None else clips
    gaits, castings = {}, []
    for move in GAITS:
        clip, current = _best(reader, offered, move), stored.gait(move)
        if clip and clip != current and (clips is not None or current is None):
            gaits[move] = clip
    rise = _best(reader, [*stored.actions(), *offered], Move.STAND_UP)
    for slot in object_properties(rig).actions:
        action = slot.action
        if action is None or is_newer(action):
            continue
        clip, playing = _best(reader, offered, wanted_move(action)), played_clips(action)
        if clip and clip not in playing and (clips is not None or not playing):
            castings.append((slot, _cast(reader, action, clip, rise)))

    with all_or_nothing() as undo:
        remember(stored, undo, *(move.name.lower() for move in gaits), "format_version")
        for move, clip in gaits.items():
            stored.set_gait(move, clip)
        for slot, casting in castings:
            shared = slot.action
            if own_action(rig, slot) != shared:
                undo.callback(bpy.data.node_groups.remove, slot.action)
                undo.callback(setattr, slot, "action", shared)
            remember(slot.action, undo, "clips", "windows", "mirror")
            _apply(slot.action, casting)
        moves = (label_for(move.name) for move in gaits)
        return [*moves, *(slot.action.name for slot, _ in castings)]


def played_clips(action: ParkourAction) -> list[bpy.types.Action]:
    return [entry.action for entry in action.clips if entry.source == "ACTION" and entry.action]


def is_in_use(rig: bpy.types.Object, clip: bpy.types.Action) -> bool:
    actions = (slot.action for slot in object_properties(rig).actions if slot.action)
    gaits = map(character_clips(rig).gait, GAITS)
    return clip in gaits or any(clip in played_clips(action) for action in actions)


def own_action(rig: bpy.types.Object, slot: Any) -> ParkourAction:
    """The slot's action, copied first if it is shared: an Action fits only one armature."""
    others = (each for each in bpy.data.objects if each.type == "ARMATURE" and each != rig)
    shared = any(
        s.action == slot.action for each in others for s in object_properties(each).actions
    )
    if shared or slot.action.library is not None:
        slot.action = slot.action.copy()
    return slot.action  # type: ignore[no-any-return]


def _best(
    reader: ClipReader, clips: Sequence[bpy.types.Action], move: Move
) -> bpy.types.Action | None:
    """Of equals, the newest."""

    def merit(clip: bpy.types.Action) -> tuple[bool, bool, bool, int]:
        is_named = named_move(clip.name) in (move, move.opposite)
        return _is_braced(reader, clip), offered_move(clip) is move, is_named, plainness(clip.name)

    if move is Move.NONE:
        return None
    fitting = [clip for clip in reversed(clips) if offered_move(clip) in (move, move.opposite)]
    return max(fitting, key=merit) if len(fitting) > 1 else next(iter(fitting), None)


def _is_braced(reader: ClipReader, clip: bpy.types.Action) -> bool:
    """A braced move also serves where the feet hang free, and a free one only passably."""
    track = reader.track(clip)
    return all(is_braced(track, end) for end in (0, track.last) if is_hanging(track, end))


def _cast(
    reader: ClipReader, action: ParkourAction, clip: bpy.types.Action, rise: bpy.types.Action | None
) -> _Casting:
    """`rise` follows a climb that ends in a crouch."""
    move, own, track = wanted_move(action), offered_move(clip), reader.track(clip)
    is_catch = action.trigger == Trigger.CATCH.name
    parts = [(clip, catch_trim(track) if is_catch else propose_trim(track, own))]
    if rise and move in (*ONTO, Move.MOUNT) and ends_crouched(track):
        parts.append((rise, propose_trim(reader.track(rise), Move.STAND_UP)))
    played = reader.sequence([reader.for_a_move(part).trimmed(*trim) for part, trim in parts], move)
    mirror = None if move.opposite is move else "NEVER" if own is move else "ALWAYS"
    return _Casting(parts, propose_windows(reader.track(played), move), mirror)


def _apply(action: ParkourAction, casting: _Casting) -> None:
    action.clips.clear()
    for part, trim in casting.parts:
        entry = action.clips.add()
        entry.source, entry.action = "ACTION", part
        entry.trim_start, entry.trim_end = trim
    action.mirror = casting.mirror or action.mirror
    set_windows(action, casting.windows)
