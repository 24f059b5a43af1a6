"""Where the legs are in their cycle: state, because actions start on the foot that is ready."""

import math

from mathutils import Vector

from ..animation.clip import Clip
from ..animation.humanoid import FEET
from ..animation.locomotion import Locomotion, Support
from ..animation.pose import Pose
from ..collision.capsule import GroundContact
from ..geometry import decay, ease, flat, shortest_turn, yaw_of
from .actions import Action, Mirror
from .context import CharacterContext
from .gait_changes import next_change
from .inputs import STEP
from .state import State, Stride
from .variety import counted

_PACE_KEPT = decay(STEP, 0.15)  # of the gap between the pace and the real speed, after a step
_CLIMB_KEPT = decay(STEP, 0.45)  # long enough to even out a flight of stairs
_SHORTER = 0.8  # a step is shorter by this much of the rise that it would make
_STANDING, _RUNNING = 0.1, 3.0  # m/s at size 1
_NO_HEADING = 1e-3  # m/s: anything slower has no direction of travel
_EARLY_PUSH = 0.15  # seconds: a plant that begins this soon is the push-off, however short the clip
_LONGEST_PUSH = 0.3  # seconds of stride that are looked ahead, to see which foot will be ready
_BACKWARDS = math.radians(110.0)
_TOE_OFF = 0.25  # the phase, in a walk or a run, at which the left foot is best placed to push


def is_standing(context: CharacterContext, stride: Stride) -> bool:
    return stride.pace < _STANDING * context.settings.size


def is_running(context: CharacterContext, velocity: Vector) -> bool:
    return flat(velocity).length >= _RUNNING * context.settings.size


def travel_angle(state: State) -> tuple[float, bool]:
    """From the facing to the line of travel, and whether that line is run backwards."""
    if not state.strafes or flat(state.velocity).length < _NO_HEADING:
        return 0.0, False
    angle = shortest_turn(state.yaw, yaw_of(state.velocity))
    return (shortest_turn(math.pi, angle), True) if abs(angle) > _BACKWARDS else (angle, False)


def step_length(stride: Stride) -> float:
    """As a share of that on level ground: steps are shorter up and down slopes and stairs."""
    pace = stride.pace
    return pace / (pace + min(abs(stride.climb), pace) * _SHORTER) if pace else 1.0


def _cycles_per_second(gaits: Locomotion, state: State) -> float:
    rate = gaits.cycles_per_second(state.stride.pace) / step_length(state.stride)
    return -rate if state.strafes and travel_angle(state)[1] else rate


def next_stride(
    context: CharacterContext, gaits: Locomotion, before: State, state: State
) -> Stride:
    phase, pace, playing, climb, _ = state.stride
    speed, rise = state.velocity.xy.length, state.velocity.z if state.mode.contact else 0.0
    pace, climb = speed + (pace - speed) * _PACE_KEPT, rise + (climb - rise) * _CLIMB_KEPT
    if playing.weight or state.mode.drive != before.mode.drive or state.yaw != before.yaw:
        playing = next_change(context, gaits, before, state)
    if playing.change and playing.is_wanted:
        phase = playing.change.phase_at(playing.time)
    elif is_standing(context, state.stride) and not playing.weight:
        phase = gaits.phase_on(FEET[0], context.settings.run_speed)  # it sets off from the left
    else:
        phase += _cycles_per_second(gaits, state) * STEP
    return Stride(phase % 1.0, pace, playing, climb)


def stride_pose(gaits: Locomotion, stride: Stride, clock: float) -> Pose:
    phase, pace, playing, _, _ = stride
    if not (playing.weight and playing.change and gaits.changes):
        return gaits.pose(pace, phase, clock)
    pose = playing.change.clip.sample(playing.time)
    if playing.weight >= 1.0:
        return pose
    return gaits.pose(pace, phase, clock).mixed(pose, ease(playing.weight))


def support_of(context: CharacterContext, state: State) -> Support:
    """Which feet are down, and when the body next leaves the ground."""
    (phase, pace, playing, _, _), gaits = state.stride, state.mode.locomotion(context)
    if playing.change and playing.is_wanted:
        planted = tuple(playing.change.bears_weight(foot, playing.time) for foot in FEET)
        return Support(planted, playing.change.flight(playing.time, playing.rate))
    if gaits is None or is_standing(context, state.stride):
        return Support((True, True), None)
    return gaits.support(pace, phase, _cycles_per_second(gaits, state))


def back_on_foot(
    context: CharacterContext, state: State, contact: GroundContact, action: Action, clip: Clip
) -> State:
    """Runs on from the end of an action, passing over the foot that its clip ends on."""
    drive = flat(state.velocity) * (0.0 if action.control_delay else 1.0)
    foot = clip.final_step.limb if clip.final_step else FEET[1]
    return state._replace(
        mode=context.moves.standing(contact, drive, action.control_delay),
        stride=Stride(context.character.locomotion.phase_on(foot, drive.length), drive.length),
    )


def is_mirrored(context: CharacterContext, state: State, action: Action, clip: Clip) -> bool:
    """For every rule but the one that depends on the obstacle."""
    if action.mirror is not Mirror.READY_FOOT:
        return action.mirror is Mirror.ALWAYS
    if is_standing(context, state.stride):  # either foot is ready, so they take turns
        return counted(state, action.name)[1] % 2 == 1
    early = (
        p for p in clip.plants if p.limb.is_leg and p.start < max(clip.duration / 4, _EARLY_PUSH)
    )
    push = min(early, key=lambda plant: plant.start, default=None)
    cycles = abs(_cycles_per_second(context.character.locomotion, state))
    phase = state.stride.phase + (min(push.end, _LONGEST_PUSH) * cycles if push else 0.0)
    left_is_ready = abs(math.remainder(phase - _TOE_OFF, 1.0)) <= 0.25
    return left_is_ready == (push is not None and push.limb is FEET[1])
