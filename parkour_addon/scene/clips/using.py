"""Works out which of a character's clips would play each move, and puts them in place."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy

from ...core.animation.clip import Clip
from ...core.animation.windows import Window
from ...core.moves import MOVES
from ...core.rigging.clip_names import plainness
from ...core.rigging.recognition import is_crouched
from ...core.rigging.slots import ClipSlot, Trim, named_slot
from ..data.fields import is_newer, label_for
from ..data.parkour_action import ParkourAction
from ..data.properties import listed_actions, object_properties
from ..data.rollback import all_or_nothing, remember
from .properties import GAITS, character_clips, clip_properties, offered_slot
from .reading import ClipReader, set_windows, wanted_slot


class Opening(NamedTuple):
    """A gait or an action that clips could take over."""

    slot: ClipSlot
    row: Any  # of the character's actions; None for a gait
    clips: list[bpy.types.Action]  # those that serve it, the best first

    @property
    def name(self) -> str:
        return label_for(self.slot.id) if self.row is None else str(self.row.action.name)


class Assignment(NamedTuple):
    """What one action will play."""

    parts: list[tuple[bpy.types.Action, Trim]]
    played: Clip
    windows: tuple[Window, ...]
    mirror: str | None  # None keeps the action's own rule


class Replacement(NamedTuple):
    opening: Opening
    clip: bpy.types.Action
    assignment: Assignment | None  # None for a gait


def openings(
    rig: bpy.types.Object, clips: Sequence[bpy.types.Action], replaces_own: bool
) -> Iterator[Opening]:
    """Unless it `replaces_own`, only built-in clips give way."""
    stored = character_clips(rig)
    for gait in GAITS.values():
        fitting, current = _ranked(clips, gait), stored.gait(gait)
        if current is None:
            further = (each for each in GAITS.values() if each.extends == gait.id)
            fitting += [clip for each in further for clip in _ranked(clips, each)]
        if fitting and fitting[0] != current and (replaces_own or current is None):
            yield Opening(gait, None, fitting)
    for row in object_properties(rig).actions:
        action = row.action
        if action is None or is_newer(action) or (slot := wanted_slot(action)) is None:
            continue
        fitting, playing = _ranked(clips, slot), played_clips(action)
        if fitting and fitting[0] not in playing and (replaces_own or not playing):
            yield Opening(slot, row, fitting)


def assignment_of(
    reader: ClipReader, slot: ClipSlot, clip: bpy.types.Action, library: Sequence[bpy.types.Action]
) -> Assignment:
    """A clip that ends in a crouch is followed by the slot's recovery, if `library` has one."""
    rises = _ranked(library, slot.recovery)[:1] if slot.recovery else []
    reader = reader.studying([clip])
    track = reader.track(clip)
    parts = [(clip, slot.trim(track))]
    if slot.recovery and is_crouched(track, track.last):
        parts += [(rise, slot.recovery.trim(reader.track(rise))) for rise in rises]
    played = reader.sequence([reader.for_a_move(part).trimmed(*trim) for part, trim in parts], slot)
    mirror = "ALWAYS" if clip_properties(clip).move == slot.opposite else "NEVER"
    windows = slot.windows(reader.track(played))
    return Assignment(parts, reader.fitted(played), windows, mirror if slot.opposite else None)


def replace_clips(rig: bpy.types.Object, replacements: Sequence[Replacement]) -> list[str]:
    """Returns the names of the moves that changed. After an error, none has."""
    stored = character_clips(rig)
    with all_or_nothing() as undo:
        for (slot, row, _), clip, assignment in replacements:
            if assignment is None:
                remember(stored, undo, slot.id.lower(), "format_version")
                stored.set_gait(slot, clip)
                continue
            shared = row.action
            if own_action(rig, row) != shared:
                undo.callback(bpy.data.node_groups.remove, row.action)
                undo.callback(setattr, row, "action", shared)
            remember(row.action, undo, "clips", "windows", "mirror")
            _apply(row.action, assignment)
        return [each.opening.name for each in replacements]


def played_clips(action: ParkourAction) -> list[bpy.types.Action]:
    return [entry.action for entry in action.clips if entry.source == "ACTION" and entry.action]


def is_in_use(rig: bpy.types.Object, clip: bpy.types.Action) -> bool:
    actions = listed_actions(rig)
    gaits = map(character_clips(rig).gait, GAITS.values())
    return clip in gaits or any(clip in played_clips(action) for action in actions)


def own_action(rig: bpy.types.Object, row: Any) -> ParkourAction:
    """The row's action, copied first if it is shared: an Action fits only one armature."""
    others = (each for each in bpy.data.objects if each.type == "ARMATURE" and each != rig)
    shared = any(row.action in listed_actions(each) for each in others)
    if shared or row.action.library is not None:
        row.action = row.action.copy()
    return row.action  # type: ignore[no-any-return]


def _ranked(clips: Sequence[bpy.types.Action], slot: ClipSlot) -> list[bpy.types.Action]:
    """The clips that serve the slot, the best first. Of equally good ones, the newest is first.

    Braced clips are preferred: they adapt to a free hang better than free ones to a wall.
    """

    def merit(clip: bpy.types.Action) -> tuple[bool, bool, bool, int]:
        stored = clip_properties(clip)
        is_named = slot.accepts(named_slot(clip.name, MOVES.clip_slots))
        return not stored.hangs_free, stored.move == slot.id, is_named, plainness(clip.name)

    fitting = [clip for clip in reversed(clips) if slot.accepts(offered_slot(clip))]
    return sorted(fitting, key=merit, reverse=True)


def _apply(action: ParkourAction, assignment: Assignment) -> None:
    action.clips.clear()
    for part, trim in assignment.parts:
        entry = action.clips.add()
        entry.source, entry.action = "ACTION", part
        entry.trim_start, entry.trim_end = trim
    action.mirror = assignment.mirror or action.mirror
    set_windows(action, assignment.windows)
