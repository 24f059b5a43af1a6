"""Links, unlinks and changes the selected climb points."""

from itertools import islice, pairwise
from typing import Any

from bpy.types import Context, Object

from ...core.errors import ParkourError
from ...core.features.linking import linking_steps
from ...core.features.network import LinkKind
from ...core.progress import finished
from ...scene.data.access import current_view_layer
from ...scene.data.fields import label_for
from ...scene.features import editing
from ...scene.features.editing import Held
from ...scene.features.properties import (
    AUTO,
    DIRECTIONS,
    StoredLink,
    climb_properties,
    direction_name,
)
from ..common import props
from ..common.active import select_only
from ..common.operators import Need, Result, SceneCommand, need
from ..common.panels import counted
from . import edits
from .edits import ClimbOperator, active_point, selected_points
from .settings import KINDS, kind_property, two_way_property
from .survey import current_survey

ARROWS = dict(zip(DIRECTIONS.values(), "→↗↑↖←↙↓↘", strict=True))
_DIRECTIONS = [
    (AUTO, "Auto", "The nearest of the eight directions, from where the points are"),
    *(
        (name, f"{ARROWS[direction]}  {label_for(name)}", "The input that takes the link")
        for name, direction in DIRECTIONS.items()
    ),
]


def _selected(fewest: int, reason: str) -> list[Need]:
    enough = need(lambda _: len(list(islice(selected_points(), fewest))) == fewest, reason)
    return [*ClimbOperator.needs, enough]


_A_POINT = _selected(1, "Select a climb point")
_TWO_POINTS = _selected(2, "Select two or more climb points")


class JoiningOperator(ClimbOperator):
    needs = _TWO_POINTS

    kind: str = kind_property()
    two_way: bool = two_way_property()


class PARKOUR_OT_climb_link(JoiningOperator):
    """Link each selected climb point to the active one"""

    bl_label = "Link Climb Points"

    def run(self, context: Context) -> None:
        points = list(selected_points())
        target = active_point() or points[-1]
        pairs = [(point, target) for point in points if point != target]
        edits.link_pairs(current_survey(), pairs, self.kind, self.two_way)


class PARKOUR_OT_climb_chain(JoiningOperator):
    """Link the selected climb points in a line, each to the next, running towards the active one"""

    bl_label = "Chain Climb Points"

    def run(self, context: Context) -> None:
        pairs = pairwise(edits.chain_order(list(selected_points()), active_point()))
        edits.link_pairs(current_survey(), pairs, self.kind, self.two_way)


class PARKOUR_OT_climb_auto_link(ClimbOperator):
    """Add the shimmies and hops that the character can take between the selected climb points"""

    bl_label = "Auto-Link Climb Points"
    needs = _TWO_POINTS

    def run(self, context: Context) -> Result:
        survey, points = current_survey(), list(selected_points())
        editing.require_editable(points)
        chosen = {i: point for point in points if (i := survey.index_of(point.name)) is not None}
        search = linking_steps(survey.rules, survey.network, lambda a, b: {a, b} <= chosen.keys())
        for each in (added := finished(search)):
            editing.link(chosen[each.source], chosen[each.target], each.kind.name, each.two_way)
        nothing = "Nothing to add: these points are linked already, out of reach or blocked"
        self.report({"INFO"}, f"Added {counted(len(added), 'link')}" if added else nothing)
        return {"FINISHED"} if added else {"CANCELLED"}


