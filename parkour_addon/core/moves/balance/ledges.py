"""Sidling along a narrow ledge, with the back to its wall."""

import math
from dataclasses import dataclass, field, replace

from mathutils import Quaternion, Vector

from ...animation.clip import Clip
from ...animation.locomotion import Locomotion, one_cycle
from ...animation.pose import Pose
from ...collision.strips import Wall
from ...geometry import (
    FORWARD,
    ZERO,
    angle_between,
    ease,
    heading,
    progress,
    right_of,
    shortest_turn,
    yaw_of,
    yaw_rotation,
)
from ...sim.actions import Action
from ...sim.context import CharacterContext
from ...sim.fixture import Block
from ...sim.inertia import smoothed_speed
from ...sim.mode import Feet, PoseRequest
from ...sim.move import Cue, KeyHint, Situation, begin
from ...sim.settings import Settings
from ...sim.state import Start, State
from ...sim.steering import turned, wanted_velocity
from . import slots
from .guided import DECK, NUDGE, Guided, Narrow, tuning

SIDLE = "SIDLE"

_SAME_STICK = math.radians(10.0)  # a stick that has moved less carries on round a corner
_FACED = math.radians(5.0)
_BACK_TO_IT = (math.radians(100.0), math.radians(25.0))  # from the normal: the pose changes between
_CAREFUL_TURN = 0.75  # of the turn speed
_ROUND_A_CORNER = 1.5  # an outer corner of a ledge is this much wider
_CLOSING_SECONDS = 0.15  # in which the body gets to the wall
# Metres at size 1.
_FORESIGHT, _LEAD = (
    0.25,
    0.45,
)  # it stops this far before an end, and starts this far before a ledge
_LEAST_LEDGE = 0.11  # from the wall: there has to be ground here, to go on
_PAST_A_CORNER = 0.5  # from one wall, where the other's ledge is measured
_BACK = 0.15  # from the wall to the origin of the clips
_WALL = (0.3, 2.6)  # the thickness and the height of a fixture's


@dataclass(frozen=True)
class Sidling(Guided):
    normal: Vector = field(kw_only=True)  # out of the wall
    side: float = 0.0  # 1 while it goes to its right, and -1 to its left
    stick: float = 0.0  # the yaw of the stick that chose the side
    turns_in: bool = False  # to face the wall, for what Jump has found above

    @property
    def name(self) -> str:
        return SIDLE

    def step(self, context: CharacterContext, state: State) -> State:
        situation, settings = Situation(context, state), tuning(context.settings)
        is_asked = state.asks_to_jump
        if self.turns_in or (is_asked and not self._is_outward(situation)):
            if above := self._upwards(situation):
                return above
        elif start := self.chosen(situation):
            return begin(context, start)

        state, wanted = situation.state, wanted_velocity(settings, state, settings.sidle_speed)
        wall = context.strips.wall_beside(state.position)
        if wall is None or not _is_narrow(context, state.position, wall, wanted, is_on_it=True):
            return self.left(situation)
        side, stick = self._side(context, wall, wanted), yaw_of(wanted)
        onward = self.drive.dot(right_of(wall.normal)) * self.side
        if settings.acceleration and side != self.side and onward > NUDGE * settings.size:
            side, stick, wanted = self.side, self.stick, ZERO  # it brakes first
        along = right_of(wall.normal) * side
        corner = context.strips.wall_towards(state.position, along) if side else None
        if (
            corner
            and (state.position - corner.foot).dot(corner.normal) < context.capsule.radius * 1.05
        ):
            wall, along = corner, right_of(corner.normal) * side
        is_open = side and _goes_on(context, state.position + along * (_FORESIGHT * settings.size))
        speed = max(0.0, self.drive.dot(along))
        speed = smoothed_speed(settings, speed, wanted.length) if is_open else 0.0
        gap = (state.position - wall.foot).dot(wall.normal) - context.capsule.radius
        closing = gap / _CLOSING_SECONDS if gap > context.capsule.tolerance * 3 else 0.0

        is_turning = wanted.length and (wanted.length < NUDGE * settings.size or not side)
        yaw = turned(settings, state, wanted if is_turning else wall.normal, _CAREFUL_TURN)
        mode = replace(self, normal=wall.normal, side=side, stick=stick, turns_in=False)
        return mode.moved(context, state, along * speed - wall.normal * closing, yaw)

    def _is_outward(self, situation: Situation) -> bool:
        """Whether the stick points away from the wall, so that Jump is meant to leave it."""
        wanted, widest = situation.wanted, situation.settings.approach_angle
        return bool(wanted.length) and angle_between(wanted, self.normal) < widest

    def _upwards(self, situation: Situation) -> State | None:
        """Turns to the wall, and then takes what Jump finds there. None if it finds nothing."""
        context, state, inward = situation.context, situation.state, yaw_of(-self.normal)
        if abs(shortest_turn(state.yaw, inward)) > _FACED and not state.strafes:
            facing = Situation(context, state._replace(yaw=inward, velocity=ZERO))
            if not isinstance(outcome := facing.choose(Cue.JUMP_HELD), Start):
                situation.state = state._replace(refusal=outcome)
                return None
            yaw = turned(context.settings, state, -self.normal)
            mode = replace(self, turns_in=True, side=0.0)
            return mode.moved(context, state._replace(jump_wait=0.0), ZERO, yaw)
        if start := situation.start(Cue.JUMP_HELD):
            return begin(context, start)
        situation.state = state._replace(refusal=situation.refusal)
        return None

    def _side(self, context: CharacterContext, wall: Wall, wanted: Vector) -> float:
        if wanted.length < NUDGE * context.settings.size:
            return 0.0
        if self.side and abs(shortest_turn(yaw_of(wanted), self.stick)) < _SAME_STICK:
            return self.side
        along = wanted.normalized().dot(right_of(wall.normal))
        is_along = abs(along) >= math.cos(tuning(context.settings).balance_angle)
        return math.copysign(1.0, along) if is_along else 0.0

    def locomotion(self, context: CharacterContext) -> Locomotion:
        cache = context.character.cache
        walk = cache.get(_to_the_right, context.character.gaits[slots.SIDLE_WALK.id])
        walk = context.sided(walk, self.side < 0.0)
        return cache.get(one_cycle, context.character.skeleton, self.action.clip_for(0.0), walk)

    def pose_request(self, context: CharacterContext, state: State) -> PoseRequest:
        """The capsule keeps further from the wall than the back does, and than a turn needs."""
        gaits, (phase, pace, *_) = self.locomotion(context), state.stride
        share = ease(progress(angle_between(heading(state.yaw), self.normal), *_BACK_TO_IT))
        back = context.capsule.radius - _BACK * context.settings.size
        shift = yaw_rotation(-state.yaw) @ self.normal * -back

        def pose_at(clock: float) -> Pose:
            pose = gaits.pose(pace, phase, clock).placed(shift, Quaternion())
            return context.character.locomotion.pose(pace, phase, clock).mixed(pose, share)

        return PoseRequest(gaits, self.action.blend_time, pose_at, Feet.STRIDING)


