"""`WindowManager.parkour_climb`: the overlay, the tool's options and the list of problems."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Context
from mathutils import Vector

from ...core.features.network import LinkKind
from ...core.features.rails import RailKind
from ...core.geometry import UP
from ...scene.data import rail_properties
from ...scene.data.access import current_scene, current_view_layer
from ...scene.data.lists import row_at
from ...scene.data.units import metres_per_unit
from ...scene.features.placement import placement_of
from ...scene.features.properties import is_point
from ..common import props
from ..common.access import window_manager
from ..common.props import overlay_switch
from ..common.viewport import view_to_frame

KINDS = [(kind.name, kind.name.title(), kind.value) for kind in (LinkKind.MOVE, LinkKind.JUMP)]
AUTO_KINDS = [("AUTO", "Auto", "Move where a shimmy reaches, and Jump elsewhere"), *KINDS]
RAIL_KINDS = [(kind.name, kind.label.title(), rail_properties.KINDS[kind]) for kind in RailKind]
_POINTS = ("POINTS", "Climb Points", "Click to place a point, and drag to link two")

_DISTANCE = 6.0  # metres
_GLANCING = 0.3  # the cosine of the angle to the wall's normal beyond which the view is turned
_SLOPE = 0.35  # of the turned view, which looks down a little so that the top shows


def kind_property() -> Any:
    return props.choice("Kind", "How the link is climbed", items=AUTO_KINDS)


def two_way_property() -> Any:
    return props.switch("Two-Way", "The link can be climbed backwards too", default=True)


def mount_property() -> Any:
    description = "Make a new point a mount if there is room to stand above it"
    return props.switch("Auto Mount", description, default=True)


def _show_problem(settings: "ParkourClimbSettings", context: Context) -> None:
    if problem := settings.active_problem():
        _show_point(context, problem.point_name, problem.position)


class ParkourClimbProblem(props.WindowGroup):
    """Its name is its text, so that the list's search finds it."""

    title: str = props.text("Problem", "What kind of problem it is")
    point_name: str = props.text("Point", "The point that has the problem")
    position: Any = props.vector("Position", "Where the point is")
    fix_label: str = props.text("Fix", "What the fix does, if there is one")


class ParkourClimbSettings(props.WindowGroup):
    show_network: bool = overlay_switch(
        "Climb Network", "Draw climb points, their links and rails", True
    )
    show_jumps: bool = overlay_switch(
        "All Jump Links", "Draw every Jump link, and not only the active point's", True
    )
    show_hidden: bool = overlay_switch(
        "Through Walls", "Draw faintly the points and links that the level hides", False
    )
    show_ghost: bool = overlay_switch(
        "Hanging Body", "Draw the body at the active point or rail, and say whether it fits", True
    )
    draws: str = props.choice("Add", "What the Climb tool adds", items=[_POINTS, *RAIL_KINDS])
    kind: str = kind_property()
    two_way: bool = two_way_property()
    auto_mount: bool = mount_property()
    material_index: int = props.integer("Material", "The selected row of the list")
    problems: Any = props.rows("Problems", "", type=ParkourClimbProblem)
    problem_index: int = props.integer("Problem", "Click to frame the point", update=_show_problem)

    def active_problem(self) -> ParkourClimbProblem | None:
        return row_at(self.problems, self.problem_index)


def ui_settings() -> ParkourClimbSettings:
    return window_manager().parkour_climb  # type: ignore[attr-defined, no-any-return]


def drawn_rail_kind() -> RailKind | None:
    """None while the Climb tool places points."""
    return RailKind.__members__.get(ui_settings().draws)


def _show_point(context: Context, name: str, position: Sequence[float]) -> None:
    """Looks at the point from outside its wall, since any other side may hide it."""
    obj = current_view_layer().objects.get(name)
    if (view := view_to_frame(context, obj)) is None:
        return
    view.view_location = Vector(position)
    view.view_distance = _DISTANCE / metres_per_unit(current_scene())
    if view.view_perspective == "CAMERA":
        view.view_perspective = "PERSP"
    if obj and is_point(obj):
        view.view_location, normal = placement_of(obj)
        if (view.view_rotation @ UP).dot(normal) < _GLANCING:
            view.view_rotation = (normal + UP * _SLOPE).to_track_quat("Z", "Y")
