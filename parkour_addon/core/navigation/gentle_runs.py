"""Drives a route that has been proved once more, at a human acceleration.

The proof uses all that the controls allow, so that it misses no way. This run is the one to watch.
"""

import math
from collections.abc import Iterator, Sequence

from ..geometry import heading
from ..progress import Steps, between
from ..sim.state import State
from .legs import Leg
from .pilot import Trace
from .proof import Proved, Prover

_SLOW_ENTRIES = (3.6, 2.0, 1.2)  # m/s at size 1, into a move that leaves too little room after it
_WORTH_IT = 0.7  # of the jolts: a slower move has to leave no more than this
_CLOSE_BY, _UNSEEN = 3.0, 0.25  # metres at size 1
_GOING_BACK = 10.0  # the jolts that a metre of it counts as


def driven_gently(
    provers: Sequence[Prover], start: Trace, legs: Sequence[Leg]
) -> Steps[Proved | None]:
    """The gentlest prover comes first. A leg that fails goes to the next, and then those before it.

    None if the last prover fails from the start.
    """
    ends, levels = [Proved(start)], [0] * len(legs)
    while (index := len(ends) - 1) < len(legs):
        share, prover = index / len(legs), provers[levels[index]]
        if levels[index]:
            steps = _driven(prover, ends[-1], legs, index, math.inf)
        else:
            steps = _smoothest(prover, ends, legs, may_redo=not levels[index - 1])
        if end := (yield from between(share, share, steps)):
            ends.append(end)
            continue
        last = next((i for i in range(index, -1, -1) if levels[i] < len(provers) - 1), None)
        if last is None:
            return None
        # An earlier leg goes straight to the last prover, whose run the proof was.
        levels[last] = levels[last] + 1 if last == index else len(provers) - 1
        del ends[last + 1 :]
    return ends[-1]


def _smoothest(
    prover: Prover, ends: list[Proved], legs: Sequence[Leg], may_redo: bool
) -> Steps[Proved | None]:
    """The next leg. If it goes better after a calmer move before it, the last end is replaced."""
    index, size = len(ends) - 1, prover.pilot.context.settings.size
    entry = _entry(prover, legs[index])
    end = yield from _driven(prover, ends[-1], legs, index, entry)

    def faults(end: Proved | None, before: Proved, start: Proved) -> float:
        stops = end is not None and legs[index].move is None
        back = overshoot(end.trace.states(before.trace), size) if end and stops else 0.0
        return _jolts(prover, end, start) + back / size * _GOING_BACK

    if not (index and may_redo and faults(end, ends[-1], ends[-1])):
        return end
    run = ends[-1].trace.states(ends[-2].trace)
    for calmer, slow in _calmer_ways(prover, legs[index - 1], run):
        before = yield from _driven(calmer, ends[-2], legs, index - 1, slow)
        other = before and (yield from _driven(prover, before, legs, index, entry))
        if before and faults(other, before, ends[-2]) < faults(end, ends[-1], ends[-2]) * _WORTH_IT:
            ends[-1], end = before, other
            if not faults(end, before, before):
                break
    return end


def overshoot(run: Sequence[State], size: float) -> float:
    """How far a run from the end of a move goes past a stop that is close by."""
    if not run or (run[-1].position - run[0].position).length > _CLOSE_BY * size:
        return 0.0
    way, end = heading(run[0].yaw), run[-1].position
    past = max((state.position - end).dot(way) for state in run)
    return past if past > _UNSEEN * size and run[0].velocity.dot(way) > 0.0 else 0.0


def _calmer_ways(prover: Prover, leg: Leg, run: Sequence[State]) -> Iterator[tuple[Prover, float]]:
    """To drive a leg that gave this `run`: with a stop after its drop, or slower into its move."""
    entry = _entry(prover, leg)
    if any(state.mode.lands_heavily for state in run):
        yield prover.stopping(), entry
    slower = (each * prover.pilot.context.settings.size for each in _SLOW_ENTRIES)
    yield from ((prover, slow) for slow in slower if slow < entry and _is_run_at(leg))


def _driven(
    prover: Prover, start: Proved, legs: Sequence[Leg], index: int, entry: float
) -> Steps[Proved | None]:
    following = legs[index + 1] if index + 1 < len(legs) else None
    outcome = yield from prover.prove(start, legs[index], following, entry)
    return outcome if isinstance(outcome, Proved) else None


def _is_run_at(leg: Leg) -> bool:
    attempt = leg.move and leg.move.attempt
    return leg.point is None and attempt is not None and attempt.script is None


def _entry(prover: Prover, leg: Leg) -> float:
    """The speed that suits the move. A link's own traversal is that of its last move."""
    context = prover.pilot.context
    name = leg.move.action if leg.move else None
    action = next((each for each in context.character.actions if each.name == name), None)
    traversal = context.moves[action.trigger].traversal if action else None
    return traversal.pace * context.settings.size if traversal else math.inf


def _jolts(prover: Prover, end: Proved | None, start: Proved) -> float:
    """Their sum over a run; infinite if there is no run."""
    total, trace = (0.0, end.trace) if end else (math.inf, None)
    while trace is not None and trace is not start.trace:
        total, trace = total + prover.pilot.jolt(trace), trace.before
    return total
