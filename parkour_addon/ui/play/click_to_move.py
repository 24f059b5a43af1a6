"""Turns clicks on the ground into the controller's goal."""

from bpy.types import Area
from mathutils import Vector

from ...core.character.frame import Frame
from ...core.character.inputs import Inputs
from ...core.character.state import RESPAWN
from ...scene.simulation import Simulation
from .pointing import Pixel, ray_at, view_at

_MARKER_RADIUS = 0.35  # metres at size 1
_STILL_STEPS = 30


class ClickToMove:
    def __init__(self, simulation: Simulation, is_on: bool, body_scale: float) -> None:
        self.is_on = is_on
        self.pixel: Pixel = (0, 0)  # where the mouse is
        self.goal: Vector | None = None  # where the marker is
        self.marker_radius = _MARKER_RADIUS * body_scale
        self._simulation = simulation
        self._is_steering = False
        self._new_goal: Vector | None = None
        self._still_steps = 0

    def press(self, area: Area) -> None:
        """A press that starts on a panel never steers, wherever it is dragged."""
        self._is_steering = self.is_on and view_at(area, self.pixel) is not None
        self.steer(area)

    def release(self) -> None:
        self._is_steering = False

    def steer(self, area: Area) -> None:
        """Over a wall, a panel or the sky, the last goal stands."""
        ray = ray_at(area, self.pixel) if self._is_steering else None
        ground = self._simulation.pick_ground(*ray) if ray else None
        if ground is not None:
            self.goal = self._new_goal = ground
            self._still_steps = 0

    def with_goal(self, inputs: Inputs) -> Inputs:
        goal, self._new_goal = self._new_goal, None
        if any(inputs.move):
            self.goal = goal = None
        return inputs if goal is None else inputs._replace(goal=(goal.x, goal.y, goal.z))

    def follow(self, frame: Frame) -> None:
        """The marker goes once the character has stopped: there, or at something in the way."""
        is_still = frame.state == "GROUND" and frame.velocity.length < self.marker_radius / 2
        self._still_steps = self._still_steps + 1 if is_still else 0
        if self._still_steps > _STILL_STEPS or RESPAWN in frame.events:
            self.goal = None