class LinksOperator(ClimbOperator):
    """Acts on the links among the selected points, or on one row of the list of neighbours."""

    needs = _A_POINT

    neighbour: str = props.text(
        "Neighbour",
        "Change only the link between the active point and this one",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def run(self, context: Context) -> Result:
        active = active_point()
        if self.neighbour and active:
            held = _links_of([active])
            links = [(h, e) for h, e in held if self.neighbour in (h.name, e.target.name)]  # type: ignore[union-attr]
        else:
            links = _links_of(list(selected_points()))
        if not links:
            self.report({"WARNING"}, "The selected points have no links between them")
            return {"CANCELLED"}
        self.change(links)
        return {"FINISHED"}

    def change(self, links: list[Held]) -> None:
        raise NotImplementedError


def _links_of(points: list[Object]) -> list[Held]:
    """The links among several points, or all the links of one."""
    if len(points) == 1:
        return list(editing.stored_links(points[0]))
    among = set(points)
    held = ((point, each) for point in points for each in climb_properties(point).links)
    return [(point, each) for point, each in held if each.target in among]


def _plain(links: list[Held]) -> list[tuple[Object, Any, str, str, bool]]:
    """As plain values, since adding or removing a link moves the others in memory."""
    editing.require_editable(end for holder, each in links for end in (holder, each.target) if end)
    return [(holder, e.target, e.kind, e.direction, e.two_way) for holder, e in links]


def _to_edit(links: list[Held]) -> list[StoredLink]:
    """Marks them as the user's own, so that generating again leaves them alone."""
    editing.require_editable(holder for holder, _ in links)
    for holder, each in links:
        each.generated = False
        holder.update_tag()
    return [each for _, each in links]


def _opposite(direction: str) -> str:
    right, up = DIRECTIONS.get(direction, (0, 0))
    return direction_name((-right, -up))


class PARKOUR_OT_climb_unlink(LinksOperator):
    """Remove the links between the selected climb points, or every link of a single one"""

    bl_label = "Unlink Climb Points"

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Remove the link with {properties.neighbour}" if properties.neighbour else ""

    def change(self, links: list[Held]) -> None:
        editing.unlink(links)
        self.report({"INFO"}, f"Removed {counted(len(links), 'link')}")


class PARKOUR_OT_climb_set_kind(LinksOperator):
    """Choose how the links are climbed"""

    bl_label = "Set Link Kind"

    kind: str = props.choice("Kind", "How the link is climbed", items=KINDS)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Change to {properties.kind.title()}. {LinkKind[properties.kind].value}"

    def change(self, links: list[Held]) -> None:
        for each in _to_edit(links):
            each.kind = self.kind


class PARKOUR_OT_climb_set_direction(LinksOperator):
    """Choose the input that takes the links, as the climber sees it"""

    bl_label = "Set Link Direction"

    direction: str = props.choice("Direction", "The input that takes the link", items=_DIRECTIONS)

    def change(self, links: list[Held]) -> None:
        """A two-way link that ends at the active point gets the direction that leaves it."""
        for each in _to_edit(links):
            is_backwards = each.two_way and each.target == active_point()
            each.direction = _opposite(self.direction) if is_backwards else self.direction


class PARKOUR_OT_climb_set_two_way(LinksOperator):
    """Choose whether the links can be climbed backwards too"""

    bl_label = "Set Two-Way"

    two_way: bool = two_way_property()

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.two_way:
            return "Change to two-way, to be climbed backwards too"
        return "Change to one-way, leading away from the active point"

    def change(self, links: list[Held]) -> None:
        for holder, target, kind, direction, was_two_way in _plain(links):
            if was_two_way and not self.two_way and target == active_point():
                editing.link(target, holder, kind, False, _opposite(direction))
            elif was_two_way != self.two_way:
                editing.link(holder, target, kind, self.two_way, direction)


class PARKOUR_OT_climb_reverse(LinksOperator):
    """Turn the one-way links round"""

    bl_label = "Reverse Links"

    def change(self, links: list[Held]) -> None:
        if not (one_way := [(holder, each) for holder, each in links if not each.two_way]):
            raise ParkourError("These links run both ways. Make them one-way first")
        former = _plain(one_way)
        editing.unlink(one_way)
        for holder, target, kind, direction, _ in former:
            editing.link(target, holder, kind, False, _opposite(direction))


class PARKOUR_OT_climb_set_mount(ClimbOperator):
    """Choose whether pushing up at the selected points climbs onto the top"""

    bl_label = "Set Mount"
    needs = _A_POINT

    mount: bool = props.switch("Mount", "Up climbs onto the top", default=True)

    def run(self, context: Context) -> None:
        editing.set_mount(list(selected_points()), self.mount)


class PARKOUR_OT_climb_select(SceneCommand):
    """Go to this climb point"""

    bl_label = "Select Climb Point"
    bl_options = {"UNDO", "INTERNAL"}

    point: str = props.text("Point", "The name of the point")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Select {properties.point}"

    def run(self, context: Context) -> Result:
        found = current_view_layer().objects.get(self.point)
        if found is None:
            self.report({"WARNING"}, f"{self.point} is not in this view layer")
            return {"CANCELLED"}
        select_only([found])
        return {"FINISHED"}
