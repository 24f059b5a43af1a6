"""Preview Action: one action on the timeline, to scrub while it is edited.

The preview itself is `scene.run.preview`. Start here with `driver`, which keeps it up to date.
`report` words what it found, and `drawing` and `card` show that in the viewport.
"""

from ...scene.run.preview_snapshot import restore_snapshots
from ..common.hooks import Hooks
from . import driver, gizmos, options


def register(hooks: Hooks) -> None:
    hooks.settings("parkour_preview", "Parkour Preview", options.ParkourPreviewOptions)
    hooks.classes(driver, gizmos)
    hooks.handler(driver.show_frame, "frame_change_pre")
    # An undo step or an autosave may date from the middle of a preview.
    hooks.handler(restore_snapshots, "load_post", "undo_post", "redo_post")
