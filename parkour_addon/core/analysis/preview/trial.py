"""Tries an action with another clip on its move's fixture, beside the action as it is."""

from ...errors import ParkourError
from ...geometry import ZERO, Placement
from ...moves import MOVES
from ...sim.actions import Action
from ...sim.context import Character
from ...sim.fixture import Pace
from .fixtures import placed
from .measures import MISS, PENETRATION, measure
from .run import PreviewRun, run_preview

# Metres at size 1. Captures seldom keep the motion limits, so only what spoils the move fails it.
_WORSE_BY = {MISS: 0.15, PENETRATION: 0.15}
_SAME_FLOOR, _MOST_LIFT = 0.15, 0.8


def try_replacement(character: Character, current: Action, replacement: Action) -> None:
    """Raises a ParkourError that says how the replacement fails where the current action works."""
    try:
        before = on_its_fixture(character, current) if current.variants else None
    except ParkourError:
        return  # the move does not play for this character at all, so nothing can be learnt
    after, size = on_its_fixture(character, replacement), character.settings.size
    worst = {each.limit: each.value for each in measure(before)} if before else {}
    for limit, _, value, _, part in measure(after):
        if limit in _WORSE_BY and value > worst.get(limit, 0.0) + _WORSE_BY[limit] * size:
            fault = "misses its hold by" if limit is MISS else "goes into the obstacle by"
            raise ParkourError(f"The {part.replace('_', ' ')} {fault} {value:.2f} m.")
    if before and after.plan and abs(after.lift) > abs(before.lift) + _MOST_LIFT * size:
        raise ParkourError(f"It would have to float {abs(after.lift):.2f} m to get there.")
    if before:
        wanted, reached = before.frames[-1], after.frames[-1]
        is_level = abs(reached.position.z - wanted.position.z) < _SAME_FLOOR * size
        if reached.state != wanted.state or not is_level:
            raise ParkourError("It does not end where the move should.")


def on_its_fixture(character: Character, action: Action) -> PreviewRun:
    move, settings = MOVES[action.trigger], character.settings
    extent = move.extent(action, settings)
    fixture = move.fixture(action, settings, extent.usual if extent else 0.0, Pace.RUNNING)
    return run_preview(character, action, placed(fixture, Placement(ZERO, 0.0), settings.size))
