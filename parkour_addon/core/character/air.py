"""One step in the air."""

from ..geometry import DOWN, ZERO, flat
from ..world.capsule import Footing, wedged_at
from .character import Body
from .ground import after_touching
from .inputs import STEP
from .state import RESPAWN, Airborne, Grounded, State

_TERMINAL_SECONDS = 5.0  # of free fall, after which the speed grows no more
_WEDGED_SECONDS = 0.1


def step_air(body: Body, state: State, mode: Airborne) -> State:
    settings = body.settings
    velocity = state.velocity + DOWN * (settings.gravity * STEP)
    velocity.z = max(velocity.z, -settings.gravity * _TERMINAL_SECONDS)
    moved = body.capsule.fly(state.position, (state.velocity + velocity) * (STEP / 2))
    fallen = state.position.z - moved.position.z
    state = after_touching(state._replace(position=moved.position), moved)
    if moved.footing:
        return _land(body, state, mode, moved.footing)

    for push in moved.pushes:
        velocity = velocity - push.normal * min(0.0, velocity.dot(push.normal))
    held_up = bool(moved.pushes) and abs(fallen) < settings.gravity * STEP * STEP / 4
    stalled = mode.stalled + STEP if held_up else 0.0
    if stalled > _WEDGED_SECONDS:
        return state._replace(mode=Grounded(wedged_at(moved.position)), velocity=ZERO)
    state = state._replace(velocity=velocity, mode=Airborne(mode.time + STEP, mode.jumped, stalled))
    lowest = 0.0 if body.world.lowest is None else body.world.lowest
    lost = moved.position.z < lowest - settings.respawn_depth
    return state.with_event(RESPAWN) if lost else state


def _land(body: Body, state: State, mode: Airborne, footing: Footing) -> State:
    settings = body.settings
    fall_height = min(0.0, state.velocity.z) ** 2 / (2 * settings.gravity)
    state = state.with_event("land")
    if mode.jumped or fall_height > settings.edge_drop:
        landed = Grounded(footing, locked=settings.landing_time, landing=True)
        return state._replace(mode=landed, velocity=ZERO)
    velocity = flat(state.velocity)
    return state._replace(mode=Grounded(footing, velocity), velocity=velocity)
