"""A path along a wall, and the clip's steps planted on that wall.

The path carries the centre of mass, so a clip gives only its rotations and the times of its steps.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ...animation import ik
from ...animation.blend import FASTEST_JOINT
from ...animation.clip import SAME_TIME, Clip, Plant, Surface
from ...animation.humanoid import HIPS, Limb
from ...animation.mass import centre_of_mass
from ...animation.pins import Pin
from ...animation.pose import Figure, Pose
from ...arrays import true_spans
from ...collision.protocol import Hit
from ...geometry import UP, ZERO, Placement, at_height, ease, flat, lerp, progress, yaw_rotation
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.frame import Contact
from ...sim.inputs import STEP
from ...sim.mode import LastShown, PoseLayer, PoseRequest
from ...sim.moving_base import velocity_at
from ...sim.plan import Anchor, anchored
from ...sim.state import State
from ...sim.strokes import Stroke, closing, place_on
from .faces import Face, steep_hit

_CENTRE_HEIGHT = 1.06  # of the hips' standing height: from the path up to the centre of mass
_NEAR = 0.35  # metres at size 1: a plant that the clip makes further from the wall is not on it
_SETTLING = 0.75  # of the blend: a limb needs this long to get from the last pose to the wall
_TAKING_OFF = 0.07  # seconds: the foot that pushes off the ground is nearly down already
_LONGEST_FLIGHT = 0.4  # seconds: over a longer gap in the wall, a free fall would leave the path
_CUPPED = 0.012  # metres at size 1: a hand meets the wall before its fingers have opened
_HIGHER, _TRIES = 0.08, 4  # metres at size 1, between the spots that are tried for a foot
_ONTO_THE_PATH = (0.1, 0.22, 0.7, 0.18)  # seconds: the flight goes on, a push, a drift, a stop
_DOUBTFUL_SECONDS = 0.4  # from the start
_ON_THE_BALL = 0.3  # of that doubt, for a foot on the floor, which can lift its heel
# Each after that time, and at its start.
_LEAST_BENDS = (math.radians(18.0), math.radians(56.0))  # a straighter knee snaps
_PALM_TURN = math.radians(800.0)  # per second, on average
_DEEPEST_BENDS = (ik.DEEPEST_BEND, math.radians(135.0))
_FASTEST_BENDS = (FASTEST_JOINT * 0.85, FASTEST_JOINT * 0.6)  # pinned limbs pass the limiter by


class Spot(NamedTuple):
    """One step of a path, in world space as the level stood when it was traced."""

    feet: Vector
    yaw: float
    face: Face
    clip_time: float
    dip: float = 0.0  # how far the knees let the body down, where the capsule cannot go


@dataclass(frozen=True, eq=False)
class WallPlan:
    action: Action
    clip: Clip  # mirrored, if the move is
    anchor: Anchor  # at the first spot, and not turned
    spots: Sequence[Spot]
    # The rest is known only to the poser, which knows how the body came to the wall.
    gaps: tuple[Stroke, ...] = ()  # from the path to the body
    pins: tuple[Pin, ...] = ()  # in the anchor's frame
    bobs: Sequence[float] = ()  # for each spot: how far the body is over the smooth path

    @property
    def blend_time(self) -> float:
        """A short move cannot wait for a long blend."""
        return min(self.action.blend_time, (len(self.spots) - 1) * STEP * _SETTLING)

    def local(self, point: Vector) -> Vector:
        return point - self.anchor.planned.origin

    def centre(self, context: CharacterContext, index: int) -> Vector:
        """Of mass, from the feet."""
        bob = self.bobs[index] if self.bobs else 0.0
        gap = place_on(self.gaps, index * STEP) if self.gaps else ZERO
        return carried_centre(context) + gap + UP * (bob - self.spots[index].dip)

    def played(self, index: int) -> Pose:
        """In the anchor's axes, and not yet hung. The body leans as the wall does."""
        spot = self.spots[index]
        tilt = spot.face.outward.rotation_difference(spot.face.normal)
        return self.clip.sample(spot.clip_time).placed(ZERO, tilt @ yaw_rotation(spot.yaw))


def carried_centre(context: CharacterContext) -> Vector:
    return UP * (context.character.skeleton.offsets[HIPS].z * _CENTRE_HEIGHT)


def hung(context: CharacterContext, pose: Pose, centre: Vector) -> Pose:
    """With its centre of mass there."""
    own = centre_of_mass(Figure(context.character.skeleton, pose))
    return pose._replace(hips=pose.hips + centre - own)


