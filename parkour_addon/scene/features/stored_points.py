"""Copies what a scene's climb points and rails store into plain values.

Comparing two copies tells whether the network has changed, at a fraction of the cost of making it.
"""

import math
from typing import NamedTuple

import bpy
from mathutils import Matrix

from ...core.progress import Steps, between, mapped
from ..data.fields import version_notices
from ..data.objects import library_path
from ..data.units import metres_per_unit
from .occurrences import POINTS_IN_A_SLICE, Group, Placed, point_group_steps
from .properties import climb_properties, is_settled, settle_all
from .rails import StoredRail, settle_rails, stored_rail

# The target's index in the group, or None if it is not there; kind; two_way; own_direction.
StoredLink = tuple[int | None, str, bool, int]
_RAILS_IN_A_SLICE = 50  # reading so many takes a few milliseconds


class StoredPoint(NamedTuple):
    uid: str
    name: str
    library: str | None  # the path of the file that the empty is linked from
    matrix: Matrix  # in world space, in Blender units
    mount: bool
    links: tuple[StoredLink, ...]
    needs_edge: bool


class StoredGroup(NamedTuple):
    instancers: tuple[str, ...]  # outermost first
    points: list[StoredPoint]


class StoredPoints(NamedTuple):
    groups: list[StoredGroup]  # the scene's own is first
    metres_per_unit: float
    notices: tuple[str, ...]
    rails: tuple[StoredRail, ...]


def stored_point_steps(
    scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer
) -> Steps[StoredPoints]:
    view_layer.update()
    found = yield from between(0.0, 0.4, point_group_steps(scene, view_layer))
    with_points = [found[0], *(group for group in found[1:] if group.points)]
    groups, notices, share = [], list[str](), 0.6 / len(with_points)
    for done, group in enumerate(with_points):
        start = 0.4 + share * done
        groups.append((yield from between(start, start + share, _group_steps(group, notices))))
    scale = metres_per_unit(scene)
    rails = yield from between(1.0, 1.0, rail_steps(found, scale))
    return StoredPoints(groups, scale, tuple(notices[:1]), tuple(rails))


def rail_steps(groups: list[Group], scale: float) -> Steps[list[StoredRail]]:
    placed = [(group, *each) for group in groups for each in group.rails]
    settle_rails(curve for _, curve, _ in placed)

    def read(each: tuple[Group, bpy.types.Object, Matrix]) -> StoredRail:
        group, curve, matrix = each
        return stored_rail(curve, scale, matrix, tuple(e.name for e in group.instancers))

    return (yield from mapped(read, placed, _RAILS_IN_A_SLICE))


def _group_steps(group: Group, notices: list[str]) -> Steps[StoredGroup]:
    placed = [each for each in group.points if math.isfinite(each[1].translation.length)]
    indices = {empty: index for index, (empty, _) in enumerate(placed)}

    def read(each: Placed) -> StoredPoint:
        empty, matrix = each
        stored, name, path = climb_properties(empty), empty.name, library_path(empty)
        notices.extend(version_notices(name, stored))
        links = [(indices.get(e.target), e.kind, e.two_way, e.own_direction) for e in stored.links]
        return StoredPoint(
            stored.uid, name, path, matrix, stored.mount, tuple(links), stored.needs_edge
        )

    instancers = tuple(each.name for each in group.instancers)
    yield 0.0
    points = yield from mapped(read, placed, POINTS_IN_A_SLICE)
    pairs = zip(placed, points, strict=True)
    if not all(is_settled(empty, point.uid) for (empty, _), point in pairs):
        settle_all()
        points = yield from between(1.0, 1.0, mapped(read, placed, POINTS_IN_A_SLICE))
    notices.extend(_lost_link_notices([empty for empty, _ in placed], points))
    return StoredGroup(instancers, points)


def _lost_link_notices(empties: list[bpy.types.Object], points: list[StoredPoint]) -> list[str]:
    """glTF's custom properties bring the points back, but not what their links led to."""
    ends = [link[0] for point in points for link in point.links]
    if len(ends) < 2 or ends.count(None) <= len(ends) / 2:
        return []
    lost = sum(link.target is None for each in empties for link in climb_properties(each).links)
    if lost <= len(ends) / 2:
        return []  # they lead to points that are deleted or switched off
    return [
        f"{lost:,} of {len(ends):,} climb links have lost their targets, as they do in a plain "
        "glTF. Link the points again, or export the level with File > Export > Parkour Level."
    ]
