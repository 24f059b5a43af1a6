"""Off the top of a rail and onto a floor, on the feet: over the last rung, or to one side."""

import math
from collections.abc import Iterator

from mathutils import Quaternion, Vector

from ...animation.clip import SAME_TIME, Plant
from ...animation.humanoid import FEET
from ...animation.matching import Moment, RootPath, lifted_onto
from ...animation.pin_fitting import PinFitter
from ...animation.pins import Pin
from ...animation.track import Track
from ...collision.capsule import GroundContact
from ...features.rail_rules import Stretch
from ...features.rail_tops import RailTop
from ...geometry import DOWN, UP, ZERO, Placement, at_height, ease, flat, lerp, progress, right_of
from ...sim.acting import Acting
from ...sim.context import CharacterContext
from ...sim.plan import Plan, anchored
from ...sim.state import Start, State
from ...sim.strokes import Stroke, whole_steps
from .mode import OnRail, action_on
from .pose import holds_on, spot_on_a_rung
from .reaching import reach_along
from .slots import LADDER_TOP

_BLEND_SECONDS = 0.15
_STOOP = math.radians(32.0)  # over the foot that has stepped across
_EARLY = 0.85  # of the first half: one foot is on the floor before the other has to let go
_SETTLED = 0.8  # of the clip: by then the body is where the clip has it, whatever the ladder
_OVER_THE_EDGE, _ON_THE_FLOOR = 0.52, 0.42  # seconds: the two halves of a step to one side
# Metres at size 1.
_FLOOR = 0.08  # a plant that is no further under the clip's last floor is on that floor
_FROM_THE_EDGE = 0.07  # the least, to a palm or a sole
_TOO_NEAR = 0.04  # a leg copes better with a rung too near than with one too far
_RAMP = 0.4  # before the edge, over which the reported feet rise to the floor
_STRADDLE = 0.36  # how far the feet are under the floor, as the first of them gets onto it
_RISING = 0.26  # the least that the climb's own speed carries the body up by then
_LEANING_IN = 0.3  # and how much nearer to the wall the body is then
_ASIDE = 0.75  # of the way to the side, by then


def over_the_last_rung(
    context: CharacterContext, state: State, mode: OnRail, stretch: Stretch, top: RailTop
) -> Start:
    """Plays the clip from the rungs to the floor. Its plants go to the real rungs."""
    frame, size = Placement(top.hang.point.position, top.hang.yaw), context.settings.size
    holds = holds_on(mode.grip, context.rails.rungs(mode.rail), stretch.low)
    clip = context.character.gaits[LADDER_TOP.id]
    left, right = (context.track(clip, False).contacts[foot.name][0].z for foot in FEET)
    is_mirrored = (left > right) != (holds[FEET[0]].point.z > holds[FEET[1]].point.z)
    track = context.track(clip, is_mirrored)
    start, hips, end = map(frame.to_local, (state.position, mode.grip.hips, top.position))
    path = _path(track, start, hips, end, size)
    pins = list[Pin]()
    if context.posed:
        fitter = PinFitter(track, path, ZERO)
        for plant in track.clip.plants:
            held = frame.to_local(holds[plant.limb].point) if plant.start < SAME_TIME else None
            span = (track.index(plant.start), track.index(plant.end))
            spots = [held] if held else _spots(context, mode, frame, fitter, plant)
            fitted = filter(None, (fitter.fit(plant.limb, span, at, Quaternion()) for at in spots))
            if pin := max(fitted, key=lambda pin: pin.end - pin.start, default=None):
                pins.append(pin)
    onward = flat(track.hips[-1] - track.hips[-2]) / (track.times[-1] - track.times[-2])
    plan = Plan(
        action_on(context, mode.rail),
        track.clip,
        anchored(context.world, mode.rail.carrier, frame),
        None,
        path,
        tuple(pins),
        _BLEND_SECONDS,
        onward,
    )
    return Acting(plan).start_from(state)


def _path(track: Track, start: Vector, hips: Vector, end: Vector, size: float) -> RootPath:
    """The clip's own, moved so that it begins on this ladder and ends on this floor."""
    first, last = hips - track.hips[0], end - at_height(track.hips[-1], track.final_floor)
    moments = []
    for time, own in zip(track.times, track.hips, strict=True):
        share = time / track.clip.duration
        body = own + first.lerp(last, ease(progress(share, 0.0, _SETTLED)))
        root = body + (start - hips).lerp(end - last - track.hips[-1], ease(share))
        moments.append(Moment(time, lifted_onto(root, end.z, _RAMP * size), body, 0.0))
    return RootPath(0, tuple(track.times), tuple(moments), (), ())


def _spots(
    context: CharacterContext, mode: OnRail, frame: Placement, fitter: PinFitter, plant: Plant
) -> Iterator[Vector]:
    """Where a plant could go, the nearest first."""
    track, size, step = fitter.track, context.settings.size, context.capsule.step_height
    spot = fitter.unpinned(plant.limb, track.index((plant.start + plant.end) / 2))
    if track.arrival(plant).z >= track.final_floor - _FLOOR * size:
        spot = Vector((spot.x, max(spot.y, _FROM_THE_EDGE * size), step))
        if hit := context.world.ray(frame.to_world(spot), DOWN, step * 2):
            yield frame.to_local(hit.point)
        return
    marks, spot = context.rails.rungs(mode.rail).marks, spot + UP * (_TOO_NEAR * size)
    along = mode.grip.rail.nearest(frame.to_world(spot))
    for mark in sorted(marks, key=lambda mark: abs(mark - along))[:2]:
        yield frame.to_local(spot_on_a_rung(mode.grip, mark, plant.limb))


def to_one_side(
    context: CharacterContext, state: State, mode: OnRail, floor: GroundContact
) -> Start:
    """The outer foot steps across, and the body follows it round the rail."""
    size, normal, way = context.settings.size, mode.grip.normal, floor.position - state.position
    aside = right_of(normal) * way.dot(right_of(normal))
    across = state.position + aside * _ASIDE - normal * (_LEANING_IN * size)
    risen = min(state.position.z + _RISING * size, lerp(state.position.z, floor.position.z, _ASIDE))
    across.z = max(risen, floor.position.z - _STRADDLE * size)
    first, second = whole_steps(_OVER_THE_EDGE), whole_steps(_ON_THE_FLOOR)
    passing = (floor.position - across) / second
    strokes = (
        Stroke.between(state.position, state.velocity, across, passing, first),
        Stroke.between(across, passing, floor.position, ZERO, second),
    )
    goal = State(floor.position, state.yaw, context.moves.standing(floor, ZERO, 0.0), state.look)
    end = first + second
    times = ((0.0, first), (first + second / 5, end), (0.0, first * _EARLY), (first, end))
    return reach_along(state, goal, action_on(context, mode.rail), strokes, times, stoop=_STOOP)