def wall_steps(clip: Clip) -> list[Plant]:
    steps = (p for p in clip.plants if p.limb.is_leg and p.surface is not Surface.FLOOR)
    return sorted(steps, key=lambda plant: plant.start)


def clip_of(context: CharacterContext, action: Action, mirrored: bool) -> Clip:
    return context.sided(action.clip_for(0.0), mirrored)


def planned(
    context: CharacterContext, action: Action, clip: Clip, spots: Sequence[Spot]
) -> WallPlan:
    anchor = anchored(context.world, spots[0].face.collider, Placement(spots[0].feet, 0.0))
    return WallPlan(action, clip, anchor, spots)


class Steps(PoseLayer):
    """Plants a plan's steps, for a body that comes to the wall a little off the capsule's path."""

    def __init__(self, context: CharacterContext, plan: WallPlan, body: LastShown) -> None:
        gravity, (start, next_spot) = context.settings.gravity, plan.spots[:2]
        travel = next_spot.feet - UP * next_spot.dip - start.feet
        rate = body.velocity - UP * (gravity * STEP) - travel / STEP
        if motion := context.world.last_motion(start.face.collider):
            rate -= velocity_at(context, motion, start.feet)
        gaps = closing(body.centre - carried_centre(context), rate, *_ONTO_THE_PATH)
        plan = replace(plan, gaps=gaps)
        plan = replace(plan, pins=tuple(_pins(context, plan, body.figure.pose())))
        self._context, self._plan = context, replace(plan, bobs=_bobs(plan, gravity))

    def applied(self, state: State, request: PoseRequest, clock: float) -> PoseRequest:
        context, plan, pinning = self._context, self._plan, request.pinning
        assert pinning is not None and pinning.time is not None
        placement = plan.anchor.placement(context.world)
        held = {pin.limb.name: pin.point for pin in plan.pins if pin.holds(pinning.time)}
        return request._replace(
            pinning=pinning._replace(pins=plan.pins),
            contacts=tuple(Contact(limb, placement.to_world(at)) for limb, at in held.items()),
            centre=state.position + plan.centre(context, round(pinning.time / STEP)),
        )


def _unsupported(plan: WallPlan) -> Iterator[tuple[int, int]]:
    """The spots at the two ends of each stretch in which no limb is planted."""
    count = len(plan.spots)
    is_free = [not any(pin.holds(index * STEP) for pin in plan.pins) for index in range(count)]
    return ((max(0, first - 1), min(after, count - 1)) for first, after in true_spans(is_free))


def _bobs(plan: WallPlan, gravity: float) -> list[float]:
    """Between two steps the body falls freely, and each step gives way and throws it up again."""
    heights = [spot.feet.z - spot.dip for spot in plan.spots]
    bobs, end = [0.0] * len(heights), len(heights) - 1
    flights = [(first, last) for first, last in _unsupported(plan) if first > 0 and last < end]
    flights = [(first, last) for first, last in flights if (last - first) * STEP < _LONGEST_FLIGHT]
    for first, last in flights:
        for index in range(first, last):
            chord = lerp(heights[first], heights[last], progress(index, first, last))
            arch = gravity * STEP**2 * (index - first) * (last - index) / 2
            bobs[index] = chord + arch - heights[index]
    start = min((round(pin.start / STEP) for pin in plan.pins), default=0)
    ends = [start, *(index for flight in flights for index in flight), end]
    for first, last in zip(ends[::2], ends[1::2], strict=True):
        falling, rising = -bobs[first - 1], bobs[min(last + 1, end)]
        span = min(last - first, round(_LONGEST_FLIGHT / STEP))
        for index in range(1, span):
            share = index / span
            bobs[first + index] += span * share * (1.0 - share) ** 2 * falling
            bobs[last - index] -= span * share * (1.0 - share) ** 2 * rising
    return bobs


def _pins(context: CharacterContext, plan: WallPlan, before: Pose) -> Iterator[Pin]:
    for plant in plan.clip.plants:
        on_the_floor = plant.surface is Surface.FLOOR
        settled = round((_TAKING_OFF if on_the_floor else plan.blend_time * _SETTLING) / STEP)
        if not plant.limb.is_leg:  # a palm has to turn to the wall first
            skeleton, end = context.character.skeleton, plant.limb.end
            old, new = (Figure(skeleton, p).rotations[end] for p in (before, plan.played(settled)))
            turn = 2 * math.acos(min(1.0, abs(old.dot(new))))
            settled = max(settled, math.ceil(turn / _PALM_TURN / STEP))
        is_down = [
            index >= settled and plant.gap(spot.clip_time) <= SAME_TIME
            for index, spot in enumerate(plan.spots)
        ]
        for first, after in true_spans(is_down):
            # By the last two steps of a take-off, only the toes are down.
            steps = range(first, max(first + 1, after - 2 * on_the_floor))
            figures = [_figure(context, plan, before, index) for index in steps]
            if (pin := _pin(context, plan, plant, steps, figures)) is None:
                continue
            if on_the_floor:
                yield pin._replace(footfall=yaw_rotation(plan.spots[first].yaw))
            elif pin.start < plan.blend_time:  # out of a blend, it is not where the clip has it
                yield pin._replace(glide=True, end=pin.start, fade_out=STEP / 2)
                yield pin._replace(fade_in=STEP / 2)
            else:
                yield pin


