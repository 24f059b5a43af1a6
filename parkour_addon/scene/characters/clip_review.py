"""Tries a character's clips in the moves that they are offered for, and uses those that work."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import bpy

from ...core.analysis.preview.trial import try_replacement
from ...core.errors import ParkourError, log
from ...core.sim.actions import Mirror, Variant
from ...core.sim.context import Character
from ..clips.importing import ClipSource, importing
from ..clips.properties import character_clips, clip_properties, offered_slot
from ..clips.reading import ClipReader, reader_for
from ..clips.using import Opening, Replacement, assignment_of, is_in_use, openings, replace_clips
from ..data.access import current_scene
from ..data.guards import require_changeable
from ..data.jobs import running_jobs
from ..data.properties import object_properties
from .compiling import compile_character

Progress = Callable[[float], None]


@dataclass
class Review:
    """What using the clips would change. Making one changes nothing."""

    rig: bpy.types.Object
    clips: Sequence[bpy.types.Action]
    replacements: list[Replacement] = field(default_factory=list)
    failures: dict[bpy.types.Action, list[str]] = field(default_factory=dict)

    def moves_of(self, clip: bpy.types.Action) -> list[str]:
        """The names of the gaits and actions in which it would play."""
        return [
            each.opening.name
            for each in self.replacements
            if clip == each.clip or (each.assignment and clip in dict(each.assignment.parts))
        ]

    def reason_for(self, clip: bpy.types.Action) -> str:
        """Why it is offered for its move or for none, and then what keeps it from playing."""
        slot, said = offered_slot(clip), [clip_properties(clip).why]
        said += self.failures.get(clip, [])
        if slot and not (self.moves_of(clip) or clip in self.failures):
            is_playing = is_in_use(self.rig, clip)
            said.append(
                "It is in use." if is_playing else "Another clip is preferred, or no move needs it."
            )
        return " ".join(filter(None, said))

    @property
    def notices(self) -> list[str]:
        """One for each clip that would not play, or would not play all of its moves."""
        left = (clip for clip in self.clips if clip in self.failures or not self.moves_of(clip))
        return [f"{clip.name}: {self.reason_for(clip)}" for clip in left]


class ImportedClips(list[bpy.types.Action]):
    """The new Actions. With `use`, `changed` names the moves that now play them."""

    changed: Sequence[str] = ()
    notices: Sequence[str] = ()  # why each of the others was left


def import_clips(
    rig: bpy.types.Object, paths: ClipSource | Iterable[ClipSource], use: bool = False
) -> ImportedClips:
    """Retargets FBX, glTF and BVH files, or Actions in this file, and returns the new Actions.

    With `use`, those that are surely a move, and work on its fixture, play in place of the
    built-in clips. The list's `notices` say why each of the rest does not, and are logged.
    """
    clips = import_with_progress(rig, paths, use, lambda _share: None)
    for notice in clips.notices:
        log.warning(notice)
    return clips


def import_with_progress(
    rig: bpy.types.Object, paths: ClipSource | Iterable[ClipSource], use: bool, show: Progress
) -> ImportedClips:
    """After an error, nothing has been imported."""
    reading = 0.6 if use else 1.0
    with importing(rig, paths, lambda share: show(share * reading)) as actions:
        clips = ImportedClips(actions)
        if use:
            review = review_clips(rig, actions, lambda done: show(reading + done * (1 - reading)))
            clips.notices, clips.changed = review.notices, replace_clips(rig, review.replacements)
    return clips


def review_clips(
    rig: bpy.types.Object,
    clips: Sequence[bpy.types.Action] | None = None,
    show: Progress = lambda _share: None,
    without: Sequence[bpy.types.Action] = (),
) -> Review:
    """Without `clips`, all of the character's are offered, and only built-in clips give way."""
    stored = character_clips(rig)
    require_changeable(stored, object_properties(rig))
    running_jobs.end_preview()
    review = Review(rig, stored.actions() if clips is None else clips)
    offered = [clip for clip in review.clips if clip not in without]
    wanted = list(openings(rig, offered, replaces_own=clips is not None))
    if not wanted:
        return review
    library = [clip for clip in (*stored.actions(), *offered) if clip not in without]
    character, reader = compile_character(rig, current_scene()).character, reader_for(rig)
    for index, opening in enumerate(wanted):
        show(index / len(wanted))
        for clip in opening.clips:
            try:
                review.replacements.append(_tried(character, reader, opening, clip, library))
                break
            except ParkourError as error:
                review.failures.setdefault(clip, []).append(f"It fails as {opening.name}. {error}")
    return review


def _tried(
    character: Character,
    reader: ClipReader,
    opening: Opening,
    clip: bpy.types.Action,
    library: Sequence[bpy.types.Action],
) -> Replacement:
    if opening.row is None:
        reader.as_gait(clip, opening.slot)
        return Replacement(opening, clip, None)
    assignment, size = assignment_of(reader, opening.slot, clip, library), character.settings.size
    current = next(each for each in character.actions if each.name == opening.name)
    replacement = replace(
        current,
        has_clip=True,
        variants=(Variant(0.0, assignment.played, None),),
        windows=tuple(each._replace(offset=each.offset * size) for each in assignment.windows),
        mirror=Mirror[assignment.mirror] if assignment.mirror else current.mirror,
    )
    try_replacement(character, current, replacement)
    return Replacement(opening, clip, assignment)
