"""Lazy queries for what is in the way of a body."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from mathutils import Vector

from ..collision.protocol import Collider, Hit, Touch, World, ray_between

Queries = Iterator[Hit | Touch | None]


def first_blocker(queries: Queries) -> Collider | None:
    """The queries after the first that meets something are never made."""
    met = next(filter(None, queries), None)
    return met and met.collider


def along(world: World, centres: Sequence[Vector], radius: float) -> Queries:
    """What a sphere meets at these centres, or its centre between them."""
    for index, (start, end) in enumerate(pairwise(centres)):
        yield world.nearest(end, radius)
        covered = radius * 2 if index else radius  # the first centre has no sphere
        if (end - start).length > covered:
            yield ray_between(world, start, end)