def _figure(context: CharacterContext, plan: WallPlan, before: Pose, index: int) -> Figure:
    """In the anchor's frame, and as far out of the pose `before` as the blend has come."""
    pose = before.mixed(plan.played(index), ease(min(1.0, index * STEP / plan.blend_time)))
    figure = Figure(context.character.skeleton, pose)
    centre = plan.local(plan.spots[index].feet) + plan.centre(context, index)
    figure.shift(centre - centre_of_mass(figure))
    return figure


def _pin(
    context: CharacterContext, plan: WallPlan, plant: Plant, steps: range, figures: list[Figure]
) -> Pin | None:
    """On the level beside the middle of the plant, for as long as the limb can stay there."""
    skeleton, limb = context.character.skeleton, plant.limb
    free = [figure.contact_point(limb) for figure in figures]
    face = plan.spots[steps[len(steps) // 2]].face
    middle = sum(free, ZERO) / len(free) + plan.anchor.planned.origin
    on_the_floor = plant.surface is Surface.FLOOR
    hit = _floor(context, plan, middle) if on_the_floor else _wall(context, face, middle)
    if hit is None:
        return None
    # A blend is foreseen only roughly, so early on a limb is kept well bent.
    doubt = progress(steps[0] * STEP, _DOUBTFUL_SECONDS, 0.0) * (
        _ON_THE_BALL if on_the_floor else 1.0
    )
    found = []
    for index in range(_TRIES if limb.is_leg and not on_the_floor else 1):
        higher = middle + UP * (index * _HIGHER * skeleton.size)
        if hit := _wall(context, face, higher) if index else hit:
            point = plan.local(hit.point) + hit.normal * (
                _CUPPED * skeleton.size * (not limb.is_leg)
            )
            runs = true_spans(list(_followable(figures, limb, point, doubt)))
            found += [(after - first, -index, first, point) for first, after in runs]
            if (0, len(steps)) in runs:
                break
    if not found:
        return None
    count, _, first, point = max(found)
    # A palm lies on the wall as it will once the body has finished turning.
    after, is_flat = first + count, face.outward == plan.spots[-1].face.outward
    return Pin(
        limb,
        steps[first] * STEP,
        steps[after - 1] * STEP,
        point,
        Quaternion(),
        plan.spots[-1].yaw if is_flat and not limb.is_leg else None,
        arrival=point - free[first],
        departure=point - free[after - 1],
        bends=(_bend(figures[first], limb, point), _bend(figures[after - 1], limb, point)),
    )


def _floor(context: CharacterContext, plan: WallPlan, near: Vector) -> Hit | None:
    step = context.capsule.step_height
    return context.capsule.ground(at_height(near, plan.spots[0].feet.z + step), step * 2)


def _wall(context: CharacterContext, face: Face, near: Vector) -> Hit | None:
    most, off_the_wall = _NEAR * context.settings.size, (near - face.point).dot(face.normal)
    origin, inward = near + face.normal * (most - off_the_wall), -flat(face.normal).normalized()
    return steep_hit(context, origin, inward, most * 2) if off_the_wall <= most else None


def _bend(figure: Figure, limb: Limb, point: Vector) -> float:
    end = point - figure.rotations[limb.end] @ figure.skeleton.contact_offset(limb)
    return ik.bend_for(figure.skeleton, limb, (end - figure.positions[limb.upper]).length)


def _followable(
    figures: Sequence[Figure], limb: Limb, point: Vector, doubt: float
) -> Iterator[bool]:
    last: float | None = None
    least, fastest = lerp(*_LEAST_BENDS, doubt), lerp(*_FASTEST_BENDS, doubt)
    most = lerp(*_DEEPEST_BENDS, doubt)
    for figure in figures:
        bend = _bend(figure, limb, point)
        is_smooth = last is None or abs(bend - last) <= fastest * STEP
        last = bend if is_smooth and least <= bend <= most else None
        yield last is not None
