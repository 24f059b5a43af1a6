"""What the tool and the buttons share: placing and linking points, and the selection."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from bpy.types import Context, Object, SpaceView3D

from ...core.features.edges import edge_fault
from ...core.features.network import ClimbPoint, LinkKind
from ...core.features.rules import LENGTH_ROUNDING, ClimbRules
from ...scene.data.access import current_view_layer
from ...scene.data.rail_properties import is_rail
from ...scene.features.editing import add_named_point, in_world, link, require_editable
from ...scene.features.placement import placement_of
from ...scene.features.properties import is_point
from ..common.operators import Result, SceneCommand
from .survey import Survey, survey_of


def fitting_kind(rules: ClimbRules, source: ClimbPoint, target: ClimbPoint, kind: str) -> LinkKind:
    """Auto is a Move where the way is short enough, and more along than up."""
    if kind != "AUTO":
        return LinkKind[kind]
    travel = target.position - source.position
    is_near = travel.length <= rules.longest_link(source, target, LinkKind.MOVE) + LENGTH_ROUNDING
    return LinkKind.MOVE if is_near and abs(travel.z) < travel.xy.length else LinkKind.JUMP


def with_mount(rules: ClimbRules, point: ClimbPoint, auto_mount: bool) -> ClimbPoint:
    """With `auto_mount`, a new point is a mount if there is room to stand above it."""
    return point._replace(mount=auto_mount and rules.can_mount(rules.unchecked_hang(point)))


def place_point(
    survey: Survey, point: ClimbPoint, parent: Object | None, auto_mount: bool
) -> Object:
    placed = with_mount(survey.rules, point, auto_mount)
    on_edge = edge_fault(survey.rules.capsule.world, point, survey.size) is None
    return add_named_point(placed, survey.metres_per_unit, parent, on_edge)


def link_pairs(
    survey: Survey, pairs: Iterable[tuple[Object, Object]], kind: str, two_way: bool
) -> None:
    pairs = list(pairs)
    require_editable(point for pair in pairs for point in pair)
    for source, target in pairs:
        start, end = (in_world(each, survey.metres_per_unit) for each in (source, target))
        link(source, target, fitting_kind(survey.rules, start, end, kind).name, two_way)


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


def selected_points() -> Iterator[Object]:
    return filter(is_point, current_view_layer().objects.selected)


def active_point() -> Object | None:
    return _active(is_point)


def active_rail() -> Object | None:
    return _active(is_rail)


def _active(is_of_kind: Callable[[Object], bool]) -> Object | None:
    active = current_view_layer().objects.active
    return active if active and is_of_kind(active) and active.select_get() else None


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
