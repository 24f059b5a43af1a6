"""Drop, where a parapet or a wall is in the way of lowering plainly to a hang."""

import math
from collections.abc import Iterator
from dataclasses import replace

from mathutils import Quaternion, Vector

from ...animation.humanoid import HANDS
from ...animation.matching import RootPath
from ...animation.pin_fitting import PinFitter
from ...animation.pins import Pin
from ...animation.track import Track
from ...collision.capsule import GroundContact
from ...collision.obstacle import Obstacle
from ...features.hang import Hang
from ...features.network import ClimbPoint
from ...geometry import (
    DOWN,
    FORWARD,
    RIGHT,
    UP,
    ZERO,
    angle_between,
    clamp,
    ease,
    flat,
    heading,
    progress,
)
from ...refusal import Refusal, Rule, way_blocked
from ...sim.actions import Action, Conditions, Finish, Mirror
from ...sim.context import CharacterContext
from ...sim.envelope import Envelope
from ...sim.fixture import Extent, Fixture, Pace, height_extent
from ...sim.inputs import Inputs
from ...sim.move import Outcome, Situation, first_start
from ...sim.plan import Plan
from ...sim.settings import Settings
from ...sim.state import State
from ..hang.entries import DropToHang
from ..hang.fitting import AT_AN_END, fit_climb
from ..hang.mode import Climbing, Hanging
from ..hang.pose import hang_position, holds_of
from ..obstacle.fitting import Ending, fit_to_obstacle
from ..obstacle.refusals import action_refusal, any_band_fits, obstacle_refusal
from . import slots
from .fixtures import THIN, narrow_ledge_fixture, parapet_fixture
from .mounts import ledge_widths, off_the_wall

_DROP = Inputs(drop=True)
_WIDEST_TURN = math.radians(100.0)  # from the body's facing to the way over
_LAST_PART = 0.75  # of a turning vault: from here on, it is shaped by its hang
# Metres at size 1.
_HIGHEST_RAIL = 2.0  # a point is not sought any higher, whatever the band
_BEFORE_THE_RAIL = 0.45  # where a fixture starts


class OverToHang(DropToHang):
    id = "OVER_TO_HANG"
    description = "Drop at a parapet or a railing with climb points on its outside"
    fields = frozenset({"height", "depth", "windows"})
    clip_slots = (slots.OVER_TO_HANG,)
    stands = (0.9, 1.15, 0.65)
    is_in_first_export = False

    def relevant(self, action: Conditions) -> Conditions:
        return replace(super().relevant(action), finish=Finish.BEYOND)

    def is_placed(self, context: CharacterContext, position: Vector, point: ClimbPoint) -> bool:
        away, settings = point.position - position, context.settings
        is_near = flat(away).length <= settings.drop_to_hang_reach + settings.mount_over_depth
        is_above = settings.step_height <= away.z <= _HIGHEST_RAIL * settings.size
        is_ahead = away.dot(point.normal) > flat(away).length * math.cos(settings.approach_angle)
        return is_near and is_above and is_ahead

    def evaluate(self, situation: Situation) -> Outcome:
        context, state, settings = situation.context, situation.state, situation.settings
        if not (state.presses.drop and context.character.triggered_by(self.id)):
            return None
        points, facing = context.network.points, heading(state.yaw)
        reach = (
            settings.drop_to_hang_reach + settings.mount_over_depth + _HIGHEST_RAIL * settings.size
        )
        return first_start(
            self.lower(situation, index)
            for index in context.network.near(state.position, reach)
            if self.is_placed(context, state.position, points[index])
            and angle_between(facing, points[index].normal) <= _WIDEST_TURN
        ) or self._lacks_a_point(situation)

    def _lacks_a_point(self, situation: Situation) -> Refusal | None:
        found, actions = situation.scan.obstacle, situation.context.character.triggered_by(self.id)
        if found is None or found.landing or situation.state.mode.is_guided:
            return None
        if any(refusal.action for refusal in situation.refusals):  # a vault to a rail said why not
            return None
        if not any_band_fits(actions, found):
            return None
        name = found.collider.name
        return Refusal(f"'{name}' has no climb point on its outside", Rule.REACH, obstacle=name)

    def lower(self, situation: Situation, index: int) -> Outcome:
        context, point = situation.context, situation.context.network.points[index]
        if isinstance(hang := context.climbing.hang(point), Refusal):
            return hang if _carrying(context, situation.state.position, point) else None
        return over_to_hang(situation, Hanging(index, hang, math.inf))

    def reach(self, context: CharacterContext) -> list[Envelope]:
        settings, actions = context.settings, context.character.playable(self.id)
        heights = [min(a.height.high, _HIGHEST_RAIL * settings.size) for a in actions]
        span = settings.drop_to_hang_reach + settings.mount_over_depth
        return (
            [Envelope.box(span, settings.step_height, max(heights), self.attempts, to_hold=True)]
            if heights
            else []
        )

    def extent(self, action: Action, settings: Settings) -> Extent:
        extent = height_extent(action, settings.step_height, settings.size)
        return extent._replace(limits=extent.limits._replace(high=_HIGHEST_RAIL))

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        depth = clamp(THIN, *(end / settings.size for end in action.depth))
        fixture = parapet_fixture(extent, _DROP, depth)
        start = fixture.holds[0] + FORWARD * (depth + _BEFORE_THE_RAIL) + DOWN * extent
        return fixture._replace(start=start, facing=-FORWARD, goal=fixture.holds[0], hangs=False)


