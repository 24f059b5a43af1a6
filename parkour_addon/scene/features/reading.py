"""Reads a scene's climb points, links and rails into the core's Network, in metres.

It also joins the points of instances that stand side by side, and finds the moving collider that
carries each point and rail.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

import bpy
from mathutils import Vector

from ...core.collision.protocol import Collider, World
from ...core.features.linking import linking_steps
from ...core.features.network import (
    CarriedNetwork,
    ClimbPoint,
    Link,
    LinkKind,
    Network,
    direction_between,
)
from ...core.features.rails import Rail
from ...core.features.rules import ClimbRules
from ...core.moves import ABOUT, MOVES
from ...core.progress import Steps, between, finished, mapped
from ...core.sim.context import capsule_for
from ...core.sim.settings import Settings
from ..data.caches import caches
from ..data.objects import library_path
from ..data.properties import object_properties
from ..level.collision_rules import can_move
from ..level.reading import Level, read_level
from ..rig.characters import scene_character
from .occurrences import POINTS_IN_A_SLICE
from .placement import outward
from .properties import decoded_direction
from .rails import StoredRail, instance_path
from .stored_points import StoredGroup, StoredPoint, StoredPoints, stored_point_steps

_KINDS = dict(LinkKind.__members__)
SCENE_GROUP = 0  # its points are linked by hand or by generation, never across a seam
_SAME_PLACE = 0.05  # metres at size 1: points of two instances that are this near become one
_SAME_FACING = 0.95  # the cosine of the angle between two normals
# At size 1: how far from a collider its point may be, with no parent and with a moving one.
_ON_IT, _WITH_IT = 0.06, 2.0
_BETWEEN_RUNGS = 0.2  # metres at size 1: how far a rail's line may be from the mesh that it marks
_RAIL_SAMPLES = (0.5, 0.25, 0.75, 0.0, 1.0)  # shares of its length, where a carrier is sought


class Owner(NamedTuple):
    """Names, since an undo ends every reference to an object."""

    name: str  # of the empty, or of a rail's curve
    instancer: str | None = None  # the one in the scene, for a point of an instance
    library: str | None = None  # the path of the file that the empty is linked from
    needs_edge: bool = False

    @staticmethod
    def key_of(empty: bpy.types.Object) -> tuple[str, str | None]:
        """Its name and its library, as an owner has them."""
        return empty.name, library_path(empty)

    @property
    def name_in_scene(self) -> str:
        """Of the object that a user can select for it."""
        return self.instancer or self.name

    def empty(self) -> bpy.types.Object | None:
        return bpy.data.objects.get((self.name, self.library))


class EmptyIndex:
    """For many owners: Blender finds an object by its name by searching them all."""

    def __init__(self) -> None:
        self._named = {Owner.key_of(each): each for each in bpy.data.objects}

    def parent_of(self, owner: Owner) -> bpy.types.Object | None:
        empty = self._named.get((owner.name, owner.library))
        return empty.parent if empty else None


class Slot(NamedTuple):
    """Where a link is stored."""

    point: int
    holder: Owner
    row: int


class SceneNetwork(NamedTuple):
    network: Network
    owners: tuple[Owner, ...]  # for each point
    slots: tuple[Slot, ...]  # for each stored link; the links across seams come after those
    loose_ends: tuple[Slot, ...]  # stored links whose target is not there
    notices: tuple[str, ...]
    rail_owners: tuple[Owner, ...] = ()  # for each rail
    unusable_rails: tuple[StoredRail, ...] = ()  # those that are left out, each with its fault


def read_network(
    scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer, rules: ClimbRules | None = None
) -> SceneNetwork:
    """Without `rules`, the level is read only if instances are near enough to be linked."""
    stored = finished(stored_point_steps(scene, view_layer))
    return finished(network_steps(stored, scene, view_layer, rules))


class NetworkCache:
    """The last network that had no seams. Those depend on the level, so they are never kept."""

    stored: StoredPoints | None = None
    read: SceneNetwork


def network_steps(
    stored: StoredPoints,
    scene: bpy.types.Scene,
    view_layer: bpy.types.ViewLayer,
    rules: ClimbRules | None,
) -> Steps[SceneNetwork]:
    cache = caches.of(NetworkCache)
    if cache.stored == stored:
        return cache.read
    reader = _Reader(stored.metres_per_unit)
    for number, group in enumerate(stored.groups):
        for _ in reader.adding_steps(group, number):
            yield 0.5 * number / len(stored.groups)
    if has_seams := len(stored.groups) > 2:  # the scene's own, and two instances
        settings = rules.settings if rules else climb_settings(scene)
        reader.weld(welds(reader.points, reader.groups, settings.size))
        yield 0.5
        seams = seam_link_steps(
            Network(reader.points, reader.links),
            reader.groups,
            max(settings.jump_link_length, settings.corner_link_length, settings.move_link_length),
            lambda: rules or climb_rules(scene, view_layer),
        )
        reader.links += yield from between(0.5, 1.0, seams)
    usable = [each for each in stored.rails if not each.fault]
    unusable = tuple(each for each in stored.rails if each.fault)
    read = SceneNetwork(
        Network(reader.points, reader.links, map(reader.rail, usable)),
        tuple(reader.owners),
        tuple(reader.slots),
        tuple(reader.loose_ends),
        (*stored.notices, *_unusable_notices(unusable)),
        tuple(map(rail_owner, usable)),
        unusable,
    )
    if not has_seams:
        cache.stored, cache.read = stored, read
    return read


def rail_owner(stored: StoredRail) -> Owner:
    return Owner(stored.name, stored.instancers[0] if stored.instancers else None, stored.library)


def _unusable_notices(unusable: Sequence[StoredRail]) -> list[str]:
    """The first stands for all."""
    more = f" Check Network lists {len(unusable) - 1:,} more." if len(unusable) > 1 else ""
    return [first.fault_text + more for first in unusable[:1]]


def climb_settings(scene: bpy.types.Scene) -> Settings:
    """Those of the scene's character, at its size; the defaults if there is no character."""
    if (rig := scene_character(scene)) is None:
        return MOVES.settings()
    stored = object_properties(rig)
    values = {name: getattr(stored, name) for name in ABOUT}
    # Starting a run names a NaN. Until then, its default serves.
    sound = {name: each for name, each in values.items() if each == each}
    return MOVES.settings(**sound).sized(stored.size)


