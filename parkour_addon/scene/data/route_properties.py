"""The routes that a scene stores."""

from typing import Any

import bpy

from . import fields
from .guards import LAST_FRAME
from .properties import is_character


class StoredWaypoint(fields.Declared, bpy.types.PropertyGroup):
    marker: bpy.types.Object | None = fields.pointer(
        bpy.types.Object, "Waypoint", "The route passes here: on the ground, or at a climb point"
    )


class StoredRoute(fields.Declared, bpy.types.PropertyGroup):
    format_version: int = fields.format_version()
    uid: str = fields.hidden_text("ID", "Identifies this route, whatever its name")
    character: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Character",
        "Who runs the route. Leave it empty for whichever character is selected",
        poll=lambda _, candidate: is_character(candidate),
    )
    use_start_frame: bool = fields.switch(
        "Use Start Frame",
        "Begin on a frame of its own, and not on the scene's Start",
        False,
    )
    start_frame: int = fields.whole_number(
        "Start Frame", "The frame on which the run begins", 1, 0, LAST_FRAME
    )
    start: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Start",
        "Where the route begins. Leave it empty to begin at the character",
    )
    goal: bpy.types.Object | None = fields.pointer(bpy.types.Object, "Goal", "Where the route ends")
    waypoints: Any = fields.rows(StoredWaypoint, "Waypoints", "What the route passes, in order")
    result: str = fields.hidden_text("Result", "What the last search found, for drawing")


class SceneRoutes(fields.Declared, bpy.types.PropertyGroup):
    routes: Any = fields.rows(StoredRoute, "Routes", "The saved routes")
    active_index: int = fields.list_index("Active Route")
    show: bool = fields.switch("Show Routes", "Draw the routes in the viewport", True)


def scene_routes(scene: bpy.types.Scene) -> SceneRoutes:
    return scene.parkour_routes  # type: ignore[attr-defined, no-any-return]


def markers_of(stored: StoredRoute) -> list[bpy.types.Object | None]:
    return [stored.start, *(each.marker for each in stored.waypoints), stored.goal]


def runner_at(scene: bpy.types.Scene, marker: bpy.types.Object) -> bpy.types.Object | None:
    """The character of a route that this empty marks. The active route is asked first."""
    listed = scene_routes(scene)
    routes = (*listed.routes[listed.active_index : listed.active_index + 1], *listed.routes)
    marked = (each for each in routes if marker.type == "EMPTY" and marker in markers_of(each))
    return next((each.character for each in marked if each.character), None)
