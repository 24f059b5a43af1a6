"""Keeps Play safe from loading, undoing and saving, which a script or another window can start."""

from bpy.app import handlers

from ...scene.data.app_handlers import attach, detach
from .session import PlaySession


def _end_play(*_: object) -> None:
    """These events replace the data that the run points to."""
    if PlaySession.current:
        PlaySession.current.close()


def _keep_play_out_of_the_file(*_: object) -> None:
    if PlaySession.current:
        PlaySession.current.step_aside()


# They stay on between runs: a handler that removes itself makes Blender skip the next add-on's.
_HANDLERS = [
    (handlers.load_pre, _end_play),
    (handlers.undo_pre, _end_play),
    (handlers.redo_pre, _end_play),
    (handlers.save_pre, _keep_play_out_of_the_file),
]
# Quitting writes a recovery file without save_pre, and only the newest releases announce it.
if hasattr(handlers, "exit_pre"):
    _HANDLERS.append((handlers.exit_pre, _end_play))


def register() -> None:
    attach(_HANDLERS)


def unregister() -> None:
    _end_play()
    detach(_HANDLERS)
