"""Turns clicks on the ground into routes, and a held button into steering."""

from bpy.types import Area
from mathutils import Vector

from ...core.navigation.guide import Guide
from ...core.sim.frame import Frame
from ...core.sim.inputs import Inputs
from ...core.sim.state import RESPAWN
from ...scene.data.units import scaled_inputs
from ...scene.run.simulation import Simulation
from ..common.viewport import Pixel, ray_at, view_at

_MARKER_RADIUS = 0.35  # metres at size 1
_STILL_STEPS = 30  # of standing still, before the marker goes
_CLICK_STEPS = 18  # a button that is held for longer steers
_THINKING = 0.01  # seconds of searching in a step


class ClickToMove:
    def __init__(self, simulation: Simulation, is_on: bool, body_scale: float) -> None:
        self.is_on = is_on
        self.pixel: Pixel = (0, 0)  # where the mouse is
        self.goal: Vector | None = None  # where the marker is
        self.marker_radius = _MARKER_RADIUS * body_scale
        self._simulation = simulation
        self._guide = Guide(simulation.runner.context) if is_on else None
        self._held_steps: int | None = None
        self._still_steps = 0

    def press(self, area: Area) -> None:
        """A press that starts on a panel never steers, wherever it is dragged."""
        self._held_steps = 0 if self.is_on and view_at(area, self.pixel) else None
        if self._held_steps is not None and (ground := self._ground(area)):
            self.go_to(ground)

    def release(self) -> None:
        if self._is_steering and self.goal:
            self.go_to(self.goal)
        self._held_steps = None

    def go_to(self, ground: Vector) -> None:
        """Follows a route there. If there is none, it goes to the nearest place it can reach."""
        simulation = self._simulation
        if self._guide:
            self.goal, self._still_steps = ground, 0
            self._guide.go_to(simulation.runner.state, ground * simulation.metres_per_unit)

    def steer(self, area: Area) -> None:
        """Over a wall, a panel or the sky, the last goal is kept."""
        if self._guide and self._is_steering and (ground := self._ground(area)):
            self.goal, self._still_steps = ground, 0
            self._guide.stop()

    def with_goal(self, inputs: Inputs) -> Inputs:
        """Adds the route's inputs to the player's. Pressing a key drops the route at once."""
        if self._held_steps is not None:
            self._held_steps += 1
        if (guide := self._guide) is None:
            return inputs
        if any(inputs.move) or inputs.respawn:
            self.goal = None
            guide.stop()
        elif guide.is_busy and (inputs.jump or inputs.drop or inputs.dodge or inputs.crouch):
            guide.stop()
        guide.think(_THINKING)
        simulation = self._simulation
        if led := guide.inputs(simulation.runner.state):
            look = led.look if simulation.runner.state.strafes else inputs.look
            led = led._replace(look=look, switch_camera=inputs.switch_camera)
            return scaled_inputs(led, 1.0 / simulation.metres_per_unit)
        if self._is_steering and self.goal and not guide.is_busy:
            return inputs._replace(goal=(self.goal.x, self.goal.y, self.goal.z))
        return inputs

    def news(self) -> str:
        """Why the last click cannot be reached. It is told once."""
        if not (self._guide and self._guide.blocked):
            return ""
        blocked, self._guide.blocked = self._guide.blocked, None
        return f"No route. {blocked.reason}"

    def follow(self, frame: Frame) -> None:
        """The marker goes once the character has stopped: there, or at something in the way."""
        is_still = frame.state == "GROUND" and frame.velocity.length < self.marker_radius / 2
        is_led = self._guide is not None and self._guide.is_busy
        self._still_steps = self._still_steps + 1 if is_still and not is_led else 0
        if self._still_steps > _STILL_STEPS or RESPAWN in frame.events:
            self.goal = None

    @property
    def _is_steering(self) -> bool:
        return self._held_steps is not None and self._held_steps > _CLICK_STEPS

    def _ground(self, area: Area) -> Vector | None:
        ray = ray_at(area, self.pixel)
        return self._simulation.pick_ground(*ray) if ray else None
