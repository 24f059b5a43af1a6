"""Keeps compiled clips from one run to the next.

Clips and skeletons never change, and are compared by identity. So a result is found again only
for the very values that it was made from, and cannot be stale.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, TypeVarTuple

from .skeleton import Skeleton

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")
_MOST_RESULTS = 600  # a character needs about 200


def cached(work: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
    """`work(*arguments)`, which depends on nothing else."""
    result: _Result = _result_of(work, *arguments)
    return result


@lru_cache(maxsize=_MOST_RESULTS)
def _result_of(work: Callable[..., Any], *arguments: Any) -> Any:
    return work(*arguments)


def known_skeleton(skeleton: Skeleton) -> Skeleton:
    """An earlier skeleton with exactly these measures, if there was one."""
    measures = [each[:] for each in skeleton.offsets] + [each[:] for each in skeleton.alignments]
    known = cached(_first_with, (*measures, skeleton.sole))
    if not known:
        known.append(skeleton)
    return known[0]


def _first_with(_measures: object) -> list[Skeleton]:
    return []


def forget_clips() -> None:
    _result_of.cache_clear()
