"""Import Clips, the character's clip list, and contact detection. Start with `panels`."""

from ..common.hooks import Hooks
from . import operators, panels


def register(hooks: Hooks) -> None:
    hooks.classes(operators, panels)