def over_to_hang(situation: Situation, arrival: Hanging) -> Outcome:
    context, point = situation.context, arrival.hang.point
    if (obstacle := _carrying(context, situation.state.position, point)) is None:
        return None
    return obstacle_refusal(context, obstacle) or first_start(
        action_refusal(situation, action, obstacle) or _vault(situation, action, obstacle, arrival)
        for action in context.character.triggered_by(OverToHang.id)
    )


def _carrying(context: CharacterContext, feet: Vector, point: ClimbPoint) -> Obstacle | None:
    """The parapet on whose far edge the point is, measured in line with the point."""
    inside = (point.position - feet).dot(point.normal)
    origin = point.position - point.normal * inside
    origin.z = feet.z
    found = context.scanner.scan(origin, point.normal, inside + context.capsule.tolerance).obstacle
    if found is None or found.far_edge is None:
        return None
    if (found.far_edge - point.position).length > context.capsule.radius:
        return None
    depth, room = max(0.0, (point.position - found.edge).dot(point.normal)), context.capsule.height
    return replace(found, depth=depth, normal=-point.normal, room_left=room, room_right=room)


def _vault(situation: Situation, action: Action, obstacle: Obstacle, arrival: Hanging) -> Outcome:
    """The clip is fitted as a vault is, and makes the half turn by itself."""
    context, state, hang = situation.context, situation.state, arrival.hang
    braced = hang if hang.footholds else hang.braced_on_nothing()
    feet = hang_position(context, braced)
    if context.character.skeleton.volumes.is_bulky:  # it swings wider, and hangs further out
        own = context.track(action.clip_for(obstacle.height), False, swept=True)
        out = own.advance[-1] - own.contacts[HANDS[0].name][-1].y
        feet = feet + hang.point.normal * max(0.0, out - flat(feet - hang.point.position).length)
    nothing = GroundContact(feet + DOWN * context.capsule.height, feet.z, UP, None)
    plan = _on_the_open_side(context, state, action, obstacle, Ending(feet, ZERO, nothing))
    if isinstance(plan, Refusal):
        return plan
    track = context.track(plan.clip, False, swept=True)
    sink = hang_position(context, hang) - feet
    path = _into_the_hang(plan.path, plan.anchor.planned.direction_to_local(sink), hang.freedom)
    path = path.twisted(track.half_turn)
    first = path.time_of(track.last // 3)
    pins = [pin for pin in plan.pins if pin.limb.is_leg and pin.start < first]
    pins += _hang_pins(plan, track, hang) if context.posed else ()
    plan = replace(plan, path=path, pins=tuple(pins), proxy=None)
    return Climbing(plan, arrival, hang.has_lip).start_from(state)


def _on_the_open_side(
    context: CharacterContext, state: State, action: Action, obstacle: Obstacle, ending: Ending
) -> Plan | Refusal:
    """The body swings far out to one side of its hands. In a corner it takes the other."""
    plan = fit_to_obstacle(context, state, action, obstacle, ending)
    if not isinstance(plan, Refusal) and _has_room_to_swing(context, state, plan):
        return plan
    for mirror in (each for each in (Mirror.NEVER, Mirror.ALWAYS) if each is not action.mirror):
        other = fit_to_obstacle(context, state, replace(action, mirror=mirror), obstacle, ending)
        if not isinstance(other, Refusal) and _has_room_to_swing(context, state, other):
            return replace(other, action=action)
    return plan


def _has_room_to_swing(context: CharacterContext, state: State, plan: Plan) -> bool:
    """Whether the body could stand beside its start, as far out as the path goes."""
    placement, capsule = plan.anchor.planned, context.capsule
    start = placement.to_local(state.position)
    aside = max((moment.root.x - start.x for moment in plan.path.moments), key=abs)
    count = math.ceil(abs(aside) / capsule.radius)
    spots = (start + RIGHT * (aside * (index + 1) / count) for index in range(count))
    return not any(capsule.overlaps(placement.to_world(spot)) for spot in spots)


def _into_the_hang(path: RootPath, sink: Vector, freedom: float) -> RootPath:
    """Where there is no wall for the feet, they hang lower."""
    shares = (ease(progress(time / path.duration, _LAST_PART, 1.0)) for time in path.times)
    moments = (
        moment._replace(root=moment.root + sink * share, freedom=freedom * share)
        for moment, share in zip(path.moments, shares, strict=True)
    )
    return replace(path, moments=tuple(moments))


def _hang_pins(plan: Plan, track: Track, hang: Hang) -> Iterator[Pin]:
    fitter, holds = PinFitter(track, plan.path, ZERO), holds_of(hang)
    for plant in track.clip.plants:
        if plant.limb in holds and plant.end > track.clip.duration - AT_AN_END:
            spot, samples = (
                plan.anchor.planned.to_local(holds[plant.limb]),
                (track.index(plant.start), track.last),
            )
            if pin := fitter.fit(plant.limb, samples, spot, Quaternion()):
                yield pin


class LedgeToHang(DropToHang):
    id = "LEDGE_TO_HANG"
    description = "Drop on a narrow ledge along a wall, near a climb point"
    clip_slots = (slots.LEDGE_TO_HANG,)
    is_in_first_export = False

    def evaluate(self, situation: Situation) -> Outcome:
        is_able = situation.context.character.first_playable(self.id)
        return super().evaluate(situation) if is_able else None

    def lower(self, situation: Situation, index: int) -> Outcome:
        context, position = situation.context, situation.state.position
        if isinstance(hang := context.climbing.hang(context.network.points[index]), Refusal):
            return None
        if isinstance(top := context.climbing.narrow_top(hang), Refusal) or top.ledge is None:
            return None
        if context.capsule.overlaps_between(position, top.ledge.position):
            return way_blocked(hang.point.name)
        return fit_climb(situation, self, Hanging(index, hang, math.inf), depth=top.depth)

    def extent(self, action: Action, settings: Settings) -> Extent:
        return ledge_widths(settings)

    def fixture(self, action: Action, settings: Settings, extent: float, pace: Pace) -> Fixture:
        fixture = narrow_ledge_fixture(extent, _DROP)
        start = fixture.holds[0] + FORWARD * (extent - off_the_wall(settings))
        return fixture._replace(start=start, facing=-FORWARD, goal=fixture.holds[0], hangs=False)
