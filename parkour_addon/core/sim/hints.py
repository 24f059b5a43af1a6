"""Which keys would do something now. Each is tried, so a hint cannot disagree with a move."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from .controller import Controller
from .inputs import STEP, Inputs
from .move import GuidedWalk, KeyHint
from .state import State

_STICKS = {
    "": [(0, 0)],
    "any": [stick for stick in product((0, -1, 1), (1, 0, -1)) if any(stick)],
    "sideways": [(-1, 0), (1, 0)],
    "up": [(0, 1)],
}
_LONGEST_TURN = 0.6  # seconds, for a body that turns before its move begins


def working_hints(controller: Controller, state: State) -> list[KeyHint]:
    rested = controller.advance(state, Inputs())  # so that each button is a fresh press
    hints = controller.context.character.key_hints(state.mode.name)
    return [hint for hint in hints if any(_outcomes(controller, rested, hint))]


def _outcomes(controller: Controller, rested: State, hint: KeyHint) -> Iterator[bool]:
    moves, buttons = controller.context.moves, dict[str, Any]()
    buttons |= {hint.button: True} if hint.button else {}
    # A guided walk hints at keys that start other moves.
    is_anyones = any(hint in m.hints for m in moves.values() if isinstance(m, GuidedWalk))
    node = rested.mode.node()
    for stick in _STICKS[hint.stick]:
        if node and node.rail:  # its keys start no move, so any effect counts
            tried = controller.advance(rested, Inputs(move=stick, **buttons))
            yield tried.mode != controller.advance(rested, Inputs()).mode
            continue
        before, state = rested, controller.advance(rested, Inputs(move=stick, **buttons))
        for _ in range(round(_LONGEST_TURN / STEP)):
            if state.started or state.yaw == before.yaw or not rested.is_settled:
                break
            before, state = state, controller.advance(state, Inputs())
        yield bool(state.started and (is_anyones or hint in moves[state.started.trigger].hints))
