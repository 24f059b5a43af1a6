"""Turns what the devices report, in bursts between draws, into one input a step."""

from collections import Counter

from ...core.sim.inputs import Inputs
from ..controls.bindings import PAD_BUTTONS, Bindings, Control
from ..controls.feel import DEGREES_PER_PIXEL, Feel, Pair, past_dead_zone

_NUDGE = 4  # pixels of mouse travel, which a knock on the desk can cause


class PlayerInput:
    def __init__(self, bindings: Bindings, feel: Feel) -> None:
        self.uses_pad = False  # whether a pad was touched more recently than a key or the mouse
        self.clips: dict[Control, str] = {}  # the name of the Action that a spare button plays
        self._bindings, self._feel = bindings, feel
        self._keys_down: set[str] = set()
        self._unseen_presses: Counter[Control] = Counter()
        self._held_last_step: set[Control] = set()
        self._stick: Pair = (0.0, 0.0)
        self._look_right = self._look_up = 0.0

    def press(self, key: str) -> None:
        """An auto-repeat, or a second key for a control that is held, is no new press."""
        for control, keys in self._bindings.items():
            if key in keys and not self.is_down(control):
                self._unseen_presses[control] += 1
        self._keys_down.add(key)
        self.uses_pad = key in PAD_BUTTONS

    def release(self, key: str) -> None:
        self._keys_down.discard(key)

    def release_keyboard(self) -> None:
        """For when the window loses focus, and hears no more of keys. Pads carry on."""
        self._keys_down &= PAD_BUTTONS.keys()
        self._unseen_presses.clear()

    def keep_one_press_each(self) -> None:
        """During a pause, so that repeated taps do not all play out afterwards."""
        self._unseen_presses = Counter((+self._unseen_presses).keys())

    def is_down(self, control: Control) -> bool:
        return not self._keys_down.isdisjoint(self._bindings[control])

    @property
    def is_steering(self) -> bool:
        return any(self._stick)

    def move_mouse(self, right: float, up: float) -> None:
        self._look_right += right * DEGREES_PER_PIXEL * self._feel.mouse_speed
        self._look_up += up * DEGREES_PER_PIXEL * self._feel.mouse_speed
        if abs(right) + abs(up) > _NUDGE:
            self.uses_pad = False

    def push_sticks(self, move: Pair, look: Pair, seconds: float) -> None:
        """Where the sticks are now, and how long it is since the last call."""
        feel = self._feel
        self._stick = past_dead_zone(move, feel.move_dead_zone)
        right, up = past_dead_zone(look, feel.look_dead_zone)
        turn = feel.pad_look_speed * seconds
        self._look_right += right * (-turn if feel.pad_invert_x else turn)
        self._look_up += up * (-turn if feel.pad_invert_y else turn)
        if any((*self._stick, right, up)):
            self.uses_pad = True

    def take_look(self) -> Pair:
        """The degrees to the right and up that no step has used yet."""
        look = (self._look_right, self._look_up)
        self._look_right = self._look_up = 0.0
        return look

    def inputs(self, steps: int) -> list[Inputs]:
        """The input for each of the next steps, which share the look evenly."""
        if steps == 0:
            return []
        right, up = self.take_look()
        return [self._next_inputs((right / steps, up / steps)) for _ in range(steps)]

    def _next_inputs(self, look: Pair) -> Inputs:
        held = {control for control in self._bindings if self._consume(control)}
        self._held_last_step = held
        keys = (
            float((Control.RIGHT in held) - (Control.LEFT in held)),
            float((Control.FORWARD in held) - (Control.BACK in held)),
        )
        return Inputs(
            move=keys if any(keys) else self._stick,
            look=look,
            jump=Control.JUMP in held,
            drop=Control.DROP in held,
            dodge=Control.DODGE in held,
            crouch=Control.CROUCH in held,
            shift=Control.SHIFT in held,
            respawn=Control.RESPAWN in held,
            switch_camera=Control.CAMERA in held,
            clip=next((name for control, name in self.clips.items() if control in held), ""),
        )

    def _consume(self, control: Control) -> bool:
        """Whether the control is held this step. Every press shows, however short it was."""
        if not self._unseen_presses[control]:
            return self.is_down(control)
        if control in self._held_last_step:
            return False  # The controller only finds a press that follows a release.
        self._unseen_presses[control] -= 1
        return True
