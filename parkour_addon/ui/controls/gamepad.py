"""Every connected gamepad, read as one. They may come and go at any time."""

import ctypes
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .bindings import PAD_BUTTONS
from .feel import Pair
from .sdl import as_text, load

_AXIS_RANGE = 32767
# A trigger is a button. The gap keeps one that rests half way from chattering.
_TRIGGER_DOWN, _TRIGGER_UP = 0.5, 0.35


class PadReading(NamedTuple):
    move: Pair  # right and forward, from -1 to 1, before any dead zone
    look: Pair  # right and up
    changes: list[tuple[str, bool]]  # in order: a button, and whether it is now down
    news: list[str]  # pads that came or went, in words
    has_pad: bool


@dataclass
class _Pad:
    handle: Any
    name: str
    held: set[str] = field(default_factory=set)


def connected_names() -> list[str]:
    sdl = load().sdl
    if sdl is None:
        return []
    sdl.SDL_GameControllerUpdate()
    return [_name(sdl, index) for index in _pad_indices(sdl)]


class Gamepads:
    """Without SDL there are never any."""

    def __init__(self) -> None:
        self._sdl = load().sdl
        self._pads: dict[int, _Pad] = {}

    def read(self) -> PadReading:
        """Buttons come from SDL's events, so that a tap between two draws is not lost."""
        changes: list[tuple[str, bool]] = []
        if self._sdl is None:
            return PadReading((0.0, 0.0), (0.0, 0.0), changes, [], False)
        sdl = self._sdl
        sdl.SDL_GameControllerUpdate()
        for identity, button, is_down in self._button_events():
            changes += self._set(self._pads[identity], button, is_down)
        news = []
        for identity, pad in list(self._pads.items()):
            if not sdl.SDL_GameControllerGetAttached(pad.handle):
                for button in sorted(pad.held):
                    changes += self._set(pad, button, False)
                sdl.SDL_GameControllerClose(self._pads.pop(identity).handle)
                news.append(f"{pad.name} disconnected")
        news += [f"{pad.name} connected" for pad in self._open_new_pads()]
        move = self._stick(sdl.SDL_CONTROLLER_AXIS_LEFTX, sdl.SDL_CONTROLLER_AXIS_LEFTY)
        look = self._stick(sdl.SDL_CONTROLLER_AXIS_RIGHTX, sdl.SDL_CONTROLLER_AXIS_RIGHTY)
        return PadReading(move, look, changes, news, bool(self._pads))

    def close(self) -> None:
        while self._pads:
            self._sdl.SDL_GameControllerClose(self._pads.popitem()[1].handle)

    def _open_new_pads(self) -> Iterator[_Pad]:
        sdl = self._sdl
        for index in _pad_indices(sdl):
            identity = sdl.SDL_JoystickGetDeviceInstanceID(index)
            if identity not in self._pads and (handle := sdl.SDL_GameControllerOpen(index)):
                self._pads[identity] = _Pad(handle, _name(sdl, index))
                yield self._pads[identity]

    def _button_events(self) -> Iterator[tuple[int, str, bool]]:
        sdl, event = self._sdl, self._sdl.SDL_Event()
        kinds = (sdl.SDL_JOYAXISMOTION, sdl.SDL_FINGERDOWN - 1)  # all of joysticks and pads
        while sdl.SDL_PeepEvents(ctypes.byref(event), 1, sdl.SDL_GETEVENT, *kinds) > 0:
            if event.type in (sdl.SDL_CONTROLLERBUTTONDOWN, sdl.SDL_CONTROLLERBUTTONUP):
                change = event.cbutton
                button = _button(sdl.SDL_GameControllerGetStringForButton(change.button))
                is_down = bool(change.state)
            elif event.type == sdl.SDL_CONTROLLERAXISMOTION:
                change = event.caxis
                button = _button(sdl.SDL_GameControllerGetStringForAxis(change.axis))
                if _TRIGGER_UP < change.value / _AXIS_RANGE < _TRIGGER_DOWN:
                    continue
                is_down = change.value / _AXIS_RANGE >= _TRIGGER_DOWN
            else:
                continue
            if button in PAD_BUTTONS and change.which in self._pads:
                yield change.which, button, is_down

    def _set(self, pad: _Pad, button: str, is_down: bool) -> list[tuple[str, bool]]:
        """The change, unless there is none or another pad holds the same button."""
        was_down = self._is_down(button)
        if is_down:
            pad.held.add(button)
        else:
            pad.held.discard(button)
        return [] if self._is_down(button) == was_down else [(button, is_down)]

    def _is_down(self, button: str) -> bool:
        return any(button in pad.held for pad in self._pads.values())

    def _stick(self, across: int, down: int) -> Pair:
        """Of all the pads, the stick that is pushed furthest."""
        axis = self._sdl.SDL_GameControllerGetAxis
        sticks = (
            (axis(pad.handle, across) / _AXIS_RANGE, -axis(pad.handle, down) / _AXIS_RANGE)
            for pad in self._pads.values()
        )
        return max(sticks, key=lambda stick: math.hypot(*stick), default=(0.0, 0.0))


def _pad_indices(sdl: Any) -> list[int]:
    return [index for index in range(sdl.SDL_NumJoysticks()) if sdl.SDL_IsGameController(index)]


def _name(sdl: Any, index: int) -> str:
    return as_text(sdl.SDL_GameControllerNameForIndex(index)) or "Gamepad"


def _button(sdl_name: bytes | None) -> str:
    return f"PAD_{as_text(sdl_name).upper()}"
