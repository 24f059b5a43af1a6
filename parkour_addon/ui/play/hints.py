"""The keys that the status bar and the display name, for the device that was used last."""

from collections.abc import Callable
from typing import NamedTuple

from ...core.sim.context import Character
from ...core.sim.mode import GROUND
from ...core.sim.move import KeyHint
from ..controls.bindings import DIRECTIONS, Bindings, Control, by_device, keycap

_STICKS: dict[str, tuple[str, *tuple[Control, ...]]] = {
    "any": ("", *DIRECTIONS),
    "sideways": (" ← →", Control.LEFT, Control.RIGHT),
    "up": (" ↑", Control.FORWARD),
}


class Hint(NamedTuple):
    keys: str
    label: str


class Hints(NamedTuple):
    """A control with no key is left out. One with no pad button keeps its key."""

    bindings: Bindings
    character: Character
    uses_pad: bool = False
    can_look: bool = True
    has_free_cursor: bool = False
    can_click: bool = False
    shift_label: str = "Walk"
    working: Callable[[], list[KeyHint]] = list  # finds the keys that would work now
    clips: tuple[tuple[Control, str], ...] = ()  # on the spare buttons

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
            Hint(self._stick_or(*_STICKS["any"]), "Move"),
            Hint(look if self.can_look else "", "Look"),
            *self.for_moves(GROUND),
            *(Hint(self._keys(control), name) for control, name in self.clips),
            Hint(self._keys(Control.SHIFT), self.shift_label),
            *self._named(Control.RESPAWN),
            Hint(self._keys(Control.CAMERA), "Camera"),
            *self._named(Control.PAUSE, Control.SLOW, Control.OVERLAY),
        ]
        return _bound(hints)

    def for_moves(self, mode: str) -> list[Hint]:
        """Those that the character can start in this mode."""
        return self._for(self.character.key_hints(mode))

    def for_now(self, mode: str) -> list[Hint]:
        """Those of them that would work where the character is."""
        return self._for([hint for hint in self.working() if hint.mode == mode])

    def _for(self, hints: list[KeyHint]) -> list[Hint]:
        labels: dict[str, list[str]] = {}  # moves that share their keys share a hint
        for _, label, button, stick in hints:
            keys = [self._stick_or(*_STICKS[stick])] if stick else []
            keys += [self._keys(Control[button.upper()])] if button else []
            shown = " + ".join(keys) if all(keys) else ""
            labels[shown] = [*labels.pop(shown, ()), label]  # in the place of the last of them
        return _bound([Hint(keys, " or ".join(sorted(each))) for keys, each in labels.items()])

    def while_paused(self) -> list[Hint]:
        return _bound([Hint(self._keys(Control.PAUSE), "Continue"), *self._named(Control.STEP)])

    def while_slow(self, speed: float) -> list[Hint]:
        return _bound([Hint(self._keys(Control.SLOW), f"{speed:.0%} Speed")])

    def _named(self, *controls: Control) -> list[Hint]:
        return _bound([Hint(self._keys(control), control.value) for control in controls])

    def _stick_or(self, way: str, *controls: Control) -> str:
        return f"Left Stick{way}" if self.uses_pad else self._keys(*controls)

    def _keys(self, *controls: Control) -> str:
        names = [keycap(key) for key in map(self._first_key, controls) if key]
        return ("" if all(len(name) == 1 for name in names) else "/").join(names)

    def _first_key(self, control: Control) -> str:
        keys, buttons = by_device(self.bindings[control])
        return next(iter(buttons + keys if self.uses_pad else keys), "")


def _bound(hints: list[Hint]) -> list[Hint]:
    return [hint for hint in hints if hint.keys]
