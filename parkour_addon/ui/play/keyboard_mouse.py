"""Turns key and mouse events, which arrive in bursts between draws, into one input a step."""

from collections import Counter

from ...core.character.inputs import Inputs
from .bindings import Bindings, Control

DEGREES_PER_PIXEL = 0.15


class KeyboardAndMouse:
    def __init__(self, bindings: Bindings) -> None:
        self._bindings = bindings
        self._keys_down: set[str] = set()
        self._unseen_presses: Counter[Control] = Counter()
        self._held_last_step: set[Control] = set()
        self._look_right = self._look_up = 0.0

    def press(self, key: str) -> None:
        """An auto-repeat, or a second key for a control that is held, is no new press."""
        for control, keys in self._bindings.items():
            if key in keys and not self._is_down(control):
                self._unseen_presses[control] += 1
        self._keys_down.add(key)

    def release(self, key: str) -> None:
        self._keys_down.discard(key)

    def release_all(self) -> None:
        self._keys_down.clear()
        self._unseen_presses.clear()

    def move_mouse(self, right: float, up: float) -> None:
        self._look_right += right * DEGREES_PER_PIXEL
        self._look_up += up * DEGREES_PER_PIXEL

    def inputs(self, steps: int) -> list[Inputs]:
        """The input for each of the next steps, which share the mouse's travel evenly."""
        if steps == 0:
            return []
        look = (self._look_right / steps, self._look_up / steps)
        self._look_right = self._look_up = 0.0
        return [self._next_inputs(look) for _ in range(steps)]

    def _next_inputs(self, look: tuple[float, float]) -> Inputs:
        held = {control for control in self._bindings if self._consume(control)}
        self._held_last_step = held
        return Inputs(
            move=(
                float((Control.RIGHT in held) - (Control.LEFT in held)),
                float((Control.FORWARD in held) - (Control.BACK in held)),
            ),
            look=look,
            jump=Control.JUMP in held,
            drop=Control.DROP in held,
            dodge=Control.DODGE in held,
            shift=Control.SHIFT in held,
            respawn=Control.RESPAWN in held,
        )

    def _consume(self, control: Control) -> bool:
        """Whether the control is held this step. Every press shows, however short it was."""
        if not self._unseen_presses[control]:
            return self._is_down(control)
        if control in self._held_last_step:
            return False  # The controller only finds a press that follows a release.
        self._unseen_presses[control] -= 1
        return True

    def _is_down(self, control: Control) -> bool:
        return not self._keys_down.isdisjoint(self._bindings[control])
