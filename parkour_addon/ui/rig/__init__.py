"""Set Up Character, which makes the user's own armature playable, and its map of bones.

Start with `operators`.
"""

from ..common.hooks import Hooks
from . import operators, panels, picking


def register(hooks: Hooks) -> None:
    hooks.classes(operators, picking, panels)
