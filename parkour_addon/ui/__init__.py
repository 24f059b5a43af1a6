"""What the user sees and presses: operators, panels, menus and viewport drawing.

Each feature is a package, whose `register` lists all that it adds to Blender. What they share is
in `common`, which is the place to start reading.
"""

from contextlib import ExitStack

from ..scene.data.jobs import running_jobs
from ..scene.data.rollback import all_or_nothing
from . import (
    check,
    climb,
    clips,
    colliders,
    controls,
    editor,
    exchange,
    play,
    preview,
    rig,
    routes,
    sidebar,
    takes,
)
from .common import jobs
from .common.hooks import Hooks

_FEATURES = (
    *(jobs, controls, play, preview, exchange),
    # Panels appear in this order. The action editor has a tab of its own, after the first.
    *(sidebar, colliders, rig, clips, climb, routes, takes, check, editor),
)
_registered = ExitStack()


def register() -> None:
    with all_or_nothing() as undo:
        undo.callback(_registered.close)
        for feature in _FEATURES:
            feature.register(Hooks(_registered))


def unregister() -> None:
    running_jobs.end_all()
    _registered.close()
