"""One character's run after another's."""

import bpy

from ...core.animation.skeleton import REFERENCE
from ...core.errors import ParkourError
from ...core.navigation.following import Follower, Leader
from ...core.progress import Steps, finished
from ..data.guards import is_number
from ..run.simulation import StartPlace
from ..run.take import Take, require_take
from .finder import Marker, RouteFinder, finder_for
from .finding import SETTLING, Proof, animated_start, clock_for, performed, proof_of, starting

_LONGEST_DELAY = 600.0  # seconds


def follow(
    rig: bpy.types.Object, take: Take, delay: float = 1.5, start_frame: int | None = None
) -> Take:
    """A run from where the character stands, along the way of `take`, `delay` seconds behind.

    It begins at the same moment as `take`. The character uses its own moves, keeps clear of the
    leader, and stops short of it. Raises NoRoute if it cannot get there. The scene is not changed.
    `start_frame` is as for `find_route`.
    """
    finder = finder_for(rig)
    steps = follow_steps(finder, take, delay, animated_start(rig, start_frame), start_frame)
    return finished(performed(finder, finished(steps), start_frame))


def follow_steps(
    finder: RouteFinder,
    take: Take,
    delay: float,
    start: Marker | StartPlace | None = None,
    start_frame: int | None = None,
) -> Steps[Proof]:
    require_take(take)
    if not (is_number(delay) and 0.0 <= delay <= _LONGEST_DELAY):
        raise ParkourError(
            f"delay is {delay!r}. Give it in seconds, from 0 to {_LONGEST_DELAY:.0f}."
        )
    if any("respawn" in frame.events for frame in take.frames):
        raise ParkourError("The leader respawns, which nobody can follow. Record it without that.")
    scale = finder.metres_per_unit
    leader = Leader(
        [frame.position * scale for frame in take.frames],
        [frame.state == "GROUND" for frame in take.frames],
        take.leg_length * scale / REFERENCE.leg_length,
    )
    placed, controller = starting(finder, start, leader.path[0])
    follower = Follower(finder.explorer, controller, leader, clock_for(start_frame))
    return proof_of((yield from follower.steps(delay, SETTLING)), placed, scale)
