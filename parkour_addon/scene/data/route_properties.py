"""The routes that a scene stores."""

import math
from typing import Any

import bpy

from ...core.sim.settings import Unit
from . import fields
from .guards import LAST_FRAME
from .properties import is_character, listed_actions

_PACES = {
    "ANY": "Run, or go as slowly as it takes to arrive on a frame",
    "WALK": "The character's Walk Speed",
    "JOG": "Halfway between a walk and a run",
    "RUN": "The character's Run Speed",
    "SPRINT": "Faster than Run Speed, on open ground",
    "CUSTOM": "A speed that you type",
}
_LONGEST = 100_000  # frames


def _on_change(stored: Any, _context: object = None) -> None:
    """Blender tells no one when a script sets a value, and Auto Update must know."""
    stored.id_data.update_tag()


def _action_names(stored: Any, context: bpy.types.Context, _typed: str) -> list[str]:
    characters = filter(is_character, stored.id_data.objects)
    return list(dict.fromkeys(each.name for rig in characters for each in listed_actions(rig)))


class StoredMoveNote(fields.Declared, bpy.types.PropertyGroup):
    name: str = fields.text(
        "Action", "One of the character's actions", search=_action_names, update=_on_change
    )
    is_avoided: bool = fields.switch(
        "Avoid", "Find a way without this action, instead of with it", False, update=_on_change
    )


class StoredDirection(fields.Declared, bpy.types.PropertyGroup):
    """A director's notes on a waypoint, or on the goal."""

    pace: str = fields.choice("Speed", "How fast to come here", "ANY", _PACES, update=_on_change)
    speed: float = fields.number(
        "Custom Speed",
        "The speed on the way here",
        3.0,
        0.01,
        1000.0,
        Unit.SPEED,
        update=_on_change,
    )
    moves: Any = fields.rows(StoredMoveNote, "Moves", "Actions to use or avoid on the way here")
    use_arrival: bool = fields.switch(
        "Use Arrival", "Get here on a frame of your choice", False, update=_on_change
    )
    arrival: int = fields.whole_number(
        "Arrival", "The frame on which to get here", 100, 0, LAST_FRAME, update=_on_change
    )
    wait: int = fields.whole_number(
        "Wait", "The frames for which to stand here", 0, 0, _LONGEST, update=_on_change
    )
    use_facing: bool = fields.switch(
        "Use Facing", "Stop here, and turn to face one way", False, update=_on_change
    )
    facing: float = fields.number(
        "Facing",
        "The way to face: 0° is along +Y, and 90° along -X",
        *(0.0, -math.tau, math.tau, Unit.ANGLE),
        update=_on_change,
    )
    look_at: bpy.types.Object | None = fields.pointer(
        bpy.types.Object, "Look At", "An object or a character to look at here", update=_on_change
    )
    clip: bpy.types.Action | None = fields.pointer(
        bpy.types.Action,
        "Clip",
        "An Action to play here: with the whole body during a wait, and else from the waist up",
        update=_on_change,
    )


class StoredWaypoint(fields.Declared, bpy.types.PropertyGroup):
    marker: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Waypoint",
        "The route passes here: on the ground, or at a climb point. A curve is followed",
    )
    direction: StoredDirection = fields.pointer(StoredDirection, "Direction", "What to do here")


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
    goal_direction: StoredDirection = fields.pointer(
        StoredDirection, "Direction", "What to do at the goal"
    )
    leader: bpy.types.Object | None = fields.pointer(
        bpy.types.Object,
        "Follow",
        "Run after this character, instead of to a goal",
        poll=lambda stored, candidate: is_character(candidate) and candidate != stored.character,
        update=_on_change,
    )
    leader_take: str = fields.text(
        "Take",
        "The leader's take to follow. Leave it empty for its selected one",
        update=_on_change,
    )
    delay: int = fields.whole_number(
        "Delay", "The frames by which to run behind the leader", 36, 0, _LONGEST, update=_on_change
    )
    auto_update: bool = fields.switch(
        "Auto Update",
        "Solve again after each edit, and keep the run in an NLA strip of its own",
        False,
        update=_on_change,
    )
    blend: int = fields.whole_number(
        "Blend",
        "The frames in which the strip comes out of the character's own animation, and goes back",
        *(0, 0, _LONGEST),
        update=_on_change,
    )
    active_stop: int = fields.list_index("Active Waypoint")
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
    """The character of a route that this empty or curve marks. The active route is asked first."""
    listed = scene_routes(scene)
    routes = (*listed.routes[listed.active_index : listed.active_index + 1], *listed.routes)
    is_marker = marker.type in ("EMPTY", "CURVE")
    marked = (each for each in routes if is_marker and marker in markers_of(each))
    return next((each.character for each in marked if each.character), None)
