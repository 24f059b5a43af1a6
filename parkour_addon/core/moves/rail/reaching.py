"""Takes the body onto a rail or off it: one limb after another, or with a flight between."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from mathutils import Quaternion, Vector

from ...animation.humanoid import FEET, HANDS, HIPS, LIMBS, Limb
from ...animation.mass import centre_of_mass
from ...animation.pins import Pin, hold
from ...animation.pose import Figure, Pose
from ...collision.protocol import Collider
from ...features.rails import RailKind
from ...geometry import (
    DOWN,
    RIGHT,
    UP,
    ZERO,
    at_height,
    ease,
    flat,
    heading,
    hump,
    lerp,
    progress,
    right_of,
    shortest_turn,
    yaw_rotation,
)
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.frame import Contact, Swing
from ...sim.inputs import STEP, has_run_out
from ...sim.mode import ACTION, AIR, Mode, Pinning, PoseRequest
from ...sim.state import Start, State
from ...sim.strokes import Stroke, place_on, whole_steps
from .arcs import Arc, catch_of
from .mode import OnRail
from .within_reach import WithinReach

# When a limb leaves and when it arrives: the leading hand, the other hand, the leading foot and
# the other foot. These are shares of the time.
Timing = tuple[tuple[float, float], ...]
ONE_AT_A_TIME: Timing = ((0.0, 0.64), (0.55, 1.0), (0.1, 0.65), (0.4, 1.0))
FEET_FIRST: Timing = ((0.45, 0.9), (0.6, 1.0), (0.0, 0.55), (0.45, 1.0))
# Metres at size 1.
_ARC_ASIDE, _ARC_BACK = 0.06, 0.1
_STAYS_ON = {False: 0.14, True: 0.18}  # how far the body goes before a hand, or a foot, lets go
_ROUND_THE_RAIL = 0.2
_IN_REACH = 0.1  # from its place, the body can have its hands on; twice this on a ladder
_STANDING = 0.5  # m/s at size 1: a body that is any faster has only one foot down
_BLENDING = 0.75  # of a reach with no flight: the trunk has its new shape by then
_OPENING = 0.8  # of its curl
_LETTING_GO = 0.14  # seconds in which a limb comes off its old hold
_SETTLING = 0.4  # of the time for which a foot is down: it takes this long to get there
_QUICKEST_HANDS = 0.15  # seconds to a hold
_QUICKEST_BLEND = 0.2  # seconds in which the arms can go up
_HEEL_LIFT, _HEEL_SECONDS = math.radians(40.0), 0.12  # of a foot that pushes off the ground
_CROUCH = math.radians(30.0)  # how far the trunk tips forwards in the middle of that push
_CLOSING = 0.08  # seconds in which a hand comes in from beside its hold
_FEET_FOLLOW = 0.08  # seconds after the hands


@dataclass(frozen=True, eq=False)
class Reach:
    """What stays the same from step to step. It also names the motion."""

    action: Action
    path: tuple[Stroke, ...]  # of the feet, from the goal's
    flight: tuple[float, float] | None  # its start, and its end, at which the goal begins to move
    seconds: float
    times: Timing  # in seconds
    lead: float  # the sign of the side that goes first
    bow: Vector
    turn: float  # from the goal's yaw to the start's
    stoop: float  # how far the trunk tips forwards on the way

    @property
    def blend_time(self) -> float:
        if self.flight is None:
            return self.seconds * _BLENDING
        return min(self.seconds, max(_QUICKEST_BLEND, (self.flight[0] * 2 + self.times[0][1]) / 3))

    @property
    def phases(self) -> tuple[float, float, float, float]:
        """Seconds of waiting, push, flight and catch. Without a push, the catch serves as both."""
        start, end = self.flight or (0.0, 0.0)
        if start:
            return 0.0, start, end - start, self.seconds - end
        return end, (self.seconds - end) / 2, 0.0, (self.seconds - end) / 2

    def offset(self, time: float) -> Vector:
        share = min(1.0, time / self.seconds)
        return place_on(self.path, time) + self.bow * hump(share) ** 2


@dataclass(frozen=True)
class Reaching(Mode):
    """From the catch on, the goal is under way, so a swing or a zip line loses nothing to it."""

    activity = ACTION
    reach: Reach
    goal: State
    origin: State
    time: float = 0.0
    drops: bool = False  # Drop was pressed between two rails, and waits until the hands are on

    @property
    def action(self) -> Action:  # type: ignore[override]
        return self.reach.action

    @property
    def base(self) -> Collider | None:
        return self.goal.mode.base

    @property
    def swing(self) -> Swing | None:  # type: ignore[override]
        return self.goal.mode.swing

    def step(self, context: CharacterContext, state: State) -> State:
        reach, goal, time = self.reach, self.goal, self.time + STEP
        take_off, touch = reach.flight or (0.0, 0.0)
        if isinstance(goal.mode, OnRail) and has_run_out(self.time, touch):
            goal = goal.mode.coasted(context).placed(goal)
        position = goal.position + reach.offset(time)
        if self.origin.mode.contact and time < take_off:  # the knees take the dip
            position.z = max(position.z, self.origin.position.z)
        rest = 1.0 - min(1.0, time / reach.seconds)
        turn = shortest_turn(state.yaw, goal.yaw + reach.turn * ease(rest))
        drops = self.drops or (
            state.presses.drop and self.time > 0.0 and isinstance(goal.mode, OnRail)
        )
        waits = max(state.jump_wait, context.settings.jump_buffer) if state.jump_wait > 0.0 else 0.0
        return state._replace(
            position=position,
            yaw=state.yaw + turn,
            look=state.look_after(turn),
            velocity=(position - state.position) / STEP,
            jump_wait=waits,  # a press waits until the hands are on
            mode=replace(self, goal=goal, time=time, drops=drops),
        )

    def finished(self, context: CharacterContext, state: State) -> State | None:
        if not has_run_out(self.time, self.reach.seconds):
            return None
        goal, presses = self.goal, state.presses._replace(drop=state.presses.drop or self.drops)
        return state._replace(
            mode=goal.mode, velocity=goal.velocity, stride=goal.stride, presses=presses
        )

    def carried(self, context: CharacterContext, state: State) -> State:
        goal, origin = (
            each if each.name == AIR else each.mode.carried(context, each._replace(carried=None))
            for each in (self.goal, self.origin)
        )
        return state._replace(
            mode=replace(self, goal=goal, origin=origin),
            position=state.position + goal.position - self.goal.position,
            carried=goal.carried,
            drift=goal.drift,
        )

    def node(self) -> None:
        return None

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        reach, here = self.reach, state.position
        origin, goal = _End(context, self.origin), _End(context, self.goal)
        lead, pins = origin.swinging_side or reach.lead, list(goal.pins())
        first = lead
        if origin.is_on_foot:  # the lower hold is the first in reach
            first = min(pins, key=lambda pin: (pin.limb.is_leg, pin.point.z)).limb.sign

        def times(limb: Limb) -> tuple[float, float]:
            return reach.times[2 * limb.is_leg + (limb.sign != (lead if limb.is_leg else first))]

        # A limb that has let go, or is still out of reach, goes with the body and never strains.
        offset, leaving, back = reach.offset(self.time), list[Pin](), -heading(self.goal.yaw)

        def drawn_back(way: Vector) -> Vector:
            return way + back * min(flat(way).length, _ARC_BACK * context.settings.size)

        for pin in self._leaving(origin, times):
            gone = drawn_back(offset - reach.offset(min(self.time, pin.end)))
            leaving.append(pin._replace(point=pin.point + gone - here))
        far = max(0.0, 1.0 - _near(context, self.goal) / (offset.length or 1.0))
        short = drawn_back(offset * far) if reach.flight else ZERO
        arriving, way = list[Pin](), reach.offset(0.0)
        is_sideways = abs(way.dot(right_of(back))) > abs(way.dot(back))
        for pin in pins:
            start, end = times(pin.limb)
            # The limb comes in an arc, so that it closes on its hold from outside.
            out = right_of(back) * (-pin.limb.sign * _ARC_ASIDE) + back * _ARC_BACK
            if goal.is_on_foot:
                out = UP * _ARC_ASIDE + back * _ARC_BACK
            elif origin.is_on_foot and not (reach.flight or pin.limb.is_leg):
                out += -back * _ARC_BACK + DOWN * _ARC_ASIDE  # it is outside already
            arc = out * (4 * ease(progress(self.time, end, start)) * context.settings.size)
            if is_sideways and pin.limb.sign == reach.lead:  # it gets across the rail early
                arc -= flat(short)
                if not (pin.limb.is_leg or isinstance(self.origin.mode, OnRail)):
                    # From a ledge, the hand starts behind the rail and has further to come out.
                    outward = ease(progress(self.time, end, (start + end) / 2))
                    beside = progress(self.time, end, end - _CLOSING) * _ARC_ASIDE
                    detour = (
                        back * (_ROUND_THE_RAIL * outward) - right_of(back) * beside * reach.lead
                    )
                    arc += detour * context.settings.size
            arriving.append(
                pin._replace(
                    point=pin.point - here + arc + short, start=end, fade_in=end - start, glide=True
                )
            )
        # Each hand keeps its grip until it leaves, opens on its way, and closes as it arrives.
        shares = (progress(self.time, *times(hand)) for hand in HANDS)
        left, right = (
            lerp(before, after, share) * (1.0 - _OPENING * math.sin(math.pi * share))
            for before, after, share in zip(origin.pose.curls, goal.pose.curls, shares, strict=True)
        )
        pose = self._springing(goal.pose) if origin.is_on_foot else goal.pose
        if reach.stoop:  # deepest after the middle, once the body is past the rail
            share = min(1.0, self.time / reach.seconds)
            pose = _tipped(pose, reach.stoop * math.sin(math.pi * share**1.5) ** 2)
        planted = {limb for limb, _ in goal.request.contacts}
        held = (*leaving, *(p for p in arriving if goal.is_on_foot or p.limb.name in planted))
        unseen = next((end.unseen for end in (goal, origin) if end.unseen), None)
        return PoseRequest(
            reach,
            reach.blend_time,
            lambda _: pose._replace(curls=(left, right)),
            pinning=Pinning((*leaving, *arriving), ZERO, state.yaw, self.time, True, unseen),
            contacts=tuple(
                Contact(p.limb.name, here + p.point) for p in held if p.holds(self.time)
            ),
            centre=self.goal.position + offset + goal.centre,
            layer=partial(WithinReach, context, self.origin, reach.phases, goal.centre),
        )

    def _leaving(
        self, origin: "_End", times: Callable[[Limb], tuple[float, float]]
    ) -> Iterator[Pin]:
        """Each limb stays exactly as it was until its turn comes."""
        for limb, point in ((LIMBS[name], point) for name, point in origin.request.contacts):
            if not origin.is_on_foot:
                yield hold(limb, point)._replace(
                    end=times(limb)[0],
                    fade_out=_LETTING_GO,
                    glide=True,
                    rotation=origin.figure.rotations[limb.end],
                )
        for foot in FEET if origin.is_on_foot else ():
            end, spot = times(foot)[0], origin.sole(foot)
            start = end * _SETTLING if origin.swinging_side else min(end, STEP * 3)
            if origin.swinging_side:  # the foot in front comes down under the middle of the push
                travel = self.reach.offset((start + end) / 2) - self.reach.offset(0.0)
                way = flat(self.origin.velocity).normalized()
                spot = spot + flat(travel) - way * (spot - self.origin.position).dot(way)
            if (
                end
                and foot.sign != origin.swinging_side
                and (pin := origin.on_the_floor(foot, spot))
            ):
                heel = Quaternion(
                    RIGHT, -_HEEL_LIFT * progress(self.time, end - _HEEL_SECONDS, end)
                )
                pin = pin._replace(rotation=(pin.rotation or Quaternion()) @ heel, glide=True)
                yield pin._replace(start=start, end=end, fade_in=start, fade_out=_LETTING_GO)

    def _springing(self, pose: Pose) -> Pose:
        """Off the ground: the trunk tips as the knees give, and the toes bend as the heels lift."""
        off = self.reach.times[3][0]
        if self.reach.flight:
            tip = _CROUCH * math.sin(math.pi * progress(self.time, 0.0, off + _HEEL_SECONDS)) ** 2
            pose = _tipped(pose, tip)
        rotations = list(pose.rotations)
        bent = min(
            progress(self.time, off - _HEEL_SECONDS, off),
            progress(self.time, off + _LETTING_GO, off),
        )
        for foot in FEET:
            rotations[foot.end + 1] = Quaternion(RIGHT, _HEEL_LIFT * bent) @ rotations[foot.end + 1]
        return pose._replace(rotations=tuple(rotations))


class _End:
    """How the body is at one end of a reach. Its `centre` of mass is from its position."""

    def __init__(self, context: CharacterContext, state: State) -> None:
        self._context, self._state = context, state
        self.is_on_foot = state.mode.contact is not None
        self.request = request = state.mode.pose_request(context, state)
        self.unseen = request.pinning.unseen if request.pinning else None
        self.pose: Pose = request.pose_at(0.0)
        placed = self.pose.placed(ZERO, yaw_rotation(state.yaw))
        self.figure = Figure(context.character.skeleton, placed)
        self.centre: Vector = (
            request.centre - state.position if request.centre else centre_of_mass(self.figure)
        )

    @property
    def swinging_side(self) -> float:
        """The sign of the foot that is behind, in a stride; otherwise 0."""
        velocity = self._state.velocity
        if not self.is_on_foot or velocity.length < _STANDING * self._context.settings.size:
            return 0.0
        return min(FEET, key=lambda foot: self.figure.contact_point(foot).dot(velocity)).sign

    def sole(self, foot: Limb) -> Vector:
        return self._state.position + self.figure.contact_point(foot)

    def on_the_floor(self, foot: Limb, spot: Vector) -> Pin | None:
        capsule = self._context.capsule
        above = at_height(spot, self._state.position.z + capsule.step_height / 2)
        hit = capsule.world.ray(above, DOWN, capsule.step_height)
        if hit is None or not capsule.can_stand_on(hit.normal):
            return None
        rotation = UP.rotation_difference(hit.normal) @ yaw_rotation(self._state.yaw)
        return hold(foot, hit.point)._replace(yaw=self._state.yaw, rotation=rotation)

    def pins(self) -> Iterator[Pin]:
        """In world space."""
        if self.is_on_foot:
            yield from filter(None, (self.on_the_floor(foot, self.sole(foot)) for foot in FEET))
        elif pinning := self.request.pinning:
            state, root = self._state, pinning.root
            turn = yaw_rotation(state.yaw - pinning.yaw)
            for pin in pinning.pins:
                yield pin._replace(point=state.position + turn @ (pin.point - root))


def _tipped(pose: Pose, angle: float) -> Pose:
    turn = Quaternion(RIGHT, -angle)
    return pose._replace(rotations=(turn @ pose.rotations[HIPS], *pose.rotations[1:]))


def _hangs_free(goal: State) -> bool:
    return isinstance(goal.mode, OnRail) and not goal.mode.rail.kind.is_braced


def _near(context: CharacterContext, goal: State) -> float:
    is_ladder = isinstance(goal.mode, OnRail) and goal.mode.rail.kind is RailKind.LADDER
    return _IN_REACH * context.settings.size * (1 + is_ladder)


def reach_for(
    context: CharacterContext,
    state: State,
    goal: State,
    action: Action,
    seconds: float,
    timing: Timing = ONE_AT_A_TIME,
    bow: Vector = ZERO,
) -> Start:
    """Without letting go of everything at once."""
    offset, seconds = state.position - goal.position, whole_steps(seconds)
    velocity = state.velocity - goal.velocity
    # Any more would carry the body past the rail, and into what is behind it.
    most = (3.0 * offset.length + context.capsule.radius) / seconds
    velocity *= min(1.0, most / (velocity.length or 1.0))
    stroke = Stroke.between(state.position, velocity, goal.position, ZERO, seconds)
    times = tuple((start * seconds, end * seconds) for start, end in timing)
    return reach_along(state, goal, action, (stroke,), times, bow)


def reach_along(
    state: State,
    goal: State,
    action: Action,
    strokes: Sequence[Stroke],
    times: Timing,
    bow: Vector = ZERO,
    flight: tuple[float, float] | None = None,
    stoop: float = 0.0,
) -> Start:
    """`strokes` take the feet to where the goal is now, and `times` are in seconds."""
    path = tuple(each._replace(start=each.start - goal.position) for each in strokes)
    lead = math.copysign(1.0, (goal.position - state.position).dot(right_of(heading(state.yaw))))
    seconds, turn = sum(each.seconds for each in path), shortest_turn(goal.yaw, state.yaw)
    reach = Reach(action, path, flight, seconds, times, lead, bow, turn, stoop)
    mode = Reaching(reach, goal, state._replace(started=None))
    return Start(action.trigger, state._replace(mode=mode, refusal=None), action)


def fly_to(
    context: CharacterContext,
    state: State,
    goal: State,
    action: Action,
    arc: Arc,
    bow: Vector = ZERO,
) -> Start:
    """The limbs stay on for as long as they can push, and take hold as soon as they can reach."""
    size, push = context.settings.size, arc.push
    take_off = push.seconds if push else 0.0
    touch = take_off + arc.flight.seconds
    turning = abs(shortest_turn(state.yaw, goal.yaw)) / context.settings.turn_speed
    offset, velocity = arc.flight.end - goal.position, arc.flight.final - goal.velocity
    catch = catch_of(context.settings, offset, velocity, not _hangs_free(goal))
    if touch + catch.seconds < (least := whole_steps(max(turning, _QUICKEST_HANDS))):
        catch = Stroke.between(offset, velocity, ZERO, ZERO, least - touch)
    hands_on, near = touch + catch.seconds, _near(context, goal)
    soonest = max(touch, _QUICKEST_HANDS, turning * _BLENDING) + STEP / 2
    while hands_on > soonest and catch.at(hands_on - touch - STEP).length <= near:
        hands_on -= STEP
    times: list[tuple[float, float]] = []
    for is_leg in (False, True):
        off = 0.0
        while push and off < take_off - STEP / 2:
            moved = push.at(off + STEP) - push.start
            moved = UP * max(0.0, moved.z * 3) if state.mode.contact else moved
            if moved.length > _STAYS_ON[is_leg] * size:
                break
            off += STEP
        off = 0.0 if state.mode.contact and not is_leg else off
        times += [(off, min(hands_on + _FEET_FOLLOW * is_leg, touch + catch.seconds))] * 2
    strokes = (*arc.strokes, catch._replace(start=arc.flight.end))
    return reach_along(state, goal, action, strokes, tuple(times), bow, (take_off, touch))
