"""Keeps compiled clips from one run to the next."""

import operator
from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, TypeVar, TypeVarTuple

from .skeleton import Skeleton

_Result = TypeVar("_Result")
_Arguments = TypeVarTuple("_Arguments")
_MOST_RESULTS = 600  # a character needs about 200
_MOST_KEYS = 80  # a character needs one for its skeleton, and one for each Action that it plays


class ClipCache:
    """Clips and skeletons are immutable and compared by identity, so no result can be stale."""

    def __init__(self) -> None:
        self._results: Callable[..., Any] = lru_cache(_MOST_RESULTS)(operator.call)
        self._boxes: Callable[[Hashable], list[Any]] = lru_cache(_MOST_KEYS)(lambda _key: [])

    def get(self, work: Callable[[*_Arguments], _Result], *arguments: *_Arguments) -> _Result:
        """`work(*arguments)`, which must depend on nothing else."""
        return self._results(work, *arguments)  # type: ignore[no-any-return]

    def by_key(self, key: Hashable, make: Callable[[], _Result]) -> _Result:
        """What `make` first gave for this key, which must cover all that the result depends on."""
        box: list[_Result] = self._boxes(key)
        if not box:
            box.append(make())
        return box[0]

    def known_skeleton(self, skeleton: Skeleton) -> Skeleton:
        """An earlier skeleton with exactly these measures, so that its clips are found again."""
        measures = [each[:] for each in skeleton.offsets + skeleton.alignments]
        key: tuple[object, ...] = (*measures, skeleton.sole, skeleton.volumes, skeleton.stumps)
        return self.by_key(key, lambda: skeleton)