def climb_rules(scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> ClimbRules:
    return rules_in(read_level(scene, view_layer).trees, climb_settings(scene))


def rules_in(world: World, settings: Settings) -> ClimbRules:
    return ClimbRules(capsule_for(settings, world), settings)


class _Reader:
    def __init__(self, metres_per_unit: float) -> None:
        self._scale = metres_per_unit
        self._ids: Counter[str] = Counter()
        self.points: list[ClimbPoint] = []
        self.owners: list[Owner] = []
        self.groups: list[int] = []
        self.links: list[Link] = []
        self.slots: list[Slot] = []
        self.loose_ends: list[Slot] = []

    def adding_steps(self, group: StoredGroup, number: int) -> Steps[None]:
        first, path = len(self.points), instance_path(group.instancers)
        instancer = group.instancers[0] if group.instancers else None
        self.points += yield from mapped(
            partial(self._point, path), group.points, POINTS_IN_A_SLICE
        )
        self.owners += [Owner(e.name, instancer, e.library, e.needs_edge) for e in group.points]
        self.groups += [number] * len(group.points)
        for index, point in enumerate(group.points):
            self._add_links(point, first + index, first)
            if (index + 1) % POINTS_IN_A_SLICE == 0:
                yield 1.0

    def _add_links(self, point: StoredPoint, source: int, first: int) -> None:
        """`first` is the index of the group's first point."""
        for row, (in_group, kind, two_way, own_direction) in enumerate(point.links):
            target = source if in_group is None else first + in_group
            slot = Slot(source, self.owners[source], row)
            if target == source:
                self.loose_ends.append(slot)
                continue
            direction = decoded_direction(own_direction, point.matrix) or direction_between(
                self.points[source], self.points[target]
            )
            link = Link(source, target, _KINDS.get(kind, LinkKind.JUMP), direction, two_way)
            self.links.append(link)
            self.slots.append(slot)

    def weld(self, firsts: list[int]) -> None:
        """Merges each point into the one that `firsts` names for it, which takes its links."""
        kept = {old: new for new, old in enumerate(sorted(set(firsts)))}
        moved = [kept[first] for first in firsts]
        mounts = {first for first, point in zip(firsts, self.points, strict=True) if point.mount}
        self.points = [self.points[index]._replace(mount=index in mounts) for index in kept]
        self.owners = [self.owners[index] for index in kept]
        self.groups = [self.groups[index] for index in kept]
        self.links = [
            e._replace(source=moved[e.source], target=moved[e.target]) for e in self.links
        ]
        self.slots = [slot._replace(point=moved[slot.point]) for slot in self.slots]
        self.loose_ends = [slot._replace(point=moved[slot.point]) for slot in self.loose_ends]

    def _point(self, path: str, stored: StoredPoint) -> ClimbPoint:
        point_id, matrix = self._unique(path + stored.uid), stored.matrix
        position = matrix.translation * self._scale
        return ClimbPoint(point_id, path + stored.name, position, outward(matrix), stored.mount)

    def rail(self, stored: StoredRail) -> Rail:
        rail = stored.rail()
        return replace(rail, id=self._unique(rail.id))

    def _unique(self, point_id: str) -> str:
        """Two overrides of one library's point share its id, and cannot be given another."""
        self._ids[point_id] += 1
        count = self._ids[point_id]
        return point_id if count == 1 else f"{point_id}.{count}"


def welds(points: Sequence[ClimbPoint], groups: Sequence[int], size: float) -> list[int]:
    """For each point, the first that another instance has in the same place, or else itself."""
    lookup, firsts = Network(points), list(range(len(points)))
    for index, point in enumerate(points):
        if groups[index] != SCENE_GROUP:
            twins = (
                firsts[other]
                for other in lookup.near(point.position, _SAME_PLACE * size)
                if _is_seam(groups, index, other)
                and points[other].normal.dot(point.normal) > _SAME_FACING
            )
            firsts[index] = min((index, *twins))
    return firsts


def seam_link_steps(
    network: Network, groups: Sequence[int], reach: float, rules: Callable[[], ClimbRules]
) -> Steps[list[Link]]:
    """Asks for the rules, which need the level's trees, only if two instances are in reach."""
    if not any(
        _is_seam(groups, index, other)
        for index, point in enumerate(network.points)
        if groups[index] != SCENE_GROUP
        for other in network.near(point.position, reach)
    ):
        return []
    return (yield from linking_steps(rules(), network, partial(_is_seam, groups)))


def _is_seam(groups: Sequence[int], first: int, second: int) -> bool:
    return groups[first] != groups[second] and SCENE_GROUP not in (groups[first], groups[second])


def carrier_steps(climbing: SceneNetwork, level: Level, size: float) -> Steps[SceneNetwork]:
    """Puts points and rails on their carriers. Ask before those leave the frame that was read."""
    if not (level.trees.has_movers or climbing.rail_owners):
        return climbing
    empties = EmptyIndex()

    def holders_of(owner: Owner) -> list[bpy.types.Object]:
        instancer = level.scene.objects.get(owner.instancer) if owner.instancer else None
        return [each for each in (instancer, empties.parent_of(owner)) if each is not None]

    def carrier_of(pair: tuple[ClimbPoint, Owner]) -> Collider | None:
        point, owner = pair
        return _carrier(point.position, holders_of(owner), level, size)

    rails, left_behind, read = [], [], climbing.network
    for rail, owner in zip(read.rails, climbing.rail_owners, strict=True):
        holders = holders_of(owner)
        rails.append(replace(rail, carrier=_rail_carrier(rail, holders, level, size)))
        if not rails[-1].carrier and any(map(can_move, holders)):
            left_behind.append(
                f"The {rail.kind.label} '{rail.name}' stays where it is during a run, since "
                "nothing that collides moves with it. Parent it to the moving mesh."
            )
        yield 0.0
    climbing = climbing._replace(notices=(*climbing.notices, *left_behind[:1]))
    if not level.trees.has_movers:
        return climbing
    if any(rail.carrier for rail in rails):
        climbing = climbing._replace(network=Network(read.points, read.links, rails))
    pairs = list(zip(climbing.network.points, climbing.owners, strict=True))
    carriers = yield from mapped(carrier_of, pairs, POINTS_IN_A_SLICE)
    if not any(carriers):
        return climbing
    return climbing._replace(
        network=CarriedNetwork(climbing.network, carriers, level.trees, _WITH_IT * size)
    )


def _rail_carrier(
    rail: Rail, holders: Sequence[bpy.types.Object], level: Level, size: float
) -> Collider | None:
    places, trees = [rail.at(rail.length * share) for share in _RAIL_SAMPLES], level.trees
    if not trees.has_movers:
        return None
    if holders:
        # A long rail may be far from its parent everywhere that is sampled.
        own = (e.placed.collider for e in level.movers if e.owner == holders[0])
        near = list(filter(None, (_carrier(place, holders, level, size) for place in places)))
        nearest_own = (each for each in near if level.owners[each.index] == holders[0])
        return next(chain(nearest_own, own, near), None)
    # With no parent, it goes with the mesh that it runs along, and not with a lift that passes.
    touches = [trees.nearest(place, rail.radius + _BETWEEN_RUNGS * size) for place in places]
    collider, count = Counter(touch and touch.collider for touch in touches).most_common(1)[0]
    is_along = collider is not None and 2 * count > len(places)
    return collider if collider and is_along and trees.displacement(collider) is not None else None


def _carrier(
    position: Vector, holders: Sequence[bpy.types.Object], level: Level, size: float
) -> Collider | None:
    trees = level.trees
    if not holders:
        touch = trees.nearest(position, _ON_IT * size)
        return touch.collider if touch and trees.displacement(touch.collider) is not None else None
    if not any(map(can_move, holders)):
        return None
    touches = trees.overlap(position, _WITH_IT * size)
    nearest = min(
        (each for each in touches if trees.displacement(each.collider) is not None),
        key=lambda each: (
            level.owners[each.collider.index] != holders[0],
            (each.point - position).length,
        ),
        default=None,
    )
    return nearest.collider if nearest else None
