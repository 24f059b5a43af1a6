"""What a check depends on besides the level's fingerprint, to tell when it is out of date."""

import bpy

from ..features.placement import WorldMatrices
from ..routes.saved import saved_routes
from .goals import goal_objects
from .properties import goal_properties

_PLACES = 3  # decimals


def markers_of(rig: bpy.types.Object, scene: bpy.types.Scene) -> tuple[object, ...]:
    """The start, the goals and the saved routes. It reads no mesh."""
    matrices = WorldMatrices()

    def where(marker: bpy.types.Object | None) -> tuple[float, ...] | None:
        return None if marker is None else matrices.of(marker).translation.to_tuple(_PLACES)

    goals = [(where(each), goal_properties(each).forbidden) for each in goal_objects(scene)]
    routes = [
        [where(each) for each in (route.start, *route.waypoints, route.goal)]
        for route in saved_routes(scene)
    ]
    return where(rig), sorted(goals), routes
