"""The interface of takes."""

from typing import Any

import bpy

from . import operators
from .panels import PARKOUR_PT_takes, PARKOUR_UL_takes
from .replay import PARKOUR_OT_replay_take

PANELS: tuple[Any, ...] = (PARKOUR_UL_takes, PARKOUR_PT_takes)
_OPERATORS = (*operators.CLASSES, PARKOUR_OT_replay_take)


def register() -> None:
    for operator in _OPERATORS:
        bpy.utils.register_class(operator)


def unregister() -> None:
    for operator in reversed(_OPERATORS):
        bpy.utils.unregister_class(operator)
