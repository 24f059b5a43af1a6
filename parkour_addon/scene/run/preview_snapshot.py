"""Borrows a rig and a timeline, and gives them back.

Every edit made during a preview leaves an undo step, or an autosave, with the preview's pose in
it. So the way back is kept on the borrowed data itself, and returns with it.
"""

from typing import Any

import bpy

from ..data.rollback import all_or_nothing
from ..rig.snapshot import RigSnapshot

_RECORD = "parkour_preview"
# The ends push each other along, and can be set freely only while the range is in use.
_TIMELINE = (
    "frame_preview_start",
    "frame_preview_end",
    "frame_current",
    "frame_subframe",
    "use_preview_range",
)


def _is_lent(block: Any) -> bool:
    return _RECORD in block


def borrow_rig(rig: bpy.types.Object) -> None:
    if not _is_lent(rig):
        with all_or_nothing() as undo:
            snapshot = RigSnapshot(rig)
            undo.callback(snapshot.restore)
            rig[_RECORD] = snapshot.as_record()


def give_rig_back(rig: bpy.types.Object) -> None:
    if _is_lent(rig):
        snapshot = RigSnapshot.from_record(rig, rig[_RECORD])
        del rig[_RECORD]
        snapshot.restore()


def borrow_timeline(scene: bpy.types.Scene, first: int, last: int) -> None:
    """Uses the preview range, so the scene's own range is never touched."""
    if not _is_lent(scene):
        scene[_RECORD] = {name: getattr(scene, name) for name in _TIMELINE}
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = first, last


def give_everything_back() -> None:
    for rig in bpy.data.objects:
        if rig.library is None:
            give_rig_back(rig)
    for scene in bpy.data.scenes:
        if scene.library is None and scene.get(_RECORD) is not None:
            record = scene[_RECORD].to_dict()
            del scene[_RECORD]
            scene.use_preview_range = True
            for name in _TIMELINE:
                setattr(scene, name, record[name])
