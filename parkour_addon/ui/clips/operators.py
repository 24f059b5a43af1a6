"""Importing, using and measuring clips, and turning built-in ones into Actions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Context, Event, Object, OperatorFileListElement

from ...core.errors import ParkourError
from ...core.rigging.slots import Verdict
from ...scene.actions.contacts import detect_contacts
from ...scene.characters.clip_review import import_with_progress, review_clips
from ...scene.clips.importing import action_from_built_in, make_editable
from ...scene.clips.properties import GAITS, character_clips, clip_properties, offered_slot
from ...scene.clips.reading import describe, reader_for
from ...scene.clips.sampling import put_on_the_timeline
from ...scene.clips.sources import IMPORTERS
from ...scene.clips.using import replace_clips
from ...scene.data.guards import own_rows_only, require_changeable
from ...scene.data.jobs import running_jobs
from ...scene.data.lists import nearest_index
from ...scene.data.properties import object_properties
from ..common import props
from ..common.access import window_manager
from ..common.active import active_slot
from ..common.jobs import pointer_progress
from ..common.operators import Result, editable_action
from ..common.panels import counted
from ..rig.operators import RigOperator

# Blender reads a menu's texts after the function that made them has returned.
_action_items: list[tuple[str, str, str]] = []


class ImportOperator(RigOperator):
    bl_options = {"UNDO"}

    def bring_in(self, rig: Object, sources: list[Any], use: bool) -> None:
        with pointer_progress() as show:
            clips = import_with_progress(rig, sources, use, show)
        known = sum(offered_slot(clip) is not None for clip in clips)
        text = f"Imported {counted(len(clips), 'clip')}, and found a move for {known}"
        self.warn(clips.notices)
        changed = f". {counted(len(clips.changed), 'move')} changed"
        self.report({"INFO"}, text + changed * use)


class PARKOUR_OT_import_clips(ImportOperator):
    """Retarget FBX, glTF or BVH animation onto the character, and find the move for each clip"""

    bl_label = "Import Clips"

    directory: str = props.text("Folder", "", subtype="DIR_PATH", options={"HIDDEN"})
    files: Any = props.rows("", "", type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})
    filter_glob: str = props.file_filter(";".join(f"*{suffix}" for suffix in IMPORTERS))
    use: bool = props.switch("Use at Once", "Play the new clips in the moves that they match")

    def invoke(self, context: Context, event: Event) -> Result:
        window_manager().fileselect_add(self)
        return {"RUNNING_MODAL"}

    def change(self, rig: Object) -> None:
        """With no file chosen, it takes the whole folder."""
        folder = Path(bpy.path.abspath(self.directory))
        paths = [folder / file.name for file in self.files if file.name]
        if not paths and self.directory:
            paths = sorted(path for path in folder.glob("*") if path.suffix.lower() in IMPORTERS)
        if not paths:
            raise ParkourError("No clip was chosen. Select one or more FBX, glTF or BVH files.")
        self.bring_in(rig, paths, self.use)


def _actions_in_file(_operator: object, _context: Context | None) -> list[tuple[str, str, str]]:
    _action_items[:] = [(each.name_full, each.name_full, "") for each in bpy.data.actions]
    return _action_items


class PARKOUR_OT_import_action(ImportOperator):
    """Retarget a copy of an Action in this file onto the character, and find its move"""

    bl_label = "Import Action"
    bl_property = "action"

    action: str = props.choice("Action", "The clip to copy", items=_actions_in_file)

    def invoke(self, context: Context, event: Event) -> Result:
        window_manager().invoke_search_popup(self)
        return {"INTERFACE"}

    def change(self, rig: Object) -> None:
        chosen = [each for each in bpy.data.actions if each.name_full == self.action]
        if not chosen:
            raise ParkourError("This file has no Action to copy. Use Import Clips.")
        self.bring_in(rig, chosen, use=False)


class ClipUser(RigOperator):
    def use(
        self, rig: Object, clips: list[Action] | None = None, without: Sequence[Action] = ()
    ) -> None:
        with pointer_progress() as show:
            review = review_clips(rig, clips, show, without)
        self.warn(f"{each.name}: {' '.join(said)}" for each, said in review.failures.items())
        if changed := replace_clips(rig, review.replacements):
            self.report({"INFO"}, f"Now playing your clips: {', '.join(changed)}")
        elif not review.failures:
            self.report({"WARNING"}, "Nothing changed: no move is left that these clips match")


class PARKOUR_OT_use_clips(ClipUser):
    """Play the character's clips in place of the built-in ones, if they work on a test obstacle"""

    bl_label = "Use Clips"
    bl_options = {"UNDO"}

    only_active: bool = props.switch(
        "Only Active",
        "Use the selected clip, in place of whichever plays its move now",
        options={"SKIP_SAVE"},
    )

    def change(self, rig: Object) -> None:
        clip = character_clips(rig).active()
        if self.only_active and (clip is None or offered_slot(clip) is None):
            raise ParkourError("Select a clip, and choose its Move first.")
        self.use(rig, [clip] if self.only_active and clip else None)


