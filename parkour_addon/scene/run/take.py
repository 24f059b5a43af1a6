"""A recorded run."""

import math
from dataclasses import dataclass, field, replace

from mathutils import Quaternion

from ...core.errors import ParkourError
from ...core.geometry import heading, lerp, shortest_turn, yaw_of
from ...core.sim.frame import Frame, Swing, View
from ...core.sim.inputs import STEP, Inputs

TAKE_VERSION = 1
_ROUNDING = 1e-6  # steps: a time that falls on a step gives exactly that step's frame
_SAME_LEGS = 0.01  # the share by which a character may differ from the one that made the take


@dataclass(frozen=True, repr=False)
class Take:
    """Its frames are what is replayed and baked, so it outlives any retuning of the character."""

    inputs: tuple[Inputs, ...]
    frames: tuple[Frame, ...]  # the start, then one for each input; in Blender units
    leg_length: float  # of the character that made it, in Blender units
    step: float = STEP  # seconds from one frame to the next
    version: int = TAKE_VERSION
    # In words, where a directed run had to depart from its notes. They are not stored with it.
    notices: tuple[str, ...] = field(default=(), compare=False)

    def __repr__(self) -> str:
        return f"<Take of {self.duration:.2f} s>"

    @property
    def duration(self) -> float:
        return (len(self.frames) - 1) * self.step

    def frame_at(self, time: float) -> Frame:
        """The place, pose, view and swings at any time; the rest is that of the step before."""
        index, fraction = divmod(max(time, 0.0) / self.step + _ROUNDING, 1.0)
        if index >= len(self.frames) - 1:
            return self.frames[-1]
        before, after = self.frames[int(index)], self.frames[int(index) + 1]
        if fraction < 10 * _ROUNDING or "respawn" in after.events:
            return before
        yaw = yaw_of(before.facing)
        return replace(
            before,
            position=before.position.lerp(after.position, fraction),
            facing=heading(yaw + shortest_turn(yaw, yaw_of(after.facing)) * fraction).xy,
            pose=before.pose.mixed(after.pose, fraction),
            view=_view_between(before.view, after.view, fraction),
            swings=_swings_between(before.swings, after.swings, fraction),
        )

    def moves(self) -> list[tuple[float, str]]:
        """When each action or free jump starts, in seconds, and its name."""
        moves = []
        for index, frame in enumerate(self.frames):
            if frame.action is not None and f"enter:{frame.action}" in frame.events:
                moves.append((index * self.step, frame.action))
            elif frame.action is None and "jump" in frame.events:
                moves.append((index * self.step, "Jump"))
        return moves


def _view_between(before: View, after: View, fraction: float) -> View:
    if before.mode != after.mode:
        return before
    return before._replace(
        focus=before.focus.lerp(after.focus, fraction),
        rotation=before.rotation.slerp(after.rotation, fraction),
        distance=lerp(before.distance, after.distance, fraction),
    )


def _swings_between(
    before: tuple[Swing, ...], after: tuple[Swing, ...], fraction: float
) -> tuple[Swing, ...]:
    """A rope that one of the two lacks is at rest there."""
    firsts, lasts = ({each.rail: each for each in swings} for swings in (before, after))
    between = []
    for rail, either in (firsts | lasts).items():
        still = either._replace(rotation=Quaternion())
        first, last = firsts.get(rail, still), lasts.get(rail, still)
        rotation = first.rotation.slerp(last.rotation, fraction)
        between.append(Swing(rail, first.anchor.lerp(last.anchor, fraction), rotation))
    return tuple(between)


def require_known_version(version: int) -> None:
    if version > TAKE_VERSION:
        raise ParkourError(
            f"The take has format version {version}, and this release reads {TAKE_VERSION}, so it "
            "is left as it is. Update the add-on."
        )


def require_take(take: object) -> None:
    if not isinstance(take, Take):
        raise ParkourError(f"{take!r} is not a take. Pass the result of Simulation.take().")
    require_known_version(take.version)
    if len(take.frames) < 2:
        raise ParkourError("The take is empty. Play for a moment, or call step(), first.")


def require_fit(take: Take, rig_name: str, leg_length: float) -> None:
    if not math.isclose(take.leg_length, leg_length, rel_tol=_SAME_LEGS):
        raise ParkourError(
            f"The take was made with legs {take.leg_length:.3g} long, and those of {rig_name} are "
            f"{leg_length:.3g}. Scale the character back, or solve the take again."
        )
