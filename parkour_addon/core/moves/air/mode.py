"""One step in the air."""

from mathutils import Vector

from ...collision.capsule import GroundContact, wedged_at
from ...geometry import UP, ZERO, flat
from ...sim.acting import begin
from ...sim.actions import Trigger
from ...sim.context import CharacterContext
from ...sim.inputs import STEP, Inputs
from ...sim.state import RESPAWN, Airborne, Grounded, State
from ...sim.steering import smoothed, turned, wanted_velocity
from ...sim.travel import after_moving, fall
from ..dodge.mode import begin_dodge
from ..hang.entries import plan_catch
from .jump import free_jump

_WEDGED_SECONDS = 0.1
_ROLLING_SPEED = 0.5  # the least forward speed for a landing roll, at size 1


def step_air(body: CharacterContext, state: State, mode: Airborne, inputs: Inputs) -> State:
    settings = body.settings
    if inputs.jump and (plan := plan_catch(body, state)):
        return begin(body, state, plan)
    if mode.can_jump and state.jump_wait > 0.0 and mode.time < settings.jump_grace - STEP / 2:
        state = free_jump(body, state, mode.drive)
        assert isinstance(state.mode, Airborne)
        mode = state.mode
    return flown(body, state, mode, wanted_velocity(settings, state, inputs))


def flown(
    body: CharacterContext, state: State, mode: Airborne, wanted: Vector, steps: int = 1
) -> State:
    """Flies, slides or lands. Several `steps` at once are cheaper, and a little less exact."""
    settings, seconds = body.settings, STEP * steps
    control = settings.air_control if mode.steers and not mode.slides else 0.0
    drive = smoothed(settings, mode.drive, wanted, seconds)
    before = mode.carried.lerp(drive, control) + UP * state.velocity.z
    moved, velocity = fall(body, state.position, before, seconds)
    fallen = state.position.z - moved.position.z
    is_jammed = bool(moved.pushes) and moved.position == state.position
    state = after_moving(state, moved)
    state = state._replace(velocity=velocity, yaw=turned(settings, state, wanted, control * steps))
    if moved.footing:
        return _land(body, state._replace(velocity=before), mode, moved.footing, wanted)

    # A slope takes the body where it will; a wall only stops it for as long as it is in the way.
    slides = any(push.normal.z > 0.05 for push in moved.pushes)
    carried = flat(velocity) if slides else mode.carried
    held_up = (slides or is_jammed) and abs(fallen) < settings.gravity * seconds * seconds / 4
    stalled = mode.stalled + seconds if held_up else 0.0
    if stalled > _WEDGED_SECONDS and not slides:  # in a gap narrower than the body
        return state.with_event(RESPAWN)
    if stalled > _WEDGED_SECONDS:
        return state._replace(mode=Grounded(wedged_at(moved.position)), velocity=ZERO)
    mode = mode._replace(
        carried=carried, drive=drive, time=mode.time + seconds, slides=slides, stalled=stalled
    )
    lowest = 0.0 if body.world.lowest is None else body.world.lowest
    lost = moved.position.z < lowest - settings.respawn_depth
    return state.with_event(RESPAWN) if lost else state._replace(mode=mode)


def _land(
    body: CharacterContext, state: State, mode: Airborne, footing: GroundContact, wanted: Vector
) -> State:
    settings, velocity = body.settings, flat(state.velocity)
    impact = max(0.0, -state.velocity.z)
    state = state.with_event("land")
    moving = wanted.length > 0.0 and velocity.length > _ROLLING_SPEED * settings.size
    if moving and impact > settings.roll_landing_speed:
        roll = velocity.normalized() * max(velocity.length, settings.roll_speed)
        if rolling := begin_dodge(body, state, Trigger.HARD_LANDING, footing, roll):
            return rolling
    if mode.lands_heavily or impact > settings.roll_landing_speed:
        landed = Grounded(footing, locked=settings.landing_time, landing=True)
        return state._replace(mode=landed, velocity=ZERO)
    return state._replace(mode=Grounded(footing, velocity), velocity=velocity)