class PARKOUR_OT_measure_clip(RigOperator):
    """Find the selected clip's contacts, height and speed again, after editing its keys or Move"""

    bl_label = "Measure Again"
    bl_options = {"UNDO", "INTERNAL"}

    def change(self, rig: Object) -> None:
        if (clip := character_clips(rig).active()) is None:
            raise ParkourError("Select a clip first.")
        require_changeable(clip_properties(clip))
        reader_for(rig).whole(clip)  # a clip that cannot be read keeps its contacts
        clip_properties(clip).plants.clear()
        reader, slot = reader_for(rig), offered_slot(clip)
        if slot and slot.has_stride:
            reader.measured_gait(clip, slot)  # which says why it has no stride
        describe(reader, clip, Verdict(slot, clip_properties(clip).why) if slot else None)


class PARKOUR_OT_unlist_clip(RigOperator):
    """Take the selected clip off the list. Its Action stays in the file, and in any move"""

    bl_label = "Remove from List"
    bl_options = {"UNDO", "INTERNAL"}

    def change(self, rig: Object) -> None:
        clips = character_clips(rig)
        if clips.active_index >= len(clips.library):
            raise ParkourError("Select a clip first.")
        require_changeable(clips)
        with own_rows_only(rig):
            clips.library.remove(clips.active_index)
        clips.active_index = nearest_index(clips.library, clips.active_index)


class PARKOUR_OT_detect_contacts(RigOperator):
    """Replace the match windows with those found in the action's clips, as they are trimmed"""

    bl_label = "Detect Contacts"
    needs = [editable_action]

    def change(self, rig: Object) -> None:
        first, height = detect_contacts(rig, active_slot(object_properties(rig)).action)
        text = f"The {first.limb.replace('_', ' ')} arrives at {first.end:.2f}"
        made_for = f", and the clip was made for {height:.2f} m" if height else ""
        self.report({"INFO"}, text + made_for)


class PARKOUR_OT_clip_to_action(RigOperator):
    """Turn the built-in clips of this move into Actions, which you can edit and it then plays"""

    bl_label = "Edit as Action"
    bl_options = {"UNDO"}

    gait: str = props.text(
        "Gait",
        'A gait such as "walk"; empty means the selected action',
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def change(self, rig: Object) -> None:
        if self.gait:
            if (gait := GAITS.get(self.gait.lower())) is None:
                known = ", ".join(GAITS)
                raise ParkourError(f"There is no gait called '{self.gait}'. Choose from: {known}.")
            require_changeable(character_clips(rig))
            made = [action_from_built_in(rig, gait.built_in)]
            character_clips(rig).set_gait(gait, made[0])
        else:
            row = active_slot(object_properties(rig))
            if row is None or row.action is None:
                raise ParkourError("Select an action first.")
            if row.action.library is None:  # a linked one is copied
                require_changeable(row.action)
            made = make_editable(rig, row)
        names = ", ".join(action.name for action in made)
        how = "Choose it in the Action Editor" if self.gait else "Press Edit Keys"
        self.report({"INFO"}, f"Made {names}. {how} to change it")


class PARKOUR_OT_edit_clip_keys(RigOperator):
    """Make this clip the character's Action, to play it or to change its keys"""

    bl_label = "Edit Keys"
    bl_options = {"UNDO", "INTERNAL"}

    action: str = props.text("Action", "The clip's full name")

    def change(self, rig: Object) -> None:
        clip = clip_named(self.action)
        running_jobs.end_preview()
        put_on_the_timeline(rig, clip)


def clip_named(name: str) -> Action:
    clip = next((each for each in bpy.data.actions if each.name_full == name), None)
    if clip is None:
        raise ParkourError(f'This file has no Action "{name}". Select a clip first.')
    return clip
