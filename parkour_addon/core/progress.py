"""Long work as a generator, which yields its progress from 0 to 1 and returns its result."""

import gc
from collections.abc import Callable, Generator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Steps = Generator[float, None, Result]


def finished(steps: Steps[Result], report: Callable[[float], None] = lambda share: None) -> Result:
    while True:
        try:
            report(next(steps))
        except StopIteration as end:
            result: Result = end.value
            return result


def between(start: float, end: float, steps: Steps[Result]) -> Steps[Result]:
    """The same work as one part of a longer job."""
    while True:
        try:
            share = next(steps)
        except StopIteration as stop:
            result: Result = stop.value
            return result
        yield start + (end - start) * share


def without_long_pauses(steps: Steps[Result]) -> Steps[Result]:
    """The same work, during which the garbage collector looks only at one step's new objects.

    A look at all that there are takes longer than a frame, and long work sets off several.
    """
    try:
        while True:
            gc.freeze()
            yield next(steps)
    except StopIteration as end:
        result: Result = end.value
        return result
    finally:
        gc.unfreeze()
        steps.close()


def mapped(
    work: Callable[[Item], Result], items: Sequence[Item], batch: int
) -> Steps[list[Result]]:
    """The result for each item, with a yield after each `batch` of them."""
    results: list[Result] = []
    for first in range(0, len(items), batch):
        results += map(work, items[first : first + batch])
        yield len(results) / len(items)
    return results
