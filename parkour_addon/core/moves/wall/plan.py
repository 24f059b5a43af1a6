"""A path along a wall, and the clip's steps planted on that wall.

The path carries the hips, so a clip gives only its rotations and the times of its steps.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ...animation import ik
from ...animation.blend import FASTEST_JOINT
from ...animation.clip import Clip
from ...animation.humanoid import HIPS, Limb
from ...animation.pins import Pin
from ...animation.pose import Figure, Pose
from ...animation.track import true_spans
from ...geometry import UP, ZERO, Placement, flat, yaw_rotation
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.inputs import STEP
from ...sim.plan import Anchor, anchored
from .faces import Face, steep_hit

_HIPS_SHARE = 0.95  # of their standing height, as in a fall
_NEAR = 0.35  # metres at size 1: a plant that the clip makes further from the wall is not on it
_SETTLING = 0.75  # of the blend: a limb needs this long to get from the last pose to the wall
_LEAST_BEND = math.radians(18.0)  # a knee that is any straighter snaps as the body moves on
_FASTEST_BEND = FASTEST_JOINT * 0.85  # radians a second: pinned limbs pass the limiter by


class Spot(NamedTuple):
    """One step of a path, in world space as the level stood when it was traced."""

    feet: Vector
    yaw: float
    face: Face
    clip_time: float


@dataclass(frozen=True, eq=False)
class WallPlan:
    action: Action
    clip: Clip  # mirrored, if the move is
    anchor: Anchor  # at the first spot, and not turned
    spots: Sequence[Spot]
    pins: tuple[Pin, ...] = ()  # in the anchor's frame

    @property
    def blend_time(self) -> float:
        """A short move cannot wait for a long blend."""
        return min(self.action.blend_time, (len(self.spots) - 1) * STEP * _SETTLING)

    def local(self, point: Vector) -> Vector:
        return point - self.anchor.planned.origin

    def pose(self, context: CharacterContext, index: int) -> Pose:
        """In the anchor's axes, from the feet. The body leans as the wall does."""
        spot = self.spots[index]
        tilt = spot.face.outward.rotation_difference(spot.face.normal)
        pose = self.clip.sample(spot.clip_time).placed(ZERO, tilt @ yaw_rotation(spot.yaw))
        return carried_pose(context, pose)


def carried_pose(context: CharacterContext, pose: Pose) -> Pose:
    return pose._replace(hips=UP * (context.character.skeleton.offsets[HIPS].z * _HIPS_SHARE))


def clip_of(context: CharacterContext, action: Action, mirrored: bool) -> Clip:
    clip = action.clip_for(0.0)
    return context.character.cache.get(Clip.mirrored, clip) if mirrored else clip


def planned(
    context: CharacterContext, action: Action, clip: Clip, spots: Sequence[Spot]
) -> WallPlan:
    anchor = anchored(context.world, spots[0].face.collider, Placement(spots[0].feet, 0.0))
    plan = WallPlan(action, clip, anchor, spots)
    return replace(plan, pins=tuple(_pins(context, plan))) if context.posed else plan


def _pins(context: CharacterContext, plan: WallPlan) -> Iterator[Pin]:
    settled = round(plan.blend_time * _SETTLING / STEP)
    for plant in plan.clip.plants:
        is_down = [
            index >= settled and plant.gap(spot.clip_time) <= 0.0
            for index, spot in enumerate(plan.spots)
        ]
        for first, after in true_spans(is_down):
            if pin := _pin(context, plan, plant.limb, range(first, after)):
                yield pin


def _pin(context: CharacterContext, plan: WallPlan, limb: Limb, steps: range) -> Pin | None:
    """On the wall beside the middle of the plant, for as long as the limb can stay there."""
    skeleton, near = context.character.skeleton, _NEAR * context.settings.size
    figures = [Figure(skeleton, plan.pose(context, index)) for index in steps]
    for index, figure in zip(steps, figures, strict=True):
        figure.shift(plan.local(plan.spots[index].feet))
    free = [figure.contact_point(limb) for figure in figures]
    face = plan.spots[steps[len(steps) // 2]].face
    middle = sum(free, ZERO) / len(free) + plan.anchor.planned.origin
    off_the_wall = (middle - face.point).dot(face.normal)
    origin = middle + face.normal * (near - off_the_wall)
    hit = steep_hit(context, origin, -flat(face.normal).normalized(), near * 2)
    if hit is None or off_the_wall > near:
        return None
    point = plan.local(hit.point)
    if not (runs := true_spans(list(_followable(figures, limb, point)))):
        return None
    first, after = max(runs, key=lambda run: run[1] - run[0])
    return Pin(
        limb,
        steps[first] * STEP,
        steps[after - 1] * STEP,
        point,
        Quaternion(),
        arrival=point - free[first],
        departure=point - free[after - 1],
        # Out of a blend, the limb is not where the clip has it.
        glide=steps[first] * STEP < plan.blend_time,
    )


def _followable(figures: Sequence[Figure], limb: Limb, point: Vector) -> Iterator[bool]:
    last: float | None = None
    for figure in figures:
        end = point - figure.rotations[limb.end] @ figure.skeleton.contact_offset(limb)
        bend = ik.bend_for(figure.skeleton, limb, (end - figure.positions[limb.upper]).length)
        is_smooth = last is None or abs(bend - last) <= _FASTEST_BEND * STEP
        last = bend if is_smooth and _LEAST_BEND <= bend <= ik.DEEPEST_BEND else None
        yield last is not None
