"""Tells points that the user moved from those that only seem moved after Apply Transforms.

Applying a wall's transform rewrites its mesh and its points, and leaves no other trace. The points
then all differ from the record by one affine map, and any that does not fit it was moved by hand.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
from mathutils import Vector

from ..arrays import Floats
from .network import ClimbPoint, Network
from .succession import SAME_PLACE, Former

_FLAT = 1e-3  # points that spread less on one axis than this share of the widest lie in a plane
_SAME_NORMAL = 0.005


def carried(
    formers: Sequence[Former],
    present: Mapping[str, ClimbPoint],
    untouched: Collection[str],
    spots: Network,
    size: float,
) -> tuple[Sequence[Former], set[str]]:
    """One wall's formers as they would be now, and the ids of the points that were not moved.

    `untouched` are known not to have been. `spots` are the places that generation has just found.
    """
    slack = SAME_PLACE * size
    seen = [each for each in formers if each.id in present]
    in_place = [e for e in seen if (present[e.id].position - e.position).length < slack]
    unmoved = {e.id for e in in_place if (present[e.id].normal - e.normal).length < _SAME_NORMAL}
    unmoved.update(untouched)
    if 2 * len(in_place) >= len(seen):
        return formers, unmoved
    if 2 * len(untouched) > len(seen):
        seen = [each for each in seen if each.id in untouched]
    elif sum(bool(spots.near(each.position, slack)) for each in seen) > sum(
        bool(spots.near(present[each.id].position, slack)) for each in seen
    ):
        return formers, unmoved  # the edges are where they were, so it is the points that moved
    before = np.array([each.position[:] for each in seen])
    after = np.array([present[each.id].position[:] for each in seen])
    rows = _agreeing(before, after, slack)
    if 2 * len(rows) <= len(seen):
        return formers, unmoved
    fitting = {seen[row].id: seen[row] for row in rows}
    places = _mapped(before[rows], after[rows], np.array([each.position[:] for each in formers]))
    moved = []
    for former, place in zip(formers, places.tolist(), strict=True):
        alike = fitting.get(former.id) or max(
            fitting.values(), key=lambda each: each.normal.dot(former.normal)
        )
        position, normal = Vector(place), present[alike.id].normal
        moved.append(former._replace(position=position, normal=normal, last_seen=position))
    return moved, unmoved | fitting.keys()


def _agreeing(before: Floats, after: Floats, slack: float) -> list[int]:
    """The rows that one map explains, found by dropping the worst until the rest fit."""
    rows = list(range(len(before)))
    while 2 * len(rows) > len(before):
        fitted = _mapped(before[rows], after[rows], before[rows])
        errors = np.linalg.norm(fitted - after[rows], axis=1)
        if errors.max() < slack:
            break
        del rows[int(errors.argmax())]
    return rows


def _mapped(before: Floats, after: Floats, places: Floats) -> Floats:
    """`places` under the affine map that best takes `before` to `after`."""
    centre, travel = before.mean(axis=0), after - before
    linear = np.linalg.lstsq(before - centre, travel - travel.mean(axis=0), rcond=_FLAT)[0]
    return np.asarray(places + travel.mean(axis=0) + (places - centre) @ linear)
