"""Puts a character's clips in the place of the built-in ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy

from ...core.animation.plants import hanging_ends, is_braced
from ...core.animation.windows import Window
from ...core.moves import MOVES
from ...core.rigging.recognition import is_crouched
from ...core.rigging.slots import ClipSlot, Trim, named_slot, plainness
from ..data.fields import is_newer, label_for
from ..data.guards import require_changeable
from ..data.parkour_action import ParkourAction
from ..data.properties import object_properties
from ..data.rollback import all_or_nothing, remember
from .properties import GAITS, character_clips, clip_properties, offered_slot
from .reading import ClipReader, reader_for, set_windows, wanted_slot


class _Assignment(NamedTuple):
    """What one action will play."""

    parts: list[tuple[bpy.types.Action, Trim]]
    windows: tuple[Window, ...]
    mirror: str | None  # None keeps the action's own rule


def use_clips(rig: bpy.types.Object, clips: Sequence[bpy.types.Action] | None = None) -> list[str]:
    """Returns the names of the moves that changed. After an error, none has.

    Without `clips`, all of the character's are offered, and only built-in clips give way.
    """
    stored, reader = character_clips(rig), reader_for(rig)
    require_changeable(stored, object_properties(rig))
    offered = stored.actions() if clips is None else clips
    gaits, assignments = {}, []
    for gait in GAITS.values():
        clip, current = _best(reader, offered, gait), stored.gait(gait)
        if clip is None and current is None:
            further = (each for each in GAITS.values() if each.extends == gait.id)
            clip = next((_best(reader, offered, each) for each in further), None)
        if clip and clip != current and (clips is not None or current is None):
            gaits[gait] = clip
    for row in object_properties(rig).actions:
        action = row.action
        if action is None or is_newer(action) or (slot := wanted_slot(action)) is None:
            continue
        clip, playing = _best(reader, offered, slot), played_clips(action)
        if clip and clip not in playing and (clips is not None or not playing):
            assignments.append(
                (row, _assignment(reader, slot, clip, [*stored.actions(), *offered]))
            )

    with all_or_nothing() as undo:
        remember(stored, undo, *(gait.id.lower() for gait in gaits), "format_version")
        for gait, clip in gaits.items():
            stored.set_gait(gait, clip)
        for row, assignment in assignments:
            shared = row.action
            if own_action(rig, row) != shared:
                undo.callback(bpy.data.node_groups.remove, row.action)
                undo.callback(setattr, row, "action", shared)
            remember(row.action, undo, "clips", "windows", "mirror")
            _apply(row.action, assignment)
        return [
            *(label_for(gait.id) for gait in gaits),
            *(row.action.name for row, _ in assignments),
        ]


def played_clips(action: ParkourAction) -> list[bpy.types.Action]:
    return [entry.action for entry in action.clips if entry.source == "ACTION" and entry.action]


def is_in_use(rig: bpy.types.Object, clip: bpy.types.Action) -> bool:
    actions = (row.action for row in object_properties(rig).actions if row.action)
    gaits = map(character_clips(rig).gait, GAITS.values())
    return clip in gaits or any(clip in played_clips(action) for action in actions)


def own_action(rig: bpy.types.Object, row: Any) -> ParkourAction:
    """The row's action, copied first if it is shared: an Action fits only one armature."""
    others = (each for each in bpy.data.objects if each.type == "ARMATURE" and each != rig)
    shared = any(s.action == row.action for each in others for s in object_properties(each).actions)
    if shared or row.action.library is not None:
        row.action = row.action.copy()
    return row.action  # type: ignore[no-any-return]


def _best(
    reader: ClipReader, clips: Sequence[bpy.types.Action], slot: ClipSlot
) -> bpy.types.Action | None:
    """The clip that serves the slot best. Of equally good ones, the newest."""

    def merit(clip: bpy.types.Action) -> tuple[bool, bool, bool, int]:
        is_named = slot.accepts(named_slot(clip.name, MOVES.clip_slots))
        is_unmirrored = clip_properties(clip).move == slot.id
        return _is_braced(reader, clip), is_unmirrored, is_named, plainness(clip.name)

    fitting = [clip for clip in reversed(clips) if slot.accepts(offered_slot(clip))]
    return max(fitting, key=merit) if len(fitting) > 1 else next(iter(fitting), None)


def _is_braced(reader: ClipReader, clip: bpy.types.Action) -> bool:
    """Braced clips are preferred: they adapt to a free hang better than free ones to a wall."""
    track = reader.track(clip)
    return all(is_braced(track, end) for end in hanging_ends(track))


def _assignment(
    reader: ClipReader, slot: ClipSlot, clip: bpy.types.Action, library: Sequence[bpy.types.Action]
) -> _Assignment:
    """A clip that ends in a crouch is followed by the slot's recovery, if `library` has one."""
    track = reader.track(clip)
    parts = [(clip, slot.trim(track))]
    recovery = slot.recovery if is_crouched(track, track.last) else None
    if recovery and (rise := _best(reader, library, recovery)):
        parts.append((rise, recovery.trim(reader.track(rise))))
    played = reader.sequence([reader.for_a_move(part).trimmed(*trim) for part, trim in parts], slot)
    mirror = "ALWAYS" if clip_properties(clip).move == slot.opposite else "NEVER"
    return _Assignment(parts, slot.windows(reader.track(played)), mirror if slot.opposite else None)


def _apply(action: ParkourAction, assignment: _Assignment) -> None:
    action.clips.clear()
    for part, trim in assignment.parts:
        entry = action.clips.add()
        entry.source, entry.action = "ACTION", part
        entry.trim_start, entry.trim_end = trim
    action.mirror = assignment.mirror or action.mirror
    set_windows(action, assignment.windows)
