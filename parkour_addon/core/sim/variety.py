"""A move that is repeated changes sides and varies a little. The same run always varies alike."""

from .state import State

_GOLDEN = 0.6180339887  # steps of this size round a circle never come back to the same place


def counted(state: State, kind: str) -> tuple[State, int]:
    """The state with one more move of this kind, and how many came before that."""
    counts = dict(state.repeats)
    before = counts.get(kind, 0)
    return state._replace(repeats=tuple((counts | {kind: before + 1}).items())), before


def variation(repeat: int) -> float:
    """From -1 to 1. The first of a kind is 0."""
    return (repeat * _GOLDEN + 0.5) % 1.0 * 2.0 - 1.0
