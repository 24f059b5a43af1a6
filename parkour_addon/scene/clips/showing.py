"""Shows a clip on its character where that stands, with no keys. It needs no window."""

import bpy

from ..data.jobs import Job
from ..rig.characters import take_over
from ..rig.pose_writer import BoneSolver, PoseWriter
from ..rig.snapshot import RigSnapshot
from .importing import frame_of
from .reading import reader_for

_PAUSE = 0.4  # seconds on the last pose, so that the end of a move can be seen


class ClipShowing(Job):
    """`close` puts the rig back."""

    refusal = "Leave the clip's preview first"

    def __init__(self, rig: bpy.types.Object, action: bpy.types.Action) -> None:
        take_over(rig)
        reader = reader_for(rig)
        self._rest, self._clip = reader.rest, reader.whole(action)
        with self.starting() as way_out:
            self._writer = PoseWriter(rig, BoneSolver(rig, self._rest))
            way_out.callback(RigSnapshot(rig).restore)

    def show(self, seconds: float) -> None:
        """At its end, it starts again."""
        pose, rest = self._clip.sample(seconds % (self._clip.duration + _PAUSE)), self._rest
        self._writer.write(frame_of(pose, rest, rest.position, rest.yaw))

    def before_saving(self) -> None:
        self.close()
