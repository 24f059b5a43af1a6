"""Links, unlinks and changes the selected climb points."""

from itertools import islice, pairwise
from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context

from ...core.errors import ParkourError
from ...scene.data.access import current_view_layer
from ...scene.data.fields import label_for
from ...scene.features.properties import AUTO, DIRECTIONS
from ..common.panels import counted
from ..common.selection import select_only
from . import edits
from .base import ClimbOperator, active_point, selected_points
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


class SelectionOperator(ClimbOperator):
    fewest = 1

    @classmethod
    def problem(cls, context: Context) -> str | None:
        if len(list(islice(selected_points(), cls.fewest))) == cls.fewest:
            return None
        return "Select a climb point" if cls.fewest == 1 else "Select two or more climb points"


class JoiningOperator(SelectionOperator):
    fewest = 2

    if TYPE_CHECKING:
        kind: str
        two_way: bool
    else:
        kind: kind_property()
        two_way: two_way_property()


class PARKOUR_OT_climb_link(JoiningOperator):
    """Link each selected climb point to the active one"""

    bl_idname = "parkour.climb_link"
    bl_label = "Link Climb Points"

    def edit(self, context: Context) -> bool:
        points = list(selected_points())
        target = active_point() or points[-1]
        pairs = [(point, target) for point in points if point != target]
        return bool(edits.link_pairs(current_survey(), pairs, self.kind, self.two_way))


class PARKOUR_OT_climb_chain(JoiningOperator):
    """Link the selected climb points in a line, each to the next, running towards the active one"""

    bl_idname = "parkour.climb_chain"
    bl_label = "Chain Climb Points"

    def edit(self, context: Context) -> bool:
        pairs = pairwise(edits.chain_order(list(selected_points()), active_point()))
        return bool(edits.link_pairs(current_survey(), pairs, self.kind, self.two_way))


class PARKOUR_OT_climb_auto_link(SelectionOperator):
    """Add the shimmies and hops that the character can take between the selected climb points"""

    bl_idname = "parkour.climb_auto_link"
    bl_label = "Auto-Link Climb Points"
    fewest = 2

    def edit(self, context: Context) -> bool:
        added = edits.auto_link(current_survey(), list(selected_points()))
        nothing = "Nothing to add: these points are linked already, out of reach or blocked"
        self.report({"INFO"}, f"Added {counted(added, 'link')}" if added else nothing)
        return bool(added)


class LinksOperator(SelectionOperator):
    """Acts on the links among the selected points, or on one row of the list of neighbours."""

    if TYPE_CHECKING:
        neighbour: str
    else:
        neighbour: StringProperty(
            name="Neighbour",
            description="Change only the link between the active point and this one",
            options={"HIDDEN", "SKIP_SAVE"},
        )

    def edit(self, context: Context) -> bool:
        active = active_point()
        if self.neighbour and active:
            held = edits.links_of([active])
            links = [(h, e) for h, e in held if self.neighbour in (h.name, e.target.name)]  # type: ignore[union-attr]
        else:
            links = edits.links_of(list(selected_points()))
        if not links:
            self.report({"WARNING"}, "The selected points have no links between them")
            return False
        self.change(links)
        return True

    def change(self, links: list[edits.Held]) -> None:
        raise NotImplementedError


class PARKOUR_OT_climb_unlink(LinksOperator):
    """Remove the links between the selected climb points, or every link of a single one"""

    bl_idname = "parkour.climb_unlink"
    bl_label = "Unlink Climb Points"

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Remove the link with {properties.neighbour}" if properties.neighbour else ""

    def change(self, links: list[edits.Held]) -> None:
        edits.unlink_all(links)
        self.report({"INFO"}, f"Removed {counted(len(links), 'link')}")


class PARKOUR_OT_climb_set_kind(LinksOperator):
    """Choose how the links are climbed"""

    bl_idname = "parkour.climb_set_kind"
    bl_label = "Set Link Kind"

    if TYPE_CHECKING:
        kind: str
    else:
        kind: EnumProperty(name="Kind", description="How the link is climbed", items=KINDS)

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        meaning = next(text for name, _, text in KINDS if name == properties.kind)
        return f"Change to {properties.kind.title()}. {meaning}"

    def change(self, links: list[edits.Held]) -> None:
        edits.set_kind(links, self.kind)


class PARKOUR_OT_climb_set_direction(LinksOperator):
    """Choose the input that takes the links, as the climber sees it"""

    bl_idname = "parkour.climb_set_direction"
    bl_label = "Set Link Direction"

    if TYPE_CHECKING:
        direction: str
    else:
        direction: EnumProperty(
            name="Direction", description="The input that takes the link", items=_DIRECTIONS
        )

    def change(self, links: list[edits.Held]) -> None:
        edits.set_direction(links, self.direction, active_point())


class PARKOUR_OT_climb_set_two_way(LinksOperator):
    """Choose whether the links can be climbed backwards too"""

    bl_idname = "parkour.climb_set_two_way"
    bl_label = "Set Two-Way"

    if TYPE_CHECKING:
        two_way: bool
    else:
        two_way: two_way_property()

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        if properties.two_way:
            return "Change to two-way, to be climbed backwards too"
        return "Change to one-way, leading away from the active point"

    def change(self, links: list[edits.Held]) -> None:
        edits.set_two_way(links, self.two_way, active_point())


class PARKOUR_OT_climb_reverse(LinksOperator):
    """Turn the one-way links round"""

    bl_idname = "parkour.climb_reverse"
    bl_label = "Reverse Links"

    def change(self, links: list[edits.Held]) -> None:
        if all(each.two_way for _, each in links):
            raise ParkourError("These links run both ways. Make them one-way first")
        edits.reverse(links)


class PARKOUR_OT_climb_set_mount(SelectionOperator):
    """Choose whether pushing up at the selected points climbs onto the top"""

    bl_idname = "parkour.climb_set_mount"
    bl_label = "Set Mount"

    if TYPE_CHECKING:
        mount: bool
    else:
        mount: BoolProperty(name="Mount", description="Up climbs onto the top", default=True)

    def edit(self, context: Context) -> bool:
        edits.set_mount(list(selected_points()), self.mount)
        return True


class PARKOUR_OT_climb_select(ClimbOperator):
    """Go to this climb point"""

    bl_idname = "parkour.climb_select"
    bl_label = "Select Climb Point"
    bl_options = {"UNDO", "INTERNAL"}

    if TYPE_CHECKING:
        point: str
    else:
        point: StringProperty(name="Point", description="The name of the point")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return f"Select {properties.point}"

    def execute(self, context: Context) -> Any:
        found = current_view_layer().objects.get(self.point)
        if found is None:
            self.report({"WARNING"}, f"{self.point} is not in this view layer")
            return {"CANCELLED"}
        select_only([found])
        return {"FINISHED"}


CLASSES = (
    PARKOUR_OT_climb_link,
    PARKOUR_OT_climb_chain,
    PARKOUR_OT_climb_auto_link,
    PARKOUR_OT_climb_unlink,
    PARKOUR_OT_climb_set_kind,
    PARKOUR_OT_climb_set_direction,
    PARKOUR_OT_climb_set_two_way,
    PARKOUR_OT_climb_reverse,
    PARKOUR_OT_climb_set_mount,
    PARKOUR_OT_climb_select,
)
