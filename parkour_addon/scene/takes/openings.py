"""The beginning of a take, for Play to take over from."""

from typing import NamedTuple

import bpy

from ...core.errors import ParkourError
from ..run.simulation import Simulation, StartPlace, place_in
from ..run.take import Take
from .bake import fitted_rest_pose
from .store import active_take, read_take, start_frame_of

_SAME_PLACE = 0.01  # metres


class Opening(NamedTuple):
    name: str  # of the take
    take: Take
    steps: int  # of it, that are kept
    start_frame: int | None

    @property
    def place(self) -> StartPlace:
        return place_in(self.take.frames[0])

    def play(self, simulation: Simulation) -> None:
        """A take holds no state of the controller, so its inputs are run again to get there."""
        for step, inputs in enumerate(self.take.inputs[: self.steps], 1):
            gap = simulation.step(*inputs).position - self.take.frames[step].position
            if gap.length * simulation.metres_per_unit > _SAME_PLACE:
                raise ParkourError(
                    f'"{self.name}" no longer runs as it was recorded, from '
                    f"{step * self.take.step:.1f} s on, because the level or the character has "
                    "changed. Take over before then, or press Solve Again first."
                )


def opening_of(rig: bpy.types.Object, seconds: float) -> Opening:
    """Of the character's selected take."""
    if (kept := active_take(rig)) is None:
        raise ParkourError(f"{rig.name} has no take to take over. Play, or solve a route, first.")
    fitted_rest_pose(rig, take := read_take(kept))
    steps = min(round(seconds / take.step), len(take.inputs))
    return Opening(kept.name, take, steps, start_frame_of(kept))
