"""What a .blend stores about routes."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import CollectionProperty, PointerProperty, StringProperty

from ..data import fields


def _marker(name: str, description: str) -> Any:
    return PointerProperty(type=bpy.types.Object, name=name, description=description)


def _hidden(name: str, description: str) -> Any:
    return StringProperty(name=name, description=description, options={"HIDDEN"})


class StoredWaypoint(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        marker: bpy.types.Object | None
    else:
        marker: _marker("Waypoint", "The route passes here: on the ground, or at a climb point")


class StoredRoute(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        format_version: int
        uid: str
        start: bpy.types.Object | None
        goal: bpy.types.Object | None
        waypoints: Any
        result: str
    else:
        format_version: fields.format_version()
        uid: _hidden("ID", "Identifies this route, whatever its name")
        start: _marker("Start", "Where the route begins. Leave it empty to begin at the character")
        goal: _marker("Goal", "Where the route ends")
        waypoints: CollectionProperty(
            type=StoredWaypoint, name="Waypoints", description="What the route passes, in order"
        )
        result: _hidden("Result", "What the last search found, for drawing")


class SceneRoutes(bpy.types.PropertyGroup):
    if TYPE_CHECKING:
        routes: Any
        active_index: int
        show: bool
    else:
        routes: CollectionProperty(type=StoredRoute, name="Routes", description="The saved routes")
        active_index: fields.list_index("Active Route")
        show: fields.switch("Show Routes", "Draw the routes in the viewport", True)


CLASSES: tuple[Any, ...] = (StoredWaypoint, StoredRoute, SceneRoutes)
GROUPS: tuple[tuple[Any, str, Any], ...] = ((bpy.types.Scene, "parkour_routes", SceneRoutes),)


def scene_routes(scene: bpy.types.Scene) -> SceneRoutes:
    return scene.parkour_routes  # type: ignore[attr-defined, no-any-return]
