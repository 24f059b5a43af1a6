"""The Direction panel: a director's notes on the waypoint that is selected."""

from typing import Any

import bpy
from bpy.types import Context, UILayout

from ...core.errors import ParkourError
from ...scene.data.access import current_scene
from ...scene.data.route_properties import StoredDirection, StoredRoute
from ...scene.routes.saved import active_route, require_writable, stops_of
from ..common import props
from ..common.active import select_only
from ..common.panels import SidebarPanel, button, label_split, labelled, switched
from .operators import RouteOperator, chosen_route


def shown_stop(stored: StoredRoute) -> int:
    """That of the active object, or else the one that was last chosen. The goal is the last."""
    markers, active = [marker for marker, _ in stops_of(stored)], bpy.context.active_object
    chosen = min(stored.active_stop, len(markers) - 1)
    is_another = active is not None and active in markers and markers[chosen] != active
    return markers.index(active) if is_another else chosen


def in_words(notes: StoredDirection) -> str:
    """Such as "Walk, wait 48, look at Chaser"."""
    speeds = {"ANY": "", "CUSTOM": f"{notes.speed:.1f} m/s"}
    parts = (
        speeds.get(notes.pace, notes.pace.lower()),
        *(f"no {e.name}" if e.is_avoided else e.name for e in notes.moves if e.name),
        notes.use_arrival and f"frame {notes.arrival}",
        notes.wait and f"wait {notes.wait}",
        notes.use_facing and "turn",
        notes.look_at and f"look at {notes.look_at.name}",
        notes.clip and f"play {notes.clip.name}",
    )
    text = ", ".join(part for part in parts if isinstance(part, str) and part)
    return text[:1].upper() + text[1:]


def _shown_notes() -> StoredDirection:
    stored = chosen_route()
    return stops_of(stored)[shown_stop(stored)][1]


class PARKOUR_OT_direct_waypoint(RouteOperator):
    """Select this waypoint, and show its direction"""

    bl_label = "Direct Waypoint"
    bl_options = {"UNDO", "INTERNAL"}

    index: int = props.integer(
        "Waypoint", "Its place in the route, from 0; the goal is last", min=0
    )

    def run(self, context: Context) -> None:
        stored = chosen_route()
        stored.active_stop = index = min(self.index, len(stored.waypoints))
        marker = stops_of(stored)[index][0]
        # Another kind of object would take the sidebar away from the route's character.
        is_own = marker and marker.type in ("EMPTY", "CURVE") and marker.visible_get()
        if chosen := marker if is_own else stored.character:
            select_only([chosen])


class PARKOUR_OT_add_move_note(RouteOperator):
    """Name an action to use on the way to this waypoint, or one to avoid"""

    bl_label = "Use or Avoid a Move"
    bl_options = {"UNDO", "INTERNAL"}

    def run(self, context: Context) -> None:
        require_writable(chosen_route())
        _shown_notes().moves.add()


class PARKOUR_OT_remove_move_note(RouteOperator):
    """Leave this action to the route again"""

    bl_label = "Remove Move"
    bl_options = {"UNDO", "INTERNAL"}

    index: int = props.integer("Row", "Its place in the list, from 0", min=0)

    def run(self, context: Context) -> None:
        require_writable(chosen_route())
        if self.index >= len(moves := _shown_notes().moves):
            raise ParkourError("This waypoint has no such move to remove.")
        moves.remove(self.index)
        current_scene().update_tag()


class PARKOUR_PT_direction(SidebarPanel):
    bl_label = "Direction"
    bl_parent_id = "PARKOUR_PT_routes"

    @classmethod
    def poll(cls, context: Context) -> bool:
        stored = active_route(current_scene())
        return stored is not None and not stored.leader

    def draw(self, context: Context) -> None:
        stored, notes = chosen_route(), _shown_notes()
        number = shown_stop(stored) + 1
        where = f"waypoint {number}" if number <= len(stored.waypoints) else "the goal"
        column = self.layout.column(align=True)
        column.label(text=f"On the way to {where}")
        labelled(column, "Speed", notes, "pace")
        if notes.pace == "CUSTOM":
            labelled(column, "", notes, "speed")
        _draw_moves(column, notes)
        column = self.layout.column(align=True)
        column.label(text=f"At {where}")
        switched(column, "Arrive", notes, "use_arrival", "arrival")
        labelled(column, "Wait", notes, "wait")
        switched(column, "Face", notes, "use_facing", "facing")
        labelled(column, "Look At", notes, "look_at")
        labelled(column, "Clip", notes, "clip")


def _draw_moves(column: UILayout, notes: Any) -> None:
    for index, move in enumerate(notes.moves):
        split = label_split(column)
        split.prop(move, "is_avoided", text="Avoid" if move.is_avoided else "Use", toggle=True)
        row = split.row(align=True)
        row.prop(move, "name", text="")
        button(row, "remove_move_note", "", "REMOVE", index=index)
    column.operator("parkour.add_move_note", icon="ADD")
