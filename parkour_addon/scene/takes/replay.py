"""Shows a take on its character, with no keys. It needs no window, so tests drive it."""

import bpy

from ...core.geometry import clamp
from ...core.sim.frame import Frame
from ..data.access import current_scene, frame_or_start
from ..data.jobs import Job
from ..data.units import frames_per_second
from ..level.collision_rules import CollisionRules
from ..level.timeline import HeldFrame, set_frame
from ..rig.characters import has_company
from ..rig.pose_writer import BoneSolver, PoseWriter
from ..rig.snapshot import RigSnapshot
from ..run.ropes import RopeWriter
from ..run.take import Take
from .bake import fitted_rest_pose

_SAME_TIME = 1e-6  # seconds: skipping passes over the move that it is paused on


class Replay(Job):
    """`close` puts the rig, the ropes and the frame back."""

    refusal = "Leave the replay first"

    def __init__(self, rig: bpy.types.Object, take: Take, start_frame: int | None = None) -> None:
        self.take, self.time, self.is_paused = take, 0.0, False
        self.rig, self.scene = rig, current_scene()
        self._start = frame_or_start(self.scene, start_frame)
        with self.starting() as way_out:
            self._writer = PoseWriter(rig, BoneSolver(rig, fitted_rest_pose(rig, take)))
            is_animated = _has_platforms(self.scene) or has_company(rig, self.scene)
            self._users_frame = HeldFrame(self.scene) if is_animated else None
            self._snapshot = RigSnapshot(rig)
            way_out.callback(self._snapshot.restore)
            self._ropes = RopeWriter(self.scene)
            way_out.callback(self._ropes.restore)
            if self._users_frame:
                way_out.callback(self._users_frame.restore)

    def advance(self, seconds: float) -> None:
        """At its end, it starts again."""
        if not self.is_paused:
            self.time = (self.time + seconds) % self.take.duration

    def step(self, steps: int) -> None:
        self._pause_at((round(self.time / self.take.step) + steps) * self.take.step)

    def skip(self, direction: int) -> None:
        """To the start of the next move (1) or the one before (-1), else to that end."""
        starts = (time for time, _ in self.take.moves())
        ahead = [time for time in starts if (time - self.time) * direction > _SAME_TIME]
        if direction > 0:
            self._pause_at(min(ahead, default=self.take.duration))
        else:
            self._pause_at(max(ahead, default=0.0))

    def show(self) -> Frame:
        frame = self.take.frame_at(self.time)
        if self.is_open:
            self._snapshot.hold_new_action()
            self._writer.write(frame)
            if self._users_frame:
                set_frame(self.scene, self._start + self.time * frames_per_second(self.scene))
            self._ropes.write(frame.swings)
        return frame

    def before_saving(self) -> None:
        self.close()

    def _pause_at(self, time: float) -> None:
        self.time, self.is_paused = clamp(time, 0.0, self.take.duration), True


def _has_platforms(scene: bpy.types.Scene) -> bool:
    solids = (each for each in scene.objects if each.type not in ("ARMATURE", "CAMERA", "LIGHT"))
    return any(t.moves and t.collides for t in map(CollisionRules(scene).own_traits, solids))
