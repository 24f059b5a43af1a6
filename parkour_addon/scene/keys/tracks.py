"""Solves a run of frames for the values of every channel, which keys are then chosen from."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...core.progress import Steps
from ...core.sim.frame import Frame
from ..data.channels import Channel
from ..rig.pose_writer import BoneSolver

Track = NDArray[np.float32]  # a row for each frame, or just one for a channel that holds

_BATCH = 128  # frames


def track_steps(solver: BoneSolver, frames: Sequence[Frame]) -> Steps[dict[Channel, Track]]:
    """In batches: the millions of tuples of a long take would slow the garbage collector."""
    batches = []
    for first in range(0, len(frames), _BATCH):
        rows = []
        for frame in frames[first : first + _BATCH]:
            rows.append(solver.solve(frame))
            yield (first + len(rows)) / len(frames)
        batches.append([np.array(values, np.float32) for values in zip(*rows, strict=True)])
    tracks = dict(zip(solver.channels, map(np.vstack, zip(*batches, strict=True)), strict=True))
    return tracks | {each: np.array([row], np.float32) for each, row in solver.constants.items()}
