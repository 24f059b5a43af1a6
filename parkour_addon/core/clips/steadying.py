"""Takes the creep out of a captured clip's hand contacts.

A captured hand rolls and slides on its hold, with the arm straight. Held on one spot it would be
out of reach, so the body gives way towards it.
"""

from mathutils import Vector

from ..geometry import ZERO, ease, progress
from ..motion import ik
from ..motion.clip import Clip, Plant
from ..motion.humanoid import HANDS
from ..motion.pose import Figure, Pose
from ..motion.skeleton import Skeleton
from ..motion.track import Track
from .travel import with_poses

_LONGEST_ARM = 0.96  # as a share of its length
_FADE_SECONDS = 0.2


def steadied(clip: Clip, skeleton: Skeleton) -> Clip:
    if not any(plant.limb in HANDS for plant in clip.plants):
        return clip
    track = Track(clip, skeleton)

    def steady(pose: Pose, time: float) -> Pose:
        near = [(plant, weight) for plant in clip.plants if (weight := _weight(plant, time)) > 0.0]
        figure = Figure(skeleton, pose)
        ends = {plant.limb: figure.positions[plant.limb.end].copy() for plant, _ in near}
        give, holds = ZERO, dict.fromkeys(ends, 0.0)
        for plant, weight in near:
            holds[plant.limb] = max(holds[plant.limb], weight)
            if plant.limb in HANDS:
                sample = track.index(min(max(time, plant.start), plant.end))
                creep = _spot(track, plant) - track.contacts[plant.limb.name][sample]
                ends[plant.limb] += creep * weight
                give = give + _shortfall(track, plant, sample, creep - give) * weight
        figure.shift(give)
        for limb, end in ends.items():
            ik.reach(figure, limb, end + give * (1.0 - holds[limb]))
        return figure.pose()

    return with_poses(clip, steady)


def _weight(plant: Plant, time: float) -> float:
    return ease(progress(max(plant.start - time, time - plant.end), _FADE_SECONDS, 0.0))


def _spot(track: Track, plant: Plant) -> Vector:
    """A hold that the clip ends on is where the hand settles; any other, where it arrives."""
    settles = plant.start > 0.0 and plant.end >= track.times[-1]
    return track.contacts[plant.limb.name][track.index(plant.end if settles else plant.start)]


def _shortfall(track: Track, plant: Plant, sample: int, shift: Vector) -> Vector:
    """How far the shoulder must follow a wrist that is moved by `shift`."""
    positions, limb = track.figures[sample].positions, plant.limb
    arm = positions[limb.end] + shift - positions[limb.upper]
    return arm.normalized() * max(0.0, arm.length - track.skeleton.limb_length(limb) * _LONGEST_ARM)
