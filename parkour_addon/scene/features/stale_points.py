"""Finds the climb points that have lost their edge, and takes them out of the network."""

from collections.abc import Collection, Iterable

import bpy

from ...core.collision.protocol import World
from ...core.features.edges import EdgeCache, EdgeFault
from ...core.features.rules import ClimbRules
from ...core.progress import Steps, finished
from ..data.caches import caches
from ..data.wording import first_few
from .reading import EmptyIndex, SceneNetwork, climb_rules, read_network

_MOST_NAMED = 3  # walls, in one message


def stale_steps(read: SceneNetwork, world: World, size: float) -> Steps[frozenset[int]]:
    """Their indices. Ask before moving colliders leave the frame on which the points were read."""
    tested = [index for index, owner in enumerate(read.owners) if owner.needs_edge]
    if not tested:
        return frozenset()
    points = [read.network.points[index] for index in tested]
    faults = yield from caches.of(EdgeCache).fault_steps(points, world.trees, size)
    # The pieces of a kit are meant to cover one another's edges.
    return frozenset(
        index
        for index, fault in zip(tested, faults, strict=True)
        if fault is EdgeFault.GONE or (fault and not read.owners[index].instancer)
    )


def stale_indices(read: SceneNetwork, rules: ClimbRules) -> frozenset[int]:
    return finished(stale_steps(read, rules.capsule.world, rules.settings.size))


def usable_steps(read: SceneNetwork, world: World, size: float) -> Steps[SceneNetwork]:
    stale = yield from stale_steps(read, world, size)
    return without(read, stale)


def read_usable_network(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> SceneNetwork:
    """The level is read only if some point needs it."""
    read = read_network(scene, view_layer)
    if not any(owner.needs_edge for owner in read.owners):
        return read
    return without(read, stale_indices(read, climb_rules(scene, view_layer)))


def without(read: SceneNetwork, stale: Collection[int]) -> SceneNetwork:
    """Less those points and their links, and with a notice that says so."""
    if not stale:
        return read
    kept = [index for index in range(len(read.owners)) if index not in stale]
    new = {old: index for index, old in enumerate(kept)}
    links = read.network.links
    rows = [row for row, link in enumerate(links) if link.source in new and link.target in new]
    slots = (read.slots[row] for row in rows if row < len(read.slots))
    notice = f"{described(read, by_wall(read, stale))} Press Mend Points, under Climb Network."
    return SceneNetwork(
        read.network.part(kept),
        tuple(read.owners[index] for index in kept),
        tuple(slot._replace(point=new[slot.point]) for slot in slots),
        tuple(e._replace(point=new[e.point]) for e in read.loose_ends if e.point in new),
        (*read.notices, notice),
        read.rail_owners,
        read.unusable_rails,
    )


def by_wall(read: SceneNetwork, indices: Iterable[int]) -> dict[str, list[int]]:
    """By the name of the object that they are on; "" for those whose object has been deleted."""
    empties = EmptyIndex()
    walls: dict[str, list[int]] = {}
    for index in sorted(indices):
        owner = read.owners[index]
        parent = empties.parent_of(owner)
        walls.setdefault(owner.instancer or (parent.name if parent else ""), []).append(index)
    return walls


def described(read: SceneNetwork, walls: dict[str, list[int]]) -> str:
    places = [
        f"'{name}'" if name else f"a deleted object (such as '{read.owners[indices[0]].name}')"
        for name, indices in walls.items()
    ]
    where = first_few(places, _MOST_NAMED)
    if (count := sum(map(len, walls.values()))) == 1:
        return f"A climb point on {where} has lost its edge, and is not used."
    return f"{count:,} climb points on {where} have lost their edge, and are not used."
