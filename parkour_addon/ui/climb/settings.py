"""`WindowManager.parkour_climb`: the overlay, the tool's options and the list of problems."""

from typing import TYPE_CHECKING, Any

from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy.types import Context, PropertyGroup

from ...core.features.network import LinkKind
from ..common.access import window_manager
from ..common.props import overlay_switch
from .framing import show_point

KINDS = [(kind.name, kind.name.title(), kind.value) for kind in (LinkKind.MOVE, LinkKind.JUMP)]
AUTO_KINDS = [("AUTO", "Auto", "Move where a shimmy reaches, and Jump elsewhere"), *KINDS]


def kind_property() -> Any:
    return EnumProperty(name="Kind", description="How the link is climbed", items=AUTO_KINDS)


def two_way_property() -> Any:
    description = "The link can be climbed backwards too"
    return BoolProperty(name="Two-Way", description=description, default=True)


def mount_property() -> Any:
    description = "Make a new point a mount if there is room to stand above it"
    return BoolProperty(name="Auto Mount", description=description, default=True)


def _show_problem(settings: "ParkourClimbSettings", context: Context) -> None:
    if problem := settings.active_problem():
        show_point(context, problem.point_name, problem.position)


class ParkourClimbProblem(PropertyGroup):
    """Its name is its text, so that the list's search finds it."""

    if TYPE_CHECKING:
        title: str
        point_name: str
        position: Any
        fix_label: str
    else:
        title: StringProperty(name="Problem", description="What kind of problem it is")
        point_name: StringProperty(name="Point", description="The point that has the problem")
        position: FloatVectorProperty(name="Position", description="Where the point is")
        fix_label: StringProperty(name="Fix", description="What the fix does, if there is one")


class ParkourClimbSettings(PropertyGroup):
    if TYPE_CHECKING:
        show_network: bool
        show_jumps: bool
        show_hidden: bool
        show_ghost: bool
        kind: str
        two_way: bool
        auto_mount: bool
        problems: Any
        problem_index: int
    else:
        show_network: overlay_switch("Climb Network", "Draw climb points and their links", True)
        show_jumps: overlay_switch(
            "All Jump Links", "Draw every Jump link, and not only the active point's", True
        )
        show_hidden: overlay_switch(
            "Through Walls", "Draw faintly the points and links that the level hides", False
        )
        show_ghost: overlay_switch(
            "Hanging Body", "Draw the body at the active point, and say whether it fits", True
        )
        kind: kind_property()
        two_way: two_way_property()
        auto_mount: mount_property()
        problems: CollectionProperty(type=ParkourClimbProblem, name="Problems")
        problem_index: IntProperty(
            name="Problem", description="Click to frame the point", update=_show_problem
        )

    def active_problem(self) -> ParkourClimbProblem | None:
        index = self.problem_index
        return self.problems[index] if 0 <= index < len(self.problems) else None


def ui_settings() -> ParkourClimbSettings:
    return window_manager().parkour_climb  # type: ignore[attr-defined, no-any-return]


CLASSES = (ParkourClimbProblem, ParkourClimbSettings)
