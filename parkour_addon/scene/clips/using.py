"""Puts a character's clips in the place of the built-in ones."""

from collections.abc import Sequence
from typing import Any

import bpy

from ...core.clips.moves import GAITS, ONTO, Move, named_move, words_of
from ...core.clips.proposal import propose_trim
from ...core.clips.recognition import ends_crouched
from ...core.motion.plants import is_braced, is_hanging
from ..fields import label_for
from ..parkour_action import ParkourAction
from ..properties import object_properties
from .analysis import propose_as_trimmed, set_windows, track_of, wanted_move
from .properties import character_clips, offered_move


def use_clips(rig: bpy.types.Object, clips: Sequence[bpy.types.Action] | None = None) -> list[str]:
    """Returns the names of the moves that changed.

    Without `clips`, all of the character's are offered, and only built-in clips give way.
    """
    stored, changed = character_clips(rig), []
    offered = stored.actions() if clips is None else clips
    for move in GAITS:
        clip, current = _best(rig, offered, move), stored.gait(move)
        if clip and clip != current and (clips is not None or current is None):
            stored.set_gait(move, clip)
            changed.append(label_for(move.name))
    for slot in object_properties(rig).actions:
        if slot.action is None or (move := wanted_move(slot.action)) is Move.NONE:
            continue
        clip, current = _best(rig, offered, move), played_clips(slot.action)
        if clip and clip not in current and (clips is not None or not current):
            _play(rig, own_action(rig, slot), clip, move)
            changed.append(slot.action.name)
    return changed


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
    rig: bpy.types.Object, clips: Sequence[bpy.types.Action], move: Move
) -> bpy.types.Action | None:
    def merit(clip: bpy.types.Action) -> tuple[bool, bool, bool, int]:
        name = clip.name
        is_named = named_move(name) in (move, move.opposite)
        return _is_braced(rig, clip), offered_move(clip) is move, is_named, -len(words_of(name))

    fitting = [clip for clip in reversed(clips) if offered_move(clip) in (move, move.opposite)]
    return max(fitting, key=merit) if len(fitting) > 1 else next(iter(fitting), None)


def _is_braced(rig: bpy.types.Object, clip: bpy.types.Action) -> bool:
    """A braced move also serves where the feet hang free, and a free one only passably."""
    track = track_of(rig, clip)
    return all(is_braced(track, end) for end in (0, track.last) if is_hanging(track, end))


def _play(rig: bpy.types.Object, action: ParkourAction, clip: bpy.types.Action, move: Move) -> None:
    parts = [(clip, offered_move(clip))]
    if move in (*ONTO, Move.MOUNT) and ends_crouched(track_of(rig, clip)):
        rise = _best(rig, character_clips(rig).actions(), Move.STAND_UP)
        parts += [(rise, Move.STAND_UP)] if rise else []
    trims = [propose_trim(track_of(rig, part), kind) for part, kind in parts]
    action.clips.clear()
    for (part, _), trim in zip(parts, trims, strict=True):
        entry = action.clips.add()
        entry.source, entry.action = "ACTION", part
        entry.trim_start, entry.trim_end = trim
    if move.opposite is not move:
        action.mirror = "NEVER" if offered_move(clip) is move else "ALWAYS"
    set_windows(action, propose_as_trimmed(rig, action).windows)
