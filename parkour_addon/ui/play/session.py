"""One run of Play, from its first step to the way out. It needs no window, so tests drive it."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, ClassVar

from bpy.types import Action, Object, SpaceView3D

from ...core.errors import ParkourError
from ...scene.access import current_scene
from ...scene.arguments import is_deleted
from ...scene.bake import bake
from ...scene.characters import require_posable
from ...scene.preview.session import end_preview
from ...scene.simulation import Simulation
from ...scene.snapshot import RigSnapshot
from ..window_settings import window_settings
from .bindings import DEFAULT_BINDINGS, Bindings
from .clock import StepClock
from .keyboard_mouse import KeyboardAndMouse
from .overlay import Sketch, sketch_of
from .readout import Readout
from .viewport import BorrowedViewport


class PlaySession:
    """Whatever Play changes is undone by `close`, however the run ends."""

    current: ClassVar["PlaySession | None"] = None

    def __init__(
        self, rig: Object, space: SpaceView3D, bindings: Bindings = DEFAULT_BINDINGS
    ) -> None:
        if PlaySession.current:
            raise ParkourError("Play is already running. Leave it first")
        self.rig = rig
        self.bindings = bindings
        self.keyboard_mouse = KeyboardAndMouse(bindings)
        self.readout = Readout()
        self.sketch: Sketch | None = None
        self._clock = StepClock()
        self._notices_given = 0
        self._users_rig: RigSnapshot | None = None
        require_posable(rig, current_scene())
        end_preview()
        with ExitStack() as way_out:
            # The Simulation restores the rig only by closing, and a save must not end the run.
            self._take_rig()
            way_out.callback(self._give_rig_back)
            self.simulation = way_out.enter_context(Simulation(rig, interactive=True))
            way_out.callback(self._take_rig)  # In case the run ends straight after a save.
            self.viewport = BorrowedViewport(space)
            way_out.callback(self.viewport.give_back)
            self._way_out = way_out.pop_all()
        PlaySession.current = self

    @property
    def is_open(self) -> bool:
        return PlaySession.current is self

    def on_close(self, callback: Callable[..., object], *arguments: Any) -> None:
        self._way_out.callback(callback, *arguments)

    def advance(self, now: float) -> None:
        """Takes the steps that are due, and shows the last. Any error ends the run."""
        try:
            self._advance(now)
        except BaseException:
            self.close()
            raise

    def new_notices(self) -> tuple[str, ...]:
        notices = tuple(self.simulation.notices[self._notices_given :])
        self._notices_given += len(notices)
        if notices:
            self.readout.message = notices[-1]
        return notices

    def bake(self) -> Action:
        """Closes first, so that the rig's own Action does not come back over the new one."""
        try:
            take = self.simulation.take()
        finally:
            self.close()
        return bake(self.rig, take)

    def step_aside(self) -> None:
        """Puts the user's rig and view back until the next step."""
        self._give_rig_back()
        self.viewport.give_back()

    def close(self) -> None:
        if self.is_open:
            PlaySession.current = None
        self._way_out.close()

    def _advance(self, now: float) -> None:
        area = self.viewport.area()
        if area is None or area.spaces.active != self.viewport.space:
            raise ParkourError("Play ended because its 3D Viewport was closed. Play in another")
        steps = self.keyboard_mouse.inputs(self._clock.steps_due(now))
        if not steps:
            return
        simulation = self.simulation
        for inputs in steps:
            self.readout.follow(simulation.step(**inputs._asdict()), simulation.metres_per_unit)
        self._take_rig()
        simulation.write()
        self.viewport.show(simulation.frame.view)
        self.sketch = None
        if window_settings().show_overlay:
            self.sketch = sketch_of(simulation.insight(), simulation.metres_per_unit)
        area.tag_redraw()

    def _take_rig(self) -> None:
        if self._users_rig is None and not is_deleted(self.rig):
            self._users_rig = RigSnapshot(self.rig)

    def _give_rig_back(self) -> None:
        snapshot, self._users_rig = self._users_rig, None
        if snapshot:
            snapshot.restore()
