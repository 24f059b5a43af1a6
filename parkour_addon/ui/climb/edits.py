"""The edits behind the tool and the buttons. Each checks before it writes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from bpy.types import Context, Object, SpaceView3D

from ...core.features.linking import linking_steps
from ...core.features.network import ClimbPoint, LinkKind
from ...core.features.rules import ClimbRules
from ...core.progress import finished
from ...scene.data.access import current_view_layer
from ...scene.data.guards import require_changeable
from ...scene.features.editing import add_climb_point, link, remove_links, stored_links
from ...scene.features.placement import placement_of
from ...scene.features.properties import (
    DIRECTIONS,
    StoredLink,
    climb_properties,
    direction_name,
    is_point,
)
from ..common.operators import Result, SceneCommand
from .rows import paths_of, spots_along
from .survey import Survey, survey_of

_ROUNDING = 1e-3  # metres, so that points exactly one shimmy apart count as within reach

Held = tuple[Object, StoredLink]  # a link, and the point that stores it


def fitting_kind(rules: ClimbRules, source: ClimbPoint, target: ClimbPoint, kind: str) -> LinkKind:
    """Auto is a Move where the way is short enough, and more along than up."""
    if kind != "AUTO":
        return LinkKind[kind]
    travel = target.position - source.position
    is_near = travel.length <= rules.longest_link(source, target, LinkKind.MOVE) + _ROUNDING
    return LinkKind.MOVE if is_near and abs(travel.z) < travel.xy.length else LinkKind.JUMP


def place_point(
    survey: Survey, point: ClimbPoint, parent: Object | None, auto_mount: bool
) -> Object:
    hang = survey.rules.unchecked_hang(point)
    mount = auto_mount and not isinstance(survey.rules.top(hang), str)
    return add_climb_point(point.position / survey.metres_per_unit, point.normal, mount, parent)


def add_row(
    survey: Survey, guide: Object, spacing: float, flip: bool, linked: bool, auto_mount: bool
) -> list[Object]:
    """Along a curve, or a mesh's selected edges. The points follow that object."""
    added: list[Object] = []
    for path in paths_of(guide, survey.metres_per_unit):
        row = []
        for position, normal in spots_along(path, spacing, survey.rules.capsule):
            point = ClimbPoint("", "", position, -normal if flip else normal)
            row.append(place_point(survey, point, guide, auto_mount))
        if linked:
            closing = row[:1] if path.is_loop and len(row) > 2 else []
            link_pairs(survey, pairwise(row + closing), "AUTO", True)
        added += row
    return added


def link_pairs(
    survey: Survey, pairs: Iterable[tuple[Object, Object]], kind: str, two_way: bool
) -> None:
    pairs = list(pairs)
    _require_editable(point for pair in pairs for point in pair)
    for source, target in pairs:
        ends = _as_point(survey, source), _as_point(survey, target)
        link(source, target, fitting_kind(survey.rules, *ends, kind).name, two_way)


def chain_order(points: Sequence[Object], last: Object | None) -> list[Object]:
    """From one end to the other by the nearest step, running towards `last`."""
    places = np.array([placement_of(point)[0][:] for point in points])
    anchor = places[points.index(last) if last in points else 0]
    order = [int(np.linalg.norm(places - anchor, axis=1).argmax())]
    while len(order) < len(points):
        gaps = np.linalg.norm(places - places[order[-1]], axis=1)
        gaps[order] = np.inf
        order.append(int(gaps.argmin()))
    return [points[index] for index in order]


def auto_link(survey: Survey, points: Sequence[Object]) -> int:
    """Adds the links that can be climbed, and that take no input from a link that is there."""
    _require_editable(points)
    chosen = {i: point for point in points if (i := survey.index_of(point.name)) is not None}
    network = survey.network
    proposed = finished(
        linking_steps(
            survey.rules, network.points, network.links, lambda a, b: a in chosen and b in chosen
        )
    )
    for each in proposed:
        link(chosen[each.source], chosen[each.target], each.kind.name, each.two_way)
    return len(proposed)


