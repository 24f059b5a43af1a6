"""Import Clips, the character's clip list, and contact detection."""

from ..common.hooks import Hooks
from . import editor_operators, library_operators, panels


def register(hooks: Hooks) -> None:
    hooks.classes(editor_operators, library_operators, panels)
