"""Links, unlinks and changes the selected climb points."""

from itertools import islice, pairwise
from typing import Any

from bpy.types import Context

from ...core.errors import ParkourError
from ...scene.data.access import current_view_layer
from ...scene.data.fields import label_for
from ...scene.features.properties import AUTO, DIRECTIONS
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
        added = edits.auto_link(current_survey(), list(selected_points()))
        nothing = "Nothing to add: these points are linked already, out of reach or blocked"
        self.report({"INFO"}, f"Added {counted(added, 'link')}" if added else nothing)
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
            held = edits.links_of([active])
            links = [(h, e) for h, e in held if self.neighbour in (h.name, e.target.name)]  # type: ignore[union-attr]
        else:
            links = edits.links_of(list(selected_points()))
        if not links:
            self.report({"WARNING"}, "The selected points have no links between them")
            return {"CANCELLED"}
        self.change(links)
        return {"FINISHED"}

    def change(self, links: list[edits.Held]) -> None:
        raise NotImplementedError


class PARKOUR_OT_climb_unlink(LinksOperator):
    """Remove the links between the selected climb points, or every link of a single one"""

    bl_label = "Unlink Climb Points"

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Remove the link with {properties.neighbour}" if properties.neighbour else ""

    def change(self, links: list[edits.Held]) -> None:
        edits.unlink_all(links)
        self.report({"INFO"}, f"Removed {counted(len(links), 'link')}")


class PARKOUR_OT_climb_set_kind(LinksOperator):
    """Choose how the links are climbed"""

    bl_label = "Set Link Kind"

    kind: str = props.choice("Kind", "How the link is climbed", items=KINDS)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        meaning = next(text for name, _, text in KINDS if name == properties.kind)
        return f"Change to {properties.kind.title()}. {meaning}"

    def change(self, links: list[edits.Held]) -> None:
        edits.set_kind(links, self.kind)


class PARKOUR_OT_climb_set_direction(LinksOperator):
    """Choose the input that takes the links, as the climber sees it"""

    bl_label = "Set Link Direction"

    direction: str = props.choice("Direction", "The input that takes the link", items=_DIRECTIONS)

    def change(self, links: list[edits.Held]) -> None:
        edits.set_direction(links, self.direction, active_point())


class PARKOUR_OT_climb_set_two_way(LinksOperator):
    """Choose whether the links can be climbed backwards too"""

    bl_label = "Set Two-Way"

    two_way: bool = two_way_property()

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.two_way:
            return "Change to two-way, to be climbed backwards too"
        return "Change to one-way, leading away from the active point"

    def change(self, links: list[edits.Held]) -> None:
        edits.set_two_way(links, self.two_way, active_point())


class PARKOUR_OT_climb_reverse(LinksOperator):
    """Turn the one-way links round"""

    bl_label = "Reverse Links"

    def change(self, links: list[edits.Held]) -> None:
        if all(each.two_way for _, each in links):
            raise ParkourError("These links run both ways. Make them one-way first")
        edits.reverse(links)


class PARKOUR_OT_climb_set_mount(ClimbOperator):
    """Choose whether pushing up at the selected points climbs onto the top"""

    bl_label = "Set Mount"
    needs = _A_POINT

    mount: bool = props.switch("Mount", "Up climbs onto the top", default=True)

    def run(self, context: Context) -> None:
        edits.set_mount(list(selected_points()), self.mount)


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
