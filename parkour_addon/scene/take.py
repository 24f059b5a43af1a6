"""A recorded run."""

from dataclasses import dataclass, replace

from ..core.character.frame import Frame
from ..core.character.inputs import STEP, Inputs
from ..core.geometry import heading, shortest_turn, yaw_of

TAKE_VERSION = 1


@dataclass(frozen=True, repr=False)
class Take:
    """Its frames are what is replayed and baked, so it outlives any retuning of the character."""

    inputs: tuple[Inputs, ...]
    frames: tuple[Frame, ...]  # the start, then one for each input; in Blender units
    leg_length: float  # of the character that made it, in Blender units
    step: float = STEP  # seconds from one frame to the next
    version: int = TAKE_VERSION

    def __repr__(self) -> str:
        return f"<Take of {self.duration:.2f} s>"

    @property
    def duration(self) -> float:
        return (len(self.frames) - 1) * self.step

    def frame_at(self, time: float) -> Frame:
        """The place and pose at any time; the rest is that of the step before."""
        index, fraction = divmod(max(time, 0.0) / self.step + 1e-6, 1.0)
        if index >= len(self.frames) - 1:
            return self.frames[-1]
        before, after = self.frames[int(index)], self.frames[int(index) + 1]
        if fraction < 1e-5 or "respawn" in after.events:
            return before
        yaw = yaw_of(before.facing)
        return replace(
            before,
            position=before.position.lerp(after.position, fraction),
            facing=heading(yaw + shortest_turn(yaw, yaw_of(after.facing)) * fraction).xy,
            pose=before.pose.mixed(after.pose, fraction),
        )
