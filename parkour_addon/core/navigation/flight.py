"""Takes a trial flight in long steps, and skips those in which the body can touch nothing."""

from mathutils import Vector

from ..geometry import UP, flat
from ..moves.air.mode import flown
from ..moves.hang.entries import plan_catch, points_to_catch
from ..sim.acting import begin
from ..sim.context import CharacterContext
from ..sim.inputs import STEP
from ..sim.state import Airborne, State

_SKIPS = (12, 6)  # steps; the longest skip that is clear is taken
_LONG_STEP = 3
_CATCH_RANGE = 1.0  # at size 1: from the head to a point that the hands could catch
_FASTEST_FALL = 4.0  # in seconds of free fall: terminal speed comes soon after


def flown_on(
    body: CharacterContext, state: State, mode: Airborne, wanted: Vector, catches: bool
) -> tuple[State, int]:
    """The state some steps on, and how many."""
    if catches and (plan := plan_catch(body, state)):
        return begin(body, state, plan), 1
    if not mode.slides and _is_steady(body, mode, wanted):
        if coasted := _coasted(body, state, mode, wanted, catches):
            return coasted
        after = flown(body, state, mode, wanted, _LONG_STEP)
        # Where a rim deflects the body, and which point it catches, depend on the very step.
        slides = isinstance(after.mode, Airborne) and after.mode.slides
        if not slides and not (catches and points_to_catch(body, after)):
            return after, _LONG_STEP
    return flown(body, state, mode, wanted), 1


def _is_steady(body: CharacterContext, mode: Airborne, wanted: Vector) -> bool:
    """Whether steering has all but finished changing the flight."""
    change = (wanted - mode.drive).length * body.settings.air_control
    return not mode.steers or change < body.settings.walk_speed * 0.1


def _coasted(
    body: CharacterContext, state: State, mode: Airborne, wanted: Vector, catches: bool
) -> tuple[State, int] | None:
    """None if the level is near the arc."""
    settings, capsule = body.settings, body.capsule
    control = settings.air_control if mode.steers else 0.0
    if -state.velocity.z > settings.gravity * _FASTEST_FALL:
        return None
    across = flat(mode.carried.lerp(wanted, control))
    for steps in _SKIPS:
        seconds = steps * STEP
        rise = state.velocity.z - settings.gravity * seconds
        travel = (across + UP * ((state.velocity.z + rise) / 2)) * seconds
        middle = state.position + travel / 2
        slack = travel.length / 2 + settings.gravity * seconds**2 / 8
        head, reach = middle + UP * capsule.height, _CATCH_RANGE * settings.size + slack
        is_clear = capsule.room_round(middle, slack, slack) > 0.0
        if is_clear and not (catches and body.network.near(head, reach)):
            mode = mode._replace(time=mode.time + seconds, drive=wanted)
            after = state._replace(
                position=state.position + travel, velocity=across + UP * rise, mode=mode
            )
            return after, steps
    return None
