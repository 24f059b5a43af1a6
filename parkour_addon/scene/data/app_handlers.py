"""Attaches functions to Blender's events, so that they outlast loading a file."""

from collections.abc import Iterable
from typing import Any

import bpy

Handlers = Iterable[tuple[Any, Any]]  # one of the lists in bpy.app.handlers, and a function


def attach(handlers: Handlers) -> None:
    for event, handler in handlers:
        event.append(bpy.app.handlers.persistent(handler))


def detach(handlers: Handlers) -> None:
    for event, handler in handlers:
        event.remove(handler)
