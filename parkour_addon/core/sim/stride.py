"""Where the legs are in their cycle: state, because actions start on the foot that is ready."""

import math

from mathutils import Vector

from ..animation.clip import Clip
from ..animation.humanoid import FEET
from ..animation.locomotion import Locomotion
from ..collision.capsule import GroundContact
from ..geometry import decay, flat, lerp, shortest_turn, yaw_of
from .actions import Action, Mirror
from .context import CharacterContext
from .inputs import STEP
from .state import State, Stride

_PACE_SECONDS = 0.15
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


def next_stride(context: CharacterContext, gaits: Locomotion, state: State) -> Stride:
    phase, pace = state.stride
    pace = lerp(flat(state.velocity).length, pace, decay(STEP, _PACE_SECONDS))
    if is_standing(context, state.stride):  # so that a start pushes off the left foot
        return Stride(gaits.phase_on(FEET[0], context.settings.run_speed), pace)
    cycles = gaits.cycles_per_second(pace) * STEP
    return Stride((phase - cycles if travel_angle(state)[1] else phase + cycles) % 1.0, pace)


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
    if action.mirror is not Mirror.READY_FOOT or is_standing(context, state.stride):
        return action.mirror is Mirror.ALWAYS
    early = (
        p for p in clip.plants if p.limb.is_leg and p.start < max(clip.duration / 4, _EARLY_PUSH)
    )
    push = min(early, key=lambda plant: plant.start, default=None)
    cycles = context.character.locomotion.cycles_per_second(state.stride.pace)
    phase = state.stride.phase + (min(push.end, _LONGEST_PUSH) * cycles if push else 0.0)
    left_is_ready = abs(math.remainder(phase - _TOE_OFF, 1.0)) <= 0.25
    return left_is_ready == (push is not None and push.limb is FEET[1])