def links_of(points: Sequence[Object]) -> list[Held]:
    """The links among several points, or all the links of one."""
    if len(points) == 1:
        return list(stored_links(points[0]))
    among = set(points)
    held = ((point, each) for point in points for each in climb_properties(point).links)
    return [(point, each) for point, each in held if each.target in among]


def unlink_all(links: Sequence[Held]) -> None:
    _require_editable(holder for holder, _ in links)
    by_holder: dict[Object, list[StoredLink]] = {}
    for holder, each in links:
        by_holder.setdefault(holder, []).append(each)
    for holder, unwanted in by_holder.items():
        remove_links(holder, unwanted)


def set_kind(links: Sequence[Held], kind: str) -> None:
    _require_editable(holder for holder, _ in links)
    for holder, each in links:
        _write(holder, each, kind=kind)


def set_direction(links: Sequence[Held], direction: str, seen_from: Object | None) -> None:
    """A two-way link that ends at `seen_from` gets the direction that leaves it."""
    _require_editable(holder for holder, _ in links)
    for holder, each in links:
        is_backwards = each.two_way and each.target == seen_from
        _write(holder, each, direction=_opposite(direction) if is_backwards else direction)


def set_two_way(links: Sequence[Held], two_way: bool, leaving: Object | None) -> None:
    """A link that becomes one-way leaves `leaving`, if that is one of its ends."""
    plans = _plans(links)
    for holder, target, kind, direction, was_two_way in plans:
        if was_two_way and not two_way and target == leaving:
            link(target, holder, kind, False, _opposite(direction))
        elif was_two_way != two_way:
            link(holder, target, kind, two_way, direction)


def reverse(links: Sequence[Held]) -> None:
    one_way = [(holder, each) for holder, each in links if not each.two_way]
    plans = _plans(one_way)
    unlink_all(one_way)
    for holder, target, kind, direction, _ in plans:
        link(target, holder, kind, False, _opposite(direction))


def set_mount(points: Sequence[Object], mount: bool) -> None:
    _require_editable(points)
    for point in points:
        climb_properties(point).mount = mount
        point.update_tag()


def _plans(links: Sequence[Held]) -> list[tuple[Object, Any, str, str, bool]]:
    """As plain values, since adding or removing a link moves the others in memory."""
    _require_editable(end for holder, each in links for end in (holder, each.target) if end)
    return [(holder, e.target, e.kind, e.direction, e.two_way) for holder, e in links]


def _write(holder: Object, stored: StoredLink, **values: str) -> None:
    for name, value in values.items():
        setattr(stored, name, value)
    stored.generated = False
    holder.update_tag()


def _opposite(direction: str) -> str:
    right, up = DIRECTIONS.get(direction, (0, 0))
    return direction_name((-right, -up))


def _as_point(survey: Survey, point: Object) -> ClimbPoint:
    position, normal = placement_of(point)
    stored = climb_properties(point)
    position = position * survey.metres_per_unit
    return ClimbPoint(stored.uid, point.name, position, normal, stored.mount)


def _require_editable(points: Iterable[Object]) -> None:
    require_changeable(*map(climb_properties, points))


def selected_points() -> Iterator[Object]:
    return filter(is_point, current_view_layer().objects.selected)


def active_point() -> Object | None:
    active = current_view_layer().objects.active
    return active if active and is_point(active) and active.select_get() else None


class ClimbOperator(SceneCommand):
    """Changes the network, which is then read again."""

    def execute(self, context: Context) -> Result:
        result = super().execute(context)
        if "FINISHED" in result:
            survey_of(context.scene, context.view_layer).forget_network()
        return result


def hide_lines_to_parents(context: Context) -> None:
    """Blender draws one from every point to its wall's origin, and they bury the level."""
    if isinstance(context.space_data, SpaceView3D):
        context.space_data.overlay.show_relationship_lines = False
