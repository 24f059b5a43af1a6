"""Adds, moves and links climb points. Lengths are in Blender units."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

from ...core.errors import ParkourError
from ...core.features.network import ClimbPoint, Direction, LinkKind
from ...core.geometry import flat
from ..data.access import active_collection, current_scene, is_local, new_empty
from ..data.guards import (
    finite_numbers,
    is_live,
    own_rows_only,
    require_changeable,
    require_object,
    require_registered,
)
from ..data.rollback import removed_on_error
from .placement import WorldMatrices, placement_of, set_placement
from .properties import (
    AUTO,
    DIRECTIONS,
    POINT_IDS,
    StoredLink,
    climb_properties,
    direction_name,
    is_point,
    settle,
)

POINT_NAME = "ClimbPoint"
_LONGEST_STEM = 50  # bytes: Blender allows a name 63, and a noun and a number follow
_RADIUS = 0.07  # metres, as the empty is drawn
_NEARLY_UPRIGHT = 1e-3  # a normal whose level part is a smaller share of it faces no wall


Held = tuple[bpy.types.Object, StoredLink]  # a link, and the point that stores it


class Neighbour(NamedTuple):
    """A link, as seen from the point that it leaves."""

    target: bpy.types.Object
    kind: str
    direction: Direction
    two_way: bool


def add_climb_point(
    location: Sequence[float] | Vector,
    normal: Sequence[float] | Vector,
    mount: bool = False,
    parent: bpy.types.Object | None = None,
    collection: bpy.types.Collection | None = None,
) -> bpy.types.Object:
    """Adds a point on an edge. Both vectors are in world space; `normal` leaves the wall."""
    return _new_point(POINT_NAME, location, normal, mount, parent, collection)


def add_named_point(
    point: ClimbPoint,
    metres_per_unit: float,
    wall: bpy.types.Object | None,
    needs_edge: bool,
    collection: bpy.types.Collection | None = None,
) -> bpy.types.Object:
    """Adds a point that is named after its wall. `point` is in metres."""
    name = named_after(wall.name_full, "Point") if wall else POINT_NAME
    position = point.position / metres_per_unit
    added = _new_point(name, position, point.normal, point.mount, wall, collection)
    climb_properties(added).needs_edge = needs_edge
    return added


def named_after(wall: str, noun: str) -> str:
    return f"{wall.encode()[:_LONGEST_STEM].decode(errors='ignore')} {noun}"


def _new_point(
    name: str,
    location: Sequence[float] | Vector,
    normal: Sequence[float] | Vector,
    mount: bool,
    parent: bpy.types.Object | None,
    collection: bpy.types.Collection | None,
) -> bpy.types.Object:
    require_registered()
    position = Vector(finite_numbers("location", location, 3))
    outward = level_normal(normal)
    if parent is not None:
        require_parent(parent, "point")
    require_changeable(current_scene())
    collection = collection_for(parent, collection)

    with removed_on_error(new_empty(name, "SPHERE", _RADIUS, current_scene())) as point:
        POINT_IDS.give(point)
        stored = climb_properties(point)
        stored.is_point, stored.mount = True, bool(mount)
        collection.objects.link(point)
        point.parent = parent
        set_placement(point, position, outward)
    return point


def place(point: bpy.types.Object, position: Vector, normal: Vector) -> None:
    """Moves and turns a point. Its links keep the directions that were chosen for them."""
    require_editable([point])
    links = climb_properties(point).links
    directions = [each.direction for each in links]
    set_placement(point, position, level_normal(normal))
    for each, direction in zip(links, directions, strict=True):
        each.direction = direction


def link(
    a: bpy.types.Object,
    b: bpy.types.Object,
    kind: str = "JUMP",
    two_way: bool = True,
    direction: Sequence[int] | str | None = None,
) -> StoredLink:
    """Links `a` to `b`, replacing their earlier links. One-way links in both directions coexist."""
    _require_pair(a, b)
    if not isinstance(kind, str) or kind not in LinkKind.__members__:
        raise ParkourError(f'kind is {kind!r}. Give "JUMP" for a hop or "MOVE" for a shimmy.')
    chosen = _direction_option(direction)
    settle((a, b))
    replaced = [each for each in _links_to(b, a) if two_way or each.two_way]
    require_editable([a])
    remove_links(b, replaced)
    remove_links(a, _links_to(a, b))
    added: StoredLink = climb_properties(a).links.add()
    added.target, added.kind, added.two_way, added.direction = b, kind, bool(two_way), chosen
    a.update_tag()
    return added


def unlink(links: Sequence[Held]) -> None:
    """Removes all of them, or none."""
    by_holder: dict[bpy.types.Object, list[StoredLink]] = defaultdict(list)
    for holder, each in links:
        by_holder[holder].append(each)
    require_editable(by_holder)
    for holder, unwanted in by_holder.items():
        remove_links(holder, unwanted)


def set_mount(points: Sequence[bpy.types.Object], mount: bool) -> None:
    require_editable(points)
    for point in points:
        climb_properties(point).mount = mount
        point.update_tag()


def remove_links(holder: bpy.types.Object, unwanted: Sequence[StoredLink]) -> None:
    if not unwanted:
        return
    require_editable([holder])
    links = climb_properties(holder).links
    with own_rows_only(holder, "link"):
        for index in reversed([index for index, each in enumerate(links) if each in unwanted]):
            links.remove(index)
    holder.update_tag()


def stored_links(point: bpy.types.Object) -> Iterator[Held]:
    """Each link between this point and another, either way, with the point that holds it."""
    for each in climb_properties(point).links:
        if each.target != point and _exists(each.target):
            yield point, each
    users: Any = bpy.data.user_map(subset=[point], key_types={"OBJECT"}, value_types={"OBJECT"})
    for holder in sorted(users[point] - {point}, key=lambda user: user.name_full):
        if _exists(holder):
            yield from ((holder, each) for each in _links_to(holder, point))


def neighbours(a: bpy.types.Object) -> list[Neighbour]:
    """The links that leave a point, whichever end stores them. It writes nothing."""
    require_point(a)
    found = []
    for holder, each in stored_links(a):
        assert each.target is not None
        right, up = each.direction_for(in_world(holder), in_world(each.target))
        if holder == a:
            found.append(Neighbour(each.target, each.kind, (right, up), each.two_way))
        elif each.two_way:
            found.append(Neighbour(holder, each.kind, (-right, -up), True))
    return found


def require_editable(points: Iterable[bpy.types.Object]) -> None:
    require_changeable(*map(climb_properties, points))


def require_point(candidate: object) -> None:
    candidate = require_object(candidate, "climb point", "a climb point's empty")
    if not is_point(candidate):
        raise ParkourError(f"{candidate.name} is not a climb point. Choose one, or add one.")


def in_world(point: bpy.types.Object, scale: float = 1.0) -> ClimbPoint:
    position, normal = placement_of(point)
    return ClimbPoint(climb_properties(point).uid, point.name, position * scale, normal)


def _exists(point: bpy.types.Object | None) -> bool:
    # A link keeps a deleted point alive, outside every collection.
    return point is not None and is_point(point) and bool(point.users_collection)


def _links_to(holder: bpy.types.Object, target: bpy.types.Object) -> list[StoredLink]:
    return [each for each in climb_properties(holder).links if each.target == target]


def _require_pair(a: bpy.types.Object, b: bpy.types.Object) -> None:
    require_point(a)
    require_point(b)
    if a == b:
        raise ParkourError(f"{a.name} cannot be linked to itself. Choose two points.")


def require_parent(parent: object, noun: str) -> None:
    if not is_live(parent, bpy.types.Object):
        raise ParkourError(f"parent is {parent!r}. Pass the object that the {noun} is on, or None.")
    if WorldMatrices().of(parent).determinant() == 0.0:
        raise ParkourError(
            f"{parent.name} has a scale of 0 on one axis, so a {noun} cannot follow it. "
            "Apply its scale first."
        )


def collection_for(parent: bpy.types.Object | None, wanted: object) -> bpy.types.Collection:
    """Beside the parent, so that a point on a kit's piece is part of the kit."""
    if wanted is None:
        beside = filter(is_local, parent.users_collection if parent else ())
        return next(beside, None) or active_collection()
    if not is_live(wanted, bpy.types.Collection):
        raise ParkourError(f"collection is {wanted!r}. Pass a collection, or None.")
    if not is_local(wanted):
        raise ParkourError(f"{wanted.name} is linked from another file. Choose a local collection.")
    return wanted


def level_normal(normal: Sequence[float] | Vector) -> Vector:
    given = Vector(finite_numbers("normal", normal, 3, 2)).to_3d()
    if flat(given).length <= given.length * _NEARLY_UPRIGHT:
        raise ParkourError(
            f"normal is {given[:]}, which points out of no wall. Give one such as (0, -1, 0)."
        )
    return flat(given).normalized()


def _direction_option(direction: Any) -> str:
    if direction is None:
        return AUTO
    if isinstance(direction, str):
        if direction == AUTO or direction in DIRECTIONS:
            return direction
    elif hasattr(direction, "__len__") and (name := direction_name(tuple(direction))) != AUTO:
        return name
    raise ParkourError(
        f"direction is {direction!r}. Give (right, up) with each -1, 0 or 1 and not both 0, "
        'a name such as "UP_LEFT", or None to follow the points.'
    )