def _to_the_right(walk: Clip) -> Clip:
    """A cycle travels along +Y. This turns it to face +Y instead, and to go to its right."""
    faces_left = (walk.poses[0].rotations[0] @ FORWARD).x < 0.0
    quarter = yaw_rotation(-math.pi / 2)
    return (walk if faces_left else walk.mirrored()).with_poses(
        lambda pose, _: pose.placed(ZERO, quarter)
    )


def _goes_on(context: CharacterContext, ahead: Vector) -> bool:
    """Whether there is ground beside the wall there, or where the wall has ended."""
    wall = context.strips.wall_beside(ahead)
    spot = wall.foot + wall.normal * (_LEAST_LEDGE * context.settings.size) if wall else ahead
    return context.strips.bridged_ground(spot) is not None


def _is_narrow(
    context: CharacterContext, position: Vector, wall: Wall, wanted: Vector, is_on_it: bool
) -> bool:
    """Here, or just ahead. A body that `is_on_it` stays so round its corners."""
    settings, strips = tuning(context.settings), context.strips
    widths = settings.sidle_width_min, settings.sidle_width_max
    widest = widths[1] * (_ROUND_A_CORNER if is_on_it and _is_corner(context, wall) else 1.0)
    if strips.is_ledge(wall, (0.0, widest) if is_on_it else widths):
        return True
    along = right_of(wall.normal)
    share = wanted.normalized().dot(along)
    if abs(share) >= math.cos(settings.balance_angle):
        ahead = strips.wall_towards(
            position + along * math.copysign(_LEAD * settings.size, share), -wall.normal
        )
        if ahead and strips.is_ledge(ahead, widths):
            return True
    if not is_on_it:
        return False
    others = filter(None, (strips.wall_towards(position, way) for way in (along, -along)))
    outward = wall.normal * (_PAST_A_CORNER * settings.size)
    return any(
        strips.is_ledge(other._replace(foot=other.foot + outward), widths) for other in others
    )


def _is_corner(context: CharacterContext, wall: Wall) -> bool:
    """Whether the wall falls away on either side, as it does round an outer corner."""
    radius, inward = context.capsule.radius, -wall.normal
    spots = (wall.foot + (wall.normal + right_of(inward) * side) * radius for side in (0.5, -0.5))
    faces = (context.strips.wall_towards(spot, inward) for spot in spots)
    return any(each is None or (each.foot - wall.foot).dot(inward) > radius / 8 for each in faces)


class Sidle(Narrow):
    id = SIDLE
    description = "Walking on a narrow ledge; the clip is the loop that plays while standing still"
    clip_slots = (slots.SIDLE_IDLE, slots.SIDLE_WALK)
    hints = (KeyHint(SIDLE, "Climb", "jump"), KeyHint(SIDLE, "Hang", "drop"))
    title = "Ledge"

    def speed(self, settings: Settings) -> float:
        return tuning(settings).sidle_speed

    def widths(self, settings: Settings) -> tuple[float, float]:
        return settings.sidle_width_min, settings.sidle_width_max

    def mode_for(self, situation: Situation, action: Action) -> Sidling | None:
        state = situation.state
        wall = _wall_of_a_ledge(situation.context, state.position, situation.wanted)
        assert state.mode.contact is not None
        return wall and Sidling(
            state.mode.contact, state.mode.drive, action=action, normal=wall.normal
        )

    def line_at(self, context: CharacterContext, position: Vector) -> Vector | None:
        wall = _wall_of_a_ledge(context, position, ZERO)
        return wall and wall.foot + wall.normal * (
            context.capsule.radius + context.capsule.tolerance
        )

    def blocks(self, width: float, along: tuple[float, float], size: float) -> tuple[Block, ...]:
        face, (thickness, height) = -_BACK * 2 * size, _WALL
        return (
            Block(along, ((DECK - thickness) * size, DECK * size), (face, face + width)),
            Block(
                (along[0] - size, along[1] + size),
                (0.0, (DECK + height) * size),
                (face - thickness * size, face),
                False,
            ),
        )


def _wall_of_a_ledge(context: CharacterContext, position: Vector, wanted: Vector) -> Wall | None:
    wall = context.strips.wall_beside(position)
    is_ledge = wall and _is_narrow(context, position, wall, wanted, is_on_it=False)
    return wall if wall and is_ledge and context.strips.is_broad(wall) else None
