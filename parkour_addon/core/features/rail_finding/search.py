"""From a level's meshes to its rails."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...arrays import Bools, Floats
from ...collision.cached import ColliderMesh
from ...collision.protocol import Collider, World
from ...geometry import DOWN
from ...progress import Steps, between
from ..coverage import Coverage
from ..exclusions import Solids
from ..placing import is_climbable
from ..rails import Rail, RailKind
from .candidate import Candidate
from .joints import Joints
from .ladders import ladders_among
from .lookup import RailLookup, samples_of
from .rods import Rod, rods_of
from .room import Room, is_most
from .sections import Sections, joined, sections_of
from .spans import spans_of
from .uprights import through_bends, upright_rails

_BATCH = 10_000  # triangles that are cut together
_NEIGHBOURHOOD = 1.0  # what is further from a rod does not change what it is
_TOUCHING = 0.02  # a left-out face this near to a rail's surface is part of it
_SAME_LINE = 0.1  # two rails that keep this close are one
_CHEST = 0.2  # from a rail to the place that tells whether it is inside a solid


class FoundRail(NamedTuple):
    rail: Rail  # with no id or name
    colliders: tuple[Collider, ...]  # that it is made of, the main one first


def find_rails(
    world: World,
    meshes: Sequence[ColliderMesh],
    size: float,
    wanted: Collection[int] | None,
    start: Vector | None,
    coverage: Coverage,
) -> Steps[list[FoundRail]]:
    """The rails of which a `wanted` collider is part, by its index. `start` is as for `Solids`."""
    room = Room(world, size)
    usable = [mesh for mesh in meshes if len(mesh.triangles) and is_climbable(mesh.collider)]
    if wanted is None:
        sections = yield from between(0.0, 0.4, _sections(usable, size))
        rods = yield from between(0.4, 0.6, _rods(sections, room))
    else:
        rods = yield from between(0.0, 0.6, _rods_round(wanted, usable, size, room))
    colliders = {mesh.collider.index: mesh.collider for mesh in usable}
    candidates = yield from between(0.6, 0.95, _candidates(rods, room, wanted))
    rails = {_rail(each, size): each.colliders for each in sorted(candidates, key=_rank)}
    solids, lookup = Solids(world, meshes, size, start), RailLookup(rails, size)
    kept: dict[Rail, FoundRail] = {}
    for rail, indices in rails.items():
        found = FoundRail(rail, tuple(colliders[index] for index in indices))
        is_new = not any(each in kept for each in lookup.doubles(rail, _SAME_LINE * size))
        if is_new and _is_covered(rail, coverage, size) and not _is_buried(found, solids, size):
            kept[rail] = found
        yield 1.0
    order = sorted(kept, key=lambda rail: [round(each / size, 2) for each in rail.line[0].zyx[:]])
    return [kept[rail] for rail in order]


def _rank(candidate: Candidate) -> tuple[float, float]:
    """A rope comes before its knots, and the outside of a hollow pipe before its inside."""
    return -round((candidate.line[-1] - candidate.line[0]).length, 1), -round(candidate.radius, 3)


def _sections(meshes: Sequence[ColliderMesh], size: float) -> Steps[list[Sections]]:
    totals = np.cumsum([len(mesh.triangles) for mesh in meshes]) // _BATCH
    limits = [0, *(np.flatnonzero(np.diff(totals)) + 1).tolist(), len(meshes)]
    found = []
    for first, last in pairwise(limits if meshes else ()):
        for sections in sections_of(meshes[first:last], size):
            found.append(sections)
            yield first / len(meshes)
        yield last / len(meshes)
    return found


def _rods(sections: list[Sections], room: Room) -> Steps[list[Rod]]:
    rods = (yield from rods_of(joined(sections), room)) if sections else []
    uprights = through_bends([rod for rod in rods if rod.is_upright], room)
    return [*uprights, *(rod for rod in rods if not rod.is_upright)]


def _rods_round(
    wanted: Collection[int], meshes: Sequence[ColliderMesh], size: float, room: Room
) -> Steps[list[Rod]]:
    """Those of the wanted meshes, and those that lead on from them, as a ladder's rungs do."""
    is_read = np.array([mesh.collider.index in wanted for mesh in meshes], dtype=bool)
    fresh = yield from between(0.0, 0.5, _sections(_chosen(meshes, is_read), size))
    sections, boxes = list(fresh), None
    while places := [each.centre for each in fresh if len(each.centre)]:
        boxes = _boxes(meshes) / size if boxes is None else boxes
        is_next = _are_near(boxes, np.concatenate(places)) & ~is_read
        is_read |= is_next
        fresh = yield from between(0.5, 0.5, _sections(_chosen(meshes, is_next), size))
        sections += fresh
        # Only a small mesh leads further, or one house would bring in the whole street.
        is_small = np.ptp(boxes[:, :, :2], axis=1).min(axis=1) < 2 * _NEIGHBOURHOOD
        small = [mesh.collider.index for mesh in _chosen(meshes, is_next & is_small)]
        fresh = [each.rows(np.isin(each.collider, small)) for each in fresh]
    return (yield from between(0.5, 1.0, _rods(sections, room)))


