"""Loads SDL, which reads gamepads, the first time that it is needed. It may be missing."""

import importlib
import warnings
from functools import cache
from typing import Any, NamedTuple

_HINTS = (
    b"SDL_JOYSTICK_ALLOW_BACKGROUND_EVENTS",  # the window is Blender's, so SDL never has focus
    b"SDL_NO_SIGNAL_HANDLERS",
)
_REMEDY = (
    "Install Parkour's zip for your platform, which includes it, or pip's parkour[gamepad]. "
    "Windows on Arm has none"
)


class Library(NamedTuple):
    sdl: Any  # PySDL2's module, or None
    problem: str = ""  # why there is none


@cache
def load() -> Library:
    try:
        with warnings.catch_warnings(action="ignore"):  # It announces which binary it found.
            sdl = importlib.import_module("sdl2")
    except Exception as error:  # A binary that is broken must not stop the keyboard.
        if isinstance(error, ModuleNotFoundError):
            return Library(None, f"Gamepads need SDL, which is not installed. {_REMEDY}")
        return Library(None, f"Gamepads need SDL, which could not be loaded: {error}. {_REMEDY}")
    for hint in _HINTS:
        sdl.SDL_SetHint(hint, b"1")
    if sdl.SDL_InitSubSystem(sdl.SDL_INIT_GAMECONTROLLER) < 0:
        reason = as_text(sdl.SDL_GetError())
        return Library(None, f"SDL could not look for gamepads: {reason}. Try restarting Blender")
    return Library(sdl)


def unload() -> None:
    if load.cache_info().currsize and (sdl := load().sdl):
        sdl.SDL_QuitSubSystem(sdl.SDL_INIT_GAMECONTROLLER)
    load.cache_clear()


def as_text(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")
