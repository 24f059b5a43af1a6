"""What the display says about a run."""

from dataclasses import dataclass

from ...core.geometry import flat
from ...core.sim.frame import Frame
from ...core.sim.mode import ACTION, GROUND

_TOAST_SECONDS = 2.5


@dataclass
class Readout:
    state: str = GROUND
    title: str = "Ground"
    speed: float = 0.0  # over the ground, in metres a second
    message: str = ""  # the last refusal or notice, until an action starts
    mode: str = GROUND  # whose keys are hinted at; it lasts through an action, such as a hop
    toast: str = ""  # passing news, such as the camera's name
    _toast_left: float = 0.0

    def announce(self, news: str) -> None:
        self.toast, self._toast_left = news, _TOAST_SECONDS

    def age(self, seconds: float) -> None:
        self._toast_left -= seconds
        if self._toast_left <= 0.0:
            self.toast = ""

    def follow(self, frame: Frame, metres_per_unit: float) -> None:
        """Must see every frame, since a refusal lasts one step and most steps are never drawn."""
        if frame.refusal:
            self.message = str(frame.refusal)
        elif frame.state == ACTION or f"enter:{frame.action}" in frame.events:
            self.message = ""
        if frame.state != ACTION:
            self.mode = frame.mode
        self.state = frame.state
        self.title = frame.action or frame.state.title()
        self.speed = flat(frame.velocity).length * metres_per_unit
