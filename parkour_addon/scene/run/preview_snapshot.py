"""Snapshots of the rig and the timeline that a preview changes.

Every edit made during a preview leaves an undo step, or an autosave, with the preview's pose in
it. So each snapshot is stored on the data that it describes, and comes back with that data.
"""

from typing import Any

import bpy

from ..data.rollback import all_or_nothing
from ..rig.snapshot import RigSnapshot

_RECORD = "parkour_preview"
# In the order of restoring. Setting one end of the range can move the other, and Blender lets
# them be set freely only while the range is in use.
_TIMELINE = (
    "frame_preview_start",
    "frame_preview_end",
    "frame_current",
    "frame_subframe",
    "use_preview_range",
)


def _has_snapshot(block: Any) -> bool:
    return _RECORD in block


def snapshot_rig(rig: bpy.types.Object) -> None:
    if not _has_snapshot(rig):
        with all_or_nothing() as undo:
            snapshot = RigSnapshot(rig)
            undo.callback(snapshot.restore)
            rig[_RECORD] = snapshot.as_record()


def restore_rig(rig: bpy.types.Object) -> None:
    if _has_snapshot(rig):
        snapshot = RigSnapshot.from_record(rig, rig[_RECORD])
        del rig[_RECORD]
        snapshot.restore()


def snapshot_timeline(scene: bpy.types.Scene, first: int, last: int) -> None:
    """Also sets the preview range to these frames. The scene's own range is never touched."""
    if not _has_snapshot(scene):
        scene[_RECORD] = {name: getattr(scene, name) for name in _TIMELINE}
    scene.use_preview_range = True
    scene.frame_preview_start, scene.frame_preview_end = first, last


def restore_snapshots(*_: object) -> None:
    for rig in bpy.data.objects:
        if rig.library is None:
            restore_rig(rig)
    for scene in bpy.data.scenes:
        if scene.library is None and scene.get(_RECORD) is not None:
            record = scene[_RECORD].to_dict()
            del scene[_RECORD]
            scene.use_preview_range = True
            for name in _TIMELINE:
                setattr(scene, name, record[name])