def _chosen(meshes: Sequence[ColliderMesh], is_chosen: Bools) -> list[ColliderMesh]:
    return [meshes[index] for index in np.flatnonzero(is_chosen)]


def _boxes(meshes: Sequence[ColliderMesh]) -> Floats:
    vertices = np.concatenate([mesh.vertices for mesh in meshes])
    firsts = np.cumsum([0, *(len(mesh.vertices) for mesh in meshes)])[:-1]
    return np.stack([each.reduceat(vertices, firsts) for each in (np.fmin, np.fmax)], axis=1)


def _are_near(boxes: Floats, places: Floats) -> Bools:
    low, high = boxes[:, 0] - _NEIGHBOURHOOD, boxes[:, 1] + _NEIGHBOURHOOD
    is_near: Bools = ((low <= places.max(axis=0)) & (high >= places.min(axis=0))).all(axis=1)
    for index in np.flatnonzero(is_near):
        is_near[index] = ((low[index] <= places) & (places <= high[index])).all(axis=1).any()
    return is_near


def _candidates(
    rods: list[Rod], room: Room, wanted: Collection[int] | None
) -> Steps[list[Candidate]]:
    def is_wanted(each: Rod | Candidate) -> bool:
        return wanted is None or any(index in wanted for index in each.colliders)

    joints, found, used = Joints(rods), list[Candidate](), set[Rod]()
    for ladder, parts in ladders_among(rods, joints, room):
        found += [ladder] if ladder and is_wanted(ladder) else []
        used.update(parts)
        yield 0.0
    for index, rod in enumerate(rods):
        if rod not in used and is_wanted(rod):
            found += (upright_rails if rod.is_upright else spans_of)(rod, joints, room)
            yield index / len(rods)
    return found


def _rail(found: Candidate, size: float) -> Rail:
    line = tuple(point * size for point in found.line)
    width = (found.width or Rail.width) * size
    return Rail("", "", found.kind, line, found.normal, found.radius * size, width)


def _is_covered(rail: Rail, coverage: Coverage, size: float) -> bool:
    """A rail that is partly between the heights is kept whole."""
    heights, (lowest, highest) = [point.z for point in rail.line], coverage.heights
    if max(heights) < lowest or min(heights) > highest:
        return False
    if (left_out := coverage.left_out) is None:
        return True
    # A ladder's line runs between its rungs too, so it is tried at the first and the last.
    places = (rail.line[0], rail.line[-1]) if rail.kind is RailKind.LADDER else samples_of(rail)
    reach = rail.radius + _TOUCHING * size
    return not is_most([_is_enclosed(left_out, place, rail, reach) for place in places])


def _is_enclosed(faces: World, place: Vector, rail: Rail, reach: float) -> bool:
    """By the climber's side, since a wall that is left out may touch the back of a pipe."""
    front = place + rail.normal * rail.radius if rail.kind.is_braced else place
    return faces.nearest(front, reach) is not None


def _is_buried(found: FoundRail, solids: Solids, size: float) -> bool:
    rail = found.rail
    aside = rail.normal if rail.kind.is_upright else DOWN
    places = (each + aside * (rail.radius + _CHEST * size) for each in samples_of(rail))
    return is_most([solids.bury(each, found.colliders[0]) for each in places])
