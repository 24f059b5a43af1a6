"""Adds classes, properties and handlers to Blender, and notes how to take each away again."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

import bpy

from .fields import add_metric_twins


class Registrar:
    """Closing the stack removes all that was added, the last first."""

    def __init__(self, undo: ExitStack) -> None:
        self.undo = undo

    def add_class(self, kind: type) -> None:
        bpy.utils.register_class(kind)
        self.undo.callback(bpy.utils.unregister_class, kind)

    def add_group(self, group: type) -> None:
        self.add_class(group)
        add_metric_twins(group)

    def add_property(self, owner: type, name: str, declared: Any) -> None:
        setattr(owner, name, declared)
        self.undo.callback(delattr, owner, name)

    def handler(self, function: Callable[..., object], *events: str) -> None:
        """The events are names in `bpy.app.handlers`. The handler outlasts loading a file.

        It is not for a job's stack. A handler may close the job, and removing a handler at that
        moment makes Blender skip the next add-on's.
        """
        for event in events:
            handlers = getattr(bpy.app.handlers, event)
            handlers.append(bpy.app.handlers.persistent(function))
            self.undo.callback(handlers.remove, function)
