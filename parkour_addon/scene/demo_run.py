"""Plays a course through the real controller, steering at its waypoints as a player would."""

from collections.abc import Sequence
from math import degrees
from typing import Any

import bpy
from mathutils import Vector

from ..core.character.frame import Frame
from ..core.character.inputs import STEP
from ..core.character.refusal import Refusal
from ..core.climb.network import LinkKind
from ..core.errors import ParkourError
from ..core.geometry import RIGHT, flat
from .access import current_scene, current_view_layer
from .climb.reading import read_network
from .properties import object_properties
from .simulation import Simulation
from .take import Take

_REACHED_WITHIN = 0.8  # metres
_ON_A_POINT = 0.2  # metres
_SECONDS_FOR_A_WAYPOINT = 10.0
_STANDING_STEPS = (24, 60)  # before and after the run
_LOOK_SHARE = 0.06  # of the angle to the waypoint, in each step


def run_course(rig: bpy.types.Object, waypoints: Sequence[Vector]) -> Take:
    """Runs from where the rig stands to the last waypoint, and leaves the rig as it was.

    Calling `simulation.step(*inputs)` for each of the take's inputs repeats the run.
    """
    with Simulation(rig) as simulation:
        player = _Player(rig, simulation)
        player.stand(_STANDING_STEPS[0])
        for waypoint in waypoints:
            player.run_to(waypoint)
        player.stand(_STANDING_STEPS[1])
        return simulation.take()


class _Player:
    def __init__(self, rig: bpy.types.Object, simulation: Simulation) -> None:
        character: Any = object_properties(rig)
        self._simulation = simulation
        self._network = read_network(current_scene(), current_view_layer()).network
        self._metre = character.size / simulation.metres_per_unit
        self._refusal: Refusal | None = None

    def stand(self, steps: int) -> None:
        for _ in range(steps):
            self._simulation.step()

    def run_to(self, waypoint: Vector) -> None:
        """Presses Jump whenever it would start an action."""
        self._refusal = None
        goal = self._point_at(waypoint)
        for _ in range(round(_SECONDS_FOR_A_WAYPOINT / STEP)):
            frame = self._simulation.frame
            offset = waypoint - frame.position
            self._refusal = frame.refusal or self._refusal
            if frame.state == "HANG":
                if self._climb(frame, goal, offset):
                    return
                continue
            if (
                goal is None
                and frame.state != "AIR"
                and offset.length < _REACHED_WITHIN * self._metre
            ):
                return
            move = _as_the_camera_sees(offset, frame)
            turn = degrees(move.angle_signed((0, 1), 0.0)) * -_LOOK_SHARE
            if goal is not None and frame.action:
                self._simulation.step()
            elif goal is not None and offset.z < self._metre:
                drops = offset.length < _REACHED_WITHIN * self._metre
                self._simulation.step((move.x, move.y), (turn, 0.0), drop=drops)
            else:
                self._simulation.step((move.x, move.y), (turn, 0.0), jump=self._has_a_move())
        raise ParkourError(
            f"The run did not reach the waypoint at {_place(waypoint)}: it ended at "
            f"{_place(self._simulation.frame.position)}. "
            + (f"The last refusal was: {self._refusal}. " if self._refusal else "")
            + "Check the course and the character's actions."
        )

    def _point_at(self, place: Vector) -> int | None:
        metres = self._simulation.metres_per_unit
        return next(
            iter(self._network.near(place * metres, _ON_A_POINT * self._metre * metres)), None
        )

    def _climb(self, frame: Frame, goal: int | None, offset: Vector) -> bool:
        """Takes one step on the wall, unless the goal is reached."""
        grips = dict(frame.contacts)
        here = self._point_at(grips["left_hand"].lerp(grips["right_hand"], 0.5))
        links = self._network.leaving(here) if here is not None else ()
        if goal is not None and here == goal:
            return True
        self._simulation.step()  # so that the next press is fresh
        if link := next((link for link in links if link.target == goal), None):
            self._simulation.step(link.direction, jump=link.kind is LinkKind.JUMP)
        else:
            self._simulation.step((0.0, float(offset.z > 0.0)), drop=offset.z <= 0.0)
        return False

    def _has_a_move(self) -> bool:
        verdict = self._simulation.insight().verdict
        if isinstance(verdict, Refusal):
            self._refusal = verdict
            return False
        return bool(verdict)


def _as_the_camera_sees(offset: Vector, frame: Frame) -> Vector:
    right, direction = frame.view.rotation @ RIGHT, flat(offset).normalized()
    return Vector((direction.dot(right), right.cross(direction).z))


def _place(point: Vector) -> str:
    return f"({point.x:.1f}, {point.y:.1f}, {point.z:.1f})"
