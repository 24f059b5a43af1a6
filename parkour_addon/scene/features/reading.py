"""Reads a scene's climb points and links into the core's Network, in metres.

It also joins the points of instances that stand side by side, and finds the moving collider that
carries each point.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import bpy

from ...core.collision.protocol import Collider
from ...core.features.linking import linking_steps
from ...core.features.network import (
    CarriedNetwork,
    ClimbPoint,
    Link,
    LinkKind,
    Network,
    direction_between,
)
from ...core.features.rules import ClimbRules
from ...core.moves import ABOUT, MOVES
from ...core.progress import finished
from ...core.sim.context import capsule_for
from ...core.sim.settings import Settings
from ..data.fields import version_notices
from ..data.properties import object_properties
from ..data.units import metres_per_unit
from ..level.collision_rules import can_move
from ..level.reading import Level
from ..rig.characters import scene_character
from .occurrences import Group, point_groups
from .placement import outward
from .properties import climb_properties, decoded_direction, settle

_KINDS = dict(LinkKind.__members__)
SCENE_GROUP = 0  # its points are linked by hand or by generation, never across a seam
_SAME_PLACE = 0.05  # metres at size 1: points of two instances that are this near become one
_SAME_FACING = 0.95  # the cosine of the angle between two normals
# At size 1: how far from a collider its point may be, with no parent and with a moving one.
_ON_IT, _WITH_IT = 0.06, 2.0


class Owner(NamedTuple):
    """Names, since an undo ends every reference to an object."""

    name: str  # of the empty
    instancer: str | None = None  # the one in the scene, for a point of an instance
    library: str | None = None  # the path of the file that the empty is linked from

    def empty(self) -> bpy.types.Object | None:
        return bpy.data.objects.get((self.name, self.library))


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


def read_network(
    scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer, rules: ClimbRules | None = None
) -> SceneNetwork:
    """Without `rules`, the level is read only if instances are near enough to be linked."""
    view_layer.update()
    reader = _Reader(metres_per_unit(scene))
    groups = point_groups(scene, view_layer)
    for number, group in enumerate(groups):
        reader.add(group, number)
    if len(groups) > 2:  # the scene's own, and two instances
        settings = rules.settings if rules else climb_settings(scene)
        reader.weld(welds(reader.points, reader.groups, settings.size))
        reader.links += seam_links(
            Network(reader.points, reader.links),
            reader.groups,
            max(settings.jump_link_length, settings.corner_link_length, settings.move_link_length),
            lambda: rules or climb_rules(scene, view_layer),
        )
    return SceneNetwork(
        Network(reader.points, reader.links),
        tuple(reader.owners),
        tuple(reader.slots),
        tuple(reader.loose_ends),
        tuple(reader.notices[:1]),
    )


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
    settings = climb_settings(scene)
    return ClimbRules(capsule_for(settings, Level(scene, view_layer).trees), settings)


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
        self.notices: list[str] = []

    def add(self, group: Group, number: int) -> None:
        settle(empty for empty, _ in group.points)
        placed = [each for each in group.points if math.isfinite(each[1].translation.length)]
        indices = {empty: index for index, (empty, _) in enumerate(placed, len(self.points))}
        self._add_points(group._replace(points=placed))
        self.groups += [number] * len(placed)
        for (empty, matrix), source in zip(placed, indices.values(), strict=True):
            for row, stored in enumerate(climb_properties(empty).links):
                target = indices.get(stored.target, source)
                if target == source:
                    self.loose_ends.append(Slot(source, self.owners[source], row))
                    continue
                direction = decoded_direction(stored.own_direction, matrix) or direction_between(
                    self.points[source], self.points[target]
                )
                kind = _KINDS.get(stored.kind, LinkKind.JUMP)
                self.links.append(Link(source, target, kind, direction, stored.two_way))
                self.slots.append(Slot(source, self.owners[source], row))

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

    def _add_points(self, group: Group) -> None:
        path = "".join(f"{each.name}/" for each in group.instancers)
        instancer = group.instancers[0].name if group.instancers else None
        for empty, matrix in group.points:
            stored, name, library = climb_properties(empty), empty.name, empty.library
            self.notices += version_notices(name, stored)
            point_id = self._unique(path + stored.uid)
            position = matrix.translation * self._scale
            self.points.append(
                ClimbPoint(point_id, path + name, position, outward(matrix), stored.mount)
            )
            self.owners.append(Owner(name, instancer, library.filepath if library else None))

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


def seam_links(
    network: Network, groups: Sequence[int], reach: float, rules: Callable[[], ClimbRules]
) -> list[Link]:
    """Asks for the rules, which need the level's trees, only if two instances are in reach."""
    if not any(
        _is_seam(groups, index, other)
        for index, point in enumerate(network.points)
        if groups[index] != SCENE_GROUP
        for other in network.near(point.position, reach)
    ):
        return []
    return finished(linking_steps(rules(), network, partial(_is_seam, groups)))


def _is_seam(groups: Sequence[int], first: int, second: int) -> bool:
    return groups[first] != groups[second] and SCENE_GROUP not in (groups[first], groups[second])


def on_their_carriers(climbing: SceneNetwork, level: Level, size: float) -> SceneNetwork:
    """Ask before the colliders have left the frame on which both were read."""
    if not level.trees.has_movers:
        return climbing
    pairs = zip(climbing.network.points, climbing.owners, strict=True)
    carriers = [_carrier(point, owner, level, size) for point, owner in pairs]
    if not any(carriers):
        return climbing
    return climbing._replace(network=CarriedNetwork(climbing.network, carriers, level.trees))


def _carrier(point: ClimbPoint, owner: Owner, level: Level, size: float) -> Collider | None:
    trees, empty = level.trees, owner.empty()
    parent = empty.parent if empty else None
    instancer = level.scene.objects.get(owner.instancer) if owner.instancer else None
    holders = [each for each in (instancer, parent) if each is not None]
    if not holders:
        touch = trees.nearest(point.position, _ON_IT * size)
        return touch.collider if touch and trees.displacement(touch.collider) is not None else None
    if not any(map(can_move, holders)):
        return None
    touches = trees.overlap(point.position, _WITH_IT * size)
    nearest = min(
        (each for each in touches if trees.displacement(each.collider) is not None),
        key=lambda each: (
            level.owners[each.collider.index] != holders[0],
            (each.point - point.position).length,
        ),
        default=None,
    )
    return nearest.collider if nearest else None
