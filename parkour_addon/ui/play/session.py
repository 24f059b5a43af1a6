"""One run of Play, from its first step to the way out. It needs no window, so tests drive it."""

from typing import Any

from bpy.types import Action, Area, Object, SpaceView3D

from ...core.errors import ParkourError
from ...core.sim.inputs import Inputs
from ...scene.clips.properties import character_clips
from ...scene.data.access import current_scene
from ...scene.data.caches import caches
from ...scene.data.guards import is_deleted
from ...scene.data.jobs import Job, running_jobs
from ...scene.data.properties import object_properties
from ...scene.level.proxy import ProxyLevel
from ...scene.rig.characters import has_company, take_over
from ...scene.rig.snapshot import RigSnapshot
from ...scene.run.simulation import Simulation, StartPlace, before_saving, place_in
from ...scene.takes.bake import bake
from ...scene.takes.openings import Opening
from ...scene.takes.store import keep_take
from ..common.sketch import Sketch
from ..common.viewport import Pixel
from ..controls.bindings import CLIP_BUTTONS, DIRECTIONS, Control, conflicts, control_for, settled
from ..controls.feel import Feel
from ..controls.gamepad import Gamepads
from ..controls.preferences import wanted_bindings, wanted_feel
from .click_to_move import ClickToMove
from .clock import StepClock
from .hints import Hints
from .overlay import sketch_of, window_settings
from .player_input import PlayerInput
from .readout import Readout
from .starts import LastStops
from .viewport import BorrowedViewport, PausedOrbit

_MOVES = (
    *DIRECTIONS,
    *CLIP_BUTTONS,
    Control.JUMP,
    Control.DROP,
    Control.DODGE,
    Control.CROUCH,
    Control.GO_TO,
)
_CAMERA_NAMES = {"ORBIT": "Orbit Camera", "FIRST_PERSON": "First Person", "FIXED": "Fixed Camera"}


