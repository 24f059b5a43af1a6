"""Makes a captured clip's contacts fit to be pinned.

A captured hand rolls and slides on its hold, with the arm straight. Held on one spot it would be
out of reach, so the body gives way towards it. Fingers and heels would dip under the surface, so
they are laid flat.
"""

import math

from mathutils import Quaternion, Vector

from ..animation import ik
from ..animation.clip import Clip, Plant, Surface
from ..animation.humanoid import HANDS, Limb
from ..animation.pose import Figure, Pose
from ..animation.skeleton import Skeleton
from ..animation.track import Track
from ..geometry import UP, ZERO, ease, progress

_LONGEST_ARM = 0.95  # of the arm's length, which leaves IK some bend to work with
_FADE_SECONDS = 0.2  # over which a correction grows before a plant, and dies away after it
# Metres at size 1: as the wrist sinks between these heights over the shoulder, a grip is flattened.
_GRIPPING = (0.2, -0.15)


def steadied(clip: Clip, skeleton: Skeleton) -> Clip:
    track = Track(clip, skeleton)

    def steady(pose: Pose, time: float) -> Pose:
        weights = ((plant, plant.weight(time, _FADE_SECONDS)) for plant in clip.plants)
        near = [(plant, weight) for plant, weight in weights if weight > 0.0]
        figure = Figure(skeleton, pose)
        points = {plant.limb: figure.contact_point(plant.limb) for plant, _ in near}
        give, holds = ZERO, dict.fromkeys(points, 0.0)
        for plant, weight in near:
            limb, sample = plant.limb, track.index(min(max(time, plant.start), plant.end))
            holds[limb] = max(holds[limb], weight)
            if limb in HANDS:
                _lay_palm(figure, limb, weight)
                spot = _spot(track, plant)
                points[limb] += (spot - track.contacts[limb.name][sample]) * weight
                give = give + _shortfall(track.figures[sample], limb, spot - give) * weight
            elif plant.surface is not Surface.WALL:
                _lift_heel(figure, limb, weight)
        figure.shift(give)
        for limb, point in points.items():
            miss = point + give * (1.0 - holds[limb]) - figure.contact_point(limb)
            ik.reach(figure, limb, figure.positions[limb.end] + miss)
        return figure.pose()

    return clip.with_poses(steady)


def _spot(track: Track, plant: Plant) -> Vector:
    """A hold that the clip ends on is where the hand settles; any other, where it arrives."""
    settles = plant.start > 0.0 and plant.end >= track.times[-2]
    return track.contacts[plant.limb.name][track.index(plant.end if settles else plant.start)]


def _shortfall(played: Figure, hand: Limb, spot: Vector) -> Vector:
    """How far the shoulder must follow for the palm to be on `spot`."""
    figure = Figure(played.skeleton, played.pose())
    _lay_palm(figure, hand, 1.0)
    arm = figure.positions[hand.end] + spot - figure.contact_point(hand)
    arm -= figure.positions[hand.upper]
    longest = figure.skeleton.limb_length(hand) * _LONGEST_ARM
    return arm.normalized() * max(0.0, arm.length - longest)


def _lay_palm(figure: Figure, hand: Limb, weight: float) -> None:
    """A hand that the body hangs from is gripping an edge, and is left alone."""
    rotation = figure.rotations[hand.end]
    height = (figure.positions[hand.end] - figure.positions[hand.upper]).z / figure.skeleton.size
    share = weight * ease(progress(height, *_GRIPPING))
    levelling = (rotation @ UP).rotation_difference(UP)
    ik.turn_end(figure, hand, Quaternion().slerp(levelling, share) @ rotation)
    left, right = figure.curls
    figure.curls = (left, right * (1 - share)) if hand.sign > 0 else (left * (1 - share), right)


def _lift_heel(figure: Figure, foot: Limb, weight: float) -> None:
    skeleton, rotation = figure.skeleton, figure.rotations[foot.end]
    sole = rotation @ (skeleton.contact_offset(foot) - skeleton.heel_offset(foot))
    if sole.z > 0.0:
        angle = math.atan2(sole.z, sole.xy.length) * weight
        ik.turn_end(figure, foot, Quaternion(UP.cross(sole), angle) @ rotation)
