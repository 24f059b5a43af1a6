"""The character's takes: their list, and replaying, solving and baking one.

Start with `panels`, whose buttons are in `operators` and `replay`.
"""

from ..common.hooks import Hooks
from . import operators, panels, replay


def register(hooks: Hooks) -> None:
    hooks.classes(operators, replay, panels)
