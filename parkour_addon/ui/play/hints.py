"""The keys that the status bar and the display name, for the device that was used last."""

from typing import NamedTuple

from ..controls.bindings import DIRECTIONS, PAD_BUTTONS, Bindings, Control, keycap


class Hint(NamedTuple):
    keys: str
    label: str


class Hints(NamedTuple):
    """A control with no key is left out. One with no pad button keeps its key."""

    bindings: Bindings
    uses_pad: bool = False
    can_look: bool = True
    has_free_cursor: bool = False
    can_click: bool = False
    shift_label: str = "Walk"

    def way_out(self) -> list[Hint]:
        """With a pad too it names the key, which works even if the pad's battery runs out."""
        leave = self._keys(Control.LEAVE), self._replace(uses_pad=False)._keys(Control.LEAVE)
        return [Hint(" / ".join(dict.fromkeys(leave)), "Leave"), *self._named(Control.BAKE)]

    def status_bar(self) -> list[Hint]:
        """The way out comes first, so a narrow window cuts it off last."""
        mouse = "Middle Drag" if self.has_free_cursor else "Mouse"
        look = "Right Stick" if self.uses_pad else mouse
        hints = [
            *self.way_out(),
            Hint(self._keys(Control.GO_TO) if self.can_click else "", "Go There"),
            Hint(self._stick_or(*DIRECTIONS), "Move"),
            Hint(look if self.can_look else "", "Look"),
            *self._named(Control.JUMP, Control.DROP, Control.DODGE),
            Hint(self._keys(Control.SHIFT), self.shift_label),
            *self._named(Control.RESPAWN),
            Hint(self._keys(Control.CAMERA), "Camera"),
            *self._named(Control.PAUSE, Control.SLOW, Control.OVERLAY),
        ]
        return _bound(hints)

    def on_wall(self) -> list[Hint]:
        directions, jump = self._stick_or(*DIRECTIONS), self._keys(Control.JUMP)
        hints = [
            Hint(self._stick_or(Control.LEFT, Control.RIGHT, way=" ← →"), "Shimmy"),
            Hint(directions and jump and f"{directions} + {jump}", "Hop"),
            Hint(self._stick_or(Control.FORWARD, way=" ↑"), "Climb Up"),
            *self._named(Control.DROP),
        ]
        return _bound(hints)

    def while_paused(self) -> list[Hint]:
        return _bound([Hint(self._keys(Control.PAUSE), "Continue"), *self._named(Control.STEP)])

    def while_slow(self, speed: float) -> list[Hint]:
        return _bound([Hint(self._keys(Control.SLOW), f"{speed:.0%} Speed")])

    def _named(self, *controls: Control) -> list[Hint]:
        return _bound([Hint(self._keys(control), control.value) for control in controls])

    def _stick_or(self, *controls: Control, way: str = "") -> str:
        return f"Left Stick{way}" if self.uses_pad else self._keys(*controls)

    def _keys(self, *controls: Control) -> str:
        names = [keycap(key) for key in map(self._first_key, controls) if key]
        return ("" if all(len(name) == 1 for name in names) else "/").join(names)

    def _first_key(self, control: Control) -> str:
        keys = [key for key in self.bindings[control] if key not in PAD_BUTTONS]
        buttons = [key for key in self.bindings[control] if key in PAD_BUTTONS]
        return next(iter(buttons + keys if self.uses_pad else keys), "")


def _bound(hints: list[Hint]) -> list[Hint]:
    return [hint for hint in hints if hint.keys]