class PlaySession(Job):
    refusal = "Leave Play first"

    def __init__(
        self, rig: Object, space: SpaceView3D, start: StartPlace | Opening | None = None
    ) -> None:
        """After an opening it waits, paused, for the player's first move."""
        if running_jobs.find(PlaySession):
            raise ParkourError("Play is already running. Leave it first")
        take_over(rig)
        self.rig = rig
        self._opening = opening = start if isinstance(start, Opening) else None
        place = start.place if isinstance(start, Opening) else start
        character: Any = object_properties(rig)
        self.bindings = settled(wanted_bindings())
        self.input = PlayerInput(self.bindings, _feel_for(character))
        self._awaits_a_move = opening is not None
        self.clock = StepClock(is_paused=self._awaits_a_move)
        self.readout = Readout()
        self.sketch: Sketch | None = None
        self.way_out_chosen: Control | None = None  # Leave or Bake, for the operator to act on
        self.kept_as = ""  # the take's name, once the run is kept
        self._own_notices = tuple(conflicts(wanted_bindings()).values())
        self._notices_given = 0
        self._users_rig: RigSnapshot | None = None
        self._orbit = PausedOrbit()
        self._shift_label = "Run" if character.shift_runs else "Walk"
        self._is_dragging_view = False
        self._last_seen: object = None  # None asks for a redraw
        with self.starting() as way_out:
            # The Simulation restores the rig only when it closes. A save needs the rig restored
            # without ending the run, so the session keeps a snapshot of its own.
            self._take_rig()
            way_out.callback(self._give_rig_back)
            simulation = Simulation(rig, True, place, opening and opening.start_frame)
            self.simulation = way_out.enter_context(simulation)
            simulation.level.timeline.plays_along = has_company(rig, current_scene())
            self._ready_clips()
            if opening:
                opening.play(simulation)
                self.readout.announce("Move to take over")
            way_out.callback(self._take_rig)  # In case the run ends straight after a save.
            way_out.callback(self._keep_stop, current_scene().session_uid, rig.session_uid)
            self.viewport = BorrowedViewport(space, rig)
            self.pointer = ClickToMove(
                simulation, character.click_to_move, self.viewport.body_scale
            )
            way_out.callback(self.viewport.give_back)
            self._proxy_level = ProxyLevel(simulation.level, rig, space)
            way_out.callback(self._proxy_level.put_away)
            self._proxy_level.show()
            self._pads = Gamepads()
            way_out.callback(self._pads.close)

    @property
    def has_free_cursor(self) -> bool:
        return self.pointer.is_on or self.simulation.frame.view.mode == "FIXED"

    def hints(self) -> Hints:
        return Hints(
            self.bindings,
            self.simulation.runner.context.character,
            uses_pad=self.input.uses_pad,
            can_look=self.simulation.frame.view.mode != "FIXED",
            has_free_cursor=self.has_free_cursor,
            can_click=self.pointer.is_on,
            shift_label=self._shift_label,
            working=self.simulation.runner.hints,
            clips=tuple(self.input.clips.items()),
        )

    def press(self, key: str, is_repeat: bool = False) -> None:
        """A key, a mouse button or a pad's button. Only Single Step repeats while it is held."""
        self.input.press(key)
        control = control_for(key, self.bindings)
        if control is None and key == "MIDDLEMOUSE":
            self._is_dragging_view = True
        elif control and (not is_repeat or control is Control.STEP):
            self._command(control)

    def release(self, key: str) -> None:
        self.input.release(key)
        if key == "MIDDLEMOUSE":
            self._is_dragging_view = False
        if not self.input.is_down(Control.GO_TO):
            self.pointer.release()

    def lose_focus(self) -> None:
        self.input.release_keyboard()
        self.pointer.release()
        self._is_dragging_view = False

    def move_mouse(self, pixel: Pixel, travel: tuple[float, float] = (0, 0)) -> None:
        self.pointer.pixel = pixel
        if self._is_dragging_view or not self.has_free_cursor:
            self.input.move_mouse(*travel)

    def advance(self, now: float) -> None:
        """Takes the steps that are due, and shows the last. Any error ends the run."""
        with self.closed_on_error():
            self._advance(now)

    def new_notices(self) -> tuple[str, ...]:
        notices = (*self._own_notices, *self.simulation.notices)[self._notices_given :]
        self._notices_given += len(notices)
        if notices:
            self.readout.message = notices[-1]
        return notices

    def bake(self) -> Action:
        """Keeps the run as a take, which a bake that fails does not lose.

        It closes first, so that the rig's own Action does not come back over the new one.
        """
        try:
            take = self.simulation.take()
        finally:
            self.close()
        opening = self._opening
        kept = keep_take(self.rig, take, opening.name if opening else "Take")
        self.kept_as, first = kept.name, opening and opening.start_frame
        kept.start_frame = -1 if first is None else first
        return bake(self.rig, take, start_frame=first)

    def before_saving(self) -> None:
        """Puts the user's scene, rig and view back until the next step."""
        self._proxy_level.put_away()
        before_saving(self.simulation)
        self._give_rig_back()
        self.viewport.give_back()
        self._last_seen = None

    def _ready_clips(self) -> None:
        """One that cannot be played leaves its button idle, and does not stop the run."""
        for control in CLIP_BUTTONS:
            if action := getattr(character_clips(self.rig), control.name.lower()):
                try:
                    self.input.clips[control] = self.simulation.ready_clip(action.name)
                except ParkourError as error:
                    self._own_notices += (f"{control.value} does nothing. {error}",)

    def _command(self, control: Control) -> None:
        self._last_seen = None
        if control in _MOVES:
            self._take_the_controls()
        elif control in (Control.PAUSE, Control.STEP):
            self._awaits_a_move = False
        if control in (Control.LEAVE, Control.BAKE):
            self.way_out_chosen = control
        elif control is Control.GO_TO:
            self.pointer.press(self._area())
        elif control is Control.PAUSE:
            self.clock.toggle_pause()
        elif control is Control.STEP:
            self.clock.step_once()
        elif control is Control.SLOW:
            self.clock.next_speed()
        elif control is Control.OVERLAY:
            settings = window_settings()
            settings.show_overlay = not settings.show_overlay

    def _take_the_controls(self) -> None:
        if self._awaits_a_move:
            self.clock.is_paused = self._awaits_a_move = False

    def _area(self) -> Area:
        area = self.viewport.area()
        if area is None or area.spaces.active != self.viewport.space:
            raise ParkourError("Play ended because its 3D Viewport was closed. Play in another")
        return area

    def _advance(self, now: float) -> None:
        area, steps = self._area(), self.clock.steps_due(now)
        self._read_pads()
        self.readout.age(self.clock.elapsed)
        if self.clock.is_paused:
            self.input.keep_one_press_each()
            self._orbit.turn(self.input.take_look())
        else:
            self._orbit.reset()
        if steps:
            self.pointer.steer(area)
        for inputs in self.input.inputs(steps):
            self._step(inputs)
        # A pause that nothing disturbs draws nothing.
        seen = (self._orbit.angles, self.readout.toast, self.input.uses_pad)
        if steps or seen != self._last_seen:
            self._show(area)
            self._last_seen = seen

    def _read_pads(self) -> None:
        reading = self._pads.read()
        for button, is_down in reading.changes:
            if is_down:
                self.press(button)
            else:
                self.release(button)
        self.input.push_sticks(reading.move, reading.look, self.clock.elapsed)
        if self.input.is_steering:
            self._take_the_controls()
        self.input.uses_pad &= reading.has_pad
        for news in reading.news:
            self.readout.announce(news)

    def _step(self, inputs: Inputs) -> None:
        simulation, camera = self.simulation, self.simulation.frame.view.mode
        frame = simulation.step(**self.pointer.with_goal(inputs)._asdict())
        self.pointer.follow(frame)
        self.readout.follow(frame, simulation.metres_per_unit)
        if news := self.pointer.news():
            self.readout.message = news
        if frame.view.mode != camera:
            self.readout.announce(_CAMERA_NAMES[frame.view.mode])

    def _show(self, area: Area) -> None:
        simulation, view = self.simulation, self._orbit.around(self.simulation.frame.view)
        self._take_rig()
        simulation.write(self._proxy_level.show())
        self.viewport.show(view)
        self.sketch = None
        if window_settings().show_overlay:
            self.sketch = sketch_of(simulation.insight(), simulation.metres_per_unit)
        area.tag_redraw()

    def _keep_stop(self, scene_uid: int, rig_uid: int) -> None:
        """A run that stops in the air, on a wall or in mid-move resumes from before it."""
        frames = reversed(self.simulation.take().frames)
        if frame := next((frame for frame in frames if frame.state == "GROUND"), None):
            caches.of(LastStops)[scene_uid, rig_uid] = place_in(frame)

    def _take_rig(self) -> None:
        if self._users_rig is None and not is_deleted(self.rig):
            self._users_rig = RigSnapshot(self.rig)

    def _give_rig_back(self) -> None:
        snapshot, self._users_rig = self._users_rig, None
        if snapshot:
            snapshot.restore()


def _feel_for(character: Any) -> Feel:
    """The controller applies the camera's inversion to all looking, so the pad undoes it first."""
    feel = wanted_feel()
    return feel._replace(
        pad_invert_x=feel.pad_invert_x != character.camera_invert_x,
        pad_invert_y=feel.pad_invert_y != character.camera_invert_y,
    )
